class Chest extends Object;

var int Coins;
var Vector Place;
var private array<int> Deposits;

function Add(int Amount)
{
	Coins += Amount;
	Deposits.AddItem(Amount);
}
