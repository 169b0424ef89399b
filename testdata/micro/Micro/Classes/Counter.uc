// Its `Step` is never the one that runs, so no call to it can be inlined.
class Counter extends Object;

function int Step(int Value);
static function int StaticStep(int Value);
