//! Which values can stand where a type is needed, and at what cost.

use quern_text::known;

use crate::classes::{core, distance, extends, implements, is_in_doubt, lineage};
use crate::db::Db;
use crate::inputs::Class;
use crate::items::{Flags, Key};
use crate::members::{own_function, struct_distance};
use crate::signatures::Function;
use crate::types::{Element, Member, Shape, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Conversion {
    pub cost: Cost,
    pub work: Work,
}

/// In rising order. Operators are chosen by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cost {
    Exact,
    /// By the number of steps to the base type.
    ToBase(u16),
    ByteToInt,
    ToFloat,
    Narrowing,
    Coerced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    /// The value is already one of the other type.
    Nothing,
    Convert,
    /// Gives `none` unless the object fits.
    Cast,
}

const fn conversion(cost: Cost, work: Work) -> Option<Conversion> {
    Some(Conversion { cost, work })
}

fn to_base(steps: usize) -> Option<Conversion> {
    conversion(Cost::ToBase(steps as u16), Work::Nothing)
}

/// What happens without a cast.
#[inline]
pub(crate) fn implicit(db: &dyn Db, from: Type, to: Type) -> Option<Conversion> {
    use Element::*;
    if from == to || from.is_error() || to.is_error() {
        return conversion(Cost::Exact, Work::Nothing);
    }
    if from.shape != to.shape {
        return Option::None;
    }
    let found = match (from.element, to.element) {
        (Enum(_), Byte) => to_base(1),
        // Some enums are declared in several classes, and shipped code mixes them.
        (Enum(a), Enum(b)) if a.name.name == b.name.name => to_base(1),
        (Byte | Enum(_), Int) => conversion(Cost::ByteToInt, Work::Convert),
        (Byte | Enum(_) | Int, Float) => conversion(Cost::ToFloat, Work::Convert),
        (Byte, Enum(_)) => conversion(Cost::Narrowing, Work::Nothing),
        (Int | Float, Byte) | (Float, Int) => conversion(Cost::Narrowing, Work::Convert),
        (None, Object(_) | Class(_) | Delegate(_)) => to_base(1),
        // Epic's compiler holds only a function against a signature, never a variable.
        (Delegate(_), Delegate(_)) => to_base(1),
        (Object(_) | Class(_), Object(_) | Class(_)) | (Struct(_), Struct(_)) => {
            by_declarations(db, from.element, to.element)
        }
        _ => Option::None,
    };
    found.filter(|found| from.shape == Shape::Single || found.work == Work::Nothing)
}

fn by_declarations(db: &dyn Db, from: Element, to: Element) -> Option<Conversion> {
    use Element::*;
    match (from, to) {
        (Object(from), Object(to)) => match distance(db, from, to) {
            Some(steps) => to_base(steps),
            // Any object will do for an interface: the test is left to run time.
            _ if lineage(db, to).is_interface || is_in_doubt(db, from, to) => {
                conversion(Cost::Narrowing, Work::Cast)
            }
            _ if lineage(db, from).is_interface && implements(db, to, from) => {
                conversion(Cost::Narrowing, Work::Cast)
            }
            _ => Option::None,
        },
        (Class(from), Class(to)) => match distance(db, from, to) {
            Some(steps) => to_base(steps),
            _ if is_in_doubt(db, from, to) => conversion(Cost::Narrowing, Work::Cast),
            _ => Option::None,
        },
        (Class(_), Object(to)) => to_base(1 + distance(db, core(db).class, to)?),
        (Struct(from), Struct(to)) => match struct_distance(db, from, to) {
            Some(steps) => conversion(Cost::ToBase(steps as u16), Work::Convert),
            _ => struct_distance(db, to, from).and(conversion(Cost::Narrowing, Work::Convert)),
        },
        _ => Option::None,
    }
}

/// What a cast to a primitive type, a vector or a rotator does, and so a `coerce` parameter.
pub(crate) fn explicit(db: &dyn Db, from: Type, to: Type) -> Option<Conversion> {
    use Element::*;
    if let Some(found) = implicit(db, from, to) {
        return Some(found);
    }
    let is_plain = |element| matches!(element, Bool | Byte | Enum(_) | Int | Float | String);
    let work = match (from.scalar()?, to.scalar()?) {
        (Enum(_), Enum(_)) => Work::Nothing,
        (from, to) if is_plain(from) && is_plain(to) => Work::Convert,
        (Name | Object(_) | Class(_) | None, String | Bool)
        | (String, Name)
        | (Delegate(_) | Function, String) => Work::Convert,
        (Struct(from), String | Bool) if is_spatial(db, from) => Work::Convert,
        (String, Struct(to)) if is_spatial(db, to) => Work::Convert,
        (Struct(from), Struct(to)) if is_spatial(db, from) && is_spatial(db, to) => Work::Convert,
        (Object(from), Object(to)) | (Class(from), Class(to)) if can_be(db, from, to) => Work::Cast,
        (Object(from), Class(_)) if extends(db, core(db).class, from) => Work::Cast,
        _ => return Option::None,
    };
    conversion(Cost::Coerced, work)
}

fn is_spatial(db: &dyn Db, structure: Member) -> bool {
    matches!(structure.name.name, known::VECTOR | known::ROTATOR)
        && structure.class == core(db).object
}

/// Whether a reference of type `from` may hold a `to`.
fn can_be(db: &dyn Db, from: Class, to: Class) -> bool {
    extends(db, to, from) || lineage(db, from).is_interface || lineage(db, to).is_interface
}

pub(crate) fn delegate(db: &dyn Db, delegate: Member) -> Option<&Function> {
    own_function(db, delegate.class, Key::Function(delegate.name.name))
}

/// Whether one variable can be seen as both types, as an `out` parameter sees its argument.
pub(crate) fn interchangeable(a: Type, b: Type) -> bool {
    use Element::*;
    let is_same_element = match (a.element, b.element) {
        (Byte, Enum(_)) | (Enum(_), Byte) | (Delegate(_), Delegate(_)) => true,
        (Enum(a), Enum(b)) => a.name.name == b.name.name,
        (a, b) => a == b,
    };
    a.is_error() || b.is_error() || a.shape == b.shape && is_same_element
}

/// Whether a call that suits one function suits the other.
pub(crate) fn same_signature(a: &Function, b: &Function) -> bool {
    same_types(a, b)
        && a.params.iter().zip(&b.params).all(|(a, b)| !(a.flags ^ b.flags).contains(Flags::OUT))
}

/// The same, whether or not the parameters are `out`.
pub(crate) fn same_types(a: &Function, b: &Function) -> bool {
    (a.flags | b.flags).contains(Flags::UNREADABLE)
        || a.params.len() == b.params.len()
            && interchangeable(a.result, b.result)
            && a.params.iter().zip(&b.params).all(|(a, b)| interchangeable(a.ty, b.ty))
}
