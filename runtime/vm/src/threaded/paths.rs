//! The handlers for steps on places, and their encoding.
//!
//! One instruction follows a base, an offset and at most one index. A longer place becomes a chain
//! of instructions that pass the address on in the accumulator, and only the last link of the chain
//! has any effect.
//!
//! `b` is the slot of the base, and `c` is the offset from the base. `d` is the index or its slot,
//! and `e` is the size of an element. For a dynamic array `f` is the offset within the element, and
//! for a static array it is the length.

use super::encode::Encoder;
use super::handlers::{calculate, move_bytes};
use super::{CONSTANT, Instr, LAST, Machine, SLOT, Stop, handler};
use crate::execute::arithmetic::{self, read, write};
use crate::lower::op::{ArrayAction, Base, Input, Intent, LinkedPlace, Numeric, Op, Operator};
use crate::memory::array::Elements;
use crate::memory::{Array, Instance, Kind, Ptr, Scalar};
use crate::shortcuts;

const IN_FRAME: u8 = 0;
const AT_SLOT: u8 = 1;
const AT_LAST: u8 = 2;

const WHOLE: u8 = 0;
const DYNAMIC: u8 = 1;
const DYNAMIC_AT_CONSTANT: u8 = 2;
const FIXED: u8 = 3;

#[inline(always)]
unsafe fn follow<const BASE: u8, const INDEX: u8>(m: &Machine, intent: Intent) -> Option<Ptr> {
    let i = m.instr();
    let base = match BASE {
        IN_FRAME => m.frame,
        AT_SLOT => Some(m.frame.at(i.b).get::<Ptr>()).filter(|base| !base.is_null())?,
        _ => Ptr(m.word as *mut u8),
    };
    let start = base.at(i.c);
    if INDEX == WHOLE {
        return Some(start);
    }
    let index = if INDEX == DYNAMIC_AT_CONSTANT { i.d } else { m.frame.at(i.d).get() };
    let distance = index as usize * i.e as usize;
    if INDEX == FIXED {
        return (index < i.f).then(|| start.plus(distance));
    }
    let array = start.view::<Array>();
    (index < array.length
        && !(intent == Intent::Write && Elements(array.elements).buffer().references > 1))
        .then(|| array.elements.plus(distance).at(i.f))
}

/// Evaluates to the address of the place, or makes the handler give up.
macro_rules! place {
    ($m:ident, $intent:expr) => {
        match follow::<BASE, INDEX>(&$m, $intent) {
            Some(place) => place,
            None => return $m.give_up(),
        }
    };
}

#[inline(always)]
unsafe fn pass_on<const BASE: u8, const INDEX: u8, const INTENT: u8>(m: Machine) -> Stop {
    let word = place!(m, Intent::ALL[INTENT as usize]).0 as u64;
    Machine { word, ..m }.next()
}

/// Starts a chain at a default object. `b` holds the class, or an object of the class.
#[inline(always)]
unsafe fn defaults<const IS_CLASS: u8, const B: u8>(m: Machine) -> Stop {
    let owner = Ptr::to(&m.fetch(Scalar::Word, B, m.instr().b)).get::<Option<Instance>>();
    let class = owner.and_then(|it| if IS_CLASS != 0 { it.as_class() } else { Some(it.class()) });
    match class.and_then(|class| class.defaults.get()) {
        Some(object) => Machine { word: object.start().0 as u64, ..m }.next(),
        None => m.give_up(),
    }
}

#[inline(always)]
unsafe fn start_at_constant(m: Machine) -> Stop {
    Machine { word: m.instr().wide, ..m }.next()
}

#[inline(always)]
unsafe fn reference<const BASE: u8, const INDEX: u8>(m: Machine) -> Stop {
    let address = place!(m, Intent::Write).0 as u64;
    m.give(Scalar::Word, address)
}

/// Like `reference`, and pins the array. If `wide` is 1, it also pins the object in `b`.
#[inline(always)]
unsafe fn pinned_reference<const BASE: u8, const INDEX: u8>(m: Machine) -> Stop {
    let address = place!(m, Intent::Write).0 as u64;
    if m.instr().wide != 0 {
        shortcuts::pin_object(&mut *m.vm, m.frame.at(m.instr().b).get());
    }
    if let (DYNAMIC | DYNAMIC_AT_CONSTANT, Some(array)) =
        (INDEX, follow::<BASE, WHOLE>(&m, Intent::Read))
    {
        shortcuts::pin_elements(&mut *m.vm, array.view::<Array>().elements);
    }
    Machine { float: 0.0, ..m }.give(Scalar::Word, address)
}

#[inline(always)]
unsafe fn load<const BASE: u8, const INDEX: u8, const S: u8>(m: Machine) -> Stop {
    let scalar = Scalar::ALL[S as usize];
    let bits = read(scalar, place!(m, Intent::Read));
    m.give(scalar, bits)
}

#[inline(always)]
unsafe fn store<const BASE: u8, const INDEX: u8, const S: u8, const A: u8>(m: Machine) -> Stop {
    let scalar = Scalar::ALL[S as usize];
    write(scalar, place!(m, Intent::Write), m.fetch(scalar, A, m.instr().a));
    m.next()
}

/// Copies bytes from the place to `a`, or from `a` to the place if `STORES`. Their number is
/// `SIZE`, or `wide` if `SIZE` is 0.
#[inline(always)]
unsafe fn transfer<const BASE: u8, const INDEX: u8, const STORES: u8, const SIZE: u8>(
    m: Machine,
) -> Stop {
    let intent = if STORES != 0 { Intent::Write } else { Intent::Read };
    let (place, register) = (place!(m, intent), m.frame.at(m.instr().a));
    let (to, from) = if STORES != 0 { (place, register) } else { (register, place) };
    move_bytes::<SIZE>(to, from, m.instr().wide as u32);
    m.next_afresh()
}

#[inline(always)]
unsafe fn load_text<const BASE: u8, const INDEX: u8>(m: Machine) -> Stop {
    shortcuts::assign_text(m.frame.at(m.instr().a), place!(m, Intent::Read));
    m.next_afresh()
}

/// Loads a value that holds strings or arrays. `wide` is its layout.
#[inline(always)]
unsafe fn load_owned<const BASE: u8, const INDEX: u8>(m: Machine) -> Stop {
    let layout = Ptr(m.instr().wide as *mut u8).view();
    shortcuts::assign(layout, m.frame.at(m.instr().a), place!(m, Intent::Read));
    m.next_afresh()
}

#[inline(always)]
unsafe fn store_text<const BASE: u8, const INDEX: u8, const TAKE: u8>(m: Machine) -> Stop {
    let (to, from) = (place!(m, Intent::Write), m.frame.at(m.instr().a));
    if TAKE != 0 {
        shortcuts::take_text(to, from)
    } else {
        shortcuts::assign_text(to, from)
    }
    m.next_afresh()
}

#[inline(always)]
unsafe fn update<const BASE: u8, const INDEX: u8, const S: u8, const OP: u8, const A: u8>(
    m: Machine,
) -> Stop {
    let (scalar, place) = (Scalar::ALL[S as usize], place!(m, Intent::Write));
    match calculate(OP, scalar, read(scalar, place), m.fetch(scalar, A, m.instr().a)) {
        Some(bits) => write(scalar, place, bits),
        None => return m.give_up(),
    }
    m.next()
}

#[inline(always)]
unsafe fn update_vector<const BASE: u8, const INDEX: u8, const OP: u8>(m: Machine) -> Stop {
    let place = place!(m, Intent::Write);
    match arithmetic::vector(Operator::ALL[OP as usize], place.get(), m.frame.at(m.instr().a)) {
        Some(result) => place.set(result),
        None => return m.give_up(),
    }
    m.next()
}

/// Appends the scalar in `a` to an array, and puts its index in the slot `wide`.
#[inline(always)]
unsafe fn add_item<const BASE: u8, const INDEX: u8, const S: u8>(m: Machine) -> Stop {
    let (scalar, array) = (Scalar::ALL[S as usize], place!(m, Intent::Write).edit::<Array>());
    let index = array.length;
    if !array.has_room_for(index + 1) {
        return m.give_up();
    }
    scalar.copy(
        array.elements.plus(index as usize * scalar.size() as usize),
        m.frame.at(m.instr().a),
    );
    array.length += 1;
    Elements(array.elements).buffer().length += 1;
    m.frame.at(m.instr().wide as u32).set(index);
    m.next()
}

#[inline(always)]
unsafe fn edit_array<const BASE: u8, const INDEX: u8, const INTENT: u8>(m: Machine) -> Stop {
    let array = place!(m, Intent::ALL[INTENT as usize]).edit();
    if shortcuts::edit_array(array, m.frame, m.instr().step) {
        m.next_afresh()
    } else {
        m.give_up()
    }
}

/// Stores at the end of an array. `a` is the slot of the index, and `wide` is the value's address
/// if it is a constant, or else its slot.
#[inline(always)]
unsafe fn append<const BASE: u8, const INDEX: u8, const FROM: u8>(m: Machine) -> Stop {
    let (i, array) = (m.instr(), place!(m, Intent::Write).edit());
    let Op::Store { place, .. } = &i.step.op else { return m.give_up() };
    let (index, from) = (m.frame.at(i.a).get(), m.address(FROM, i.wide as u32));
    if shortcuts::append(place.layout, array, index, from) { m.next_afresh() } else { m.give_up() }
}

/// Like `handler!`, with the base and index of a last link as the first two parameters.
macro_rules! path_handler {
    ($name:ident, $link:ident $($rest:tt)*) => {
        handler!(
            $name,
            $link.base => [IN_FRAME, AT_SLOT, AT_LAST],
            $link.index => [WHOLE, DYNAMIC, DYNAMIC_AT_CONSTANT, FIXED]
            $($rest)*
        )
    };
}

struct Link {
    base: u8,
    index: u8,
    instr: Instr,
}

impl Encoder {
    /// Encodes a step on a place, or returns `None` if no handler covers it.
    pub(super) fn access(&mut self, op: &Op) -> Option<()> {
        use {Operator::*, Scalar::*};
        let instr = match *op {
            Op::Load { to, ref place } => {
                let layout = place.layout;
                let link = self.path(place, 0, Intent::Read)?;
                let handler = match (layout.scalar(), &layout.kind) {
                    (Some(scalar), _) => {
                        self.result = Some((to, scalar));
                        path_handler!(load, link, scalar => [Byte, Int, Float, Word])
                    }
                    (_, Kind::Text) => path_handler!(load_text, link),
                    _ if layout.parts.are_owned() => {
                        let (handler, wide) =
                            (path_handler!(load_owned, link), layout.address() as u64);
                        self.push(Instr { handler, a: to, wide, ..link.instr });
                        return Some(());
                    }
                    _ => {
                        path_handler!(transfer, link, 0 => [0], usual_size(layout.size) => [0, 12, 16])
                    }
                };
                Instr { handler, a: to, wide: layout.size.into(), ..link.instr }
            }
            Op::Length { to, ref place } => {
                let link =
                    self.path(place, std::mem::offset_of!(Array, length) as u32, Intent::Read)?;
                self.result = Some((to, Int));
                Instr { handler: path_handler!(load, link, Int => [Int]), a: to, ..link.instr }
            }
            Op::Store { ref place, ref from, appends: true, .. } => {
                let (array, index) = place.in_array()?;
                let link = self.path(&array, 0, Intent::Write)?;
                let (mode, slot, address) = self.indirect(from);
                let handler = path_handler!(append, link, mode => [SLOT, CONSTANT]);
                Instr { handler, a: slot_of(index)?, wide: address | u64::from(slot), ..link.instr }
            }
            Op::Store { ref place, from, take, .. } if matches!(place.layout.kind, Kind::Text) => {
                let link = self.path(place, 0, Intent::Write)?;
                Instr {
                    handler: path_handler!(store_text, link, take => [false, true]),
                    a: slot_of(from)?,
                    ..link.instr
                }
            }
            Op::Store { ref place, from, .. } if !place.layout.parts.are_owned() => {
                let (link, size) = (self.path(place, 0, Intent::Write)?, place.layout.size);
                if let Some(scalar) = place.layout.scalar() {
                    let (mode, a, wide) = self.operand(from, scalar);
                    let handler = path_handler!(store, link, scalar => [Byte, Int, Float, Word], mode => [SLOT, CONSTANT, LAST]);
                    Instr { handler, a, wide, ..link.instr }
                } else {
                    let handler =
                        path_handler!(transfer, link, 1 => [1], usual_size(size) => [0, 12, 16]);
                    Instr { handler, a: slot_of(from)?, wide: size.into(), ..link.instr }
                }
            }
            Op::Update {
                ref place,
                op: op @ (Add | Subtract | Scale),
                kind: Numeric::Vector,
                value,
            } => {
                let link = self.path(place, 0, Intent::Write)?;
                let handler = path_handler!(update_vector, link, op => [Add, Subtract, Scale]);
                Instr { handler, a: slot_of(value)?, ..link.instr }
            }
            Op::Update { ref place, op: op @ (Add | Subtract | Multiply), value, .. } => {
                let (scalar, link) = (place.layout.scalar()?, self.path(place, 0, Intent::Write)?);
                self.last = None;
                let (mode, a, wide) = self.operand(value, scalar);
                let handler = path_handler!(update, link, scalar => [Int, Float], op => [Add, Subtract, Multiply], mode => [SLOT, CONSTANT]);
                Instr { handler, a, wide, ..link.instr }
            }
            Op::Reference { to, ref place, .. } if place.pins() == 0 => {
                let link = self.path(place, 0, Intent::Write)?;
                Instr { handler: path_handler!(reference, link), a: to, ..link.instr }
            }
            Op::Reference { to, ref place, .. } => {
                let link = self.path(place, 0, Intent::Write).filter(|it| it.base != AT_LAST)?;
                let wide = matches!(place.base, Base::Object(_)).into();
                Instr { handler: path_handler!(pinned_reference, link), a: to, wide, ..link.instr }
            }
            Op::EditArray {
                ref place,
                element,
                action: ArrayAction::AddItem { to, value: Input::Slot(a) },
            } if let Some(scalar) = element.scalar() => {
                let link = self.path(place, 0, Intent::Write)?;
                let scalar = if scalar == Float { Int } else { scalar };
                let handler = path_handler!(add_item, link, scalar => [Byte, Int, Word]);
                Instr { handler, a, wide: to.into(), ..link.instr }
            }
            Op::EditArray { ref place, action, .. } => {
                let intent = action.intent()?;
                let link = self.path(place, 0, intent)?;
                let handler =
                    path_handler!(edit_array, link, intent => [Intent::Read, Intent::Write]);
                Instr { handler, ..link.instr }
            }
            _ => return None,
        };
        self.push(instr);
        Some(())
    }

    /// Encodes the chain that leads to the address `extra` bytes into a place. The last link is
    /// returned, not emitted, so that the caller can choose its handler.
    fn path(&mut self, place: &LinkedPlace, extra: u32, intent: Intent) -> Option<Link> {
        let blank = self.blank();
        let (mut base, b) = match place.base {
            Base::Frame => (IN_FRAME, 0),
            Base::Address(slot) | Base::Object(Input::Slot(slot)) => (AT_SLOT, slot),
            Base::Object(constant @ Input::Pool(_)) => {
                let (_, _, wide) = self.operand(constant, Scalar::Word);
                self.push(Instr { handler: handler!(start_at_constant), wide, ..blank });
                (AT_LAST, 0)
            }
            Base::Defaults { owner, is_class } => {
                self.last = None;
                let (mode, b, wide) = self.operand(owner, Scalar::Word);
                let handler =
                    handler!(defaults, is_class => [false, true], mode => [SLOT, CONSTANT]);
                self.push(Instr { handler, b, wide, ..blank });
                (AT_LAST, 0)
            }
            Base::Object(_) | Base::Named(_) => return None,
        };
        if base == AT_LAST || place.indexes.len() > 1 {
            self.last = None;
        }
        let mut link =
            Link { base, index: WHOLE, instr: Instr { b, c: place.offset + extra, ..blank } };
        for (position, step) in place.indexes.iter().enumerate() {
            if position > 0 {
                let handler = path_handler!(pass_on, link, intent => [Intent::Read, Intent::Write]);
                self.push(Instr { handler, ..link.instr });
                base = AT_LAST;
            }
            let start = if position == 0 { place.offset } else { 0 };
            let offset = step.offset + if position + 1 == place.indexes.len() { extra } else { 0 };
            let (index, c, d, f) = match (step.index, step.length) {
                (Input::Slot(slot), Some(length)) => (FIXED, start + offset, slot, length),
                (Input::Slot(slot), None) => (DYNAMIC, start, slot, offset),
                (Input::Number(index), None) => (DYNAMIC_AT_CONSTANT, start, index as u32, offset),
                _ => return None,
            };
            link = Link { base, index, instr: Instr { b, c, d, e: step.element.size, f, ..blank } };
        }
        Some(link)
    }
}

fn slot_of(source: Input) -> Option<u32> {
    if let Input::Slot(slot) = source { Some(slot) } else { None }
}

/// Returns `size` if copies of that size have a handler of their own, and otherwise 0.
pub(super) fn usual_size(size: u32) -> u32 {
    if matches!(size, 12 | 16) { size } else { 0 }
}
