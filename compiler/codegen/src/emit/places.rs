//! Variables and their parts.

use quern_analysis::body::{ExprId, ExprKind, LocalId};
use quern_analysis::types::{Member, Type};
use quern_bytecode as bytecode;
use quern_bytecode::{Op, RegisterKind};
use quern_text::Ident;
use smallvec::SmallVec;

use super::{Effects, Emitter, Value};
use crate::names::member_ref;

/// A place whose objects and indices have been computed.
#[derive(Clone)]
pub(super) struct Place {
    root: Root,
    /// The register at the root, or the object or class that has the field.
    base: Value,
    pub steps: SmallVec<[Step; 2]>,
    through: Option<Ident>,
}

#[derive(Clone, Copy)]
enum Root {
    Register,
    Field(Member),
    Default(Member),
}

#[derive(Clone)]
pub(super) enum Step {
    Member(Ident),
    Index(Value),
}

impl Place {
    /// `value` must be in a register.
    pub fn of(value: Value) -> Place {
        Place { root: Root::Register, base: value, steps: SmallVec::new(), through: None }
    }

    pub fn field(object: Value, field: Member, through: Option<Ident>) -> Place {
        Place { root: Root::Field(field), through, ..Place::of(object) }
    }

    /// The same place, to be used without giving its temporaries back.
    pub fn borrowed(&self) -> Place {
        let step = |step: &Step| {
            if let Step::Index(index) = step { Step::Index(index.borrowed()) } else { step.clone() }
        };
        Place { base: self.base.borrowed(), steps: self.steps.iter().map(step).collect(), ..*self }
    }
}

impl Emitter<'_> {
    /// `later` is what happens between now and the use of the place. A value that is no variable
    /// is put in a temporary.
    pub(super) fn place(&mut self, expr: ExprId, later: Effects) -> Place {
        match self.body[expr].kind {
            ExprKind::Local(LocalId(index)) => Place::of(Value::Register(index + 1)),
            ExprKind::Field { object, field } => {
                Place::field(self.kept(object, later), field, self.name_of(object))
            }
            ExprKind::Default { owner, field } => Place {
                root: Root::Default(field),
                ..Place::field(self.kept(owner, later), field, self.name_of(owner))
            },
            ExprKind::StructField { of, name } => {
                let mut place = self.place(of, later);
                match self.as_register(&place) {
                    Some(whole) if self.frame.kind(whole) != RegisterKind::Temporary => {
                        place.base = Value::Register(self.frame.member(whole, name, self.ty(expr)));
                    }
                    _ => place.steps.push(Step::Member(name)),
                }
                place
            }
            ExprKind::Element { array, index } => {
                let mut place = self.place(array, later | self.effects(index));
                place.steps.push(Step::Index(self.kept(index, later)));
                place
            }
            ExprKind::Current if let Some((place, _)) = self.current.last() => place.borrowed(),
            _ => Place::of(self.in_temporary(expr)),
        }
    }

    /// The register that is the place, if it is one that holds its value itself.
    pub(super) fn as_register(&self, place: &Place) -> Option<u32> {
        let register = place
            .base
            .register()
            .filter(|_| matches!(place.root, Root::Register) && place.steps.is_empty())?;
        (!matches!(self.frame.kind(register), RegisterKind::OutParam(_))).then_some(register)
    }

    /// What the source calls an object, for `Accessed None`.
    pub(super) fn name_of(&self, object: ExprId) -> Option<Ident> {
        match self.body[object].kind {
            ExprKind::Local(LocalId(index)) => Some(self.body.locals[index as usize].name),
            ExprKind::Field { field, .. } | ExprKind::Default { field, .. } => Some(field.name),
            ExprKind::StructField { name, .. } => Some(name),
            ExprKind::Call(call) => Some(self.body[call].function.name),
            ExprKind::Element { array: inner, .. }
            | ExprKind::Cast(inner)
            | ExprKind::Retype(inner)
            | ExprKind::ClassOf(inner) => self.name_of(inner),
            _ => None,
        }
    }

    /// Enters a place in the code's table, for its last use. See [`Frame::take`](super::Frame::take).
    pub(super) fn take_place(&mut self, place: &Place) -> u32 {
        /// Near repeats are shared.
        const SEARCHED: usize = 24;
        let (db, base) = (self.db, self.frame.take(&place.base));
        let root = match place.root {
            Root::Register => bytecode::Root::Register(base.as_register().unwrap_or_default()),
            Root::Field(field) => {
                bytecode::Root::Field { object: base, field: member_ref(db, field) }
            }
            Root::Default(field) => {
                bytecode::Root::Default { owner: base, field: member_ref(db, field) }
            }
        };
        let steps = place.steps.iter().map(|step| match step {
            Step::Member(name) => bytecode::Step::Member(*name),
            Step::Index(index) => bytecode::Step::Index(self.frame.take(index)),
        });
        let entry = bytecode::Place { root, steps: steps.collect(), through: place.through };
        let places = &mut self.code.places;
        let back =
            places.iter().rev().take(SEARCHED).position(|other| *other == entry).unwrap_or_else(
                || {
                    places.push(entry);
                    0
                },
            );
        (places.len() - 1 - back) as u32
    }

    pub(super) fn release_place(&mut self, place: &Place) {
        self.frame.release(&place.base);
        for step in &place.steps {
            if let Step::Index(index) = step {
                self.frame.release(index);
            }
        }
    }

    pub(super) fn load(&mut self, place: &Place, ty: Type, dest: Option<u32>) -> Value {
        if self.as_register(place).is_some() {
            return place.base.clone();
        }
        let index = self.take_place(place);
        self.produce(Op::Load, dest, ty, [index, 0])
    }

    pub(super) fn store(&mut self, place: &Place, value: &Value) {
        match self.as_register(place) {
            Some(register) => self.copy(value, register),
            None => {
                let fields = [self.take_place(place), self.frame.take(value).0, 0];
                self.asm.emit(Op::Store, fields);
            }
        }
    }
}
