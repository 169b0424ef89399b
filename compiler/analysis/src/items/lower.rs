//! From the tree of an outline to items, reporting what is wrong with a file by itself.

use std::sync::Arc;

use quern_syntax::{Element, Kind, Span, Tree, lexer};
use quern_text::{Ident, known};
use rustc_hash::FxHashMap;

use super::flags::{self, Specifiers};
use super::*;
use crate::Code;
use crate::diagnostic::Among;

pub(crate) struct Lowering<'a> {
    pub(super) text: &'a str,
    pub(super) items: Items,
    pub marks: Vec<Span>,
    pub(super) bodies: FxHashMap<BodyKey, Span>,
    pub(super) defaults: Vec<(Option<Ident>, Span)>,
    pub findings: Findings,
    /// Whether a struct or enum may be declared inside a type here.
    pub(super) takes_types: bool,
}

impl<'a> Lowering<'a> {
    pub fn new(text: &'a str) -> Self {
        let (items, marks, bodies, defaults, findings) = Default::default();
        Lowering { text, items, marks, bodies, defaults, findings, takes_types: false }
    }

    pub(super) fn file(mut self, tree: &Tree, is_partial: bool) -> Outline {
        self.findings.add_syntax(&tree.errors);
        self.items.is_partial = is_partial
            || tree.errors.iter().any(|error| error.kind == quern_syntax::ErrorKind::Limit);
        let root = tree.root();
        let (mut variables, mut functions) = (0, 0);
        for node in root.children() {
            match node.kind {
                Kind::Var => variables += node.all(Kind::Declarator).count(),
                Kind::Function => functions += 1,
                Kind::State => functions += node.all(Kind::Function).count(),
                _ => {}
            }
        }
        self.items.fields.reserve_exact(variables);
        self.items.functions.reserve_exact(functions);
        self.items.slots.reserve(variables + functions);
        self.marks.reserve(4 + variables * 2 + functions * 4);
        // Marks are then the same as those of the `header` query.
        let header = root.child(Kind::Header);
        self.items.header = header.map(|header| self.header(header)).unwrap_or_default();
        let mut first_function = None;
        for node in root.children() {
            self.check_order(node, header, first_function);
            match node.kind {
                Kind::Var => self.fields(node),
                Kind::Const | Kind::Enum | Kind::Struct => self.type_or_const(node),
                Kind::Function => {
                    let is_delegate = self.function(node, None).contains(Flags::DELEGATE);
                    first_function = first_function.or((!is_delegate).then_some(node));
                }
                Kind::State => {
                    self.state(node);
                    first_function = first_function.or(Some(node));
                }
                Kind::Replication => self.replication(node),
                Kind::Defaults => self.defaults_block(node, None),
                _ => {}
            }
        }
        self.note_unparsed(tree);
        let Lowering { items, marks, bodies, defaults, findings, .. } = self;
        Outline { items: Arc::new(items), marks, bodies, defaults, findings }
    }

    fn check_order(&mut self, node: Element, header: Option<Element>, function: Option<Element>) {
        let keyword = |node: Element| node.children().next().map_or(node.span, |first| first.span);
        match (node.kind, header, function) {
            (Kind::Header, Some(first), _) if first.span != node.span => {
                self.findings
                    .add(Code::BadHeader, keyword(node), "a file declares only one class")
                    .related(keyword(first), "the first is declared here")
                    .help("move this class to a file of its own");
            }
            (Kind::Var | Kind::Function | Kind::State, Some(header), _)
                if node.span < header.span =>
            {
                self.findings
                    .add(
                        Code::DeclarationOrder,
                        keyword(node),
                        "this stands before the class declaration",
                    )
                    .related(keyword(header), "move it below this");
            }
            (Kind::Var | Kind::Enum | Kind::Struct, _, Some(function)) => {
                self.findings
                    .add(
                        Code::DeclarationOrder,
                        keyword(node),
                        "variables, enums and structs are declared before the first function or state",
                    )
                    .related(keyword(function), "the first one is here")
                    .help("move this above it");
            }
            _ => {}
        }
    }

    /// Remembers the words near syntax errors, which may be what a broken declaration declares.
    fn note_unparsed(&mut self, tree: &Tree) {
        let mut errors: Vec<Span> = tree.errors.iter().map(|error| error.span).collect();
        errors.sort();
        let mut pending = if errors.is_empty() { Vec::new() } else { vec![(tree.root(), false)] };
        while let Some((node, in_error)) = pending.pop() {
            for child in node.children() {
                let next = errors.partition_point(|error| error.end < child.span.start);
                let has_error = errors.get(next).is_some_and(|error| error.start <= child.span.end);
                match child.kind {
                    Kind::Ident | Kind::Keyword if in_error => {
                        _ = self.items.unparsed.insert(child.name())
                    }
                    Kind::UnterminatedComment => self.items.is_partial = true,
                    Kind::Opaque if in_error => self.note_words(child.text()),
                    Kind::Error | Kind::Var | Kind::Const | Kind::Enum | Kind::Function => {
                        let is_function =
                            child.kind == Kind::Function && child.child(Kind::Params).is_some();
                        pending.push((
                            child,
                            in_error || child.kind == Kind::Error || has_error && !is_function,
                        ));
                    }
                    _ => pending.push((child, in_error)),
                }
            }
        }
    }

    fn note_words(&mut self, text: &str) {
        let tokens = lexer::lex(text);
        let words =
            tokens.kinds.iter().zip(&tokens.spans).filter(|(kind, _)| **kind == Kind::Ident);
        self.items.unparsed.extend(words.map(|(_, span)| Name::new(span.of(text))));
    }

    pub(super) fn mark(&mut self, span: Span) -> Mark {
        self.marks.push(span);
        Mark(self.marks.len() as u32 - 1)
    }

    pub fn span(&self, mark: Mark) -> Span {
        self.marks[mark.0 as usize]
    }

    pub(super) fn named(&mut self, token: Element) -> Named {
        Named { ident: token.ident(), mark: self.mark(token.span) }
    }

    /// Of a longer path, such as `Package.Class.Struct`, the last two parts count.
    pub fn path(&mut self, node: Element) -> Option<Path> {
        let (mut qualifier, mut last) = (None, None);
        for part in node.all(Kind::Ident) {
            qualifier = last.replace(part);
        }
        let qualifier = qualifier.map(Element::ident);
        Some(Path { qualifier, ident: last?.ident(), mark: self.mark(node.span) })
    }

    pub(super) fn extends(&mut self, node: Element) -> Option<Path> {
        self.path(node.child(Kind::Extends)?.child(Kind::Path)?)
    }

    pub(super) fn specifiers(&mut self, node: Element, allowed: &Specifiers) -> Flags {
        let words =
            node.all(Kind::Specifier).filter_map(|specifier| specifier.child(Kind::Keyword));
        words.fold(Flags::empty(), |flags, word| flags | self.specifier(word, allowed))
    }

    pub(super) fn specifier(
        &mut self,
        word: Element,
        Specifiers(what, allowed): &Specifiers,
    ) -> Flags {
        let ident = word.ident();
        if allowed.contains(&ident.name) {
            return Flags::of(ident.name);
        }
        self.findings
            .add(Code::BadSpecifier, word.span, format!("`{ident}` is not a specifier of {what}"))
            .misspelt(ident, Among::Listed(allowed.iter().map(|name| name.known()).collect()));
        Flags::empty()
    }

    /// Enters a name, unless it is taken.
    pub(super) fn declare(&mut self, key: Key, name: Named, slot: Slot) -> bool {
        let first = self.items.slots.insert(key, slot);
        if first != slot {
            let first = self.items.named(first);
            self.duplicate(name, first);
        }
        first == slot
    }

    pub(super) fn duplicate(&mut self, name: Named, first: Named) {
        let (span, first_span) = (self.span(name.mark), self.span(first.mark));
        let finding =
            self.findings.add(Code::Duplicate, span, format!("`{}` is declared twice", name.ident));
        finding
            .related(first_span, "it is first declared here")
            .help("remove or rename one of them");
        if name.ident != first.ident {
            finding.note("letter case does not tell names apart");
        }
    }

    pub(super) fn add_body(&mut self, key: BodyKey, span: Span) {
        self.items.bodies.push(key);
        self.bodies.insert(key, span);
    }

    fn state(&mut self, node: Element) {
        let Some(name) = node.child(Kind::Ident).map(|name| self.named(name)) else { return };
        let slot = Slot::State(self.items.states.len() as u32);
        if !self.declare(Key::State(name.ident.name), name, slot) {
            return;
        }
        let (flags, extends) = (self.specifiers(node, &flags::OF_STATE), self.extends(node));
        let (mut ignores, mut labels) = (Vec::new(), Vec::new());
        let mut code: Option<Span> = None;
        for part in node.parts() {
            match part.kind {
                Kind::StateCode | Kind::Function | Kind::Var | Kind::Ignores if code.is_some() => {
                    let first = part.children().next().map_or(part.span, |first| first.span);
                    self.findings
                        .add(
                            Code::DeclarationOrder,
                            first,
                            "a state's labelled code is the last thing in it",
                        )
                        .help("move this above the first label");
                    if part.kind == Kind::Function {
                        self.function(part, Some(name.ident));
                    }
                }
                Kind::Ignores => ignores.extend(part.all(Kind::Ident).map(|name| self.named(name))),
                Kind::Function => _ = self.function(part, Some(name.ident)),
                Kind::Var => self.state_locals(part, name.ident),
                Kind::Const => self.type_or_const(part),
                Kind::StateCode => {
                    labels = lexer::labels(part.span.of(self.text))
                        .into_iter()
                        .map(Ident::new)
                        .collect();
                    code = Some(part.span);
                }
                _ => {}
            }
        }
        if let Some(code) = code {
            self.add_body(BodyKey::State(name.ident), code);
        }
        self.items.states.push(StateItem { name, flags, extends, ignores, labels });
    }

    fn replication(&mut self, node: Element) {
        for rule in node.all(Kind::ReplicationRule) {
            let names = rule.all(Kind::Ident).map(|name| self.named(name)).collect();
            if let Some(condition) = rule.child(Kind::Parenthesized) {
                self.add_body(
                    BodyKey::Replication(self.items.replicated.len() as u32),
                    condition.span,
                );
                self.items.replicated.push(names);
            }
        }
    }

    pub(super) fn defaults_block(&mut self, node: Element, structure: Option<Ident>) {
        let (Some(keyword), Some(block)) = (node.child(Kind::Keyword), node.child(Kind::Opaque))
        else {
            return;
        };
        self.defaults.push((structure, block.span));
        let between = Span { start: keyword.span.end, end: block.span.start }.of(self.text);
        let is_empty = block
            .text()
            .trim_matches(|c: char| c.is_whitespace() || c == '{' || c == '}')
            .is_empty();
        if structure.is_some() && keyword.name() == known::DEFAULTPROPERTIES {
            self.findings
                .add(
                    Code::Syntax,
                    keyword.span,
                    "a struct has `structdefaultproperties`, not `defaultproperties`",
                )
                .help("write `structdefaultproperties`");
        } else if structure.is_none() && !between.contains('\n') && !is_empty {
            let brace = Span { end: block.span.start + 1, ..block.span };
            self.findings
                .add(
                    Code::IgnoredDefault,
                    brace,
                    "Epic's compiler may drop defaults whose `{` is on the keyword's line",
                )
                .help("put the `{` on a line of its own");
        }
    }
}
