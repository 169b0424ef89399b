//! The object on which a command calls a function.

use std::sync::Arc;

use quern_bytecode::{ClassDecl, ClassRef, CodeSource, FunctionDecl, ParamFlags};
use quern_text::Name;
use quern_vm::{FaultKind, Object, Outcome, Vm};

/// Deeper than any class that the VM links. Declarations may hold cycles.
const MAX_ANCESTORS: usize = 1024;

/// A class and then its ancestors, as far as they compile.
pub fn lineage(source: &dyn CodeSource, class: ClassRef) -> impl Iterator<Item = Arc<ClassDecl>> {
    std::iter::successors(source.class(class).ok(), |class| source.class(class.parent?).ok())
        .take(MAX_ANCESTORS)
}

/// Whether a class is, or descends from, `Package.Class`.
pub fn descends(source: &dyn CodeSource, class: ClassRef, package: &str, name: &str) -> bool {
    let wanted = (Name::new(package), Name::new(name));
    lineage(source, class).any(|class| (class.name.package.name, class.name.name.name) == wanted)
}

pub fn needs_arguments(function: &FunctionDecl) -> bool {
    function.params.iter().any(|param| !param.flags.contains(ParamFlags::OPTIONAL))
}

/// A plain object is made with `new`, an actor is spawned, and a `GameInfo` becomes the game.
pub fn instantiate(vm: &mut Vm, name: ClassRef, options: &str) -> Outcome<Object> {
    let (class, source) = (vm.class(&name.to_string())?, vm.source().clone());
    if descends(&*source, name, "Engine", "GameInfo") {
        vm.begin_play(class, options)
    } else if descends(&*source, name, "Engine", "Actor") {
        let message = format!("{name} was not spawned, or was destroyed as it began play");
        vm.spawn(class)?.ok_or_else(|| vm.fault(FaultKind::Usage, message))
    } else {
        vm.create(class)
    }
}
