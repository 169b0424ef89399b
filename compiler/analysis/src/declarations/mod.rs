//! Rules that hold between a class's declarations and those of other classes.

mod functions;
mod header;
mod size_limits;
mod sizes;
mod stand_ins;
mod states;
mod variables;

pub(crate) use functions::overridden_function;
pub(crate) use sizes::excess;

use crate::db::Db;
use crate::diagnostic::Findings;
use crate::frozen::read_once;
use crate::inputs::Class;
use crate::items::{Items, items};
use crate::members::sound_parent;
use crate::signatures::{Signatures, signatures};

read_once! {
    /// This query runs again when the class's items change, or a declaration that they name.
    pub(crate) fn declaration_findings(db, class) -> Findings {
        let (items, signatures) = (items(db, class), signatures(db, class));
        let _running = class.trace(db, "declaration_findings");
        let parent = sound_parent(db, class);
        let mut rules =
            Rules { db, class, parent, items, signatures, findings: signatures.findings.clone() };
        rules.header();
        rules.fields();
        rules.structs();
        rules.hidden_types();
        rules.class_size();
        rules.struct_defaults_size();
        rules.functions();
        rules.stand_ins();
        rules.states();
        rules.replication();
        rules.findings
    }
}

struct Rules<'db> {
    db: &'db dyn Db,
    class: Class,
    parent: Option<Class>,
    items: &'db Items,
    signatures: &'db Signatures,
    findings: Findings,
}
