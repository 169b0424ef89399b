// A change to the rules. Each function hands on to the next mutator, so overrides call super.
class Mutator extends Info abstract native;

var Mutator NextMutator;
var array<string> GroupNames;
var bool bUserAdded;

event PreBeginPlay()
{
	if (!MutatorIsAllowed()) Destroy();
}

event Destroyed() { WorldInfo.Game.RemoveMutator(self); }
function bool MutatorIsAllowed() { return true; }

function AddMutator(Mutator M)
{
	if (NextMutator != none) NextMutator.AddMutator(M);
	else NextMutator = M;
}

// A new actor stays if any mutator always keeps it, or else if none replaces it.
function bool CheckRelevance(Actor Other) { return AlwaysKeep(Other) || IsRelevant(Other); }
function bool AlwaysKeep(Actor Other) { return NextMutator != none && NextMutator.AlwaysKeep(Other); }
function bool IsRelevant(Actor Other) { return CheckReplacement(Other) && (NextMutator == none || NextMutator.IsRelevant(Other)); }
function bool CheckReplacement(Actor Other) { return true; }

`define HandOn(Call) if (NextMutator != none) NextMutator.`Call

function InitMutator(string Options, out string ErrorMessage) { `HandOn(InitMutator(Options, ErrorMessage)); }
function Mutate(string MutateString, PlayerController Sender) { `HandOn(Mutate(MutateString, Sender)); }
function ModifyLogin(out string Portal, out string Options) { `HandOn(ModifyLogin(Portal, Options)); }
function ModifyPlayer(Pawn Other) { `HandOn(ModifyPlayer(Other)); }
function NotifyLogin(Controller NewPlayer) { `HandOn(NotifyLogin(NewPlayer)); }
function NotifyLogout(Controller Exiting) { `HandOn(NotifyLogout(Exiting)); }
function ScoreKill(Controller Killer, Controller Killed) { `HandOn(ScoreKill(Killer, Killed)); }
function ScoreObjective(PlayerReplicationInfo Scorer, int Score) { `HandOn(ScoreObjective(Scorer, Score)); }

function NetDamage(int OriginalDamage, out int Damage, Pawn Injured, Controller InstigatedBy, vector HitLocation,
	out vector Momentum, class<DamageType> DamageType, Actor DamageCauser)
{
	`HandOn(NetDamage(OriginalDamage, Damage, Injured, InstigatedBy, HitLocation, Momentum, DamageType, DamageCauser));
}

function bool PreventDeath(Pawn Killed, Controller Killer, class<DamageType> DamageType, vector HitLocation)
{
	return (NextMutator == none) ? false : NextMutator.PreventDeath(Killed, Killer, DamageType, HitLocation);
}

function bool CheckEndGame(PlayerReplicationInfo Winner, string Reason)
{
	return (NextMutator == none) ? true : NextMutator.CheckEndGame(Winner, Reason);
}
