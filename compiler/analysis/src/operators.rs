//! The operators that a class can use.

use quern_syntax::parser::Fixity;
use quern_text::Name;
use rustc_hash::FxHashMap;

use crate::classes::lineage;
use crate::db::Db;
use crate::inputs::Class;
use crate::items::items;
use crate::signatures::{self, Function};

#[derive(Default, PartialEq)]
pub(crate) struct Operators(FxHashMap<(Name, Fixity), Overloads>);

#[derive(PartialEq)]
pub(crate) struct Overloads {
    /// That of the first declaration. A few of Core's later ones give another, to no effect.
    pub precedence: u8,
    pub functions: Vec<Function>,
}

impl Operators {
    pub fn get(&self, symbol: Name, fixity: Fixity) -> Option<&Overloads> {
        self.0.get(&(symbol, fixity))
    }
}

/// Nearly every class shares the table of `Object`.
pub(crate) fn operators(db: &dyn Db, class: Class) -> &Operators {
    operator_table(db, operator_owner(db, class))
}

/// The nearest class that declares an operator.
#[salsa::tracked(returns(copy))]
fn operator_owner(db: &dyn Db, class: Class) -> Class {
    let declares = items(db, class).functions.iter().any(|function| function.operator.is_some());
    match lineage(db, class).classes.get(1) {
        Some(&parent) if !declares => operator_owner(db, parent),
        _ => class,
    }
}

#[salsa::tracked]
fn operator_table(db: &dyn Db, class: Class) -> Operators {
    let mut table = Operators::default();
    for &class in lineage(db, class).classes.iter().rev() {
        for (item, index) in items(db, class).functions.iter().zip(0..) {
            let Some(operator) = item.operator else { continue };
            let function = signatures::function(db, class, index);
            if function.params.len() != if operator.fixity == Fixity::Binary { 2 } else { 1 } {
                continue;
            }
            let overloads = table.0.entry((operator.symbol.name, operator.fixity));
            let functions = &mut overloads
                .or_insert(Overloads { precedence: operator.precedence, functions: Vec::new() })
                .functions;
            functions.retain(|inherited| inherited.name.name != function.name.name);
            functions.push(function.clone());
        }
    }
    table
}
