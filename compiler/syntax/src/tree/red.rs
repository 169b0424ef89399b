//! rowan's red nodes, which add parents and positions to a green tree.

use std::fmt::Write;

use rowan::{NodeOrToken, SyntaxKind, TextRange, WalkEvent};

use super::{Builder, FlatBuilder, FlatTree};
use crate::{Kind, Span};

/// Tells rowan that its raw kinds are those of [`Kind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum UnrealScript {}

impl rowan::Language for UnrealScript {
    type Kind = Kind;

    fn kind_from_raw(raw: SyntaxKind) -> Kind {
        Kind::ALL[usize::from(raw.0)]
    }

    fn kind_to_raw(kind: Kind) -> SyntaxKind {
        SyntaxKind(kind as u16)
    }
}

pub type SyntaxNode = rowan::SyntaxNode<UnrealScript>;
pub type SyntaxToken = rowan::SyntaxToken<UnrealScript>;
pub type SyntaxElement = rowan::SyntaxElement<UnrealScript>;

impl FlatTree<'_> {
    /// A tree whose root is `node`, for the typed views. `text` is that of the node's whole tree.
    pub fn copy_of<'a>(node: &SyntaxNode, text: &'a str) -> FlatTree<'a> {
        let (mut builder, mut open) = (FlatBuilder::new(0), Vec::new());
        for event in node.preorder_with_tokens() {
            match event {
                WalkEvent::Enter(NodeOrToken::Node(_)) => open.push(builder.position()),
                WalkEvent::Enter(NodeOrToken::Token(token)) if !token.kind().is_trivia() => {
                    builder.token(token.kind(), token.text_range().into())
                }
                WalkEvent::Leave(NodeOrToken::Node(node)) if let Some(position) = open.pop() => {
                    builder.node(node.kind(), position, node.text_range().into())
                }
                _ => {}
            }
        }
        builder.into_tree(text, Vec::new(), Vec::new())
    }
}

impl From<TextRange> for Span {
    fn from(range: TextRange) -> Span {
        Span { start: range.start().into(), end: range.end().into() }
    }
}

impl From<Span> for TextRange {
    fn from(span: Span) -> TextRange {
        TextRange::new(span.start.into(), span.end.into())
    }
}

/// Shows a tree with a line for each node and token, trivia included.
pub fn dump_lossless(root: &SyntaxNode) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for event in root.preorder_with_tokens() {
        let WalkEvent::Enter(element) = event else {
            depth -= 2;
            continue;
        };
        _ = write!(text, "{:depth$}{:?}@{:?}", "", element.kind(), element.text_range());
        if let Some(token) = element.as_token() {
            _ = write!(text, " {:?}", token.text());
        }
        text.push('\n');
        depth += 2;
    }
    text
}
