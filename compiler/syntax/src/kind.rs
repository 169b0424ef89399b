//! The kinds of tokens and nodes.

use logos::{Lexer, Logos};

use crate::scan;

macro_rules! kinds {
    ($($(#[$attribute:meta])* $kind:ident,)*) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Kind { $($(#[$attribute])* $kind,)* }

        impl Kind {
            pub(crate) const ALL: &[Kind] = &[$(Kind::$kind,)*];
        }
    };
}

kinds! {
    /// All the space, comments and `#` directives between two tokens. The tree of a whole file
    /// has the next five kinds in its place.
    #[token("//", rest_of_line)]
    #[regex(r"#(?i:exec|linenumber|call|error)", rest_of_line)]
    Trivia,
    #[regex(r"[ \t\r\n\x0B\x0C\x00\x1A\u{A0}\u{FEFF}]+")]
    Whitespace,
    LineComment,
    #[token("/*", block_comment)]
    BlockComment,
    /// A block comment that opens with `/**`.
    DocComment,
    /// A line that starts with `#exec`, `#linenumber`, `#call` or `#error`.
    Directive,
    UnterminatedComment,
    #[regex("[A-Za-z_]", rest_of_word)]
    Ident,
    /// An identifier that the parser took as a keyword. No word is reserved.
    Keyword,
    #[regex(r"[0-9][0-9A-Fa-fXx.]*")]
    #[regex(r"[0-9][0-9.]*[eE][+-][0-9]+[fF]?")]
    #[regex(r"\.[0-9]+[fF]?")]
    Number,
    #[token("\"", quoted)]
    String,
    #[token("'", quoted)]
    Name,
    UnterminatedQuote,
    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token(";")] Semicolon,
    #[token(",")] Comma,
    #[token(".")] Dot,
    #[token(":")] Colon,
    #[token("?")] Question,
    #[token("=")] Equals,
    #[regex(r"[-+*/%&|^!~$@<>#\\]|\*\*|[-+*/$@<>=!~]=|<<|>>|>>>|&&|\|\||\^\^|\+\+|--")]
    Operator,
    /// A pair of braces and the unread text between them, such as a body in an outline.
    Opaque,
    /// In an outline: `<Key=Value|...>` after a name.
    Metadata,
    /// In defaults and metadata: a value without quotes, which may have spaces in it.
    BareText,
    /// In defaults: the text between the brackets of `Sizes(2)`.
    IndexText,
    /// In defaults: the `Texture2D` of `Texture2D'Pack.Rock'`.
    ObjectClass,
    /// In defaults: the `Pack.Rock` of `Texture2D'Pack.Rock'`.
    ObjectPath,
    /// In defaults: a quotation mark around the path of an object.
    Quote,
    /// Text that follows a complete entry of the defaults, or their closing brace, on its line.
    IgnoredText,
    Unknown,
    End,

    // Nodes of an outline.
    File,
    Header,
    Specifier,
    Path,
    Type,
    Var,
    /// The brackets after `var`.
    Categories,
    Declarator,
    Size,
    /// `ArrayCount(Other)`, as the size of an array.
    CountOf,
    /// `<Hidden>`, which the lexer cannot tell from a comparison.
    BareMetadata,
    Const,
    Enum,
    Struct,
    Function,
    NativeIndex,
    Precedence,
    Params,
    Param,
    ParamDefault,
    State,
    Extends,
    Ignores,
    StateCode,
    Replication,
    ReplicationRule,
    Defaults,
    CppText,

    // Nodes that take the place of a `Metadata` token in the tree of a whole file.
    MetadataList,
    MetadataEntry,

    // Nodes of a block of defaults.
    DefaultsBlock,
    DefaultAssignment,
    DefaultOperation,
    DefaultKey,
    ValueList,
    /// `X=1` inside a list.
    KeyedValue,
    ObjectValue,
    /// The lines from a `Begin Object` to its `End Object`.
    Subobject,
    BeginObject,
    /// `Class=Lamp` after `Begin Object`.
    ObjectAttribute,
    EndObject,
    UnreadableLine,

    // Nodes of a body. A name or a literal is a bare token.
    Body,
    Block,
    Local,
    Empty,
    Assignment,
    Evaluation,
    If,
    For,
    While,
    Do,
    Foreach,
    Switch,
    Case,
    DefaultCase,
    Break,
    Continue,
    Return,
    Goto,
    Label,
    Stop,
    Assert,
    /// Operands and binary operators in a row. The checker groups them by precedence.
    Chain,
    Conditional,
    Prefix,
    Postfix,
    Parenthesized,
    Member,
    Index,
    Call,
    /// An argument, a part of a `for` or a value of the defaults that was left out.
    Omitted,
    ObjectLiteral,
    ClassCast,
    New,
    NewArguments,
    /// Text that could not be parsed. Its error has been reported.
    Error,
}

impl Kind {
    /// Whether this is space, a comment or a `#` directive, all of which the parser skips.
    #[inline]
    pub fn is_trivia(self) -> bool {
        self as u8 <= Kind::Directive as u8
    }

    /// Whether this is a bracket, a comma or the like.
    #[inline]
    pub(crate) fn is_punctuation(self) -> bool {
        (Kind::OpenParen..=Kind::Equals).contains(&self)
    }

    /// The punctuation that a byte is by itself, or [`Kind::Unknown`].
    pub(crate) const fn of_punctuation(byte: u8) -> Kind {
        match byte {
            b'(' => Kind::OpenParen,
            b')' => Kind::CloseParen,
            b'{' => Kind::OpenBrace,
            b'}' => Kind::CloseBrace,
            b'[' => Kind::OpenBracket,
            b']' => Kind::CloseBracket,
            b';' => Kind::Semicolon,
            b',' => Kind::Comma,
            b'.' => Kind::Dot,
            b':' => Kind::Colon,
            b'?' => Kind::Question,
            b'=' => Kind::Equals,
            _ => Kind::Unknown,
        }
    }

    /// Whether a token of this kind can be the name of something.
    #[inline]
    pub(crate) fn is_interned(self) -> bool {
        (self == Kind::Ident) | (self == Kind::Operator)
    }

    /// Whether a statement starts after this token.
    pub(crate) fn ends_statement(self) -> bool {
        matches!(self, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace)
    }
}

fn rest_of_word(lexer: &mut Lexer<Kind>) {
    lexer.bump(scan::word_end(lexer.remainder().as_bytes(), 0));
}

fn rest_of_line(lexer: &mut Lexer<Kind>) {
    lexer.bump(scan::line_end(lexer.remainder().as_bytes(), 0));
}

fn block_comment(lexer: &mut Lexer<Kind>) -> Kind {
    let span = lexer.span();
    let end = scan::block_comment_end(lexer.source().as_bytes(), span.start);
    lexer.bump(end.unwrap_or(lexer.source().len()) - span.end);
    if end.is_some() { Kind::Trivia } else { Kind::UnterminatedComment }
}

fn quoted(lexer: &mut Lexer<Kind>) -> Kind {
    let (bytes, span) = (lexer.source().as_bytes(), lexer.span());
    let end = scan::quote_end(bytes, span.start);
    lexer.bump(end.unwrap_or_else(|| scan::line_end(bytes, span.start)) - span.end);
    match (end, bytes[span.start]) {
        (None, _) => Kind::UnterminatedQuote,
        (_, b'"') => Kind::String,
        _ => Kind::Name,
    }
}
