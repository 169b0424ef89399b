class Main extends Commandlet;

`define Twice(Statement) `Statement; `Statement

var Chest Treasure;

function int Squared(int N)
{
	return N * N;
}

function int Sum(int Count)
{
	local int I, Total;

	for (I = 1; I <= Count; I++)
	{
		// A breakpoint here moves to the next line.
		Total += Squared(I);
	}
	return Total;
}

event int Main(string Params)
{
	local int Result;
	local Chest Missing;

	Treasure = new class'Chest';
	Result = Sum(3);
	`Twice(Treasure.Add(Result));
	Treasure.Place.Z = 2;
	`log("result" @ Result);
	if (Params == "none")
		Result = Missing.Coins;
	if (Params == "fault")
		assert(Result == 0);
	while (Params == "spin")
		Result++;
	return 0;
}
