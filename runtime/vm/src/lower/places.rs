//! Lowers places. Struct members and constant indexes are folded into offsets.

use std::mem::offset_of;

use quern_bytecode::{self as bytecode, MemberRef, Operand, Root, Step};
use quern_text::Ident;

use super::builder::Builder;
use super::op::{Base, Event, Index, Input, Label, LinkedPlace, Op};
use crate::execute::frame::SELF;
use crate::memory::{Header, Kind, Layout, Member, Ptr, Ref};
use crate::{Field, Outcome};

/// How a store passes on the strings and arrays that its value owns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handover {
    Copy,
    /// The source is not read again, and is left empty.
    Move,
}

impl Builder<'_> {
    pub fn member(&self, layout: &Layout, name: Ident) -> Outcome<Member> {
        let missing = || self.vm.link_fault(format!("{} has no member {name}", layout.ty));
        layout.member(name.name).ok_or_else(missing)
    }

    pub fn place(&mut self, index: u32) -> Outcome<LinkedPlace> {
        let place = &self.code.places[index as usize];
        self.path(place, &place.steps)
    }

    /// Lowers the place that `steps` lead to from the root of `place`.
    pub fn path(&mut self, place: &bytecode::Place, steps: &[Step]) -> Outcome<LinkedPlace> {
        let (base, offset, mut layout, name) = self.root(place.root)?;
        let mut name = Label(name);
        let (mut offset, mut indexes) = (offset, Vec::<Index>::new());
        for step in steps {
            let last_offset = indexes.last_mut().map_or(&mut offset, |last| &mut last.offset);
            match *step {
                Step::Member(member) => {
                    let member = self.member(&layout, member)?;
                    *last_offset += member.offset;
                    (layout, name) = (member.layout, Label(Some(member.name)));
                }
                Step::Index(index) => {
                    let (element, length) = match layout.kind {
                        Kind::Fixed(element, length) => (element, Some(length)),
                        _ => (self.vm.element_layout(layout.ty)?, None),
                    };
                    match (self.source(index)?, length) {
                        (Input::Number(index), Some(length)) if index < length.into() => {
                            *last_offset += index as u32 * element.size;
                        }
                        (index, _) => {
                            indexes.push(Index { index, length, element, offset: 0, name })
                        }
                    }
                    layout = element;
                }
            }
        }
        Ok(LinkedPlace { base, offset, indexes, layout, name, through: Label(place.through) })
    }

    fn root(&mut self, root: Root) -> Outcome<(Base, u32, Ref<Layout>, Option<Ident>)> {
        let (base, (_, field)) = match root {
            Root::Register(index) => {
                let register = self.registers[index as usize];
                return Ok(match register.by_reference {
                    true => (Base::Address(register.slot), 0, register.layout, register.name),
                    false => (Base::Frame, register.slot, register.layout, register.name),
                });
            }
            Root::Field { object, field } => {
                let field = self.field(field)?;
                let base = match self.source(object)? {
                    object if field.1.offset as usize == offset_of!(Header, name) => {
                        Base::Named(object)
                    }
                    Input::Slot(SELF) => Base::Address(SELF),
                    object => Base::Object(object),
                };
                (base, field)
            }
            Root::Default { owner, field } => {
                let base =
                    Base::Defaults { owner: self.source(owner)?, is_class: self.is_class(owner) };
                (base, self.field(field)?)
            }
        };
        Ok((base, field.offset, field.layout, Some(field.name)))
    }

    fn field(&mut self, name: MemberRef) -> Outcome<(Field, Member)> {
        let found = self.vm.link_class(name.class)?.variable(name.simple_name());
        found.ok_or_else(|| self.vm.link_fault(format!("there is no variable {name}")))
    }

    /// Makes a place for the value at a fixed address, which must live as long as the VM.
    pub fn place_at(&mut self, address: Ptr, layout: Ref<Layout>) -> LinkedPlace {
        let (base, name) = (Base::Object(self.pooled(&address)), Label(None));
        LinkedPlace { base, offset: 0, indexes: Vec::new(), layout, name, through: name }
    }

    /// Runs `lower`, which may write these places. In observed code, it adds the steps that report
    /// those writes.
    pub fn writing(&mut self, places: &[u32], lower: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let roots = places.iter().map(|&place| self.code.places[place as usize].root);
        let fields: Vec<(Operand, MemberRef)> = roots
            .filter_map(|root| match root {
                Root::Field { object, field } if self.observed => Some((object, field)),
                _ => None,
            })
            .collect();
        for &(object, field) in &fields {
            let event = Event::BeforeWrite(self.source(object)?, self.field(field)?.0);
            self.emit(Op::Observe(event));
        }
        lower(self)?;
        fields.iter().for_each(|_| self.emit(Op::Observe(Event::AfterWrite)));
        Ok(())
    }

    pub fn load(&mut self, to: u32, place: LinkedPlace) {
        self.emit(match place.as_slot() {
            Some(slot) => {
                let (from, layout) = (Input::Slot(slot), place.layout);
                Op::Copy { to, from, layout, fresh: false, take: false }
            }
            None => Op::Load { to, place },
        });
    }

    pub fn store(&mut self, place: LinkedPlace, from: Input, handover: Handover) {
        let take = handover == Handover::Move;
        let appends = place.layout.parts.arrays.is_empty() && self.follows_length(&place);
        self.emit(match place.as_slot() {
            Some(to) => Op::Copy { to, from, layout: place.layout, fresh: false, take },
            None => Op::Store { place, from, take, appends },
        });
    }

    /// Whether a recent step has read the length of an array into the index that `place` has in it.
    fn follows_length(&mut self, place: &LinkedPlace) -> bool {
        const REACH: usize = 32;
        let Some((array, Input::Slot(index))) = place.in_array() else { return false };
        let start = |it: &LinkedPlace| (it.base, it.offset, it.indexes.len());
        let decides = |op: &mut Op| match op {
            Op::Length { to, place } if *to == index => Some(start(place) == start(&array)),
            Op::EditArray { .. } | Op::Store { appends: true, .. } => Some(false),
            _ => op.destination_mut().filter(|to| **to == index).map(|_| false),
        };
        self.steps.iter_mut().rev().take(REACH).find_map(|step| decides(&mut step.op)) == Some(true)
    }
}

impl LinkedPlace {
    pub fn as_slot(&self) -> Option<u32> {
        (self.base == Base::Frame && self.indexes.is_empty()).then_some(self.offset)
    }
}
