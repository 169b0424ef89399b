class PlayerController extends Controller config(Game) native;

var const Player Player;

// There is no screen, so the message goes to the log.
reliable client event ClientMessage(coerce string S, optional name Type, optional float MsgLifeTime) { `log(S, , 'ClientMessage'); }

exec function Mutate(string MutateString) { WorldInfo.Game.Mutate(MutateString, self); }

defaultproperties
{
	bIsPlayer=true
}
