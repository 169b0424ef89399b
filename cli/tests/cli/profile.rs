//! `quern profile` and `quern dump functions`.

use serde_json::Value;

use crate::support::Sandbox;

const MAIN: &str = "\
class Main extends Commandlet;
function int Fib(int N) { return N < 2 ? N : Fib(N - 1) + Fib(N - 2); }
function Never() { `log(\"never\"); }
event int Main(string Params)
{
	local int I, Sum;
	for (I = 0; I < 1000; I++)
	{
		Sum += I; Sum -= 1; // </td><script>alert(1)</script>
	}
	assert(Params == \"\");
	return Fib(10) - 55;
}
";

fn sandbox() -> Sandbox {
    Sandbox::new(&[("Demo/Classes/Main.uc", MAIN)])
}

fn profile(flags: &str, status: i32) -> Value {
    let sandbox = sandbox();
    sandbox.quern(&format!("profile --entry Demo.Main --json out.json {flags}")).exits(status);
    serde_json::from_slice(&sandbox.read("out.json")).unwrap()
}

fn find<'a>(
    profile: &'a Value,
    list: &str,
    key: &str,
    wanted: impl Into<Value>,
) -> Option<&'a Value> {
    let wanted = wanted.into();
    profile[list].as_array().unwrap().iter().find(|item| item[key] == wanted)
}

#[test]
fn counts_are_exact_and_times_add_up() {
    let profile = profile("", 0);
    assert_eq!(find(&profile, "lines", "line", 9).unwrap()["count"], 1000);
    assert_eq!(find(&profile, "lines", "line", 7).unwrap()["count"], 1001);
    assert_eq!(find(&profile, "lines", "line", 2).unwrap()["count"], 177);
    let [fib, main] = ["Fib", "Main"]
        .map(|name| find(&profile, "functions", "name", format!("Demo.Main.{name}")).unwrap());
    assert_eq!(fib["calls"], 177);
    assert_eq!(fib["self_seconds"], fib["total_seconds"]);
    assert_eq!(main["total_seconds"], profile["seconds"]);
}

#[test]
fn a_fault_keeps_the_profile_so_far() {
    assert_eq!(find(&profile("-- fail", 3), "lines", "line", 9).unwrap()["count"], 1000);
}

#[test]
fn only_limits_what_is_observed() {
    let profile = profile("--only main.fib", 0);
    assert_eq!(profile["functions"].as_array().unwrap().len(), 1);
    assert!(find(&profile, "lines", "line", 9).is_none());
    sandbox().quern("profile --entry Demo.Main --only Absent").exits(2).says("Absent");
}

#[test]
fn the_terminal_and_the_page_show_the_source_as_text() {
    let sandbox = sandbox();
    let output = sandbox.quern("profile --entry Demo.Main --html out.html").exits(0);
    output.prints("177  Demo.Main.Fib").prints("1000      9 |         Sum += I;");
    let page = String::from_utf8(sandbox.read("out.html")).unwrap();
    assert!(
        page.contains("<svg")
            && page.contains("&lt;script&gt;alert(1)")
            && !page.contains("<script>alert")
    );
}

#[test]
fn built_packages_have_costs_without_source() {
    let sandbox = sandbox();
    sandbox.quern("build --out built").exits(0);
    sandbox.quern("profile built --entry Demo.Main").exits(0).prints("1000      9 |\n");
}

#[test]
fn functions_are_listed_in_their_form() {
    let form = |flags: &str| {
        let output = sandbox().quern(&format!("dump functions {flags}")).exits(0);
        output
            .stdout
            .lines()
            .skip(1)
            .map(|line| line.split(' ').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(form(""), ["bytecode"; 3]);
    assert_eq!(form("--item Main.Never --entry Demo.Main"), ["uncompiled"]);
    assert_eq!(form("--item Never --call Demo.Main.Never")[1..], ["bytecode"]);
}
