//! Cuts what a user typed at a prompt into the pieces that are compiled one by one.

use quern_text::{Name, known};

use crate::parser::is_function_specifier;
use crate::{Kind, Span, lexer};

const CODE_KEYWORDS: &[&str] =
    &["function", "event", "state", "operator", "preoperator", "postoperator"];
const DATA_KEYWORDS: &[&str] = &["var", "struct", "enum", "const", "delegate"];

#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    /// A function, operator or state. It replaces an earlier one of the same key.
    Code { key: Name, text: &'a str },
    /// A class variable, struct, enum, const or delegate.
    Data(&'a str),
    /// Statements, or an expression.
    Snippet(&'a str),
}

struct Token<'a> {
    kind: Kind,
    text: &'a str,
    start: usize,
    /// How many brackets are open after this token.
    depth: i32,
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let (lexed, mut depth) = (lexer::lex(text), 0);
    let token = |(&kind, span): (&Kind, &Span)| {
        depth += match kind {
            Kind::OpenBrace | Kind::OpenParen | Kind::OpenBracket => 1,
            Kind::CloseBrace | Kind::CloseParen | Kind::CloseBracket => -1,
            _ => 0,
        };
        Token { kind, text: span.of(text), start: span.start as usize, depth }
    };
    let all = lexed.kinds.iter().zip(&lexed.spans).map(token);
    all.filter(|token| !matches!(token.kind, Kind::End | Kind::BlockComment)).collect()
}

/// Whether more lines must follow: a bracket or comment is open, or a body is still to come.
pub fn is_unfinished(text: &str) -> bool {
    let tokens = tokens(text);
    tokens.last().is_some_and(|last| {
        let awaits_body = keyword(&tokens).is_some() && !tokens.iter().any(Token::ends_piece);
        last.depth > 0 || last.kind == Kind::UnterminatedComment || awaits_body
    })
}

/// The definitions at the start of `text`, then its statements, and then its final expression.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (tokens, mut pieces) = (tokens(text), Vec::new());
    let span = |tokens: &[Token]| {
        let last = &tokens[tokens.len() - 1];
        &text[tokens[0].start..last.start + last.text.len()]
    };
    let mut rest = &tokens[..];
    while let Some(at) = keyword(rest) {
        let is_code = rest[at].is_among(CODE_KEYWORDS);
        let ends = |token: &Token| token.ends_piece() && (is_code || token.kind == Kind::Semicolon);
        let (piece, after) =
            rest.split_at(rest.iter().position(ends).map_or(rest.len(), |end| end + 1));
        let text = span(piece);
        pieces.push(if is_code {
            Piece::Code { key: key(&piece[at..]), text }
        } else {
            Piece::Data(text)
        });
        rest = &after[after.iter().take_while(|token| token.kind == Kind::Semicolon).count()..];
    }
    let parts = statements_and_value(rest).into_iter().filter(|part| !part.is_empty());
    pieces.extend(parts.map(|part| Piece::Snippet(span(part))));
    pieces
}

/// Splits off the final expression: what follows the last statement, or what a last `return` gives.
fn statements_and_value<'a>(tokens: &'a [Token<'a>]) -> [&'a [Token<'a>]; 2] {
    let split = |tokens: &'a [Token<'a>]| {
        tokens.split_at(tokens.iter().rposition(Token::ends_piece).map_or(0, |end| end + 1))
    };
    let ends_statement = tokens.last().is_some_and(|last| last.kind == Kind::Semicolon);
    match (split(&tokens[..tokens.len() - usize::from(ends_statement)]), split(tokens)) {
        ((statements, [word, value @ ..]), _) if word.is_among(&["return"]) => [statements, value],
        // These follow the end of a statement, yet belong to it.
        (_, (_, [word, ..])) if word.is_among(&["until", "else"]) => [tokens, &[]],
        (_, (statements, value)) => [statements, value],
    }
}

/// The names that `text` declares as locals.
pub fn declared_locals(text: &str) -> Vec<Name> {
    let tokens = tokens(text);
    let statements = tokens.split_inclusive(Token::ends_piece);
    let pairs = statements
        .take_while(|statement| statement[0].is_among(&["local"]))
        .flat_map(|statement| statement.windows(2));
    let names = pairs
        .filter(|pair| matches!(pair[1].kind, Kind::Comma | Kind::Semicolon | Kind::OpenBracket));
    names.map(|pair| Name::new(pair[0].text)).collect()
}

/// The name and the value of `Name = Value`, if that is all of `text`.
pub fn assignment(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_end().trim_end_matches(';');
    match &tokens(text)[..] {
        [name, equals, value @ ..] if name.kind == Kind::Ident && equals.kind == Kind::Equals => {
            let is_alone = !value.iter().any(Token::ends_piece);
            is_alone.then_some((name.text, &text[value.first()?.start..]))
        }
        _ => None,
    }
}

/// The index of the keyword, if the tokens start a definition.
fn keyword(tokens: &[Token]) -> Option<usize> {
    let at = tokens.iter().take_while(|token| token.is_specifier()).count();
    let (word, next) = (tokens.get(at)?, tokens.get(at + 1)?);
    // No word is reserved, so `State = 3` is a statement.
    let goes_on = next.kind == Kind::Ident
        || (next.kind == Kind::OpenParen && word.is_among(&["operator", "var"]));
    (goes_on && (word.is_among(CODE_KEYWORDS) || word.is_among(DATA_KEYWORDS))).then_some(at)
}

/// What identifies a definition: the name of a function or state, or the heading of an operator.
fn key(definition: &[Token]) -> Name {
    let until = |end| definition.iter().take_while(move |token| token.kind != end);
    let word = definition[0].text.to_ascii_lowercase();
    Name::new(&match &*word {
        "function" | "event" => {
            until(Kind::OpenParen).last().map_or("", |name| name.text).to_owned()
        }
        "state" => format!("state {}", definition.get(1).map_or("", |name| name.text)),
        _ => until(Kind::OpenBrace).map(|token| token.text).collect(),
    })
}

impl Token<'_> {
    fn is_among(&self, words: &[&str]) -> bool {
        self.kind == Kind::Ident && words.iter().any(|word| word.eq_ignore_ascii_case(self.text))
    }

    /// `const` is left out because here it starts the definition of a constant.
    fn is_specifier(&self) -> bool {
        let word = (self.kind == Kind::Ident).then(|| Name::new(self.text));
        word.is_some_and(|it| it == known::AUTO || it != known::CONST && is_function_specifier(it))
    }

    fn ends_piece(&self) -> bool {
        self.depth == 0 && matches!(self.kind, Kind::Semicolon | Kind::CloseBrace)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_statements_and_a_last_expression_are_told_apart() {
        let text = "enum E {A}; static function int F() { return 1; }; State = \"};\"; F() + 1";
        let function =
            Piece::Code { key: Name::new("f"), text: "static function int F() { return 1; }" };
        let snippets = ["State = \"};\";", "F() + 1"].map(Piece::Snippet);
        assert_eq!(pieces(text)[..2], [Piece::Data("enum E {A};"), function]);
        assert_eq!(pieces(text)[2..], snippets);
    }

    #[test]
    fn open_brackets_ask_for_more() {
        assert!(["F(1,", "function F()", "if (A) { // }", "/* }"].into_iter().all(is_unfinished));
        assert!(!["", "F(1))", "\"{\"", "var int N;"].into_iter().any(is_unfinished));
    }
}
