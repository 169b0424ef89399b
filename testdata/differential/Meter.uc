interface Meter;

function int Measure(int Scale);
