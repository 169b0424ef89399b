//! Expressions. Scripts declare the precedence of their operators, which the parser does not know,
//! so binary operators stay in a flat row.

use quern_text::known;

use super::{Builder, Fixity, Mark, Parser};
use crate::{Kind, limits};

/// Where a row of members, indices and calls ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PostfixEnd {
    AfterLastPart,
    /// The header of a `foreach` ends at the first call that no member or index follows, because
    /// the body of the loop may start with a bracket.
    AfterCall,
}

fn starts_operand(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Ident | Kind::Number | Kind::String | Kind::Name | Kind::OpenParen | Kind::Operator
    )
}

impl<B: Builder> Parser<'_, B> {
    /// Parses an expression that is not a part of another.
    pub(super) fn whole_expression(&mut self) {
        self.operators = 0;
        self.expression();
    }

    /// `A + B * C ? D : E`
    fn expression(&mut self) {
        let mark = self.mark();
        if self.descend() {
            self.chain(mark);
        }
        if !self.lost && self.eat(Kind::Question) {
            self.expression();
            if !self.lost && self.expect(Kind::Colon, "`:`") {
                self.expression();
            }
            self.wrap(mark, Kind::Conditional);
        }
        self.depth -= 1;
    }

    fn chain(&mut self, mark: Mark) {
        self.operand();
        let mut is_chain = false;
        while !self.lost && (self.kind() == Kind::Operator || self.at_word_operator(Fixity::Binary))
        {
            is_chain = true;
            self.operators += 1;
            if self.operators > limits::OPERATORS {
                self.give_up(format_args!(
                    "this expression has more than {} operators",
                    limits::OPERATORS
                ));
                break;
            }
            let operator = self.span();
            self.bump_as(Kind::Operator);
            if self.kind() == Kind::Equals && self.span().start == operator.end {
                let symbol = operator.of(self.text);
                if let Some(error) = self
                    .report(operator.to(self.span()), format!("there is no `{symbol}=` operator"))
                {
                    error.help(format!("write `A = A {symbol} B`"));
                }
                self.lost = true;
            }
            self.operand();
        }
        if is_chain {
            self.wrap(mark, Kind::Chain);
        }
    }

    fn at_word_operator(&self, fixity: Fixity) -> bool {
        self.kind() == Kind::Ident && (self.is_operator)(self.word_at(0), fixity)
    }

    /// `-A++`
    fn operand(&mut self) {
        let mark = self.mark();
        let before_value = matches!(self.kind_at(1), Kind::Ident | Kind::Number | Kind::String);
        if self.kind() == Kind::Operator || before_value && self.at_word_operator(Fixity::Prefix) {
            if !matches!(self.text_at(0), "-" | "+" | "!" | "~" | "++" | "--")
                && !(self.is_operator)(self.word_at(0), Fixity::Prefix)
            {
                self.expected("a value");
                return self.wrap(mark, Kind::Error);
            }
            self.bump_as(Kind::Operator);
            if self.descend() {
                self.operand();
            }
            self.depth -= 1;
            return self.wrap(mark, Kind::Prefix);
        }
        self.postfix_expression(PostfixEnd::AfterLastPart);
        let depth = self.depth;
        while !self.lost && self.at_postfix_operator() && self.descend() {
            self.bump_as(Kind::Operator);
            self.wrap(mark, Kind::Postfix);
        }
        self.depth = depth;
    }

    fn at_postfix_operator(&self) -> bool {
        match self.kind() {
            // At the start of a line and before a name, `++` belongs to the next statement.
            Kind::Operator if matches!(self.text_at(0), "++" | "--") => {
                self.kind_at(1) != Kind::Ident || !self.starts_line(0)
            }
            Kind::Operator | Kind::Ident => {
                !starts_operand(self.kind_at(1))
                    && (self.is_operator)(self.word_at(0), Fixity::Postfix)
            }
            _ => false,
        }
    }

    /// `A.B[I].F(X)`.
    pub(super) fn postfix_expression(&mut self, end: PostfixEnd) {
        let (mark, depth) = (self.mark(), self.depth);
        self.primary(mark);
        while !self.lost
            && matches!(self.kind(), Kind::Dot | Kind::OpenBracket | Kind::OpenParen)
            && self.descend()
        {
            if self.eat(Kind::Dot) {
                self.expect(Kind::Ident, "the name of a member");
                self.wrap(mark, Kind::Member);
                if self.eat(Kind::Name) {
                    self.wrap(mark, Kind::ObjectLiteral);
                }
            } else if self.eat(Kind::OpenBracket) {
                self.expression();
                self.close(Kind::CloseBracket, "`]`");
                self.wrap(mark, Kind::Index);
            } else {
                self.arguments();
                self.wrap(mark, Kind::Call);
                if end == PostfixEnd::AfterCall
                    && !matches!(self.kind(), Kind::Dot | Kind::OpenBracket)
                {
                    break;
                }
            }
        }
        self.depth = depth;
    }

    #[inline(always)]
    fn close(&mut self, kind: Kind, what: &str) {
        if !self.lost {
            self.expect(kind, what);
        }
    }

    /// `(A,, C)`
    fn arguments(&mut self) {
        if self.kind() == Kind::OpenParen {
            self.punctuation()
        } else {
            self.bump()
        }
        if self.eat(Kind::CloseParen) {
            return;
        }
        loop {
            match self.kind() {
                Kind::Comma | Kind::CloseParen => self.empty_node(Kind::Omitted),
                _ => self.expression(),
            }
            if self.lost || !self.eat(Kind::Comma) {
                return self.close(Kind::CloseParen, "`,` or `)`");
            }
        }
    }

    fn primary(&mut self, mark: Mark) {
        match self.kind() {
            Kind::Ident if self.kind_at(1) == Kind::Name => {
                (0..2).for_each(|_| self.bump());
                self.wrap(mark, Kind::ObjectLiteral);
            }
            Kind::Ident
                if self.at_word(known::NEW)
                    && matches!(self.kind_at(1), Kind::Ident | Kind::OpenParen) =>
            {
                self.new_expression(mark)
            }
            Kind::Ident if self.at_class_cast() => {
                self.keyword();
                self.bump();
                self.path("the name of a class");
                self.bump();
                self.arguments();
                self.wrap(mark, Kind::ClassCast);
            }
            Kind::Ident | Kind::Number | Kind::String | Kind::Name => self.bump(),
            Kind::OpenParen => {
                self.punctuation();
                self.expression();
                self.close(Kind::CloseParen, "`)`");
                self.wrap(mark, Kind::Parenthesized);
            }
            _ => {
                self.expected("a value");
                self.wrap(mark, Kind::Error);
            }
        }
    }

    /// `class<Engine.Pawn>(`
    fn at_class_cast(&self) -> bool {
        if self.kind_at(1) != Kind::Operator
            || self.text_at(1) != "<"
            || !self.at_word(known::CLASS)
        {
            return false;
        }
        let close = if self.kind_at(3) == Kind::Dot { 5 } else { 3 };
        self.text_at(close) == ">" && self.kind_at(close + 1) == Kind::OpenParen
    }

    /// `new(Outer, "Name") class'Lamp' (Template)`. A template is parsed as a call of the class.
    fn new_expression(&mut self, mark: Mark) {
        self.keyword();
        if self.kind() == Kind::OpenParen {
            let arguments = self.mark();
            self.arguments();
            self.wrap(arguments, Kind::NewArguments);
        }
        if !self.lost && self.descend() {
            self.postfix_expression(PostfixEnd::AfterLastPart);
            self.depth -= 1;
        }
        self.wrap(mark, Kind::New);
    }
}
