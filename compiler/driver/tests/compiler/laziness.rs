//! What nobody asks for is not read, parsed or checked.

use quern_bytecode::{BodyRef, CodeSource, SourceError};
use quern_driver::Progress;
use quern_text::{Ident, Name};

use crate::project::{Project, brief};

const SDK: &[(&str, &str)] = &[
    (
        "Sdk/Classes/Base.uc",
        "class Base extends Object;\nvar Far Distant;\nvar Foreign Kept;\nfunction int Size() { return Nonsense; }",
    ),
    ("Sdk/Classes/Far.uc", "class Far extends Object;\nstruct Foreign { var int N; };"),
];

fn with_mod(body: &str) -> Project {
    let text = format!("class Mine extends Base;\nfunction int Size() {{ {body} }}");
    Project::new(&[SDK, &[("Mod/Classes/Mine.uc", &text)]].concat())
}

#[test]
fn a_mod_reads_only_the_classes_that_it_needs() {
    let mut project = with_mod("return super.Size() + 1;");
    assert_eq!(project.check(), []);
    let [read, bodies] = project.ran(["source", "typed_body"]);
    assert_eq!(read, ["Base", "Globals", "Mine", "Object"]);
    assert_eq!(bodies, ["Mine.Size"]);
}

#[test]
fn a_foreign_struct_is_found_when_it_is_used() {
    let mut project = with_mod("return Kept.N;");
    assert_eq!(project.check(), []);
    assert_eq!(project.ran(["type_index"]), [["Sdk"]]);
}

#[test]
fn a_mistake_in_a_dependency_is_shown_when_it_stops_the_mod() {
    let mut project = with_mod("return Kept.N;");
    project.save("Sdk/Classes/Far.uc", Some("class Far extends Object;"));
    assert_eq!(brief(&project.check()), ["Base.uc:3 unknown-type"]);
}

#[test]
fn a_run_compiles_only_what_it_calls() {
    let functions: String =
        (0..500).map(|n| format!("function int F{n}() {{ return {n}; }}\n")).collect();
    let text = format!("class Many extends Object;\n{functions}function Bad() {{ Nonsense(); }}");
    let compiler = Project::new(&[("Mod/Classes/Many.uc", &text)]).fresh();
    let source = compiler.source();
    let class = source.find_class(None, Name::new("many")).unwrap();
    assert_eq!(source.class(class).unwrap().functions.len(), 501);
    let body = |name| source.body(class, BodyRef::Function { state: None, name: Ident::new(name) });
    assert_eq!(body("f7").unwrap().lines.line(0), 9);
    assert_eq!((compiler.stats().bodies_parsed, compiler.stats().bodies_emitted), (1, 1));
    assert_eq!(body("Bad"), Err(SourceError::Broken("Mod.Many.Bad".to_owned())));
    assert_eq!(brief(&source.take_diagnostics()), ["Many.uc:502 unknown-function"]);
}

#[test]
fn a_cancelled_check_does_no_work() {
    let (project, progress) = (with_mod("return 1;"), Progress::default());
    progress.cancel();
    assert!(project.compiler.check(&progress).is_err());
    assert_eq!(project.compiler.stats().files_read, 0);
}
