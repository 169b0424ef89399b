class Raider extends Actor config(Siege);

var config int Health, Damage;
var config float MarchTime;
var Gate Target;

function March(Gate Goal)
{
	Target = Goal;
	GotoState('Marching');
}

function Wound(int Amount)
{
	Health -= Amount;
	if (Health <= 0)
	{
		Destroy();
	}
}

state Marching
{
Begin:
	Sleep(MarchTime);
	GotoState('Battering');
}

state Battering
{
	event BeginState(name PreviousStateName)
	{
		SetTimer(1.0, true, nameof(Strike));
	}

	function Strike()
	{
		Target.Batter(Damage);
	}
}
