//! Turns the tree of an outline into items, and reports what is wrong with the file by itself.

use std::sync::Arc;

use quern_syntax::ast::{self, Declaration, FunctionKind, Node};
use quern_syntax::{FlatTree, Span};
use quern_text::{Ident, known};

use super::functions::DeclaredOperators;
use super::*;
use crate::Code;
use crate::diagnostic::Among;

pub(crate) struct Lowering<'a> {
    pub(super) text: &'a str,
    pub(super) items: Items,
    pub(super) places: Places,
    pub findings: Findings,
    pub(super) operators: DeclaredOperators,
    /// Whether a struct or enum may be declared inside the type that is being lowered.
    pub(super) takes_types: bool,
}

impl<'a> Lowering<'a> {
    pub fn new(text: &'a str) -> Self {
        let (items, places, findings, operators) = Default::default();
        Lowering { text, items, places, findings, operators, takes_types: false }
    }

    pub(super) fn file(mut self, tree: &FlatTree, is_partial: bool) -> Outline {
        self.findings.add_syntax(&tree.errors);
        self.items.is_partial = is_partial
            || tree.errors.iter().any(|error| error.kind == quern_syntax::ErrorKind::Limit);
        if let Some(file) = ast::File::cast(tree.root()) {
            self.reserve(file);
            self.declarations(file);
            self.text_after_defaults(file);
        }
        self.items.note_unparsed(tree);
        let Lowering { items, places, findings, .. } = self;
        Outline { items: Arc::new(items), places, findings }
    }

    /// Items live as long as the database, so their lists should not be left half empty.
    fn reserve(&mut self, file: ast::File) {
        let (mut variables, mut functions, mut bodies) = (0, 0, 0);
        for declaration in file.declarations() {
            match declaration {
                Declaration::Variables(node) => variables += node.declarators().count(),
                Declaration::Function(node) => {
                    functions += 1;
                    bodies += usize::from(node.span().of(self.text).ends_with('}'));
                }
                Declaration::State(state) => {
                    let is_function = |part: &_| matches!(part, Declaration::Function(_));
                    functions += state.declarations().filter(is_function).count();
                }
                _ => {}
            }
        }
        self.items.fields.reserve_exact(variables);
        self.items.functions.reserve_exact(functions);
        self.items.bodies.reserve_exact(bodies);
        self.places.bodies.reserve(bodies);
        self.items.order.reserve_exact(variables + functions);
        self.items.names.reserve(variables + functions);
        self.places.marks.reserve(4 + variables * 2 + functions * 4);
        self.places.extents.reserve(1 + variables + functions * 2);
    }

    fn declarations(&mut self, file: ast::File) {
        // The header is lowered first, so that its marks are the same as in the `header` query.
        let header = file.header();
        self.items.header = header.map(|header| self.header(header)).unwrap_or_default();
        let mut first_function = None;
        for declaration in file.declarations() {
            self.check_order(declaration, header, first_function);
            match declaration {
                Declaration::Variables(node) => {
                    for field in self.variables(node, VariableKind::Field) {
                        self.add_field(field);
                    }
                }
                Declaration::Const(node) => self.constant(node),
                Declaration::Enum(node) => self.enumeration(node),
                Declaration::Struct(node) => self.structure(node),
                Declaration::Function(node) => {
                    self.function(node, None);
                    let is_delegate =
                        node.kind() == FunctionKind::Delegate && node.name().is_some();
                    first_function = first_function.or((!is_delegate).then_some(declaration));
                }
                Declaration::State(node) => {
                    self.state(node);
                    first_function = first_function.or(Some(declaration));
                }
                Declaration::Replication(node) => self.replication(node),
                Declaration::Defaults(node) => self.defaults_block(node, None),
                Declaration::CppText(node) => self.cpp_text(node, None),
                Declaration::Header(_) | Declaration::Ignores(_) | Declaration::StateCode(_) => {}
            }
        }
    }

    fn check_order(
        &mut self,
        declaration: Declaration,
        header: Option<ast::Header>,
        first_function: Option<Declaration>,
    ) {
        use Declaration::*;
        let span = declaration.syntax().span;
        match (declaration, header, first_function) {
            (Header(_), Some(first), _) if first.span() != span => {
                self.findings
                    .add(Code::BadHeader, declaration.opening(), "a file declares only one class")
                    .related(Header(first).opening(), "the first is declared here")
                    .help("move this class to a file of its own");
            }
            (Variables(_) | Function(_) | State(_), Some(header), _) if span < header.span() => {
                self.findings
                    .add(
                        Code::DeclarationOrder,
                        declaration.opening(),
                        "this stands before the class declaration",
                    )
                    .related(Header(header).opening(), "move it below this");
            }
            (Variables(_) | Enum(_) | Struct(_), _, Some(function)) => {
                self.findings
                    .add(
                        Code::DeclarationOrder,
                        declaration.opening(),
                        "variables, enums and structs are declared before the first function or state",
                    )
                    .related(function.opening(), "the first one is here")
                    .help("move this above it");
            }
            _ => {}
        }
    }

    pub(super) fn mark(&mut self, span: Span) -> Mark {
        self.places.marks.push(span);
        Mark(self.places.marks.len() as u32 - 1)
    }

    pub fn span(&self, mark: Mark) -> Span {
        self.places.marks[mark.0 as usize]
    }

    pub(super) fn named(&mut self, word: ast::Word) -> Named {
        Named { ident: word.ident(), mark: self.mark(word.span()) }
    }

    /// Marks the name of a declaration, and notes how far the whole declaration reaches.
    pub(super) fn declared(
        &mut self,
        word: ast::Word,
        whole: Span,
        metadata: Option<ast::Metadata>,
    ) -> Named {
        let name = self.named(word);
        let metadata = metadata.map_or_else(Span::default, ast::Metadata::span);
        self.places.extents.push(Extent { name: name.mark, whole, metadata });
        name
    }

    pub fn path(&mut self, node: ast::Path) -> Option<Path> {
        let (qualifier, last) = node.last_words()?;
        let qualifier = qualifier.map(ast::Word::ident);
        Some(Path { qualifier, ident: last.ident(), mark: self.mark(node.span()) })
    }

    /// `what` names the kind of declaration in a message, and `allowed` has its specifiers.
    pub(super) fn specifiers<'n, F: Specifiers>(
        &mut self,
        nodes: impl Iterator<Item = ast::Specifier<'n>>,
        what: &str,
        allowed: F,
    ) -> F {
        nodes.fold(F::empty(), |flags, node| flags.union(self.specifier(node, what, allowed)))
    }

    pub(super) fn specifier<F: Specifiers>(
        &mut self,
        node: ast::Specifier,
        what: &str,
        allowed: F,
    ) -> F {
        let Some(word) = node.keyword() else { return F::empty() };
        let ident = word.ident();
        F::of(ident.name).filter(|&flag| allowed.contains(flag)).unwrap_or_else(|| {
            let words = F::WORDS.iter().filter(|(_, flag)| allowed.contains(*flag));
            self.findings
                .add(
                    Code::BadSpecifier,
                    word.span(),
                    format!("`{ident}` is not a specifier of {what}"),
                )
                .misspelt(ident, Among::Listed(words.map(|(word, _)| word.known()).collect()));
            F::empty()
        })
    }

    /// Enters a name and gives its item the next place in the source order. If the name is taken,
    /// it reports that instead and gives `false`.
    pub(super) fn declare(&mut self, key: Key, name: Named, id: ItemId) -> bool {
        let first = self.items.names.insert(key, id);
        if first == id {
            self.items.order.push(id);
        } else {
            self.duplicate(name, self.items.named(first));
        }
        first == id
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
        self.places.bodies.insert(key, span);
    }

    pub(super) fn cpp_text(&mut self, node: ast::CppText, structure: Option<Ident>) {
        self.places.cpp_texts.push((structure, node.span()));
    }

    fn text_after_defaults(&mut self, file: ast::File) {
        let dropped = file.ignored().filter(|token| !matches!(token.text, "}" | ";"));
        if let Some(span) = dropped.map(|token| token.span).reduce(Span::to) {
            self.findings
                .add(Code::IgnoredDefault, span, "this text after the defaults is ignored")
                .help("move it above the closing `}`");
        }
    }

    pub(super) fn defaults_block(&mut self, node: ast::Defaults, structure: Option<Ident>) {
        let (Some(keyword), Some(block)) = (node.keyword(), node.braces()) else { return };
        self.places.defaults.push((structure, block));
        let between = Span { start: keyword.span().end, end: block.start }.of(self.text);
        let content =
            block.of(self.text).trim_matches(|c: char| c.is_whitespace() || c == '{' || c == '}');
        if structure.is_some() && keyword.name() == known::DEFAULTPROPERTIES {
            self.findings
                .add(
                    Code::Syntax,
                    keyword.span(),
                    "a struct has `structdefaultproperties`, not `defaultproperties`",
                )
                .help("write `structdefaultproperties`");
        } else if structure.is_none() && !between.contains('\n') && !content.is_empty() {
            self.findings
                .add(
                    Code::IgnoredDefault,
                    Span { end: block.start + 1, ..block },
                    "Epic's compiler may drop defaults whose `{` is on the keyword's line",
                )
                .help("put the `{` on a line of its own");
        }
    }
}
