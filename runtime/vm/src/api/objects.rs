//! Classes, objects and their variables.

use std::sync::Arc;

use quern_bytecode::{ClassDecl, Edit};
use quern_text::{Ident, Name, known};

use super::data::Transfer;
use crate::link::Class;
use crate::memory::layout::Loose;
use crate::memory::object::IS_DESTROYED;
use crate::memory::{Header, Instance, Kind, Layout, Ptr, Ref};
use crate::{Data, FaultKind, Outcome, Vm};

/// A handle to an object or a class of one [`Vm`]. The handle does not keep the object alive: see
/// [`Vm::scope`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub(crate) index: u32,
    pub(crate) serial: u32,
}

/// A handle to a variable of a class. Looking it up once makes each later access quick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field(pub(crate) u32);

impl Vm {
    /// Loads a class by `Package.Class`, or by its name alone.
    pub fn class(&mut self, path: &str) -> Outcome<Object> {
        let (package, name) =
            path.rsplit_once('.').map_or((None, path), |(it, name)| (Some(it), name));
        let found = self.catalog.source.find_class(package.map(Name::new), Name::new(name));
        let found = found
            .ok_or_else(|| self.fault(FaultKind::Usage, format!("there is no class {path}")))?;
        Ok(self.link_class(found)?.object().handle())
    }

    pub fn class_of(&self, object: Object) -> Outcome<Object> {
        Ok(self.instance(object)?.class().object().handle())
    }

    /// Returns the class that `class` extends.
    pub fn parent(&self, class: Object) -> Outcome<Option<Object>> {
        Ok(self.linked_class(class)?.parent().map(|parent| parent.object().handle()))
    }

    #[doc(hidden)]
    pub fn declaration(&self, class: Object) -> Outcome<Arc<ClassDecl>> {
        Ok(self.linked_class(class)?.declaration.clone())
    }

    /// Whether the object's class extends or implements `class`.
    pub fn is_a(&self, object: Object, class: Object) -> bool {
        let class = self.heap.find(class).and_then(Instance::as_class);
        self.heap.find(object).zip(class).is_some_and(|(object, class)| object.class().fits(class))
    }

    /// Whether `class` is, extends or implements `ancestor`.
    pub fn extends(&self, class: Object, ancestor: Object) -> bool {
        let [class, ancestor] = [class, ancestor].map(|it| self.heap.find(it)?.as_class());
        class.zip(ancestor).is_some_and(|(class, ancestor)| class.fits(ancestor))
    }

    pub fn is_class(&self, object: Object) -> bool {
        self.heap.find(object).and_then(Instance::as_class).is_some()
    }

    /// The object that holds a class's default values.
    pub fn defaults(&mut self, class: Object) -> Outcome<Object> {
        Ok(self.default_object(self.linked_class(class)?)?.handle())
    }

    /// Lists the values of an enum, given the object that the literal `enum'E'` evaluates to.
    pub fn enum_values(&self, enumeration: Object) -> Option<Vec<Ident>> {
        let object = self
            .heap
            .find(enumeration)
            .filter(|it| it.class().name().simple_name() == known::ENUM)?;
        let owner = object.outer.get()?.as_class()?;
        Some(owner.declaration.enumeration(object.name.get().name)?.values.clone())
    }

    /// Creates an object, as `new` does, and holds it for the present [`Vm::scope`].
    pub fn create(&mut self, class: Object) -> Outcome<Object> {
        self.create_with(class, None, None, None)
    }

    /// Like [`Vm::create`], with the other operands of `new`.
    pub fn create_with(
        &mut self,
        class: Object,
        outer: Option<Object>,
        name: Option<Ident>,
        template: Option<Object>,
    ) -> Outcome<Object> {
        let class = self.linked_class(class)?;
        if !class.can_be_created() {
            return Err(self.fault(FaultKind::Usage, format!("class {} is abstract", class.name())));
        }
        let [outer, template] =
            [outer, template].map(|it| it.map(|it| self.instance(it)).transpose());
        let (outer, template) = (outer?, template?);
        let object = self.scope(|vm| {
            vm.held.extend(outer.into_iter().chain(template));
            vm.instantiate(class, outer, name, template)
        })?;
        self.held.push(object);
        Ok(object.handle())
    }

    /// Runs `work`, and then lets the collector free the objects that it created or got as results
    /// of calls.
    ///
    /// Each call of a native has a scope of its own. Objects that are obtained outside any scope
    /// last as long as the VM.
    pub fn scope<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        let held = self.held.len();
        let result = work(self);
        self.held.truncate(held);
        result
    }

    /// Keeps an object alive for the present [`Vm::scope`].
    pub fn hold(&mut self, object: Object) {
        self.held.extend(self.heap.find(object));
    }

    pub fn name(&self, object: Object) -> Outcome<Ident> {
        Ok(self.instance(object)?.ident())
    }

    pub fn outer(&self, object: Object) -> Outcome<Option<Object>> {
        Ok(self.instance(object)?.outer.get().map(Instance::handle))
    }

    /// Returns the names of an object's outers and its own name, joined by dots.
    pub fn path_name(&self, object: Object) -> Outcome<String> {
        let object = self.instance(object)?;
        Ok(object.outers().fold(object.label(), |path, outer| format!("{}.{path}", outer.label())))
    }

    /// Every object that has not been collected, oldest first.
    pub fn objects(&self) -> Vec<Object> {
        let mut objects: Vec<Object> = self.heap.living().map(Instance::handle).collect();
        objects.sort_unstable_by_key(|object| object.serial);
        objects
    }

    /// Returns the stand-in object for the content at a path, since quern loads no real content.
    pub fn content(&mut self, class: Object, path: Ident) -> Outcome<Object> {
        let class = self.linked_class(class)?;
        Ok(self.building(|vm| vm.content_object(class, path))?.handle())
    }

    /// Marks an object as destroyed, so that its state code no longer runs and iterators skip it.
    #[doc(hidden)]
    pub fn set_destroyed(&mut self, object: Object) {
        self.heap.find(object).into_iter().for_each(|object| object.set_flag(IS_DESTROYED));
    }

    /// Whether an object has been destroyed or collected.
    pub fn is_destroyed(&self, object: Object) -> bool {
        self.heap.find(object).is_none_or(|object| object.has(IS_DESTROYED))
    }

    /// Finds the variable of this name that a class declares or inherits.
    pub fn field(&self, class: Object, name: &str) -> Outcome<Field> {
        self.find_field(self.linked_class(class)?, name)
    }

    #[inline]
    pub fn get<T: Data>(&self, object: Object, field: Field) -> Outcome<T> {
        let (layout, address) = self.variable(object, field)?;
        // SAFETY: the variable has this layout.
        unsafe { T::read(self, layout, address) }
    }

    #[inline]
    pub fn set(&mut self, object: Object, field: Field, value: impl Data) -> Outcome {
        // SAFETY: the variable has this layout.
        self.change(object, field, |vm, layout, address| unsafe {
            value.write(vm, layout, address)
        })
    }

    pub fn get_named<T: Data>(&self, object: Object, name: &str) -> Outcome<T> {
        self.get(object, self.find_field(self.instance(object)?.class(), name)?)
    }

    pub fn set_named(&mut self, object: Object, name: &str, value: impl Data) -> Outcome {
        self.set(object, self.find_field(self.instance(object)?.class(), name)?, value)
    }

    /// Returns a variable's value as text. Enums show by name, and structs and arrays as in default
    /// properties.
    pub fn show(&self, object: Object, field: Field) -> Outcome<String> {
        let (layout, address) = self.variable(object, field)?;
        // SAFETY: the variable has this layout.
        Ok(unsafe { self.spell(&layout, address) })
    }

    /// Appends to a dynamic array of objects, and gives the item's index.
    pub(crate) fn add_item(&mut self, object: Object, field: Field, item: Object) -> Outcome<u32> {
        let mut index = 0;
        // SAFETY: `with_item` gives an array and a value of its element.
        self.with_item(object, field, item, |vm, array, element, item| unsafe {
            index = array.length;
            vm.insert_item(array, element, index, item)
        })?;
        Ok(index)
    }

    /// Removes `item` from a dynamic array of objects, if it is at `index`. The last element moves
    /// into the gap, and is returned.
    pub(crate) fn swap_remove_item(
        &mut self,
        object: Object,
        field: Field,
        item: Object,
        index: u32,
    ) -> Outcome<Option<Object>> {
        let mut moved = None;
        // SAFETY: `with_item` gives an array whose elements are objects, and both indices are in it.
        self.with_item(object, field, item, |vm, array, element, item| unsafe {
            if index < array.length && element.equal(array.element(&element, index), item) {
                vm.make_room(array, element, array.length.into())?;
                let last: Option<Instance> = array.element(&element, array.length - 1).get();
                array.element(&element, index).set(last);
                array.remove(array.length - 1, 1);
                moved = last.map(Instance::handle);
            }
            Ok(())
        })?;
        Ok(moved)
    }

    fn with_item(
        &mut self,
        object: Object,
        field: Field,
        item: Object,
        work: impl FnOnce(&mut Vm, &mut crate::memory::Array, Ref<Layout>, Ptr) -> Outcome,
    ) -> Outcome {
        self.change(object, field, |vm, layout, address| {
            if !matches!(layout.kind, Kind::Array) {
                return Err(vm.mismatch("a dynamic array", &layout));
            }
            let element = vm.element_layout(layout.ty)?;
            let mut value = Loose::zero(&element);
            // SAFETY: the value has the element's layout, and the variable is an array.
            unsafe {
                item.write(vm, element, value.address())?;
                work(vm, address.edit(), element, value.address())
            }
        })
    }

    /// Changes an object as default properties would.
    #[doc(hidden)]
    pub fn apply(&mut self, object: Object, edits: &[Edit]) -> Outcome {
        let object = self.instance(object)?;
        // The edits may add subobjects or delegates, so new objects can no longer be plain copies
        // of the defaults.
        object.class().plain_template.set(None);
        self.building(|vm| vm.edit_object(object, edits, object.class()))
    }

    #[inline]
    fn change(
        &mut self,
        object: Object,
        field: Field,
        write: impl FnOnce(&mut Vm, Ref<Layout>, Ptr) -> Outcome,
    ) -> Outcome {
        let (layout, address) = self.variable(object, field)?;
        if !self.observation.is_active() {
            return write(self, layout, address);
        }
        let before = self.value_if_watched(Some(object), field);
        write(self, layout, address)?;
        self.report_write(before)
    }

    #[inline]
    fn variable(&self, object: Object, field: Field) -> Outcome<(Ref<Layout>, Ptr)> {
        let object = self.instance(object)?;
        let owned =
            self.program.fields.get(field.0 as usize).filter(|it| object.class().extends(it.0));
        let Some(&(class, index)) = owned else {
            return Err(
                self.fault(FaultKind::Usage, format!("{} has no such variable", object.label()))
            );
        };
        let member = class.fields[index];
        if member.offset as usize == std::mem::offset_of!(Header, name) {
            object.ident();
        }
        Ok((member.layout, object.start().at(member.offset)))
    }

    fn find_field(&self, class: Ref<Class>, name: &str) -> Outcome<Field> {
        let missing =
            || self.fault(FaultKind::Usage, format!("{} has no variable {name}", class.name()));
        class.variable(Name::new(name)).map(|found| found.0).ok_or_else(missing)
    }

    #[inline]
    pub(crate) fn instance(&self, object: Object) -> Outcome<Instance> {
        self.heap
            .find(object)
            .ok_or_else(|| self.fault(FaultKind::Usage, "the object has been collected"))
    }

    pub(crate) fn linked_class(&self, class: Object) -> Outcome<Ref<Class>> {
        let object = self.instance(class)?;
        object
            .as_class()
            .ok_or_else(|| self.fault(FaultKind::Usage, format!("{} is no class", object.label())))
    }

    /// Runs `work` on an object, and keeps the object from being collected meanwhile.
    pub(crate) fn holding<T>(
        &mut self,
        object: Object,
        work: impl FnOnce(&mut Vm, Instance) -> Outcome<T>,
    ) -> Outcome<T> {
        let object = self.instance(object)?;
        self.scope(|vm| {
            vm.held.push(object);
            work(vm, object)
        })
    }
}
