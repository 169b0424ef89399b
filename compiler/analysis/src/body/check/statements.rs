//! Statements other than loops.

use quern_syntax::parser::Fixity;
use quern_text::Ident;

use super::expressions::Expect;
use super::*;
use crate::members::state_has_label;

pub(super) struct Switch {
    subject: Type,
    cases: Vec<ExprId>,
    default: Option<Span>,
}

impl Checker<'_> {
    /// A statement, or the statements between braces.
    pub(super) fn block(&mut self, node: Node) -> Block {
        let mut block = Block::new();
        self.statement(node, &mut block);
        block
    }

    pub(super) fn optional_block(&mut self, node: Option<Node>) -> Block {
        node.map_or_else(Block::new, |node| self.block(node))
    }

    pub(super) fn statement(&mut self, node: Node, block: &mut Block) {
        let kind = match node.kind {
            Kind::Block | Kind::Body => {
                return node.parts().for_each(|node| self.statement(node, block));
            }
            Kind::Local => return self.late_locals(node),
            Kind::Const => return self.declare_constant(node),
            Kind::Empty | Kind::Omitted => return,
            Kind::Assignment => self.assignment(node),
            Kind::Evaluation => self.evaluation(node),
            Kind::If => Some(self.if_statement(node)),
            Kind::For => self.for_loop(node, block),
            Kind::While => self.while_loop(node),
            Kind::Do => Some(self.do_loop(node)),
            Kind::Foreach => self.foreach_loop(node),
            Kind::Switch => self.switch(node),
            Kind::Case | Kind::DefaultCase => self.case(node),
            Kind::Break | Kind::Continue => self.leave(node),
            Kind::Return => self.return_statement(node),
            Kind::Label => self.label(node),
            Kind::Goto => self.goto(node),
            Kind::Stop if self.body.role == Role::StateCode => Some(StatementKind::Stop),
            Kind::Stop => {
                self.report(Code::Misplaced, node.span, "`stop` belongs in state code")
                    .help("a function ends with `return`");
                None
            }
            Kind::Assert => {
                node.parts().next().map(|test| StatementKind::Assert(self.condition(test).test))
            }
            _ => None,
        };
        match kind {
            Some(kind) => block.push(Statement { offset: node.span.start, kind }),
            None => self.is_broken = true,
        }
    }

    fn assignment(&mut self, node: Node) -> Option<StatementKind> {
        let mut parts = node.parts();
        let (left, right) = (parts.next()?, parts.next()?);
        let mut target = self.expr(left, Expect::Nothing);
        if !self.overwrite(target, left.span) {
            target = self.error();
        }
        let value = self.expr_as(right, self.ty(target), self.declaration_of(target));
        Some(StatementKind::Assign { target, value })
    }

    fn evaluation(&mut self, node: Node) -> Option<StatementKind> {
        let (node, effects, findings) = (node.parts().next()?, self.effects, self.findings.0.len());
        let expr = self.expr(node, Expect::Nothing);
        let ty = self.ty(expr);
        if ty.is_error() || self.findings.0.len() > findings || self.has_syntax_errors {
            return Some(StatementKind::Evaluate(expr));
        }
        let is_comparison = node.kind == Kind::Chain
            && node.all(Kind::Operator).any(|operator| operator.text() == "==");
        if is_comparison && ty == Type::BOOL {
            self.report(
                Code::UnusedComparison,
                node.span,
                "the result of this comparison is thrown away",
            )
            .help("to assign, write `=`");
        } else if ty.element == Element::Function {
            self.report(Code::NoEffect, node.span, "this names a function without calling it")
                .help("add `()`");
        } else if self.effects == effects {
            self.report(Code::NoEffect, node.span, "this expression has no effect")
                .help("assign its value to something, or remove it");
        }
        Some(StatementKind::Evaluate(expr))
    }

    pub(super) fn condition(&mut self, node: Node) -> Condition {
        Condition { offset: node.span.start, test: self.expr_as(node, Type::BOOL, None) }
    }

    fn if_statement(&mut self, node: Node) -> StatementKind {
        let (mut parts, mut arms) = (node.parts(), Vec::with_capacity(1));
        loop {
            match (parts.next(), parts.next()) {
                (Some(test), Some(then)) => arms.push((self.condition(test), self.block(then))),
                (otherwise, _) => {
                    return StatementKind::If { arms, otherwise: self.optional_block(otherwise) };
                }
            }
        }
    }

    fn switch(&mut self, node: Node) -> Option<StatementKind> {
        let mut parts = node.parts();
        let subject_node = parts.next()?;
        let mut subject = self.expr(subject_node, Expect::Nothing);
        let ty = self.ty(subject);
        if matches!(
            ty.scalar(),
            None | Some(Element::Void | Element::Function | Element::None | Element::Opaque)
        ) {
            self.report(
                Code::TypeMismatch,
                subject_node.span,
                format!("a `switch` cannot test `{}`", self.show(ty)),
            );
            subject = self.error();
        }
        self.switches.push(Switch { subject: self.ty(subject), cases: Vec::new(), default: None });
        let body = self.optional_block(parts.next());
        let Switch { cases, default, .. } = self.switches.pop()?;
        Some(StatementKind::Switch { subject, cases, has_default: default.is_some(), body })
    }

    fn case(&mut self, node: Node) -> Option<StatementKind> {
        let Some(&Switch { subject, default, .. }) = self.switches.last() else {
            // No word is reserved, so out here this is a label like any other.
            if node.kind == Kind::DefaultCase {
                return Some(StatementKind::Label(quern_text::known::DEFAULT.known()));
            }
            if !self.has_syntax_errors {
                self.report(Code::Misplaced, node.span, "this label is not inside a `switch`");
            }
            return None;
        };
        if node.kind == Kind::DefaultCase {
            if let Some(first) = default {
                self.report(Code::Duplicate, node.span, "this `switch` has two `default` labels")
                    .related(first, "the first is here");
            }
            self.switches.last_mut()?.default = Some(node.span);
            return Some(StatementKind::Case(None));
        }
        let test = self.case_test(node.parts().next()?, subject);
        let cases = &mut self.switches.last_mut()?.cases;
        cases.push(test);
        Some(StatementKind::Case(Some(cases.len() as u32 - 1)))
    }

    fn case_test(&mut self, node: Node, subject: Type) -> ExprId {
        let (left, value) =
            (self.add(ExprKind::Current, subject), self.expr(node, Expect::Type(subject)));
        let right = match (subject.scalar(), self.ty(value).scalar()) {
            (Some(Element::Object(_)), Some(Element::Object(_)))
            | (Some(Element::Class(_)), Some(Element::Class(_))) => value,
            (Some(Element::Enum(_)), Some(Element::Byte | Element::Enum(_))) => value,
            _ => self.coerce(value, subject, node.span, None),
        };
        // Strings match whatever their letter case.
        if subject == Type::STRING && self.operators.get(Name::new("~="), Fixity::Binary).is_some()
        {
            return self.operator(
                Ident::new("~="),
                Fixity::Binary,
                node.span,
                &[(left, node.span), (right, node.span)],
            );
        }
        self.add(ExprKind::Equal { left, right, is_negated: false }, Type::BOOL)
    }

    fn leave(&mut self, node: Node) -> Option<StatementKind> {
        let message = match node.kind {
            Kind::Break if self.loops > 0 || !self.switches.is_empty() => {
                return Some(StatementKind::Break);
            }
            Kind::Continue if self.loops > 0 => return Some(StatementKind::Continue),
            _ if self.has_syntax_errors => return None,
            Kind::Break => "this `break` is not inside a loop or a `switch`",
            _ => "this `continue` is not inside a loop",
        };
        self.report(Code::Misplaced, node.span, message);
        None
    }

    fn return_statement(&mut self, node: Node) -> Option<StatementKind> {
        let Role::Function { name, result, .. } = self.body.role else {
            self.report(Code::BadReturn, node.span, "state code cannot `return`")
                .help("end it with `stop;`");
            return None;
        };
        let declaration = (!self.is_privileged).then(|| name.declaration());
        match node.parts().next() {
            Some(value) if result != Type::VOID => {
                return Some(StatementKind::Return(Some(self.expr_as(value, result, declaration))));
            }
            None if result == Type::VOID => return Some(StatementKind::Return(None)),
            None if result.is_error() => {}
            Some(value) => {
                let expr = self.expr(value, Expect::Nothing);
                let help = format!(
                    "remove the value, or declare a result: `function {} {}`",
                    self.show(self.ty(expr)),
                    name.name
                );
                if !self.ty(expr).is_error() {
                    let finding = self.report(
                        Code::BadReturn,
                        value.span,
                        format!("`{}` has no result to return", name.name),
                    );
                    finding
                        .help(help)
                        .related
                        .extend(declaration.map(|at| (at, "it is declared here".to_owned())));
                }
            }
            None => {
                self.report(
                    Code::BadReturn,
                    node.span,
                    format!("this `return` needs a value of type `{}`", self.show(result)),
                )
                .related(name.declaration(), "the result is declared here");
            }
        }
        None
    }

    fn label(&mut self, node: Node) -> Option<StatementKind> {
        let name = node.child(Kind::Ident)?;
        if let Some(first) = self.labels.insert(name.name(), name.span) {
            self.report(
                Code::Duplicate,
                name.span,
                format!("the label `{}` is declared twice", name.text()),
            )
            .related(first, "it is first declared here");
        }
        Some(StatementKind::Label(name.ident()))
    }

    fn goto(&mut self, node: Node) -> Option<StatementKind> {
        let target = super::expressions::without_brackets(node.parts().next()?);
        if let Some(state) = self.state.filter(|_| self.body.role == Role::StateCode) {
            let label = match target.kind {
                Kind::Ident if state_has_label(self.db, state, target.name()) => {
                    self.literal(Literal::Name(target.ident()))
                }
                _ => self.expr_as(target, Type::NAME, None),
            };
            return Some(StatementKind::GotoStateLabel(label));
        }
        let label = match target.kind {
            Kind::Ident => target.ident(),
            Kind::Name => Ident::new(target.quoted()),
            _ => {
                self.report(
                    Code::UnknownLabel,
                    target.span,
                    "in a function, `goto` takes the name of a label",
                );
                return None;
            }
        };
        self.gotos.push((label, target.span));
        Some(StatementKind::Goto(label.name))
    }
}
