//! The declarations of a file, other than variables and functions.

use quern_text::known;

use super::{Builder, Parser};
use crate::{ErrorKind, Kind, Span, SyntaxError};

impl<B: Builder> Parser<'_, B> {
    pub(super) fn file(&mut self) {
        for &token in &self.tokens.unclosed {
            let start = self.tokens.spans[token as usize].start;
            let mut error = SyntaxError::new(
                ErrorKind::Unterminated,
                Span { start, end: start + 1 },
                "this `{` is never closed",
            );
            error.help("a `}` is missing between here and the next declaration");
            self.errors.push(error);
        }
        while self.kind() != Kind::End {
            self.recovering(Self::declaration);
        }
    }

    /// Skips to the header and parses it. An include may have put consts before it.
    pub(super) fn header_only(&mut self) {
        while self.kind() != Kind::End {
            if self.at_header()
                && (self.at == 0
                    || self.starts_line(0)
                    || self.tokens.kinds[self.at - 1] == Kind::Semicolon)
            {
                return self.header();
            }
            self.bump();
        }
    }

    fn at_header(&self) -> bool {
        (self.at_word(known::CLASS) || self.at_word(known::INTERFACE))
            && self.kind_at(1) == Kind::Ident
    }

    /// Parses one member. If that fails, skips to where the next one starts.
    fn recovering(&mut self, member: fn(&mut Self)) {
        let start = self.at;
        member(self);
        if self.lost {
            let mark = self.mark();
            if self.at == start {
                self.bump();
            }
            // After a surplus `}`, the rest of a body lies among the declarations. All of it is
            // skipped, so that it gives only one error.
            let in_block = self.depth > 0;
            while !(self.kind() == Kind::End
                || in_block && self.kind() == Kind::CloseBrace
                || self.at_declaration()
                    && (self.starts_line(0) || self.tokens.kinds[self.at - 1] == Kind::Semicolon))
            {
                self.bump();
            }
            self.wrap(mark, Kind::Error);
            self.lost = false;
        }
    }

    fn at_declaration(&self) -> bool {
        match self.word_at(0) {
            known::VAR | known::ENUM | known::STRUCT => {
                matches!(self.kind_at(1), Kind::Ident | Kind::OpenParen)
            }
            known::CONST => self.kind_at(2) == Kind::Equals,
            known::DEFAULTPROPERTIES | known::STRUCTDEFAULTPROPERTIES | known::REPLICATION => true,
            _ => self.at_state() || self.at_function(),
        }
    }

    fn declaration(&mut self) {
        match self.word_at(0) {
            known::CLASS | known::INTERFACE => self.header(),
            known::REPLICATION => self.replication(),
            known::DEFAULTPROPERTIES => self.class_defaults(),
            known::CPPTEXT => self.opaque_block(Kind::CppText),
            known::VAR | known::CONST | known::ENUM | known::STRUCT => self.data_member(),
            _ if self.eat(Kind::Semicolon) => {}
            _ if self.at_state() => self.state(),
            _ if self.kind() == Kind::Ident && self.might_be_function() => self.function(),
            _ => self.stray(),
        }
    }

    fn stray(&mut self) {
        let (span, kind) = (self.span(), self.kind());
        if matches!(kind, Kind::UnterminatedComment | Kind::UnterminatedQuote) {
            return self.expected("a declaration");
        }
        let shown: String = self
            .text_at(0)
            .chars()
            .take(if kind == Kind::Opaque { 1 } else { 40 })
            .flat_map(char::escape_debug)
            .collect();
        let help = match (kind, self.word_at(0)) {
            (Kind::CloseBrace, _) => "there is one `}` too many",
            (_, known::LOCAL) => {
                "`local` belongs in a function; a class declares variables with `var`"
            }
            _ => {
                "only `var`, `const`, `enum`, `struct`, functions, states, `replication` and `defaultproperties` stand outside a function"
            }
        };
        if let Some(error) = self.report(span, format!("expected a declaration, found `{shown}`")) {
            error.help(help);
        }
        self.lost = true;
    }

    /// `class Lamp extends Actor within Room config(Game) abstract;`
    fn header(&mut self) {
        let mark = self.mark();
        self.keyword();
        self.expect(Kind::Ident, "the name of the class");
        self.extends();
        while self.kind() == Kind::Ident
            && !self.lost
            && !(self.starts_line(0) && self.at_declaration_after_header())
        {
            let specifier = self.mark();
            let within = self.at_word(known::WITHIN);
            self.keyword();
            if within {
                self.path("the name of a class");
            } else if self.eat(Kind::OpenParen) {
                while !self.lost && !self.eat(Kind::CloseParen) {
                    match self.kind() {
                        Kind::Ident => self.path("a name"),
                        Kind::Comma
                        | Kind::String
                        | Kind::Number
                        | Kind::Operator
                        | Kind::Colon => self.bump(),
                        _ => self.expected("`)`"),
                    }
                }
            }
            self.wrap(specifier, Kind::Specifier);
        }
        self.semicolon();
        self.wrap(mark, Kind::Header);
    }

    fn at_declaration_after_header(&self) -> bool {
        self.at_declaration() || self.at_word(known::CPPTEXT)
    }

    /// `extends Base`
    fn extends(&mut self) {
        if self.at_word(known::EXTENDS) {
            let mark = self.mark();
            self.keyword();
            self.path("the name of what is extended");
            self.wrap(mark, Kind::Extends);
        }
    }

    /// Epic's compiler cuts the defaults out by lines, so it drops what follows the closing brace
    /// on its line. Shipped code has `}}` and `} Width=0`.
    fn class_defaults(&mut self) {
        self.opaque_block(Kind::Defaults);
        self.eat(Kind::Semicolon);
        while !self.lost
            && !self.starts_line(0)
            && !matches!(self.kind(), Kind::End | Kind::UnterminatedComment)
            && !self.at_declaration_after_header()
        {
            self.bump_as(Kind::IgnoredText);
        }
    }

    /// `cpptext { ... }`
    fn opaque_block(&mut self, kind: Kind) {
        let mark = self.mark();
        self.keyword();
        // Shipped code has `defaultproperties()`.
        while kind == Kind::Defaults
            && (self.eat(Kind::OpenParen)
                || self.eat(Kind::CloseParen)
                || self.eat(Kind::Semicolon))
        {}
        // A file may end with the bare word.
        if kind != Kind::Defaults || self.kind() != Kind::End {
            self.expect(Kind::Opaque, "`{`");
        }
        self.wrap(mark, kind);
    }

    /// Parses a variable, const, enum or struct, which both a class and a struct can declare.
    fn data_member(&mut self) {
        match self.word_at(0) {
            known::VAR => return self.variable(Kind::Var),
            known::CONST => return self.constant(),
            known::ENUM => self.enumeration(),
            _ => self.structure(),
        }
        self.semicolon();
    }

    /// `const LIMIT = -8;`
    pub(super) fn constant(&mut self) {
        let mark = self.mark();
        self.keyword();
        if self.expect(Kind::Ident, "the name of the constant") && self.expect(Kind::Equals, "`=`")
        {
            self.whole_expression();
            self.semicolon();
        }
        self.wrap(mark, Kind::Const);
    }

    /// `enum EKind { K_A<DisplayName=First>, K_B, }`
    pub(super) fn enumeration(&mut self) {
        let mark = self.mark();
        self.keyword();
        let named = self.expect(Kind::Ident, "the name of the enum");
        self.eat(Kind::Metadata);
        if named && self.expect(Kind::OpenBrace, "`{`") {
            while !self.at_end_of_list() {
                if !self.expect(Kind::Ident, "the name of a value") {
                    self.bump();
                    continue;
                }
                self.metadata();
                if self.kind() != Kind::CloseBrace {
                    self.expect(Kind::Comma, "`,` or `}`");
                }
            }
            self.lost &= !self.expect(Kind::CloseBrace, "`}`");
        }
        self.wrap(mark, Kind::Enum);
    }

    /// `struct native {FSpan} Span extends Line { var int Metres; }`
    pub(super) fn structure(&mut self) {
        let mark = self.mark();
        self.keyword();
        self.eat(Kind::Opaque);
        while self.kind() == Kind::Ident
            && matches!(self.kind_at(1), Kind::Ident | Kind::Opaque)
            && self.word_at(1) != known::EXTENDS
        {
            self.specifier();
            self.eat(Kind::Opaque);
        }
        self.expect(Kind::Ident, "the name of the struct");
        self.extends();
        self.members(
            |parser| parser.at_function() || parser.at_state(),
            |parser| match parser.word_at(0) {
                known::VAR | known::CONST | known::ENUM | known::STRUCT => parser.data_member(),
                known::STRUCTDEFAULTPROPERTIES | known::DEFAULTPROPERTIES => {
                    parser.opaque_block(Kind::Defaults)
                }
                known::STRUCTCPPTEXT | known::CPPTEXT => parser.opaque_block(Kind::CppText),
                _ => _ = parser.expect(Kind::Semicolon, "`var` or `}`"),
            },
        );
        self.wrap(mark, Kind::Struct);
    }

    /// Parses members between braces. `is_outside` recognises a declaration that cannot be a member,
    /// which shows that the `}` is missing.
    fn members(&mut self, is_outside: fn(&Self) -> bool, member: fn(&mut Self)) {
        if self.lost || !self.expect(Kind::OpenBrace, "`{`") {
            return;
        }
        if self.descend() {
            while !matches!(self.kind(), Kind::CloseBrace | Kind::End) && !is_outside(self) {
                self.recovering(member);
            }
        }
        self.depth -= 1;
        // A body that lacks its own `}` may have taken this one, and has been reported already.
        if !self.eat(Kind::CloseBrace) {
            self.lost |= !self.tokens.unclosed.is_empty();
            self.expected("`}`");
        }
    }

    fn at_state(&self) -> bool {
        let ahead = (0..3)
            .take_while(|&n| matches!(self.word_at(n), known::AUTO | known::SIMULATED))
            .count();
        self.word_at(ahead) == known::STATE
            && matches!(self.kind_at(ahead + 1), Kind::Ident | Kind::OpenParen)
    }

    /// `auto state Idle extends Alive { ignores Bump; function F() {} Begin: Sleep(1); }`
    fn state(&mut self) {
        let mark = self.mark();
        while !self.at_word(known::STATE) {
            self.specifier();
        }
        self.keyword();
        if self.eat(Kind::OpenParen) {
            self.expect(Kind::CloseParen, "`)`");
        }
        self.expect(Kind::Ident, "the name of the state");
        self.extends();
        self.members(
            |parser| parser.at_state() || parser.at_word(known::DEFAULTPROPERTIES),
            |parser| match parser.word_at(0) {
                _ if parser.kind() == Kind::Ident && parser.kind_at(1) == Kind::Colon => {
                    parser.state_code()
                }
                known::IGNORES => parser.ignores(),
                known::LOCAL => parser.variable(Kind::Var),
                known::CONST => parser.constant(),
                _ if parser.kind() == Kind::Ident && parser.might_be_function() => {
                    parser.function()
                }
                _ => {
                    _ = parser
                        .expect(Kind::Semicolon, "a function, a label such as `Begin:` or `}`")
                }
            },
        );
        self.wrap(mark, Kind::State);
    }

    /// `ignores Bump, Touch;`
    fn ignores(&mut self) {
        let mark = self.mark();
        self.keyword();
        self.names("the name of a function");
        self.wrap(mark, Kind::Ignores);
    }

    fn names(&mut self, what: &str) {
        while self.expect(Kind::Ident, what) && self.eat(Kind::Comma) {}
        self.semicolon();
    }

    /// Whether a closing brace stands here, or a declaration which shows that the brace is missing.
    fn at_end_of_list(&self) -> bool {
        matches!(self.kind(), Kind::CloseBrace | Kind::End)
            || self.starts_line(0) && self.at_declaration()
    }

    fn state_code(&mut self) {
        let mark = self.mark();
        while !self.at_end_of_list() {
            self.bump();
        }
        self.wrap(mark, Kind::StateCode);
    }

    /// `replication { if (bNetDirty) Health, Armour; }`
    fn replication(&mut self) {
        let mark = self.mark();
        self.keyword();
        self.members(Self::at_declaration, |parser| {
            if parser.eat(Kind::Semicolon) {
                return;
            }
            if !parser.at_word(known::IF) || parser.kind_at(1) != Kind::OpenParen {
                return parser.expected("`if (condition)` and the variables it sends");
            }
            let rule = parser.mark();
            parser.keyword();
            let condition = parser.mark();
            parser.bump();
            parser.skip_balanced(|kind| kind == Kind::CloseParen);
            parser.expect(Kind::CloseParen, "`)`");
            parser.wrap(condition, Kind::Parenthesized);
            parser.names("the name of a variable");
            parser.wrap(rule, Kind::ReplicationRule);
        });
        self.wrap(mark, Kind::Replication);
    }

    /// Adds tokens without parsing them, up to the first outside any brackets that `stops` accepts.
    pub(super) fn skip_balanced(&mut self, stops: fn(Kind) -> bool) {
        let mut depth = 0u32;
        loop {
            match self.kind() {
                Kind::End | Kind::Semicolon | Kind::Opaque | Kind::OpenBrace | Kind::CloseBrace => {
                    return;
                }
                kind if depth == 0 && stops(kind) => return,
                Kind::OpenParen | Kind::OpenBracket => depth += 1,
                Kind::CloseParen | Kind::CloseBracket => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.bump();
        }
    }

    pub(super) fn specifier(&mut self) {
        let mark = self.mark();
        self.keyword();
        self.wrap(mark, Kind::Specifier);
    }
}
