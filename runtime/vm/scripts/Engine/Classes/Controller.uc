// The will behind a pawn.
class Controller extends Actor abstract native;

var Pawn Pawn, Enemy;
var PlayerReplicationInfo PlayerReplicationInfo;
var bool bIsPlayer;

simulated native function byte GetTeamNum();
native function bool IsLocalController();
native function bool IsLocalPlayerController();

event PostBeginPlay()
{
	if (bIsPlayer) PlayerReplicationInfo = Spawn(class'PlayerReplicationInfo', self);
}

event Possess(Pawn inPawn, bool bVehicleTransition)
{
	UnPossess();
	if (inPawn.Controller != none) inPawn.Controller.UnPossess();
	Pawn = inPawn;
	Pawn.PossessedBy(self, bVehicleTransition);
}

event UnPossess()
{
	if (Pawn != none) Pawn.UnPossessed();
	Pawn = none;
}

event Destroyed()
{
	UnPossess();
	if (PlayerReplicationInfo != none) PlayerReplicationInfo.Destroy();
}

defaultproperties
{
	bHidden=true
}
