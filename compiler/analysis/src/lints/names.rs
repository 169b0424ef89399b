//! Finds names of timers, states and classes that name nothing. The engine looks them up only when
//! the call runs.

use quern_syntax::lexer::lex;
use quern_syntax::{Kind, Span};
use quern_text::{Ident, Name, known};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::BodyLints;
use super::spelling::slip_of;
use crate::Code;
use crate::body::{Argument, CallId, Expr, ExprId, ExprKind};
use crate::classes::{core, extends, lineage};
use crate::db::{Db, project};
use crate::diagnostic::Among;
use crate::frozen::firewall;
use crate::inputs::{Class, Package};
use crate::items::{Items, Key, items};
use crate::literal::Literal;
use crate::members::{may_declare, scope};
use crate::source::expanded;
use crate::types::Element;

/// What a name is looked up as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Sought {
    /// A function of the class or of any of its states.
    Function,
    State,
}

impl BodyLints<'_> {
    pub(super) fn unknown_name_argument(&mut self, expr: &Expr) {
        use known::*;
        let ExprKind::Call(call) = expr.kind else { return };
        let (db, id) = (self.db, self.body[call].function);
        match id.name.name {
            ISA if id.class == core(db).object => self.class_argument(call),
            GOTOSTATE | PUSHSTATE | ISINSTATE if id.class == core(db).object => {
                self.state_argument(call)
            }
            name if is_timer_function(name) && id.class.name(db).name == ACTOR => {
                self.timer_argument(call)
            }
            _ => None,
        };
    }

    /// The name that an argument writes out, unless it is `None`.
    fn written_name(&self, argument: Argument) -> Option<(Ident, Span)> {
        let value = argument.expr()?;
        let &Literal::Name(name) = self.body.literal(value)? else { return None };
        (name.name != known::NONE).then_some((name, self.body[value].span))
    }

    fn class_of(&self, object: ExprId) -> Option<Class> {
        let Element::Object(class) = self.body[self.body.as_written(object)].ty.scalar()? else {
            return None;
        };
        (!lineage(self.db, class).is_interface).then_some(class)
    }

    /// `IsA` is how code asks about the classes of other mods, so only a near miss is reported.
    fn class_argument(&mut self, call: CallId) -> Option<()> {
        let (name, span) = self.written_name(*self.body.arguments(call).first()?)?;
        let meant = misspelt_class(self.db, name)?;
        self.findings
            .add(
                Code::UnknownIsA,
                span,
                format!("no class is named `{name}`, so this is always false"),
            )
            .misspelt(name, Among::Listed(vec![meant]));
        Some(())
    }

    fn state_argument(&mut self, call: CallId) -> Option<()> {
        let (name, span) = self.written_name(*self.body.arguments(call).first()?)?;
        let class = self.class_of(self.body[call].receiver).filter(|_| name.name != known::AUTO)?;
        self.warn_if_missing(class, Sought::State, name, span)
    }

    fn timer_argument(&mut self, call: CallId) -> Option<()> {
        let [.., function, object] = *self.body.arguments(call) else { return None };
        let (name, span) = self.written_name(function)?;
        let given = object.expr().filter(|&object| self.body[object].ty.element != Element::None);
        let class = self.class_of(given.unwrap_or(self.body[call].receiver))?;
        self.warn_if_missing(class, Sought::Function, name, span)
    }

    fn warn_if_missing(
        &mut self,
        class: Class,
        sought: Sought,
        name: Ident,
        span: Span,
    ) -> Option<()> {
        let db = self.db;
        is_missing(db, class, sought, name).then_some(())?;
        if sought == Sought::Function
            && is_stopwatch(db, self.body.class, name.name)
            && slip_of(name, inherited(db, class, sought)).is_none()
        {
            return None;
        }
        let (code, noun) = match sought {
            Sought::Function => (Code::UnknownTimer, "function"),
            Sought::State => (Code::UnknownState, "state"),
        };
        let message = format!("neither `{}` nor a subclass has a {noun} `{name}`", class.name(db));
        let near = inherited(db, class, sought)
            .filter(|near| near.as_str().len().abs_diff(name.as_str().len()) <= 4);
        self.findings.add(code, span, message).misspelt(name, Among::some_of(near));
        Some(())
    }
}

fn declared(items: &Items, sought: Sought) -> impl Iterator<Item = Ident> {
    let functions = if sought == Sought::Function { &items.functions[..] } else { &[] };
    let states = if sought == Sought::State { &items.states[..] } else { &[] };
    functions.iter().map(|item| item.name.ident).chain(states.iter().map(|item| item.name.ident))
}

fn inherited(db: &dyn Db, class: Class, sought: Sought) -> impl Iterator<Item = Ident> {
    scope(db, class).iter().flat_map(move |(_, items)| declared(items, sought))
}

firewall! {
    /// Whether no object of this class or of a subclass can have the name.
    ///
    /// Ruling out the subclasses in a dependency means reading all of it. That is done only for a
    /// name that looks misspelt, and any other name gets the benefit of the doubt.
    fn is_missing(db, class: Class, sought: Sought, name: Ident) -> bool {
        // The key finds all but the functions of states, and much more quickly.
        let key = if sought == Sought::Function { Key::Function(name.name) } else { Key::State(name.name) };
        if scope(db, class).iter().any(|(_, items)| items.find(key).is_some())
            || inherited(db, class, sought).any(|own| own.name == name.name)
            || may_declare(db, class, name.name)
        {
            return false;
        }
        let has_heir = |package: &Package| {
            let declarers = declarers(db, *package).get(&(sought, name.name));
            declarers.is_some_and(|all| all.iter().any(|&declarer| extends(db, declarer, class)))
        };
        let later = &project(db).packages(db)[class.package(db).rank(db)..];
        let (dependencies, own): (Vec<_>, Vec<_>) = later.iter().partition(|package| package.is_dependency(db));
        let looks_misspelt = || slip_of(name, inherited(db, class, sought)).is_some();
        !own.iter().any(has_heir) && (dependencies.is_empty() || looks_misspelt() && !dependencies.iter().any(has_heir))
    }
}

firewall! {
    /// Whether a class both sets a timer of this name and asks about it. Mods measure a cooldown
    /// like that, with no function to call at its end.
    fn is_stopwatch(db, class: Class, timer: Name) -> bool {
        timers_named(db, class).get(&timer).is_some_and(|uses| uses.is_set && uses.is_polled)
    }
}

#[derive(Default, PartialEq)]
struct TimerUses {
    is_set: bool,
    is_polled: bool,
}

/// The name literals that follow a timer function within a statement. This reads tokens, as it must
/// not ask for the typed bodies that ask for it.
#[salsa::tracked]
fn timers_named(db: &dyn Db, class: Class) -> FxHashMap<Name, TimerUses> {
    let mut timers = FxHashMap::<Name, TimerUses>::default();
    let Some(file) = class.file(db) else { return timers };
    let text = &expanded(db, file).text;
    let (tokens, mut function) = (lex(text), None);
    for (kind, span) in tokens.kinds.iter().zip(&tokens.spans) {
        match kind {
            Kind::Ident => {
                function = Some(Name::new(span.of(text)))
                    .filter(|&word| is_timer_function(word))
                    .or(function)
            }
            Kind::Name if let Some(function) = function.take() => {
                let uses = timers.entry(Name::new(span.of(text).trim_matches('\''))).or_default();
                uses.is_set |= function == known::SETTIMER;
                uses.is_polled |=
                    !matches!(function, known::SETTIMER | known::CLEARTIMER | known::PAUSETIMER);
            }
            Kind::Semicolon => function = None,
            _ => {}
        }
    }
    timers
}

fn is_timer_function(name: Name) -> bool {
    use known::*;
    matches!(
        name,
        SETTIMER
            | CLEARTIMER
            | PAUSETIMER
            | ISTIMERACTIVE
            | GETTIMERCOUNT
            | GETTIMERRATE
            | GETREMAININGTIMEFORTIMER
    )
}

/// The classes of a package that declare each function and state.
#[salsa::tracked]
fn declarers(db: &dyn Db, package: Package) -> FxHashMap<(Sought, Name), SmallVec<[Class; 2]>> {
    let mut index = FxHashMap::<_, SmallVec<_>>::default();
    for &class in package.classes(db) {
        for sought in [Sought::Function, Sought::State] {
            declared(items(db, class), sought)
                .for_each(|name| index.entry((sought, name.name)).or_default().push(class));
        }
    }
    index
}

firewall! {
    /// The class of any package that a name just misses, if no class has that very name.
    fn misspelt_class(db, name: Ident) -> Option<Ident> {
        let classes = project(db).classes(db);
        let names = classes.values().filter_map(|namesakes| Some(namesakes.first()?.1.name(db)));
        (!classes.contains_key(&name.name)).then(|| slip_of(name, names))?
    }
}
