//! Bodies and statements. A word is a keyword only where what follows it fits.

use quern_text::{Name, known};

use super::expressions::PostfixEnd;
use super::{BodyForm, Builder, Parser};
use crate::Kind;

impl<B: Builder> Parser<'_, B> {
    pub(super) fn body(&mut self, form: BodyForm) {
        match form {
            BodyForm::Function => self.function_body(),
            BodyForm::Statements => self.statements(),
            BodyForm::Expression => self.guarded(Self::whole_expression, |_| false),
        }
        if self.kind() != Kind::End {
            self.expected("nothing more");
            let mark = self.mark();
            while self.kind() != Kind::End {
                self.bump();
            }
            self.wrap(mark, Kind::Error);
        }
    }

    /// Parses the defaults of a function's parameters, and then its block. The rest of the parameter
    /// list is skipped, as the outline has it.
    fn function_body(&mut self) {
        while !matches!(self.kind(), Kind::OpenBrace | Kind::End) {
            if self.kind() == Kind::Equals {
                let mark = self.mark();
                self.bump();
                self.guarded(Self::whole_expression, |kind| {
                    matches!(kind, Kind::Comma | Kind::CloseParen)
                });
                self.wrap(mark, Kind::ParamDefault);
            } else {
                self.keyword();
            }
        }
        if self.kind() == Kind::OpenBrace {
            self.block();
        }
    }

    /// Parses a part of a statement. If that fails, the text up to a token that `stops` accepts
    /// becomes an error node.
    fn guarded(&mut self, part: fn(&mut Self), stops: fn(Kind) -> bool) {
        let (mark, start) = (self.mark(), self.at);
        part(self);
        if !self.lost && !stops(self.kind()) && self.kind() != Kind::End {
            self.expected(if stops(Kind::CloseParen) {
                "`)`"
            } else if stops(Kind::Semicolon) {
                "`;`"
            } else if stops(Kind::Colon) {
                "`:`"
            } else {
                "an operator"
            });
        }
        if self.lost {
            // Brackets that the part opened are still open.
            let mut open = self.tokens.kinds[start..self.at]
                .iter()
                .map(|&kind| bracket_depth(kind))
                .sum::<i32>();
            while !(self.kind() == Kind::End
                || self.kind().ends_statement()
                || open <= 0 && stops(self.kind())
                || self.at_statement_keyword())
            {
                open += bracket_depth(self.kind());
                self.bump();
            }
            self.wrap(mark, Kind::Error);
            self.lost = !stops(self.kind());
        }
    }

    fn at_statement_keyword(&self) -> bool {
        use known::*;
        self.starts_line(0)
            && matches!(
                self.word_at(0),
                IF | ELSE | FOR | WHILE | FOREACH | RETURN | LOCAL | CASE | BREAK | CONTINUE
            )
    }

    fn statements(&mut self) {
        while !matches!(self.kind(), Kind::CloseBrace | Kind::End) {
            self.statement();
        }
    }

    /// `{ S T }`. A missing `}` is not reported here, because the outline reports it.
    fn block(&mut self) {
        let mark = self.mark();
        self.punctuation();
        self.statements();
        self.eat(Kind::CloseBrace);
        self.wrap(mark, Kind::Block);
    }

    /// The body of an `if` or a loop. Shipped code has `if (C) }`, which leaves it empty.
    fn nested_statement(&mut self) {
        self.lost = false;
        if matches!(self.kind(), Kind::CloseBrace | Kind::End) {
            self.empty_node(Kind::Empty)
        } else {
            self.statement()
        }
    }

    fn statement(&mut self) {
        if self.descend() {
            self.statement_by_keyword();
        }
        self.depth -= 1;
        self.lost = false;
    }

    fn statement_by_keyword(&mut self) {
        let (mark, start) = (self.mark(), self.at);
        let next = self.kind_at(1);
        let is_variable = matches!(next, Kind::Equals | Kind::Dot | Kind::OpenBracket);
        let word = if is_variable { known::NONE } else { self.word_at(0) };
        let compound = match word {
            _ if self.kind() == Kind::OpenBrace => return self.block(),
            known::IF => Some(self.if_statement()),
            known::FOR if next == Kind::OpenParen => Some(self.for_statement()),
            known::WHILE => Some(self.headed(Kind::While)),
            known::SWITCH if self.at_switch() => Some(self.headed(Kind::Switch)),
            known::DO => Some(self.do_statement()),
            known::FOREACH => Some(self.foreach_statement()),
            known::CONST if next == Kind::Ident && self.kind_at(2) == Kind::Equals => {
                self.constant();
                return self.skip_statement(start);
            }
            known::STRUCT | known::ENUM
                if next == Kind::Ident
                    && (self.kind_at(2) == Kind::OpenBrace
                        || self.word_at(2) == known::EXTENDS) =>
            {
                Some(self.misplaced_type(word))
            }
            known::LOCAL if next == Kind::Ident => {
                self.variable(Kind::Local);
                return self.skip_statement(start);
            }
            _ => None,
        };
        let kind = compound.unwrap_or_else(|| {
            let kind = self.simple_statement(word);
            let kind = if self.lost { Kind::Error } else { kind };
            self.skip_statement(start);
            kind
        });
        self.wrap(mark, kind);
    }

    /// `struct S { var int A; };` where a statement belongs. It is reported once, and skipped.
    fn misplaced_type(&mut self, keyword: Name) -> Kind {
        let noun = if keyword == known::STRUCT { "a struct" } else { "an enum" };
        if let Some(error) =
            self.report(self.span(), format!("{noun} cannot be declared inside a function"))
        {
            error.help("move it to the top of the class, before the first function");
        }
        let mut depth = 0;
        while self.kind() != Kind::End
            && (depth > 0 || !matches!(self.kind(), Kind::CloseBrace | Kind::Semicolon))
        {
            let closes = self.kind() == Kind::CloseBrace;
            depth += i32::from(self.kind() == Kind::OpenBrace) - i32::from(closes);
            self.bump();
            if closes && depth == 0 {
                break;
            }
        }
        self.eat(Kind::Semicolon);
        Kind::Error
    }

    fn skip_statement(&mut self, start: usize) {
        if !self.lost {
            return;
        }
        while !(matches!(self.kind(), Kind::End | Kind::OpenBrace | Kind::CloseBrace)
            || self.at > start && self.at_statement_keyword())
        {
            // An unclosed string has taken the rest of its line, and the `;` with it.
            let ends = matches!(self.kind(), Kind::Semicolon | Kind::UnterminatedQuote);
            self.keyword();
            if ends && !matches!(self.kind(), Kind::Operator | Kind::CloseParen | Kind::Comma) {
                break;
            }
        }
    }

    /// Whether the token after this one starts a line with a keyword that no value can start with.
    fn next_line_starts_statement(&self) -> bool {
        use known::*;
        let is_keyword = match self.word_at(1) {
            IF | FOR | WHILE | SWITCH => self.kind_at(2) == Kind::OpenParen,
            ELSE | FOREACH => matches!(self.kind_at(2), Kind::Ident | Kind::OpenBrace),
            _ => false,
        };
        is_keyword && self.starts_line(1)
    }

    fn simple_statement(&mut self, word: Name) -> Kind {
        let next = self.kind_at(1);
        let kind = match word {
            _ if self.kind() == Kind::Semicolon => Kind::Empty,
            known::DEFAULT if next == Kind::Colon => {
                self.keyword();
                self.bump();
                return Kind::DefaultCase;
            }
            known::CASE => {
                self.keyword();
                self.guarded(Self::whole_expression, |kind| kind == Kind::Colon);
                self.eat(Kind::Colon);
                return Kind::Case;
            }
            _ if self.kind() == Kind::Ident && next == Kind::Colon => {
                (0..2).for_each(|_| self.bump());
                return Kind::Label;
            }
            known::BREAK => self.keyword_alone(Kind::Break),
            known::CONTINUE => self.keyword_alone(Kind::Continue),
            known::STOP if next == Kind::Semicolon => self.keyword_alone(Kind::Stop),
            known::RETURN if matches!(next, Kind::Semicolon | Kind::CloseBrace) => {
                self.keyword_alone(Kind::Return)
            }
            // The `;` is missing, and the next line starts a statement of its own.
            known::RETURN if self.next_line_starts_statement() => self.keyword_alone(Kind::Return),
            known::RETURN => self.keyword_and_value(Kind::Return),
            known::GOTO if next != Kind::Operator => self.keyword_and_value(Kind::Goto),
            known::ASSERT if next != Kind::Operator => self.keyword_and_value(Kind::Assert),
            known::ELSE => {
                if let Some(error) = self.report(self.span(), "this `else` has no `if`") {
                    error.help("look for a `;` or a second statement between the `if` and here");
                }
                self.keyword();
                return Kind::Error;
            }
            _ => self.effect(),
        };
        if !self.lost {
            self.semicolon();
        }
        kind
    }

    /// `break`
    fn keyword_alone(&mut self, kind: Kind) -> Kind {
        self.keyword();
        kind
    }

    /// `return A + B`
    fn keyword_and_value(&mut self, kind: Kind) -> Kind {
        self.keyword();
        self.whole_expression();
        kind
    }

    /// `A.B = C` or `F(X)`
    fn effect(&mut self) -> Kind {
        self.whole_expression();
        if self.lost || !self.eat(Kind::Equals) {
            return Kind::Evaluation;
        }
        self.whole_expression();
        Kind::Assignment
    }

    /// `(A < B)`
    fn condition(&mut self) {
        if self.kind() != Kind::OpenParen {
            self.expected("`(`");
            return self.guarded(|_| {}, |kind| kind == Kind::Semicolon);
        }
        self.punctuation();
        self.guarded(
            |parser| {
                parser.whole_expression();
                if parser.kind() == Kind::Equals {
                    if let Some(error) =
                        parser.report(parser.span(), "`=` assigns, and cannot stand in a condition")
                    {
                        error.help("compare with `==`");
                    }
                    parser.lost = true;
                }
            },
            |kind| kind == Kind::CloseParen,
        );
        self.eat(Kind::CloseParen);
    }

    /// `while (C) S` or `switch (V) { ... }`
    fn headed(&mut self, kind: Kind) -> Kind {
        self.keyword();
        self.condition();
        self.nested_statement();
        kind
    }

    /// Tells the statement from a call of a function named `Switch`, whose brackets a `;` follows.
    fn at_switch(&self) -> bool {
        let mut open = 0;
        let after = self.tokens.kinds[self.at + 1..].iter().position(|&kind| {
            open += bracket_depth(kind);
            open <= 0 || matches!(kind, Kind::Semicolon | Kind::OpenBrace)
        });
        self.kind_at(1) == Kind::OpenParen
            && after.is_some_and(|after| self.kind_at(after + 2) != Kind::Semicolon)
    }

    /// `if (A) S else if (B) T else U`. All branches share one node, so a long chain is not deep.
    fn if_statement(&mut self) -> Kind {
        self.headed(Kind::If);
        while self.at_word(known::ELSE) {
            self.keyword();
            if !self.at_word(known::IF) {
                self.nested_statement();
                break;
            }
            self.headed(Kind::If);
        }
        Kind::If
    }

    /// `for (I = 0; I < N; I++) S`
    fn for_statement(&mut self) -> Kind {
        self.keyword();
        self.bump();
        let effect = |parser: &mut Self| {
            let mark = parser.mark();
            let kind = parser.effect();
            parser.wrap(mark, kind);
        };
        let semicolon = |kind| kind == Kind::Semicolon;
        type Part<P> = (fn(&mut P), fn(Kind) -> bool);
        let parts: [Part<Self>; 3] = [
            (effect, semicolon),
            (Self::whole_expression, semicolon),
            (effect, |kind| kind == Kind::CloseParen),
        ];
        for (part, ends) in parts {
            if self.lost || ends(self.kind()) {
                self.empty_node(Kind::Omitted);
            } else {
                self.guarded(part, ends);
            }
            if ends(self.kind()) {
                self.bump();
            }
        }
        self.nested_statement();
        Kind::For
    }

    /// `do S until (C);` Both the `;` and the whole `until` may be missing.
    fn do_statement(&mut self) -> Kind {
        self.keyword();
        self.nested_statement();
        if self.at_word(known::UNTIL) {
            self.keyword();
            self.condition();
            self.eat(Kind::Semicolon);
        } else if self.at_word(known::WHILE) && !self.starts_line(0) {
            if let Some(error) =
                self.report(self.span(), "a `do` loop ends with `until`, not `while`")
            {
                error.help("write `until` and the opposite condition");
            }
            self.keyword();
            self.condition();
        }
        Kind::Do
    }

    /// `foreach World.AllPawns(class'Pawn', P) S`
    fn foreach_statement(&mut self) -> Kind {
        self.keyword();
        self.operators = 0;
        let mark = self.mark();
        self.postfix_expression(PostfixEnd::AfterCall);
        if self.lost {
            self.skip_balanced(|_| false);
            self.wrap(mark, Kind::Error);
        }
        self.nested_statement();
        Kind::Foreach
    }
}

fn bracket_depth(kind: Kind) -> i32 {
    match kind {
        Kind::OpenParen | Kind::OpenBracket => 1,
        Kind::CloseParen | Kind::CloseBracket => -1,
        _ => 0,
    }
}
