//! Typed defaults as the edits that the runtime applies.

use std::sync::Arc;

use quern_analysis::db::Db;
use quern_analysis::defaults::{self, Action, Edit, Value};
use quern_analysis::inputs::Class;
use quern_bytecode as bytecode;
use quern_bytecode::DefaultValue;

use crate::names::{class_ref, constant};

#[salsa::tracked(no_eq)]
pub fn class_defaults(db: &dyn Db, class: Class) -> Arc<bytecode::Defaults> {
    of_class(db, class)
}

pub(crate) fn of_class(db: &dyn Db, class: Class) -> Arc<bytecode::Defaults> {
    let typed = defaults::defaults(db, class);
    let subobjects = typed.subobjects.iter().map(|subobject| bytecode::Subobject {
        name: subobject.name,
        class: class_ref(db, subobject.class),
        inherits: subobject.inherits,
        edits: edits(db, &subobject.edits),
    });
    Arc::new(bytecode::Defaults {
        subobjects: subobjects.collect(),
        edits: edits(db, &typed.edits),
        structs: typed.structs.iter().map(|(name, typed)| (*name, edits(db, typed))).collect(),
    })
}

fn edits(db: &dyn Db, edits: &[Edit]) -> Vec<bytecode::Edit> {
    let action = |action: &Action| match action {
        Action::Set(new) => bytecode::Action::Set(value(db, new)),
        Action::Add(new) => bytecode::Action::Add(value(db, new)),
        Action::Remove(old) => bytecode::Action::Remove(value(db, old)),
        Action::RemoveIndex(index) => bytecode::Action::RemoveIndex(*index),
        Action::Replace(both) => {
            bytecode::Action::Replace(value(db, &both[0]), value(db, &both[1]))
        }
        Action::Empty => bytecode::Action::Empty,
    };
    edits
        .iter()
        .map(|edit| bytecode::Edit {
            field: edit.field,
            index: edit.index,
            action: action(&edit.action),
        })
        .collect()
}

fn value(db: &dyn Db, typed: &Value) -> DefaultValue {
    match typed {
        Value::Literal(literal) => DefaultValue::Constant(constant(db, literal)),
        Value::Struct(members) => DefaultValue::Struct(edits(db, members)),
        Value::Array(elements) => {
            DefaultValue::Array(elements.iter().map(|element| value(db, element)).collect())
        }
        Value::Subobject(name) => DefaultValue::Subobject(*name),
        Value::Function(name) => DefaultValue::Function(*name),
    }
}
