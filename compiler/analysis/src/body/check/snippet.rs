//! Checks code that no file holds, such as what is typed at a debugger or a REPL.

use quern_syntax::lexer::lex;

use super::expressions::Expect;
use super::*;
use crate::classes::core;
use crate::signatures::{FunctionId, Variable};

pub struct Snippet<'a> {
    pub class: Class,
    pub state: Option<Ident>,
    pub is_static: bool,
    /// These variables become `out` parameters, as do the locals that the text declares.
    pub variables: &'a [(Ident, Type)],
    /// An expression, whose value is then the result, or statements.
    pub text: &'a str,
}

/// Gives the typed body, its findings, and the text that their spans count in.
pub fn check_snippet(db: &dyn Db, snippet: &Snippet) -> (TypedBody, Findings, String) {
    let class = snippet.class;
    let expand = |file| crate::source::expand_text(db, file, snippet.text);
    let expanded = class.file(db).map_or_else(|| snippet.text.to_owned(), expand);
    let bare = expanded.trim_end();
    let operators = operators(db, class);
    let mut tree = parse(db, operators, bare, BodyForm::Expression);
    let first_word = lex(bare).spans[0].of(bare).to_ascii_lowercase();
    let is_expression =
        tree.errors.is_empty() && !matches!(&*first_word, "assert" | "return" | "goto");
    let text = if is_expression || bare.ends_with([';', '}']) {
        bare.to_owned()
    } else {
        format!("{bare};")
    };
    if !is_expression {
        tree = parse(db, operators, &text, BodyForm::Statements);
    }
    let id = FunctionId { class, state: None, name: Ident::new("Snippet"), overload: None };
    let flags = if snippet.is_static { FunctionFlags::STATIC } else { FunctionFlags::empty() };
    let state = snippet.state.and_then(|state| crate::members::find_state(db, class, state.name));
    let mut checker = Checker::new(
        db,
        (class, operators),
        state,
        Role::Function { id, flags, result: Type::VOID },
        &text,
        &tree,
    );
    checker.is_privileged = true;
    for &(name, ty) in snippet.variables {
        checker.add_local(Variable { name, ty, flags: VariableFlags::OUT }, None);
    }
    let mut statements = Block::new();
    let root = ast::Body::cast(tree.root()).expect("the parser wraps a body in its node");
    match root.as_expression().filter(|_| is_expression) {
        Some(node) => {
            let value = checker.shown_value(node);
            let result = checker.ty(value);
            checker.body.role = Role::Function { id, flags, result };
            let kind = if result == Type::VOID {
                StatementKind::Evaluate(value)
            } else {
                StatementKind::Return(Some(value))
            };
            statements.push(Statement { span: (0..text.len()).into(), kind });
        }
        None => checker.with_locals(root.as_statements(), &mut statements),
    }
    checker.body.locals.iter_mut().for_each(|local| local.flags = VariableFlags::OUT);
    checker.body.param_count = checker.body.locals.len();
    let CheckResult { typed, findings, .. } = checker.finish(statements);
    (typed, findings, text)
}

impl Checker<'_> {
    /// Gives `none` and a bare function a type that a variable can have.
    fn shown_value(&mut self, node: ast::Expr) -> ExprId {
        let value = self.expr(node, Expect::Nothing);
        match self.ty(value).element {
            Element::None => {
                let relabel =
                    ExprKind::Convert { value, kind: ConversionKind::Relabel, is_written: false };
                self.add_at(relabel, Element::Object(core(self.db).object).into(), node.span())
            }
            Element::Function => self.cast_if_possible(value, Type::STRING).unwrap_or(value),
            _ => value,
        }
    }
}
