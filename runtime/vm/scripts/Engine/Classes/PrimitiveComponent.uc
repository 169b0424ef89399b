class PrimitiveComponent extends ActorComponent abstract native;

var const vector Translation;
var const rotator Rotation;
var const bool CollideActors, BlockActors, HiddenGame;
