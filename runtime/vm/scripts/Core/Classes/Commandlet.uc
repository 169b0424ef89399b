// A program without a world. The result of Main is the exit status.
class Commandlet extends Object abstract transient native;

var localized string HelpDescription, HelpUsage, HelpWebLink;
var localized array<string> HelpParamNames, HelpParamDescriptions;
var bool IsServer, IsClient, IsEditor, LogToConsole, ShowErrorCount;

event int Main(string Params);

defaultproperties
{
	IsServer=true
	IsClient=true
	IsEditor=true
	ShowErrorCount=true
}
