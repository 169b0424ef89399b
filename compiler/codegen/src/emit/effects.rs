//! What evaluating each expression may change, which decides what must be copied or guarded.

use std::ops::BitOr;

use quern_analysis::body::{Argument, ArrayMethod, CallId, Dispatch, ExprId, ExprKind, TypedBody};

use super::intrinsics::Intrinsic;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effects {
    #[default]
    None,
    /// It may change objects or write to the log, but not this function's registers.
    Outside,
    Locals,
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        self.max(other)
    }
}

/// The parts of an expression come before it, so one pass is enough.
pub(super) fn of_exprs(body: &TypedBody, intrinsics: &[Option<Intrinsic>]) -> Vec<Effects> {
    let mut all: Vec<Effects> = Vec::with_capacity(body.exprs.len());
    for expr in &body.exprs {
        let of = |expr: ExprId| all[expr.index()];
        let effects = match expr.kind {
            ExprKind::Error
            | ExprKind::This
            | ExprKind::Literal(_)
            | ExprKind::Local(_)
            | ExprKind::Current
            | ExprKind::CurrentIndex => Effects::None,
            ExprKind::Field { object: part, .. }
            | ExprKind::Default { owner: part, .. }
            | ExprKind::StructField { of: part, .. }
            | ExprKind::Length(part)
            | ExprKind::ClassOf(part)
            | ExprKind::Convert(part)
            | ExprKind::Cast(part)
            | ExprKind::Retype(part) => of(part),
            ExprKind::Element { array: left, index: right }
            | ExprKind::Equal { left, right, .. } => of(left) | of(right),
            ExprKind::Conditional { condition, then, otherwise } => {
                of(condition) | of(then) | of(otherwise)
            }
            ExprKind::Bind(call) => of(body[call].receiver),
            ExprKind::Call(call) => {
                let own = if intrinsics[call.index()].is_some() {
                    Effects::None
                } else {
                    Effects::Outside
                };
                let held = if let Dispatch::Delegate(value) = body[call].dispatch {
                    of(value)
                } else {
                    Effects::None
                };
                own | held | of(body[call].receiver) | of_arguments(body, &all, call)
            }
            ExprKind::Array {
                array,
                method: ArrayMethod::Find(value) | ArrayMethod::FindBy { value, .. },
            } => of(array) | of(value),
            ExprKind::Array { .. } | ExprKind::New { .. } => Effects::Locals,
        };
        all.push(effects);
    }
    all
}

fn of_arguments(body: &TypedBody, all: &[Effects], call: CallId) -> Effects {
    body.arguments(call).iter().fold(Effects::None, |sum, &argument| match argument {
        Argument::Reference(place) | Argument::Copied { update: Some((place, _)), .. } => {
            sum | all[place.index()] | of_writing(body, place)
        }
        _ => sum | of_evaluating(all, argument),
    })
}

/// Of computing an argument, without what the callee then does to it.
pub(super) fn of_evaluating(all: &[Effects], argument: Argument) -> Effects {
    match argument {
        Argument::Omitted => Effects::None,
        Argument::Value(value) | Argument::Reference(value) | Argument::Copied { value, .. } => {
            all[value.index()]
        }
    }
}

fn of_writing(body: &TypedBody, mut place: ExprId) -> Effects {
    loop {
        place = match body[place].kind {
            ExprKind::StructField { of: whole, .. } | ExprKind::Element { array: whole, .. } => {
                whole
            }
            ExprKind::Local(_) => return Effects::Locals,
            _ => return Effects::Outside,
        }
    }
}
