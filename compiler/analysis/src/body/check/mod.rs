//! Turns the syntax tree of a body into its typed form in one pass, and reports what is wrong.
//!
//! An expression with a mistake becomes [`ExprKind::Missing`]. Its type suits every use, so
//! checking goes on without a second message for the same mistake.

mod access;
mod arguments;
mod arrays;
mod assertions;
mod calls;
mod casts;
mod coercion;
mod conditional;
mod expressions;
mod flow;
mod intrinsics;
mod labels;
mod locals;
mod loops;
mod names;
mod operators;
mod privileges;
mod references;
mod snippet;
mod statements;
mod unknown;
mod wanted;

use quern_syntax::ast::{self, ExprForm, Node};
use quern_syntax::parser::{self, BodyForm};
use quern_syntax::{ErrorKind, FlatTree, Span, Spare};
use quern_text::{Ident, Name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use expressions::Expect;
pub use snippet::{Snippet, check_snippet};
pub use wanted::wanted_literal;

use super::typed::*;
use crate::Code;
use crate::db::Db;
use crate::definition::{Definition, Reference};
use crate::diagnostic::{Finding, Findings};
use crate::inputs::Class;
use crate::items::{BodyKey, ConstValue, FunctionFlags, Key, VariableFlags};
use crate::lints::lint_body;
use crate::literal::Literal;
use crate::members::own_function;
use crate::operators::{Operators, operators};
use crate::signatures::{Function, Variable};
use crate::types::{Element, Member, Type};

pub(super) struct CheckResult {
    pub typed: TypedBody,
    pub findings: Findings,
    pub references: Vec<Reference>,
}

/// Whether the checker lists each name with its definition.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    Record,
    Forget,
}

/// The lists of the last typed body that this thread had no more use for.
#[derive(Default)]
struct Spares {
    exprs: Spare<Expr>,
    calls: Spare<Call>,
    arguments: Spare<Argument>,
    locals: Spare<Variable>,
}

thread_local! {
    static SPARES: Spares = Spares::default();
}

/// Drops a typed body, and keeps its memory for the next.
pub(super) fn recycle(TypedBody { exprs, calls, arguments, locals, .. }: TypedBody) {
    SPARES.with(|spares| {
        spares.exprs.keep(exprs);
        spares.calls.keep(calls);
        spares.arguments.keep(arguments);
        spares.locals.keep(locals);
    });
}

fn parse<'a>(db: &dyn Db, operators: &Operators, text: &'a str, form: BodyForm) -> FlatTree<'a> {
    db.context().activity.bodies_parsed.add();
    parser::parse_flat_body(text, form, &|symbol, fixity| operators.get(symbol, fixity).is_some())
}

pub(super) fn check_body(
    db: &dyn Db,
    (class, key): (Class, BodyKey),
    text: &str,
    names: Names,
) -> CheckResult {
    let operators = operators(db, class);
    let tree = parse(db, operators, text, key.form());
    let (state, function) = match key {
        BodyKey::Function(key) => (key.state, own_function(db, class, key.lookup())),
        BodyKey::State(state) => (Some(state), None),
        BodyKey::Replication(_) => (None, None),
    };
    let role = match function {
        Some(&Function { id, flags, result, .. }) => Role::Function { id, flags, result },
        None if state.is_some() => Role::StateCode,
        None => Role::Replication,
    };
    let state = state.map(|name| Member { class, name });
    let mut checker = Checker::new(db, (class, operators), state, role, text, &tree);
    checker.references = (names == Names::Record).then(Vec::new);
    let whole = |kind| vec![Statement { span: (0..text.len()).into(), kind }];
    let is_past_limit = tree.errors.iter().any(|error| error.kind == ErrorKind::Limit);
    let statements = match (ast::Body::cast(tree.root()).filter(|_| !is_past_limit), function) {
        (None, _) => whole(StatementKind::Missing(Block::new())),
        (Some(root), Some(function)) => checker.function(function, root),
        (Some(root), None) if matches!(key, BodyKey::State(_)) => {
            let mut block = Block::new();
            checker.statements(root.as_statements(), &mut block);
            block
        }
        (Some(root), None) => whole(StatementKind::Return(
            root.as_expression().map(|test| checker.condition(test).test),
        )),
    };
    let locals: SmallVec<[_; 16]> = checker.uses.iter().map(|uses| uses.declared).collect();
    let mut result = checker.finish(statements);
    if !result.typed.is_broken
        && class.is_checked(db)
        && let Some(root) = ast::Body::cast(tree.root())
    {
        lint_body(db, &result.typed, (root, text), &locals, &mut result.findings);
    }
    tree.recycle();
    result
}

const USUAL_LOCALS: usize = 12;

struct Checker<'db> {
    db: &'db dyn Db,
    class: Class,
    state: Option<Member>,
    is_static: bool,
    /// Whether this is a debugger's code, which may read and write what the class itself could not.
    is_privileged: bool,
    has_syntax_errors: bool,
    /// The words of text that could not be parsed, each with the offset where it is first seen. A
    /// later use of one is not reported as unknown.
    unparsed: FxHashMap<Name, u32>,
    operators: &'db Operators,
    text: &'db str,
    body: TypedBody,
    findings: Findings,
    references: Option<Vec<Reference>>,
    /// The place of the innermost expression that is being checked. New expressions get this span.
    here: Span,
    locals: FxHashMap<Name, LocalId>,
    uses: Vec<locals::Uses>,
    /// The position of each constant in the body's list, and the place of its name.
    constants: FxHashMap<Name, (u32, Span)>,
    /// This counts calls and writes. A statement that adds none has no effect.
    effects: u32,
    loop_depth: u32,
    switches: Vec<statements::OpenSwitch>,
    labels: labels::Labels,
}

impl<'db> Checker<'db> {
    fn new(
        db: &'db dyn Db,
        (class, operators): (Class, &'db Operators),
        state: Option<Member>,
        role: Role,
        text: &'db str,
        tree: &FlatTree,
    ) -> Self {
        db.context().activity.bodies_checked.add();
        let is_static =
            matches!(role, Role::Function { flags, .. } if flags.contains(FunctionFlags::STATIC));
        let this = if is_static { Element::Class(class) } else { Element::Object(class) };
        // Most bodies then never grow these lists.
        let (mut exprs, calls, arguments, locals) = SPARES.with(|spares| {
            (
                spares.exprs.take(2 + text.len() / 14),
                spares.calls.take(text.len() / 48),
                spares.arguments.take(text.len() / 24),
                spares.locals.take(USUAL_LOCALS),
            )
        });
        exprs.push(Expr { kind: ExprKind::This, ty: this.into(), span: Span::default() });
        let mut findings = Findings::default();
        findings.add_syntax(&tree.errors);
        let (constants, statements) = Default::default();

        let end = text.len().saturating_sub(1) as u32;
        Checker {
            db,
            class,
            state,
            is_static,
            is_privileged: false,
            has_syntax_errors: !tree.errors.is_empty(),
            unparsed: FxHashMap::default(),
            operators,
            text,
            body: TypedBody {
                class,
                role,
                is_broken: !tree.errors.is_empty(),
                locals,
                param_count: 0,
                constants,
                exprs,
                calls,
                arguments,
                statements,
                goto_targets: FxHashMap::default(),
                asserted: Vec::new(),
                code_start: end,
                end,
            },
            findings,
            references: None,
            here: Span::default(),
            locals: FxHashMap::with_capacity_and_hasher(USUAL_LOCALS, Default::default()),
            uses: Vec::with_capacity(USUAL_LOCALS),
            constants: FxHashMap::default(),
            effects: 0,
            loop_depth: 0,
            switches: Vec::new(),
            labels: labels::Labels::default(),
        }
    }

    fn function(&mut self, function: &Function, root: ast::Body) -> Block {
        self.body.is_broken |= function.is_broken();
        function.params.iter().for_each(|&param| self.add_local(param, None));
        self.body.param_count = function.params.len();
        let mut statements = Block::new();
        let with_defaults = (0..)
            .zip(&function.params)
            .filter(|(_, param)| param.flags.contains(VariableFlags::HAS_DEFAULT));
        for ((index, param), default) in with_defaults.zip(root.param_defaults()) {
            if let Some(node) = default.value() {
                let value = self.argument_value(node, None, function, param);
                let kind = StatementKind::DefaultValue { param: LocalId(index), value };
                statements.push(Statement { span: node.span(), kind });
            }
        }
        if let Some(block) = root.block() {
            self.with_locals(block, &mut statements);
            if !self.body.is_broken && !self.findings.has_errors() {
                self.report_unused_locals();
                self.report_missing_return(function, &statements);
            }
        }
        statements
    }

    fn finish(mut self, statements: Block) -> CheckResult {
        self.resolve_gotos();
        let references = self.take_references();
        let is_broken = self.body.is_broken || self.findings.has_errors();
        let typed = TypedBody { statements, is_broken, ..self.body };
        CheckResult { typed, findings: self.findings, references }
    }

    fn report(&mut self, code: Code, span: Span, message: impl Into<String>) -> &mut Finding {
        self.findings.add(code, span, message)
    }

    /// Stands in for an expression whose mistake has been reported, here or at a declaration.
    fn missing(&mut self) -> ExprId {
        self.add(ExprKind::Missing, Type::ERROR)
    }

    #[inline]
    fn add(&mut self, kind: ExprKind, ty: Type) -> ExprId {
        self.add_at(kind, ty, self.here)
    }

    #[inline]
    fn add_at(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        self.body.is_broken |= ty.is_error();
        self.body.exprs.push(Expr { kind, ty, span });
        ExprId(self.body.exprs.len() as u32 - 1)
    }

    /// Runs `check` with `span` as the place of the expressions that it adds.
    #[inline]
    fn at<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.here, span);
        let result = check(self);
        self.here = outer;
        result
    }

    fn add_call(&mut self, call: Call) -> CallId {
        self.body.calls.push(call);
        CallId(self.body.calls.len() as u32 - 1)
    }

    fn literal(&mut self, literal: Literal) -> ExprId {
        let ty = self.type_of_literal(&literal);
        self.add(ExprKind::Literal(literal), ty)
    }

    /// Gives a literal the name by which the source refers to it.
    fn named_constant(&mut self, source: ConstantSource, through: ExprId, value: ExprId) -> ExprId {
        self.add(ExprKind::Constant { source, through, value }, self.ty(value))
    }

    #[inline]
    fn ty(&self, expr: ExprId) -> Type {
        self.body[expr].ty
    }

    fn show(&self, ty: Type) -> String {
        ty.show(self.db)
    }
}
