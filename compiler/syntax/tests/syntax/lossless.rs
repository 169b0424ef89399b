//! Any text has a tree that gives the text back, and the checker's flat trees agree with it.

use quern_syntax::parser::DefaultsText;
use quern_syntax::{Element, FlatTree, Kind, Span};

use crate::{files, parse};

const INSERTIONS: &[&str] = &[
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "\"",
    "'",
    "/*",
    "*/",
    "/** é */",
    "//",
    "#exec ",
    "<A=",
    ">",
    "|",
    "=",
    ",",
    ";",
    ".",
    "\\",
    "\r\n",
    "\n",
    "é",
    "\u{A0}",
    "\0",
    "\nBegin Object ",
    "\nEnd Object\n",
    "\ndefaultproperties {\n",
    " /* a\nb */ ",
];

/// The samples, each cut short or damaged again and again.
fn damaged_texts() -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(3);
    let small = [files("syntax/ok", "uc"), files("syntax/err", "uc")].concat();
    let cases = [files("cases/accept", "case"), files("cases/run", "case")].concat();
    let samples = small.iter().cycle().take(100 * small.len()).chain(&cases);
    let texts: Vec<_> = samples.map(|(_, text)| text.clone()).collect();
    texts.into_iter().flat_map(move |mut text| {
        let versions = (0..8).map(|_| {
            let (before, at) =
                (text.clone(), text.floor_char_boundary(random.usize(..=text.len())));
            match random.u8(0..10) {
                0 => text.truncate(at),
                1 | 2 => text.replace_range(at..text.ceil_char_boundary(at + 3), ""),
                _ => text.insert_str(at, random.choice(INSERTIONS).unwrap()),
            }
            before
        });
        versions.collect::<Vec<_>>()
    })
}

#[test]
fn any_text_parses_losslessly() {
    for text in damaged_texts() {
        let tree = parse(&text);
        assert_eq!(tree.text(), text);
        for error in &tree.errors {
            assert!(text.get(error.span.range()).is_some(), "{error:?} in\n{text}");
        }
        let tokens = tree.syntax().descendants_with_tokens().filter_map(|it| it.into_token());
        for token in tokens {
            assert!(
                !token.text().is_empty() && token.kind() != Kind::Trivia,
                "{token:?} in\n{text}"
            );
            let is_space = |c: char| c.is_whitespace() || c.is_control() || c == '\u{FEFF}';
            let is_right = token.kind() != Kind::Whitespace || token.text().chars().all(is_space);
            assert!(is_right, "{token:?} in\n{text}");
        }
    }
}

/// The nodes, names and values under `element`, which are all that the typed views read.
fn outline(element: Element, start: u32, found: &mut Vec<(usize, Kind, Span)>, depth: usize) {
    use Kind::*;
    let is_read = matches!(
        element.kind,
        Ident | Keyword | String | BareText | IndexText | ObjectClass | ObjectPath | IgnoredText
    );
    if is_read || !element.is_token() {
        found.push((depth, element.kind, element.span.shifted(start)));
        element.children().for_each(|child| outline(child, start, found, depth + 1));
    }
}

#[test]
fn the_flat_tree_of_defaults_equals_the_lossless_one() {
    let mut blocks = 0;
    for text in damaged_texts() {
        for block in parse(&text).syntax().descendants() {
            if block.kind() == Kind::DefaultsBlock {
                let (span, mut lossless, mut flat) =
                    (Span::from(block.text_range()), vec![], vec![]);
                outline(FlatTree::copy_of(&block, &text).root(), 0, &mut lossless, 0);
                outline(DefaultsText::new(span.of(&text)).parse().root(), span.start, &mut flat, 0);
                assert_eq!(lossless, flat, "in\n{text}");
                blocks += 1;
            }
        }
    }
    assert!(blocks > 1000, "only {blocks} blocks were compared");
}

#[test]
fn subobjects_past_the_limit_do_not_deepen_the_tree() {
    let text = format!("defaultproperties {{\n{}}}", "Begin Object Name=A\n".repeat(50_000));
    let tree = parse(&text);
    assert_eq!(tree.text(), text);
    let subobjects = tree.syntax().descendants().filter(|node| node.kind() == Kind::Subobject);
    assert_eq!(subobjects.count(), quern_syntax::limits::NESTING as usize + 1);
}
