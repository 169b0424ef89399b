class PlayerReplicationInfo extends ReplicationInfo native;

var string PlayerName;
var float Score;
var int PlayerID, Kills, Deaths;
var TeamInfo Team;
var bool bBot, bAdmin, bIsSpectator;

simulated native function byte GetTeamNum();

simulated event PostBeginPlay()
{
	if (WorldInfo.GRI != none) WorldInfo.GRI.PRIArray.AddItem(self);
}

simulated event Destroyed()
{
	if (WorldInfo.GRI != none) WorldInfo.GRI.PRIArray.RemoveItem(self);
}

event SetPlayerName(string S) { PlayerName = S; }
