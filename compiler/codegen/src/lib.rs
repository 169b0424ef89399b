//! From typed bodies and signatures to what the runtime loads. It never sees a syntax tree.
//!
//! Internal to quern: nothing here is a stable interface.
#![doc(hidden)]

mod class;
mod defaults;
mod emit;
mod lines;
pub mod names;

use quern_analysis::body::{Body, typed_body};
use quern_analysis::db::Db;
use quern_analysis::diagnostic::Diagnostic;
use quern_bytecode as bytecode;

pub use class::class_declaration;
pub use defaults::class_defaults;
pub use lines::named_file;

use emit::Emitted;

/// Why a body has no code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// It has a mistake, or uses something that has.
    Broken,
    /// It has more instructions, registers or constants than an instruction can name.
    TooLarge,
}

/// Code holds no lines, so an edit that only moves a body leaves this alone.
#[salsa::tracked(no_eq)]
fn code<'db>(db: &'db dyn Db, body: Body<'db>) -> Result<Emitted, Failure> {
    let typed = typed_body(db, body);
    let _running = body.trace(db, "code");
    emit::emit(db, typed, true)
}

/// The code of a body, with the lines that it now stands on.
pub fn body(db: &dyn Db, body: Body, optimize: bool) -> Result<bytecode::Body, Failure> {
    let with_lines = |emitted: &Emitted| bytecode::Body {
        code: emitted.code.clone(),
        lines: lines::of_body(db, body, &emitted.marks),
    };
    match optimize {
        true => code(db, body).as_ref().map(with_lines).map_err(|failure| *failure),
        false => emit::emit(db, typed_body(db, body), false).map(|emitted| with_lines(&emitted)),
    }
}

/// Compiles text that no file holds into a function.
pub fn snippet(
    db: &dyn Db,
    snippet: &quern_analysis::body::Snippet,
    path: &std::path::Path,
) -> Result<(bytecode::FunctionDecl, bytecode::Body), Vec<Diagnostic>> {
    use quern_analysis::Code;
    use quern_analysis::diagnostic::{At, Finding, place_in_text};
    let typed = quern_analysis::body::check_snippet(db, snippet);
    let text = typed.text.as_str();
    match emit::emit(db, &typed, true) {
        Ok(Emitted { code, marks }) => {
            let lines = lines::of_text(&path.to_string_lossy(), text, &marks);
            Ok((class::snippet_declaration(db, &typed), bytecode::Body { code, lines }))
        }
        Err(failure) => {
            let whole = |code, message: &str| {
                Finding::new(code, At::Span((0..text.len()).into()), message.to_owned())
            };
            let unexplained = (!typed.findings.has_errors()).then(|| match failure {
                Failure::Broken => {
                    whole(Code::UnknownType, "this uses a declaration that has a mistake")
                }
                Failure::TooLarge => whole(Code::Limit, "this is too long to compile"),
            });
            let findings = typed.findings.0.iter().chain(&unexplained);
            Err(findings
                .map(|finding| place_in_text(db, snippet.class, finding, path, text))
                .collect())
        }
    }
}
