//! Whatever is done to valid code, parsing loses nothing, nothing panics, and what passes the
//! check passes the verifier.

use std::collections::HashMap;
use std::fs;
use std::sync::Arc;

use quern_bytecode::{ClassDecl, ClassRef, CodeSource, Declarations, Package, verify};
use quern_driver::Compiler;
use quern_syntax::lexer;
use quern_syntax::parser::{self, BodyForm};

use crate::project::{GAME, Project, build, testdata};

/// The cases that are one class, each as its path and text.
fn samples() -> Vec<(String, String)> {
    let files = ["accept", "run", "world"]
        .into_iter()
        .flat_map(|folder| fs::read_dir(testdata("cases").join(folder)).unwrap());
    let mut samples: Vec<_> =
        GAME.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect();
    for case in files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()) {
        if let [_, file] = case.split("--- file Demo/").collect::<Vec<_>>()[..] {
            let (heading, text) = file.split_once('\n').unwrap();
            let path = format!("Mod/{}", heading.split(' ').next().unwrap());
            samples.push((path, text.split("\n--- ").next().unwrap().to_owned()));
        }
    }
    samples.sort();
    samples
}

fn mutate(text: &str, random: &mut fastrand::Rng) -> String {
    let spans = lexer::lex(text).spans;
    let (span, other) =
        (random.choice(&spans).unwrap().range(), random.choice(&spans).unwrap().of(text));
    let (before, token, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    match random.u8(0..8) {
        0 => text[..text.floor_char_boundary(random.usize(..=text.len()))].to_owned(),
        1 => [before, after].concat(),
        2 => [before, token, " ", other, " ", after].concat(),
        3 => [
            before,
            random
                .choice([
                    "none",
                    "self",
                    "1.5",
                    "\"s\"",
                    "class'Object'",
                    "`",
                    "/*",
                    "é",
                    "vect(1,2,3)",
                ])
                .unwrap(),
            after,
        ]
        .concat(),
        _ => [before, other, after].concat(),
    }
}

#[test]
fn parsing_is_lossless() {
    let mut random = fastrand::Rng::with_seed(1);
    for (_, original) in samples() {
        let mut text = original;
        for _ in 0..8 {
            assert_eq!(
                parser::parse_outline(&text, &lexer::lex_outline(&text)).root().span.of(&text),
                text
            );
            for form in [BodyForm::Function, BodyForm::Statements, BodyForm::Expression] {
                let tree = parser::parse_body(&text, form, &|_, _| false);
                assert_eq!(tree.text(), text);
                let flat = parser::parse_flat_body(&text, form, &|_, _| false);
                let copy = quern_syntax::FlatTree::copy_of(&tree.syntax(), &text);
                assert_eq!((flat.root().dump(), &flat.errors), (copy.root().dump(), &tree.errors));
            }
            text = mutate(&text, &mut random);
        }
    }
}

#[test]
fn what_passes_the_check_passes_the_verifier() {
    let rounds = std::env::var("MUTATIONS").map_or(12, |count| count.parse().unwrap());
    let (mut random, mut project, mut built) = (fastrand::Rng::with_seed(2), Project::new(GAME), 0);
    for (path, original) in samples() {
        let before = project.text(&path);
        for _ in 0..rounds {
            let text = mutate(&original, &mut random);
            project.save(&path, Some(&text));
            let outcome =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| build(&project.compiler)));
            let (diagnostics, packages) =
                outcome.unwrap_or_else(|_| panic!("the compiler panics on\n{text}"));
            let bug =
                diagnostics.iter().find(|found| found.code == quern_driver::Code::InternalError);
            assert_eq!(bug, None, "in\n{text}");
            built += packages.len();
            assert_eq!(verify_all(&project.compiler, &packages), Ok(()), "in\n{text}");
        }
        project.save(&path, before.as_deref());
    }
    assert!(built > 100, "only {built} packages were built");
}

struct Classes(HashMap<ClassRef, Arc<ClassDecl>>);

impl Declarations for Classes {
    fn declaration(&self, class: ClassRef) -> Option<&Arc<ClassDecl>> {
        self.0.get(&class)
    }
}

fn verify_all(compiler: &Compiler, packages: &[Vec<u8>]) -> Result<(), String> {
    if packages.is_empty() {
        return Ok(());
    }
    let source = compiler.source();
    let classes = Classes(
        compiler
            .classes()
            .iter()
            .map(|class| (class.name, source.class(class.name).unwrap()))
            .collect(),
    );
    for class in packages.iter().flat_map(|bytes| Package::from_bytes(bytes).unwrap().classes) {
        for (name, body) in &class.bodies {
            verify::verify(&classes, &class.declaration, *name, &body.code)
                .map_err(|error| format!("{name}: {error}"))?;
        }
    }
    Ok(())
}

#[test]
fn the_verifier_refuses_code_that_breaks_its_types() {
    use quern_bytecode::{Code, Instruction, Op, Operand, Type};
    let compiler = Project::new(GAME).fresh();
    let game = Package::from_bytes(&build(&compiler).1[0]).unwrap();
    type Damage = fn(&mut Code);
    let damages: [(Damage, &str); 6] = [
        (|code| code.instructions.truncate(1), "runs past its end"),
        (|code| code.registers[0].ty = Type::OBJECT, "is not `self`"),
        (|code| code.registers[1].ty = Type::STRING, "int is used as string"),
        (|code| code.places.clear(), "no such place"),
        (|code| code.instructions[0] = Instruction::new(Op::Jump, [0, 0, 99]), "leaves the code"),
        (
            |code| code.instructions[0] = Instruction::new(Op::Zero, [Operand::SELF.0, 0, 0]),
            "cannot be written",
        ),
    ];
    for (damage, problem) in damages {
        let mut damaged = game.clone();
        let (_, price) = &mut damaged.classes[1].bodies[0];
        damage(Arc::make_mut(&mut price.code));
        let error = verify_all(&compiler, &[damaged.to_bytes()]).unwrap_err();
        assert!(error.starts_with("Price: ") && error.contains(problem), "{error}");
    }
}
