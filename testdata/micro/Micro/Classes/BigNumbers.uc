// Montgomery multiplication on words of 15 bits, the way that cryptography is done with 32-bit
// ints. Size: how many times to square a number of 2,040 bits.
class BigNumbers extends Commandlet;

const Words = 136;
const Mask = 0x7FFF;

static final function int Choose(int bFirst, int First, int Second)
{
	return Second ^ (-bFirst & (First ^ Second));
}

// Subtracts only if `bReally` is 1, and gives the borrow either way.
static final function int Subtract(out array<int> A, const out array<int> B, int bReally)
{
	local int I, Word, Borrow;

	for (I = 0; I < Words; I++)
	{
		Word = A[I] - B[I] - Borrow;
		Borrow = Word >>> 31;
		A[I] = Choose(bReally, Word & Mask, A[I]);
	}
	return Borrow;
}

// The modulus ends in a word of all ones, so its negated inverse is 1.
static final function Multiply(out array<int> Product, const out array<int> A, const out array<int> B, const out array<int> Modulus)
{
	local int I, J, Factor, Sum, Carry, High;

	Product.Length = 0;
	Product.Length = Words;
	for (I = 0; I < Words; I++)
	{
		Factor = (Product[0] + A[I] * B[0]) & Mask;
		Carry = 0;
		for (J = 0; J < Words; J++)
		{
			Sum = Product[J] + A[I] * B[J] + Factor * Modulus[J] + Carry;
			Carry = Sum >>> 15;
			if (J > 0)
			{
				Product[J - 1] = Sum & Mask;
			}
		}
		High += Carry;
		Product[Words - 1] = High & Mask;
		High = High >>> 15;
	}
	Subtract(Product, Modulus, High | (Subtract(Product, Modulus, 0) ^ 1));
}

event int Main(string Params)
{
	local array<int> Number, Modulus, Product;
	local int I, Seed, Sum;

	for (I = 0; I < Words; I++)
	{
		Seed = ((Seed * 2003) + 12345) % 1000003;
		Modulus.AddItem((I == 0 || I == Words - 1) ? Mask : (Seed & Mask));
		Number.AddItem((Seed >>> 5) & 0x3FFF);
	}
	for (I = int(Params); I > 0; I--)
	{
		Multiply(Product, Number, Number, Modulus);
		Number = Product;
	}
	foreach Number(I)
	{
		Sum = ((Sum * 31) + I) % 1000003;
	}
	`log(Sum);
	return 0;
}
