//! Recursive descent over tokens. The comment on each rule is an example of what it parses.
//!
//! After an error the parser is *lost*: it reports nothing more until the statement or declaration
//! around the error has been skipped.

mod declarations;
mod defaults;
mod expressions;
mod file;
mod functions;
mod statements;
mod variables;

use quern_text::{Ident, Name, known};

pub use defaults::DefaultsText;
pub(crate) use defaults::range_in;
pub use file::parse_file;
pub use functions::FUNCTION_SPECIFIERS;
pub(crate) use functions::is_function_specifier;
pub use variables::VARIABLE_SPECIFIERS;

use crate::lexer::{Tokens, lex};
use crate::tree::{Builder, FlatBuilder, GreenBuilder};
use crate::{ErrorKind, FlatTree, Kind, Span, SyntaxError, Tree, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fixity {
    Prefix,
    Binary,
    Postfix,
}

/// Says whether a word, or an unusual symbol, is declared as an operator.
pub type IsOperator<'a> = &'a dyn Fn(Name, Fixity) -> bool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyForm {
    /// A function from its first parameter default, or else from its opening brace, to its end.
    Function,
    Statements,
    Expression,
}

/// Parses only the class declaration. The rest of the file is left out of the tree.
pub fn parse_header<'a>(text: &'a str, tokens: &Tokens) -> FlatTree<'a> {
    let mut parser = Parser::without_idents(text, tokens, &|_, _| false, FlatBuilder::new(16));
    parser.header_only();
    parser.builder.finish(Kind::File, text, parser.idents, parser.errors)
}

/// Parses the declarations of a file, and leaves its bodies and defaults unread.
pub fn parse_outline<'a>(text: &'a str, tokens: &Tokens) -> FlatTree<'a> {
    let mut parser = Parser::new(text, tokens, &|_, _| false, FlatBuilder::new(tokens.kinds.len()));
    parser.file();
    parser.builder.finish(Kind::File, text, parser.idents, parser.errors)
}

pub fn parse_body(text: &str, form: BodyForm, is_operator: IsOperator) -> Tree {
    let tokens = lex(text);
    let mut parser = Parser::new(text, &tokens, is_operator, GreenBuilder::new(text));
    parser.body(form);
    parser.flush_trivia();
    parser.builder.finish(Kind::Body, parser.errors)
}

/// Gives the same elements as [`parse_body`], in a form that is quicker to build and to walk.
pub fn parse_flat_body<'a>(text: &'a str, form: BodyForm, is_operator: IsOperator) -> FlatTree<'a> {
    let tokens = lex(text);
    let mut parser = Parser::new(text, &tokens, is_operator, FlatBuilder::new(tokens.kinds.len()));
    parser.body(form);
    let tree = parser.builder.finish(Kind::Body, text, parser.idents, parser.errors);
    tokens.recycle();
    tree
}

/// Where a node will start.
#[derive(Clone, Copy)]
struct Mark {
    position: u32,
    offset: u32,
}

struct Parser<'a, B> {
    text: &'a str,
    tokens: &'a Tokens,
    is_operator: IsOperator<'a>,
    at: usize,
    /// The word or operator that each token is. It is empty if only a few tokens will be read.
    idents: Vec<Ident>,
    /// How much of the text is in the tree.
    consumed: u32,
    builder: B,
    errors: Vec<SyntaxError>,
    /// An error has been reported, and the text around it has not been skipped yet.
    lost: bool,
    /// A limit was passed, and the rest of the text has been skipped.
    gave_up: bool,
    depth: u32,
    operators: u32,
    /// The first half of a `>>` has closed a type.
    half_closed: bool,
}

impl<'a, B: Builder> Parser<'a, B> {
    fn new(text: &'a str, tokens: &'a Tokens, is_operator: IsOperator<'a>, builder: B) -> Self {
        let Tokens { kinds, spans, .. } = tokens;
        let mut idents = FlatBuilder::blank_idents(kinds.len());
        Ident::of_each(text, &mut idents, |at| kinds[at].is_interned(), |at| spans[at].range());
        Parser { idents, ..Parser::without_idents(text, tokens, is_operator, builder) }
    }

    fn without_idents(
        text: &'a str,
        tokens: &'a Tokens,
        is_operator: IsOperator<'a>,
        builder: B,
    ) -> Self {
        let (lost, gave_up, half_closed) = (false, false, false);
        Parser {
            text,
            tokens,
            is_operator,
            at: 0,
            idents: Vec::new(),
            consumed: 0,
            builder,
            errors: Vec::new(),
            lost,
            gave_up,
            depth: 0,
            operators: 0,
            half_closed,
        }
    }

    fn kind(&self) -> Kind {
        self.tokens.kinds[self.at]
    }

    fn kind_at(&self, ahead: usize) -> Kind {
        self.tokens.kinds.get(self.at + ahead).copied().unwrap_or(Kind::End)
    }

    fn span(&self) -> Span {
        self.tokens.spans[self.at]
    }

    fn previous_span(&self) -> Span {
        self.tokens.spans[self.at.saturating_sub(1)]
    }

    fn text_at(&self, ahead: usize) -> &'a str {
        self.tokens.spans.get(self.at + ahead).map_or("", |span| span.of(self.text))
    }

    /// The word or operator that stands `ahead` tokens from here, or `known::NONE` for any other token.
    #[inline]
    fn word_at(&self, ahead: usize) -> Name {
        self.idents.get(self.at + ahead).map_or_else(|| self.intern(ahead), |ident| ident.name)
    }

    #[cold]
    fn intern(&self, ahead: usize) -> Name {
        if self.kind_at(ahead).is_interned() { Name::new(self.text_at(ahead)) } else { known::NONE }
    }

    fn at_word(&self, word: Name) -> bool {
        self.word_at(0) == word
    }

    fn starts_line(&self, ahead: usize) -> bool {
        let spans = &self.tokens.spans;
        let Some(span) = spans.get(self.at + ahead) else { return true };
        let from = (self.at + ahead).checked_sub(1).map_or(0, |previous| spans[previous].end);
        from == 0 || Span { start: from, end: span.start }.of(self.text).contains('\n')
    }

    fn flush_trivia(&mut self) {
        let end = self.span().start;
        self.builder.trivia(Span { start: self.consumed, end });
        self.consumed = end;
    }

    fn mark(&mut self) -> Mark {
        self.flush_trivia();
        Mark { position: self.builder.position() as u32, offset: self.consumed }
    }

    fn wrap(&mut self, mark: Mark, kind: Kind) {
        let span = Span { start: mark.offset, end: self.consumed };
        self.builder.node(kind, mark.position as usize, span);
    }

    fn empty_node(&mut self, kind: Kind) {
        let mark = self.mark();
        self.wrap(mark, kind);
    }

    fn bump(&mut self) {
        self.bump_as(self.kind());
    }

    #[inline]
    fn bump_as(&mut self, kind: Kind) {
        if self.kind() != Kind::End {
            let span = self.advance();
            self.builder.token(kind, span);
        }
    }

    /// Passes the current token, which is punctuation.
    #[inline]
    fn punctuation(&mut self) {
        let (kind, span) = (self.kind(), self.advance());
        self.builder.punctuation(kind, span);
    }

    #[inline]
    fn advance(&mut self) -> Span {
        let span = self.span();
        self.builder.trivia(Span { start: self.consumed, end: span.start });
        (self.consumed, self.at) = (span.end, self.at + 1);
        span
    }

    fn keyword(&mut self) {
        self.bump_as(Kind::Keyword);
    }

    #[inline(always)]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        // The views of states and of the replication block ask for their opening brackets.
        if found && kind.is_punctuation() && !matches!(kind, Kind::OpenParen | Kind::OpenBrace) {
            self.punctuation();
        } else if found {
            self.bump();
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, kind: Kind, what: &str) -> bool {
        self.eat(kind) || {
            self.expected(what);
            false
        }
    }

    /// Reports a mistake after which parsing can go on as if it had been put right.
    #[cold]
    fn report(&mut self, span: Span, message: impl Into<String>) -> Option<&mut SyntaxError> {
        if self.lost || self.gave_up {
            return None;
        }
        self.errors.push(SyntaxError::new(ErrorKind::Syntax, span, message));
        self.errors.last_mut()
    }

    /// Reports that the current token is not `what`. The parser is lost from here on.
    #[cold]
    fn expected(&mut self, what: &str) {
        if !self.lost && !self.gave_up {
            let error = self.unexpected_token(what);
            self.errors.push(error);
        }
        self.lost = true;
    }

    fn unexpected_token(&self, what: &str) -> SyntaxError {
        let (found, span) = (self.text_at(0), self.span());
        let unterminated = |message, span| SyntaxError::new(ErrorKind::Unterminated, span, message);
        let syntax = |message, span| SyntaxError::new(ErrorKind::Syntax, span, message);
        let found = match self.kind() {
            Kind::UnterminatedComment => {
                let mut error = unterminated(
                    "this comment is never closed",
                    Span { end: span.start + 2, ..span },
                );
                error.help("comments nest, so each `/*` inside it needs a `*/` of its own");
                return error;
            }
            Kind::UnterminatedQuote => {
                let quote = &found[..1];
                let message = if quote == "\"" {
                    "this string is not closed on its line"
                } else {
                    "this name is not closed on its line"
                };
                let mut error = unterminated(
                    message,
                    Span { end: span.start + found.trim_end().len() as u32, ..span },
                );
                error.help(format!("end it with `{quote}`"));
                return error;
            }
            Kind::End => "the end".to_owned(),
            Kind::Opaque => "`{`".to_owned(),
            Kind::String => "a string".to_owned(),
            _ => format!(
                "`{}`",
                found.chars().take(40).flat_map(char::escape_debug).collect::<String>()
            ),
        };
        // If something is missing at the end of a line, the error points there and not at the next line.
        let is_next_line = self.at > 0
            && !self.tokens.kinds[self.at - 1].ends_statement()
            && self.starts_line(0)
            && self.kind() != Kind::Unknown;
        let span = if is_next_line { self.after_previous() } else { span };
        syntax(format!("expected {what}, found {found}"), span)
    }

    /// The last character before the current token's trivia.
    fn after_previous(&self) -> Span {
        let previous = self.previous_span();
        let last = previous.of(self.text).chars().next_back().map_or(0, char::len_utf8);
        Span { start: previous.end - last as u32, end: previous.end }
    }

    /// Ends a statement or declaration. A `;` that is missing at the end of a line is reported, but
    /// the parser is not lost.
    fn semicolon(&mut self) {
        if self.eat(Kind::Semicolon) {
            return;
        }
        let ends_here = self.starts_line(0) || matches!(self.kind(), Kind::CloseBrace | Kind::End);
        if !ends_here || self.kind() == Kind::UnterminatedComment {
            return self.expected("`;`");
        }
        if let Some(error) = self.report(self.after_previous(), "expected `;` after this") {
            error.help("add `;` at the end");
            error.repair = Some(crate::Repair::Append(";"));
        }
    }

    /// Counts one level of nesting. Past the limit, the parser gives up and this returns false.
    #[inline]
    fn descend(&mut self) -> bool {
        self.depth += 1;
        if self.depth > limits::NESTING {
            self.give_up(format_args!("this is nested more than {} levels deep", limits::NESTING));
        }
        !self.gave_up
    }

    #[cold]
    fn give_up(&mut self, message: std::fmt::Arguments) {
        if !std::mem::replace(&mut self.gave_up, true) {
            self.errors.push(SyntaxError::new(ErrorKind::Limit, self.span(), message.to_string()));
        }
        let rest = Span { start: self.consumed, end: self.text.len() as u32 };
        if rest.start < rest.end {
            self.builder.token(Kind::Unknown, rest);
        }
        (self.at, self.consumed) = (self.tokens.kinds.len() - 1, self.text.len() as u32);
    }

    /// `Name` or `Outer.Name`
    fn path(&mut self, what: &str) {
        let mark = self.mark();
        while self.expect(Kind::Ident, what) && self.eat(Kind::Dot) {}
        self.wrap(mark, Kind::Path);
    }
}
