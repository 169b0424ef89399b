//! The compiler's classes, types and literals under the symbolic names that bytecode uses.

use quern_analysis::classes::qualified_class;
use quern_analysis::db::Db;
use quern_analysis::inputs::Class;
use quern_analysis::items::{BodyKey, items};
use quern_analysis::literal::Literal;
use quern_analysis::members;
use quern_analysis::signatures::FunctionName;
use quern_analysis::types::{Element, Member, Shape, Type};
use quern_bytecode as bytecode;
use quern_bytecode::{BodyRef, ClassRef, Constant, FunctionRef, MemberRef};

pub fn class_ref(db: &dyn Db, class: Class) -> ClassRef {
    ClassRef { package: class.package(db).name(db), name: class.name(db) }
}

pub(crate) fn member_ref(db: &dyn Db, member: Member) -> MemberRef {
    class_ref(db, member.class).member(member.name)
}

pub(crate) fn function_ref(
    db: &dyn Db,
    FunctionName { class, state, name }: FunctionName,
) -> FunctionRef {
    FunctionRef { class: class_ref(db, class), state, name }
}

pub fn body_ref(key: BodyKey) -> BodyRef {
    match key {
        BodyKey::Function { state, name } => BodyRef::Function { state, name },
        BodyKey::State(state) => BodyRef::State(state),
        BodyKey::Replication(index) => BodyRef::Replication(index),
    }
}

/// A type that could not be resolved is opaque: no code that uses it is ever emitted.
pub(crate) fn ty(db: &dyn Db, ty: Type) -> bytecode::Type {
    use bytecode::Element as To;
    let element = match ty.element {
        Element::Bool => To::Bool,
        Element::Byte => To::Byte,
        Element::Int => To::Int,
        Element::Float => To::Float,
        Element::String => To::String,
        Element::Name => To::Name,
        Element::Enum(member) => To::Enum(member_ref(db, member)),
        Element::Struct(member) => To::Struct(member_ref(db, member)),
        Element::Delegate(member) => To::Delegate(member_ref(db, member)),
        Element::Object(class) => To::Object(class_ref(db, class)),
        Element::Class(class) => To::Class(class_ref(db, class)),
        Element::None => To::Object(ClassRef::OBJECT),
        Element::Opaque | Element::Error | Element::Void | Element::Function => To::Opaque,
    };
    let shape = match ty.shape {
        Shape::Single => bytecode::Shape::Single,
        Shape::Fixed(length) => bytecode::Shape::Fixed(length),
        Shape::Dynamic => bytecode::Shape::Dynamic,
    };
    bytecode::Type { element, shape }
}

pub(crate) fn constant(db: &dyn Db, literal: &Literal) -> Constant {
    match *literal {
        Literal::None => Constant::None,
        Literal::Bool(value) => Constant::Bool(value),
        Literal::Byte(value) => Constant::Byte(value),
        Literal::Int(value) => Constant::Int(value),
        Literal::Float(value) => Constant::Float(value.0),
        Literal::String(ref text) => Constant::String(text.clone()),
        Literal::Name(name) => Constant::Name(name),
        Literal::Vector(axes) => Constant::Vector(axes.map(|axis| axis.0)),
        Literal::Rotator(angles) => Constant::Rotator(angles),
        Literal::Class(class) => Constant::Class(class_ref(db, class)),
        Literal::Enum(member) => Constant::Enum(member_ref(db, member)),
        Literal::Object { class, path } => Constant::Object { class: class_ref(db, class), path },
    }
}

pub fn find_class(db: &dyn Db, class: ClassRef) -> Option<Class> {
    qualified_class(db, class.package.name, class.name.name)
}

pub fn find_body(db: &dyn Db, class: Class, body: BodyRef) -> Option<BodyKey> {
    items(db, class).body(match body {
        BodyRef::Function { state, name } => BodyKey::Function { state, name },
        BodyRef::State(state) => BodyKey::State(state),
        BodyRef::Replication(index) => BodyKey::Replication(index),
    })
}

/// The way back, for the variables of a running program. One that has no source is opaque.
pub fn find_type(db: &dyn Db, ty: bytecode::Type) -> Type {
    use bytecode::Element as From;
    let declared = |member: MemberRef| {
        members::inherited_type(db, find_class(db, member.class)?, member.name.name)
    };
    let element = match ty.element {
        From::Bool => Some(Element::Bool),
        From::Byte => Some(Element::Byte),
        From::Int => Some(Element::Int),
        From::Float => Some(Element::Float),
        From::String => Some(Element::String),
        From::Name => Some(Element::Name),
        From::Enum(member) | From::Struct(member) => declared(member),
        From::Delegate(member) => find_class(db, member.class)
            .and_then(|class| members::find_function(db, class, member.name.name))
            .map(|function| {
                Element::Delegate(Member { class: function.name.class, name: function.name.name })
            }),
        From::Object(class) => find_class(db, class).map(Element::Object),
        From::Class(class) => find_class(db, class).map(Element::Class),
        From::Opaque | From::Iterator => None,
    };
    let shape = match ty.shape {
        bytecode::Shape::Single => Shape::Single,
        bytecode::Shape::Fixed(length) => Shape::Fixed(length),
        bytecode::Shape::Dynamic => Shape::Dynamic,
    };
    Type { element: element.unwrap_or(Element::Opaque), shape }
}
