//! Finds the code that a native function runs.

use quern_bytecode::FunctionFlags;

use super::Function;
use super::stand_ins::{Author, stand_in_to_write};
use crate::api::native::{Binding, Kind, Pure};
use crate::memory::Ref;
use crate::{Concern, FaultKind, Native, Object, Outcome, Vm, Warning, natives, states};

impl Vm {
    /// A native that a subclass declares again falls back on the code of the one that it overrides.
    pub(crate) fn bind_native(&mut self, function: Ref<Function>) -> Outcome<Binding> {
        let mut next = Some(function);
        while let Some(declared) = next {
            if let Some(native) = self.own_native(declared)? {
                return self.suited(native, function).map(Binding::Found);
            }
            next = self.overridden_native(declared)?;
        }
        Ok(natives::of_family(function).map_or(Binding::Missing, Binding::Found))
    }

    /// Returns the code of a native that can be called without a frame. Unlike
    /// [`Vm::bind_native`], this compiles no stand-in, since the call may never run.
    pub(crate) fn pure_native(&mut self, function: Ref<Function>) -> Outcome<Option<Pure>> {
        if self.is_replaced(function) {
            return Ok(None);
        }
        match self.registered(function).or_else(|| built_in(function)) {
            Some(native @ Native(Kind::Pure(pure))) => {
                self.suited(native, function).map(|_| Some(pure))
            }
            _ => Ok(None),
        }
    }

    fn own_native(&mut self, function: Ref<Function>) -> Outcome<Option<Native>> {
        if let Some(native) = self.registered(function) {
            return Ok(Some(native));
        }
        if let Some(native) = self.stand_in(function, Author::User)?.or_else(|| built_in(function))
        {
            return Ok(Some(native));
        }
        Ok(self.stand_in(function, Author::Quern)?.or_else(|| natives::idle(function)))
    }

    /// Whether the user or the embedder has provided this native in place of the built-in one.
    pub(crate) fn is_overridden(&mut self, function: Ref<Function>) -> bool {
        self.registered(function).is_some() || self.is_replaced(function)
    }

    fn registered(&self, function: Ref<Function>) -> Option<Native> {
        self.program.natives.get(&(function.name.class.name.name, function.name.name.name)).cloned()
    }

    fn overridden_native(&mut self, function: Ref<Function>) -> Outcome<Option<Ref<Function>>> {
        let ancestors = function.class.lineage().skip(usize::from(function.name.state.is_none()));
        for class in ancestors {
            if let Some(found) = self.own_function(class, None, function.name.simple_name())? {
                // A stand-in reads the frame by the signature of the native that it was written for.
                let is_alike = found.signature_id == function.signature_id
                    && !(found.declaration.flags ^ function.declaration.flags)
                        .intersects(FunctionFlags::STATIC | FunctionFlags::ITERATOR);
                return Ok((is_alike && found.is(FunctionFlags::NATIVE)).then_some(found));
            }
        }
        Ok(None)
    }

    fn suited(&self, native: Native, function: Ref<Function>) -> Outcome<Native> {
        match native {
            Native(Kind::Pure(pure)) if !(pure.suits)(&function.signature) => {
                Err(self
                    .link_fault(format!("{} is not declared as its native needs", function.name)))
            }
            _ => Ok(native),
        }
    }

    /// Runs in place of a native that has no code.
    #[cold]
    pub(crate) fn lacks_native(&mut self, function: Ref<Function>, this: Object) -> Outcome {
        let problem = || format!("The native function {} is not implemented", function.name);
        if self.options.strict_natives {
            return Err(self.fault(
                FaultKind::MissingNative,
                format!("{}; {}", problem(), stand_in_to_write(&function)),
            ));
        }
        self.wait_if_latent(function, this);
        if !self.missed_natives.insert((function.id, self.responsible_class())) {
            return Ok(());
        }
        self.give_warning(u64::MAX - u64::from(function.id.0), |vm| Warning {
            help: Some(stand_in_to_write(&function)),
            ..vm.new_warning(Concern::MissingNative, problem() + "; it gives zero")
        })
    }

    /// State code often loops around a latent call, and would never end if that took no time.
    pub(super) fn wait_if_latent(&mut self, function: Ref<Function>, this: Object) {
        if function.is(FunctionFlags::LATENT) {
            self.sleep(this, 0.0);
        }
    }
}

fn built_in(function: Ref<Function>) -> Option<Native> {
    let (class, name) = (function.name.class.name.as_str(), function.name.name.as_str());
    let mut of_states = states::natives::NATIVES.iter();
    match of_states.find(|it| it.1.eq_ignore_ascii_case(name) && it.0.eq_ignore_ascii_case(class)) {
        Some(&(.., code)) => Some(Native::new(code)),
        None => natives::find(class, name),
    }
}
