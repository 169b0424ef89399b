//! Creates objects, and gives each its own copies of its template's subobjects.

use quern_bytecode::{ClassFlags, ClassRef, Element, FieldFlags};
use quern_text::{Ident, known};
use rustc_hash::FxHashMap;

use super::Class;
use crate::memory::layout::Delegate;
use crate::memory::{self, Array, Header, Instance, Kind, Layout, Member, Ptr, Ref, deeper};
use crate::{Outcome, Vm, world};

impl Vm {
    /// The fast path of `new`, which only copies the defaults. Returns `None` if there is more to
    /// do.
    #[inline(always)]
    pub(crate) fn create_plain(
        &mut self,
        class: Ref<Class>,
        outer: Option<Instance>,
    ) -> Option<Instance> {
        #[inline(never)]
        extern "C" fn of_any_size(
            vm: &mut Vm,
            template: Instance,
            outer: Option<Instance>,
        ) -> Option<Instance> {
            let has_room = memory::in_use() < vm.heap.threshold;
            has_room.then(|| vm.heap.copy(template, outer, template.class().next_number()))
        }
        let (template, outer) = (class.plain_template.get()?, outer.or(self.transient));
        match self.heap.copy_small(class, template, outer, class.created.get()) {
            Some(object) => Some(object).inspect(|_| _ = class.next_number()),
            None => of_any_size(self, template, outer),
        }
    }

    /// Creates an object. This may collect garbage, so the arguments must be rooted.
    pub(crate) fn instantiate(
        &mut self,
        class: Ref<Class>,
        outer: Option<Instance>,
        name: Option<Ident>,
        template: Option<Instance>,
    ) -> Outcome<Instance> {
        if memory::in_use() + class.size as usize >= self.heap.threshold
            || self.options.collect_always
        {
            self.collect();
            self.check_memory(class.size as usize)?;
        }
        self.pace()?;
        let defaults = self.default_object(class)?;
        if self.transient.is_none() {
            self.transient = Some(self.package(Ident::new("Transient"))?);
        }
        let object = self.heap.copy(defaults, outer.or(self.transient), class.next_number());
        if let Some(name) = name {
            object.name.set(name);
        }
        let mut is_plain = !Copies::new(defaults, object, CopyFor::Instance).finish(self)?;
        if let Some(template) = template.filter(|it| class.extends(it.class())) {
            object.assign_from(template);
            Copies::new(template, object, CopyFor::Instance).finish(self)?;
        }
        let per_object = ClassFlags::PER_OBJECT_CONFIG | ClassFlags::PER_OBJECT_LOCALIZED;
        if class.inherited_flags.intersects(per_object) {
            is_plain = false;
            self.building(|vm| world::configure_object(vm, object.handle()))?;
        }
        if self.observation.is_active() {
            self.held.push(object);
            self.notify(|observer, vm| observer.created(vm, object.handle()))?;
            self.held.pop();
        } else if is_plain && self.program.building == 0 && !self.options.collect_always {
            class.plain_template.set(Some(defaults).filter(|_| class.can_be_created()));
        }
        Ok(object)
    }
}

impl Class {
    #[inline(always)]
    fn next_number(&self) -> u32 {
        self.created.replace(self.created.get().wrapping_add(1))
    }

    pub fn can_be_created(&self) -> bool {
        !self.is_interface && !self.declaration.flags.contains(ClassFlags::ABSTRACT)
    }
}

impl Instance {
    /// Yields all of the object's variables except those that the header stores.
    fn variables(self) -> impl Iterator<Item = Member> {
        let all = self
            .class()
            .lineage()
            .flat_map(|class| (0..class.fields.len()).map(move |index| class.fields[index]));
        all.filter(|field| field.offset as usize >= size_of::<Header>())
    }

    /// Copies the variables of `source` into this object, whose class must be or extend the class
    /// of `source`.
    pub(super) fn assign_from(self, source: Instance) {
        assert!(self.class().extends(source.class()));
        for Member { offset, layout, .. } in source.variables() {
            // SAFETY: both objects have the variable.
            unsafe { layout.assign(self.start().at(offset), source.start().at(offset)) };
        }
    }

    pub(super) fn replace_references(self, old: Instance, new: Instance, ceiling: usize) {
        self.map_references(ceiling, &mut |object, _| (object == old).then_some(new));
    }

    /// Passes each object that the variables refer to through `map`, and stores any replacement.
    /// That copies shared arrays, so it stops once the memory in use has passed `ceiling`.
    fn map_references(self, ceiling: usize, map: &mut Mapping) {
        for field in self.variables() {
            // SAFETY: the object has the variable.
            unsafe {
                map_value(&field.layout, self.start().at(field.offset), field.flags, ceiling, map)
            };
        }
    }
}

type Mapping<'a> = dyn FnMut(Instance, Holder) -> Option<Instance> + 'a;

#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Variable,
    InstancedVariable,
    Delegate,
}

unsafe fn map_value(
    layout: &Layout,
    value: Ptr,
    flags: FieldFlags,
    ceiling: usize,
    map: &mut Mapping,
) {
    // SAFETY: `value` holds a value of `layout`, and a replacement is stored only if it suits that.
    unsafe {
        let may_hold_objects = matches!(
            layout.ty.element,
            Element::Object(_) | Element::Delegate(_) | Element::Struct(_)
        );
        if layout.parts.is_empty() || !may_hold_objects {
            return;
        }
        match &layout.kind {
            kind @ Kind::Object(_) => {
                let instanced = flags.contains(FieldFlags::INSTANCED);
                let holder = if instanced { Holder::InstancedVariable } else { Holder::Variable };
                if let Some(new) = value.get::<Option<Instance>>().and_then(|old| map(old, holder))
                {
                    value.set(Some(new).filter(|new| new.suits(kind)));
                }
            }
            Kind::Delegate => {
                if let Delegate { object: Some(old), function: Some(function) } = value.get()
                    && let Some(new) = map(old, Holder::Delegate)
                    && new.class().extends(function.class)
                    && old.as_class().is_none()
                {
                    value.set(new);
                }
            }
            Kind::Struct(members) => {
                for member in members {
                    map_value(
                        &member.layout,
                        value.at(member.offset),
                        flags | member.flags,
                        ceiling,
                        map,
                    );
                }
            }
            &Kind::Fixed(element, length) => {
                (0..length).for_each(|n| {
                    map_value(&element, value.at(n * element.size), flags, ceiling, map)
                });
            }
            _ => {
                let array = value.edit::<Array>();
                let Some(element) = array.storage().map(|it| it.buffer().element) else { return };
                if element.parts.objects.len() + element.parts.arrays.len() > 0
                    && memory::in_use() <= ceiling
                {
                    array.reserve(element, array.length);
                    let each =
                        |n| map_value(&element, array.element(&element, n), flags, ceiling, map);
                    deeper(|| (0..array.length).for_each(each));
                }
            }
        }
    }
}

/// What a template is copied for, which decides how many of its subobjects are copied too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CopyFor {
    /// The defaults of a subclass get a copy of every subobject.
    Subclass,
    /// An instance gets copies only of instanced subobjects and components.
    Instance,
}

/// Copies the objects that lie inside a template, for an object that was made from that template.
pub(super) struct Copies {
    template: Instance,
    made: FxHashMap<Instance, Instance>,
    /// Copies whose variables still refer to the originals.
    unfinished: Vec<Instance>,
    purpose: CopyFor,
}

impl Copies {
    pub fn new(template: Instance, object: Instance, purpose: CopyFor) -> Copies {
        let made = FxHashMap::from_iter([(template, object)]);
        Copies { template, made, unfinished: vec![object], purpose }
    }

    pub fn of(&mut self, vm: &mut Vm, original: Instance) -> Instance {
        if let Some(&copy) = self.made.get(&original) {
            return copy;
        }
        let outer = original.outers().find_map(|outer| self.made.get(&outer).copied());
        // What is made for defaults takes no number, or the names of instances would depend on which
        // defaults have been built.
        let copy = if !vm.program.pristine.unfinished.is_empty() {
            let copy = vm.heap.copy(vm.program.pristine.of(original), outer, original.number);
            vm.program.permanent.push(copy);
            copy
        } else {
            vm.heap.copy(original, outer, original.class().next_number())
        };
        if self.purpose == CopyFor::Subclass {
            copy.name.set(vm.program.pristine.of(original).name.get());
        }
        self.made.insert(original, copy);
        self.unfinished.push(copy);
        copy
    }

    /// Points all references in the new objects at the copies. Returns whether any reference had to
    /// change.
    pub fn finish(mut self, vm: &mut Vm) -> Outcome<bool> {
        let mut changed = false;
        while let Some(object) = self.unfinished.pop() {
            object.map_references(vm.memory_ceiling, &mut |held, holder| {
                let new = self.replacement(vm, held, holder);
                changed |= new.is_some();
                new
            });
            vm.check_memory(0)?;
        }
        Ok(changed)
    }

    fn replacement(&mut self, vm: &mut Vm, held: Instance, holder: Holder) -> Option<Instance> {
        if held == self.template {
            return (holder == Holder::Delegate).then(|| self.made[&held]);
        }
        let is_inside = held.as_class().is_none() && held.outers().any(|it| it == self.template);
        let is_copied = is_inside
            && (self.purpose == CopyFor::Subclass
                || holder == Holder::InstancedVariable
                || self.made.contains_key(&held)
                || held.class().fits_name(ClassRef::core(known::COMPONENT)));
        is_copied.then(|| self.of(vm, held))
    }
}
