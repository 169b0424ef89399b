//! Classes that exist only in a `.u` file. Their declarations and defaults are lifted into the same
//! model as those of sources, each when a query first asks for it. A body is decompiled
//! when it is first needed, and is then checked like any other.

mod declarations;
mod file;
mod flags;
mod values;

use quern_text::{Ident, known};
use quern_upk::fields::{self, Field};
use quern_upk::read::{Error, Export, Package, Result};
use quern_upk::{Kind, Object};

pub use declarations::is_literal;
pub(crate) use declarations::{header, items};
pub(crate) use file::note_problem;
pub use file::{BuiltFile, problems};
pub use flags::*;
pub(crate) use values::{defaults, subobject_names};

use crate::body::Body;
use crate::db::Db;
use crate::inputs::{Class, ClassOrigin};
use crate::items::{Mark, Path};

const NO_CLASS: Error = Error::Damaged("a class is an object of another kind");

/// The package of a built class, and the class in it.
pub fn export(db: &dyn Db, class: Class) -> Result<(&Package, Export<'_>)> {
    let package = &class.package(db).built(db).as_ref().ok_or(NO_CLASS)?.package;
    Ok((package, package.find([class.name(db).name]).ok_or(NO_CLASS)?))
}

/// Whether the class may declare a struct or an enum. This reads only its package's tables.
pub(crate) fn may_have_types(db: &dyn Db, class: Class) -> bool {
    let is_plain = |export: Export| {
        !matches!(export.kind(), Ok(Some(Kind::Enum | Kind::ScriptStruct | Kind::State)) | Err(_))
    };
    let is_plain_state = |export: Export| {
        matches!(export.kind(), Ok(Some(Kind::State))) && export.inner().all(is_plain)
    };
    let lacks_types =
        |(_, class): (_, Export)| class.inner().all(|it| is_plain(it) || is_plain_state(it));
    !export(db, class).is_ok_and(lacks_types)
}

pub type Decompiler = fn(&dyn Db, Body) -> std::result::Result<String, String>;

/// The source of a body of a built class, or the reason why it has none.
#[salsa::tracked]
pub fn body_text<'db>(db: &'db dyn Db, body: Body<'db>) -> std::result::Result<String, String> {
    db.context()
        .decompiler
        .get()
        .map_or_else(|| Err("there is no decompiler".to_owned()), |decompile| decompile(db, body))
}

/// What a package stores of a class, if the class comes from one.
pub fn class_object(db: &dyn Db, class: Class) -> Option<(fields::State, fields::Class)> {
    let (_, export) =
        (class.origin(db) == ClassOrigin::Built).then(|| export(db, class).ok())??;
    match export.field().ok()? {
        Field::Class(_, state, own) => Some((state, *own)),
        _ => None,
    }
}

/// A path by which a declaration names the same class, struct, enum or delegate in any context.
fn path(object: Object) -> Path {
    let qualifier = if object.is(Kind::Class) { object.outer() } else { object.outermost() };
    Path { qualifier: qualifier.map(Object::name), ident: object.name(), mark: Mark::default() }
}

fn is_root_class(object: Object) -> bool {
    (object.root().name().name, object.name().name) == (known::CORE, known::OBJECT)
}

fn named(ident: Ident) -> crate::items::Named {
    crate::items::Named { ident, mark: Mark::default() }
}
