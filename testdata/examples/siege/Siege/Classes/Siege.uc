// Raiders march on a gate in waves, and a tower shoots at them.
class Siege extends Info config(Siege);

var config int Waves;
var config float WaveInterval;
var localized string WaveMessage, VictoryMessage, DefeatMessage;

var Gate Gate;
var int Wave;

event PostBeginPlay()
{
	Gate = Spawn(class'Gate', self);
	Spawn(class'Tower', self);
}

function Announce(string Message)
{
	`log(Message @ "at" @ Round(WorldInfo.TimeSeconds) $ "s", , 'Siege');
}

function SendWave()
{
	local int I;

	Wave++;
	Announce(Repl(WaveMessage, "%n", Wave));
	for (I = 0; I < Wave; I++)
	{
		Spawn(class'Raider', self).March(Gate);
	}
}

function int RaidersLeft()
{
	local Raider R;
	local int Count;

	foreach ChildActors(class'Raider', R)
	{
		Count++;
	}
	return Count;
}

function GateFell()
{
	GotoState('Lost');
}

auto state Fighting
{
Begin:
	while (Wave < Waves)
	{
		SendWave();
		Sleep(WaveInterval);
	}
	while (RaidersLeft() > 0)
	{
		Sleep(0.5);
	}
	GotoState('Won');
}

state Won
{
Begin:
	Announce(Repl(VictoryMessage, "%n", Gate.Strength));
	ConsoleCommand("quit");
}

state Lost
{
Begin:
	Announce(DefeatMessage);
	ConsoleCommand("quit");
}
