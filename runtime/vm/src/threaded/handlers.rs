//! The handlers for all steps except those on places.
//!
//! Unless its comment says otherwise, a handler writes the slot `a` and reads the operands `b` and
//! `c`. Its const parameters are the numbers of enum variants and the modes of operands.

use super::{CLEARED_BY_CALL, CONSTANT, Machine, SLOT, Stop};
use crate::execute::arithmetic::{self, Vector, relates, write};
use crate::execute::frame::{CALLER, DEPTH, SCALAR_RESULT, SELF, WAITING};
use crate::link::Function;
use crate::lower::op::{Direction, Operator, Relation, Unary};
use crate::machine::{self, Status};
use crate::memory::layout::Delegate;
use crate::memory::{Instance, Layout, Ptr, Ref, Scalar};
use crate::shortcuts;

const fn scalar(number: u8) -> Scalar {
    Scalar::ALL[number as usize]
}

#[inline(always)]
pub(super) unsafe fn give_up(m: Machine) -> Stop {
    m.give_up()
}

/// Has `execute` run a step that neither jumps nor calls a function. After a fault the handler
/// gives up, and the interpreter finds the fault pending.
#[inline(always)]
pub(super) unsafe fn perform<const NATIVE: u8>(m: Machine) -> Stop {
    let perform = if NATIVE != 0 { machine::perform_native } else { machine::perform };
    match perform(&mut *m.vm, m.frame, m.instr().step) {
        Status::Done => m.next_afresh(),
        _ => m.give_up(),
    }
}

#[inline(always)]
pub(super) unsafe fn copy<const S: u8, const B: u8>(m: Machine) -> Stop {
    let bits = m.fetch(scalar(S), B, m.instr().b);
    m.give(scalar(S), bits)
}

/// Copies two ints or floats: `b` to `a`, and then `d` to `c`.
#[inline(always)]
pub(super) unsafe fn copy_two(m: Machine) -> Stop {
    let i = m.instr();
    m.frame.at(i.a).set(m.frame.at(i.b).get::<u32>());
    m.frame.at(i.c).set(m.frame.at(i.d).get::<u32>());
    m.next()
}

/// Copies a value of `SIZE` bytes, or of `c` bytes if `SIZE` is 0.
#[inline(always)]
pub(super) unsafe fn copy_bytes<const SIZE: u8, const B: u8>(m: Machine) -> Stop {
    let i = m.instr();
    move_bytes::<SIZE>(m.frame.at(i.a), m.address(B, i.b), i.c);
    m.next_afresh()
}

#[inline(always)]
pub(super) unsafe fn move_bytes<const SIZE: u8>(to: Ptr, from: Ptr, size: u32) {
    match SIZE {
        12 => to.set(from.get::<[u8; 12]>()),
        16 => to.set(from.get::<[u8; 16]>()),
        _ => to.copy_from(from, size as usize),
    }
}

#[inline(always)]
pub(super) unsafe fn clear(m: Machine) -> Stop {
    m.frame.at(m.instr().a).clear(m.instr().b as usize);
    m.next_afresh()
}

#[inline(always)]
pub(super) unsafe fn copy_text<const FRESH: u8, const TAKE: u8, const B: u8>(m: Machine) -> Stop {
    let (to, from) = (m.frame.at(m.instr().a), m.address(B, m.instr().b));
    if FRESH != 0 {
        to.set(0u64);
    }
    if TAKE != 0 {
        shortcuts::take_text(to, from)
    } else {
        shortcuts::assign_text(to, from)
    }
    m.next_afresh()
}

/// Copies an array, or a struct that holds strings or arrays. `wide` is the value's layout.
#[inline(always)]
pub(super) unsafe fn copy_owned<const FRESH: u8, const TAKE: u8>(m: Machine) -> Stop {
    let (to, from, layout) =
        (m.frame.at(m.instr().a), m.frame.at(m.instr().b), wide_ref::<Layout>(&m).get());
    if TAKE != 0 {
        shortcuts::take(layout, to, from, FRESH != 0);
    } else {
        if FRESH != 0 {
            to.clear(layout.size as usize);
        }
        shortcuts::assign(layout, to, from);
    }
    m.next_afresh()
}

#[inline(always)]
pub(super) unsafe fn unary<const OP: u8, const B: u8>(m: Machine) -> Stop {
    let op = Unary::ALL[OP as usize];
    match arithmetic::unary(op, m.fetch(op.scalars()[0], B, m.instr().b)) {
        Some(bits) => m.give(op.scalars()[1], bits),
        None => m.give_up(),
    }
}

/// Applies an operator to the bits of two ints or two floats.
#[inline(always)]
pub(super) fn calculate(op: u8, scalar: Scalar, a: u64, b: u64) -> Option<u64> {
    let (op, float) = (Operator::ALL[op as usize], |bits| f32::from_bits(bits as u32));
    Some(u64::from(match scalar {
        Scalar::Float => arithmetic::float(op, float(a), float(b))?.to_bits(),
        _ => arithmetic::int(op, a as i32, b as i32)? as u32,
    }))
}

#[inline(always)]
pub(super) unsafe fn binary<const S: u8, const OP: u8, const B: u8, const C: u8>(
    m: Machine,
) -> Stop {
    let (i, scalar) = (m.instr(), scalar(S));
    match calculate(OP, scalar, m.fetch(scalar, B, i.b), m.fetch(scalar, C, i.c)) {
        Some(bits) => m.give(scalar, bits),
        None => m.give_up(),
    }
}

/// Divides by the constant `d`, which is above 1. `wide` is 2^64 / `d` rounded up, so a
/// multiplication replaces the slow division.
#[inline(always)]
pub(super) unsafe fn divide_by_constant<const OP: u8, const B: u8>(m: Machine) -> Stop {
    let (i, value) = (m.instr(), m.fetch(Scalar::Int, B, m.instr().b) as i32);
    let size = ((u128::from(i.wide) * u128::from(value.unsigned_abs())) >> 64) as i32;
    let quotient = if value < 0 { size.wrapping_neg() } else { size };
    let remainder = value.wrapping_sub(quotient.wrapping_mul(i.d as i32));
    let result = if OP == Operator::Divide as u8 { quotient } else { remainder };
    m.give(Scalar::Int, u64::from(result as u32))
}

#[inline(always)]
pub(super) unsafe fn vector<const OP: u8, const B: u8, const C: u8>(m: Machine) -> Stop {
    let (i, op) = (m.instr(), Operator::ALL[OP as usize]);
    let (left, right) = (m.address(B, i.b).get::<Vector>(), m.address(C, i.c));
    if op == Operator::Dot {
        return m.give(Scalar::Float, arithmetic::dot(left, right.get()).to_bits().into());
    }
    let Some(result) = arithmetic::vector(op, left, right) else { return m.give_up() };
    m.frame.at(i.a).set(result);
    m.next()
}

#[inline(always)]
fn compare(scalar: Scalar, relation: u8, a: u64, b: u64) -> bool {
    let relation = Relation::ALL[relation as usize];
    match scalar {
        Scalar::Byte => relates(relation, a as u8, b as u8),
        Scalar::Int => relates(relation, a as i32, b as i32),
        Scalar::Float => relates(relation, f32::from_bits(a as u32), f32::from_bits(b as u32)),
        Scalar::Word => relates(relation, a, b),
    }
}

/// Compares two scalars and writes a bool. `d` is 1 to negate the result.
#[inline(always)]
pub(super) unsafe fn test<const S: u8, const RELATION: u8, const C: u8>(m: Machine) -> Stop {
    let (i, scalar) = (m.instr(), scalar(S));
    let holds = compare(scalar, RELATION, m.fetch(scalar, SLOT, i.b), m.fetch(scalar, C, i.c));
    m.give(Scalar::Byte, u64::from(holds) ^ u64::from(i.d))
}

#[inline(always)]
pub(super) unsafe fn jump<const DIRECTION: u8>(m: Machine) -> Stop {
    m.jump(Direction::ALL[DIRECTION as usize])
}

#[inline(always)]
pub(super) unsafe fn branch<
    const S: u8,
    const RELATION: u8,
    const NEGATED: u8,
    const B: u8,
    const C: u8,
    const DIRECTION: u8,
>(
    m: Machine,
) -> Stop {
    let (i, scalar) = (m.instr(), scalar(S));
    if compare(scalar, RELATION, m.fetch(scalar, B, i.b), m.fetch(scalar, C, i.c)) != (NEGATED != 0)
    {
        m.jump(Direction::ALL[DIRECTION as usize])
    } else {
        // Without this barrier, LLVM picks the next instruction with a conditional move, which the
        // processor predicts worse than a branch.
        std::hint::black_box(());
        m.next()
    }
}

/// Ends a round of a `for` loop. It adds the constant `d`, or the value in the slot `d`, to the int
/// in `a`, and jumps back depending on how that compares with `c`.
#[inline(always)]
pub(super) unsafe fn step_and_loop<
    const RELATION: u8,
    const NEGATED: u8,
    const D: u8,
    const C: u8,
>(
    m: Machine,
) -> Stop {
    let i = m.instr();
    let stride = if D == CONSTANT { i.d } else { m.frame.at(i.d).get() };
    let counter = m.frame.at(i.a).get::<u32>().wrapping_add(stride);
    m.frame.at(i.a).set(counter);
    if compare(Scalar::Int, RELATION, counter.into(), m.fetch(Scalar::Int, C, i.c))
        != (NEGATED != 0)
    {
        m.jump(Direction::Backward)
    } else {
        m.next()
    }
}

/// Jumps forward if two strings are equal, or if they differ when `d` is 1.
#[inline(always)]
pub(super) unsafe fn branch_on_texts<const B: u8, const C: u8>(m: Machine) -> Stop {
    let i = m.instr();
    let is_taken = shortcuts::texts_equal(m.address(B, i.b), m.address(C, i.c)) != (i.d != 0);
    if is_taken {
        Machine { word: 0, float: 0.0, ..m }.jump(Direction::Forward)
    } else {
        m.next_afresh()
    }
}

#[inline(always)]
pub(super) unsafe fn int_to_text(m: Machine) -> Stop {
    shortcuts::int_to_text(m.frame.at(m.instr().a), m.frame.at(m.instr().b).get());
    m.next_afresh()
}

/// Gives up if the operand is `none` or `false`, so that `execute` warns or faults.
#[inline(always)]
pub(super) unsafe fn require<const S: u8>(m: Machine) -> Stop {
    if m.fetch(scalar(S), SLOT, m.instr().b) == 0 { m.give_up() } else { m.next() }
}

/// Jumps if the caller supplied the parameter with the number `b`.
#[inline(always)]
pub(super) unsafe fn jump_if_given(m: Machine) -> Stop {
    let omitted = crate::execute::frame::Caller::of(m.frame).omitted();
    if omitted >> m.instr().b & 1 == 0 { m.jump(Direction::Forward) } else { m.next() }
}

/// Casts an object to the class whose address is in `wide`.
#[inline(always)]
pub(super) unsafe fn cast(m: Machine) -> Stop {
    let (object, class) = (m.frame.at(m.instr().b).get::<Option<Instance>>(), wide_ref(&m));
    let object = object.filter(|object| object.class().extends(class));
    m.give(Scalar::Word, object.map_or(0, |object| object.start().0 as u64))
}

#[inline(always)]
unsafe fn wide_ref<T>(m: &Machine) -> Ref<T> {
    Ref::from_raw(Ptr(m.instr().wide as *mut u8))
}

/// Creates an object of the class in `b`. `d` is the slot of the outer object, or 0 if there is
/// none.
#[inline(always)]
pub(super) unsafe fn new<const B: u8>(m: Machine) -> Stop {
    let i = m.instr();
    let outer = if i.d == 0 { None } else { m.frame.at(i.d).get() };
    let class = Ptr::to(&m.fetch(Scalar::Word, B, i.b)).get();
    match shortcuts::create(&mut *m.vm, class, outer) {
        Some(object) => Machine { float: 0.0, ..m }.give(Scalar::Word, object.start().0 as u64),
        None => m.give_up(),
    }
}

/// Concatenates two strings. `d` is 1 if the string in `b` may be reused and left empty.
#[inline(always)]
pub(super) unsafe fn concat<const B: u8, const C: u8>(m: Machine) -> Stop {
    let i = m.instr();
    if shortcuts::concat(&*m.vm, m.frame.at(i.a), m.address(B, i.b), m.address(C, i.c), i.d != 0) {
        m.next_afresh()
    } else {
        m.give_up()
    }
}

/// Calls a pure native with one argument. Its result allocates nothing, so no limit is checked.
/// `wide` is the native's code.
#[inline(always)]
pub(super) unsafe fn pure_of_one(m: Machine) -> Stop {
    let (i, none) = (m.instr(), Ptr::NULL);
    let code = Ptr::to(&i.wide).get::<crate::api::native::PureCode>();
    code.call(m.frame.at(i.a), [m.frame.at(i.b), none, none, none, none]);
    m.next_afresh()
}

#[inline(always)]
pub(super) unsafe fn pure(m: Machine) -> Stop {
    if shortcuts::pure(&*m.vm, m.frame, m.instr().step) { m.next_afresh() } else { m.give_up() }
}

/// Removes the last `b` pins.
#[inline(always)]
pub(super) unsafe fn unpin(m: Machine) -> Stop {
    shortcuts::unpin(&mut *m.vm, m.instr().b);
    m.next_afresh()
}

/// Frees the strings and arrays in the frame. `wide` is the address of the frame's `Parts`.
#[inline(always)]
pub(super) unsafe fn release_frame(m: Machine) -> Stop {
    shortcuts::release(&wide_ref(&m), m.frame);
    m.next_afresh()
}

pub(super) const EXACT: u8 = 0;
/// An exact call of a static function, on the class that declares it.
pub(super) const EXACT_ON_OWNER: u8 = 1;
pub(super) const EXACT_ON_CLASS: u8 = 2;
pub(super) const VIRTUAL: u8 = 3;
pub(super) const STATIC: u8 = 4;
pub(super) const STATIC_ON_CLASS: u8 = 5;
pub(super) const INTERFACE: u8 = 6;
pub(super) const DELEGATE: u8 = 7;

/// Calls a script function. `wide` is the declared function and `d` is its table slot. `b` is the
/// receiver or delegate, `c` is the size of the caller's frame, and `a` is the slot for the result.
/// First the last argument, of `SIZE` bytes, is copied from `e` to `f`.
#[inline(always)]
pub(super) unsafe fn enter<const KIND: u8, const SIZE: u8>(m: Machine) -> Stop {
    let i = m.instr();
    match SIZE {
        4 => m.frame.at(i.f).set(m.frame.at(i.e).get::<u32>()),
        8 => m.frame.at(i.f).set(m.frame.at(i.e).get::<u64>()),
        _ => {}
    }
    let Some((function, this)) = callee::<KIND>(&m) else { return m.give_up() };
    let (depth, heat) = (m.frame.at(DEPTH).get::<i32>() - 1, function.heat.get() - 1);
    if depth | heat < 0 {
        return m.give_up();
    }
    function.heat.set(heat);
    let frame = m.frame.at(i.c);
    frame.at(CALLER).set(m.at);
    frame.at(DEPTH).set(depth);
    frame.at(SELF).set(this);
    frame.at(function.cleared.get()).clear(CLEARED_BY_CALL as usize);
    Machine { frame, ..m }.go(function.entry.get())
}

#[inline(always)]
unsafe fn callee<const KIND: u8>(m: &Machine) -> Option<(Ref<Function>, Instance)> {
    let (i, declared) = (m.instr(), wide_ref::<Function>(m));
    if KIND == EXACT_ON_OWNER {
        return Some((declared, declared.class.object.get()?));
    }
    let receiver = m.frame.at(i.b).get::<Option<Instance>>()?;
    Some(match KIND {
        EXACT => (declared, receiver),
        EXACT_ON_CLASS => (declared, receiver.class().object.get()?),
        VIRTUAL => (receiver.table.get().slot(i.d).get()?, receiver),
        STATIC => (receiver.as_class()?.table.get()?.slot(i.d).get()?, receiver),
        STATIC_ON_CLASS => {
            let class = receiver.class();
            (class.table.get()?.slot(i.d).get()?, class.object.get()?)
        }
        INTERFACE => (receiver.table.get().interface_function(i.d)?, receiver),
        _ => match m.frame.at(i.b).get::<Delegate>().function? {
            function if function.signature_id != declared.signature_id => return None,
            function if function.delegate_slot == Function::NO_SLOT => (function, receiver),
            function => (receiver.table.get().slot(function.delegate_slot).get()?, receiver),
        },
    })
}

/// Returns to the caller. `S` is the result's scalar type, or a number past the last type if there
/// is no result to pass on.
#[inline(always)]
pub(super) unsafe fn leave<const S: u8, const B: u8>(mut m: Machine) -> Stop {
    let result = Scalar::ALL.get(S as usize).map(|&it| (it, m.fetch(it, B, m.instr().b)));
    let caller = m.frame.at(CALLER).get::<*const super::Instr>();
    if caller as usize & WAITING != 0 {
        if let Some((scalar, bits)) = result {
            write(scalar, m.frame.at(SCALAR_RESULT), bits);
        }
        return Stop(std::ptr::null());
    }
    (m.at, m.frame) = (caller, m.frame.back((*caller).c));
    match result {
        Some((scalar, bits)) => m.give(scalar, bits),
        None => m.next(),
    }
}
