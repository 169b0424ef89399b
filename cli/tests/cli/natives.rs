//! The natives and the embedding API, on packages that the binary has built.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::sync::Arc;

use quern_bytecode::FunctionFlags;
use quern_vm::{FaultKind, Host, Options, Package, PackageSet, Vm, Warning};

use crate::support::{Sandbox, expect_file, repository};

#[path = "../../../runtime/vm/examples/embed.rs"]
#[expect(dead_code, reason = "its `main` only reads the command line")]
mod embed;

const INTRODUCTION: &str = "\
# Natives

<!-- Generated from the code: `UPDATE_EXPECT=1 cargo test natives` rewrites it. -->

quern implements the native functions below. They bind by class and name, so they serve a real SDK's
`Core` and `Engine` as well as quern's own. The operators of bools, bytes, ints, floats, strings, names,
objects and vectors that are not listed are instructions.

A native that a subclass declares again runs its parent's code. Any other native warns once for each
class that calls it, and gives zero; `--strict-natives` makes that a fault. A script can
[stand in](stand-ins.md) for it, as quern's own do for many of each game's, and a Rust program can
[provide its own](embedding.md).

| class | topic | functions and operators |
|---|---|---|
";

struct Silence;

impl Host for Silence {
    fn log(&mut self, _: &str, _: &str) {}
    fn warning(&mut self, _: &Warning) {}
}

fn built_mill() -> Sandbox {
    let (sandbox, project) = (Sandbox::new(&[]), repository().join("testdata/examples/mill"));
    sandbox.run(&["build", project.to_str().unwrap(), "--out", "build"]).exits(0);
    sandbox
}

#[test]
fn the_embedding_example_runs() {
    let summary = embed::mill(&built_mill().path("build")).unwrap();
    assert_eq!(summary, "Bool(true), String(\"50 pounds received\"), 12 pounds of flour");
}

#[test]
fn the_page_lists_every_native() {
    let mut page = INTRODUCTION.to_owned();
    let mut groups = quern_vm::native_catalog();
    groups.sort_by_key(|(class, ..)| (*class != "Object", *class));
    for (class, topic, names) in groups {
        writeln!(page, "| {class} | {topic} | `{}` |", names.join("` `")).unwrap();
    }
    expect_file("docs/natives.md", &page);
}

#[test]
fn the_page_lists_every_stand_in() {
    const HEADING: &str = "| package | class | natives |\n|---|---|---|\n";
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for (path, text) in quern_vm::embedded::STAND_INS {
        let declarations = text.lines().filter(|line| line.starts_with("static function"));
        let names = declarations
            .filter_map(|line| line.split('(').next()?.rsplit(' ').next()?.rsplit_once('_'));
        for (class, native) in names {
            rows.entry((path.split('/').next().unwrap(), class)).or_default().push(native);
        }
    }
    let written = std::fs::read_to_string(repository().join("docs/stand-ins.md"))
        .unwrap()
        .replace("\r\n", "\n");
    let mut page = written.split(HEADING).next().unwrap().to_owned() + HEADING;
    for ((package, class), natives) in rows {
        writeln!(page, "| {package} | {class} | `{}` |", natives.join("` `")).unwrap();
    }
    expect_file("docs/stand-ins.md", &page);
}

/// Each native is called with zeros, because a zero or `none` is the argument most likely to break
/// a division, an index or a reference.
#[test]
fn every_embedded_native_binds_and_takes_zeros() {
    let sandbox = built_mill();
    let (mut packages, mut classes) = (PackageSet::default(), Vec::new());
    for name in ["build/Core.qpk", "build/Engine.qpk"] {
        let package = Package::from_bytes(&sandbox.read(name)).unwrap();
        classes.extend(package.classes.iter().map(|class| class.declaration.clone()));
        packages.add(package);
    }
    let listed: Vec<&str> =
        quern_vm::native_catalog().into_iter().flat_map(|group| group.2).collect();
    let options = Options { strict_natives: true, ..Options::default() };
    let mut vm = Vm::new(Arc::new(packages), options, Box::new(Silence));
    let (team, mut called) = (vm.class("Engine.TeamInfo").unwrap(), 0);
    for (class, function) in classes
        .iter()
        .flat_map(|class| class.functions.iter().map(move |function| (class, function)))
    {
        let name = function.name.as_str();
        let is_instruction = function.flags.contains(FunctionFlags::OPERATOR)
            && !listed.iter().any(|own| own.eq_ignore_ascii_case(name));
        if !function.flags.contains(FunctionFlags::NATIVE) || is_instruction {
            continue;
        }
        let receiver = match class.name.name.as_str() {
            "WorldInfo" => vm.world_info().unwrap(),
            "GameInfo" => vm.world_info().and_then(|info| vm.get_named(info, "Game")).unwrap(),
            // `Pawn` is abstract, so the case `players-and-teams` calls its natives instead.
            "Pawn" => continue,
            "Controller" => {
                vm.class("AIController").and_then(|class| vm.spawn(class)).unwrap().unwrap()
            }
            "Object" | "Actor" => vm.spawn(team).unwrap().unwrap(),
            own => vm.class(own).and_then(|class| vm.spawn(class)).unwrap().unwrap(),
        };
        let mut zeros: Vec<_> =
            function.params.iter().map(|param| vm.initial_value(param.ty).unwrap()).collect();
        let fault = vm.call(receiver, name, &mut zeros).err();
        assert_eq!(
            fault.as_ref().map(|fault| fault.kind()),
            None::<FaultKind>,
            "{name}: {fault:?}"
        );
        called += 1;
    }
    assert!(called > 200, "only {called} natives were found");
}

#[test]
fn natives_serve_the_declarations_of_an_older_engine() {
    let object = "class Object native;
        struct Vector { var float X, Y, Z; };
        var native const Object Outer;
        var native const name Name;
        var native const class Class;
        native static final operator(40) string @(coerce string A, coerce string B);
        native static final function int InStr(coerce string S, coerce string T, optional bool bSearchFromRight);
        native static final function float Atan(float A, float B);
        native static final function vector VSmerp(vector A, vector B, float Alpha);
        static function string Show() { return InStr(\"abab\", \"b\", true) @ Atan(1, -1) @ VSmerp(vect(0,0,0), vect(32,0,0), 0.25); }";
    let output =
        Sandbox::new(&[("Core/Classes/Object.uc", object)]).quern("run --call Core.Object.Show");
    assert_eq!(output.exits(0).stdout, "3 2.3562 5.00,0.00,0.00\n");
}

#[test]
fn a_registered_native_replaces_one_that_is_a_single_instruction() {
    let class = "class Wave extends Object;\nstatic function float Height() { return Sin(0); }";
    let sandbox = Sandbox::new(&[("Sea/Classes/Wave.uc", class)]);
    sandbox.quern("build . --out build").exits(0);
    let mut packages = PackageSet::default();
    for name in ["build/Core.qpk", "build/Sea.qpk"] {
        packages.add(Package::from_bytes(&sandbox.read(name)).unwrap());
    }
    let mut vm = Vm::new(Arc::new(packages), Options::default(), Box::new(Silence));
    vm.register("Object", "Sin", quern_vm::Native::pure(|angle: f32| angle + 7.0));
    let class = vm.class("Sea.Wave").unwrap();
    assert_eq!(vm.call(class, "Height", &mut []).unwrap(), quern_vm::Value::Float(7.0));
}
