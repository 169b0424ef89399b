//! Resolves the lines of one block of defaults.
//!
//! Shipped blocks are full of mistakes that Epic's compiler passes over. So a line that cannot be
//! used is a warning, and the next line is read as if nothing had happened.

use quern_syntax::Span;
use quern_syntax::ast::{
    DefaultKey, DefaultOperation, DefaultsBlock, DefaultsLine, Node, Spelling, Word, WrittenValue,
};
use quern_syntax::parser::DefaultsText;
use quern_text::{Ident, Name, known};
use rustc_hash::FxHashMap;

use super::{Action, Block, Contents, Edit, EditValue, Subobject, VariableId, VariableOwner};
use crate::Code;
use crate::db::Db;
use crate::definition::{Definition, Reference};
use crate::diagnostic::{Among, Findings};
use crate::inputs::Class;
use crate::items::{FunctionFlags, VariableFlags, delegate_variable};
use crate::literal::Literal;
use crate::members::{
    self, FieldOrConst, find_function, find_value, inherited_type, may_declare, struct_field,
};
use crate::signatures::Variable;
use crate::types::{Element, Shape, Type};

/// If `references` is given, it receives each name that is resolved.
pub(super) fn read_block(
    db: &dyn Db,
    class: Class,
    position: usize,
    structure: Option<Ident>,
    text: &str,
    references: Option<&mut Vec<Reference>>,
) -> Block {
    let owner = match structure.and_then(|name| inherited_type(db, class, name.name)) {
        Some(Element::Struct(structure)) => VariableOwner::Struct(structure),
        _ => VariableOwner::Class(class),
    };
    let text = &DefaultsText::new(text);
    let (open, seen, findings, constant_owners) = Default::default();
    let mut reader = BlockReader {
        db,
        class,
        position,
        text,
        open,
        seen,
        findings,
        constant_owners,
        references,
    };
    let tree = text.parse();
    let contents = match DefaultsBlock::cast(tree.root()) {
        Some(block) => reader.contents(block.lines(), Some(owner)),
        None => Contents::default(),
    };
    tree.recycle();
    Block {
        structure,
        contents,
        findings: reader.findings,
        constant_owners: reader.constant_owners,
    }
}

pub(super) struct BlockReader<'a> {
    pub db: &'a dyn Db,
    pub class: Class,
    /// The position of the block among those of the class.
    pub position: usize,
    pub text: &'a DefaultsText,
    /// The class of each subobject around the current line, or `None` for one that is broken.
    pub open: Vec<Option<Class>>,
    /// The `Begin Object` line of each subobject so far.
    pub seen: FxHashMap<Name, Span>,
    pub findings: Findings,
    constant_owners: Vec<Class>,
    references: Option<&'a mut Vec<Reference>>,
}

/// The line that last set each variable or element of one object.
type Assigned = FxHashMap<(Name, Option<u32>), Span>;

impl BlockReader<'_> {
    pub fn wants_references(&self) -> bool {
        self.references.is_some()
    }

    /// Records what a name means. `definition` runs only if somebody wants the references.
    #[inline]
    pub fn refer(&mut self, span: Span, definition: impl FnOnce() -> Option<Definition>) {
        if let Some(references) = &mut self.references {
            references.extend(definition().map(|definition| Reference { span, definition }));
        }
    }

    pub fn refer_to_constant(&mut self, span: Span, owner: Class, definition: Definition) {
        if self.constant_owners.last() != Some(&owner) {
            self.constant_owners.push(owner);
        }
        self.refer(span, || Some(definition));
    }

    /// Reads the lines of a block or a subobject. The keys name variables of `owner`, which is
    /// `None` inside a broken subobject.
    pub fn contents<'t>(
        &mut self,
        lines: impl Iterator<Item = DefaultsLine<'t>>,
        owner: Option<VariableOwner>,
    ) -> Contents {
        let (mut edits, mut assigned) = (Vec::new(), Assigned::default());
        let mut subobjects = Vec::new();
        for line in lines {
            if let Some(edit) = self.line(line, owner, &mut subobjects) {
                self.warn_if_repeated(&edit, &mut assigned);
                edits.push(edit);
            }
        }
        Contents { subobjects: subobjects.into(), edits: edits.into() }
    }

    /// A struct is set member by member, so a second value for a struct gets no warning.
    fn warn_if_repeated(&mut self, edit: &Edit, assigned: &mut Assigned) {
        use EditValue::{Asset, Literal, Subobject};
        let name = edit.variable.name;
        if matches!(edit.action, Action::Set(Literal(_) | Subobject(_) | Asset(_)))
            && let Some(first) = assigned.insert((name.name, edit.index), edit.span)
        {
            self.findings
                .add(
                    Code::IgnoredDefault,
                    first,
                    format!("this value of `{name}` is replaced further down"),
                )
                .related(edit.span, "it is set again here")
                .help("remove one of them");
        }
    }

    fn line(
        &mut self,
        line: DefaultsLine,
        owner: Option<VariableOwner>,
        subobjects: &mut Vec<Subobject>,
    ) -> Option<Edit> {
        let (edit, ignored) = match line {
            DefaultsLine::Assignment(line) => {
                let span = self.text.trimmed(line.span());
                (self.assignment(owner?, line.key()?, line.value()?, span)?, line.ignored())
            }
            DefaultsLine::Operation(line) => (self.operation(owner?, line)?, line.ignored()),
            DefaultsLine::Subobject(written) => {
                self.subobject(written, subobjects);
                return None;
            }
            DefaultsLine::StrayEnd(span) => {
                self.findings.add(
                    Code::BadDefault,
                    span,
                    "this `End Object` has no `Begin Object`",
                );
                return None;
            }
            DefaultsLine::Unreadable(span) => {
                self.findings
                    .add(Code::BadDefault, span, "this line cannot be read")
                    .help("write `Name=Value`, one on a line");
                return None;
            }
        };
        if let Some(ignored) = ignored {
            self.findings
                .add(Code::IgnoredDefault, ignored, "this text after the value is ignored")
                .help("a line holds one `Name=Value`");
        }
        Some(edit)
    }

    /// The variable that a key names among those of `owner`, and its type.
    fn variable(&mut self, owner: VariableOwner, key: Word) -> Option<(VariableId, Type)> {
        let (db, name) = (self.db, key.ident());
        let found = match owner {
            VariableOwner::Class(class) => self.class_variable(class, key, name.name),
            VariableOwner::Struct(structure) => {
                struct_field(db, structure, name.name).map(|(declarer, field)| {
                    self.refer(key.span(), || {
                        Some(Definition::StructField { structure: declarer, name: field.name })
                    });
                    (VariableOwner::Struct(declarer), field)
                })
            }
        };
        let Some((declarer, field)) = found else {
            self.no_variable(owner, name, key.span());
            return None;
        };
        if matches!(owner, VariableOwner::Class(_)) && self.open.is_empty() {
            self.warn_if_overridden(field, key.span());
        }
        (!field.ty.is_error())
            .then_some((VariableId { owner: declarer, name: field.name }, field.ty))
    }

    /// The name of a delegate stands for the variable that the delegate declares.
    fn class_variable(
        &mut self,
        class: Class,
        key: Word,
        name: Name,
    ) -> Option<(VariableOwner, Variable)> {
        let db = self.db;
        let field = |name| match find_value(db, class, name)? {
            FieldOrConst::Field(declarer, field) => Some((declarer, field)),
            FieldOrConst::Const(..) => None,
        };
        if let Some((class, found)) = field(name) {
            self.refer(key.span(), || {
                Some(Definition::Field(crate::types::Member { class, name: found.name }))
            });
            return Some((VariableOwner::Class(class), found));
        }
        let delegate =
            find_function(db, class, name).filter(|it| it.is(FunctionFlags::DELEGATE))?;
        let (declarer, found) = field(delegate_variable(delegate.name()).name)?;
        self.refer(key.span(), || Some(Definition::Function(delegate.id)));
        Some((VariableOwner::Class(declarer), found))
    }

    /// Reports an unknown key, unless a broken declaration may have declared it.
    fn no_variable(&mut self, owner: VariableOwner, name: Ident, span: Span) {
        let db = self.db;
        let (owner, among) = match owner {
            VariableOwner::Class(class) if !may_declare(db, class, name.name) => {
                (class.name(db), Among::Values(Vec::new(), class))
            }
            VariableOwner::Struct(it) if !members::struct_may_have(db, it, name.name) => {
                (it.name, Among::StructFields(it))
            }
            _ => return,
        };
        self.findings
            .add(Code::UnknownDefault, span, format!("`{owner}` has no variable `{name}`"))
            .misspelt(name, among);
    }

    /// The edit is kept in spite of the warning, as a run without the ini file has no other value.
    fn warn_if_overridden(&mut self, field: Variable, span: Span) {
        let (kind, place) = match field.flags {
            flags if flags.intersects(VariableFlags::CONFIG | VariableFlags::GLOBAL_CONFIG) => {
                ("config", "its ini file")
            }
            flags if flags.contains(VariableFlags::LOCALIZED) => {
                ("localized", "the package's .int file")
            }
            _ => return,
        };
        let message =
            format!("Epic's compiler takes no default for the {kind} variable `{}`", field.name);
        self.findings.add(Code::IgnoredDefault, span, message).help(format!("set it in {place}"));
    }

    pub fn assignment(
        &mut self,
        owner: VariableOwner,
        key: DefaultKey,
        value: WrittenValue,
        span: Span,
    ) -> Option<Edit> {
        let name = key.name()?;
        let (variable, ty) = self.variable(owner, name)?;
        let index = match key.index() {
            Some(index) => Some(self.index(index, variable.name, ty, name.span())?),
            None => None,
        };
        let (index, ty) = match ty.shape {
            Shape::Single => (None, ty),
            Shape::Dynamic if index.is_none() => (None, ty),
            Shape::Dynamic | Shape::Fixed(_) => (index.or(Some(0)), ty.element.into()),
        };
        Some(Edit { variable, index, action: Action::Set(self.value(value, ty)?), span })
    }

    fn index(&mut self, written: Spelling, array: Ident, ty: Type, key: Span) -> Option<u32> {
        let length = match ty.shape {
            Shape::Single => 1,
            Shape::Fixed(length) => length,
            Shape::Dynamic => crate::limits::ARRAY_LENGTH,
        };
        let message = match self.whole_number(written) {
            Some(index) if (index as u32) < length => return Some(index as u32),
            None => format!("the index `{}` is no number, constant or enum value", written.text),
            Some(_) if ty.shape == Shape::Single => format!("`{array}` is not an array"),
            Some(index) => {
                format!("`{array}` holds at most {length} elements, so it has none at {index}")
            }
        };
        self.findings.add(Code::BadDefault, key, message);
        None
    }

    fn operation(&mut self, owner: VariableOwner, line: DefaultOperation) -> Option<Edit> {
        let (key, span) = (line.key()?, self.text.trimmed(line.span()));
        let (variable, ty) = self.variable(owner, key.name()?)?;
        let (array, method) = (variable.name, line.method().map_or("", Word::text));
        if ty.shape != Shape::Dynamic || key.index().is_some() {
            let message = format!("`{array}` is no dynamic array, so `.{method}` cannot follow it");
            let finding = self.findings.add(Code::BadDefault, span, message);
            if matches!(ty.element, Element::Struct(_)) {
                finding.help(format!("set a member of a struct as in `{array}=({method}=...)`"));
            }
            return None;
        }
        let (method, element) = (Ident::new(method), Type::from(ty.element));
        let mut arguments = line.arguments();
        let action = match (method.name, [(); 3].map(|()| arguments.next())) {
            (known::EMPTY, _) => Some(Action::Empty),
            (known::ADD, [Some(value), None, _]) => self.value(value, element).map(Action::Add),
            (known::REMOVE, [Some(value), None, _]) => {
                self.value(value, element).map(Action::Remove)
            }
            (known::REMOVEINDEX, [Some(index), None, _]) => match self.value(index, Type::INT) {
                Some(EditValue::Literal(Literal::Int(index))) => {
                    Some(Action::RemoveIndex(index as u32))
                }
                _ => None,
            },
            (known::REPLACE, [Some(old), Some(new), None]) => self
                .value(old, element)
                .and_then(|old| Some(Action::Replace(Box::new([old, self.value(new, element)?])))),
            _ => {
                self.findings
                    .add(Code::BadDefault, span, format!("this `.{method}` cannot be read"))
                    .help("an array takes `.Add(V)`, `.Remove(V)`, `.RemoveIndex(I)`, `.Replace(A, B)` and `.Empty`");
                return None;
            }
        };
        self.refer(line.method()?.span(), || Some(Definition::BuiltIn));
        Some(Edit { variable, index: None, action: action?, span })
    }
}
