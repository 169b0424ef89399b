//! The headless world.

use crate::{Object, Outcome, Vm};

#[derive(Default)]
pub struct World {}

impl World {
    pub fn trace(&self, _visit: &mut dyn FnMut(Object)) {}
}

pub fn configure_class(_vm: &mut Vm, _class: Object, _defaults: Object) -> Outcome {
    Ok(())
}

pub fn configure_object(_vm: &mut Vm, _object: Object) -> Outcome {
    Ok(())
}
