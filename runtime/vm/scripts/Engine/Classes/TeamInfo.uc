class TeamInfo extends ReplicationInfo native;

var localized string TeamName;
var int TeamIndex, Size;
var float Score;
var Color TeamColor;

simulated native function byte GetTeamNum();
