//! The declarations that stand under a conditional, and so may be missing from the expanded text.

use crate::Kind;
use crate::lexer::lex;

pub struct Guarded<'a> {
    pub name: &'a str,
    /// The macro that the innermost conditional tests.
    pub switch: &'a str,
    /// Where the name starts in the text.
    pub offset: usize,
    pub reach: Reach,
}

/// Where a declared name can be used.
#[derive(Clone, Copy)]
pub enum Reach {
    /// The name is that of a struct or an enum.
    Global,
    Class,
    /// The name is that of a local or a parameter, whose function ends at this offset.
    Function {
        end: usize,
    },
}

/// The macro that decides the form of the function whose name starts at `offset`. Either the
/// signature holds a conditional, or it stands where that macro is not set.
pub fn switch_of_signature(text: &str, offset: usize) -> Option<&str> {
    let tokens = lex(text);
    let word = |index: usize| tokens.spans.get(index).map_or("", |span| span.of(text));
    let is = |index: usize, expected: &str| word(index).eq_ignore_ascii_case(expected);
    // Each open conditional has its macro, and whether the current branch needs that to be unset.
    let mut open: Vec<(&str, bool)> = Vec::new();
    for (index, span) in tokens.spans.iter().enumerate() {
        let is_in_signature = span.start as usize >= offset;
        if is_in_signature && matches!(tokens.kinds[index], Kind::Semicolon | Kind::OpenBrace) {
            break;
        } else if !is(index.wrapping_sub(1), "`") {
            continue;
        } else if is(index, "if") {
            let is_negated = is(index + 3, "notdefined");
            let switch = word(index + if is_negated || is(index + 3, "isdefined") { 5 } else { 3 });
            if is_in_signature {
                return Some(switch);
            }
            open.push((switch, is_negated));
        } else if is_in_signature {
            break;
        } else if is(index, "else")
            && let Some((_, is_negated)) = open.last_mut()
        {
            *is_negated = !*is_negated;
        } else if is(index, "endif") {
            open.pop();
        }
    }
    open.pop().filter(|&(_, is_negated)| is_negated).map(|(switch, _)| switch)
}

/// Where the first conditional starts.
pub fn first_conditional(text: &str) -> Option<usize> {
    let is_if =
        |&at: &usize| text.get(at..at + 4).is_some_and(|word| word.eq_ignore_ascii_case("`if("));
    memchr::memchr_iter(b'`', text.as_bytes()).find(is_if)
}

/// The names that seem to be declared under a conditional that tests one macro.
pub fn declarations(text: &str) -> Vec<Guarded<'_>> {
    let Some(first) = first_conditional(text) else {
        return Vec::new();
    };
    let start = text[..first].rfind('\n').map_or(0, |index| index + 1);
    let text = &text[start..];
    const DECLARING: [&str; 8] =
        ["var", "local", "const", "function", "event", "delegate", "struct", "enum"];
    let tokens = lex(text);
    let word = |index: usize| tokens.spans.get(index).map_or("", |span| span.of(text));
    let is = |index: usize, expected: &str| word(index).eq_ignore_ascii_case(expected);
    let (mut switches, mut declaring, mut found) = (Vec::new(), None, Vec::new());
    let mut is_in_brackets = false;
    // A brace in the first column is taken to close the function, as the text may start inside it.
    let function_ends: Vec<usize> =
        text.match_indices("\n}").map(|(at, _)| start + at + 1).collect();
    for index in 0..tokens.kinds.len() {
        let is_directive = is(index.wrapping_sub(1), "`");
        if is_directive && is(index, "if") {
            let switch = if is(index + 3, "isdefined") { index + 5 } else { index + 3 };
            switches.push(is(switch + 1, ")").then(|| word(switch)));
        } else if is_directive && (is(index, "else") || is(index, "endif")) {
            switches.pop();
            switches.extend(is(index, "else").then_some(None));
        } else if tokens.kinds[index] == Kind::Ident {
            let ends_name =
                [";", ",", "(", "[", "=", "{", "extends"].iter().any(|next| is(index + 1, next));
            if let (Some(&switch), Some(keyword), true) =
                (switches.iter().rev().flatten().next(), declaring, ends_name)
            {
                let offset = start + tokens.spans[index].start as usize;
                let reach = match keyword {
                    "struct" | "enum" => Reach::Global,
                    _ if keyword == "local" || is_in_brackets => {
                        let end =
                            function_ends.get(function_ends.partition_point(|&end| end < offset));
                        Reach::Function { end: end.copied().unwrap_or(start + text.len()) }
                    }
                    _ => Reach::Class,
                };
                found.push(Guarded { name: word(index), switch, offset, reach });
            }
            declaring = DECLARING.into_iter().find(|keyword| is(index, keyword)).or(declaring);
        } else if matches!(tokens.kinds[index], Kind::Semicolon | Kind::OpenBrace) {
            (declaring, is_in_brackets) = (None, false);
        } else if matches!(tokens.kinds[index], Kind::OpenParen | Kind::CloseParen) {
            is_in_brackets = tokens.kinds[index] == Kind::OpenParen;
        }
    }
    found
}
