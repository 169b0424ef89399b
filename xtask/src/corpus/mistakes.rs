//! Edits that turn a correct function into one with exactly one mistake, on a known line.

use std::ops::Range;

use quern_syntax::parser::{BodyForm, Fixity, parse_flat_body};
use quern_syntax::{Element, Kind};

use crate::tree;

/// A suffix that misspells any name, because no real tree declares a name that ends with it.
pub const TYPO: &str = "Qzx";

pub struct Mistake {
    pub kind: &'static str,
    pub range: Range<usize>,
    pub replacement: String,
}

/// Lists every mistake that can be seeded into this file.
pub fn possible(text: &str) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    let word_operators = ["Dot", "Cross", "ClockwiseFrom"].map(quern_text::Name::new);
    for body in tree::plain_bodies(text) {
        let is_operator = |name, fixity| fixity == Fixity::Binary && word_operators.contains(&name);
        let tree = parse_flat_body(&text[body.clone()], BodyForm::Function, &is_operator);
        let Some(block) = tree.root().child(Kind::Block).filter(|_| tree.errors.is_empty()) else {
            continue;
        };
        let mut finder = Finder {
            text: &text[body.clone()],
            offset: body.start,
            numbers: Vec::new(),
            mistakes: &mut mistakes,
        };
        finder.body(block);
    }
    mistakes
}

/// Picks a mistake for each function that can have one, in the order of the text. The kinds take
/// turns. None of them takes the meaning from other names, as an unknown type would.
pub fn one_in_each_function(text: &str) -> Vec<Mistake> {
    const KINDS: [&str; 6] = [
        "missing semicolon",
        "missing parenthesis",
        "unknown variable",
        "too many arguments",
        "string for a number",
        "break outside a loop",
    ];
    let mut all = possible(text);
    all.retain(|mistake| KINDS.contains(&mistake.kind));
    let pick = |(turn, body): (usize, Range<usize>)| {
        let own: Vec<_> =
            all.extract_if(.., |mistake| body.contains(&mistake.range.start)).collect();
        let wait = |mistake: &Mistake| {
            KINDS.iter().cycle().skip(turn).position(|&kind| kind == mistake.kind)
        };
        own.into_iter().min_by_key(wait)
    };
    tree::plain_bodies(text).into_iter().enumerate().filter_map(pick).collect()
}

struct Finder<'a> {
    text: &'a str,
    offset: usize,
    /// The names of the locals whose type is int or float.
    numbers: Vec<String>,
    mistakes: &'a mut Vec<Mistake>,
}

impl Finder<'_> {
    fn body(&mut self, block: Element) {
        for statement in block.children() {
            let start = statement.span.start as usize;
            match statement.kind {
                Kind::Local => self.local(statement),
                Kind::Assignment | Kind::Evaluation | Kind::If => {
                    self.add("break outside a loop", start..start, "break; ");
                    self.add("goto without its label", start..start, format!("goto {TYPO}; "));
                }
                _ => {}
            }
        }
        self.statements(block);
    }

    fn local(&mut self, local: Element) {
        let Some(ty) = local.child(Kind::Type).map(|ty| ty.span) else { return };
        let names =
            || local.all(Kind::Declarator).filter_map(|declarator| declarator.child(Kind::Ident));
        if ty.of(self.text).chars().all(char::is_alphanumeric) {
            self.add("unknown type", ty.end as usize..ty.end as usize, TYPO);
        }
        if ["int", "float"].iter().any(|number| number.eq_ignore_ascii_case(ty.of(self.text))) {
            self.numbers.extend(names().map(|name| name.text().to_lowercase()));
        }
        if let Some(name) = names().next() {
            let end = local.span.end as usize;
            self.add(
                "duplicate local",
                end..end,
                format!(" local {} {};", ty.of(self.text), name.text()),
            );
        }
    }

    fn statements(&mut self, parent: Element) {
        for statement in parent.children() {
            let source = statement.span.of(self.text);
            match statement.kind {
                Kind::Assignment | Kind::Evaluation | Kind::Return
                    if source.ends_with(';') && !source.contains('\n') =>
                {
                    self.simple_statement(statement);
                    self.expressions(statement);
                }
                Kind::If | Kind::While => {
                    let condition = statement
                        .parts()
                        .next()
                        .filter(|condition| !condition.span.of(self.text).contains('\n'));
                    if let Some(condition) = condition {
                        self.add("condition is no bool", condition.span.range(), "\"yes\"");
                        self.add("operator without overload", condition.span.range(), "'Few' < 3");
                    }
                    self.statements(statement);
                }
                Kind::Block | Kind::For | Kind::Do | Kind::Foreach | Kind::Switch => {
                    self.statements(statement)
                }
                _ => {}
            }
        }
    }

    fn simple_statement(&mut self, statement: Element) {
        let (source, end) = (statement.span.of(self.text), statement.span.end as usize);
        let parts: Vec<_> = statement.parts().collect();
        if self.text[end..].trim_start().starts_with(|c: char| c.is_alphabetic() || c == '}') {
            self.add("missing semicolon", end - 1..end, "");
        }
        if source.ends_with(");") {
            self.add("missing parenthesis", end - 2..end - 1, "");
        }
        match (statement.kind, &parts[..]) {
            (Kind::Return, []) => self.add("return with a value", end - 1..end - 1, " 1"),
            (Kind::Return, [value]) => self.add("return without a value", value.span.range(), ""),
            (Kind::Assignment, [target, .., value]) if target.kind == Kind::Ident => {
                self.misspell("unknown variable", *target);
                self.add("assignment to a literal", target.span.range(), "7");
                if self.numbers.contains(&target.text().to_lowercase()) {
                    self.add("string for a number", value.span.range(), "\"many\"");
                }
            }
            (Kind::Evaluation, [call]) if call.kind == Kind::Call && call.parts().count() > 1 => {
                let close = call.span.end as usize - 1;
                self.add("too many arguments", close..close, ", none".repeat(64));
            }
            _ => {}
        }
    }

    fn expressions(&mut self, parent: Element) {
        for child in parent.parts() {
            let end = child.span.end as usize;
            match (child.kind, child.parts().next(), child.parts().last()) {
                (Kind::Call, Some(callee), _) if callee.kind == Kind::Ident => {
                    self.misspell("unknown function", callee)
                }
                (Kind::Member, _, Some(member))
                    if member.kind == Kind::Ident && !is_qualifier(member.text()) =>
                {
                    self.misspell("unknown member", member);
                }
                (Kind::ObjectLiteral, ..)
                    if child.span.of(self.text).to_lowercase().starts_with("class'") =>
                {
                    self.add("unknown class", end - 1..end - 1, TYPO);
                }
                (Kind::String, ..)
                    if !self.text[end..].lines().next().unwrap_or_default().contains('"') =>
                {
                    self.add("unterminated string", end - 1..end, "");
                }
                _ => {}
            }
            self.expressions(child);
        }
    }

    fn misspell(&mut self, kind: &'static str, name: Element) {
        self.add(kind, name.span.end as usize..name.span.end as usize, TYPO);
    }

    fn add(&mut self, kind: &'static str, range: Range<usize>, replacement: impl Into<String>) {
        let range = self.offset + range.start..self.offset + range.end;
        self.mistakes.push(Mistake { kind, range, replacement: replacement.into() });
    }
}

fn is_qualifier(word: &str) -> bool {
    ["static", "default", "const"].iter().any(|qualifier| qualifier.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    #[test]
    fn each_kind_edits_its_own_place() {
        let text = "class A extends B;\nfunction int F()\n{\nlocal int N;\nN = Owner.Count(class'A');\n\
                    if (N > 1)\nSay(\"x\");\nreturn N;\n}\nfunction G()\n{\nreturn;\n}";
        let mut lines = BTreeMap::new();
        for mistake in super::possible(text) {
            let mut edited = text.to_owned();
            edited.replace_range(mistake.range.clone(), &mistake.replacement);
            let line =
                edited.lines().nth(text[..mistake.range.start].matches('\n').count()).unwrap();
            lines.entry(mistake.kind).or_insert(line.to_owned());
        }
        assert_eq!(lines.len(), 18, "{lines:#?}");
        assert_eq!(lines["unknown member"], "N = Owner.CountQzx(class'A');");
        assert_eq!(lines["string for a number"], "N = \"many\";");
        assert_eq!(lines["condition is no bool"], "if (\"yes\")");
        assert_eq!(lines["unterminated string"], "Say(\"x);");
        assert_eq!(lines["return without a value"], "return ;");
    }
}
