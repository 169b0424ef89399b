class Gate extends Actor config(Siege);

var config int Strength;

function Batter(int Damage)
{
	Strength = Max(Strength - Damage, 0);
	if (Strength == 0)
	{
		GotoState('Fallen');
	}
}

state Fallen
{
	ignores Batter;

	event BeginState(name PreviousStateName)
	{
		if (Siege(Owner) != none)
		{
			Siege(Owner).GateFell();
		}
	}
}
