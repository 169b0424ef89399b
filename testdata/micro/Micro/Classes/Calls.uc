// The cost of one call. Arguments: the kind of call, and how many to make.
class Calls extends Commandlet;

delegate int Stepping(int Value);

event int Main(string Params)
{
	local Counter Target;
	local class<Counter> Kind;
	local Stepper Face;
	local int Count, I, Sum;

	Target = new class'OddCounter';
	Kind = Target.Class;
	Face = Stepper(Target);
	Stepping = Target.Step;
	Count = int(Split(Params, " ", true));
	switch (Left(Params, InStr(Params, " ")))
	{
		case "static":
			for (I = 0; I < Count; I++) Sum = Kind.static.StaticStep(Sum);
			break;
		case "virtual":
			for (I = 0; I < Count; I++) Sum = Target.Step(Sum);
			break;
		case "interface":
			for (I = 0; I < Count; I++) Sum = Face.Step(Sum);
			break;
		case "delegate":
			for (I = 0; I < Count; I++) Sum = Stepping(Sum);
			break;
	}
	`log(Sum);
	return 0;
}
