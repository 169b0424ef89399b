//! Looks names up among the members of a class and its ancestors.

use std::sync::Arc;

use quern_text::{Ident, Name};

use crate::classes::{enclosing, lineage, parent};
use crate::db::Db;
use crate::definition::Definition;
use crate::frozen::{Shortcuts, firewall};
use crate::inputs::Class;
use crate::items::{ConstValue, EnumItem, ItemId, Items, Key, StateItem, VariableFlags, items};
use crate::limits;
use crate::signatures::{self, Function, Struct, Variable};
use crate::types::{Element, Member};

/// Variables and constants share one namespace.
#[derive(Clone, PartialEq)]
pub enum FieldOrConst {
    /// A variable, and the class that declares it.
    Field(Class, Variable),
    Const(Constant),
}

#[derive(Clone, PartialEq)]
pub struct Constant {
    pub id: Member,
    pub value: ConstValue,
}

impl Constant {
    pub(crate) fn of_item(class: Class, items: &Items, id: ItemId) -> Option<Constant> {
        let ItemId::Const(index) = id else { return None };
        let item = &items.consts[index as usize];
        Some(Constant { id: Member { class, name: item.name.ident }, value: item.value.clone() })
    }
}

/// The items of a class and of its ancestors, nearest first.
pub(crate) type Scope = Arc<[(Class, Arc<Items>)]>;

pub(crate) fn scope(db: &dyn Db, class: Class) -> &Scope {
    #[salsa::tracked(no_eq)]
    fn scope(db: &dyn Db, class: Class) -> Scope {
        gather(db, class)
    }

    fn gather(db: &dyn Db, class: Class) -> Scope {
        lineage(db, class).classes.iter().map(|&class| (class, items(db, class).clone())).collect()
    }

    Shortcuts::read(db, class, |known| &known.scope, scope, gather)
}

#[inline]
fn find_item(db: &dyn Db, class: Class, key: Key) -> Option<(Class, &Items, ItemId)> {
    scope(db, class).iter().find_map(|(class, items)| Some((*class, &**items, items.find(key)?)))
}

firewall! {
    pub fn find_value(db, class: Class, name: Name) -> Option<FieldOrConst> {
        match find_item(db, class, Key::Value(name))? {
            (class, _, ItemId::Field(index)) => {
                Some(FieldOrConst::Field(class, *signatures::field(db, class, index)))
            }
            (class, items, id) => Constant::of_item(class, items, id).map(FieldOrConst::Const),
        }
    }
}

// The next three lookups resolve no type. So they read no further files, and signatures can use them.

firewall! {
    /// The class that declares a variable of this name.
    pub(crate) fn field_owner(db, class: Class, name: Name) -> Option<Class> {
        let (class, _, id) = find_item(db, class, Key::Value(name))?;
        matches!(id, ItemId::Field(_)).then_some(class)
    }
}

firewall! {
    /// The class whose variable a new one of this name would hide. A deprecated variable does not
    /// count, as nothing should use it.
    pub(crate) fn hidden_field_owner(db, class: Class, name: Name) -> Option<Class> {
        let (class, items, ItemId::Field(index)) = find_item(db, class, Key::Value(name))? else {
            return None;
        };
        (!items.fields[index as usize].flags.contains(VariableFlags::DEPRECATED)).then_some(class)
    }
}

firewall! {
    pub fn find_const(db, class: Class, name: Name) -> Option<Constant> {
        let (class, items, id) = find_item(db, class, Key::Value(name))?;
        Constant::of_item(class, items, id)
    }
}

firewall! {
    /// A function outside any state.
    pub fn find_function(db, class: Class, name: Name) -> Option<&Function> {
        match find_item(db, class, Key::Function(name))? {
            (class, _, ItemId::Function(index)) => Some(signatures::function(db, class, index)),
            _ => None,
        }
    }
}

firewall! {
    /// A function that the class itself declares.
    pub fn own_function(db, class: Class, key: Key) -> Option<&Function> {
        match items(db, class).find(key)? {
            ItemId::Function(index) => Some(signatures::function(db, class, index)),
            _ => None,
        }
    }
}

firewall! {
    /// A struct or an enum.
    pub fn inherited_type(db, class: Class, name: Name) -> Option<Element> {
        let (class, items, id) = find_item(db, class, Key::Type(name))?;
        Some(declared_type(class, items, id))
    }
}

pub(crate) fn declared_type(class: Class, items: &Items, id: ItemId) -> Element {
    let member = Member { class, name: items.named(id).ident };
    if matches!(id, ItemId::Struct(_)) { Element::Struct(member) } else { Element::Enum(member) }
}

firewall! {
    pub(crate) fn inherited_enum_value(db, class: Class, name: Name) -> Option<(Member, u8)> {
        let (class, items, id) = find_item(db, class, Key::EnumValue(name))?;
        declared_enum_value(class, items, id)
    }
}

pub(crate) fn declared_enum_value(class: Class, items: &Items, id: ItemId) -> Option<(Member, u8)> {
    let ItemId::EnumValue(index, value) = id else { return None };
    Some((Member { class, name: items.enums[index as usize].name.ident }, value))
}

pub fn enum_value_name(db: &dyn Db, enumeration: Member, number: u8) -> Option<Ident> {
    Some(enum_item(db, enumeration)?.values.get(usize::from(number))?.ident)
}

pub fn enum_item(db: &dyn Db, enumeration: Member) -> Option<&EnumItem> {
    let items = items(db, enumeration.class);
    match items.find(Key::Type(enumeration.name.name))? {
        ItemId::Enum(index) => Some(&items.enums[index as usize]),
        _ => None,
    }
}

firewall! {
    pub fn enum_value(db, enumeration: Member, name: Name) -> Option<u8> {
        let values = &enum_item(db, enumeration)?.values;
        values.iter().position(|value| value.ident.name == name).map(|value| value as u8)
    }
}

firewall! {
    /// How many values an enum has, not counting its `_MAX`.
    pub fn enum_count(db, enumeration: Member) -> i32 {
        enum_item(db, enumeration).map_or(0, |item| item.values.len() as i32 - 1)
    }
}

pub fn structure(db: &dyn Db, id: Member) -> Option<&Struct> {
    match items(db, id.class).find(Key::Type(id.name.name))? {
        ItemId::Struct(index) => Some(signatures::structure(db, id.class, index)),
        _ => None,
    }
}

/// The struct and those that it extends.
pub fn struct_lineage(db: &dyn Db, first: Member) -> impl Iterator<Item = &Struct> {
    std::iter::successors(structure(db, first), move |child| structure(db, child.parent?))
        .take(limits::INHERITANCE_DEPTH)
}

firewall! {
    pub(crate) fn struct_distance(db, structure: Member, ancestor: Member) -> Option<usize> {
        struct_lineage(db, structure).position(|structure| structure.id == ancestor)
    }
}

firewall! {
    /// A variable of a struct, and the struct that declares it.
    pub fn struct_field(db, structure: Member, name: Name) -> Option<(Member, Variable)> {
        struct_lineage(db, structure).find_map(|structure| Some((structure.id, *structure.field(name)?)))
    }
}

firewall! {
    /// Whether a mistake in the struct's declaration may hide a variable of this name.
    pub(crate) fn struct_may_have(db, structure: Member, name: Name) -> bool {
        struct_lineage(db, structure)
            .any(|structure| structure.is_unrooted || may_declare(db, structure.id.class, name))
    }
}

firewall! {
    pub fn find_state(db, class: Class, name: Name) -> Option<Member> {
        let (class, items, id) = find_item(db, class, Key::State(name))?;
        Some(Member { class, name: items.named(id).ident })
    }
}

pub(crate) fn state_item(db: &dyn Db, state: Member) -> Option<&StateItem> {
    let items = items(db, state.class);
    match items.find(Key::State(state.name.name))? {
        ItemId::State(index) => Some(&items.states[index as usize]),
        _ => None,
    }
}

/// The state of this name in the nearest ancestor class.
pub(crate) fn overridden_state(db: &dyn Db, state: Member) -> Option<Member> {
    find_state(db, *lineage(db, state.class).classes.get(1)?, state.name.name)
}

firewall! {
    /// The state that this one `extends`, or else the one that it overrides.
    pub fn state_parent(db, state: Member) -> Option<Member> {
        match state_item(db, state)?.extends {
            Some(path) if path.ident.name != state.name.name => find_state(db, state.class, path.ident.name),
            _ => overridden_state(db, state),
        }
    }
}

/// The state and those that it inherits from.
pub fn state_lineage(db: &dyn Db, first: Member) -> impl Iterator<Item = Member> {
    std::iter::successors(Some(first), move |&state| state_parent(db, state))
        .take(limits::INHERITANCE_DEPTH)
}

firewall! {
    pub fn find_state_function(db, state: Member, name: Name) -> Option<&Function> {
        state_lineage(db, state)
            .find_map(|state| own_function(db, state.class, Key::StateFunction(state.name.name, name)))
    }
}

firewall! {
    /// The label of this name in a state or in one that it inherits from, with the state that has it.
    pub fn find_state_label(db, state: Member, label: Name) -> Option<(Member, Ident)> {
        state_lineage(db, state).find_map(|state| {
            Some((state, *state_item(db, state)?.labels.iter().find(|own| own.name == label)?))
        })
    }
}

firewall! {
    /// A local that `class` or an ancestor declares in a state of this name, with that state.
    pub fn find_state_local(db, class: Class, state: Name, name: Name) -> Option<(Member, Variable)> {
        let (class, items, ItemId::StateLocal(state, index)) = find_item(db, class, Key::StateLocal(state, name))? else {
            return None;
        };
        let local = signatures::state_locals(db, class, state)[index as usize];
        Some((Member { class, name: items.named(ItemId::State(state)).ident }, local))
    }
}

firewall! {
    /// Whether a mistake that has been reported may hide a member of this name.
    pub(crate) fn may_declare(db, class: Class, name: Name) -> bool {
        enclosing(db, class).any(|class| {
            lineage(db, class).fault.is_some()
                || scope(db, class).iter().any(|(_, items)| items.is_partial || items.unparsed.contains(&name))
        })
    }
}

/// The ancestor or the state that `super(Name)` names in the code of a class or of its `state`.
pub(crate) fn super_scope(
    db: &dyn Db,
    class: Class,
    state: Option<Member>,
    name: Name,
) -> Option<Definition> {
    let ancestor = lineage(db, class).classes.iter().find(|class| class.name(db).name == name);
    // A state that names itself means the one that it overrides.
    let above = || state_lineage(db, state?).skip(1).find(|state| state.name.name == name);
    ancestor
        .map(|&class| Definition::Class(class))
        .or_else(|| above().or_else(|| find_state(db, class, name)).map(Definition::State))
}

/// The function that `super.Name` or `super(Scope).Name` calls there.
pub fn super_function(
    db: &dyn Db,
    class: Class,
    state: Option<Member>,
    scope: Option<Name>,
    name: Name,
) -> Option<&Function> {
    let of_state = |state: Member| {
        find_state_function(db, state, name).or_else(|| find_function(db, state.class, name))
    };
    let of_parent = || find_function(db, *lineage(db, class).classes.get(1)?, name);
    match (
        scope.map(|scope| super_scope(db, class, state, scope)),
        state.map(|state| state_parent(db, state)),
    ) {
        (Some(Some(Definition::Class(ancestor))), _) => find_function(db, ancestor, name)
            .or_else(|| find_state_function(db, find_state(db, ancestor, state?.name.name)?, name)),
        (Some(Some(Definition::State(named))), _) => of_state(named),
        (Some(_), _) => None,
        (None, None) => of_parent(),
        // The class itself is the parent of a state that has no other.
        (None, Some(None)) => find_function(db, class, name),
        (None, Some(Some(parent))) => {
            of_state(parent).or_else(of_parent).or_else(|| find_function(db, class, name))
        }
    }
}

/// The parent of a class, unless a cycle or a limit has cut the class off from it.
pub fn sound_parent(db: &dyn Db, class: Class) -> Option<Class> {
    parent(db, class).filter(|parent| lineage(db, class).classes.get(1) == Some(parent))
}
