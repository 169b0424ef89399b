// Data that every machine of a match would see.
class ReplicationInfo extends Info abstract native;

defaultproperties
{
	RemoteRole=ROLE_SimulatedProxy
	bAlwaysRelevant=true
}
