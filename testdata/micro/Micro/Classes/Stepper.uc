interface Stepper;

function int Step(int Value);
