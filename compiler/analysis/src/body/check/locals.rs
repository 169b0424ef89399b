//! Locals: their declarations, and the warnings about how they are used.

use quern_syntax::{Element as Node, Kind, Span};

use super::*;
use crate::diagnostic::{At, Declaration};
use crate::items::Lowering;
use crate::members::field_owner;
use crate::resolve::Resolver;
use crate::signatures::Variable;
use crate::types::Shape;

#[derive(Default)]
pub(super) struct Uses {
    /// `None` for a parameter.
    pub declared: Option<Span>,
    pub reads: u32,
    pub writes: u32,
}

impl Checker<'_> {
    pub(super) fn add_local(&mut self, local: Variable, declared: Option<Span>) {
        self.locals.entry(local.name.name).or_insert(LocalId(self.body.locals.len() as u32));
        self.is_broken |= local.ty.is_error();
        self.body.locals.push(local);
        self.uses.push(Uses { declared, ..Uses::default() });
    }

    /// The statements of a block that may start with locals.
    pub(super) fn with_locals(&mut self, block: Node, statements: &mut Block) {
        let mut in_declarations = true;
        for node in block.children() {
            match node.kind {
                // What the parser skipped of a `local`, or a declaration that lacks the word.
                Kind::Keyword | Kind::Error if self.has_syntax_errors => self.note_unparsed(node),
                Kind::Local if in_declarations => self.declare_locals(node),
                Kind::Const => self.declare_constant(node),
                Kind::Empty => {}
                _ if node.is_token() => {}
                _ => {
                    in_declarations = false;
                    self.statement(node, statements);
                }
            }
        }
    }

    fn note_unparsed(&mut self, node: Node) {
        let words = node.span.of(self.text).split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        self.unparsed.extend(words.map(Name::new));
    }

    pub(super) fn late_locals(&mut self, node: Node) {
        let keyword = node.child(Kind::Keyword).map_or(node.span, |keyword| keyword.span);
        let help = match self.body.role {
            Role::StateCode => "move it above the state's first label",
            _ => "move it to the top of the function",
        };
        self.report(
            Code::DeclarationOrder,
            keyword,
            "locals are declared before the first statement",
        )
        .help(help);
        self.declare_locals(node);
    }

    pub(super) fn declare_constant(&mut self, node: Node) {
        let (Some(name), mut lowering) = (node.child(Kind::Ident), Lowering::new("")) else {
            return;
        };
        let value = lowering.const_value(node);
        if self.constants.insert(name.name(), value).is_some()
            || self.locals.contains_key(&name.name())
        {
            self.report(Code::Duplicate, name.span, format!("`{}` is declared twice", name.text()));
        }
        self.adopt_findings(lowering);
    }

    fn declare_locals(&mut self, node: Node) {
        let mut lowering = Lowering::new("");
        for item in lowering.locals(node) {
            let local =
                Resolver { db: self.db, class: self.class, findings: &mut lowering.findings }
                    .variable(&item);
            let (name, span) = (local.name, lowering.span(item.name.mark));
            if let Some(&LocalId(first)) = self.locals.get(&name.name) {
                let first = match (self.uses[first as usize].declared, self.body.role) {
                    (None, Role::Function { name: function, .. }) => At::Declaration(
                        function.class,
                        Declaration::Part(function.key(), name.name),
                    ),
                    (first, _) => first.unwrap_or(span).into(),
                };
                self.report(Code::Duplicate, span, format!("`{name}` is declared twice"))
                    .related(first, "it is first declared here")
                    .help("remove or rename one of them");
                continue;
            }
            if let Some(owner) = field_owner(self.db, self.class, name.name) {
                let message =
                    format!("the local `{name}` hides a variable of `{}`", owner.name(self.db));
                self.report(Code::Shadowing, span, message)
                    .related(
                        At::item(owner, Key::Value(name.name)),
                        "the variable is declared here",
                    )
                    .help("rename the local");
            }
            self.limit_size(local.ty, span);
            self.add_local(local, Some(span));
        }
        self.adopt_findings(lowering);
    }

    fn limit_size(&mut self, ty: Type, span: Span) {
        if crate::declarations::is_too_large(self.db, ty) {
            self.report(
                Code::Limit,
                span,
                format!("this holds more than {} values", crate::limits::VALUES),
            )
            .help("use a dynamic array");
        }
    }

    /// Takes over what was found in a type, which is placed by marks.
    pub(super) fn adopt_findings(&mut self, mut lowering: Lowering) {
        lowering.findings.0.dedup();
        for mut finding in std::mem::take(&mut lowering.findings.0) {
            if let At::Mark(mark) = finding.at {
                finding.at = lowering.span(mark).into();
            }
            self.findings.0.push(finding);
        }
    }

    pub(super) fn report_unused_locals(&mut self) {
        for (local, uses) in self.body.locals.iter().zip(&self.uses) {
            let (Some(span), name) = (uses.declared, local.name) else { continue };
            // An untouched struct or array is a common way to get an empty one.
            let is_plain =
                local.ty.shape == Shape::Single && !matches!(local.ty.element, Element::Struct(_));
            let (code, problem, help) = match (uses.reads, uses.writes) {
                (0, 0) => (Code::UnusedLocal, "is never used", "remove it"),
                (0, _) => {
                    (Code::UnreadLocal, "is assigned but never read", "remove it, or use its value")
                }
                (_, 0) if is_plain => {
                    (Code::UnassignedLocal, "is read but never assigned", "give it a value first")
                }
                _ => continue,
            };
            self.findings.add(code, span, format!("the local `{name}` {problem}")).help(help);
        }
    }
}
