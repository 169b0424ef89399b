//! The declarations of functions, delegates and operators.

use quern_text::Name;
use quern_text::known::*;

use super::{Builder, Parser};
use crate::Kind;

/// How far the parser looks ahead for a function's keyword. Nobody writes this many specifiers.
const MAX_SPECIFIER_TOKENS: usize = 24;

#[rustfmt::skip]
pub const FUNCTION_SPECIFIERS: &[Name] = &[
    SIMULATED, NATIVE, INTRINSIC, FINAL, STATIC, EXEC, RELIABLE, UNRELIABLE, SERVER, CLIENT,
    DEMORECORDING, DLLIMPORT, ITERATOR, SINGULAR, VIRTUAL, LATENT, NOEXPORT, NOEXPORTHEADER,
    PRIVATE, PROTECTED, PUBLIC, CONST, TRANSIENT, COERCE, K2CALL, K2PURE, K2OVERRIDE, STATEONLY,
];

pub(crate) fn is_function_specifier(word: Name) -> bool {
    FUNCTION_SPECIFIERS.contains(&word)
}

fn is_function_keyword(word: Name) -> bool {
    matches!(word, FUNCTION | EVENT | DELEGATE) || is_operator_keyword(word)
}

fn is_operator_keyword(word: Name) -> bool {
    matches!(word, OPERATOR | PREOPERATOR | POSTOPERATOR)
}

impl<B: Builder> Parser<'_, B> {
    pub(super) fn at_function(&self) -> bool {
        self.function_keyword_after(is_function_specifier)
    }

    /// Like [`Self::at_function`], but a specifier may be misspelt.
    pub(super) fn might_be_function(&self) -> bool {
        self.function_keyword_after(|_| true) || is_function_specifier(self.word_at(0))
    }

    fn function_keyword_after(&self, is_specifier: fn(Name) -> bool) -> bool {
        let mut ahead = 0;
        while self.kind_at(ahead) == Kind::Ident && ahead < MAX_SPECIFIER_TOKENS {
            let word = self.word_at(ahead);
            if is_function_keyword(word) {
                return self.kind_at(ahead + 1) == Kind::Ident
                    || is_operator_keyword(word) && self.numbered(ahead);
            }
            if !is_specifier(word) {
                return false;
            }
            ahead += if self.numbered(ahead) { 4 } else { 1 };
        }
        false
    }

    /// Whether `(12)` follows the token `ahead`.
    fn numbered(&self, ahead: usize) -> bool {
        [1, 2, 3].map(|n| self.kind_at(ahead + n))
            == [Kind::OpenParen, Kind::Number, Kind::CloseParen]
    }

    /// `native(129) static final preoperator bool ! (bool A);` or `function static int F() const {}`
    pub(super) fn function(&mut self) {
        let mark = self.mark();
        let has_keyword = self.function_keyword_after(|_| true);
        let mut keyword = None;
        while self.kind() == Kind::Ident {
            let word = self.word_at(0);
            let is_name = self.kind_at(1) == Kind::OpenParen && !self.numbered(0);
            if keyword.is_none() && has_keyword && is_function_keyword(word) {
                keyword = Some(word);
                self.keyword();
            } else if keyword.is_none() && has_keyword || is_function_specifier(word) && !is_name {
                self.specifier();
            } else {
                break;
            }
            if self.kind() == Kind::OpenParen && self.kind_at(1) == Kind::Number {
                let number = self.mark();
                (0..2).for_each(|_| self.bump());
                self.expect(Kind::CloseParen, "`)`");
                self.wrap(
                    number,
                    if is_operator_keyword(word) { Kind::Precedence } else { Kind::NativeIndex },
                );
            }
        }
        if keyword.is_none() {
            self.report(self.span(), "expected `function` or `event` before this");
        }
        if self.kind_at(1) != Kind::OpenParen {
            self.type_name();
        }
        if self.kind() == Kind::Operator && keyword.is_some_and(is_operator_keyword) {
            self.bump_as(Kind::Ident);
        } else if self.kind() != Kind::Ident && self.tokens.kinds[self.at - 1] == Kind::Ident {
            self.expected("`(`");
        } else {
            self.expect(Kind::Ident, "the name of the function");
        }
        self.params();
        if self.at_word(CONST) && self.kind_at(2) != Kind::Equals {
            self.keyword();
        }
        self.eat(Kind::Metadata);
        if self.lost {
            self.skip_balanced(|_| false);
        }
        let ended = self.eat(Kind::Opaque) || self.expect(Kind::Semicolon, "a body or `;`");
        self.lost &= !ended;
        self.wrap(mark, Kind::Function);
    }

    /// `(const out int Sizes[2], optional name Tag = 'Timer')`
    fn params(&mut self) {
        let mark = self.mark();
        if !self.lost && self.expect(Kind::OpenParen, "`(`") && !self.eat(Kind::CloseParen) {
            self.param();
            while !self.lost && self.eat(Kind::Comma) {
                self.param();
            }
            if !self.lost {
                self.expect(Kind::CloseParen, "`,` or `)`");
            }
        }
        self.wrap(mark, if self.lost { Kind::Error } else { Kind::Params });
    }

    fn param(&mut self) {
        let mark = self.mark();
        while matches!(self.word_at(0), OPTIONAL | OUT | CONST | COERCE | SKIP | INIT | REF)
            && !matches!(
                self.kind_at(2),
                Kind::Comma | Kind::CloseParen | Kind::Equals | Kind::OpenBracket
            )
            || self.at_unknown_specifier()
        {
            self.specifier();
        }
        self.type_name();
        self.declarator();
        self.eat(Kind::Metadata);
        if self.kind() == Kind::Equals {
            let default = self.mark();
            self.skip_balanced(|kind| matches!(kind, Kind::Comma | Kind::CloseParen));
            self.wrap(default, Kind::ParamDefault);
        }
        self.wrap(mark, Kind::Param);
    }
}
