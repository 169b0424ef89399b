//! A body with every name resolved and every conversion explicit.

use std::ops::{Index, Range};

use quern_text::{Ident, Name};

use crate::items::Flags;
use crate::literal::Literal;
use crate::signatures::{FunctionName, Variable};
use crate::types::{Member, Type};

pub struct TypedBody {
    /// The offset of the last character of its text.
    pub end: u32,
    pub role: Role,
    /// The parameters, then the locals.
    pub locals: Vec<Variable>,
    pub param_count: usize,
    pub exprs: Vec<Expr>,
    pub calls: Vec<Call>,
    pub arguments: Vec<Argument>,
    pub statements: Block,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Function { name: FunctionName, flags: Flags, result: Type },
    StateCode,
    Replication,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExprId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalId(pub u32);

impl ExprId {
    /// `self`, or in a static function the class.
    pub const THIS: ExprId = ExprId(0);
    pub(super) const ERROR: ExprId = ExprId(1);
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Error,
    This,
    Literal(Literal),
    Local(LocalId),
    Field {
        object: ExprId,
        field: Member,
    },
    /// The default value in a class, or in the class of an object.
    Default {
        owner: ExprId,
        field: Member,
    },
    StructField {
        of: ExprId,
        name: Ident,
    },
    Element {
        array: ExprId,
        index: ExprId,
    },
    Length(ExprId),
    ClassOf(ExprId),
    /// A function or an operator.
    Call(CallId),
    /// A function as a value. The call has no arguments.
    Bind(CallId),
    Convert(ExprId),
    /// The object or class if it has this expression's type, else `none`. For a dynamic array, the
    /// same for each element.
    Cast(ExprId),
    /// The same value as another type, such as an enum as a byte.
    Retype(ExprId),
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// The comparison that is built in for structs, delegates and the cases of a `switch`.
    Equal {
        left: ExprId,
        right: ExprId,
        is_negated: bool,
    },
    Array {
        array: ExprId,
        method: ArrayMethod,
    },
    New {
        class: ExprId,
        operands: Box<NewOperands>,
    },
    /// The subject of a `switch`, the element of a `foreach`, or what a call left in an argument.
    Current,
    CurrentIndex,
}

#[derive(Clone, Copy, Debug)]
pub enum ArrayMethod {
    Add {
        count: ExprId,
    },
    Insert {
        index: ExprId,
        count: ExprId,
    },
    Remove {
        index: ExprId,
        count: ExprId,
    },
    AddItem(ExprId),
    InsertItem {
        index: ExprId,
        item: ExprId,
    },
    RemoveItem(ExprId),
    Find(ExprId),
    FindBy {
        field: Ident,
        value: ExprId,
    },
    /// The call has no arguments.
    Sort(CallId),
}

#[derive(Clone, Debug, Default)]
pub struct NewOperands {
    pub outer: Option<ExprId>,
    pub name: Option<ExprId>,
    pub flags: Option<ExprId>,
    pub template: Option<ExprId>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub function: FunctionName,
    pub flags: Flags,
    pub dispatch: Dispatch,
    pub receiver: ExprId,
    /// In [`TypedBody::arguments`], one for each parameter.
    pub arguments: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub enum Dispatch {
    Direct,
    Virtual,
    /// Virtual, but passing over states.
    Global,
    /// What this variable of the receiver holds, or else the delegate's own body.
    DelegateField(Member),
    /// What a value holds. The receiver means nothing.
    Delegate(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    Omitted,
    Value(ExprId),
    Reference(ExprId),
    /// An `out` parameter that gets a copy of `value`. If there is a variable to update after the
    /// call, it is given with its new value, in terms of [`ExprKind::Current`].
    Copied {
        value: ExprId,
        ty: Type,
        update: Option<(ExprId, ExprId)>,
    },
}

pub type Block = Vec<Statement>;

pub struct Statement {
    pub offset: u32,
    pub kind: StatementKind,
}

/// A test, and where it is written.
#[derive(Clone, Copy)]
pub struct Condition {
    pub offset: u32,
    pub test: ExprId,
}

pub enum StatementKind {
    Evaluate(ExprId),
    Assign {
        target: ExprId,
        value: ExprId,
    },
    /// Gives a parameter its value if the caller left it out.
    DefaultValue {
        param: LocalId,
        value: ExprId,
    },
    If {
        arms: Vec<(Condition, Block)>,
        otherwise: Block,
    },
    /// `while` and `for`.
    While {
        condition: Option<Condition>,
        body: Block,
        step: Block,
    },
    Do {
        body: Block,
        until: Option<Condition>,
    },
    Iterate {
        call: CallId,
        body: Block,
    },
    /// `assignments` copy [`ExprKind::Current`] and its index to the loop's variables.
    ForEach {
        array: ExprId,
        assignments: Vec<(ExprId, ExprId)>,
        body: Block,
    },
    /// Each of `cases` is a test of [`ExprKind::Current`].
    Switch {
        subject: ExprId,
        cases: Vec<ExprId>,
        has_default: bool,
        body: Block,
    },
    /// Where the innermost `switch` goes on for one of its cases, or with `None` for its default.
    Case(Option<u32>),
    Break,
    Continue,
    Return(Option<ExprId>),
    Label(Ident),
    Goto(Name),
    /// In state code, a label is found by its name at run time.
    GotoStateLabel(ExprId),
    Stop,
    Assert(ExprId),
}

impl TypedBody {
    pub fn arguments(&self, call: CallId) -> &[Argument] {
        let Range { start, end } = self[call].arguments;
        &self.arguments[start as usize..end as usize]
    }

    /// Whether it is a variable or a part of one, rather than a value that was computed.
    pub fn is_place(&self, mut expr: ExprId) -> bool {
        loop {
            expr = match self[expr].kind {
                ExprKind::Local(_) | ExprKind::Field { .. } | ExprKind::Default { .. } => {
                    return true;
                }
                ExprKind::StructField { of: whole, .. }
                | ExprKind::Element { array: whole, .. } => whole,
                _ => return false,
            }
        }
    }
}

impl Index<ExprId> for TypedBody {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl Index<CallId> for TypedBody {
    type Output = Call;

    fn index(&self, id: CallId) -> &Call {
        &self.calls[id.0 as usize]
    }
}

impl ExprId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl CallId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
