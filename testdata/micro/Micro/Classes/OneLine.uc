class OneLine extends Commandlet;

event int Main(string Params) { `log(1); return 0; }
