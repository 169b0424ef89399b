//! Views of the lines of `defaultproperties` and `structdefaultproperties`.
//!
//! They work on the tree of a whole file, and on the flat tree of [`DefaultsText`], from which the
//! checker reads. The two differ only where a comment stands in the middle of a bare value or an
//! index: the lossless tree keeps the comment in the token, and the flat one has spaces there.
//!
//! [`DefaultsText`]: crate::parser::DefaultsText

use std::borrow::Cow;

use quern_text::property::{Reader, Setting, Shape};

use super::*;
use crate::parser::range_in;

views! {
    /// The braces of the defaults, and the lines between them.
    DefaultsBlock: Kind::DefaultsBlock,
    /// `Sizes(2)=5`
    DefaultAssignment: Kind::DefaultAssignment,
    /// `Sizes.Add(5)`
    DefaultOperation: Kind::DefaultOperation,
    /// `Sizes`, `Sizes(2)` or `Sizes[K_Last]`
    DefaultKey: Kind::DefaultKey,
    /// The lines from a `Begin Object` to its `End Object`.
    Subobject: Kind::Subobject,
    /// `Begin Object Class=Lamp Name=Front`
    BeginObject: Kind::BeginObject,
    /// Any value of the defaults, also one that was left out.
    WrittenValue: Kind::BareText | Kind::String | Kind::ObjectValue | Kind::ValueList | Kind::Omitted,
    /// `(1, 2)` or `(X=1, Y=2)`
    ValueList: Kind::ValueList,
}

/// A piece of text with its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spelling<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Spelling<'a> {
    #[inline]
    pub(super) fn of(element: Element<'a>) -> Self {
        Spelling { text: element.text(), span: element.span }
    }

    /// `part` must be a slice of this text.
    pub fn narrowed(self, part: &'a str) -> Self {
        let span = Span::from(range_in(self.text, part)).shifted(self.span.start);
        Spelling { text: part, span }
    }

    /// Splits a path at its last dot, into the qualifier and the name.
    pub fn split_path(self) -> (Option<Self>, Self) {
        // For so short a text, a test of each character is quicker than a search for one.
        match self.text.rsplit_once(['.']) {
            Some((qualifier, name)) => (Some(self.narrowed(qualifier)), self.narrowed(name)),
            None => (None, self),
        }
    }
}

#[derive(Clone, Copy)]
pub enum DefaultsLine<'a> {
    Assignment(DefaultAssignment<'a>),
    Operation(DefaultOperation<'a>),
    Subobject(Subobject<'a>),
    /// An `End Object` that has no `Begin Object`.
    StrayEnd(Span),
    Unreadable(Span),
}

#[inline]
fn line(element: Element<'_>) -> Option<DefaultsLine<'_>> {
    Some(match element.kind {
        Kind::DefaultAssignment => DefaultsLine::Assignment(DefaultAssignment(element)),
        Kind::DefaultOperation => DefaultsLine::Operation(DefaultOperation(element)),
        Kind::Subobject => DefaultsLine::Subobject(Subobject(element)),
        Kind::EndObject => DefaultsLine::StrayEnd(element.span),
        Kind::UnreadableLine => DefaultsLine::Unreadable(element.span),
        _ => return None,
    })
}

impl<'a> Defaults<'a> {
    /// Only the tree of a whole file has the block parsed.
    pub fn block(self) -> Option<DefaultsBlock<'a>> {
        child(self.0)
    }
}

impl<'a> DefaultsBlock<'a> {
    pub fn lines(self) -> impl Iterator<Item = DefaultsLine<'a>> {
        self.0.children().filter_map(line)
    }

    /// The lines of a tree from `DefaultsText::parse_subobject_headers`.
    pub fn subobject_headers(self) -> impl Iterator<Item = BeginObject<'a>> {
        children(self.0)
    }
}

impl<'a> Subobject<'a> {
    pub fn header(self) -> Option<BeginObject<'a>> {
        child(self.0)
    }

    /// The lines between `Begin Object` and `End Object`.
    pub fn lines(self) -> impl Iterator<Item = DefaultsLine<'a>> {
        self.0.children().filter(|child| child.kind != Kind::EndObject).filter_map(line)
    }

    pub fn has_end(self) -> bool {
        self.0.child(Kind::EndObject).is_some()
    }
}

impl<'a> BeginObject<'a> {
    /// The class after `Class=` without any quotes, and the span of all that is written there.
    pub fn class(self) -> Option<(Spelling<'a>, Span)> {
        let (_, written) = self.attributes().filter(|(key, _)| is(key, "class")).last()?;
        let path = unquoted(written);
        Some((path.narrowed(path.text.rsplit('\'').next()?), written.span))
    }

    pub fn name(self) -> Option<Spelling<'a>> {
        let (_, written) = self.attributes().filter(|(key, _)| is(key, "name")).last()?;
        Some(unquoted(written))
    }

    /// Attributes come in any order, among others that mean nothing to the compiler.
    fn attributes(self) -> impl Iterator<Item = (&'a str, Spelling<'a>)> {
        self.0.all(Kind::ObjectAttribute).filter_map(|attribute| {
            let value = attribute.children().last().map(Spelling::of)?;
            // Shipped code has `Class=Name=Front`, which leaves the class out.
            Some(match value.text.split_once('=').filter(|(key, _)| is(key, "name")) {
                Some((key, name)) => (key, value.narrowed(name)),
                None => (attribute.child(Kind::Ident)?.text(), value),
            })
        })
    }
}

fn is(word: &str, keyword: &str) -> bool {
    word.eq_ignore_ascii_case(keyword)
}

fn unquoted(value: Spelling<'_>) -> Spelling<'_> {
    value.narrowed(value.text.trim_end_matches([',', ';']).trim_matches(['"', '\'']))
}

macro_rules! keyed_line {
    ($($view:ident)*) => {$(
        impl<'a> $view<'a> {
            #[inline]
            pub fn key(self) -> Option<DefaultKey<'a>> {
                child(self.0)
            }

            /// The text that follows the complete entry on its line.
            #[inline]
            pub fn ignored(self) -> Option<Span> {
                Some(self.0.child(Kind::IgnoredText)?.span)
            }
        }
    )*};
}
keyed_line!(DefaultAssignment DefaultOperation);

impl<'a> DefaultAssignment<'a> {
    #[inline]
    pub fn value(self) -> Option<WrittenValue<'a>> {
        child(self.0)
    }
}

impl<'a> DefaultOperation<'a> {
    /// The word after the dot, such as `Add`.
    pub fn method(self) -> Option<Word<'a>> {
        child(self.0)
    }

    pub fn arguments(self) -> impl Iterator<Item = WrittenValue<'a>> {
        child(self.0).into_iter().flat_map(ValueList::entries).map(|(_, value)| value)
    }
}

impl<'a> DefaultKey<'a> {
    #[inline]
    pub fn name(self) -> Option<Word<'a>> {
        child(self.0)
    }

    /// The text between the brackets, which is empty in `Sizes()`.
    #[inline]
    pub fn index(self) -> Option<Spelling<'a>> {
        let is_index = |child: &Element| matches!(child.kind, Kind::IndexText | Kind::Omitted);
        self.0.children().find(is_index).map(Spelling::of)
    }
}

/// How a value is written. What it means depends on the type of its variable.
#[derive(Clone)]
pub enum ValueForm<'a> {
    /// Text without quotes. It is empty where the value was left out.
    Bare(Spelling<'a>),
    /// The text between double quotes, with its escapes replaced, and the place of that text.
    Quoted(Cow<'a, str>, Span),
    /// `Class'Path'`. The class is empty in a plain `'Name'`.
    Object {
        class: Spelling<'a>,
        path: Spelling<'a>,
    },
    List(ValueList<'a>),
}

impl<'a> WrittenValue<'a> {
    #[inline]
    pub fn form(self) -> ValueForm<'a> {
        match self.0.kind {
            Kind::ValueList => ValueForm::List(ValueList(self.0)),
            Kind::String => {
                let (text, span) = (self.0.text(), self.0.span);
                let content = match Reader::new(text, 0..text.len()).scalar(Setting::Alone).shape {
                    Shape::Quoted(content) => content,
                    _ => Cow::Borrowed(text),
                };
                let end = span.end - u32::from(text.len() > 1 && text.ends_with('"'));
                ValueForm::Quoted(content, Span { start: span.start + 1, end })
            }
            Kind::ObjectValue => {
                let is_word = |child: &Element| {
                    matches!(child.kind, Kind::ObjectClass | Kind::ObjectPath | Kind::Omitted)
                };
                let mut words = self.0.children().filter(is_word);
                let mut next = || Spelling::of(words.next().unwrap_or(self.0));
                ValueForm::Object { class: next(), path: next() }
            }
            _ => ValueForm::Bare(Spelling::of(self.0)),
        }
    }

    pub fn is_omitted(self) -> bool {
        self.0.kind == Kind::Omitted
    }
}

impl<'a> ValueList<'a> {
    /// Each value, with its key if it has one.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (Option<DefaultKey<'a>>, WrittenValue<'a>)> {
        self.0.children().filter_map(|entry| match entry.kind {
            Kind::KeyedValue => Some((child(entry), child(entry)?)),
            _ => Some((None, WrittenValue::cast(entry)?)),
        })
    }
}
