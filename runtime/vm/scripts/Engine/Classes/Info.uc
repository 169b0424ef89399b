// An actor that holds rules or data and has no body.
class Info extends Actor abstract native;

struct KeyValuePair { var string Key, Value; };

defaultproperties
{
	bHidden=true
}
