class Bee extends Actor;

var float Flown;
var int Visits;

event PostBeginPlay() { SetTimer(0.25, true); }
event Tick(float DeltaTime) { Flown += DeltaTime; }
event Timer() { Visits++; }
