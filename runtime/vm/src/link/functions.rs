//! Links functions, and keeps track of the form that each is in: not yet linked, interpreted,
//! observed or compiled.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use quern_bytecode::verify::{Entry, verify_entry};
use quern_bytecode::{
    Body, BodyRef, ClassDecl, ClassRef, Declarations, Element, FunctionDecl, FunctionFlags,
    FunctionRef, MemberRef, ParamFlags, Shape, SourceError, Type,
};
use quern_text::Ident;

use super::{Catalog, Class};
use crate::execute::frame::ARGUMENTS;
use crate::lower::{self, Linked};
use crate::machine::{self, MachineCode};
use crate::memory::{Layout, Parts, Ref};
use crate::threaded::Instr;
use crate::{FunctionId, Outcome, Vm};

pub struct Function {
    /// The instruction at which the threaded interpreter starts the function. It is used only while
    /// `heat` has not run out.
    pub entry: Cell<*const Instr>,
    /// The offset in the frame at which a threaded call writes the zeros that `entry` expects.
    pub cleared: Cell<u32>,
    /// The calls left in the current batch. When it runs out, a call takes the slow path, which
    /// links, compiles and checks limits.
    pub heat: Cell<i32>,
    /// How many calls the current batch stands for.
    pub calls_in_batch: Cell<i32>,
    /// The table slot in which a delegate looks for an override of this function, or
    /// [`Function::NO_SLOT`] if it cannot be overridden.
    pub delegate_slot: u32,
    /// Two functions have the same id if their signatures are compatible. Any delegate variable may
    /// hold any function, so each call through a delegate compares these ids.
    pub signature_id: u32,
    /// The address that machine code calls. It is the function's own machine code, or else the slow
    /// path.
    pub machine_entry: Cell<MachineCode>,
    pub machine_code: Cell<Option<MachineCode>>,
    /// An estimate of how many of the function's steps the interpreter has run.
    pub warmth: Cell<u64>,
    /// Whether the function has been called since it last changed form.
    pub was_called: Cell<bool>,
    /// Whether the native tier has failed to compile the function, and so is not asked again.
    pub stays_interpreted: Cell<bool>,
    /// The step that runs the function's native, if Rust code stands for its machine code.
    pub native_step: Cell<Option<&'static crate::lower::Step>>,
    /// The function's index in every function table. For an interface's function it is an index
    /// into the tables' `interface_slots`.
    pub slot: u32,
    pub id: FunctionId,
    pub name: FunctionRef,
    pub class: Ref<Class>,
    pub declaration: FunctionDecl,
    pub signature: Signature,
    pub origin: RefCell<Origin>,
    /// The linked code that a new call runs.
    pub linked: Cell<Option<Ref<Linked>>>,
    /// The number of calls, which are counted only while the function is observed.
    pub calls: Cell<Option<u64>>,
}

/// Where a function's code comes from.
#[derive(Clone)]
pub enum Origin {
    Declared,
    StateCode,
    Given(Body),
    /// The function is an empty stand-in for one that a state `ignores`.
    Ignored,
}

/// Where a call's arguments and result lie in the callee's frame.
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub result: Option<Ref<Layout>>,
    /// The offset at which a result that is not a scalar is left.
    pub result_offset: u32,
    pub end: u32,
    /// The strings, arrays and objects among the arguments that are passed by value.
    pub parts: Parts,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub offset: u32,
    pub layout: Ref<Layout>,
    pub by_reference: bool,
}

impl Function {
    pub const NO_SLOT: u32 = u32::MAX;
    pub const MAX_PARAMETERS: usize = 64;

    pub fn is(&self, flags: FunctionFlags) -> bool {
        self.declaration.flags.intersects(flags)
    }

    pub fn is_state_code(&self) -> bool {
        matches!(*self.origin.borrow(), Origin::StateCode)
    }

    /// Whether a call to the function can have any effect.
    pub fn does_something(&self) -> bool {
        self.is(FunctionFlags::HAS_BODY | FunctionFlags::NATIVE)
            || matches!(*self.origin.borrow(), Origin::Given(_))
    }

    /// Makes the next call take the slow path. Returns whether the batch had calls left.
    pub fn end_batch(&self) -> bool {
        let left = self.heat.replace(0).max(0);
        self.calls_in_batch.set(self.calls_in_batch.get() - left);
        left > 0
    }

    /// Drops the function's linked code and machine code, so that its next call takes the slow path
    /// and links it again.
    pub fn forget_code(&self) {
        self.linked.set(None);
        self.end_batch();
        self.was_called.set(false);
        self.machine_code.set(None);
        self.machine_entry.set(machine::enter_slowly);
    }
}

impl Vm {
    pub(crate) fn link_function(&mut self, name: FunctionRef) -> Outcome<Ref<Function>> {
        let class = self.link_class(name.class)?;
        let state = name.state.map(|state| state.name);
        let found = self.own_function(class, state, name.simple_name())?;
        found.ok_or_else(|| self.link_fault(format!("there is no function {name}")))
    }

    /// Finds a function that `class` itself declares, inside `state` if one is given.
    pub(crate) fn own_function(
        &mut self,
        class: Ref<Class>,
        state: Option<quern_text::Name>,
        name: quern_text::Name,
    ) -> Outcome<Option<Ref<Function>>> {
        let declared = &class.declaration;
        let (mut functions, mut first, mut state_name) = (&declared.functions, 0, None);
        if let Some(state) = state {
            let found = declared.states.iter().find(|it| {
                first += std::mem::replace(&mut functions, &it.functions).len();
                it.name.name == state
            });
            let Some(found) = found else { return Ok(None) };
            state_name = Some(found.name);
        }
        let Some(index) = functions.iter().position(|it| it.name.name == name) else {
            return Ok(None);
        };
        let kept = &class.functions[first + index];
        if kept.get().is_none() {
            let slot = if class.is_interface {
                self.program.interface_functions += 1;
                self.program.interface_functions - 1
            } else {
                class.first_slot + (first + index) as u32
            };
            let declaration = functions[index].clone();
            let function =
                self.new_function(class, state_name, declaration, slot, Origin::Declared)?;
            kept.get_or_init(|| function);
        }
        Ok(kept.get().copied())
    }

    /// Wraps the labelled code of the class's state with this index in a function.
    pub(crate) fn state_code(&mut self, class: Ref<Class>, index: usize) -> Outcome<Ref<Function>> {
        if let Some(&function) = class.state_code[index].get() {
            return Ok(function);
        }
        let (name, flags) = (class.declaration.states[index].name, FunctionFlags::HAS_BODY);
        let declaration = FunctionDecl { name, flags, params: Vec::new(), result: None };
        let function =
            self.new_function(class, None, declaration, Function::NO_SLOT, Origin::StateCode)?;
        Ok(*class.state_code[index].get_or_init(|| function))
    }

    pub(crate) fn new_function(
        &mut self,
        class: Ref<Class>,
        state: Option<Ident>,
        declaration: FunctionDecl,
        slot: u32,
        origin: Origin,
    ) -> Outcome<Ref<Function>> {
        let fixed = FunctionFlags::STATIC | FunctionFlags::FINAL | FunctionFlags::PRIVATE;
        let is_fixed = declaration.flags.intersects(fixed) || class.is_interface;
        let function = Function {
            entry: Cell::new(std::ptr::null()),
            cleared: Cell::new(0),
            heat: Cell::new(0),
            delegate_slot: if is_fixed { Function::NO_SLOT } else { slot },
            signature_id: self.signature_id(&declaration),
            machine_entry: Cell::new(machine::enter_slowly),
            machine_code: Cell::new(None),
            calls_in_batch: Cell::new(0),
            warmth: Cell::new(0),
            was_called: Cell::new(false),
            stays_interpreted: Cell::new(false),
            native_step: Cell::new(None),
            slot,
            id: FunctionId(self.program.functions.len() as u32),
            name: FunctionRef { class: class.name(), state, name: declaration.name },
            class,
            signature: self.lay_out_signature(&declaration)?,
            declaration,
            origin: RefCell::new(origin),
            linked: Cell::new(None),
            calls: Cell::new(None),
        };
        let function = self.arena.keep(function);
        self.program.functions.push(function);
        Ok(function)
    }

    fn signature_id(&mut self, declaration: &FunctionDecl) -> u32 {
        let plain = |ty: Type| match ty.element {
            Element::Enum(_) => Type { element: Element::Byte, ..ty },
            // All delegate types are interchangeable, so each is replaced by the same arbitrary
            // one.
            Element::Delegate(_) => Type { element: Element::Delegate(MemberRef::VECTOR), ..ty },
            _ => ty,
        };
        let parameters =
            declaration.params.iter().map(|it| (plain(it.ty), it.flags.contains(ParamFlags::OUT)));
        let known = &mut self.program.signatures;
        let next = known.len() as u32;
        *known.entry((parameters.collect(), declaration.result.map(plain))).or_insert(next)
    }

    fn lay_out_signature(&mut self, declaration: &FunctionDecl) -> Outcome<Signature> {
        if declaration.params.len() > Function::MAX_PARAMETERS {
            let (name, most) = (declaration.name, Function::MAX_PARAMETERS);
            return Err(self.link_fault(format!("{name} has more than {most} parameters")));
        }
        let (mut end, mut parts, mut parameters) = (ARGUMENTS, Parts::default(), Vec::new());
        let address = self.address_layout()?;
        for param in &declaration.params {
            let layout = self.layout(param.ty)?;
            let by_reference = param.flags.contains(ParamFlags::OUT);
            let stored = if by_reference { address } else { layout };
            let offset = self.place_after(&mut end, &stored)?;
            parts.include(&stored.parts, offset);
            parameters.push(Parameter { offset, layout, by_reference });
        }
        let result = match declaration.flags.contains(FunctionFlags::ITERATOR) {
            true if declaration.result.is_some() => {
                return Err(
                    self.link_fault(format!("the iterator {} has a result", declaration.name))
                );
            }
            true => Some(Type { element: Type::OBJECT.element, shape: Shape::Dynamic }),
            false => declaration.result,
        };
        let result = result.map(|ty| self.layout(ty)).transpose()?;
        let result_offset = match result.filter(|layout| layout.scalar().is_none()) {
            Some(layout) => self.place_after(&mut end, &layout)?,
            None => crate::execute::frame::SCALAR_RESULT,
        };
        Ok(Signature { parameters, result, result_offset, end: end.next_multiple_of(8), parts })
    }

    /// Returns a layout for raw addresses: one word that the collector does not trace.
    pub(crate) fn address_layout(&mut self) -> Outcome<Ref<Layout>> {
        self.layout(Type::single(Element::Class(quern_bytecode::ClassRef::OBJECT)))
    }

    /// Returns the function's linked code. If it has none, its bytecode is first fetched, verified
    /// and lowered.
    pub(crate) fn linked(&mut self, function: Ref<Function>) -> Outcome<Ref<Linked>> {
        if let Some(linked) = function.linked.get() {
            return Ok(linked);
        }
        let linked = self.building(|vm| {
            let body = vm.verified_body(function)?;
            let observed = vm.observation.selects(function.name);
            lower::lower(vm, function, body, observed)
        })?;
        let (entry, cleared) = crate::threaded::entry(linked);
        function.entry.set(entry);
        function.cleared.set(cleared);
        function.linked.set(Some(linked));
        Ok(linked)
    }

    fn verified_body(&mut self, function: Ref<Function>) -> Outcome<Option<Body>> {
        let FunctionRef { class, state, name } = function.name;
        let fetch = |body| self.catalog.source.body(class, body).map_err(|it| self.link_fault(it));
        let (body, entry) = match &*function.origin.borrow() {
            Origin::StateCode => (fetch(BodyRef::State(name))?, Entry::State),
            Origin::Given(body) => (body.clone(), Entry::Function(&function.declaration)),
            Origin::Declared if function.is(FunctionFlags::HAS_BODY) => {
                (fetch(BodyRef::Function { state, name })?, Entry::Function(&function.declaration))
            }
            Origin::Declared | Origin::Ignored => return Ok(None),
        };
        let classes = Lookups { catalog: &self.catalog, refusal: Cell::new(None) };
        let verified = verify_entry(&classes, class, entry, &body.code);
        match (verified, classes.refusal.take()) {
            (Ok(()), _) => Ok(Some(body)),
            (Err(_), Some(cause)) => Err(self.link_fault(cause)),
            (Err(error), None) => {
                Err(self.link_fault(format!("{} is malformed: {error}", function.name)))
            }
        }
    }
}

/// Supplies the classes that one run of the verifier asks for.
struct Lookups<'a> {
    catalog: &'a Catalog,
    /// Why a class could not be supplied. The user is shown this cause, rather than the verifier's
    /// complaint that follows from it.
    refusal: Cell<Option<SourceError>>,
}

impl Declarations for Lookups<'_> {
    fn declaration(&self, class: ClassRef) -> Option<&Arc<ClassDecl>> {
        self.catalog.find(class).map_err(|error| self.refusal.set(Some(error))).ok()
    }
}
