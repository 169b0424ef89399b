//! Linked code: bytecode with every name turned into an offset or an address.
//!
//! The module `execute` implements every case of each operation. The threaded interpreter and the
//! native tier only speed up the usual cases, and hand the others back to `execute`.

use quern_bytecode::ClassRef;
use quern_text::Ident;

use crate::Field;
use crate::api::native::{Binding, PureCode};
use crate::link::{Class, Function};
use crate::memory::{Layout, Ref, Scalar};

/// A byte offset in the frame. Offsets past the frame's size lie in the frame of the next callee.
pub type Slot = u32;

/// The index of a step. A jump to an earlier step, or to the same step, counts towards the loop
/// limit.
pub type Target = u32;

/// Where a step reads a value from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Slot(Slot),
    /// The bits of a constant scalar that is the same in every process, unlike a name or an
    /// address.
    Number(u64),
    /// A byte offset in the function's pool, which holds all other constants.
    Pool(u32),
}

#[derive(Hash)]
pub enum Op {
    Clear {
        to: Slot,
        size: u32,
    },
    /// Copies a value. If `fresh`, the destination holds no value yet. If `take`, the source's
    /// strings and arrays are moved rather than shared.
    Copy {
        to: Slot,
        from: Input,
        layout: Ref<Layout>,
        fresh: bool,
        take: bool,
    },
    Reset {
        slot: Slot,
        layout: Ref<Layout>,
    },
    Unary {
        op: Unary,
        to: Slot,
        a: Input,
    },
    Binary {
        op: Operator,
        kind: Numeric,
        to: Slot,
        a: Input,
        b: Input,
    },
    Test {
        to: Slot,
        test: Test,
    },
    Concat {
        to: Slot,
        a: Input,
        b: Input,
        take: bool,
    },
    Convert {
        to: Slot,
        from: Input,
        layouts: [Ref<Layout>; 2],
    },
    /// Casts an object. If `to_class`, the object must be a class that extends `class`, rather than
    /// an instance of it.
    Cast {
        to: Slot,
        from: Input,
        class: Ref<Class>,
        to_class: bool,
    },
    ClassOf {
        to: Slot,
        from: Input,
    },

    Jump {
        target: Target,
    },
    Branch {
        test: Test,
        target: Target,
    },
    JumpIfGiven {
        parameter: u32,
        target: Target,
    },
    Guard {
        receiver: Input,
        through: Label,
        target: Target,
    },

    Load {
        to: Slot,
        place: LinkedPlace,
    },
    /// `appends` is a guess that the place lies right after the end of a dynamic array, as in
    /// `Items[Items.Length] = Item`. It only says which case is the usual one, and is never made
    /// for a value that holds an array.
    Store {
        place: LinkedPlace,
        from: Input,
        take: bool,
        appends: bool,
    },
    Update {
        place: LinkedPlace,
        op: Operator,
        kind: Numeric,
        value: Input,
    },
    Append {
        place: LinkedPlace,
        value: Input,
    },
    Length {
        to: Slot,
        place: LinkedPlace,
    },
    EditArray {
        place: LinkedPlace,
        element: Ref<Layout>,
        action: ArrayAction,
    },
    /// Writes the address of an `out` argument, and adds [`LinkedPlace::pins`] pins. If the place
    /// cannot be reached, the address of `scratch` is used.
    Reference {
        to: Slot,
        place: LinkedPlace,
        scratch: Slot,
    },
    Unpin {
        count: u32,
    },

    /// Calls a function whose arguments are already in the callee's frame.
    Call(Call),
    /// Calls a native that needs no frame. An omitted argument is `None`.
    Pure {
        code: PureCode,
        to: Slot,
        result: Ref<Layout>,
        arguments: Vec<Argument>,
        idiom: Option<Idiom>,
    },
    /// Runs this function's native. `defaulted` has a bit for each parameter with a default, which
    /// always counts as given.
    Native {
        binding: Binding,
        result: Slot,
        defaulted: u64,
    },
    /// Gives the default object of the class in `from`, or else of the class of the object there.
    DefaultObject {
        to: Slot,
        from: Input,
        is_class: bool,
    },
    /// Makes a delegate. Unless `exact`, it holds the receiver's override of `function`.
    Bind {
        to: Slot,
        receiver: Input,
        function: Ref<Function>,
        exact: bool,
        to_class: bool,
    },
    New {
        to: Slot,
        class: Input,
        outer: Option<Input>,
        rest: Option<[Option<Input>; 2]>,
    },
    /// Takes the next object of `class` from an iterator, or jumps if there are no more.
    Next {
        iterator: Slot,
        to: Slot,
        class: Variable,
        target: Target,
    },
    /// Sorts an array with a delegate as the comparison. No script may be able to reach the array
    /// meanwhile.
    Sort {
        array: Slot,
        comparison: Slot,
        declared: Ref<Function>,
    },

    /// Frees what the frame owns, just before `Return`.
    ReleaseFrame,
    /// Returns from the function. A result that is not a scalar has already been copied to its
    /// slot.
    Return {
        value: Option<(Input, Scalar)>,
    },
    Assert {
        condition: Input,
    },
    /// Notes an expression's text and value for the message of the `Assert` that follows.
    Explain {
        text: Input,
        value: Input,
        layout: Ref<Layout>,
    },
    /// Starts a `singular` function and sets `claimed`. It jumps if a singular function is already
    /// running on the object.
    Claim {
        claimed: Slot,
        target: Target,
    },
    Unclaim {
        claimed: Slot,
    },
    /// Leaves state code.
    Suspend(Suspension),
    Observe(Event),
}

pub type Argument = Option<(Input, Ref<Layout>)>;

macro_rules! numbered {
    ($(#[$about:meta])* $name:ident { $($variant:ident),* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            /// All variants in the order of their numbers. Const generics pass a variant as a
            /// number, and this turns it back.
            pub const ALL: &[$name] = &[$($name::$variant),*];
        }
    };
}

numbered! {
    Unary {
        NegateInt, Complement, Not, ByteToInt, IntToByte, IntToFloat, FloatToInt, NegateFloat,
        Sqrt, Abs, TextLength, Sin, Cos, Tan, Exp, Log
    }
}

numbered! {
    /// A binary operator. On vectors, `Scale` and `Divide` take a float on the right, and `Dot`
    /// gives a float.
    Operator {
        Add, Subtract, Multiply, Divide, Remainder, Power, And, Or, Xor, ShiftLeft, ShiftRight,
        ShiftRightUnsigned, Min, Max, Scale, Dot, Cross
    }
}

numbered! { Numeric { Int, Float, Vector } }
numbered! { Relation { Equal, Less, LessEqual } }
numbered! {
    /// Why a place is located. A write must not go to an array that is shared.
    Intent { Read, Write }
}
numbered! {
    /// Which way a jump goes. A backward jump counts towards the loop limit.
    Direction { Forward, Backward }
}

/// A call of a built-in string function that is common enough for machine code to do it itself.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Idiom {
    /// `Asc(S)`
    FirstUnit,
    /// `Mid(S, I, 1)`
    OneUnit,
    /// `InStr(S, ";")`, for any one ASCII character.
    FindUnit(u8),
}

#[derive(Clone, Copy, Hash)]
pub struct Test {
    pub relation: Relation,
    pub negated: bool,
    pub compared: Compared,
    pub a: Input,
    pub b: Input,
}

#[derive(Clone, Copy, Hash)]
pub enum Compared {
    Scalar(Scalar),
    Value(Ref<Layout>),
}

/// A place of the bytecode, with its names turned into offsets.
#[derive(Clone, Hash)]
pub struct LinkedPlace {
    pub base: Base,
    pub offset: u32,
    pub indexes: Vec<Index>,
    /// The layout of the value that the place names.
    pub layout: Ref<Layout>,
    pub name: Label,
    pub through: Label,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Base {
    Frame,
    /// The place starts at the address in this slot, which holds `self` or an `out` parameter.
    Address(Slot),
    Object(Input),
    /// Like `Object`, for the variable `Name`. An object's name is generated when it is first
    /// accessed.
    Named(Input),
    /// The place starts at the default object of a class, or of an object's class.
    Defaults {
        owner: Input,
        is_class: bool,
    },
}

#[derive(Clone, Hash)]
pub struct Index {
    pub index: Input,
    /// The length of a static array, or `None` for a dynamic one.
    pub length: Option<u32>,
    pub element: Ref<Layout>,
    /// The offset of the wanted member within the element.
    pub offset: u32,
    pub name: Label,
}

#[derive(Clone, Copy, Hash)]
pub enum ArrayAction {
    SetLength(Input),
    Grow {
        to: Slot,
        count: Input,
    },
    Insert {
        index: Input,
        count: Input,
    },
    Remove {
        index: Input,
        count: Input,
    },
    AddItem {
        to: Slot,
        value: Input,
    },
    InsertItem {
        index: Input,
        value: Input,
    },
    RemoveItem(Input),
    /// Searches the array, and compares `value` with the part of each element that has this offset
    /// and layout.
    Find {
        to: Slot,
        value: Input,
        offset: u32,
        layout: Ref<Layout>,
    },
}

#[derive(Hash)]
pub struct Call {
    pub callee: Callee,
    pub function: Ref<Function>,
    pub receiver: Input,
    /// Whether the function is static and the receiver is an instance, in which case the instance's
    /// class becomes `self`.
    pub to_class: bool,
    /// The slot for a scalar result. Any other result stays in the callee's frame.
    pub result: Option<(Slot, Scalar)>,
    /// A mask with one bit set for each argument that was left out.
    pub omitted: u64,
    pub through: Label,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Callee {
    Exact,
    Virtual,
    /// A virtual call of a static function, which is looked up in a class.
    Static,
    Global,
    Interface,
    Delegate(Input),
}

#[derive(Clone, Copy, Hash)]
pub enum Suspension {
    Stop,
    GotoLabel(Input),
    /// Follows a call, and leaves the code only if that call began a wait or changed the state.
    IfInterrupted,
}

#[derive(Clone, Copy, Hash)]
pub enum Event {
    Enter,
    /// A statement starts. The number is the index of its first bytecode instruction.
    Statement(u32),
    Leave(Argument),
    BeforeWrite(Input, Field),
    AfterWrite,
}

/// A name from the source, which is kept only for the text of warnings.
#[derive(Clone, Copy)]
pub struct Label(pub Option<Ident>);

/// The class of the variable that an iterator fills.
#[derive(Clone, Copy)]
pub struct Variable(pub ClassRef);

impl Input {
    pub const ZERO: Input = Input::Number(0);

    /// Returns the part of the value that starts `offset` bytes into it.
    pub fn part(self, offset: u32) -> Input {
        match self {
            Input::Slot(slot) => Input::Slot(slot + offset),
            Input::Number(bits) => Input::Number(bits.checked_shr(offset * 8).unwrap_or(0)),
            Input::Pool(start) => Input::Pool(start + offset),
        }
    }
}

impl Unary {
    /// Returns the types of the operand and of the result.
    pub const fn scalars(self) -> [Scalar; 2] {
        use Scalar::*;
        match self {
            Unary::NegateInt | Unary::Complement => [Int, Int],
            Unary::Not => [Byte, Byte],
            Unary::ByteToInt => [Byte, Int],
            Unary::IntToByte => [Int, Byte],
            Unary::IntToFloat => [Int, Float],
            Unary::FloatToInt => [Float, Int],
            Unary::NegateFloat | Unary::Sqrt | Unary::Abs => [Float, Float],
            Unary::Sin | Unary::Cos | Unary::Tan | Unary::Exp | Unary::Log => [Float, Float],
            Unary::TextLength => [Word, Int],
        }
    }
}

impl ArrayAction {
    /// Why the array is located, if the action has a usual case that the tiers speed up.
    pub fn intent(self) -> Option<Intent> {
        match self {
            ArrayAction::RemoveItem(_) => None,
            ArrayAction::Find { .. } => Some(Intent::Read),
            _ => Some(Intent::Write),
        }
    }
}

impl LinkedPlace {
    /// How many pins an `out` argument at this place needs: one for each dynamic array, and one for
    /// an object that could otherwise be collected during the call.
    pub fn pins(&self) -> u32 {
        let arrays = self.indexes.iter().filter(|index| index.length.is_none()).count();
        arrays as u32 + u32::from(matches!(self.base, Base::Object(_) | Base::Named(_)))
    }

    /// The array that this place is a whole element of, if that is a dynamic one, and the index. The
    /// array's place keeps the element's layout.
    pub fn in_array(&self) -> Option<(LinkedPlace, Input)> {
        let mut array = self.clone();
        let last = array.indexes.pop_if(|it| it.length.is_none() && it.element == self.layout)?;
        Some((array, last.index))
    }

    pub fn can_fail(&self) -> bool {
        !self.indexes.is_empty() || !matches!(self.base, Base::Frame | Base::Address(_))
    }
}

impl Op {
    pub fn target(&self) -> Option<Target> {
        match *self {
            Op::Jump { target }
            | Op::Branch { target, .. }
            | Op::JumpIfGiven { target, .. }
            | Op::Guard { target, .. }
            | Op::Next { target, .. }
            | Op::Claim { target, .. } => Some(target),
            _ => None,
        }
    }

    pub(super) fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Op::Jump { target }
            | Op::Branch { target, .. }
            | Op::JumpIfGiven { target, .. }
            | Op::Guard { target, .. }
            | Op::Next { target, .. }
            | Op::Claim { target, .. } => Some(target),
            _ => None,
        }
    }

    /// Returns the slot that the step writes, for those steps that may write into a callee's frame.
    pub(super) fn destination_mut(&mut self) -> Option<&mut Slot> {
        match self {
            Op::Clear { to, .. }
            | Op::Copy { to, .. }
            | Op::Reset { slot: to, .. }
            | Op::Unary { to, .. }
            | Op::Binary { to, .. }
            | Op::Test { to, .. }
            | Op::Load { to, .. }
            | Op::Length { to, .. }
            | Op::Reference { to, .. } => Some(to),
            _ => None,
        }
    }
}

// Machine code is stored under a hash of its operations. The hash must therefore cover all that the
// code depends on, and nothing that differs between processes.
macro_rules! stable_hash {
    ($($ty:ty: |$it:pat_param| $key:expr;)*) => {$(
        impl std::hash::Hash for $ty {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                let $it = self;
                $key.hash(state);
            }
        }
    )*};
}

stable_hash! {
    Ref<Layout>: |it| (it.size, std::mem::discriminant(&it.kind), &it.parts, &it.scalars);
    Ref<Class>: |it| (it.ancestors.len(), it.is_interface);
    Ref<Function>: |it| (stable_slot(it), it.is(quern_bytecode::FunctionFlags::STATIC), it.signature.result_offset, it.signature.result);
    PureCode: |_| 0u8;
    Binding: |_| 0u8;
    Label: |_| 0u8;
    Variable: |_| 0u8;
}

fn stable_slot(function: &Function) -> Option<u32> {
    (!function.class.is_interface).then_some(function.slot)
}
