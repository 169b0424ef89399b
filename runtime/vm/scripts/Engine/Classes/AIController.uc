class AIController extends Controller native;

var float Skill;
