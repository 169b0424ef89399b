//! Which function a call means, and on what.

use std::ops::Range;

use quern_text::Ident;

use super::expressions::Expect;
use super::names::Base;
use super::*;
use crate::classes::{core, enclosing, extends, find_class, lineage};
use crate::conversions::delegate;
use crate::items::delegate_variable;
use crate::members::{self, find_function, find_state, find_state_function, state_parent};
use crate::types::Shape;

#[derive(Clone, Copy)]
pub(super) struct Target<'db> {
    pub function: &'db Function,
    pub dispatch: Dispatch,
    pub receiver: ExprId,
}

pub(super) enum Callee<'db> {
    Function(Target<'db>),
    /// Something that is no function: a delegate, an array, a class or a mistake.
    Value(ExprId),
    ArrayMethod(ExprId, Name),
    /// A bare name that is neither. It may be a type.
    Unknown(Ident),
}

impl Target<'_> {
    pub fn call(&self, arguments: Range<u32>) -> Call {
        let Target { function, dispatch, receiver } = *self;
        Call { function: function.name, flags: function.flags, dispatch, receiver, arguments }
    }
}

impl<'db> Checker<'db> {
    pub(super) fn call(&mut self, node: Node) -> Option<ExprId> {
        let callee = node.parts().next()?;
        if callee.kind == Kind::Ident
            && let Some(intrinsic) = self.intrinsic(callee.name(), node)
        {
            return Some(intrinsic);
        }
        let resolved = self.callee(callee, |ty| matches!(ty.scalar(), Some(Element::Delegate(_))));
        self.call_of(resolved, callee, node)
    }

    pub(super) fn call_of(
        &mut self,
        resolved: Callee<'db>,
        callee: Node,
        node: Node,
    ) -> Option<ExprId> {
        let mut first = None;
        let target = match resolved {
            Callee::Function(target) => {
                if let Some((class, argument)) = self.class_of_same_name(callee, node) {
                    let value = self.expr(argument, Expect::Nothing);
                    if matches!(self.ty(value).scalar(), Some(Element::Object(from)) if from != class && extends(self.db, class, from))
                    {
                        return Some(
                            self.add(ExprKind::Cast(value), Element::Object(class).into()),
                        );
                    }
                    first = Some(value);
                }
                target
            }
            Callee::ArrayMethod(array, method) => {
                return self.array_method(array, method, callee, node);
            }
            Callee::Unknown(name) => return self.cast_by_name(name, callee.span, node),
            Callee::Value(value) => match self.delegate_target(value) {
                Some(target) => target,
                None => return self.not_callable(value, callee, node),
            },
        };
        self.check_placement(target.function, callee.span);
        let call = self.checked_call(&target, node, first)?;
        let result = self.add(ExprKind::Call(call), target.function.result);
        Some(self.coerced_result(target.function, call, result))
    }

    /// `Trigger(Other)` is a cast even in a class with a function `Trigger`, if it can be one.
    fn class_of_same_name<'a>(&self, callee: Node, node: Node<'a>) -> Option<(Class, Node<'a>)> {
        let class = (callee.kind == Kind::Ident)
            .then(|| find_class(self.db, self.class.package(self.db), callee.name()))??;
        let mut arguments = node.parts().skip(1);
        Some((class, arguments.next().filter(|_| arguments.next().is_none())?))
    }

    pub(super) fn delegate_target(&self, value: ExprId) -> Option<Target<'db>> {
        let Element::Delegate(signature) = self.ty(value).scalar()? else { return None };
        Some(Target {
            function: delegate(self.db, signature)?,
            dispatch: Dispatch::Delegate(value),
            receiver: ExprId::THIS,
        })
    }

    fn not_callable(&mut self, value: ExprId, callee: Node, node: Node) -> Option<ExprId> {
        let ty = self.ty(value);
        if !ty.is_error() {
            let finding = self.report(
                Code::TypeMismatch,
                callee.span,
                format!("only a function can be called, and this is `{}`", self.show(ty)),
            );
            finding.help(if ty.shape == Shape::Single {
                "remove the brackets"
            } else {
                "an element is picked with `[Index]`"
            });
        }
        self.discard(node.parts().skip(1));
        None
    }

    fn check_placement(&mut self, function: &Function, span: Span) {
        let name = function.name.name;
        let (message, help) = match () {
            _ if function.is(Flags::ITERATOR) => (
                format!("`{name}` is an iterator, which only `foreach` can call"),
                "write `foreach` before it, and a body after it",
            ),
            _ if function.is(Flags::LATENT) && self.body.role != Role::StateCode => (
                format!("`{name}` is latent, so only state code can call it"),
                "move the call below a label of a state, or use a timer",
            ),
            _ => return,
        };
        self.report(Code::Misplaced, span, message)
            .related(function.name.declaration(), "it is declared here")
            .help(help);
    }

    /// A `coerce` result is an instance of the class that is passed first, as in `Spawn`.
    fn coerced_result(&mut self, function: &Function, call: CallId, result: ExprId) -> ExprId {
        if function.is(Flags::COERCE)
            && let Some(&Argument::Value(class)) = self.body.arguments(call).first()
        {
            match (self.ty(class).scalar(), function.result.scalar()) {
                (Some(Element::Error), _) => return self.error(),
                (Some(Element::Class(given)), Some(Element::Object(declared)))
                    if given != declared
                        && (extends(self.db, given, declared)
                            || lineage(self.db, given).fault.is_some()) =>
                {
                    return self.add(ExprKind::Cast(result), Element::Object(given).into());
                }
                _ => {}
            }
        }
        result
    }

    /// What stands before the brackets of a call. A variable wins over a function of its name if
    /// it `is_wanted`.
    pub(super) fn callee(&mut self, node: Node, is_wanted: fn(Type) -> bool) -> Callee<'db> {
        match node.kind {
            Kind::Ident => self.bare_callee(node, is_wanted),
            Kind::Member => {
                let mut parts = node.parts();
                let (Some(base), Some(name)) = (parts.next(), parts.next()) else {
                    return Callee::Value(self.error());
                };
                let base = self.base(base);
                if let Base::Value(array) = base
                    && self.ty(array).shape == Shape::Dynamic
                {
                    return Callee::ArrayMethod(array, name.name());
                }
                match self.member_function(base, name) {
                    Ok(Some(target)) => Callee::Function(target),
                    Ok(None) => Callee::Value(
                        self.member_variable(base, name)
                            .unwrap_or_else(|| self.unknown_member(base, name, true)),
                    ),
                    Err(error) => Callee::Value(error),
                }
            }
            _ => Callee::Value(self.expr(node, Expect::Nothing)),
        }
    }

    fn bare_callee(&mut self, node: Node, is_wanted: fn(Type) -> bool) -> Callee<'db> {
        let (db, ident) = (self.db, node.ident());
        let local = self.locals.get(&ident.name).map(|local| self.body.locals[local.0 as usize].ty);
        if !local.is_some_and(is_wanted)
            && let Some(target) = self.bare_function(ident, node.span)
        {
            return Callee::Function(target);
        }
        let field = || match enclosing(db, self.class)
            .find_map(|class| members::find_value(db, class, ident.name))?
        {
            members::Value::Field(_, field) => Some(field.ty),
            members::Value::Const(..) => None,
        };
        // `Item(X)` is a cast where `Item` is both a class and a variable.
        let is_type = || crate::globals::find_type(db, self.class, ident.name).is_some();
        match local.or_else(field) {
            Some(ty) if is_wanted(ty) || !is_type() => {
                Callee::Value(self.name(node, Expect::Nothing))
            }
            _ => Callee::Unknown(ident),
        }
    }

    /// A static function may name a delegate, as shipped mods do to sort by its body. Unreal runs
    /// that on the default object, for which a new one stands here.
    pub(super) fn delegate_without_object(&mut self, ident: Ident) -> Option<Target<'db>> {
        let function = self.is_static.then(|| find_function(self.db, self.class, ident.name))??;
        (function.flags & (Flags::DELEGATE | Flags::STATIC) == Flags::DELEGATE).then(|| {
            let new = ExprKind::New { class: ExprId::THIS, operands: Box::default() };
            let receiver = self.add(new, Element::Object(self.class).into());
            Target { function, dispatch: Dispatch::Direct, receiver }
        })
    }

    /// A function of the state, of the class, or of an outer class.
    pub(super) fn bare_function(&mut self, ident: Ident, span: Span) -> Option<Target<'db>> {
        let db = self.db;
        let in_state = self.state.and_then(|state| find_state_function(db, state, ident.name));
        let (depth, class, function) = match in_state {
            Some(function) => (0, self.class, function),
            None => (enclosing(db, self.class).enumerate()).find_map(|(depth, class)| {
                Some((depth, class, find_function(db, class, ident.name)?))
            })?,
        };
        let receiver = self.outer_holder(ExprId::THIS, depth, class);
        Some(self.target(function, receiver, Dispatch::Virtual, self.is_static, span))
    }

    /// `Err` holds the stand-in for a mistake that has been reported.
    pub(super) fn member_function(
        &mut self,
        base: Base,
        name: Node,
    ) -> Result<Option<Target<'db>>, ExprId> {
        let (db, word) = (self.db, name.name());
        let (function, receiver, dispatch, has_no_object) = match base {
            Base::Value(value) => match self.ty(value).scalar() {
                Some(Element::Object(class)) => {
                    let in_state = self
                        .state
                        .filter(|_| value == ExprId::THIS)
                        .and_then(|state| Some((0, find_state_function(db, state, word)?)));
                    let in_class = || {
                        enclosing(db, class).enumerate().find_map(|(depth, class)| {
                            Some((depth, find_function(db, class, word)?))
                        })
                    };
                    let Some((depth, function)) = in_state.or_else(in_class) else {
                        return Ok(None);
                    };
                    (Some(function), self.outer_of(value, depth), Dispatch::Virtual, false)
                }
                Some(Element::Class(_)) => {
                    (find_function(db, core(db).class, word), value, Dispatch::Virtual, false)
                }
                _ => return Ok(None),
            },
            Base::Static(holder, class) | Base::Default(holder, class) => {
                let found = enclosing(db, class).enumerate().find_map(|(depth, class)| {
                    Some((depth, class, find_function(db, class, word)?))
                });
                let Some((depth, class, function)) = found else { return Ok(None) };
                (Some(function), self.outer_holder(holder, depth, class), Dispatch::Virtual, true)
            }
            Base::Global => (
                find_function(db, self.class, word),
                ExprId::THIS,
                Dispatch::Global,
                self.is_static,
            ),
            Base::Super(scope) => {
                (self.super_function(scope, name)?, ExprId::THIS, Dispatch::Direct, self.is_static)
            }
            Base::Const(_) | Base::Enum(_) | Base::Class(_) => return Ok(None),
        };
        Ok(function
            .map(|function| self.target(function, receiver, dispatch, has_no_object, name.span)))
    }

    fn super_function(
        &mut self,
        scope: Option<Ident>,
        name: Node,
    ) -> Result<Option<&'db Function>, ExprId> {
        let (db, word) = (self.db, name.name());
        let ancestors = &lineage(db, self.class).classes;
        let Some(scope) = scope else {
            let inherited = self.state.and_then(|state| state_parent(db, state));
            return Ok(inherited
                .and_then(|state| {
                    find_state_function(db, state, word)
                        .or_else(|| find_function(db, state.class, word))
                })
                .or_else(|| find_function(db, *ancestors.get(1)?, word))
                .or_else(|| self.state.and_then(|_| find_function(db, self.class, word))));
        };
        if let Some(&class) = ancestors.iter().find(|class| class.name(db).name == scope.name) {
            return Ok(find_function(db, class, word).or_else(|| {
                find_state_function(db, find_state(db, class, self.state?.name.name)?, word)
            }));
        }
        if let Some(state) = find_state(db, self.class, scope.name) {
            return Ok(find_state_function(db, state, word)
                .or_else(|| find_function(db, state.class, word)));
        }
        if !members::may_declare(db, self.class, scope.name) {
            let names = ancestors.iter().map(|class| class.name(db)).collect();
            self.report(
                Code::UnknownClass,
                name.span,
                format!("`{scope}` is neither an ancestor of this class nor a state"),
            )
            .misspelt(scope, crate::diagnostic::Among::Listed(names));
        }
        Err(self.error())
    }

    fn target(
        &mut self,
        function: &'db Function,
        receiver: ExprId,
        dispatch: Dispatch,
        has_no_object: bool,
        span: Span,
    ) -> Target<'db> {
        let name = function.name;
        if function.is(Flags::PRIVATE | Flags::PROTECTED) {
            self.check_access(name.class, name.name, function.flags, span, name.declaration());
        }
        if has_no_object && !function.is(Flags::STATIC) {
            self.report(
                Code::NeedsInstance,
                span,
                format!("`{}` is not static, and there is no object to call it on", name.name),
            )
            .related(name.declaration(), "it is declared here")
            .help("call it on an object, or declare it `static`");
        }
        let dispatch = match dispatch {
            Dispatch::Virtual
                if function.is(Flags::DELEGATE)
                    && !has_no_object
                    && !lineage(self.db, name.class).is_interface =>
            {
                Dispatch::DelegateField(Member {
                    class: name.class,
                    name: delegate_variable(name.name),
                })
            }
            _ if function.is(Flags::FINAL | Flags::PRIVATE) => Dispatch::Direct,
            _ => dispatch,
        };
        Target { function, dispatch, receiver }
    }
}
