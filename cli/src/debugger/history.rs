//! Who changed this? Where objects were created, and each write to their variables.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::Write as _;
use std::rc::Rc;

use quern_bytecode::{Shape, Type};
use quern_text::Ident;
use quern_vm::{Field, FunctionId, Object, Observer, Value, Vm, Write};
use rustc_hash::FxHashMap;

use super::paused::{Paused, Scope};
use crate::runner::show;
use crate::status::{Failure, Outcome};

/// The latest writes that are kept, and likewise creations.
const CAPACITY: usize = 100_000;
const MAX_SHOWN: usize = 120;

#[derive(Default)]
pub struct History {
    creations: VecDeque<Event>,
    writes: VecDeque<Event>,
    events: u64,
    dropped_writes: u64,
}

struct Event {
    number: u64,
    object: Object,
    /// Text, since the object and the values may be collected before anybody asks.
    object_name: Ident,
    change: Option<(Ident, Box<str>)>,
    /// None if the engine did it.
    place: Option<(FunctionId, u32)>,
    seconds: f64,
}

impl History {
    pub fn record_creation(&mut self, vm: &mut Vm, object: Object) {
        let Some(event) = self.event(vm, object, None) else { return };
        if self.creations.len() == CAPACITY {
            self.creations.pop_front();
        }
        self.creations.push_back(event);
    }

    pub fn record_write(&mut self, vm: &mut Vm, write: &Write) {
        let Some((name, ty)) = vm.field_info(write.field) else { return };
        let change = describe(vm, ty, &write.old, &write.new);
        let Some(event) = self.event(vm, write.object, Some((name, change.into()))) else { return };
        if self.writes.len() == CAPACITY {
            self.writes.pop_front();
            self.dropped_writes += 1;
        }
        self.writes.push_back(event);
    }

    fn event(
        &mut self,
        vm: &Vm,
        object: Object,
        change: Option<(Ident, Box<str>)>,
    ) -> Option<Event> {
        self.events += 1;
        let place = vm.frames().first().map(|frame| (frame.function, frame.line));
        Some(Event {
            number: self.events,
            object,
            object_name: vm.name(object).ok()?,
            change,
            place,
            seconds: vm.world_seconds(),
        })
    }

    /// The events that pass `test`, object by object.
    fn report(&self, vm: &Vm, test: impl Fn(&Event) -> bool) -> String {
        let mut events: Vec<&Event> =
            self.creations.iter().chain(&self.writes).filter(|event| test(event)).collect();
        events.sort_by_key(|event| event.number);
        let mut firsts = FxHashMap::default();
        events.iter().for_each(|event| _ = firsts.entry(event.object).or_insert(event.number));
        events.sort_by_key(|event| firsts[&event.object]);
        let mut text = String::new();
        for of_object in events.chunk_by(|a, b| a.object == b.object) {
            let _ = writeln!(text, "History of {}:", of_object[0].object_name);
            for event in of_object {
                let what = event
                    .change
                    .as_ref()
                    .map_or("created".to_owned(), |(name, change)| format!("{name}{change}"));
                let _ =
                    writeln!(text, "{:>10.3} s  {what}  {}", event.seconds, place(vm, event.place));
            }
        }
        if text.is_empty() {
            text += "No creation or write is on record\n";
        }
        if self.dropped_writes > 0 {
            let _ = writeln!(
                text,
                "Only the last {CAPACITY} writes are kept; {} earlier ones are not",
                self.dropped_writes
            );
        }
        text
    }
}

pub fn place(vm: &Vm, place: Option<(FunctionId, u32)>) -> String {
    let Some((function, line)) = place else { return "by the engine".to_owned() };
    let info = vm.function_info(function);
    info.file.map_or_else(
        || format!("in {}", info.name),
        |file| format!("in {} at {file}:{line}", info.name),
    )
}

/// As in `[2].X: 0 -> 1`: only the part that differs, if just one does.
fn describe(vm: &mut Vm, ty: Type, old: &Value, new: &Value) -> String {
    let element = Type { shape: Shape::Single, ..ty };
    match (old, new) {
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            if let Some(index) = only((0..new.len()).filter(|&index| old[index] != new[index])) {
                return format!("[{index}]{}", describe(vm, element, &old[index], &new[index]));
            }
        }
        (Value::Array(old), Value::Array(new))
            if new.len() == old.len() + 1 && new.starts_with(old) =>
        {
            return format!("[{}]: added {}", old.len(), brief(vm, &new[old.len()], element));
        }
        (Value::Struct(old), Value::Struct(new)) => {
            if let Some(((name, old), (_, new))) =
                only(old.iter().zip(new).filter(|(old, new)| old != new))
                && let Some(member) = show::member_type(vm, ty.element, name.name)
            {
                return format!(".{name}{}", describe(vm, member, old, new));
            }
        }
        _ => {}
    }
    format!(": {} -> {}", brief(vm, old, ty), brief(vm, new, ty))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

fn brief(vm: &mut Vm, value: &Value, ty: Type) -> String {
    let text = match value {
        Value::Array(items) if items.len() > MAX_SHOWN => {
            show::literal(vm, &Value::Array(items[..MAX_SHOWN].into()), ty)
        }
        _ => show::literal(vm, value, ty),
    };
    show::shortened(text, MAX_SHOWN)
}

/// For `Object.Variable` or a variable of `self`, the writes to it. For an object, those to any of
/// its variables. An expression may be both.
pub fn of_expression(
    paused: &mut Paused,
    scope: Scope,
    expression: &str,
) -> Result<String, String> {
    let mut text = String::new();
    let value = paused.value(scope, expression)?.value;
    if let Some((owner, name)) = variable(paused, scope, expression) {
        let is_write =
            |event: &Event| event.change.as_ref().is_none_or(|(own, _)| own.name == name.name);
        text +=
            &paused.run.history.report(paused.vm, |event| event.object == owner && is_write(event));
    }
    if let Value::Object(object) = value {
        text += &paused.run.history.report(paused.vm, |event| event.object == object);
    }
    if text.is_empty() {
        Err(format!("`{expression}` is neither an object nor a variable of one"))
    } else {
        Ok(text)
    }
}

/// The nearest object that holds what an expression names, and its variable that does.
fn variable(paused: &mut Paused, scope: Scope, expression: &str) -> Option<(Object, Ident)> {
    let (owner, last) = expression.rsplit_once('.').unwrap_or(("self", expression));
    let name = Ident::new(last.split('[').next()?.trim());
    let is_local = |(own, _): &(Ident, _)| own.name == name.name;
    if last == expression
        && scope.frame.is_some_and(|frame| paused.variables(frame).iter().any(is_local))
    {
        return None;
    }
    match paused.value(scope, owner).ok()?.value {
        Value::Object(object) => {
            let class = paused.vm.class_of(object).ok()?;
            paused.vm.field(class, name.as_str()).ok().map(|_| (object, name))
        }
        _ => variable(paused, scope, owner),
    }
}

/// The observer of `run --history`.
#[derive(Clone)]
pub struct Recorder {
    /// A class, and the one variable of it that matters, if it is only one.
    subjects: Vec<(Object, Option<Field>)>,
    history: Rc<RefCell<History>>,
}

impl Recorder {
    /// Each subject is `Class` or `Class.Variable`, with or without the package.
    pub fn attach(vm: &mut Vm, subjects: &[String]) -> Outcome<Recorder> {
        let subject = |text: &String| {
            let whole = vm.class(text).map(|class| (class, None));
            let found = match text.rsplit_once('.') {
                Some((class, name)) if whole.is_err() => {
                    vm.class(class).and_then(|class| Ok((class, Some(vm.field(class, name)?))))
                }
                _ => whole,
            };
            found.map_err(|fault| {
                Failure::new(format!("`--history {text}`: {}", fault.message()))
                    .help("write Class or Class.Variable")
            })
        };
        let recorder = Recorder {
            subjects: subjects.iter().map(subject).collect::<Outcome<_>>()?,
            history: Rc::default(),
        };
        vm.observe(Box::new(recorder.clone()), |_| true);
        Ok(recorder)
    }

    pub fn report(&self, vm: &Vm) -> String {
        self.history.borrow().report(vm, |_| true)
    }
}

impl Observer for Recorder {
    fn watches(&self, _: Object, field: Field) -> bool {
        self.subjects.iter().any(|(_, only)| only.is_none_or(|only| only == field))
    }

    fn write(&mut self, vm: &mut Vm, write: &Write) -> quern_vm::Outcome {
        if self.subjects.iter().any(|&(class, only)| {
            only.is_none_or(|only| only == write.field) && vm.is_a(write.object, class)
        }) {
            self.history.borrow_mut().record_write(vm, write);
        }
        Ok(())
    }

    fn created(&mut self, vm: &mut Vm, object: Object) -> quern_vm::Outcome {
        if self.subjects.iter().any(|&(class, _)| vm.is_a(object, class)) {
            self.history.borrow_mut().record_creation(vm, object);
        }
        Ok(())
    }
}
