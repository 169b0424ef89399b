// A kind of damage. Only its class is passed around.
class DamageType extends Object abstract native;

var bool bArmorStops, bCausedByWorld;

defaultproperties
{
	bArmorStops=true
}
