//! Finds out what an edit has changed in a class, so that the reports of the rest can be kept.

use std::sync::Arc;

use quern_analysis::db::Db;
use quern_analysis::defaults::{own_subobjects, struct_blocks};
use quern_analysis::inputs::Class;
use quern_analysis::items::{
    BodyKey, Header, Items, SizeSyntax, header, items, outline, outline_of_text,
};
use quern_analysis::source::expanded;
use quern_syntax::Span;
use quern_text::{Ident, Name};
use rustc_hash::{FxHashMap, FxHashSet};

/// A class as it was when it was checked.
pub(crate) struct Version {
    /// The text after macros.
    pub text: Arc<str>,
    pub items: Arc<Items>,
    shape: Shape,
    /// Each body with its place in `text`, and whether it was checked without a finding.
    bodies: Vec<(BodyKey, Span, bool)>,
}

/// What the queries of one class read of another, besides its items.
#[derive(PartialEq)]
struct Shape {
    header: Option<Header>,
    subobjects: FxHashMap<Name, (Ident, Option<Class>)>,
    /// The text of each block of a struct's defaults. Those count towards the size of other structs.
    struct_defaults: Vec<String>,
}

pub(crate) enum Change {
    /// No other class can tell. These bodies had no finding, and cannot have gained one.
    Inside {
        clean_bodies: FxHashSet<BodyKey>,
    },
    /// Only the declarations of these variables have come, gone or changed.
    Variables(Vec<Ident>),
    Other,
}

impl Shape {
    fn of(db: &dyn Db, class: Class) -> Shape {
        Shape {
            header: header(db, class).clone(),
            subobjects: own_subobjects(db, class).clone(),
            struct_defaults: struct_blocks(db, class).map(str::to_owned).collect(),
        }
    }
}

fn text_of(db: &dyn Db, class: Class) -> Arc<str> {
    class.file(db).map_or_else(Arc::default, |file| expanded(db, file).text.clone())
}

impl Version {
    pub fn of(db: &dyn Db, class: Class, is_clean: impl Fn(BodyKey) -> bool) -> Version {
        let places = outline(db, class).places.bodies.iter();
        Version {
            text: text_of(db, class),
            items: items(db, class).clone(),
            shape: Shape::of(db, class),
            bodies: places.map(|(&key, &span)| (key, span, is_clean(key))).collect(),
        }
    }

    /// How the class now differs from this version of it.
    pub fn change(&self, db: &dyn Db, class: Class) -> Change {
        let (text, items) = (text_of(db, class), items(db, class));
        if self.shape != Shape::of(db, class) || self.items.is_partial != items.is_partial {
            return Change::Other;
        }
        if self.items == *items {
            let clean_bodies = self.clean_bodies(&text, &outline(db, class).places.bodies);
            return Change::Inside { clean_bodies };
        }
        let [(old_rest, old), (new_rest, new)] =
            [&self.text, &text].map(|it| split_off_variables(it));
        let names: Vec<Ident> = old.symmetric_difference(&new).map(|&(name, _)| name).collect();
        if old_rest == new_rest && !names.is_empty() {
            Change::Variables(names)
        } else {
            Change::Other
        }
    }

    fn clean_bodies(&self, text: &str, places: &FxHashMap<BodyKey, Span>) -> FxHashSet<BodyKey> {
        let mut clean = FxHashSet::default();
        for &(key, span, was_clean) in &self.bodies {
            let (then, now) = (span.of(&self.text), places.get(&key).map_or("", |it| it.of(text)));
            if then == now {
                clean.extend(was_clean.then_some(key));
            } else if concerns_other_bodies(then) || concerns_other_bodies(now) {
                return FxHashSet::default();
            }
        }
        clean
    }
}

/// Whether the length of an array in a declaration comes from one of these names. Classes that
/// never spell the name would then depend on it.
pub fn takes_a_length_from(items: &Items, names: &[Ident]) -> bool {
    let Items { fields, structs, functions, states, .. } = items;
    let variables = (fields.iter())
        .chain(structs.iter().flat_map(|item| &item.fields))
        .chain(functions.iter().flat_map(|item| &item.params))
        .chain(states.iter().flat_map(|item| &item.locals));
    variables.filter_map(|variable| variable.size()).any(|size| match size {
        SizeSyntax::Named(path) | SizeSyntax::CountOf(path) => {
            let words = [path.ident].into_iter().chain(path.qualifier);
            words.into_iter().any(|word| names.iter().any(|name| name.name == word.name))
        }
        SizeSyntax::Number(..) => false,
    })
}

/// A function's constants are known to the whole class, and the lint of timers reads all its bodies.
fn concerns_other_bodies(body: &str) -> bool {
    let body = body.to_ascii_lowercase();
    body.contains("const") || body.contains("timer")
}

/// Gives the items that a text has without its plain `var` declarations, and each variable of those
/// with the text that declares it. Marks count places, so only that rest can be compared.
fn split_off_variables(text: &str) -> (Arc<Items>, FxHashSet<(Ident, &str)>) {
    let (whole, mut variables) = (outline_of_text(text), FxHashSet::default());
    let (mut rest, mut end) = (String::with_capacity(text.len()), 0);
    for field in &whole.items.fields {
        let Some(span) = whole.places.extent(field.name.mark) else { continue };
        let declaration = span.of(text);
        let is_variable = declaration.get(..3).is_some_and(|it| it.eq_ignore_ascii_case("var"));
        // With braces, it may also declare a struct or an enum.
        if is_variable
            && !declaration.contains('{')
            && variables.insert((field.name.ident, declaration))
        {
            rest += text.get(end..span.start as usize).unwrap_or_default();
            end = end.max(span.end as usize);
        }
    }
    rest += &text[end..];
    (outline_of_text(&rest).items, variables)
}
