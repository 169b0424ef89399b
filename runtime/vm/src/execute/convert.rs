//! The conversions that involve strings or structs.

use glam::Vec3;
use quern_bytecode::{Element, Type};
use quern_text::number::{float_prefix, int_prefix};
use quern_text::{Ident, known};

use crate::memory::layout::{Delegate, Loose};
use crate::memory::{Instance, Kind, Layout, Ptr, Ref, Text};
use crate::natives::math::rotation;
use crate::{Outcome, Vm};

/// The longest name, as in Unreal.
const MAX_NAME_LENGTH: usize = 1023;

impl Vm {
    pub(super) unsafe fn convert(
        &mut self,
        [from, to]: [Ref<Layout>; 2],
        value: Ptr,
        result: Ptr,
    ) -> Outcome {
        let is_spatial = |layout: &Layout| layout.ty == Type::VECTOR || layout.ty == Type::ROTATOR;
        match (&from.kind, &to.kind) {
            (Kind::Int, Kind::Text) => *result.edit() = Text::from_int(value.get()),
            (Kind::Float, Kind::Text) => *result.edit() = Text::from_float(value.get()),
            (Kind::Name, Kind::Text) => *result.edit() = Text::from(value.get::<Ident>().as_str()),
            (_, Kind::Text) => *result.edit() = Text::from(&*self.spell(&from, value)),
            (Kind::Text, Kind::Name) => result.set(self.intern(value.view())?),
            (Kind::Text, _) => as_str(value.view::<Text>(), |text| parse(text, &to, result)),
            (_, Kind::Bool) => result.set(!from.equal(value, Loose::zero(&from).address())),
            _ if is_spatial(&from) && to.ty == Type::ROTATOR => {
                result.set(rotation::facing(Vec3::from_array(value.get())));
            }
            _ if is_spatial(&from) && is_spatial(&to) => {
                result.set(rotation::axes(value.get()).x_axis.to_array());
            }
            _ => {
                let mut converted = Loose::zero(&to);
                for (member, _) in to.members().iter().zip(from.members()) {
                    member
                        .layout
                        .assign(converted.address().at(member.offset), value.at(member.offset));
                }
                converted.replace(result);
            }
        }
        Ok(())
    }

    /// Turns a string into a name. Names are never freed, so each new one counts against the memory
    /// limit.
    pub(crate) fn intern(&mut self, text: &Text) -> Outcome<Ident> {
        if text.is_empty() {
            return Ok(known::NONE.known());
        }
        let name = as_str(&text[..text.len().min(MAX_NAME_LENGTH)], Ident::new);
        if self.made_names.insert(name) {
            self.memory_ceiling = self.memory_ceiling.saturating_sub(text.len() + 128);
            self.check_memory(0)?;
        }
        Ok(name)
    }

    /// Formats a value as `string(...)` does. Arrays, and structs other than vectors and rotators,
    /// look as they do in default properties.
    pub(crate) unsafe fn spell(&self, layout: &Layout, value: Ptr) -> String {
        let list = |element: &Layout, start: Ptr, count: u32| {
            let each =
                |n| crate::memory::deeper(|| self.spell(element, start.plus(element.times(n))));
            format!("({})", (0..count).map(each).collect::<Vec<_>>().join(","))
        };
        match &layout.kind {
            Kind::Bool => if value.get::<u8>() != 0 { "True" } else { "False" }.into(),
            Kind::Byte => match layout.ty.element {
                Element::Enum(name) => {
                    let class = self.declared(name.class).ok();
                    let values =
                        class.as_ref().and_then(|class| class.enumeration(name.simple_name()));
                    let name = values.and_then(|it| it.values.get(usize::from(value.get::<u8>())));
                    name.map_or_else(|| value.get::<u8>().to_string(), Ident::to_string)
                }
                _ => value.get::<u8>().to_string(),
            },
            Kind::Int => value.get::<i32>().to_string(),
            Kind::Float => Text::from_float(value.get()).to_string(),
            Kind::Name => value.get::<Ident>().to_string(),
            Kind::Text => value.view::<Text>().to_string(),
            Kind::Object(_) | Kind::Class(_) => {
                value.get::<Option<Instance>>().map_or("None".into(), Instance::label)
            }
            Kind::Delegate => match value.get() {
                Delegate { object: Some(object), function: Some(function) } => {
                    format!("{}.{}", object.label(), function.name.name)
                }
                _ => "None".into(),
            },
            _ if layout.ty == Type::VECTOR => {
                let [x, y, z] = value.get::<[f32; 3]>();
                format!("{x:.2},{y:.2},{z:.2}")
            }
            _ if layout.ty == Type::ROTATOR => {
                let [pitch, yaw, roll] = value.get::<[i32; 3]>();
                format!("{pitch},{yaw},{roll}")
            }
            Kind::Struct(members) => {
                let each = members.iter().map(|it| {
                    format!("{}={}", it.name, self.spell(&it.layout, value.at(it.offset)))
                });
                format!("({})", each.collect::<Vec<_>>().join(","))
            }
            Kind::Fixed(element, length) => list(element, value, *length),
            Kind::Array => match value.view::<crate::memory::Array>().storage() {
                Some(storage) => {
                    list(&storage.buffer().element, storage.0, storage.buffer().length)
                }
                None => "()".into(),
            },
            Kind::Opaque => String::new(),
        }
    }
}

/// Gives `read` these units as UTF-8. A short text in ASCII takes no allocation.
fn as_str<T>(units: &[u16], read: impl FnOnce(&str) -> T) -> T {
    let mut bytes = [0; 64];
    if units.len() > bytes.len() || units.iter().any(|&unit| unit > 0x7F) {
        return read(&String::from_utf16_lossy(units));
    }
    bytes.iter_mut().zip(units).for_each(|(byte, &unit)| *byte = unit as u8);
    read(str::from_utf8(&bytes[..units.len()]).expect("ASCII is UTF-8"))
}

unsafe fn parse(text: &str, layout: &Layout, to: Ptr) {
    let int = |text: &str| int_prefix(text).map_or(0, |found| found.0);
    let float = |text: &str| float_prefix(text).map_or(0.0, |found| found.0);
    let parts = || {
        let mut parts = text.split(',');
        [(); 3].map(|()| parts.next().unwrap_or(""))
    };
    match layout.kind {
        Kind::Bool => to.set(text.eq_ignore_ascii_case("true") || int(text) != 0),
        Kind::Byte => to.set(int(text) as u8),
        Kind::Int => to.set(int(text)),
        Kind::Float => to.set(float(text)),
        _ if layout.ty == Type::VECTOR => to.set(parts().map(float)),
        _ => to.set(parts().map(int)),
    }
}
