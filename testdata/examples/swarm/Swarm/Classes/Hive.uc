// Measures how a world scales: so many ticking actors with timers, for ten virtual seconds.
//   quern run testdata/examples/swarm --entry Swarm.Hive -- 10000
class Hive extends Commandlet;

event int Main(string Params)
{
	local WorldInfo World;
	local Bee B;
	local int I, Visits;

	World = class'WorldInfo'.static.GetWorldInfo();
	for (I = 0; I < int(Params); I++)
	{
		World.Spawn(class'Bee', World);
	}
	World.ConsoleCommand("advance 10");
	foreach World.DynamicActors(class'Bee', B)
	{
		Visits += B.Visits;
	}
	`log(Visits @ "visits");
	return 0;
}
