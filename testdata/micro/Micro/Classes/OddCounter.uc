class OddCounter extends Counter implements(Stepper);

function int Step(int Value) { return Value + 3; }
static function int StaticStep(int Value) { return Value + 3; }
