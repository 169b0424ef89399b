class Node extends Object implements(Meter);

var int I;
var float F;
var string S;
var Node Next;
var array<int> Ints;

function int Measure(int Scale) { return I * Scale + Ints.Length; }
function int Step(int By) { I += By; return I; }
final function int Depth(int Left) { return (Left <= 0 || Next == none) ? I : Next.Depth(Left - 1) + 1; }
static function int Rank() { return 1; }

state Shifted
{
	event BeginState(name PreviousStateName) { I++; }
	function int Step(int By) { return global.Step(-By) ^ 5; }
}

defaultproperties
{
	I=3
	Ints=(4,5)
}
