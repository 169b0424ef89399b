//! The tree of scopes and values that an editor unfolds. Its references last until the script goes on.

use quern_bytecode::{Element, Shape, Type};
use quern_vm::{Object, Value};
use serde::Deserialize;
use serde_json::json;

use super::wire::Reply;
use crate::debugger::paused::{Paused, Typed};
use crate::runner::{lineage, show};

/// An editor shows a value on one line, and its parts when it is unfolded.
const MAX_SHOWN: usize = 200;

#[derive(Clone)]
struct Node {
    frame: usize,
    /// An expression for it in that frame. A frame's own scope has none.
    path: Option<String>,
    typed: Option<Typed>,
}

#[derive(Default)]
pub struct Tree(Vec<Node>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VariablesArguments {
    variables_reference: usize,
    filter: Option<String>,
    #[serde(default)]
    start: usize,
    #[serde(default)]
    count: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetArguments {
    variables_reference: usize,
    name: String,
    value: String,
}

impl Tree {
    pub fn scopes(&mut self, frame: usize) -> serde_json::Value {
        self.0.push(Node { frame, path: None, typed: None });
        json!({ "scopes": [{ "name": "Locals", "presentationHint": "locals", "variablesReference": self.0.len(), "expensive": false }] })
    }

    pub fn variables(&mut self, paused: &mut Paused, arguments: &VariablesArguments) -> Reply {
        let node = self.node(arguments.variables_reference)?;
        let is_indexed = matches!(node.typed, Some(Typed { value: Value::Array(_), .. }));
        let is_wanted =
            arguments.filter.as_deref().is_none_or(|filter| (filter == "indexed") == is_indexed);
        let count = if arguments.count == 0 { usize::MAX } else { arguments.count };
        let children = children(paused, &node)
            .into_iter()
            .filter(|_| is_wanted)
            .skip(arguments.start)
            .take(count);
        let variables = children.map(|(name, path, typed)| {
            let mut variable = self.describe(paused, node.frame, path.clone(), typed, "value");
            variable["name"] = name.into();
            if let Some(path) = path {
                variable["evaluateName"] = path.into();
            }
            variable
        });
        Ok(json!({ "variables": variables.collect::<Vec<_>>() }))
    }

    pub fn set(&mut self, paused: &mut Paused, arguments: &SetArguments) -> Reply {
        let node = self.node(arguments.variables_reference)?;
        let child = children(paused, &node).into_iter().find(|(name, ..)| *name == arguments.name);
        let path = child
            .and_then(|(_, path, _)| path)
            .ok_or_else(|| format!("`{}` cannot be set", arguments.name))?;
        let scope = paused.scope(node.frame);
        paused.evaluate(scope, &format!("{path} = {};", arguments.value))?;
        // The values that were unfolded are copies.
        for node in &mut self.0 {
            if let Some(path) = node.path.as_ref().filter(|own| path.starts_with(*own)) {
                node.typed =
                    paused.value(paused.scope(node.frame), path).ok().or(node.typed.take());
            }
        }
        let typed = paused.value(scope, &path)?;
        Ok(self.describe(paused, node.frame, Some(path), typed, "value"))
    }

    /// The fields that variables and results share. `key` names the one with the text.
    pub fn describe(
        &mut self,
        paused: &mut Paused,
        frame: usize,
        path: Option<String>,
        typed: Typed,
        key: &str,
    ) -> serde_json::Value {
        let text = show::shortened(paused.show(&typed), MAX_SHOWN);
        let mut description =
            json!({ key: text, "type": typed.ty.to_string(), "variablesReference": 0 });
        if let Value::Array(items) = &typed.value {
            description["indexedVariables"] = items.len().into();
        }
        if matches!(typed.value, Value::Object(_) | Value::Struct(_) | Value::Array(_)) {
            self.0.push(Node { frame, path, typed: Some(typed) });
            description["variablesReference"] = self.0.len().into();
        }
        description
    }

    fn node(&self, reference: usize) -> Result<Node, String> {
        self.0
            .get(reference.wrapping_sub(1))
            .cloned()
            .ok_or_else(|| format!("there is no variable reference {reference}"))
    }
}

/// A name to show, an expression and a value.
type Child = (String, Option<String>, Typed);

fn children(paused: &mut Paused, node: &Node) -> Vec<Child> {
    let Some(Typed { value, ty }) = &node.typed else { return locals(paused, node.frame) };
    let path = |suffix: &str| node.path.as_ref().map(|path| format!("{path}{suffix}"));
    match value {
        Value::Array(items) => {
            let ty = Type { shape: Shape::Single, ..*ty };
            let item = |(index, value): (usize, &Value)| {
                (
                    format!("[{index}]"),
                    path(&format!("[{index}]")),
                    Typed { value: value.clone(), ty },
                )
            };
            items.iter().enumerate().map(item).collect()
        }
        Value::Struct(members) => {
            let member = |(name, value): &(quern_text::Ident, Value)| {
                let ty = show::member_type(paused.vm, ty.element, name.name)?;
                Some((
                    name.to_string(),
                    path(&format!(".{name}")),
                    Typed { value: value.clone(), ty },
                ))
            };
            members.iter().filter_map(member).collect()
        }
        Value::Object(object) => {
            fields(paused, *object, ty.element, node.path.as_deref()).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn locals(paused: &mut Paused, frame: usize) -> Vec<Child> {
    let this = ("self".to_owned(), Some("self".to_owned()), paused.this(frame));
    let state = paused.state(frame).map(|state| {
        ("(state)".to_owned(), None, Typed { value: Value::Name(state), ty: Type::NAME })
    });
    let returned = paused
        .returned()
        .filter(|_| frame == 0)
        .map(|(function, typed)| (format!("({function} returned)"), None, typed));
    let variables = paused
        .variables(frame)
        .into_iter()
        .map(|(name, typed)| (name.to_string(), Some(name.to_string()), typed));
    [this].into_iter().chain(state).chain(returned).chain(variables).collect()
}

/// Those of the object's own class first. A class shows its defaults.
fn fields(
    paused: &mut Paused,
    object: Object,
    declared: Element,
    path: Option<&str>,
) -> quern_vm::Outcome<Vec<Child>> {
    let (is_class, vm) = (paused.vm.is_class(object), &mut *paused.vm);
    let (class, holder) =
        if is_class { (object, vm.defaults(object)?) } else { (vm.class_of(object)?, object) };
    let (name, source) = (vm.declaration(class)?.name, vm.source().clone());
    let owner = path.map(|path| match (is_class, path) {
        (true, "self") => "default.".to_owned(),
        (true, _) => format!("class'{name}'.default."),
        (false, "self") => "self.".to_owned(),
        (false, _) if declared == Element::Object(name) => format!("{path}."),
        (false, _) => format!("{}({path}).", name.name),
    });
    let mut children = Vec::new();
    for field in lineage(&*source, name).flat_map(|class| class.fields.clone()) {
        if let Ok(value) = vm.get_named::<Value>(holder, field.name.as_str()) {
            let path = owner.as_ref().map(|owner| format!("{owner}{}", field.name));
            children.push((field.name.to_string(), path, Typed { value, ty: field.ty }));
        }
    }
    Ok(children)
}
