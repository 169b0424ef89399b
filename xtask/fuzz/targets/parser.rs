//! Checks that every text parses to a tree, and that the tree gives the same text back.
#![no_main]

use quern_syntax::parser::{BodyForm, parse_body, parse_file, parse_flat_body, parse_header, parse_outline};
use quern_syntax::{FlatTree, lexer};
use quern_text::Name;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let tokens = lexer::lex_outline(text);
    parse_header(text, &tokens);
    parse_outline(text, &tokens);
    for form in [BodyForm::Function, BodyForm::Statements, BodyForm::Expression] {
        let is_operator = |name, _| name == Name::new("Dot");
        let tree = parse_body(text, form, &is_operator);
        assert_eq!(tree.text(), text);
        let copy = FlatTree::copy_of(&tree.syntax(), text);
        assert_eq!(parse_flat_body(text, form, &is_operator).root().dump(), copy.root().dump());
    }
    for text in [text, &format!("defaultproperties {{{text}")] {
        assert_eq!(parse_file(text, &lexer::lex_outline(text), &|_, _| false).text(), text);
    }
});
