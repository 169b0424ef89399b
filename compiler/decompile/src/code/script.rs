//! The statements of a script as a list of steps, whose jumps lead to positions in that list.
//!
//! The tokens that the compiler adds by itself are left out, so each step is something that was written.

use quern_text::Ident;
use quern_upk::fields::NO_OFFSET;
use rustc_hash::FxHashSet;

use super::*;

#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// Anything that leads on to the next step, and `return`.
    Plain(&'a Expr),
    Jump(usize),
    JumpIfNot(&'a Expr, usize),
    Switch(&'a Expr),
    /// A `case` with its value and the position of the next label.
    Case(&'a Expr, usize),
    Default,
    /// The head of a `foreach`, and the position of its [`Step::LoopExit`].
    Foreach(&'a Expr, usize),
    /// The end of one round of a `foreach`.
    NextRound,
    LoopExit,
}

pub struct Script<'a> {
    pub steps: Vec<Step<'a>>,
    /// The labels of a state with their positions, in the order of the source.
    pub labels: Vec<(usize, Ident)>,
}

impl Step<'_> {
    pub fn target(self) -> Option<usize> {
        match self {
            Step::Jump(target)
            | Step::JumpIfNot(_, target)
            | Step::Case(_, target)
            | Step::Foreach(_, target) => Some(target),
            _ => None,
        }
    }
}

fn target(expr: &Expr) -> Option<u32> {
    expr.operands
        .iter()
        .find_map(|it| if let &Operand::Target(offset) = it { Some(offset.into()) } else { None })
}

impl<'a> Script<'a> {
    /// `last` is the token that the compiler ends every such script with.
    pub fn new(statements: &'a [Expr], last: Token) -> Result<Script<'a>> {
        use Token::*;
        // In a debug build a jump may lead to the mark that ends the statement before.
        const DEBUG_MARK_BYTES: u32 = 14;
        let is_debug_build = statements.iter().any(|it| token(it) == Some(DebugInfo));
        let is_start = |offset| {
            let starts_at = |at| statements.binary_search_by_key(&at, |it| it.offset).is_ok();
            starts_at(offset) || is_debug_build && starts_at(offset + DEBUG_MARK_BYTES)
        };
        let mut targets = statements.iter().filter_map(target);
        if !targets.all(|offset| offset == u32::from(NO_OFFSET) || is_start(offset)) {
            return fail("a jump leads into the middle of a statement");
        }
        let heads =
            statements.iter().filter(|it| matches!(token(it), Some(Iterator | DynIterator)));
        let significant = |offset: u32| {
            let mut from_there =
                statements[statements.partition_point(|it| it.offset < offset)..].iter();
            from_there.find(|it| token(it) != Some(DebugInfo)).map(|it| it.offset)
        };
        let exits: FxHashSet<u32> = heads.filter_map(|head| significant(target(head)?)).collect();
        let is_written = |expr: &&Expr| match token(expr) {
            Some(
                DebugInfo | Nothing | DefaultParm | NativeParm | EatReturnValue | LabelTable
                | EndOfScript,
            ) => false,
            // A `return` first leaves the loops around it.
            Some(IteratorPop) => exits.contains(&expr.offset),
            _ => true,
        };
        let mut written: Vec<&Expr> = statements.iter().filter(is_written).collect();
        let is_added = |expr: &Expr| {
            token(expr) == Some(last)
                && arguments(expr).all(|it| matches!(token(it), Some(Nothing | ReturnNothing)))
        };
        written.pop_if(|expr| is_added(expr));
        let position = |offset: u32| written.partition_point(|it| it.offset < offset);
        let step = |&expr: &&'a Expr| {
            let (to, value) = (target(expr), || operands(expr).map(|[value]| value));
            Ok(match (token(expr), to.map(position)) {
                (Some(Jump), Some(to)) => Step::Jump(to),
                (Some(JumpIfNot), Some(to)) => Step::JumpIfNot(value()?, to),
                (Some(Switch), _) => Step::Switch(value()?),
                (Some(Case), _) if to == Some(NO_OFFSET.into()) => Step::Default,
                (Some(Case), Some(next)) => Step::Case(value()?, next),
                (Some(Iterator | DynIterator), Some(exit)) => Step::Foreach(expr, exit),
                (Some(IteratorNext), _) => Step::NextRound,
                (Some(IteratorPop), _) => Step::LoopExit,
                _ => Step::Plain(expr),
            })
        };
        let entries = statements
            .iter()
            .filter(|it| token(it) == Some(LabelTable))
            .flat_map(|table| table.operands.iter().rev());
        let labels = entries.filter_map(|it| {
            if let &Operand::Label(name, offset) = it {
                Some((position(offset), name))
            } else {
                None
            }
        });
        Ok(Script {
            labels: labels.collect(),
            steps: written.iter().map(step).collect::<Result<_>>()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_debug_build_may_jump_to_the_mark_before_a_statement() {
        let statement =
            |offset, token, operands| Expr { offset, operation: Operation::Token(token), operands };
        let leads_astray = |first| {
            let statements = [
                statement(0, first, Vec::new()),
                statement(14, Token::Jump, vec![Operand::Target(26)]),
                statement(40, Token::Stop, Vec::new()),
                statement(41, Token::EndOfScript, Vec::new()),
            ];
            Script::new(&statements, Token::Stop).is_err()
        };
        assert_eq!([Token::Nothing, Token::DebugInfo].map(leads_astray), [true, false]);
    }
}
