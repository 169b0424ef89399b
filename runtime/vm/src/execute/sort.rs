//! Implements `Sort` as a merge sort, which ends even if the script's comparison is inconsistent.

use quern_bytecode::Element;

use crate::link::Function;
use crate::memory::layout::{Delegate, Kind};
use crate::memory::{Array, Instance, Ptr, Ref};
use crate::{Outcome, Vm};

impl Vm {
    pub(super) unsafe fn sort(
        &mut self,
        array: Ptr,
        comparison: Delegate,
        declared: Ref<Function>,
    ) -> Outcome {
        let array = array.edit::<Array>();
        let Some(storage) = array.storage() else { return Ok(()) };
        let element = storage.buffer().element;
        // A comparison may be declared for a subclass of the elements.
        let mut wanted = [None; 2];
        for (class, parameter) in wanted.iter_mut().zip(&declared.signature.parameters) {
            if let (Kind::Object(_), Some(Element::Object(name))) =
                (&element.kind, parameter.layout.ty.scalar())
            {
                *class = Some(self.link_class(name)?);
            }
        }
        let pass = |index: usize, from: u32, to: Ptr| {
            element.initialize(to, array.element(&element, from));
            if let Some(class) = wanted[index] {
                to.set(to.get::<Option<Instance>>().filter(|object| object.class().fits(class)));
            }
        };
        let by_value = match &declared.signature.parameters[..] {
            [a, b] if !a.by_reference && !b.by_reference => Some([a.offset, b.offset]),
            _ => None,
        };
        let mut order: Vec<u32> = (0..array.length).collect();
        merge_sort(&mut order, &mut Vec::new(), &mut |first, second| {
            let Some((function, this)) = self.delegate_target(comparison, declared)? else {
                return Ok(false);
            };
            if let Some([a, b]) = by_value {
                let both = |frame: Ptr| {
                    pass(0, first, frame.at(a));
                    pass(1, second, frame.at(b));
                };
                return Ok(self.enter_plainly(function, this, both)?.get::<i32>() < 0);
            }
            let each = |_: &mut Vm, index: usize, to: Ptr| {
                element.parts.release(to);
                pass(index, [first, second][index], to);
                Ok(true)
            };
            self.enter(function, this, each, |_, result, _| Ok(result.get::<i32>() < 0))
        })?;
        let mut sorted = Array::EMPTY;
        self.make_room(&mut sorted, element, array.length.into())?;
        for index in order {
            element
                .initialize(sorted.open(element, sorted.length, 1), array.element(&element, index));
        }
        *array = sorted;
        Ok(())
    }
}

fn merge_sort(
    items: &mut [u32],
    spare: &mut Vec<u32>,
    out_of_order: &mut impl FnMut(u32, u32) -> Outcome<bool>,
) -> Outcome {
    if items.len() < 2 {
        return Ok(());
    }
    let middle = items.len() / 2;
    merge_sort(&mut items[..middle], spare, out_of_order)?;
    merge_sort(&mut items[middle..], spare, out_of_order)?;
    spare.clear();
    spare.extend_from_slice(&items[..middle]);
    let (mut right, mut next) = (middle, 0);
    for &left in spare.iter() {
        while right < items.len() && out_of_order(left, items[right])? {
            items[next] = items[right];
            (right, next) = (right + 1, next + 1);
        }
        items[next] = left;
        next += 1;
    }
    Ok(())
}
