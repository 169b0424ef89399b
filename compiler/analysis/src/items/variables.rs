//! Lowers variables, constants, enums and structs.

use quern_syntax::ast::{self, ArraySize, Declaration, ExprForm, TypeForm};
use quern_text::{Ident, known};
use smallvec::SmallVec;

use super::*;
use crate::{Code, limits, literal};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum VariableKind {
    /// A variable of a class or struct.
    Field,
    /// A variable of a function or state.
    Local,
}

impl Lowering<'_> {
    pub(super) fn add_field(&mut self, field: VariableItem) {
        let id = ItemId::Field(self.items.fields.len() as u32);
        if self.declare(Key::Value(field.name.ident.name), field.name, id) {
            self.items.fields.push(field);
        }
    }

    pub fn variables(
        &mut self,
        node: ast::Variables,
        owner: VariableKind,
    ) -> SmallVec<[VariableItem; 2]> {
        let (what, allowed) = match owner {
            VariableKind::Field => ("a variable", VariableFlags::OF_FIELDS),
            VariableKind::Local => ("a local", VariableFlags::OF_LOCALS),
        };
        let mut flags = self.specifiers(node.specifiers(), what, allowed);
        let mut shared = VariableDetails::default();
        if let Some(categories) = node.categories() {
            flags |= VariableFlags::EDITABLE;
            shared.categories = categories.map(ast::Word::ident).collect();
        }
        let config_file = node.specifiers().find_map(|specifier| specifier.arguments().next());
        shared.config_file = config_file.and_then(|path| Some(path.last_words()?.1.ident()));
        let of_elements = node.ty().into_iter().flat_map(ast::Type::specifiers);
        shared.element_flags =
            of_elements.filter_map(|word| VariableFlags::of(word.keyword()?.name())).collect();
        let outer = std::mem::replace(&mut self.takes_types, owner == VariableKind::Field);
        let ty = self.type_of(node.ty());
        self.takes_types = outer;
        let variable = |(declarator, metadata): (ast::Declarator, _)| {
            let name = self.declared(declarator.name()?, node.span(), metadata);
            let details = VariableDetails { size: self.size(declarator), ..shared.clone() };
            Some(VariableItem::new(name, flags, ty, details))
        };
        node.declarators().filter_map(variable).collect()
    }

    pub(super) fn size(&mut self, declarator: ast::Declarator) -> Option<SizeSyntax> {
        Some(match declarator.size()? {
            ArraySize::Named(path) => SizeSyntax::Named(self.path(path)?),
            ArraySize::CountOf(path) => SizeSyntax::CountOf(self.path(path)?),
            ArraySize::Number(number) => {
                let length = match literal::plain(number)? {
                    Literal::Int(length) => length,
                    _ => 0,
                };
                SizeSyntax::Number(length, self.mark(number.span()))
            }
        })
    }

    pub(super) fn type_of(&mut self, node: Option<ast::Type>) -> TypeSyntax {
        let broken = TypeSyntax { element: ElementSyntax::Error, is_dynamic_array: false };
        node.and_then(|ty| self.type_syntax(ty)).unwrap_or(broken)
    }

    fn type_syntax(&mut self, node: ast::Type) -> Option<TypeSyntax> {
        let element = match node.form()? {
            TypeForm::Named(path) => match self.path(path)? {
                Path { qualifier: None, ident, .. } if ident.name == known::MAP => {
                    ElementSyntax::Map
                }
                path => ElementSyntax::Named(path),
            },
            TypeForm::Enum(inline) => {
                self.may_declare_type(inline.keyword()?)?;
                self.enumeration(inline);
                self.inline_type(inline.name()?)
            }
            TypeForm::Struct(inline) => {
                self.may_declare_type(inline.keyword()?)?;
                self.structure(inline);
                self.inline_type(inline.name()?)
            }
            TypeForm::Generic(keyword, _) if keyword.name() == known::MAP => ElementSyntax::Map,
            TypeForm::Generic(keyword, argument) => return self.generic(keyword, argument?),
        };
        Some(TypeSyntax { element, is_dynamic_array: false })
    }

    fn may_declare_type(&mut self, keyword: ast::Keyword) -> Option<()> {
        if !self.takes_types {
            self.findings
                .add(Code::DeclarationOrder, keyword.span(), "a type cannot be declared here")
                .help("declare it in the class, above the functions");
        }
        self.takes_types.then_some(())
    }

    fn inline_type(&mut self, name: ast::Word) -> ElementSyntax {
        let Named { ident, mark } = self.named(name);
        ElementSyntax::Named(Path { qualifier: None, ident, mark })
    }

    /// `array<T>`, `class<T>` or `delegate<T>`
    fn generic(&mut self, keyword: ast::Keyword, argument: ast::Type) -> Option<TypeSyntax> {
        let inner = self.type_syntax(argument)?;
        let element = match (keyword.name(), inner.element) {
            (known::ARRAY, _) if inner.is_dynamic_array => {
                self.findings
                    .add(Code::BadType, argument.span(), "an array cannot hold arrays")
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
                self.findings.add(Code::BadType, argument.span(), message);
                return None;
            }
        };
        Some(TypeSyntax { element, is_dynamic_array: false })
    }

    pub(super) fn constant(&mut self, node: ast::Const) {
        let Some(item) = self.const_item(node) else { return };
        let key = Key::Value(item.name.ident.name);
        // Two includes often bring the same constant, and Epic's compiler lets that pass.
        if let Some(ItemId::Const(first)) = self.items.find(key)
            && self.items.consts[first as usize].value == item.value
        {
            return;
        }
        if self.declare(key, item.name, ItemId::Const(self.items.consts.len() as u32)) {
            self.items.consts.push(item);
        }
    }

    pub fn const_item(&mut self, node: ast::Const) -> Option<ConstItem> {
        let name = self.declared(node.name()?, node.span(), None);
        let text = node.value().map_or("", |value| value.span().of(self.text)).into();
        let value = node.value().map_or(ConstValue::Error, |value| self.const_value(value));
        Some(ConstItem { name, value, text })
    }

    pub fn const_value(&mut self, node: ast::Expr) -> ConstValue {
        if let Some(literal) = literal::plain(node) {
            return ConstValue::Literal(literal);
        }
        if let ExprForm::ObjectLiteral(object) = node.form()
            && let Some(class) = object.class().and_then(ast::Expr::to::<ast::Word>)
            && let Some((path, _)) = object.path()
        {
            return ConstValue::Object { class: class.ident(), path: Ident::new(path.trim()) };
        }
        self.findings
            .add(Code::BadLiteral, node.span(), "a constant's value must be a literal")
            .help("write the value out, or use a macro for an expression");
        ConstValue::Error
    }

    pub(super) fn enumeration(&mut self, node: ast::Enum) {
        let Some(name) = node.name() else { return };
        let name = self.declared(name, node.span(), node.metadata());
        let index = self.items.enums.len() as u32;
        if !self.declare(Key::Type(name.ident.name), name, ItemId::Enum(index)) {
            return;
        }
        let mut values: Vec<Named> = Vec::new();
        for (word, metadata) in node.values() {
            let value = self.declared(word, word.span(), metadata);
            if let Some(&first) = values.iter().find(|first| first.is(value)) {
                self.duplicate(value, first);
            } else if values.len() == limits::ENUM_VALUES {
                let message = format!("an enum holds at most {} values", limits::ENUM_VALUES);
                self.findings.add(Code::Limit, word.span(), message);
                self.items.is_partial = true;
                break;
            } else {
                values.push(value);
            }
        }
        if values.is_empty() && !self.findings.has_errors() {
            let at = self.span(name.mark);
            self.findings.add(Code::BadType, at, "an enum needs at least one value");
        }
        let last = Named { ident: generated_last_value(name.ident, &values), mark: name.mark };
        if !values.iter().any(|value| value.is(last)) {
            values.push(last);
        }
        // If two enums of one class share the name of a value, the bare name means the first.
        for (number, value) in values.iter().enumerate() {
            let id = ItemId::EnumValue(index, number as u8);
            self.items.names.insert(Key::EnumValue(value.ident.name), id);
        }
        self.items.enums.push(EnumItem { name, values });
    }

    pub(super) fn structure(&mut self, node: ast::Struct) {
        let Some(name) = node.name() else { return };
        let name = self.declared(name, node.span(), None);
        let mut item = StructItem {
            name,
            flags: self.specifiers(node.specifiers(), "a struct", StructFlags::all()),
            extends: node.extends().and_then(|path| self.path(path)),
            fields: Vec::new(),
            order: Vec::new(),
        };
        let (first_nested, mut seen) = (self.items.order.len(), FxHashMap::default());
        for declaration in node.declarations() {
            let mut fields = SmallVec::new();
            match declaration {
                Declaration::Variables(node) => fields = self.variables(node, VariableKind::Field),
                Declaration::Const(node) => self.constant(node),
                Declaration::Enum(node) => self.enumeration(node),
                Declaration::Struct(node) => self.structure(node),
                Declaration::CppText(node) => self.cpp_text(node, Some(name.ident)),
                _ => {}
            }
            item.order.extend(self.items.order.drain(first_nested..).map(StructPart::Nested));
            for field in fields {
                match *seen.entry(field.name.ident.name).or_insert(field.name) {
                    first if first != field.name => self.duplicate(field.name, first),
                    _ => {
                        item.order.push(StructPart::Field(item.fields.len() as u32));
                        item.fields.push(field);
                    }
                }
            }
        }
        let id = ItemId::Struct(self.items.structs.len() as u32);
        if self.declare(Key::Type(name.ident.name), name, id) {
            for declaration in node.declarations() {
                if let Declaration::Defaults(block) = declaration {
                    item.flags |= StructFlags::HAS_DEFAULTS;
                    self.defaults_block(block, Some(name.ident));
                }
            }
            self.items.structs.push(item);
        }
    }
}

/// The name of the value that the language adds to an enum: the prefix that all values share, up
/// to its last `_`, and then `_MAX`.
pub fn generated_last_value(name: Ident, values: &[Named]) -> Ident {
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
