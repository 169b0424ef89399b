//! Links classes: their ancestry, the offsets of their variables, and the objects that represent
//! them.

use std::cell::{Cell, OnceCell, RefCell};
use std::mem::offset_of;
use std::sync::Arc;

use quern_bytecode::{ClassDecl, ClassFlags, ClassRef, Element, FieldDecl, Type};
use quern_text::{Ident, Name, known};

use super::{Function, Table};
use crate::memory::object::IS_CLASS;
use crate::memory::{Header, Instance, Kind, Member, Parts, Pool, Ptr, Ref};
use crate::{Field, Outcome, Vm};

const MAX_DEPTH: usize = 512;

pub struct Class {
    pub declaration: Arc<ClassDecl>,
    /// The class's ancestors, with `Object` first and the parent last.
    pub ancestors: Vec<Ref<Class>>,
    pub is_interface: bool,
    /// Every interface that the class implements, including inherited ones and the interfaces that
    /// those extend.
    interfaces: Vec<ClassRef>,
    /// The flags of the class and of all its ancestors, combined.
    pub inherited_flags: ClassFlags,
    /// The variables that the class itself declares, in the order of their declarations.
    pub fields: Vec<Member>,
    pub first_field: u32,
    /// The size of an instance, a multiple of 8.
    pub size: u32,
    pub parts: Parts,
    /// The class's own functions, and then those of its states. Each has a slot in every function
    /// table, in this order.
    pub functions: Vec<OnceCell<Ref<Function>>>,
    pub first_slot: u32,
    pub state_code: Vec<OnceCell<Ref<Function>>>,
    /// The function table for objects that are in no state. Like `object`, it is set before the
    /// linker returns the class.
    pub table: Cell<Option<Ref<Table>>>,
    pub state_tables: RefCell<Vec<(Name, Option<Ref<Table>>)>>,
    pub object: Cell<Option<Instance>>,
    /// The default object, once a script has needed it since the VM last started.
    pub defaults: Cell<Option<Instance>>,
    pub built_defaults: Cell<Option<Instance>>,
    /// What is wrong with the class's settings. Each start of the VM warns of it at the first use.
    pub complaints: OnceCell<Vec<String>>,
    /// The default object, set once it is known that a plain copy of it is a finished instance.
    /// `new` then takes a fast path.
    pub plain_template: Cell<Option<Instance>>,
    pub subobjects: RefCell<Vec<(Name, Instance)>>,
    /// The content that the class's own defaults name.
    pub content: RefCell<Vec<Instance>>,
    pub created: Cell<u32>,
    pub pool: Pool,
}

/// The classes `Core.Class` and `Core.Package`, without which no class can have its own object.
#[derive(Clone, Copy)]
pub(super) struct Core {
    class: Ref<Class>,
    package: Ref<Class>,
}

impl Class {
    #[inline(always)]
    pub fn table(&self) -> Ref<Table> {
        self.table.get().expect("a class has a table")
    }

    #[inline(always)]
    pub fn object(&self) -> Instance {
        self.object.get().expect("a class has an object")
    }

    pub fn name(&self) -> ClassRef {
        self.declaration.name
    }

    pub fn parent(&self) -> Option<Ref<Class>> {
        self.ancestors.last().copied()
    }
}

impl Ref<Class> {
    /// Yields this class, and then its ancestors up to `Object`.
    pub fn lineage(self) -> impl Iterator<Item = Ref<Class>> {
        std::iter::successors(Some(self), |class| class.parent())
    }

    #[inline]
    pub fn extends(self, ancestor: Ref<Class>) -> bool {
        self == ancestor || self.ancestors.get(ancestor.ancestors.len()) == Some(&ancestor)
    }

    /// Whether this class extends `other`, or implements it if `other` is an interface.
    #[inline]
    pub fn fits(self, other: Ref<Class>) -> bool {
        self.extends(other) || other.is_interface && self.interfaces.contains(&other.name())
    }

    pub fn fits_name(self, other: ClassRef) -> bool {
        self.lineage().any(|class| class.name() == other) || self.interfaces.contains(&other)
    }

    /// Finds a variable by name. If several ancestors declare the name, the most derived one wins.
    pub fn variable(self, name: Name) -> Option<(Field, Member)> {
        self.lineage().find_map(|class| {
            let index = class.fields.iter().position(|field| field.name.name == name)?;
            Some((Field(class.first_field + index as u32), class.fields[index]))
        })
    }
}

impl Instance {
    /// Whether a variable of this kind may hold this object.
    pub fn suits(self, kind: &Kind) -> bool {
        match *kind {
            Kind::Object(class) => self.class().fits_name(class),
            Kind::Class(class) => {
                self.as_class().is_some_and(|it| it.lineage().any(|it| it.name() == class))
            }
            _ => false,
        }
    }
}

impl Vm {
    pub(crate) fn link_class(&mut self, name: ClassRef) -> Outcome<Ref<Class>> {
        let class = self.lay_out_class(name, 0)?;
        if class.object.get().is_none() {
            let core = self.core()?;
            core.class.lineage().chain(core.package.lineage()).for_each(|it| self.reify(it, core));
            self.reify(class, core);
            self.keep_pristine();
        }
        Ok(class)
    }

    fn core(&mut self) -> Outcome<Core> {
        if let Some(core) = self.program.core {
            return Ok(core);
        }
        let class = self.lay_out_class(ClassRef::CLASS, 0)?;
        let package = self.lay_out_class(ClassRef::core(known::PACKAGE), 0)?;
        Ok(*self.program.core.insert(Core { class, package }))
    }

    /// Makes the objects that represent a class and its ancestors to scripts.
    fn reify(&mut self, class: Ref<Class>, core: Core) {
        for class in class.lineage().take_while(|class| class.object.get().is_none()) {
            let object = self.permanent_blank(core.class, class.name().name);
            object.set_flag(IS_CLASS);
            object.extra.set(Ptr::to(&*class));
            class.object.set(Some(object));
            object.class.set(core.class.object.get());
            object.outer.set(Some(self.package_of(class.name().package, core)));
        }
    }

    pub(crate) fn package(&mut self, name: Ident) -> Outcome<Instance> {
        self.link_class(ClassRef::OBJECT)?;
        let core = self.core()?;
        Ok(self.package_of(name, core))
    }

    fn package_of(&mut self, name: Ident, core: Core) -> Instance {
        let known = self.program.packages.get(&name.name).copied();
        let package = known.unwrap_or_else(|| self.permanent_blank(core.package, name));
        // The first package is made before the class `Package` has an object, so this field is set
        // again each time.
        package.class.set(core.package.object.get());
        self.program.packages.insert(name.name, package);
        package
    }

    pub(super) fn permanent_blank(&mut self, class: Ref<Class>, name: Ident) -> Instance {
        let object = self.heap.blank(class);
        object.name.set(name);
        self.program.permanent.push(object);
        object
    }

    fn lay_out_class(&mut self, name: ClassRef, depth: usize) -> Outcome<Ref<Class>> {
        if let Some(&class) = self.program.classes_by_name.get(&name) {
            return Ok(class);
        }
        let declaration = self.declared(name)?;
        if depth > MAX_DEPTH || declaration.parent.is_none() != (name == ClassRef::OBJECT) {
            return Err(self.link_fault(format!("class {name} does not descend from Object")));
        }
        let parent = declaration.parent.map(|it| self.lay_out_class(it, depth + 1)).transpose()?;
        let is_interface = declaration.flags.contains(ClassFlags::INTERFACE)
            || name == ClassRef::INTERFACE
            || parent.is_some_and(|parent| parent.is_interface);
        // Any object may implement an interface, so an interface must not bring variables that code
        // could then access in that object.
        let promises_variables = is_interface
            && (parent.is_some_and(|it| !it.is_interface && it.name() != ClassRef::OBJECT)
                || !declaration.flags.contains(ClassFlags::INTERFACE)
                    && !declaration.fields.is_empty());
        if promises_variables || parent.is_some_and(|it| it.ancestors.len() >= MAX_DEPTH) {
            return Err(self.link_fault(format!("{name} cannot extend its parent")));
        }
        let mut end = parent.map_or(size_of::<Header>() as u32, |parent| parent.size);
        let mut parts = parent.map(|parent| parent.parts.clone()).unwrap_or_default();
        let mut fields = Vec::with_capacity(declaration.fields.len());
        for field in &declaration.fields {
            if let Some(offset) = header_offset(field).filter(|_| parent.is_none()) {
                fields.push(Member { offset, ..self.member_after(&mut 0, field)? });
                continue;
            }
            let member = self.member_after(&mut end, field)?;
            parts.include(&member.layout.parts, member.offset);
            fields.push(member);
        }
        let in_states = declaration.states.iter().map(|state| state.functions.len()).sum::<usize>();
        let class = Class {
            ancestors: parent.map_or(Vec::new(), |it| [&it.ancestors[..], &[it]].concat()),
            is_interface,
            interfaces: self.interfaces_of(&declaration, parent)?,
            inherited_flags: parent
                .map_or(declaration.flags, |it| it.inherited_flags | declaration.flags),
            fields,
            first_field: self.program.fields.len() as u32,
            size: end.next_multiple_of(8),
            parts,
            functions: vec![OnceCell::new(); declaration.functions.len() + in_states],
            first_slot: parent.map_or(0, |it| it.first_slot + it.functions.len() as u32),
            state_code: vec![OnceCell::new(); declaration.states.len()],
            table: Cell::new(None),
            state_tables: RefCell::default(),
            object: Cell::new(None),
            defaults: Cell::new(None),
            built_defaults: Cell::new(None),
            complaints: OnceCell::new(),
            plain_template: Cell::new(None),
            subobjects: RefCell::default(),
            content: RefCell::default(),
            created: Cell::new(0),
            pool: Pool::default(),
            declaration,
        };
        let class = self.arena.keep(class);
        class.table.set(Some(self.new_table(class, Vec::new())));
        self.program.fields.extend((0..class.fields.len()).map(|index| (class, index)));
        self.program.classes.push(class);
        self.program.classes_by_name.insert(name, class);
        Ok(class)
    }

    fn interfaces_of(
        &self,
        class: &ClassDecl,
        parent: Option<Ref<Class>>,
    ) -> Outcome<Vec<ClassRef>> {
        let mut all = parent.map(|parent| parent.interfaces.clone()).unwrap_or_default();
        for &listed in &class.interfaces {
            let mut next = Some(listed);
            while let Some(name) = next.filter(|it| *it != ClassRef::OBJECT && !all.contains(it)) {
                let interface = self.declared(name)?;
                if !interface.flags.contains(ClassFlags::INTERFACE) && name != ClassRef::INTERFACE {
                    return Err(self.link_fault(format!("{name} is no interface")));
                }
                all.push(name);
                next = interface.parent;
            }
        }
        Ok(all)
    }
}

/// Returns the offset in the header of `Outer`, `Class` or `Name`, which are the variables of
/// `Object` that the header stores.
fn header_offset(field: &FieldDecl) -> Option<u32> {
    let any_class = Type::single(Element::Class(ClassRef::OBJECT));
    let offset = match field.name.name {
        known::OUTER if field.ty == Type::OBJECT => offset_of!(Header, outer),
        known::CLASS if field.ty == any_class => offset_of!(Header, class),
        known::NAME if field.ty == Type::NAME => offset_of!(Header, name),
        _ => return None,
    };
    Some(offset as u32)
}
