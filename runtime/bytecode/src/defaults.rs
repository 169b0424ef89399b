//! Default properties, as edits to the values that a class or struct inherits.
//!
//! They are data, not verified code: whoever applies one checks it against the variable's type.

use quern_text::Ident;
use serde::{Deserialize, Serialize};

use crate::{ClassRef, Constant};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Defaults {
    /// Flattened, in the order in which their blocks end.
    pub subobjects: Vec<Subobject>,
    pub edits: Vec<Edit>,
    /// The `structdefaultproperties` of the class's structs.
    pub structs: Vec<(Ident, Vec<Edit>)>,
}

/// A `Begin Object` block. It takes the place of an inherited subobject of its name, also in the
/// inherited values that refer to that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subobject {
    pub name: Ident,
    pub class: ClassRef,
    /// It starts from the inherited subobject's values rather than from its class's defaults.
    pub inherits: bool,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// The most derived variable of this name.
    pub field: Ident,
    /// The element that [`Action::Set`] changes. A dynamic array grows to hold it.
    pub index: Option<u32>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Set(DefaultValue),
    Add(DefaultValue),
    Remove(DefaultValue),
    RemoveIndex(u32),
    Replace(DefaultValue, DefaultValue),
    Empty,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DefaultValue {
    Constant(Constant),
    /// Changes the members that it names and leaves the others.
    Struct(#[serde(deserialize_with = "crate::package::nested")] Vec<Edit>),
    /// Replaces a whole dynamic array.
    Array(#[serde(deserialize_with = "crate::package::nested")] Vec<DefaultValue>),
    Subobject(Ident),
    /// For a delegate: the function of this name, on the object that holds the variable.
    Function(Ident),
}
