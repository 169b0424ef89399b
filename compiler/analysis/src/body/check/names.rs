//! Bare names, and what follows a dot.

use quern_text::{Ident, known};

use super::calls::Target;
use super::expressions::Expect;
use super::*;
use crate::classes::{self, core, enclosing, lineage};
use crate::diagnostic::{Among, At};
use crate::globals::{find_enum_value, find_type};
use crate::items::delegate_variable;
use crate::literal;
use crate::members::{
    self, Value, enum_count, enum_value, find_value, inherited_type, may_declare,
};
use crate::signatures::Variable;
use crate::types::Shape;

/// What stands before a dot.
#[derive(Clone, Copy)]
pub(super) enum Base {
    Value(ExprId),
    /// `X.default`, `X.static` and `X.const`, with the class that `X` stands for.
    Default(ExprId, Class),
    Static(ExprId, Class),
    Const(Class),
    Enum(Member),
    /// A class by its bare name, before one of its enums.
    Class(Class),
    /// With the ancestor or the state in brackets, if any.
    Super(Option<Ident>),
    Global,
}

impl Checker<'_> {
    pub(super) fn name(&mut self, node: Node, expect: Expect) -> ExprId {
        let ident = node.ident();
        if let Some(Element::Enum(enumeration)) = expect.element()
            && let Some(value) = enum_value(self.db, enumeration, ident.name)
        {
            return self.enum_literal(enumeration, value);
        }
        if let Some(found) = self.variable(ident, node.span) {
            return found;
        }
        if let Some(target) = self.delegate_without_object(ident) {
            return self.function_value(target, node.span);
        }
        // A function is tried before the enum values of every class, as those cost reading them all.
        if let Some(target) = self.bare_function(ident, node.span) {
            return self.function_value(target, node.span);
        }
        if let Some((enumeration, value)) = find_enum_value(self.db, self.class, ident.name) {
            return self.enum_literal(enumeration, value);
        }
        self.unknown_name(ident, node.span, expect)
    }

    /// A keyword, a local, or a variable or constant of the class or of an outer one.
    pub(super) fn variable(&mut self, ident: Ident, span: Span) -> Option<ExprId> {
        let db = self.db;
        if let Some(&local) = self.locals.get(&ident.name) {
            self.uses[local.0 as usize].reads += 1;
            return Some(self.add(ExprKind::Local(local), self.body.locals[local.0 as usize].ty));
        }
        if let Some(value) = self.constants.get(&ident.name) {
            return Some(self.constant(value.clone(), span));
        }
        if let Some(literal) = literal::keyword(ident.name) {
            return Some(self.literal(literal));
        }
        if ident.name == known::SELF {
            if self.is_static {
                self.report(Code::NeedsInstance, span, "a static function has no `self`")
                    .help("`default.Class` is the class that it was called on");
                return Some(self.error());
            }
            return Some(ExprId::THIS);
        }
        let (depth, value) = (enclosing(db, self.class).enumerate())
            .find_map(|(depth, class)| Some((depth, find_value(db, class, ident.name)?)))
            .or_else(|| Some((0, self.state_local(ident)?)))?;
        Some(match value {
            Value::Const(_, value) => self.constant(value, span),
            Value::Field(owner, field) if self.is_static && !self.is_privileged => {
                self.report(
                    Code::NeedsInstance,
                    span,
                    format!("a static function has no object to read `{ident}` from"),
                )
                .related(At::item(owner, Key::Value(field.name.name)), "it is declared here")
                .help(format!("`default.{ident}` is its default value"));
                self.error()
            }
            Value::Field(owner, field) if self.is_static => {
                self.default_field(ExprId::THIS, self.class, owner, field, span)
            }
            Value::Field(owner, field) => {
                let object = self.outer_of(ExprId::THIS, depth);
                self.field(object, owner, field, span)
            }
        })
    }

    fn state_local(&self, ident: Ident) -> Option<Value> {
        members::state_lineage(self.db, self.state?).find_map(|state| {
            find_value(self.db, self.class, Name::new(&format!("{}.{ident}", state.name)))
        })
    }

    /// The object, its `Outer`, that one's `Outer` and so on.
    pub(super) fn outer_of(&mut self, object: ExprId, depth: usize) -> ExprId {
        (0..depth).fold(object, |inner, _| {
            match find_value(self.db, core(self.db).object, known::OUTER) {
                Some(Value::Field(owner, outer)) => {
                    self.field(inner, owner, outer, Span::default())
                }
                _ => self.error(),
            }
        })
    }

    /// What stands for `class`, which is `depth` steps out from the class of `holder`.
    pub(super) fn outer_holder(&mut self, holder: ExprId, depth: usize, class: Class) -> ExprId {
        match self.ty(holder).element {
            Element::Class(_) if depth > 0 => self.literal(Literal::Class(class)),
            _ => self.outer_of(holder, depth),
        }
    }

    fn field(&mut self, object: ExprId, owner: Class, field: Variable, span: Span) -> ExprId {
        let db = self.db;
        self.check_read(owner, field, span);
        let read = ExprKind::Field { object, field: Member { class: owner, name: field.name } };
        // `Object` declares these two more loosely than they are used.
        if !matches!(field.name.name, known::CLASS | known::OUTER) || owner != core(db).object {
            return self.add(read, field.ty);
        }
        match (field.name.name, self.ty(object).element) {
            (known::CLASS, Element::Object(class)) if !lineage(db, class).is_interface => {
                self.add(ExprKind::ClassOf(object), Element::Class(class).into())
            }
            (known::CLASS, _) => self.add(ExprKind::ClassOf(object), Element::Class(owner).into()),
            (_, Element::Object(class)) if let Some(within) = lineage(db, class).within => {
                let outer = self.add(read, field.ty);
                self.add(ExprKind::Cast(outer), Element::Object(within).into())
            }
            _ => self.add(read, field.ty),
        }
    }

    fn default_field(
        &mut self,
        holder: ExprId,
        class: Class,
        owner: Class,
        field: Variable,
        span: Span,
    ) -> ExprId {
        self.check_read(owner, field, span);
        if field.name.name == known::CLASS && owner == core(self.db).object {
            return match self.ty(holder).element {
                Element::Class(_) => {
                    self.add(ExprKind::Retype(holder), Element::Class(class).into())
                }
                _ => self.field(holder, owner, field, span),
            };
        }
        let default = self.add(
            ExprKind::Default { owner: holder, field: Member { class: owner, name: field.name } },
            field.ty,
        );
        match lineage(self.db, class).within {
            Some(within) if field.name.name == known::OUTER => {
                self.add(ExprKind::Cast(default), Element::Object(within).into())
            }
            _ => default,
        }
    }

    fn enum_literal(&mut self, enumeration: Member, value: u8) -> ExprId {
        self.add(ExprKind::Literal(Literal::Byte(value)), Element::Enum(enumeration).into())
    }

    fn unknown_name(&mut self, ident: Ident, span: Span, expect: Expect) -> ExprId {
        let (db, class) = (self.db, self.class);
        if may_declare(db, class, ident.name) || self.unparsed.contains(&ident.name) {
            return self.error();
        }
        let mut nearby: Vec<Ident> =
            self.body.locals.iter().take(256).map(|local| local.name).collect();
        nearby.extend([known::TRUE, known::FALSE, known::NONE, known::SELF].map(Name::known));
        if let Some(Element::Enum(enumeration)) = expect.element() {
            nearby.extend(
                members::enum_item(db, enumeration)
                    .iter()
                    .flat_map(|item| &item.values)
                    .map(|value| value.ident),
            );
        }
        let is_class = classes::find_class(db, class.package(db), ident.name).is_some();
        let finding = self.report(Code::UnknownName, span, format!("cannot find `{ident}`"));
        finding.label("no variable, constant or enum value has this name");
        if is_class {
            finding.help(format!("the class is written `class'{ident}'`"));
        } else {
            finding.help("declare it with `local` in the function, or with `var` in the class");
            finding.misspelt(ident, Among::Values(nearby, class));
        }
        self.error()
    }

    pub(super) fn base(&mut self, node: Node) -> Base {
        match node.kind {
            Kind::Ident => self.named_base(node),
            Kind::Member => {
                let mut parts = node.parts();
                let (Some(inner), Some(name)) = (parts.next(), parts.next()) else {
                    return Base::Value(self.error());
                };
                let inner = self.base(inner);
                self.member_base(inner, name)
                    .unwrap_or_else(|| Base::Value(self.member_of(inner, name)))
            }
            Kind::Call
                if node
                    .children()
                    .next()
                    .is_some_and(|word| word.text().eq_ignore_ascii_case("super")) =>
            {
                let mut names = node.parts().skip(1);
                match (names.next(), names.next()) {
                    (Some(name), None) if name.kind == Kind::Ident => {
                        Base::Super(Some(name.ident()))
                    }
                    (Some(path), None) if let Some(name) = path.all(Kind::Ident).last() => {
                        Base::Super(Some(name.ident()))
                    }
                    _ => {
                        self.report(
                            Code::Syntax,
                            node.span,
                            "`super(...)` takes the name of an ancestor class or of a state",
                        );
                        Base::Value(self.error())
                    }
                }
            }
            _ => Base::Value(self.expr(node, Expect::Nothing)),
        }
    }

    fn named_base(&mut self, node: Node) -> Base {
        let (db, ident) = (self.db, node.ident());
        match ident.name {
            name if self.locals.contains_key(&name) => {}
            known::DEFAULT => return Base::Default(ExprId::THIS, self.class),
            known::STATIC => return Base::Static(ExprId::THIS, self.class),
            known::CONST => return Base::Const(self.class),
            known::SUPER => return Base::Super(None),
            known::GLOBAL => return Base::Global,
            _ => {}
        }
        if let Some(value) = self.variable(ident, node.span) {
            return Base::Value(value);
        }
        match find_type(db, self.class, ident.name) {
            Some(Element::Enum(enumeration)) => Base::Enum(enumeration),
            Some(Element::Object(class)) => Base::Class(class),
            _ => Base::Value(self.name(node, Expect::Nothing)),
        }
    }

    /// `X.default`, `X.static`, `X.const` or `X.EKind`
    fn member_base(&mut self, inner: Base, name: Node) -> Option<Base> {
        let (value, class) = match inner {
            Base::Value(value) => match self.ty(value).scalar()? {
                Element::Object(class) | Element::Class(class) => (Some(value), class),
                _ => return None,
            },
            Base::Class(class) => (None, class),
            Base::Super(_) | Base::Global if name.name() == known::STATIC => return Some(inner),
            _ => return None,
        };
        Some(match (name.name(), value) {
            (known::DEFAULT, Some(value)) => Base::Default(value, class),
            (known::STATIC, Some(value)) => Base::Static(value, class),
            (known::CONST, Some(_)) => Base::Const(class),
            (name, _) => match inherited_type(self.db, class, name)? {
                Element::Enum(enumeration) if find_value(self.db, class, name).is_none() => {
                    Base::Enum(enumeration)
                }
                _ => return None,
            },
        })
    }

    pub(super) fn member(&mut self, node: Node) -> Option<ExprId> {
        let mut parts = node.parts();
        let base = self.base(parts.next()?);
        Some(self.member_of(base, parts.next()?))
    }

    pub(super) fn member_of(&mut self, base: Base, name: Node) -> ExprId {
        if let Some(value) = self.member_variable(base, name) {
            return value;
        }
        match self.member_function(base, name) {
            Ok(Some(target)) => self.function_value(target, name.span),
            Ok(None) => self.unknown_member(base, name, false),
            Err(error) => error,
        }
    }

    /// A member that is no function.
    pub(super) fn member_variable(&mut self, base: Base, name: Node) -> Option<ExprId> {
        let (db, word, span) = (self.db, name.name(), name.span);
        let (object, class) = match base {
            Base::Value(value) => match self.ty(value) {
                Type { element: Element::Error, .. } => return Some(self.error()),
                Type { shape: Shape::Dynamic, .. } if word == known::LENGTH => {
                    return Some(self.add(ExprKind::Length(value), Type::INT));
                }
                Type { shape: Shape::Dynamic | Shape::Fixed(_), .. } => return None,
                Type { element: Element::Struct(structure), .. } => {
                    let (owner, field) = members::struct_field(db, structure, word)?;
                    self.check_struct_read(owner, field, span);
                    return Some(
                        self.add(ExprKind::StructField { of: value, name: field.name }, field.ty),
                    );
                }
                // A variable that is named like its enum does not hide the enum's values.
                Type { element: Element::Enum(enumeration), .. }
                    if self.is_named(value, enumeration.name) =>
                {
                    return self.member_variable(Base::Enum(enumeration), name);
                }
                Type { element: Element::Object(class), .. } => (value, class),
                Type { element: Element::Class(class), .. } => {
                    match find_value(db, core(db).class, word) {
                        Some(_) => (value, core(db).class),
                        None => {
                            return Some(
                                self.constant(members::find_const(db, class, word)?, span),
                            );
                        }
                    }
                }
                _ => return None,
            },
            Base::Default(holder, class) => {
                let (depth, class, value) =
                    enclosing(db, class).enumerate().find_map(|(depth, class)| {
                        Some((depth, class, find_value(db, class, word)?))
                    })?;
                let holder = self.outer_holder(holder, depth, class);
                return Some(match value {
                    Value::Field(owner, field) => {
                        self.default_field(holder, class, owner, field, span)
                    }
                    Value::Const(_, value) => self.constant(value, span),
                });
            }
            Base::Const(class) => {
                return Some(self.constant(
                    enclosing(db, class).find_map(|class| members::find_const(db, class, word))?,
                    span,
                ));
            }
            Base::Enum(enumeration) if word == known::ENUMCOUNT => {
                return Some(self.literal(Literal::Int(enum_count(db, enumeration))));
            }
            Base::Enum(enumeration) => {
                return Some(self.enum_literal(enumeration, enum_value(db, enumeration, word)?));
            }
            Base::Class(_) | Base::Static(..) | Base::Super(_) | Base::Global => return None,
        };
        let (depth, value) = enclosing(db, class)
            .enumerate()
            .find_map(|(depth, class)| Some((depth, find_value(db, class, word)?)))?;
        Some(match value {
            Value::Field(owner, field) => {
                let object = self.outer_of(object, depth);
                self.field(object, owner, field, span)
            }
            Value::Const(_, value) => self.constant(value, span),
        })
    }

    /// A delegate stands for its variable, and any other function for itself.
    fn function_value(&mut self, target: Target, span: Span) -> ExprId {
        if let Dispatch::DelegateField(_) = target.dispatch
            && let Some(Value::Field(owner, field)) = find_value(
                self.db,
                target.function.name.class,
                delegate_variable(target.function.name.name).name,
            )
        {
            return self.field(target.receiver, owner, field, span);
        }
        let call = self.add_call(target.call(0..0));
        self.add(ExprKind::Bind(call), Element::Function.into())
    }
}
