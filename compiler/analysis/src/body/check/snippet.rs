//! Code that no file holds: what is typed at a debugger or a REPL.

use quern_text::Ident;

use super::expressions::Expect;
use super::*;
use crate::classes::core;
use crate::signatures::{FunctionName, Variable};

pub struct Snippet<'a> {
    pub class: Class,
    pub state: Option<Ident>,
    pub is_static: bool,
    /// They become `out` parameters, as do the locals that the text declares.
    pub variables: &'a [(Ident, Type)],
    /// An expression, whose value is then the result, or statements.
    pub text: &'a str,
}

/// Also gives the text that offsets and spans count in.
pub fn check_snippet(db: &dyn Db, snippet: &Snippet) -> (Option<TypedBody>, Findings, String) {
    let class = snippet.class;
    let expanded = crate::source::expand_text(db, class, snippet.text);
    let bare = expanded.trim_end();
    let mut tree = parse(db, class, bare, BodyForm::Expression);
    let words = tree
        .root()
        .parts()
        .next()
        .map(|node| node.children().next().unwrap_or(node).text().to_ascii_lowercase());
    let is_expression =
        tree.errors.is_empty() && !matches!(words.as_deref(), Some("assert" | "return" | "goto"));
    let text = if is_expression || bare.ends_with([';', '}']) {
        bare.to_owned()
    } else {
        format!("{bare};")
    };
    if !is_expression {
        tree = parse(db, class, &text, BodyForm::Statements);
    }
    let name = FunctionName { class, state: None, name: Ident::new("Snippet") };
    let flags = if snippet.is_static { Flags::STATIC } else { Flags::empty() };
    let state = snippet.state.and_then(|state| crate::members::find_state(db, class, state.name));
    let mut checker = Checker::new(
        db,
        class,
        state,
        Role::Function { name, flags, result: Type::VOID },
        &text,
        &tree,
    );
    checker.is_privileged = true;
    for &(name, ty) in snippet.variables {
        checker.add_local(Variable { name, ty, flags: Flags::OUT }, None);
    }
    let mut statements = Block::new();
    match tree.root().parts().next().filter(|_| is_expression) {
        Some(node) => {
            let value = checker.shown_value(node);
            let result = checker.ty(value);
            checker.body.role = Role::Function { name, flags, result };
            let kind = if result == Type::VOID {
                StatementKind::Evaluate(value)
            } else {
                StatementKind::Return(Some(value))
            };
            statements.push(Statement { offset: 0, kind });
        }
        None => checker.with_locals(tree.root(), &mut statements),
    }
    checker.body.locals.iter_mut().for_each(|local| local.flags = Flags::OUT);
    checker.body.param_count = checker.body.locals.len();
    let (typed, findings) = checker.finish(statements);
    (typed, findings, text)
}

impl Checker<'_> {
    /// Gives `none` and a bare function a type that a variable can have.
    fn shown_value(&mut self, node: Node) -> ExprId {
        let value = self.expr(node, Expect::Nothing);
        match self.ty(value).element {
            Element::None => {
                self.add(ExprKind::Retype(value), Element::Object(core(self.db).object).into())
            }
            Element::Function => self.cast_if_possible(value, Type::STRING).unwrap_or(value),
            _ => value,
        }
    }
}
