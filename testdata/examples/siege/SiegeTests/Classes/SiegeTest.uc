// Each test gets a new world, in which time stands still until the test advances it.
class SiegeTest extends Actor;

function TestRaiderStrikesOnceASecondAfterMarching()
{
	local Gate G;
	local Raider R;

	G = Spawn(class'Gate');
	R = Spawn(class'Raider');
	R.March(G);
	ConsoleCommand("advance 3");
	assert(R.IsInState('Marching') && G.Strength == 100);
	ConsoleCommand("advance 3");
	assert(R.IsInState('Battering') && G.Strength == 90);
}

function bool TestTowerKillsWithThreeArrows()
{
	local Raider R;

	Spawn(class'Tower');
	R = Spawn(class'Raider');
	ConsoleCommand("advance 2.5");
	assert(R.Health == 10);
	ConsoleCommand("advance 1");
	return R.bDeleteMe;
}

function bool TestWeakGateLosesTheSiege()
{
	local Siege S;

	class'Gate'.default.Strength = 5;
	S = Spawn(class'Siege');
	ConsoleCommand("advance 30");
	return S.IsInState('Lost');
}

function bool TestConfiguredGateHolds()
{
	local Siege S;

	S = Spawn(class'Siege');
	ConsoleCommand("advance 30");
	return S.IsInState('Won') && S.Wave == 3;
}
