//! Snapshots of syntax trees, and the way from a position to the typed views.

use std::fmt::Write;
use std::{env, fs};

use quern_syntax::ast::{self, Node};
use quern_syntax::{FlatTree, Kind, dump_lossless, lexer, parser};

use crate::{files, parse};

#[test]
fn trees_equal_their_snapshots() {
    for folder in ["syntax/ok", "syntax/err"] {
        for (path, text) in files(folder, "uc") {
            let tree = parse(&text);
            let mut actual = dump_lossless(&tree.syntax());
            for error in &tree.errors {
                _ = writeln!(actual, "error {:?}: {}", error.span.range(), error.message);
            }
            assert_eq!(tree.errors.is_empty(), folder == "syntax/ok", "{path:?}:\n{actual}");
            let snapshot = path.with_extension("tree");
            if env::var_os("UPDATE_EXPECT").is_some() {
                fs::write(&snapshot, &actual).unwrap();
            }
            let expected = fs::read_to_string(&snapshot).unwrap_or_default().replace("\r\n", "\n");
            assert!(expected == actual, "UPDATE_EXPECT=1 would write to {snapshot:?}:\n{actual}");
        }
    }
}

#[test]
fn a_position_leads_to_typed_views() {
    let text =
        "class A;\nfunction Glow() { Off(Watts); }\ndefaultproperties\n{\nBulb=(Tint[2]=1)\n}";
    let root = parse(text).syntax();
    let ancestor = |word: &str, kind| {
        let offset = text.find(word).unwrap() as u32 + 1;
        let token = root.token_at_offset(offset.into()).next().unwrap();
        assert_eq!(token.text(), word);
        token.parent_ancestors().find(|node| node.kind() == kind).unwrap()
    };
    let function = ancestor("Watts", Kind::Function);
    let function = FlatTree::copy_of(&function, text);
    let function = ast::Function::cast(function.root()).unwrap();
    assert_eq!(function.name().unwrap().span().of(text), "Glow");
    assert_eq!(function.braces().unwrap().of(text), "{ Off(Watts); }");
    assert_eq!(function.block().unwrap().span(), function.braces().unwrap());

    let key = ancestor("Tint", Kind::DefaultKey);
    let key = FlatTree::copy_of(&key, text);
    let key = ast::DefaultKey::cast(key.root()).unwrap();
    assert_eq!((key.span().of(text), key.index().unwrap().span.of(text)), ("Tint[2]", "2"));
}

#[test]
fn metadata_has_the_same_pairs_in_an_outline_and_in_the_whole_tree() {
    let text = "var int A< ClampMin = 0 ||ToolTip=x = y|Empty=>, B<Hidden>;";
    let whole = FlatTree::copy_of(&parse(text).syntax(), text);
    let outline = parser::parse_outline(text, &lexer::lex_outline(text));
    for root in [whole.root(), outline.root()] {
        let variables = ast::Variables::cast(root.child(Kind::Var).unwrap()).unwrap();
        let pairs = variables.declarators().flat_map(|(_, metadata)| metadata.unwrap().pairs());
        let pairs: Vec<_> =
            pairs.map(|(key, value)| (key.text, value.map(|it| it.span.of(text)))).collect();
        let expected = [
            ("ClampMin", Some("0")),
            ("ToolTip", Some("x = y")),
            ("Empty", None),
            ("Hidden", None),
        ];
        assert_eq!(pairs, expected);
    }
}
