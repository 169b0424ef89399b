class Player extends Object native transient;

var const transient PlayerController Actor;
