//! Views of bodies and statements.

use super::*;

/// Any statement. [`Statement::form`] says which.
#[derive(Clone, Copy)]
pub struct Statement<'a>(Element<'a>);

#[derive(Clone, Copy)]
pub enum StatementForm<'a> {
    Block(Block<'a>),
    Locals(Variables<'a>),
    Const(Const<'a>),
    /// A lone `;`, or a part of a `for` that is left out.
    Empty,
    Assignment(Assignment<'a>),
    /// An expression that is evaluated for what it does.
    Evaluation(Option<Expr<'a>>),
    If(If<'a>),
    For(For<'a>),
    While(Headed<'a>),
    Do(Do<'a>),
    Foreach(Headed<'a>),
    Switch(Headed<'a>),
    Case(Option<Expr<'a>>),
    DefaultCase,
    Break,
    Continue,
    Return(Option<Expr<'a>>),
    Label(Option<Word<'a>>),
    Goto(Option<Expr<'a>>),
    Stop,
    Assert(Option<Expr<'a>>),
    Unparsed(Unparsed<'a>),
}

views! {
    /// The root of a body's tree.
    Body: Kind::Body,
    /// Statements between braces, or all the statements of state code.
    Block: Kind::Block | Kind::Body,
    /// `Target = Value;`
    Assignment: Kind::Assignment,
    /// A whole chain of `if`, `else if` and `else`.
    If: Kind::If,
    For: Kind::For,
    /// `do Body until (Condition);`
    Do: Kind::Do,
    /// A `while`, `foreach` or `switch`: an expression, and then a body.
    Headed: Kind::While | Kind::Foreach | Kind::Switch,
}

fn statements<'a>(node: Element<'a>) -> impl Iterator<Item = Statement<'a>> {
    node.parts().map(Statement)
}

impl<'a> Statement<'a> {
    #[inline]
    pub fn span(self) -> Span {
        self.0.span
    }

    #[inline]
    pub fn syntax(self) -> Element<'a> {
        self.0
    }

    // Inlined, this works out only the forms that its caller looks at.
    #[inline(always)]
    pub fn form(self) -> StatementForm<'a> {
        let element = self.0;
        let operand = || Operands::of(element).next();
        match element.kind {
            Kind::Block => StatementForm::Block(Block(element)),
            Kind::Local => StatementForm::Locals(Variables(element)),
            Kind::Const => StatementForm::Const(Const(element)),
            Kind::Empty | Kind::Omitted => StatementForm::Empty,
            Kind::Assignment => StatementForm::Assignment(Assignment(element)),
            Kind::Evaluation => StatementForm::Evaluation(operand()),
            Kind::If => StatementForm::If(If(element)),
            Kind::For => StatementForm::For(For(element)),
            Kind::While => StatementForm::While(Headed(element)),
            Kind::Do => StatementForm::Do(Do(element)),
            Kind::Foreach => StatementForm::Foreach(Headed(element)),
            Kind::Switch => StatementForm::Switch(Headed(element)),
            Kind::Case => StatementForm::Case(operand()),
            Kind::DefaultCase => StatementForm::DefaultCase,
            Kind::Break => StatementForm::Break,
            Kind::Continue => StatementForm::Continue,
            Kind::Return => StatementForm::Return(operand()),
            Kind::Label => StatementForm::Label(child(element)),
            Kind::Goto => StatementForm::Goto(operand()),
            Kind::Stop => StatementForm::Stop,
            Kind::Assert => StatementForm::Assert(operand()),
            _ => StatementForm::Unparsed(Unparsed(element)),
        }
    }
}

impl<'a> Body<'a> {
    /// The default values of a function's parameters, in their order.
    pub fn param_defaults(self) -> impl Iterator<Item = ParamDefault<'a>> {
        children(self.0)
    }

    /// The braces of a function.
    pub fn block(self) -> Option<Block<'a>> {
        child(self.0)
    }

    /// The content of a body that was parsed as statements.
    pub fn as_statements(self) -> Block<'a> {
        Block(self.0)
    }

    /// The content of a body that was parsed as an expression.
    pub fn as_expression(self) -> Option<Expr<'a>> {
        Operands::of(self.0).next()
    }
}

impl<'a> Block<'a> {
    #[inline]
    pub fn statements(self) -> impl Iterator<Item = Statement<'a>> {
        statements(self.0)
    }

    /// The places of all that the parser skipped or could not read, directly in this block.
    pub fn unparsed(self) -> impl Iterator<Item = Span> {
        let skipped =
            self.0.children().filter(|child| matches!(child.kind, Kind::Keyword | Kind::Error));
        skipped.map(|child| child.span)
    }
}

impl<'a> Assignment<'a> {
    #[inline]
    pub fn target(self) -> Option<Expr<'a>> {
        Operands::of(self.0).next()
    }

    #[inline]
    pub fn value(self) -> Option<Expr<'a>> {
        Operands::of(self.0).nth(1)
    }
}

/// One part of an `if` statement.
#[derive(Clone, Copy)]
pub enum IfPart<'a> {
    /// `if` or `else if`, with its condition and its body.
    Arm(Expr<'a>, Statement<'a>),
    Else(Statement<'a>),
}

impl<'a> If<'a> {
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = IfPart<'a>> {
        let mut rest = statements(self.0);
        std::iter::from_fn(move || {
            let first = rest.next()?;
            Some(rest.next().map_or(IfPart::Else(first), |body| IfPart::Arm(Expr(first.0), body)))
        })
    }
}

impl<'a> For<'a> {
    pub fn start(self) -> Option<Statement<'a>> {
        statements(self.0).next()
    }

    pub fn condition(self) -> Option<Expr<'a>> {
        Operands::of(self.0).nth(1).filter(|test| !test.is_omitted())
    }

    pub fn step(self) -> Option<Statement<'a>> {
        statements(self.0).nth(2)
    }

    pub fn body(self) -> Option<Statement<'a>> {
        statements(self.0).nth(3)
    }
}

impl<'a> Do<'a> {
    pub fn body(self) -> Option<Statement<'a>> {
        statements(self.0).next()
    }

    pub fn until(self) -> Option<Expr<'a>> {
        Operands::of(self.0).nth(1)
    }
}

impl<'a> Headed<'a> {
    /// The condition of a `while`, the call of a `foreach` or the subject of a `switch`.
    pub fn head(self) -> Option<Expr<'a>> {
        Operands::of(self.0).next()
    }

    pub fn body(self) -> Option<Statement<'a>> {
        statements(self.0).nth(1)
    }
}
