class GameReplicationInfo extends ReplicationInfo config(Game) native;

var array<PlayerReplicationInfo> PRIArray;
var array<TeamInfo> Teams;
var int GoalScore, TimeLimit, RemainingTime, ElapsedTime;
var bool bMatchHasBegun, bMatchIsOver;

simulated native function bool OnSameTeam(Actor A, Actor B);
