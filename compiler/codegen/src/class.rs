//! What a class declares, as the runtime needs it.

use std::sync::Arc;

use quern_analysis::body::{Role, TypedBody};
use quern_analysis::classes::{lineage, resolve_path};
use quern_analysis::db::Db;
use quern_analysis::inputs::Class;
use quern_analysis::items::{Flags, Named, StateItem, items};
use quern_analysis::members::state_parent;
use quern_analysis::signatures::{Variable, signatures};
use quern_analysis::types::{Member, Type};
use quern_bytecode::*;
use quern_text::{Ident, Name};
use rustc_hash::FxHashMap;

use crate::names::{self, class_ref, member_ref};

#[salsa::tracked(no_eq)]
pub fn class_declaration(db: &dyn Db, class: Class) -> Arc<ClassDecl> {
    declaration(db, class)
}

pub(crate) fn declaration(db: &dyn Db, class: Class) -> Arc<ClassDecl> {
    let (items, signatures) = (items(db, class), signatures(db, class));
    let _running = class.trace(db, "class_declaration");
    let header = &items.header;
    let named = |&path| Some(class_ref(db, resolve_path(db, class, path)?));
    let fields = |fields: &[Variable]| fields.iter().map(|variable| field(db, variable)).collect();
    let mut functions: FxHashMap<Option<Name>, Vec<FunctionDecl>> = FxHashMap::default();
    for declared in &signatures.functions {
        let function =
            function(db, declared.name.name, declared.flags, &declared.params, declared.result);
        functions.entry(declared.name.state.map(|state| state.name)).or_default().push(function);
    }
    let mut functions_of = |state| functions.remove(&state).unwrap_or_default();
    let structs = signatures.structs.iter().map(|structure| StructDecl {
        name: structure.name.name,
        parent: structure.parent.map(|parent| member_ref(db, parent)),
        fields: fields(&structure.fields),
        has_defaults: structure.has_defaults,
    });
    let spelling =
        header.name.map(|name| name.ident).filter(|ident| ident.name == class.name(db).name);
    Arc::new(ClassDecl {
        name: ClassRef { name: spelling.unwrap_or(class.name(db)), ..class_ref(db, class) },
        parent: lineage(db, class).classes.get(1).map(|&parent| class_ref(db, parent)),
        within: header.within.as_ref().and_then(named),
        config: header.config,
        interfaces: header.implements.iter().filter_map(named).collect(),
        flags: class_flags(header.flags, lineage(db, class).is_interface),
        fields: fields(&signatures.fields),
        structs: structs.collect(),
        enums: items
            .enums
            .iter()
            .map(|item| EnumDecl { name: item.name.ident, values: idents(&item.values) })
            .collect(),
        functions: functions_of(None),
        states: items
            .states
            .iter()
            .map(|item| state(db, class, item, functions_of(Some(item.name.ident.name))))
            .collect(),
        replicated: items.replicated.iter().map(|names| idents(names)).collect(),
    })
}

pub(crate) fn snippet_declaration(db: &dyn Db, snippet: &TypedBody) -> FunctionDecl {
    let Role::Function { name, flags, result } = snippet.role else {
        unreachable!("a snippet is a function")
    };
    function(db, name.name, flags | Flags::HAS_BLOCK, &snippet.locals, result)
}

fn idents(names: &[Named]) -> Vec<Ident> {
    names.iter().map(|name| name.ident).collect()
}

fn state(db: &dyn Db, class: Class, item: &StateItem, functions: Vec<FunctionDecl>) -> StateDecl {
    StateDecl {
        name: item.name.ident,
        parent: state_parent(db, Member { class, name: item.name.ident })
            .map(|parent| member_ref(db, parent)),
        auto: item.flags.contains(Flags::AUTO),
        ignores: idents(&item.ignores),
        functions,
        labels: item.labels.clone(),
    }
}

/// The runtime's flags for which any of the paired specifiers is given.
fn translate<T: FromIterator<T> + Copy>(flags: Flags, pairs: &[(Flags, T)]) -> T {
    pairs
        .iter()
        .filter(|(specifiers, _)| flags.intersects(*specifiers))
        .map(|&(_, flag)| flag)
        .collect()
}

fn class_flags(flags: Flags, is_interface: bool) -> ClassFlags {
    let pairs = [
        (Flags::ABSTRACT, ClassFlags::ABSTRACT),
        (Flags::NATIVE, ClassFlags::NATIVE),
        (Flags::PER_OBJECT_CONFIG, ClassFlags::PER_OBJECT_CONFIG),
        (Flags::PER_OBJECT_LOCALIZED, ClassFlags::PER_OBJECT_LOCALIZED),
    ];
    let mut flags = translate(flags, &pairs);
    flags.set(ClassFlags::INTERFACE, is_interface);
    flags
}

fn field(db: &dyn Db, variable: &Variable) -> FieldDecl {
    let pairs = [
        (Flags::CONFIG, FieldFlags::CONFIG),
        (Flags::GLOBAL_CONFIG, FieldFlags::GLOBAL_CONFIG),
        (Flags::LOCALIZED, FieldFlags::LOCALIZED),
        (Flags::INSTANCED, FieldFlags::INSTANCED),
        (Flags::TRANSIENT, FieldFlags::TRANSIENT),
        (Flags::NATIVE, FieldFlags::NATIVE),
    ];
    let mut flags = translate(variable.flags, &pairs);
    if variable.flags.contains(Flags::EXPORT | Flags::EDIT_INLINE) {
        flags |= FieldFlags::INSTANCED;
    }
    FieldDecl { name: variable.name, ty: names::ty(db, variable.ty), flags }
}

fn function(
    db: &dyn Db,
    name: Ident,
    flags: Flags,
    params: &[Variable],
    result: Type,
) -> FunctionDecl {
    let pairs = [
        (Flags::HAS_BLOCK | Flags::HAS_DEFAULT, FunctionFlags::HAS_BODY),
        (Flags::NATIVE | Flags::DLL_IMPORT, FunctionFlags::NATIVE),
        (Flags::STATIC, FunctionFlags::STATIC),
        (Flags::FINAL, FunctionFlags::FINAL),
        (Flags::PRIVATE, FunctionFlags::PRIVATE),
        (Flags::SINGULAR, FunctionFlags::SINGULAR),
        (Flags::LATENT, FunctionFlags::LATENT),
        (Flags::ITERATOR, FunctionFlags::ITERATOR),
        (Flags::DELEGATE, FunctionFlags::DELEGATE),
        (Flags::OPERATOR, FunctionFlags::OPERATOR),
        (Flags::EVENT, FunctionFlags::EVENT),
        (Flags::EXEC, FunctionFlags::EXEC),
    ];
    let param = |param: &Variable| ParamDecl {
        name: param.name,
        ty: names::ty(db, param.ty),
        flags: translate(
            param.flags,
            &[(Flags::OUT, ParamFlags::OUT), (Flags::OPTIONAL, ParamFlags::OPTIONAL)],
        ),
    };
    FunctionDecl {
        name,
        flags: translate(flags, &pairs),
        params: params.iter().map(param).collect(),
        result: (result != Type::VOID).then(|| names::ty(db, result)),
    }
}
