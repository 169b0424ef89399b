//! Turns one typed body into register code, in one pass.
//!
//! A local lives in its register and is used in place. Temporaries are taken from a pool by type
//! and given back at their last use. With `optimize`, constants are folded and dead code dropped.

mod arrays;
mod assembler;
mod branches;
mod calls;
mod effects;
mod expressions;
mod fold;
mod frame;
mod intrinsics;
mod loops;
mod operators;
mod places;
mod statements;

use std::sync::Arc;

use quern_analysis::body::{ExprId, Role, TypedBody};
use quern_analysis::db::Db;
use quern_analysis::items::Flags;
use quern_analysis::types::Type;
use quern_bytecode::{Code, Instruction, Op, Operand};
use quern_text::Name;
use rustc_hash::FxHashMap;

use crate::Failure;
use assembler::{Assembler, Label};
use effects::Effects;
use frame::{Frame, Value};
use intrinsics::Intrinsic;
use places::Place;

pub(crate) struct Emitted {
    pub code: Arc<Code>,
    pub marks: Vec<Mark>,
}

/// The instructions from this one on come from this offset of the body's text.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub instruction: u32,
    pub offset: u32,
    pub is_statement: bool,
}

pub(crate) fn emit(db: &dyn Db, body: &TypedBody, optimize: bool) -> Result<Emitted, Failure> {
    db.context().activity.bodies_emitted.add();
    let intrinsics = intrinsics::of_calls(db, body);
    let mut emitter = Emitter {
        db,
        body,
        optimize,
        effects: effects::of_exprs(body, &intrinsics),
        intrinsics,
        frame: Frame::new(db, body, optimize),
        asm: Assembler::with_room_for(body.exprs.len() / 2),
        code: Code::default(),
        current: Vec::new(),
        exits: Vec::new(),
        cases: Vec::new(),
        labels: FxHashMap::default(),
    };
    emitter.block(&body.statements);
    emitter.end();
    emitter.finish()
}

struct Emitter<'a> {
    db: &'a dyn Db,
    body: &'a TypedBody,
    optimize: bool,
    /// By expression.
    effects: Vec<Effects>,
    /// By call.
    intrinsics: Vec<Option<Intrinsic>>,
    frame: Frame<'a>,
    asm: Assembler,
    /// Only its places, calls and creations are filled as the code is made.
    code: Code,
    /// What `Current` and `CurrentIndex` stand for, innermost last.
    current: Vec<(Place, u32)>,
    /// Where `break` and `continue` go, innermost last.
    exits: Vec<(Label, Option<Label>)>,
    /// The labels of the cases of each open `switch`, with that of its default last.
    cases: Vec<Vec<Label>>,
    labels: FxHashMap<Name, Label>,
}

impl Emitter<'_> {
    /// What happens when the last statement has been run.
    fn end(&mut self) {
        self.asm.mark(self.body.end, false);
        match self.body.role {
            Role::Function { flags, .. } if flags.intersects(Flags::NATIVE | Flags::DLL_IMPORT) => {
                self.asm.emit(Op::Native, [0; 3])
            }
            Role::Function { result: Type::VOID, .. } => self.asm.emit(Op::ReturnVoid, [0; 3]),
            Role::Function { result, .. } if self.asm.may_reach_here() => {
                let zero = self.frame.temporary(result);
                self.asm.emit(Op::Zero, [Operand::register(zero).0, 0, 0]);
                self.asm.emit(Op::Return, [Operand::last_use(zero).0, 0, 0]);
            }
            Role::StateCode => self.asm.emit(Op::Stop, [0; 3]),
            Role::Function { .. } | Role::Replication => {}
        }
    }

    fn finish(self) -> Result<Emitted, Failure> {
        let Emitter { frame, asm, mut code, optimize, .. } = self;
        (code.registers, code.constants) = frame.finish();
        let longest = [asm.len(), code.places.len(), code.calls.len(), code.creations.len()]
            .into_iter()
            .max();
        if longest >= Some(Instruction::FIELD_LIMIT)
            || code.registers.len().max(code.constants.len()) >= Operand::INDEX_LIMIT
        {
            return Err(Failure::TooLarge);
        }
        let marks = asm.finish(&mut code, optimize);
        Ok(Emitted { code: Arc::new(code), marks })
    }

    fn ty(&self, expr: ExprId) -> Type {
        self.body[expr].ty
    }

    fn effects(&self, expr: ExprId) -> Effects {
        self.effects[expr.index()]
    }

    /// Emits an instruction that writes its first field, to `dest` or else to a new temporary.
    fn produce(&mut self, op: Op, dest: Option<u32>, ty: Type, fields: [u32; 2]) -> Value {
        let value =
            dest.map_or_else(|| Value::Temporary(self.frame.temporary(ty)), Value::Register);
        self.asm.emit(op, [value.as_dest().0, fields[0], fields[1]]);
        value
    }
}
