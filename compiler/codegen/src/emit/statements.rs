//! Statements other than loops.

use quern_analysis::body::{
    Block, Condition, ExprId, ExprKind, LocalId, Role, Statement, StatementKind,
};
use quern_bytecode::Op;
use quern_text::Name;

use super::{Effects, Emitter, Label, Place, Value};

impl Emitter<'_> {
    pub(super) fn block(&mut self, block: &[Statement]) {
        for statement in block {
            self.asm.mark(
                statement.offset,
                !matches!(statement.kind, StatementKind::DefaultValue { .. }),
            );
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement.kind {
            StatementKind::Evaluate(expr) => self.discard(expr),
            StatementKind::Assign { target, value } => self.assign(target, value),
            StatementKind::DefaultValue { param: LocalId(param), value } => {
                let given = self.asm.label();
                self.asm.jump_with(Op::JumpIfGiven, [param, 0], given);
                self.assign_to(&Place::of(Value::Register(param + 1)), value);
                self.asm.bind(given);
            }
            StatementKind::If { ref arms, ref otherwise } => self.if_statement(arms, otherwise),
            StatementKind::While { condition, ref body, ref step } => {
                self.while_loop(statement.offset, condition, body, step)
            }
            StatementKind::Do { ref body, until } => self.do_loop(statement.offset, body, until),
            StatementKind::Iterate { call, ref body } => {
                self.iterator_loop(statement.offset, call, body)
            }
            StatementKind::ForEach { array, ref assignments, ref body } => {
                self.array_loop(statement.offset, array, assignments, body)
            }
            StatementKind::Switch { subject, ref cases, has_default, ref body } => {
                self.switch(subject, cases, has_default, body)
            }
            StatementKind::Case(case) => {
                let label = self.cases.last().and_then(|labels| {
                    case.map_or(labels.last(), |case| labels.get(case as usize))
                });
                label.inspect(|&&label| self.asm.bind(label));
            }
            StatementKind::Break => _ = self.exits.last().inspect(|&&(end, _)| self.asm.jump(end)),
            StatementKind::Continue => {
                _ = self
                    .exits
                    .iter()
                    .rev()
                    .find_map(|&(_, next)| next)
                    .inspect(|&next| self.asm.jump(next))
            }
            StatementKind::Return(Some(value)) => self.consume(Op::Return, value),
            StatementKind::Return(None) => self.asm.emit(Op::ReturnVoid, [0; 3]),
            StatementKind::Label(name) if self.body.role == Role::StateCode => self.asm.entry(name),
            StatementKind::Label(name) => {
                let label = self.named_label(name.name);
                self.asm.bind(label);
            }
            StatementKind::Goto(name) => {
                let label = self.named_label(name);
                self.asm.jump(label);
            }
            StatementKind::GotoStateLabel(name) => self.consume(Op::GotoLabel, name),
            StatementKind::Stop => self.asm.emit(Op::Stop, [0; 3]),
            StatementKind::Assert(test) => self.consume(Op::Assert, test),
        }
    }

    fn consume(&mut self, op: Op, expr: ExprId) {
        let value = self.value(expr);
        let operand = self.frame.take(&value);
        self.asm.emit(op, [operand.0, 0, 0]);
    }

    fn named_label(&mut self, name: Name) -> Label {
        *self.labels.entry(name).or_insert_with(|| self.asm.label())
    }

    pub(super) fn assign(&mut self, target: ExprId, value: ExprId) {
        let ExprKind::Length(array) = self.body[target].kind else {
            let place = self.place(target, self.effects(value));
            return self.assign_to(&place, value);
        };
        let (place, length) = (self.place(array, self.effects(value)), self.value(value));
        let fields = [self.take_place(&place), self.frame.take(&length).0, 0];
        self.asm.emit(Op::SetLength, fields);
    }

    fn assign_to(&mut self, place: &Place, value: ExprId) {
        let value = self.compute(value, self.as_register(place));
        self.store(place, &value);
    }

    fn if_statement(&mut self, arms: &[(Condition, Block)], otherwise: &[Statement]) {
        let end = self.asm.label();
        for (position, (condition, body)) in arms.iter().enumerate() {
            let is_last = position + 1 == arms.len() && otherwise.is_empty();
            let next = if is_last { end } else { self.asm.label() };
            if position > 0 {
                self.asm.mark(condition.offset, true);
            }
            self.jump_if(condition.test, false, next);
            self.block(body);
            if !is_last {
                self.asm.jump(end);
                self.asm.bind(next);
            }
        }
        self.block(otherwise);
        self.asm.bind(end);
    }

    fn switch(&mut self, subject: ExprId, cases: &[ExprId], has_default: bool, body: &[Statement]) {
        let later = cases.iter().fold(Effects::None, |sum, &case| sum | self.effects(case));
        let value = match self.kept(subject, later) {
            value @ (Value::Constant(_) | Value::Register(0)) => {
                self.moved(&value, self.ty(subject))
            }
            value => value,
        };
        let labels: Vec<_> = (0..=cases.len()).map(|_| self.asm.label()).collect();
        let end = if has_default { self.asm.label() } else { labels[cases.len()] };
        self.current.push((Place::of(value.borrowed()), 0));
        cases.iter().zip(&labels).for_each(|(&case, &label)| self.jump_if(case, true, label));
        self.current.pop();
        self.frame.release(&value);
        self.asm.jump(labels[cases.len()]);
        self.cases.push(labels);
        self.exits.push((end, None));
        self.block(body);
        self.exits.pop();
        self.cases.pop();
        self.asm.bind(end);
    }
}
