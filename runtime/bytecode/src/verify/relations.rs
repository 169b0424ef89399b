//! How types relate, given the declarations.

use quern_text::Name;

use crate::*;

/// A chain of classes or structs longer than this is taken for a cycle.
const MAX_DEPTH: usize = 1024;

#[derive(Clone, Copy)]
pub struct Relations<'a> {
    classes: &'a dyn Declarations,
}

impl<'a> Relations<'a> {
    pub fn new(classes: &'a dyn Declarations) -> Self {
        Relations { classes }
    }

    pub fn class(self, class: ClassRef) -> Option<&'a ClassDecl> {
        self.classes.declaration(class).map(|class| &**class)
    }

    pub fn function(self, function: FunctionRef) -> Option<&'a FunctionDecl> {
        self.class(function.class)?
            .function(function.state.map(|state| state.name), function.name.name)
    }

    fn ancestry(self, class: ClassRef) -> impl Iterator<Item = &'a ClassDecl> {
        std::iter::successors(self.class(class), move |class| self.class(class.parent?))
            .take(MAX_DEPTH)
    }

    /// Whether `class` is `ancestor` or extends it. Interfaces that it implements do not count.
    pub fn extends(self, class: ClassRef, ancestor: ClassRef) -> bool {
        class == ancestor
            || ancestor == ClassRef::OBJECT
            || self.ancestry(class).any(|class| class.parent == Some(ancestor))
    }

    pub fn is_interface(self, class: ClassRef) -> bool {
        self.class(class).is_some_and(|class| class.flags.contains(ClassFlags::INTERFACE))
    }

    /// The struct and those that it extends.
    fn struct_ancestry(self, first: MemberRef) -> impl Iterator<Item = &'a StructDecl> {
        let find = move |name: MemberRef| self.class(name.class)?.structure(name.name.name);
        std::iter::successors(find(first), move |structure| find(structure.parent?)).take(MAX_DEPTH)
    }

    pub fn struct_extends(self, structure: MemberRef, ancestor: MemberRef) -> bool {
        self.struct_ancestry(structure).any(|structure| structure.parent == Some(ancestor))
    }

    /// The type of the most derived member of this name.
    pub fn member(self, structure: MemberRef, name: Name) -> Option<Type> {
        let mut fields = self.struct_ancestry(structure).flat_map(|structure| &structure.fields);
        fields.find(|field| field.name.name == name).map(|field| field.ty)
    }

    /// Whether a copy of a `from` is a valid `to` as it stands.
    pub fn assignable(self, from: Type, to: Type) -> bool {
        from.shape == to.shape
            && match (from.element, to.element) {
                (Element::Object(from), Element::Object(to))
                | (Element::Class(from), Element::Class(to)) => self.extends(from, to),
                (Element::Class(_), Element::Object(to)) => self.extends(ClassRef::CLASS, to),
                _ => self.interchangeable(from, to),
            }
    }

    /// Whether each is valid as the other, so that one variable can be seen as both. Shipped code
    /// mixes delegates of different signatures, so a call must test the function that it finds.
    pub fn interchangeable(self, a: Type, b: Type) -> bool {
        a.shape == b.shape
            && match (a.element, b.element) {
                (Element::Byte | Element::Enum(_), Element::Byte | Element::Enum(_))
                | (Element::Delegate(_), Element::Delegate(_)) => true,
                (a, b) => a == b,
            }
    }

    /// Whether a call that suits one function suits the other.
    pub fn same_signature(self, a: &FunctionDecl, b: &FunctionDecl) -> bool {
        let same_param = |(a, b): (&ParamDecl, &ParamDecl)| {
            !(a.flags ^ b.flags).contains(ParamFlags::OUT) && self.interchangeable(a.ty, b.ty)
        };
        let same_result = match (a.result, b.result) {
            (Some(a), Some(b)) => self.interchangeable(a, b),
            (a, b) => a == b,
        };
        same_result
            && a.params.len() == b.params.len()
            && a.params.iter().zip(&b.params).all(same_param)
    }
}
