//! Whole packages as bytes.

use quern_analysis::body::Body;
use quern_analysis::db::{Database, Db};
use quern_analysis::diagnostic::{body_diagnostic, body_diagnostics};
use quern_analysis::inputs::Class;
use quern_analysis::interface::interface_hash;
use quern_bytecode::{CompiledClass, Package};
use quern_codegen::names::body_ref;
use quern_codegen::{Failure, class_declaration, class_defaults};
use quern_text::{Ident, Name};

use crate::check::bodies;
use crate::reports::explain_broken_body;
use crate::{Cancelled, Code, Compiler, Diagnostic, Progress, packages};

pub struct Build {
    pub diagnostics: Vec<Diagnostic>,
    /// Empty if there is any error.
    pub packages: Vec<BuiltPackage>,
}

pub struct BuiltPackage {
    pub name: Ident,
    pub bytes: Vec<u8>,
    /// A hash of all that later packages can depend on, but for the macros of its include files.
    pub interface: u64,
}

impl Compiler {
    /// Checks the packages of these names and compiles them. A dependency may be among them.
    pub fn build(&self, names: &[Name], progress: &Progress) -> Result<Build, Cancelled> {
        let (db, optimize) = (&self.handle.db(), self.options.optimize);
        let packages = packages(db, Some(names));
        let mut diagnostics = self.check_in(db, &packages, optimize, progress)?;
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Ok(Build { diagnostics, packages: Vec::new() });
        }
        let classes: Vec<Class> =
            packages.iter().flat_map(|package| package.classes(db)).copied().collect();
        let mut compiled =
            progress.map(db, &classes, |db, &class| compile(db, class, optimize))?.into_iter();
        let mut assembled = Vec::new();
        for package in packages {
            let (mut classes, mut hashes) =
                (Vec::with_capacity(package.classes(db).len()), Vec::new());
            for result in compiled.by_ref().take(package.classes(db).len()) {
                match result {
                    Ok((class, hash)) => {
                        classes.push(class);
                        hashes.extend(hash.to_le_bytes());
                    }
                    Err(errors) => diagnostics.extend(errors),
                }
            }
            assembled.push((
                Package { name: package.name(db), classes },
                xxhash_rust::xxh3::xxh3_64(&hashes),
            ));
        }
        if diagnostics.iter().any(Diagnostic::is_error) {
            assembled.clear();
        }
        let packages = progress.map(db, &assembled, |db, (package, interface)| {
            let _running = db.context().activity.start("package", || package.name.to_string());
            BuiltPackage { name: package.name, bytes: package.to_bytes(), interface: *interface }
        })?;
        Ok(Build { diagnostics, packages })
    }
}

fn compile(
    db: &Database,
    class: Class,
    optimize: bool,
) -> Result<(CompiledClass, u64), Vec<Diagnostic>> {
    let bodies = bodies(db, class).map(|(class, key)| {
        Ok((body_ref(key), compile_body(db, Body::new(db, class, key), optimize)?))
    });
    let bodies = bodies.collect::<Result<_, Vec<Diagnostic>>>()?;
    let (declaration, defaults) =
        (class_declaration(db, class).clone(), class_defaults(db, class).clone());
    Ok((CompiledClass { declaration, defaults, bodies }, interface_hash(db, class)))
}

/// The code of a body, or the errors that say why it has none.
pub(crate) fn compile_body(
    db: &dyn Db,
    body: Body,
    optimize: bool,
) -> Result<quern_bytecode::Body, Vec<Diagnostic>> {
    quern_codegen::body(db, body, optimize).map_err(|failure| match failure {
        Failure::TooLarge => {
            let message = format!("`{}` is too long to compile", body.key(db));
            vec![body_diagnostic(db, body, Code::Limit, message, "split it into several functions")]
        }
        Failure::Broken => {
            let errors: Vec<_> =
                body_diagnostics(db, body).into_iter().filter(Diagnostic::is_error).collect();
            if errors.is_empty() { explain_broken_body(db, body) } else { errors }
        }
    })
}
