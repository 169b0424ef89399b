//! Classes by name, and how they descend from one another. Only headers are parsed here.

use quern_text::{Ident, Name, known};

use crate::db::{Db, project};
use crate::frozen::{Shortcuts, firewall};
use crate::inputs::{Class, Package};
use crate::items::{ClassFlags, Path, header};
use crate::limits;

/// The classes that the language itself refers to. The loader sees to it that they exist.
#[derive(Clone, Copy, PartialEq)]
pub struct Core {
    pub object: Class,
    pub interface: Class,
    pub class: Class,
    pub enumeration: Class,
}

#[derive(PartialEq)]
pub struct Lineage {
    /// The class, then its ancestors. `Object` is last even if the line to it is broken.
    pub classes: Vec<Class>,
    /// The class of `Outer`, whose members are in scope too.
    pub within: Option<Class>,
    pub is_interface: bool,
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// The class is its own ancestor.
    Cycle,
    TooDeep,
    /// The class or one of its ancestors has no parent that can be used.
    Unrooted,
}

#[salsa::tracked(returns(copy))]
fn core_classes(db: &dyn Db, project: crate::inputs::Project) -> Core {
    let find = |name: Name| {
        qualified_class(db, known::CORE, name)
            .or_else(|| Some(project.classes(db).get(&name)?.first()?.1))
            .expect("the loader adds the engine's classes of Core")
    };
    let [object, interface, class, enumeration] =
        [known::OBJECT, known::INTERFACE, known::CLASS, known::ENUM].map(find);
    Core { object, interface, class, enumeration }
}

pub fn core(db: &dyn Db) -> Core {
    Shortcuts::core(db, || core_classes(db, project(db)))
}

firewall! {
    /// The class of this name in `package`, or else in the latest package before it.
    pub fn find_class(db, package: Package, name: Name) -> Option<Class> {
        let namesakes = project(db).classes(db).get(&name)?;
        let rank = package.rank(db) as u32;
        namesakes.iter().rfind(|(of, _)| *of <= rank).map(|&(_, class)| class)
    }
}

firewall! {
    /// The class that `Package.Class` names, whatever the order of packages.
    pub fn qualified_class(db, package: Name, name: Name) -> Option<Class> {
        let mut namesakes = project(db).classes(db).get(&name)?.iter().map(|&(_, class)| class);
        namesakes.rfind(|class| class.package(db).name(db).name == package)
    }
}

pub(crate) fn resolve_class(
    db: &dyn Db,
    from: Class,
    qualifier: Option<Ident>,
    name: Name,
) -> Option<Class> {
    let package = from.package(db);
    match qualifier {
        None => find_class(db, package, name),
        Some(qualifier) => qualified_class(db, qualifier.name, name)
            .filter(|class| class.package(db).rank(db) <= package.rank(db)),
    }
}

pub fn resolve_path(db: &dyn Db, from: Class, path: Path) -> Option<Class> {
    resolve_class(db, from, path.qualifier, path.ident.name)
}

/// Gives `None` for `Object`, and for a class whose header names no parent that exists.
#[salsa::tracked(returns(copy))]
pub fn parent(db: &dyn Db, class: Class) -> Option<Class> {
    let header = header(db, class).as_ref()?;
    match header.extends {
        _ if class == core(db).object => None,
        Some(path) => resolve_path(db, class, path),
        None if header.flags.contains(ClassFlags::INTERFACE) => {
            Some(core(db).interface).filter(|&root| root != class).or(Some(core(db).object))
        }
        None => None,
    }
}

pub fn lineage(db: &dyn Db, class: Class) -> &Lineage {
    #[salsa::tracked]
    fn lineage(db: &dyn Db, class: Class) -> Lineage {
        trace_lineage(db, class)
    }

    Shortcuts::read(db, class, |known| &known.lineage, lineage, trace_lineage)
}

/// This walks in a loop and does not recurse, since users can write a cycle of classes.
fn trace_lineage(db: &dyn Db, class: Class) -> Lineage {
    let object = core(db).object;
    let (mut classes, mut fault) = (vec![class], None);
    while let Some(next) = parent(db, classes[classes.len() - 1]) {
        if next == class || classes.len() == limits::INHERITANCE_DEPTH {
            fault = Some(match next {
                _ if next == class => Fault::Cycle,
                _ if classes.contains(&next) => Fault::Unrooted,
                _ => Fault::TooDeep,
            });
            classes.truncate(1);
            break;
        }
        classes.push(next);
    }
    if classes.last() != Some(&object) {
        classes.push(object);
        fault = fault.or(Some(Fault::Unrooted));
    }
    let within =
        classes.iter().find_map(|&class| Some((class, header(db, class).as_ref()?.within?)));
    let outer = within.and_then(|(class, path)| resolve_path(db, class, path));
    let fault = fault.or((within.is_some() && outer.is_none()).then_some(Fault::Unrooted));
    let is_interface = class == core(db).interface
        || header(db, class)
            .as_ref()
            .is_some_and(|header| header.flags.contains(ClassFlags::INTERFACE));
    let within = outer.filter(|&outer| outer != object);
    Lineage { classes, within, is_interface, fault }
}

/// How many steps lead from `class` up to `ancestor`.
pub fn distance(db: &dyn Db, class: Class, ancestor: Class) -> Option<usize> {
    if class == ancestor {
        return Some(0);
    }
    lineage(db, class).classes.iter().position(|&other| other == ancestor)
}

/// Whether `class` is `ancestor` or descends from it.
pub fn extends(db: &dyn Db, class: Class, ancestor: Class) -> bool {
    distance(db, class, ancestor).is_some()
}

/// Whether the class or an ancestor names the interface, or one that extends it.
pub fn implements(db: &dyn Db, class: Class, interface: Class) -> bool {
    lineage(db, class).classes.iter().any(|&class| {
        let paths = header(db, class).iter().flat_map(|header| &header.implements);
        paths
            .filter_map(|&path| resolve_path(db, class, path))
            .any(|own| extends(db, own, interface))
    })
}

/// Whether a mistake among the ancestors of either class may hide that the two are related.
pub(crate) fn is_in_doubt(db: &dyn Db, a: Class, b: Class) -> bool {
    lineage(db, a).fault.is_some() || lineage(db, b).fault.is_some()
}

/// The class, the class of its `Outer`, and so on.
pub fn enclosing(db: &dyn Db, class: Class) -> impl Iterator<Item = Class> {
    /// No game nests classes this deep. The limit ends a cycle of `within`.
    const DEPTH: usize = 8;
    let mut next = Some((class, 0));
    // `iter::successors` would read the outer class before the caller needs it.
    std::iter::from_fn(move || {
        let (inner, depth) = next.take().filter(|&(_, depth)| depth < DEPTH)?;
        let class = if depth == 0 { inner } else { lineage(db, inner).within? };
        next = Some((class, depth + 1));
        Some(class)
    })
}
