//! Variables, constants, enums and structs.

use quern_syntax::{Element, Kind};
use quern_text::{Ident, known};

use super::flags::{self, Specifiers};
use super::*;
use crate::{Code, limits, literal};

impl Lowering<'_> {
    pub(super) fn fields(&mut self, node: Element) {
        for field in self.variables(node, &flags::OF_VARIABLE, true) {
            self.add_field(field);
        }
    }

    /// They are variables of the class, named `State.Local`.
    pub(super) fn state_locals(&mut self, node: Element, state: Ident) {
        for mut local in self.locals(node) {
            local.name.ident = Ident::new(&format!("{state}.{}", local.name.ident));
            self.add_field(VariableItem { flags: Flags::GENERATED, ..local });
        }
    }

    pub(super) fn add_field(&mut self, field: VariableItem) {
        let slot = Slot::Field(self.items.fields.len() as u32);
        if self.declare(Key::Value(field.name.ident.name), field.name, slot) {
            self.items.fields.push(field);
        }
    }

    pub fn locals(&mut self, node: Element) -> Vec<VariableItem> {
        self.variables(node, &flags::OF_LOCAL, false)
    }

    fn variables(
        &mut self,
        node: Element,
        allowed: &Specifiers,
        takes_types: bool,
    ) -> Vec<VariableItem> {
        let flags = self.specifiers(node, allowed);
        let outer = std::mem::replace(&mut self.takes_types, takes_types);
        let ty = self.type_of(node);
        self.takes_types = outer;
        node.all(Kind::Declarator)
            .filter_map(|declarator| self.variable(declarator, flags, ty))
            .collect()
    }

    pub(super) fn variable(
        &mut self,
        declarator: Element,
        flags: Flags,
        ty: TypeSyntax,
    ) -> Option<VariableItem> {
        let mut parts = declarator.parts();
        let name = self.named(parts.next()?);
        let size = parts.next().and_then(|size| size.parts().next()).and_then(|size| {
            Some(Box::new(match literal::plain(size) {
                Some(Literal::Int(length)) => SizeSyntax::Number(length, self.mark(size.span)),
                Some(_) => SizeSyntax::Number(0, self.mark(size.span)),
                None => SizeSyntax::Named(self.path(size)?),
            }))
        });
        Some(VariableItem { name, flags, ty, size })
    }

    /// The type among the children of `node`.
    pub(super) fn type_of(&mut self, node: Element) -> TypeSyntax {
        let broken = TypeSyntax { element: ElementSyntax::Error, is_dynamic_array: false };
        node.child(Kind::Type).and_then(|ty| self.type_syntax(ty)).unwrap_or(broken)
    }

    fn type_syntax(&mut self, node: Element) -> Option<TypeSyntax> {
        let first = node.children().next()?;
        let element = match first.kind {
            Kind::Path => match self.path(first)? {
                Path { qualifier: None, ident, .. } if ident.name == known::MAP => {
                    ElementSyntax::Map
                }
                path => ElementSyntax::Named(path),
            },
            Kind::Enum | Kind::Struct if self.takes_types => {
                self.type_or_const(first);
                let Named { ident, mark } = self.named(first.child(Kind::Ident)?);
                ElementSyntax::Named(Path { qualifier: None, ident, mark })
            }
            Kind::Enum | Kind::Struct => {
                let keyword = first.child(Kind::Keyword)?.span;
                self.findings
                    .add(Code::DeclarationOrder, keyword, "a type cannot be declared here")
                    .help("declare it in the class, above the functions");
                return None;
            }
            _ if first.name() == known::MAP => ElementSyntax::Map,
            _ => return self.generic(first, node.child(Kind::Type)?),
        };
        Some(TypeSyntax { element, is_dynamic_array: false })
    }

    /// `array<T>`, `class<T>` or `delegate<T>`
    fn generic(&mut self, keyword: Element, argument: Element) -> Option<TypeSyntax> {
        let inner = self.type_syntax(argument)?;
        let element = match (keyword.name(), inner.element) {
            (known::ARRAY, _) if inner.is_dynamic_array => {
                self.findings
                    .add(Code::BadType, argument.span, "an array cannot hold arrays")
                    .help("declare a struct that holds the inner array, and make an array of that");
                return None;
            }
            (known::ARRAY, _) => return Some(TypeSyntax { is_dynamic_array: true, ..inner }),
            (known::CLASS, ElementSyntax::Named(path)) if !inner.is_dynamic_array => {
                ElementSyntax::Class(path)
            }
            (_, ElementSyntax::Named(path)) if !inner.is_dynamic_array => {
                ElementSyntax::Delegate(path)
            }
            _ => {
                let message = format!("expected the name of a {}", keyword.text().to_lowercase());
                self.findings.add(Code::BadType, argument.span, message);
                return None;
            }
        };
        Some(TypeSyntax { element, is_dynamic_array: false })
    }

    pub(super) fn type_or_const(&mut self, node: Element) {
        let Some(name) = node.child(Kind::Ident).map(|name| self.named(name)) else { return };
        match node.kind {
            Kind::Const => self.constant(node, name),
            Kind::Enum => self.enumeration(node, name),
            _ => self.structure(node, name),
        }
    }

    fn constant(&mut self, node: Element, name: Named) {
        let value = self.const_value(node);
        // Two includes often bring the same constant, and Epic's compiler lets that pass.
        if let Some(Slot::Const(first)) = self.items.slot(Key::Value(name.ident.name))
            && self.items.consts[first as usize].value == value
        {
            return;
        }
        if self.declare(
            Key::Value(name.ident.name),
            name,
            Slot::Const(self.items.consts.len() as u32),
        ) {
            self.items.consts.push(ConstItem { name, value });
        }
    }

    pub fn const_value(&mut self, declaration: Element) -> ConstValue {
        let Some(node) = declaration.parts().nth(1).filter(|value| value.kind != Kind::Error)
        else {
            return ConstValue::Error;
        };
        if let Some(literal) = literal::plain(node) {
            return ConstValue::Literal(literal);
        }
        if let (Kind::ObjectLiteral, Some(class), Some(path)) =
            (node.kind, node.child(Kind::Ident), node.child(Kind::Name))
        {
            return ConstValue::Object {
                class: class.ident(),
                path: Ident::new(path.quoted().trim()),
            };
        }
        self.findings
            .add(Code::BadLiteral, node.span, "a constant's value must be a literal")
            .help("write the value out, or use a macro for an expression");
        ConstValue::Error
    }

    fn enumeration(&mut self, node: Element, name: Named) {
        let index = self.items.enums.len() as u32;
        if !self.declare(Key::Type(name.ident.name), name, Slot::Enum(index)) {
            return;
        }
        let mut values: Vec<Named> = Vec::new();
        for token in node.all(Kind::Ident).skip(1) {
            let value = self.named(token);
            if let Some(&first) = values.iter().find(|first| first.ident.name == value.ident.name) {
                self.duplicate(value, first);
            } else if values.len() == limits::ENUM_VALUES {
                let message = format!("an enum holds at most {} values", limits::ENUM_VALUES);
                self.findings.add(Code::Limit, token.span, message);
                self.items.is_partial = true;
                break;
            } else {
                values.push(value);
            }
        }
        if values.is_empty() && !self.findings.has_errors() {
            self.findings.add(
                Code::BadType,
                self.marks[name.mark.0 as usize],
                "an enum needs at least one value",
            );
        }
        let last = generated_last_value(name.ident, &values);
        if values.iter().all(|value| value.ident.name != last.name) {
            values.push(Named { ident: last, mark: name.mark });
        }
        // Two enums of one class may share a value's name: the first then answers to the bare one.
        for (number, value) in values.iter().enumerate() {
            let slot = Slot::EnumValue(index, number as u8);
            self.items.slots.insert(Key::EnumValue(value.ident.name), slot);
        }
        self.items.enums.push(EnumItem { name, values });
    }

    fn structure(&mut self, node: Element, name: Named) {
        let (mut flags, extends) = (self.specifiers(node, &flags::OF_STRUCT), self.extends(node));
        let mut fields: Vec<VariableItem> = Vec::new();
        let mut seen = FxHashMap::default();
        for part in node.parts() {
            match part.kind {
                Kind::Var => {
                    for field in self.variables(part, &flags::OF_VARIABLE, true) {
                        match *seen.entry(field.name.ident.name).or_insert(field.name) {
                            first if first == field.name => fields.push(field),
                            first => self.duplicate(field.name, first),
                        }
                    }
                }
                Kind::Const | Kind::Enum | Kind::Struct => self.type_or_const(part),
                _ => {}
            }
        }
        if self.declare(
            Key::Type(name.ident.name),
            name,
            Slot::Struct(self.items.structs.len() as u32),
        ) {
            for block in node.all(Kind::Defaults) {
                flags |= Flags::HAS_DEFAULT;
                self.defaults_block(block, Some(name.ident));
            }
            self.items.structs.push(StructItem { name, flags, extends, fields });
        }
    }
}

/// The prefix that all values share, up to its last `_`, and then `_MAX`.
fn generated_last_value(name: Ident, values: &[Named]) -> Ident {
    let first = values.first().map_or("", |value| value.ident.as_str());
    let shared = |value: &Named| {
        first
            .bytes()
            .zip(value.ident.as_str().bytes())
            .take_while(|(a, b)| a.eq_ignore_ascii_case(b))
            .count()
    };
    let common = &first[..values.iter().map(shared).min().unwrap_or(0)];
    let prefix = common.rsplit_once('_').map_or("", |(prefix, _)| prefix);
    Ident::new(&format!("{}_MAX", if prefix.is_empty() { name.as_str() } else { prefix }))
}
