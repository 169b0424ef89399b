//! Finds the function that a call means, and the object that it is called on.

use std::ops::Range;

use super::access::Visibility;
use super::expressions::Expect;
use super::names::Base;
use super::unknown::Usage;
use super::*;
use crate::classes::{core, enclosing, extends, find_class, lineage};
use crate::conversions::{delegate, implicit};
use crate::items::delegate_variable;
use crate::members::{self, find_function, find_state_function};
use crate::signatures::Variable;
use crate::types::Shape;

/// A function, with the way in which it is reached.
#[derive(Clone, Copy)]
pub(super) struct Target<'db> {
    pub function: &'db Function,
    pub form: CallForm,
    pub receiver: ExprId,
}

/// What stands before the brackets of a call.
pub(super) enum Callee<'db, 'tree> {
    Function(Target<'db>),
    /// A value such as a delegate, an array or a class, or an expression with a mistake.
    Value(ExprId),
    /// An array, and the name of one of its functions.
    ArrayMethod(ExprId, ast::Word<'tree>),
    /// A bare name that is no function and no value. It may be a type.
    Unknown(Ident),
}

impl Target<'_> {
    pub fn call(&self, arguments: Range<u32>) -> Call {
        let Target { function, form, receiver } = *self;
        Call { function: function.id, flags: function.flags, form, receiver, arguments }
    }
}

impl<'db> Checker<'db> {
    pub(super) fn call(&mut self, node: ast::Call) -> Option<ExprId> {
        let callee = node.callee()?;
        if let Some(word) = callee.to()
            && let Some(intrinsic) = self.intrinsic(word, node)
        {
            return Some(intrinsic);
        }
        let resolved = self.callee(callee, |ty| matches!(ty.scalar(), Some(Element::Delegate(_))));
        self.call_of(resolved, callee, node)
    }

    pub(super) fn call_of(
        &mut self,
        resolved: Callee<'db, '_>,
        callee: ast::Expr,
        node: ast::Call,
    ) -> Option<ExprId> {
        let mut first = None;
        let target = match resolved {
            Callee::Function(target) => {
                if let Some((class, argument)) = self.class_of_same_name(callee, node) {
                    let (db, value) = (self.db, self.expr(argument, Expect::Nothing));
                    let can_be = |from| {
                        extends(db, class, from)
                            || lineage(db, from).is_interface && !takes(db, target.function, from)
                    };
                    if matches!(self.ty(value).scalar(), Some(Element::Object(from)) if from != class && can_be(from))
                    {
                        self.refer(callee.span(), Definition::Class(class));
                        let cast = ExprKind::Convert {
                            value,
                            kind: ConversionKind::Checked,
                            is_written: true,
                        };
                        return Some(self.add(cast, Element::Object(class).into()));
                    }
                    first = Some(value);
                }
                target
            }
            Callee::ArrayMethod(array, method) => {
                return self.array_method(array, method, node);
            }
            Callee::Unknown(name) => return self.cast_by_name(name, callee.span(), node),
            Callee::Value(value) => match self.delegate_target(value) {
                Some(target) => target,
                None => return self.not_callable(value, callee, node),
            },
        };
        self.check_placement(target.function, callee.span());
        let call = self.checked_call(&target, node, first)?;
        let result = self.add(ExprKind::Call(call), target.function.result);
        Some(self.coerced_result(target.function, call, result))
    }

    /// Gives the class and the one argument of a call that may be a cast. `Trigger(Other)` casts to
    /// the class `Trigger` if it can, even where a function has that name too.
    fn class_of_same_name<'a>(
        &self,
        callee: ast::Expr,
        node: ast::Call<'a>,
    ) -> Option<(Class, ast::Expr<'a>)> {
        let (word, argument) = (callee.to::<ast::Word>()?, node.arguments().only()?);
        Some((find_class(self.db, self.class.package(self.db), word.name())?, argument))
    }

    pub(super) fn delegate_target(&self, value: ExprId) -> Option<Target<'db>> {
        let Element::Delegate(signature) = self.ty(value).scalar()? else { return None };
        Some(Target {
            function: delegate(self.db, signature)?,
            form: CallForm::DelegateValue(value),
            receiver: ExprId::THIS,
        })
    }

    fn not_callable(
        &mut self,
        value: ExprId,
        callee: ast::Expr,
        node: ast::Call,
    ) -> Option<ExprId> {
        let ty = self.ty(value);
        if !ty.is_error() {
            let finding = self.report(
                Code::TypeMismatch,
                callee.span(),
                format!("only a function can be called, and this is `{}`", self.show(ty)),
            );
            finding.help(if ty.shape == Shape::Single {
                "remove the brackets"
            } else {
                "an element is picked with `[Index]`"
            });
        }
        self.discard(node.arguments());
        None
    }

    fn check_placement(&mut self, function: &Function, span: Span) {
        let name = function.name();
        let (message, help) = match () {
            _ if function.is(FunctionFlags::ITERATOR) => (
                format!("`{name}` is an iterator, which only `foreach` can call"),
                "write `foreach` before it, and a body after it",
            ),
            _ if function.is(FunctionFlags::LATENT) && self.body.role != Role::StateCode => (
                format!("`{name}` is latent, so only state code can call it"),
                "move the call below a label of a state, or use a timer",
            ),
            _ => return,
        };
        self.report(Code::Misplaced, span, message)
            .related(function.id.declaration(), "it is declared here")
            .help(help);
    }

    /// A `coerce` result is an instance of the class that is passed first, as in `Spawn`.
    fn coerced_result(&mut self, function: &Function, call: CallId, result: ExprId) -> ExprId {
        if function.is(FunctionFlags::COERCE)
            && let Some(&Argument::Value(class)) = self.body.arguments(call).first()
        {
            match (self.ty(class).scalar(), function.result.scalar()) {
                (Some(Element::Error), _) => return self.missing(),
                (Some(Element::Class(given)), Some(Element::Object(declared)))
                    if given != declared
                        && (extends(self.db, given, declared)
                            || lineage(self.db, given).fault.is_some()) =>
                {
                    return self.refined(result, given);
                }
                _ => {}
            }
        }
        result
    }

    /// Resolves what stands before the brackets of a call. A variable wins over a function of the
    /// same name if `is_wanted` accepts its type.
    pub(super) fn callee<'tree>(
        &mut self,
        node: ast::Expr<'tree>,
        is_wanted: fn(Type) -> bool,
    ) -> Callee<'db, 'tree> {
        self.at(node.span(), |checker| match node.form() {
            ExprForm::Word(word) => checker.bare_callee(word, is_wanted),
            ExprForm::Member(member) => checker.member_callee(member),
            _ => Callee::Value(checker.expr(node, Expect::Nothing)),
        })
    }

    fn member_callee<'tree>(&mut self, node: ast::Member<'tree>) -> Callee<'db, 'tree> {
        let (Some(base), Some(name)) = (node.base(), node.name()) else {
            return Callee::Value(self.missing());
        };
        let base = self.base(base);
        if let Base::Value(array) = base
            && self.ty(array).shape == Shape::Dynamic
        {
            return Callee::ArrayMethod(array, name);
        }
        match self.member_function(base, name) {
            Ok(Some(target)) => self.called(target, name.span()),
            Ok(None) => Callee::Value(
                self.member_variable(base, name)
                    .unwrap_or_else(|| self.unknown_member(base, name, Usage::Called)),
            ),
            Err(missing) => Callee::Value(missing),
        }
    }

    fn bare_callee<'tree>(
        &mut self,
        node: ast::Word,
        is_wanted: fn(Type) -> bool,
    ) -> Callee<'db, 'tree> {
        let (db, ident) = (self.db, node.ident());
        let local = self.locals.get(&ident.name).map(|local| self.body[*local].ty);
        let local = local.or_else(|| Some(self.find_state_local(ident)?.1.ty));
        if !local.is_some_and(is_wanted)
            && let Some(target) = self.bare_function(ident, node.span())
        {
            return self.called(target, node.span());
        }
        let field = || match enclosing(db, self.class)
            .find_map(|class| members::find_value(db, class, ident.name))?
        {
            members::FieldOrConst::Field(_, field) => Some(field.ty),
            members::FieldOrConst::Const(..) => None,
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

    /// A static function may name a delegate although it has no object. Shipped mods do that to sort
    /// by the delegate's body.
    pub(super) fn delegate_without_object(
        &mut self,
        ident: Ident,
        span: Span,
    ) -> Option<Target<'db>> {
        let function = self.is_static.then(|| find_function(self.db, self.class, ident.name))??;
        (function.is(FunctionFlags::DELEGATE) && !function.is(FunctionFlags::STATIC)).then(|| {
            self.refer(span, Definition::Function(function.id));
            Target { function, form: CallForm::DelegateWithoutObject, receiver: ExprId::THIS }
        })
    }

    /// A function of the state, of the class, or of an outer class.
    pub(super) fn bare_function(&mut self, ident: Ident, span: Span) -> Option<Target<'db>> {
        let db = self.db;
        let in_state = self.state.and_then(|state| find_state_function(db, state, ident.name));
        let (depth, function) = match in_state {
            Some(function) => (0, function),
            None => find_function_within(db, self.class, ident.name)?,
        };
        let receiver = self.implied_outer(ExprId::THIS, depth);
        Some(self.target(function, receiver, CallForm::Plain, span))
    }

    /// Finds the function after a dot. An `Err` holds the missing expression for a mistake that has
    /// been reported.
    pub(super) fn member_function(
        &mut self,
        base: Base,
        name: ast::Word,
    ) -> Result<Option<Target<'db>>, ExprId> {
        let (db, word) = (self.db, name.name());
        let own = |function: Option<_>| Some((ExprId::THIS, (0, function?)));
        let (found, form) = match base {
            Base::Value(value) => {
                let found = match self.ty(value).scalar() {
                    Some(Element::Object(class)) => self
                        .state
                        .filter(|_| self.body.is_this(value))
                        .and_then(|state| Some((0, find_state_function(db, state, word)?)))
                        .or_else(|| find_function_within(db, class, word)),
                    Some(Element::Class(_)) => {
                        find_function(db, core(db).class, word).map(|function| (0, function))
                    }
                    _ => None,
                };
                (found.map(|found| (value, found)), CallForm::Plain)
            }
            Base::Static(holder, class) | Base::Default(holder, class) => (
                find_function_within(db, class, word).map(|found| (holder, found)),
                CallForm::Static,
            ),
            Base::Global => (own(find_function(db, self.class, word)), CallForm::Global),
            Base::Super(scope) => {
                let inherited = own(self.super_function(scope, name)?);
                // Where no ancestor has the function, Epic's compiler goes on to the outer classes.
                let of_outer = || {
                    let parent =
                        members::sound_parent(db, self.class).filter(|_| scope.is_none())?;
                    Some((ExprId::THIS, find_function_within(db, parent, word)?))
                };
                (inherited.or_else(of_outer), CallForm::Super)
            }
            Base::Const(..) | Base::Enum(..) | Base::Class(_) => return Ok(None),
        };
        Ok(found.map(|(holder, (depth, function))| {
            let receiver = self.implied_outer(holder, depth);
            self.target(function, receiver, form, name.span())
        }))
    }

    fn super_function(
        &mut self,
        scope: Option<(Ident, Span)>,
        name: ast::Word,
    ) -> Result<Option<&'db Function>, ExprId> {
        let (db, word) = (self.db, name.name());
        let ancestors = &lineage(db, self.class).classes;
        let found = members::super_function(
            db,
            self.class,
            self.state,
            scope.map(|(scope, _)| scope.name),
            word,
        );
        let Some((scope, scope_span)) = scope else { return Ok(found) };
        if let Some(named) = members::super_scope(db, self.class, self.state, scope.name) {
            self.refer_along_path(scope_span, named);
            return Ok(found);
        }
        if !members::may_declare(db, self.class, scope.name) {
            let names = ancestors.iter().map(|class| class.name(db)).collect();
            self.report(
                Code::UnknownClass,
                name.span(),
                format!("`{scope}` is neither an ancestor of this class nor a state"),
            )
            .misspelt(scope, crate::diagnostic::Among::Listed(names));
        }
        Err(self.missing())
    }

    fn target(
        &mut self,
        function: &'db Function,
        receiver: ExprId,
        form: CallForm,
        span: Span,
    ) -> Target<'db> {
        let id = function.id;
        self.refer(span, Definition::Function(id));
        let has_no_object = self.has_no_object(form, receiver);
        let has_variable = form == CallForm::Plain
            && function.is(FunctionFlags::DELEGATE)
            && !has_no_object
            && !lineage(self.db, id.class).is_interface;
        let variable = || Member { class: id.class, name: delegate_variable(id.name) };
        let form = if has_variable { CallForm::DelegateField(variable()) } else { form };
        Target { function, form, receiver }
    }

    /// Checks what only a call needs. As a value, a function may be private and may lack an object.
    fn called<'tree>(&mut self, target: Target<'db>, span: Span) -> Callee<'db, 'tree> {
        let (function, id) = (target.function, target.function.id);
        let visibility = Visibility::new(
            function.is(FunctionFlags::PRIVATE),
            function.is(FunctionFlags::PROTECTED),
        );
        self.check_access(id.class, id.name, visibility, span, id.declaration());
        if self.has_no_object(target.form, target.receiver) && !function.is(FunctionFlags::STATIC) {
            self.report(
                Code::NeedsInstance,
                span,
                format!("`{}` is not static, and there is no object to call it on", id.name),
            )
            .related(id.declaration(), "it is declared here")
            .help("call it on an object, or declare it `static`");
        }
        Callee::Function(target)
    }

    fn has_no_object(&self, form: CallForm, receiver: ExprId) -> bool {
        form == CallForm::Static || self.is_static && self.is_implied(receiver)
    }

    /// Whether the source leaves this receiver unwritten.
    fn is_implied(&self, receiver: ExprId) -> bool {
        match self.body[receiver].kind {
            ExprKind::ImpliedOuter(inner) => self.is_implied(inner),
            _ => receiver == ExprId::THIS,
        }
    }
}

/// Whether the first parameter of a function takes an object of this class.
fn takes(db: &dyn Db, function: &Function, class: Class) -> bool {
    let suits = |param: &Variable| implicit(db, Element::Object(class).into(), param.ty).is_some();
    function.params.first().is_some_and(suits)
}

/// Finds a function in a class or in its outer classes, and says how many steps out it is.
fn find_function_within(db: &dyn Db, class: Class, name: Name) -> Option<(usize, &Function)> {
    enclosing(db, class)
        .enumerate()
        .find_map(|(depth, class)| Some((depth, find_function(db, class, name)?)))
}
