// The parent of each program that `cargo xtask differential` generates.
class Sample extends Object abstract;

struct Pair
{
	var int I;
	var byte B;
	var string S;
	var array<int> Ints;
};

struct Flat
{
	var int I;
	var float F;
	var vector V;
	var name N;
	var Node O;

	structdefaultproperties
	{
		F=1.5
	}
};

var int MyI, Fixed[4];
var float MyF;
var byte MyB;
var bool MyZ;
var string MyS;
var name MyN;
var vector MyV;
var Node MyO;
var Pair MyP;
var Flat MyQ;
var array<int> MyA;
var array<string> Words;
var array<Pair> Pairs;
var array<Node> Nodes;

delegate int Transform(int Value) { return Value + 1; }

function Run();
static final function Node AsNode(Node Any) { return Any; }
function int Twice(int Value) { return Value * 2; }
function int Rising(int A, int B) { return (A > B) ? -1 : 0; }
final function int Descend(int Level) { return Descend(Level + 1) + 1; }

static final function int Swap(out int A, out int B)
{
	local int Held;

	Held = A;
	A = B;
	B = Held;
	return A - B;
}

// Resizes the arrays that its argument may lie in.
final function int Disturb(out int Target, int Length)
{
	MyA.Length = Length & 7;
	Pairs.Length = 1 + (Length & 1);
	Target += 3;
	return Target;
}

static final function string Listed(array<int> Values)
{
	local string Text;
	local int Value;

	foreach Values(Value)
		Text $= Value $ ",";
	return Text;
}

final function Report()
{
	local Pair P;
	local Node O;
	local string Word, Text;

	foreach Pairs(P)
		Text $= P.I @ P.B @ P.S @ Listed(P.Ints);
	foreach Words(Word)
		Text @= Word;
	foreach Nodes(O)
		Text @= (O == none) ? "-" : (O.I @ O.F @ O.S @ Listed(O.Ints));
	`log(MyI @ MyF @ MyB @ MyZ @ MyS @ MyN @ MyV @ MyO @ Listed(MyA) @ Fixed[0] @ Fixed[3] @ Text);
	`log(MyP.I @ MyP.S @ Listed(MyP.Ints) @ MyQ.I @ MyQ.F @ MyQ.V @ MyQ.N @ MyQ.O);
}

defaultproperties
{
	MyI=7
	MyF=0.75
	MyS="mill"
	MyV=(X=1,Y=-2,Z=0.5)
	MyA=(3,1,4,1)
	Words=("rye","barley","oats")
	Pairs=((I=1,S="one",Ints=(1,2)),(I=2,B=200))
}
