class Guard extends Actor;

var int Rounds, Ticks;

event Tick(float DeltaTime)
{
	Ticks++;
}

auto state Patrolling
{
Begin:
	Rounds++;
	Sleep(0.5);
	`log("round" @ Rounds);
	if (Rounds < 2)
		goto('Begin');
	ConsoleCommand("quit");
}
