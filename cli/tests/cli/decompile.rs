//! `quern decompile`, and running code that exists only in a `.u` file.

use crate::support::{Sandbox, expect_file, files_in, repository};

const LAMP: &str = "class Lamp extends Object;
// The bulb's rating.
var int Watts;
static function int Cost(int Hours)
{
	`if(`isdefined(Free))
	return 0;
	`endif
	return Hours * default.Watts;
}
defaultproperties
{
	Watts=60
}
";

/// A sandbox with the package `Base` of this one class as `sdk/Base.u`, and no source of it.
fn with_package(class: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[("Base/Classes/Lamp.uc", class)]);
    sandbox.quern(&format!("build Base --emit u --out sdk {flags}")).exits(0);
    std::fs::remove_dir_all(sandbox.path("Base")).unwrap();
    sandbox
}

/// Replaces bytes of the package by as many others, as a tool that hides code would.
fn patch(sandbox: &Sandbox, old: &[u8], new: &[u8]) {
    let mut bytes = sandbox.read("sdk/Base.u");
    let start = bytes.windows(old.len()).position(|window| window == old).unwrap();
    bytes[start..start + old.len()].copy_from_slice(new);
    sandbox.write("sdk/Base.u", bytes);
}

fn text(sandbox: &Sandbox, path: &str) -> String {
    String::from_utf8(sandbox.read(path)).unwrap()
}

#[test]
fn each_class_equals_its_snapshot_and_builds_back_to_the_same_objects() {
    let sandbox = Sandbox::new(&[]);
    let sources = repository().join("testdata/upk/Lowering").display().to_string();
    sandbox.run(&["build", &sources, "--emit", "u", "--strip-source", "--out", "a"]).exits(0);
    sandbox.quern("decompile a/Lowering.u --out Src").exits(0).never_says("warning");
    sandbox.quern("build Src --emit u --strip-source --out b").exits(0);
    for path in files_in("testdata/upk/Lowering/Classes", "uc") {
        let class = path.file_stem().unwrap().to_str().unwrap();
        let source = text(&sandbox, &format!("Src/Lowering/Classes/{class}.uc"));
        expect_file(&format!("testdata/decompile/{class}.txt"), &source);
        let [original, rebuilt] = ["a", "b"].map(|folder| {
            let listing =
                sandbox.quern(&format!("dump objects {folder}/Lowering.u --item {class}"));
            // The new text has its declarations on other lines.
            let is_kept = |line: &&str| !line.trim_start().starts_with("line ");
            listing.exits(0).stdout.lines().filter(is_kept).collect::<Vec<_>>().join("\n")
        });
        assert_eq!(original, rebuilt, "{class}");
    }
}

#[test]
fn stored_text_is_used_unless_bytecode_is_asked_for() {
    let sandbox = with_package(LAMP, "");
    let stored = sandbox.quern("decompile sdk/Base.u --item Lamp").exits(0);
    stored.prints("// The bulb's rating.").prints("Watts=60");
    let recovered = sandbox.quern("decompile sdk/Base.u --item Lamp --bytecode").exits(0);
    assert!(!recovered.prints("return Hours * default.Watts;").stdout.contains("//"));
}

#[test]
fn an_item_is_one_function() {
    let sandbox = with_package(LAMP, "--strip-source");
    let printed = sandbox.quern("decompile sdk/Base.u --item lamp.cost").exits(0).stdout;
    assert_eq!(
        printed,
        "static function int Cost(int Hours)\n{\n\treturn Hours * default.Watts;\n}\n"
    );
    sandbox.quern("decompile sdk/Base.u --item Lamp.Dim").exits(2).says("`Lamp.Dim`");
}

#[test]
fn an_edited_file_is_not_replaced() {
    let sandbox = with_package(LAMP, "");
    for _ in 0..2 {
        sandbox.quern("decompile sdk/Base.u --out Src").exits(0);
    }
    sandbox.write("Src/Base/Classes/Lamp.uc", "// Edited.");
    sandbox.quern("decompile sdk/Base.u --out Src").exits(2).says("has other text");
    assert_eq!(text(&sandbox, "Src/Base/Classes/Lamp.uc"), "// Edited.");
}

#[test]
fn a_string_cannot_break_out_of_its_literal() {
    let class =
        "class Lamp extends Object;\nstatic function string Say() { return \"0123456789\"; }";
    let sandbox = with_package(class, "--strip-source");
    patch(&sandbox, b"0123456789", b"\";}`log\\*/");
    sandbox.quern("decompile sdk/Base.u --out Src").exits(0);
    let said = sandbox.quern("run Src --call Base.Lamp.Say").exits(0).stdout;
    assert_eq!(said.trim_end(), "\";}`log\\*/");
}

#[test]
fn a_class_name_cannot_leave_the_folder() {
    let sandbox = with_package(LAMP, "--strip-source");
    patch(&sandbox, b"\x05\0\0\0Lamp\0", b"\x05\0\0\0../L\0");
    sandbox.quern("decompile sdk/Base.u --out Src").exits(0).says("cannot recover `../L`");
    assert!(!sandbox.path("Src/Base/L.uc").exists());
}

#[test]
fn a_function_that_cannot_be_recovered_keeps_its_disassembly() {
    let class = "class Lamp extends Object;
        static function int Odd() { return 0x12345678; }
        static function int Even() { return 2; }";
    let sandbox = with_package(class, "--strip-source");
    // The statement becomes a jump into the middle of itself.
    patch(&sandbox, b"\x04\x1D\x78\x56\x34\x12", b"\x06\x01\x00\x0B\x0B\x0B");
    let output = sandbox.quern("decompile sdk/Base.u --item Lamp").exits(0);
    output.says("cannot recover `Base.Lamp.Odd`").prints("// @0000").prints("return 2;");
}

#[test]
fn a_mod_runs_on_a_library_that_is_only_a_package() {
    let sandbox = with_package(LAMP, "--strip-source");
    let class = "class Bill extends Lamp;\nstatic function int Total() { return Cost(3); }";
    sandbox.write("Mod/Classes/Bill.uc", class);
    sandbox.quern("run Mod -s sdk --call Mod.Bill.Total").exits(0).prints("180");
    sandbox.run(&["eval", "class'Lamp'.static.Cost(2)", "Mod", "-s", "sdk"]).exits(0).prints("120");
}

#[test]
fn a_global_name_of_a_package_is_found_without_reading_the_classes_that_have_no_types() {
    let sandbox = Sandbox::new(&[
        ("Base/Classes/Lamp.uc", LAMP),
        ("Base/Classes/Tints.uc", "class Tints extends Object;\nenum ETint { Red, Tan };"),
        ("Base/Classes/Parts.uc", "class Parts extends Object;\nstruct Wick { var int Length; };"),
    ]);
    sandbox.quern("build Base --emit u --strip-source --out sdk").exits(0);
    let class = "class Bill extends Object;
        static function int Total() { local Wick W; W.Length = 40; return W.Length + Tan; }";
    sandbox.write("Mod/Classes/Bill.uc", class);
    sandbox.quern("run Mod -s sdk --call Mod.Bill.Total").exits(0).prints("41");
    sandbox.quern("check Mod -s sdk --trace trace.json").exits(0);
    let trace = text(&sandbox, "trace.json");
    assert!(trace.contains("\"Tints\"") && !trace.contains("\"Lamp\""), "{trace}");
}

#[test]
fn the_tests_of_a_package_in_path_run() {
    let class = "class LampTest extends Object;\nfunction bool TestLit() { return false; }";
    let sandbox = Sandbox::new(&[("Base/Classes/LampTest.uc", class)]);
    sandbox.quern("build Base --emit u --strip-source --out sdk").exits(0);
    sandbox.quern("test sdk --coverage lcov.info").exits(1).prints("LampTest.TestLit ... FAILED");
    sandbox.write("Mod/Classes/Bill.uc", "class Bill extends Object;");
    sandbox.quern("test Mod -s sdk").exits(1).says("no tests were found");
}
