class Leaf extends Node;

function int Measure(int Scale) { return super.Measure(Scale) - 7; }
function int Step(int By) { F += By; return int(F); }
static function int Rank() { return 2; }

defaultproperties
{
	I=11
}
