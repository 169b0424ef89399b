//! Which queries an edit runs again.

use crate::project::{GAME, Project, brief, build};

const TOOL: &str = "Game/Classes/Tool.uc";
const NONE: [&str; 0] = [];

fn built_game() -> Project {
    let mut project = Project::new(GAME);
    let (diagnostics, _) = build(&project.compiler);
    assert_eq!(brief(&diagnostics), ["Saw.uc:11 shadowing", "Tool.uc:18 unused-local"]);
    project.ran([]);
    project
}

/// The bodies that are checked after one replacement, which must leave what a new process gives.
fn rechecked(path: &str, old: &str, new: &str) -> Vec<String> {
    let mut project = built_game();
    project.replace(path, old, new);
    assert!(build(&project.compiler) == build(&project.fresh()));
    let [bodies] = project.ran(["typed_body"]);
    bodies
}

#[test]
fn a_body_edit_redoes_that_body_alone() {
    let mut project = built_game();
    project.replace(TOOL, "\"tool\"", "\"a tool\"");
    build(&project.compiler);
    let [read, signatures, declarations, defaults, bodies, code] = project.ran([
        "source",
        "signatures",
        "declaration_findings",
        "defaults",
        "typed_body",
        "code",
    ]);
    assert_eq!(read, ["Tool"]);
    assert_eq!([signatures, declarations, defaults], [NONE; 3]);
    assert_eq!([bodies, code], [["Tool.Label"]; 2]);
}

#[test]
fn comments_recheck_nothing_and_move_diagnostics() {
    let mut project = built_game();
    project.replace(TOOL, "class Tool", "// A tool.\n\nclass Tool");
    project.replace(
        TOOL,
        "    local int Unused;",
        "    // For later.\n    local /* é */ int Unused;",
    );
    let outcome = build(&project.compiler);
    assert_eq!(brief(&outcome.0), ["Saw.uc:11 shadowing", "Tool.uc:21 unused-local"]);
    assert_eq!(outcome.0[0].related[0].start.line, 7, "the label in the edited file moves too");
    assert!(outcome == build(&project.fresh()));
    assert_eq!(project.ran(["typed_body", "code", "signatures"]), [NONE; 3]);
}

#[test]
fn saving_the_same_text_stops_at_the_source() {
    let mut project = built_game();
    project.replace(TOOL, "Uses", "Uses");
    project.check();
    assert_eq!(project.ran(["source", "tokens"]), [vec!["Tool"], vec![]]);
}

#[test]
fn a_new_member_rechecks_only_the_bodies_that_it_could_capture() {
    assert_eq!(rechecked(TOOL, "var int Uses;", "var int Weight; var int Uses;"), NONE);
    assert_eq!(rechecked(TOOL, "function int Price", "function Oil();\nfunction int Price"), NONE);
    assert_eq!(
        rechecked(
            TOOL,
            "function int Price",
            "private function int Min(int A, int B);\nfunction int Price"
        ),
        ["Saw.Cut"]
    );
}

#[test]
fn a_changed_signature_rechecks_its_users() {
    assert_eq!(rechecked(TOOL, "int By", "float By"), ["Saw.Cut", "Tool.Sharpen"]);
    assert_eq!(rechecked(TOOL, "float Width", "int Width"), ["Shed.Sign"]);
}

#[test]
fn a_changed_macro_rechecks_the_bodies_that_use_it() {
    assert_eq!(rechecked("Game/Globals.uci", "STEP 2", "STEP 3"), ["Tool.Price"]);
}

#[test]
fn a_new_class_rechecks_no_other() {
    let mut project = built_game();
    project.save("Game/Classes/Axe.uc", Some("class Axe extends Tool;\nfunction Chop() {}"));
    project.check();
    assert_eq!(project.ran(["typed_body"]), [["Axe.Chop"]]);
}
