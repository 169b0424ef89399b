//! The declarations of a class with their types resolved.
//!
//! A checked class needs all of its signatures, and resolves them in one query. In a dependency
//! each signature is a query of its own, because resolving a member that nobody uses could read a
//! whole package to find its type.

use std::sync::Arc;

use quern_text::{Ident, Name};
use rustc_hash::FxHashMap;

use crate::Code;
use crate::db::Db;
use crate::diagnostic::{At, Declaration, Findings};
use crate::frozen::Shortcuts;
use crate::inputs::Class;
use crate::items::*;
use crate::resolve::Resolver;
use crate::types::{Element, Member, Type};

/// Each list is in the order of the same list in the class's [`Items`].
#[derive(PartialEq)]
pub struct Signatures {
    pub fields: Vec<Variable>,
    pub structs: Vec<Struct>,
    pub functions: Vec<Function>,
    /// The locals of each state.
    pub states: Vec<Vec<Variable>>,
    pub findings: Findings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variable {
    pub name: Ident,
    pub ty: Type,
    pub flags: VariableFlags,
}

#[derive(Clone, PartialEq)]
pub struct Struct {
    pub id: Member,
    pub parent: Option<Member>,
    pub fields: Vec<Variable>,
    /// The position of each name in `fields`. It is filled only if the list is too long to search.
    by_name: FxHashMap<Name, u32>,
    pub flags: StructFlags,
    /// Whether the struct extends something that could not be found.
    pub is_unrooted: bool,
}

/// Identifies a function or operator: its class, and the fields of its [`FunctionKey`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId {
    pub class: Class,
    pub state: Option<Ident>,
    pub name: Ident,
    pub overload: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub id: FunctionId,
    pub flags: FunctionFlags,
    pub params: Vec<Variable>,
    pub result: Type,
}

pub fn signatures(db: &dyn Db, class: Class) -> &Signatures {
    let shared = |db: &dyn Db, class| resolve_signatures(db, class).clone();
    Shortcuts::read::<Arc<_>>(db, class, |known| &known.signatures, resolve_signatures, shared)
}

#[salsa::tracked]
fn resolve_signatures(db: &dyn Db, class: Class) -> Arc<Signatures> {
    let items = items(db, class);
    let _running = class.trace(db, "signatures");
    let mut findings = Findings::default();
    let mut resolver = Resolver::new(db, class, &mut findings);
    let fields = items.fields.iter().map(|item| resolver.variable(item)).collect();
    let structs = items.structs.iter().map(|item| resolver.structure(item)).collect();
    let functions = items.functions.iter().map(|item| resolver.function(item)).collect();
    let states = items.states.iter().map(|item| resolver.state_locals(item)).collect();
    // Variables that are declared together share their type, and its mistakes.
    findings.0.dedup();
    Arc::new(Signatures { fields, structs, functions, states, findings })
}

macro_rules! one_signature {
    ($name:ident, $list:ident, $resolve:ident, $resolved:ty) => {
        pub fn $name(db: &dyn Db, class: Class, index: u32) -> &$resolved {
            // After an edit, salsa may run this again with an index that no longer exists.
            #[salsa::tracked]
            fn $name(db: &dyn Db, class: Class, index: u32) -> Option<$resolved> {
                let item = items(db, class).$list.get(index as usize)?;
                Some(Resolver::new(db, class, &mut Findings::default()).$resolve(item))
            }

            if let Some(all) = Shortcuts::of(db, class).and_then(|known| known.signatures.get()) {
                return &all.$list[index as usize];
            }
            let lazy = class.is_dependency(db).then(|| $name(db, class, index).as_ref());
            lazy.flatten().unwrap_or_else(|| &signatures(db, class).$list[index as usize])
        }
    };
}

one_signature!(field, fields, variable, Variable);
one_signature!(structure, structs, structure, Struct);
one_signature!(function, functions, function, Function);

one_signature!(state_locals, states, state_locals, Vec<Variable>);

impl Resolver<'_> {
    fn state_locals(&mut self, item: &StateItem) -> Vec<Variable> {
        item.locals.iter().map(|local| self.variable(local)).collect()
    }

    fn structure(&mut self, item: &StructItem) -> Struct {
        let parent = item.extends.and_then(|path| match self.named(path)? {
            Element::Struct(parent) => Some(parent),
            _ => {
                self.findings.add(
                    Code::BadInheritance,
                    path.mark,
                    format!("`{path}` is not a struct"),
                );
                None
            }
        });
        let fields: Vec<_> = item.fields.iter().map(|field| self.variable(field)).collect();
        let indexed = if fields.len() > Struct::SEARCHED { &fields[..] } else { &[] };
        Struct {
            id: Member { class: self.class, name: item.name.ident },
            parent,
            by_name: indexed.iter().map(|field| field.name.name).zip(0..).collect(),
            fields,
            flags: item.flags,
            is_unrooted: item.extends.is_some() && parent.is_none(),
        }
    }

    fn function(&mut self, item: &FunctionItem) -> Function {
        Function {
            id: FunctionId::new(self.class, item.key()),
            flags: item.flags,
            result: item.result.map_or(Type::VOID, |result| self.ty(result)),
            params: item.params.iter().map(|param| self.variable(param)).collect(),
        }
    }
}

impl Struct {
    const SEARCHED: usize = 32;

    pub fn field(&self, name: Name) -> Option<&Variable> {
        if self.fields.len() > Struct::SEARCHED {
            return Some(&self.fields[*self.by_name.get(&name)? as usize]);
        }
        self.fields.iter().find(|field| field.name.name == name)
    }
}

impl FunctionId {
    pub fn new(class: Class, FunctionKey { state, name, overload }: FunctionKey) -> FunctionId {
        FunctionId { class, state, name, overload }
    }

    pub fn of_delegate(delegate: Member) -> FunctionId {
        FunctionId::new(delegate.class, FunctionKey::named(None, delegate.name))
    }

    pub fn key(self) -> FunctionKey {
        FunctionKey { state: self.state, name: self.name, overload: self.overload }
    }

    pub fn declaration(self) -> At {
        At::item(self.class, self.key().lookup())
    }

    /// The declaration of one of the function's parameters.
    pub fn param_declaration(self, param: Ident) -> At {
        At::Declaration(self.class, Declaration::Part(self.key().lookup(), param.name))
    }
}

impl Function {
    /// The name of a function, or the symbol of an operator.
    pub fn name(&self) -> Ident {
        self.id.name
    }

    /// Whether the function has any of these flags.
    pub fn is(&self, flags: FunctionFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether a mistake in its declaration has been reported.
    pub fn is_broken(&self) -> bool {
        self.is(FunctionFlags::UNREADABLE)
            || self.result.is_error()
            || self.params.iter().any(|param| param.ty.is_error())
    }

    /// Shows the signature, as in `int Find(out string Text, optional int Start)`.
    pub fn show(&self, db: &dyn Db) -> String {
        let param = |param: &Variable| {
            let words = [(VariableFlags::OPTIONAL, "optional "), (VariableFlags::OUT, "out ")];
            let words: String = words
                .iter()
                .filter(|(flag, _)| param.flags.contains(*flag))
                .map(|(_, word)| *word)
                .collect();
            format!("{words}{} {}", param.ty.show(db), param.name)
        };
        let params: Vec<_> = self.params.iter().map(param).collect();
        let result =
            if self.result == Type::VOID { String::new() } else { self.result.show(db) + " " };
        format!("{result}{}({})", self.name(), params.join(", "))
    }
}
