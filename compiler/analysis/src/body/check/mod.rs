//! Lowers the tree of a body to its typed form in one pass, reporting what is wrong.
//!
//! A bad expression becomes [`ExprId::ERROR`], which suits every use, and checking goes on.

mod access;
mod arguments;
mod arrays;
mod calls;
mod casts;
mod coercion;
mod conditional;
mod expressions;
mod flow;
mod intrinsics;
mod locals;
mod loops;
mod names;
mod operators;
mod snippet;
mod statements;
mod unknown;

use quern_syntax::parser::{self, BodyForm};
use quern_syntax::{Element as Node, ErrorKind, FlatTree, Kind, Span};
use quern_text::Name;
use rustc_hash::{FxHashMap, FxHashSet};

pub use snippet::{Snippet, check_snippet};

use super::typed::*;
use crate::Code;
use crate::db::Db;
use crate::diagnostic::{Finding, Findings};
use crate::inputs::Class;
use crate::items::{BodyKey, ConstValue, Flags, Key};
use crate::literal::Literal;
use crate::members::own_function;
use crate::operators::{Operators, operators};
use crate::signatures::Function;
use crate::types::{Element, Member, Type};

pub(super) fn form(key: BodyKey) -> BodyForm {
    match key {
        BodyKey::Function { .. } => BodyForm::Function,
        BodyKey::State(_) => BodyForm::Statements,
        BodyKey::Replication(_) => BodyForm::Expression,
    }
}

fn parse<'a>(db: &dyn Db, class: Class, text: &'a str, form: BodyForm) -> FlatTree<'a> {
    let operators = operators(db, class);
    db.context().activity.bodies_parsed.add();
    parser::parse_flat_body(text, form, &|symbol, fixity| operators.get(symbol, fixity).is_some())
}

/// A body that has a mistake, or uses something that has, gets no typed form.
pub(super) fn check_body(
    db: &dyn Db,
    class: Class,
    key: BodyKey,
    text: &str,
) -> (Option<TypedBody>, Findings) {
    let tree = parse(db, class, text, form(key));
    if tree.errors.iter().any(|error| error.kind == ErrorKind::Limit) {
        return (None, Findings(tree.errors.iter().map(Finding::from).collect()));
    }
    let (state, function) = match key {
        BodyKey::Function { state, name } => {
            (state, own_function(db, class, Key::function(state, name.name)))
        }
        BodyKey::State(state) => (Some(state), None),
        BodyKey::Replication(_) => (None, None),
    };
    let role = match function {
        Some(&Function { name, flags, result, .. }) => Role::Function { name, flags, result },
        None if state.is_some() => Role::StateCode,
        None => Role::Replication,
    };
    let mut checker =
        Checker::new(db, class, state.map(|name| Member { class, name }), role, text, &tree);
    let statements = match (function, key) {
        (Some(function), _) => checker.function(function, tree.root()),
        (None, BodyKey::State(_)) => checker.block(tree.root()),
        (None, _) => {
            let test = tree.root().parts().next().map(|node| checker.condition(node).test);
            vec![Statement { offset: 0, kind: StatementKind::Return(test) }]
        }
    };
    checker.finish(statements)
}

struct Checker<'db> {
    db: &'db dyn Db,
    class: Class,
    state: Option<Member>,
    is_static: bool,
    /// A debugger may read and write what the class itself could not.
    is_privileged: bool,
    has_syntax_errors: bool,
    /// The words of broken declarations of locals. Not finding one is no new mistake.
    unparsed: FxHashSet<Name>,
    operators: &'db Operators,
    text: &'db str,
    body: TypedBody,
    findings: Findings,
    is_broken: bool,
    locals: FxHashMap<Name, LocalId>,
    uses: Vec<locals::Uses>,
    constants: FxHashMap<Name, ConstValue>,
    /// Counts calls and other things that a statement may be there for.
    effects: u32,
    loops: u32,
    switches: Vec<statements::Switch>,
    labels: FxHashMap<Name, Span>,
    gotos: Vec<(quern_text::Ident, Span)>,
}

impl<'db> Checker<'db> {
    fn new(
        db: &'db dyn Db,
        class: Class,
        state: Option<Member>,
        role: Role,
        text: &'db str,
        tree: &FlatTree,
    ) -> Self {
        db.context().activity.bodies_checked.add();
        let is_static =
            matches!(role, Role::Function { flags, .. } if flags.contains(Flags::STATIC));
        let this = if is_static { Element::Class(class) } else { Element::Object(class) };
        let mut exprs = Vec::with_capacity(2 + text.len() / 12);
        exprs.push(Expr { kind: ExprKind::This, ty: this.into() });
        exprs.push(Expr { kind: ExprKind::Error, ty: Type::ERROR });
        let mut findings = Findings::default();
        findings.add_syntax(&tree.errors);
        let (locals, calls, arguments, statements) = Default::default();
        let end = text.len().saturating_sub(1) as u32;
        Checker {
            db,
            class,
            state,
            is_static,
            is_privileged: false,
            has_syntax_errors: !tree.errors.is_empty(),
            unparsed: FxHashSet::default(),
            operators: operators(db, class),
            text,
            body: TypedBody {
                end,
                role,
                locals,
                param_count: 0,
                exprs,
                calls,
                arguments,
                statements,
            },
            findings,
            is_broken: !tree.errors.is_empty(),
            locals: FxHashMap::default(),
            uses: Vec::new(),
            constants: FxHashMap::default(),
            effects: 0,
            loops: 0,
            switches: Vec::new(),
            labels: FxHashMap::default(),
            gotos: Vec::new(),
        }
    }

    fn function(&mut self, function: &Function, root: Node) -> Block {
        self.is_broken |= function.is_broken();
        function.params.iter().for_each(|&param| self.add_local(param, None));
        self.body.param_count = function.params.len();
        let mut statements = Block::new();
        let with_defaults = (0..)
            .zip(&function.params)
            .filter(|(_, param)| param.flags.contains(Flags::HAS_DEFAULT));
        for ((index, param), default) in with_defaults.zip(root.all(Kind::ParamDefault)) {
            if let Some(node) = default.parts().next() {
                let value = self.argument_value(node, None, function, param);
                let kind = StatementKind::DefaultValue { param: LocalId(index), value };
                statements.push(Statement { offset: node.span.start, kind });
            }
        }
        if let Some(block) = root.child(Kind::Block) {
            self.with_locals(block, &mut statements);
            if !self.has_syntax_errors && !self.is_broken && !self.findings.has_errors() {
                self.report_unused_locals();
                self.report_missing_return(function, &statements);
            }
        }
        statements
    }

    fn finish(mut self, statements: Block) -> (Option<TypedBody>, Findings) {
        self.report_unknown_labels();
        let is_sound = !self.is_broken && !self.findings.has_errors();
        (is_sound.then_some(TypedBody { statements, ..self.body }), self.findings)
    }

    fn report(&mut self, code: Code, span: Span, message: impl Into<String>) -> &mut Finding {
        self.findings.add(code, span, message)
    }

    /// Stands for an expression whose mistake has been reported, here or at a declaration.
    fn error(&mut self) -> ExprId {
        self.is_broken = true;
        ExprId::ERROR
    }

    #[inline]
    fn add(&mut self, kind: ExprKind, ty: Type) -> ExprId {
        self.is_broken |= ty.is_error();
        self.body.exprs.push(Expr { kind, ty });
        ExprId(self.body.exprs.len() as u32 - 1)
    }

    fn add_call(&mut self, call: Call) -> CallId {
        self.body.calls.push(call);
        CallId(self.body.calls.len() as u32 - 1)
    }

    fn literal(&mut self, literal: Literal) -> ExprId {
        let ty = self.type_of_literal(&literal);
        self.add(ExprKind::Literal(literal), ty)
    }

    #[inline]
    fn ty(&self, expr: ExprId) -> Type {
        self.body[expr].ty
    }

    fn show(&self, ty: Type) -> String {
        ty.show(self.db)
    }
}
