//! The code of one body, and the tables that its instructions index.

use std::sync::Arc;

use quern_text::Ident;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{ClassRef, FunctionRef, Instruction, MemberRef, Operand, Type};

/// Which of a class's bodies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum BodyRef {
    Function {
        state: Option<Ident>,
        name: Ident,
    },
    /// The labelled code of a state.
    State(Ident),
    /// A condition of the `replication` block, as a function that returns a bool.
    Replication(u32),
}

/// Code and its place in the source. The code is shared because it outlives edits that move it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub code: Arc<Code>,
    pub lines: LineTable,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    /// `self`, then the parameters in order, then the rest in any order.
    pub registers: Vec<Register>,
    pub constants: Vec<Constant>,
    pub places: Vec<Place>,
    pub calls: Vec<Call>,
    pub creations: Vec<Creation>,
    /// In state code, the instruction at which each label starts.
    pub labels: Vec<(Ident, u32)>,
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Register {
    pub ty: Type,
    pub kind: RegisterKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RegisterKind {
    This,
    /// Zero, with its struct defaults, if the caller left it out.
    Param(Ident),
    /// A reference to the caller's variable. It is no operand: only a place can start from it.
    OutParam(Ident),
    /// Starts at zero, with its struct defaults.
    Local(Ident),
    /// The compiler writes it before reading it. The verifier does not check that, so a linker
    /// must still start it as a valid value of its type.
    Temporary,
    /// Another name for a member of the struct in an earlier register. It has no storage.
    Member {
        of: u32,
        name: Ident,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Constant {
    /// The empty object, class or delegate.
    None,
    Bool(bool),
    Byte(u8),
    Int(i32),
    Float(f32),
    String(Arc<str>),
    /// The empty name is spelt `None`.
    Name(Ident),
    Vector([f32; 3]),
    Rotator([i32; 3]),
    Class(ClassRef),
    /// `enum'E'`: an object of class `Core.Enum`.
    Enum(MemberRef),
    /// Any other object literal, such as `SoundCue'Pack.Cue'`. It stands for content that is not
    /// there: one object of that class for each path.
    Object {
        class: ClassRef,
        path: Ident,
    },
}

/// A variable or a part of one. It is found afresh by each instruction that names it, so no
/// pointer into an array outlives an instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub root: Root,
    pub steps: SmallVec<[Step; 2]>,
    /// What the source calls the object at the root, for `Accessed None`.
    pub through: Option<Ident>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Root {
    Register(u32),
    Field {
        object: Operand,
        field: MemberRef,
    },
    /// The default value in a class, or in the class of an object.
    Default {
        owner: Operand,
        field: MemberRef,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Member(Ident),
    /// An element of a static or dynamic array.
    Index(Operand),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// The declaration that the arguments were checked against. It may be an interface's.
    pub function: FunctionRef,
    pub dispatch: Dispatch,
    /// An object; for a static function, a class or an object that stands for its class. Only a
    /// delegate call may have [`Operand::NOTHING`].
    pub receiver: Operand,
    /// One for each parameter.
    pub arguments: SmallVec<[Argument; 4]>,
    /// What the source calls the receiver, for `Accessed None`.
    pub through: Option<Ident>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Dispatch {
    /// Exactly the function named: it is final or private, or reached through `super`.
    Direct,
    /// By name, in the receiver's state and then in its class. If neither has the function, which
    /// happens to one that only a state declares, the one named runs.
    Virtual,
    /// By name in the receiver's class, whatever its state.
    Global,
    /// The function that this delegate value holds. If it holds none, the body of the delegate's
    /// declaration runs on the receiver; without a receiver the call gives zero.
    Delegate(Operand),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Argument {
    Omitted,
    Value(Operand),
    /// An index into [`Code::places`], for an `out` parameter. The callee may resize an array that
    /// the place lies in. If the place cannot be reached, that warns and the callee gets a scratch
    /// variable, as it does for an omitted one.
    Reference(u32),
}

/// The operands of `new`, each of which may be [`Operand::NOTHING`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Creation {
    pub outer: Operand,
    /// A string.
    pub name: Operand,
    pub template: Operand,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineTable {
    /// From the package's parent folder, with `/`: `Engine/Classes/Actor.uc`.
    pub file: Ident,
    /// In the order of their instructions; each holds until the next. Code that a macro made
    /// has the line that used the macro.
    pub entries: Vec<LineEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineEntry {
    pub instruction: u32,
    /// From 1.
    pub line: u32,
    /// A statement, or one round of a loop's test, starts here: a place to count and to stop.
    pub statement: bool,
}

impl LineTable {
    pub fn line(&self, instruction: u32) -> u32 {
        let after = self.entries.partition_point(|entry| entry.instruction <= instruction);
        self.entries.get(after.saturating_sub(1)).map_or(0, |entry| entry.line)
    }
}

impl BodyRef {
    /// Whether both name one body, letter case aside.
    pub fn matches(self, other: BodyRef) -> bool {
        match (self, other) {
            (BodyRef::Function { state, name }, BodyRef::Function { state: s, name: n }) => {
                name.name == n.name && state.map(|state| state.name) == s.map(|state| state.name)
            }
            (BodyRef::State(a), BodyRef::State(b)) => a.name == b.name,
            _ => self == other,
        }
    }
}

impl std::fmt::Display for BodyRef {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            BodyRef::Function { state: Some(state), name } => write!(f, "{state}.{name}"),
            BodyRef::Function { state: None, name } | BodyRef::State(name) => write!(f, "{name}"),
            BodyRef::Replication(index) => write!(f, "replication.{index}"),
        }
    }
}
