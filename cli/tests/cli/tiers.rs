//! The tiers: what runs where, that limits and traces agree, and native images.
#![cfg(feature = "jit")]

use serde_json::Value;

use crate::support::{Output, Sandbox};

const PROGRAM: &str = "class Main extends Commandlet;
var Main Nobody;
final function int Leaf(int N) { return N / (N - 2); }
final function int Twig(int N) { return Leaf(N) + Nobody.Leaf(N); }
final function int Dive(int N) { return Dive(N + 1) + Leaf(3); }
final function int Fork(int N) { return (N == 0) ? 1 : Fork(N - 1) + Fork(N - 1); }
function int Cold() { return 5; }
function int Spin() { local int I; while (true) I = Leaf(I | 1); return I; }
function int Warn() { local int I, Sum; for (I = 0; I < 4; I++) Sum += Twig(I); return Sum; }
function int Deep() { return Dive(0); }
function int Hoard() { local string S; S = \"grain\"; while (true) S $= S; return 0; }
function int Fill()
{
    local array<byte> Bytes;
    local int I;
    Bytes.Length = 5000;
    for (I = 0; I < 5000; I++) Bytes[I] = 1;
    return I;
}
function int Stumble() { GotoState('Calm'); GotoState('Shaky'); return 0; }
state Calm { event EndState(name Next) { Nobody.Cold(); } }
state Shaky { event BeginState(name Previous) { GotoState('Calm'); GotoState('Shaky'); } }
function int Hot()
{
    local int I, Sum;
    for (I = 3; I < 3000000; I++) Sum += Leaf(I);
    return Sum + Cold() + Fork(20);
}
event int Main(string Params) { `log(Cold()); return 0; }";

fn sandbox() -> Sandbox {
    Sandbox::new(&[("Demo/Classes/Main.uc", PROGRAM)])
}

fn names(output: &Output, form: &str) -> Vec<String> {
    let stats: Value = serde_json::from_str(output.stderr.lines().last().unwrap()).unwrap();
    serde_json::from_value(stats[form].clone()).unwrap()
}

#[test]
fn only_hot_code_is_compiled_and_a_running_loop_moves_to_it() {
    let sandbox = sandbox();
    let short = sandbox.quern("run . --entry Demo.Main --stats").exits(0);
    assert_eq!(short.stat("machine_code_bytes"), 0);
    // With one thread, nothing is compiled in the background.
    for threads in [1, 2] {
        let line = format!("run . --call Demo.Main.Hot --stats -j {threads}");
        let hot = sandbox.quern(&line).exits(0).prints("4048581");
        assert_eq!(hot.stat("loops_compiled"), 1);
        assert!(names(&hot, "native").contains(&"Demo.Main.Fork".into()));
        assert!(names(&hot, "interpreted").contains(&"Demo.Main.Cold".into()));
    }
    let eager = sandbox.quern("run . --entry Demo.Main --tier jit --stats").exits(0);
    assert!(names(&eager, "native").contains(&"Demo.Main.Main".into()));
    let never = sandbox.quern("run . --call Demo.Main.Hot --tier vm --stats").exits(0);
    assert_eq!(names(&never, "native"), [""; 0]);
}

#[test]
fn warnings_faults_and_traces_are_the_same_on_each_tier() {
    let sandbox = sandbox();
    for (flags, status, text) in [
        ("Warn", 0, "Divide by zero"),
        ("Spin --loop-limit 3000000", 3, "Runaway loop"),
        ("Fill --loop-limit 4998", 3, "Runaway loop"),
        ("Fill --loop-limit 4999", 0, ""),
        ("Stumble --recursion-limit 20", 3, "(20 calls)"),
        ("Stumble --recursion-limit 21", 3, "(21 calls)"),
        ("Deep", 3, "Infinite script recursion"),
        ("Deep --recursion-limit 7", 3, "(7 calls)"),
        ("Deep --recursion-limit 200000", 3, "(200000 calls)"),
        ("Hoard --memory-limit 8", 3, "Out of memory"),
    ] {
        let run = |tier| sandbox.quern(&format!("run . --tier {tier} --call Demo.Main.{flags}"));
        let expected = run("vm").exits(status).says(text);
        for tier in ["jit", "auto"] {
            let found = run(tier).exits(status);
            assert_eq!(
                (found.stdout, found.stderr),
                (expected.stdout.clone(), expected.stderr.clone())
            );
        }
    }
}

#[test]
fn an_image_is_used_only_when_asked_for_and_only_if_it_fits() {
    let sandbox = sandbox();
    sandbox.quern("build Demo --native --out build").exits(0);
    let run = |flags: &str| {
        sandbox.quern(&format!("run build --call Demo.Main.Hot --stats {flags}")).exits(0)
    };
    let stored = run("--native").prints("4048581");
    assert!(stored.stat("functions_from_images") >= 2);
    assert_eq!(stored.stat("machine_code_bytes"), 0);
    assert_eq!(run("").stat("functions_from_images"), 0);

    let image = sandbox.read("build/Demo.qni");
    sandbox.write("build/Demo.qni", &image[..image.len() - 1]);
    run("--native").says("damaged").prints("4048581");

    sandbox.write("build/Demo.qni", image);
    sandbox.write("Demo/Classes/Main.uc", PROGRAM.replace("return 5", "return 6"));
    sandbox.quern("build Demo --out build").exits(0);
    run("--native").says("package has changed").prints("4048582");
}

#[test]
fn a_broken_function_that_never_runs_is_no_error_on_any_tier() {
    let main = "class Main extends Commandlet;
        final function Broken() { Missing(); }
        event int Main(string Params) { if (Params == \"never\") Broken(); return 0; }";
    let sandbox = Sandbox::new(&[("Demo/Classes/Main.uc", main)]);
    for tier in ["vm", "jit"] {
        let line = format!("run --entry Demo.Main --tier {tier}");
        sandbox.quern(&line).exits(0).never_says("Missing");
        sandbox.quern(&format!("{line} -- never")).exits(1).says("Missing");
    }
}
