class ActorComponent extends Component abstract native;

var const transient Actor Owner;
