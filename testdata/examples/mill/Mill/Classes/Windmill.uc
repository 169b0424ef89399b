// The program in runtime/vm/examples/embed.rs runs this class and provides its native function.
class Windmill extends Actor native;

var float Grain, Flour;

native function float WindSpeed(float Seconds);

function bool Deliver(float Pounds, out string Receipt)
{
	Grain += Pounds;
	Receipt = int(Pounds) @ "pounds received";
	SetTimer(1.0, true, nameof(Grind));
	return Pounds > 0;
}

function Grind()
{
	local float Ground;

	Ground = FMin(Grain, WindSpeed(WorldInfo.TimeSeconds));
	Grain -= Ground;
	Flour += Ground;
	`log("ground" @ int(Ground));
}
