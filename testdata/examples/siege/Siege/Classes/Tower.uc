class Tower extends Actor config(Siege);

var config int Damage;
var config float ReloadTime;

event PostBeginPlay()
{
	SetTimer(ReloadTime, true, nameof(Shoot));
}

// One arrow, at the raider who came first.
function Shoot()
{
	local Raider R;

	foreach DynamicActors(class'Raider', R)
	{
		R.Wound(Damage);
		break;
	}
}
