//! The natives with which scripts ask about objects, classes and enums.

use quern_text::{Ident, known};

use super::Table;
use crate::config::find_class;
use crate::memory::Instance;
use crate::{Concern, Native, NativeCall, Object, Outcome, Vm};

pub const OBJECT: Table = natives! {
    "IsA" => Native::new(|call| {
        let wanted: Ident = call.get(0)?;
        call.give(call.instance().class().lineage().any(|class| class.name().name.name == wanted.name))
    }),
    "ClassIsChildOf" => Native::new(|call| {
        let classes = call.get::<Option<Object>>(0)?.zip(call.get::<Option<Object>>(1)?);
        call.give(classes.is_some_and(|(class, ancestor)| call.vm.extends(class, ancestor)))
    }),
    "IsPendingKill" => Native::new(|call| call.give(call.vm.is_destroyed(call.this()))),
    "PathName" => Native::new(|call| {
        let path = call.get::<Option<Object>>(0)?.map(|object| call.vm.path_name(object));
        call.give(path.transpose()?.unwrap_or_else(|| "None".to_owned()))
    }),
    "GetEnum" => Native::new(|call| {
        let index = usize::try_from(call.get::<i32>(1)?).unwrap_or(usize::MAX);
        let value = enum_values(call)?.get(index).copied();
        call.give(value.unwrap_or(known::NONE.known()))
    }),
    "EnumFromString" => Native::new(|call| {
        let wanted: Ident = call.get(1)?;
        let index = enum_values(call)?.iter().position(|value| value.name == wanted.name);
        call.give(index.map_or(-1, |index| index as i32))
    }),
    "FindObject" => Native::new(|call| find_object(call).and_then(|found| call.give(found))),
    "DynamicLoadObject" => Native::new(|call| {
        let found = find_object(call)?;
        if found.is_none() && !call.get::<bool>(2)? {
            let path: String = call.get(0)?;
            call.vm.warn_of(Concern::FailedLoad, format!("Failed to load '{path}'"));
        }
        call.give(found)
    }),
};

fn enum_values(call: &mut NativeCall) -> Outcome<Vec<Ident>> {
    let enumeration: Option<Object> = call.get(0)?;
    Ok(enumeration.and_then(|object| call.vm.enum_values(object)).unwrap_or_default())
}

/// Finds the class or the live object at the path that the call names. There are no content
/// packages to load from.
fn find_object(call: &mut NativeCall) -> Outcome<Option<Object>> {
    let (path, kind): (String, Option<Object>) = (call.get(0)?, call.get(1)?);
    // The path may be written as a literal: Class'Package.Name'.
    let path = path.split('\'').nth(1).unwrap_or(&path);
    let vm = &mut *call.vm;
    let fits = |vm: &Vm, object| kind.is_none_or(|kind| vm.is_a(object, kind));
    if let Some(name) = find_class(&**vm.source(), path) {
        let class = vm.class(&name.to_string())?;
        if fits(vm, class) {
            return Ok(Some(class));
        }
    }
    let name = Ident::new(path.rsplit(['.', ':']).next().unwrap_or(path));
    let is_wanted = |object: &Instance| {
        fits(vm, object.handle())
            && object.is_named(name)
            && vm.path_name(object.handle()).is_ok_and(|it| it.eq_ignore_ascii_case(path))
    };
    let found = vm.heap.living().filter(is_wanted).min_by_key(|object| object.serial);
    vm.world.has_seen_the_past |= found.is_some_and(|object| vm.is_inherited(object));
    Ok(found.map(Instance::handle))
}
