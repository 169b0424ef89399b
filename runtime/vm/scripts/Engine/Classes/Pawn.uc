// A body that a controller can possess and that can be hurt.
class Pawn extends Actor abstract config(Game) native;

var Controller Controller;
var class<AIController> ControllerClass;
var PlayerReplicationInfo PlayerReplicationInfo;
var int Health, HealthMax;
var float GroundSpeed, AirSpeed, JumpZ;

simulated native function byte GetTeamNum();
simulated native final function bool IsAliveAndWell();
simulated native final function bool IsHumanControlled(optional Controller PawnController);
simulated native final function bool IsLocallyControlled();
simulated native function bool IsPlayerPawn();

event PreBeginPlay()
{
	Instigator = self;
	if (HealthMax == 0) HealthMax = default.Health;
	super.PreBeginPlay();
}

function SpawnDefaultController()
{
	local Controller Brain;

	if (Controller == none) Brain = Spawn(ControllerClass);
	if (Brain != none) Brain.Possess(self, false);
}

function PossessedBy(Controller C, bool bVehicleTransition)
{
	Controller = C;
	PlayerReplicationInfo = C.PlayerReplicationInfo;
}

function UnPossessed()
{
	Controller = none;
	PlayerReplicationInfo = none;
}

event TakeDamage(int Damage, Controller InstigatedBy, vector HitLocation, vector Momentum,
	class<DamageType> DamageType, optional TraceHitInfo HitInfo, optional Actor DamageCauser)
{
	if (!IsAliveAndWell()) return;
	WorldInfo.Game.ReduceDamage(Damage, self, InstigatedBy, HitLocation, Momentum, DamageType, DamageCauser);
	Health -= Max(Damage, 0);
	if (Health <= 0) Died(InstigatedBy, DamageType, HitLocation);
}

function bool Died(Controller Killer, class<DamageType> DamageType, vector HitLocation)
{
	if (WorldInfo.Game.PreventDeath(self, Killer, DamageType, HitLocation))
	{
		Health = Max(1, Health);
		return false;
	}
	Health = Min(Health, 0);
	WorldInfo.Game.Killed(Killer, Controller, self, DamageType);
	if (Controller != none) Controller.UnPossess();
	GotoState('Dying');
	return true;
}

event Destroyed()
{
	if (Controller != none) Controller.UnPossess();
}

state Dying
{
}

defaultproperties
{
	ControllerClass=class'AIController'
	Health=100
	GroundSpeed=600.0
	AirSpeed=600.0
	JumpZ=420.0
	bCanBeDamaged=true
	bCollideActors=true
}
