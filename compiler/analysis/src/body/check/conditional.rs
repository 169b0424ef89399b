//! Finds the type of `C ? A : B`.

use super::expressions::Expect;
use super::operators::Operand;
use super::*;
use crate::classes::{extends, lineage};
use crate::conversions::implicit;
use crate::types::Shape;

impl Checker<'_> {
    pub(super) fn conditional(&mut self, node: ast::Conditional, expect: Expect) -> Option<ExprId> {
        self.chain(node.condition()?, Some(node.branches()?), expect)
    }

    pub(super) fn choice(
        &mut self,
        (condition, span): Operand,
        nodes: [ast::Expr; 2],
        expect: Expect,
    ) -> ExprId {
        let condition = self.coerce(condition, Type::BOOL, span, None);
        let expect = expect.of_branches();
        let then = self.expr(nodes[0], expect);
        let otherwise = self.expr(
            nodes[1],
            if let Expect::Nothing = expect { Expect::Like(self.ty(then)) } else { expect },
        );
        let [then, otherwise] = self.branches_as_wanted(nodes, [then, otherwise], expect);
        let then = self.as_empty_array(then, self.ty(otherwise));
        let otherwise = self.as_empty_array(otherwise, self.ty(then));
        let (a, b) = (self.ty(then), self.ty(otherwise));
        if a.is_error() || b.is_error() || self.ty(condition).is_error() {
            return self.missing();
        }
        let typed = self.as_expected(then, otherwise, expect).or_else(|| {
            let ty = self.common_type(a, b)?;
            Some((ty, self.converted(then, ty)?, self.converted(otherwise, ty)?))
        });
        let Some((ty, then, otherwise)) = typed else {
            let (a, b) = a.show_both(b, self.db);
            self.report(
                Code::TypeMismatch,
                nodes[1].span(),
                format!("the branches of this `?:` are `{a}` and `{b}`"),
            )
            .related(nodes[0].span(), format!("this is `{a}`"))
            .label(format!("this is `{b}`"));
            return self.missing();
        };
        self.add_at(
            ExprKind::Conditional { condition, then, otherwise },
            ty,
            span.to(nodes[1].span()),
        )
    }

    /// Beside a dynamic array of references, `none` is an empty one. Any other branch stays as it is.
    fn as_empty_array(&mut self, branch: ExprId, other: Type) -> ExprId {
        let holds_references = other.shape == Shape::Dynamic
            && matches!(other.element, Element::Object(_) | Element::Class(_));
        if !holds_references || self.ty(branch).element != Element::None {
            return branch;
        }
        let kind = ConversionKind::NoneToArray;
        self.add_at(
            ExprKind::Convert { value: branch, kind, is_written: false },
            other,
            self.body[branch].span,
        )
    }

    fn as_expected(
        &mut self,
        then: ExprId,
        otherwise: ExprId,
        expect: Expect,
    ) -> Option<(Type, ExprId, ExprId)> {
        match expect {
            // A class keeps its own type, because `Spawn` and iterators take their result from it.
            Expect::Type(ty) if matches!(ty.element, Element::Class(_)) => None,
            // Epic's compiler gives the whole the type of the first branch. Shipped code relies on that
            // when the first branch is `none`.
            Expect::Type(ty) if self.ty(then).element == Element::None => {
                Some((ty, self.converted(then, ty)?, self.cast_if_possible(otherwise, ty)?))
            }
            Expect::Type(ty) => {
                Some((ty, self.converted(then, ty)?, self.converted(otherwise, ty)?))
            }
            // Branches of one type are converted as a whole.
            Expect::Coerced(_)
                if self.ty(then) == self.ty(otherwise)
                    && self.ty(then).element != Element::Function =>
            {
                None
            }
            Expect::Coerced(ty) => {
                Some((ty, self.cast_if_possible(then, ty)?, self.cast_if_possible(otherwise, ty)?))
            }
            Expect::Nothing | Expect::Like(_) | Expect::Branch(_) | Expect::Starts(_) => None,
        }
    }

    fn common_type(&self, a: Type, b: Type) -> Option<Type> {
        let db = self.db;
        let ancestor = |a, b| {
            lineage(db, a).classes.iter().copied().find(|&ancestor| extends(db, b, ancestor))
        };
        match (a.scalar(), b.scalar()) {
            (Some(Element::Function), Some(Element::Function | Element::None))
            | (Some(Element::None), Some(Element::Function)) => None,
            (Some(Element::Function), _) => Some(b),
            (_, Some(Element::Function)) => Some(a),
            (Some(Element::Object(a)), Some(Element::Object(b))) => {
                Some(Element::Object(ancestor(a, b)?).into())
            }
            (Some(Element::Class(a)), Some(Element::Class(b))) => {
                Some(Element::Class(ancestor(a, b)?).into())
            }
            (Some(Element::Enum(x)), Some(Element::Enum(y))) if x.name.name != y.name.name => {
                Some(Type::BYTE)
            }
            _ => {
                let ways = [(implicit(db, b, a), a), (implicit(db, a, b), b)];
                ways.into_iter()
                    .filter_map(|(way, ty)| Some((way?.cost, ty)))
                    .min_by_key(|(cost, _)| *cost)
                    .map(|(_, ty)| ty)
            }
        }
    }
}
