//! Resolved defaults and final values: snapshots, agreement with the VM, and limits.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use quern_analysis::activity::Activity;
use quern_analysis::db::{Database, project};
use quern_analysis::defaults::{
    self, FinalValue, ObjectValues, SubobjectOwner, TooLarge, VariableOwner,
};
use quern_analysis::dump;
use quern_analysis::frozen::Mode;
use quern_analysis::inputs::Class;
use quern_analysis::literal::Literal;

use quern_analysis::types::{Element, Shape, Type};
use quern_codegen::names::class_ref;
use quern_driver::{Compiler, Files, Options, PackageSpec, Progress, ProjectSpec};
use quern_text::{Ident, Name, known};
use quern_vm::{Host, Object, Value, Vm, Warning};

use crate::project::testdata;

/// The files of a case, on the embedded `Core` and `Engine`.
struct Case(BTreeMap<PathBuf, String>);

impl Files for Case {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().map(String::into_bytes).ok_or(io::ErrorKind::NotFound.into())
    }
}

impl Case {
    fn new(text: &str) -> Arc<Case> {
        let own = text.split("\n--- ").filter_map(|section| {
            let (heading, text) = section.strip_prefix("file ")?.split_once('\n')?;
            Some((heading.split(' ').next()?, text))
        });
        let all = quern_vm::embedded::FILES.iter().copied().chain(own);
        Arc::new(Case(all.map(|(path, text)| (path.into(), text.to_owned())).collect()))
    }

    fn spec(&self) -> ProjectSpec {
        let package = |name: &str| {
            let with = |extension: &str| {
                let paths = self.0.keys().filter(|path| path.starts_with(name));
                paths
                    .filter(|path| path.extension().is_some_and(|it| it == extension))
                    .cloned()
                    .collect()
            };
            let (classes, includes, is_dependency) = (with("uc"), with("uci"), name != "Demo");
            PackageSpec {
                name: Ident::new(name),
                folder: name.into(),
                classes,
                includes,
                is_dependency,
                beneath: Vec::new(),
                built: None,
            }
        };
        let packages = ["Core", "Engine", "Demo"].map(package).into();
        ProjectSpec::new(packages)
    }

    /// A database, and the classes of the package `Demo` in it.
    fn database(self: &Arc<Self>) -> (Database, Vec<Class>) {
        let spec = self.spec();
        let rosters = spec.packages.iter().map(quern_analysis::inputs::Roster::of).collect();
        let (db, _) = Database::new(
            Default::default(),
            (&spec, rosters),
            self.clone(),
            Mode::Frozen,
            Activity::default(),
        );
        let classes = project(&db).packages(&db).last().unwrap().classes(&db).to_vec();
        (db, classes)
    }
}

fn cases(folder: &str) -> Vec<(PathBuf, Arc<Case>)> {
    let paths = fs::read_dir(testdata(folder)).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| {
        let case = Case::new(&fs::read_to_string(&path).unwrap().replace("\r\n", "\n"));
        (path, case)
    };
    paths.filter(|path| path.extension().is_some_and(|it| it == "case")).map(read).collect()
}

#[test]
fn defaults_equal_their_snapshots() {
    for (path, case) in cases("defaults") {
        let ((db, classes), mut actual) = (case.database(), String::new());
        for class in classes {
            assert!(
                defaults::defaults(&db, class).blocks.iter().all(|it| it.findings.0.is_empty())
            );
            _ = writeln!(actual, "// {}", class_ref(&db, class));
            actual += &dump::dump_edits(&db, class);
            actual += &dump::dump_final_values(&db, class).unwrap();
            actual += "references\n";
            actual += &dump::defaults_names(&db, class);
        }
        let snapshot = path.with_extension("txt");
        if env::var_os("UPDATE_EXPECT").is_some() {
            fs::write(&snapshot, &actual).unwrap();
        }
        let expected = fs::read_to_string(&snapshot).unwrap_or_default().replace("\r\n", "\n");
        assert!(expected == actual, "UPDATE_EXPECT=1 would write to {snapshot:?}:\n{actual}");
    }
}

struct Silent;

impl Host for Silent {
    fn log(&mut self, _: &str, _: &str) {}

    fn warning(&mut self, _: &Warning) {}
}

/// Walks the VM's objects and the query's values side by side.
struct Comparison<'a> {
    db: &'a Database,
    vm: Vm,
    /// The class whose default object is being compared.
    class: Class,
    /// The subobjects of that class that have been compared.
    seen: Vec<Name>,
    /// The variables and members so far that were not zero.
    values: usize,
}

impl Comparison<'_> {
    fn object(&mut self, object: Object, values: &ObjectValues, place: &str) {
        for (variable, ty) in VariableOwner::Class(values.class).variables(self.db) {
            // The VM itself fills in the variables of `Object`, such as `Name` and `Class`.
            if variable.owner != VariableOwner::Class(quern_analysis::classes::core(self.db).object)
            {
                let actual = self.vm.get_named(object, variable.name.as_str()).unwrap();
                let expected = values.value(self.db, variable).unwrap();
                self.value(&actual, &expected, ty, &format!("{place}.{}", variable.name));
            }
        }
    }

    fn value(&mut self, actual: &Value, expected: &FinalValue, ty: Type, place: &str) {
        self.values += usize::from(!expected.is_zero());
        let (db, vm) = (self.db, &self.vm);
        let is_equal = match (actual, expected) {
            (Value::Array(elements), _) => {
                let is_blank = expected.is_zero() && matches!(ty.shape, Shape::Fixed(_));
                for (index, actual) in elements.iter().enumerate() {
                    let expected = expected.elements().get(index).unwrap_or(&FinalValue::Zero);
                    self.value(actual, expected, ty.element.into(), &format!("{place}[{index}]"));
                }
                is_blank || elements.len() == expected.elements().len()
            }
            (Value::Struct(members), _) => {
                let Element::Struct(structure) = ty.element else { panic!("{place} is no struct") };
                let variables = VariableOwner::Struct(structure).variables(db);
                for ((name, actual), &(id, ty)) in members.iter().zip(&variables) {
                    self.value(actual, expected.member(id), ty, &format!("{place}.{name}"));
                }
                members.iter().map(|it| it.0).eq(variables.iter().map(|it| it.0.name))
            }
            (Value::None | Value::Bool(false) | Value::Byte(0) | Value::Int(0), _) => {
                expected.is_zero()
            }
            (Value::Float(value), FinalValue::Zero) => value.to_bits() == 0,
            (Value::String(text), FinalValue::Zero) => text.is_empty(),
            (Value::Name(name), FinalValue::Zero) => name.name == known::NONE,
            (_, FinalValue::Literal(literal)) => match (actual, literal) {
                (Value::Bool(a), Literal::Bool(b)) => a == b,
                (Value::Byte(a), Literal::Byte(b)) => a == b,
                (Value::Int(a), Literal::Int(b)) => a == b,
                (Value::Float(a), Literal::Float(b)) => a.to_bits() == b.0.to_bits(),
                (Value::String(a), Literal::String(b)) => **a == **b,
                (Value::Name(a), Literal::Name(b)) => a == b,
                (&Value::Object(a), &Literal::Class(b)) => {
                    vm.declaration(a).unwrap().name == class_ref(db, b)
                }
                _ => false,
            },
            (&Value::Object(object), FinalValue::Asset(asset)) => {
                vm.path_name(object).unwrap().eq_ignore_ascii_case(asset.path.as_str())
            }
            (Value::Delegate(_, name), FinalValue::Delegate(bound)) => {
                name.name == bound.function.name.name
            }
            (&Value::Object(object), &FinalValue::Subobject(name, owner)) => {
                self.subobject(object, name, owner, place)
            }
            _ => false,
        };
        assert!(is_equal, "{place} is {actual:?} in the VM and {expected:?} in the query");
    }

    fn subobject(
        &mut self,
        object: Object,
        name: Ident,
        owner: SubobjectOwner,
        place: &str,
    ) -> bool {
        // The subobjects of a subobject's own class are compared along with that class.
        let is_own = owner == SubobjectOwner::Sibling || !place.contains(':');
        if is_own && !self.seen.contains(&name.name) {
            self.seen.push(name.name);
            let all = defaults::class_subobjects(self.db, self.class).unwrap();
            self.object(object, &all.get(name.name).unwrap().values, &format!("{place}:{name}"));
        }
        !is_own || self.vm.name(object).unwrap().name == name.name
    }
}

#[test]
fn the_vm_makes_default_objects_with_the_same_values() {
    let (mut compared, mut subobjects) = (0, 0);
    let folders = ["defaults", "cases/accept", "cases/run", "cases/world"];
    for (path, case) in folders.into_iter().flat_map(cases) {
        let compiler = Compiler::new(&case.spec(), case.clone(), Options::default());
        // A case that needs flags or further packages does not compile here.
        if compiler.check(&Progress::default()).unwrap().iter().any(|it| it.is_error()) {
            continue;
        }
        let (db, classes) = case.database();
        for class in classes {
            let mut vm = Vm::new(compiler.source(), quern_vm::Options::default(), Box::new(Silent));
            let name = class_ref(&db, class).to_string();
            let linked = vm.class(&name).unwrap();
            let object = vm.defaults(linked).unwrap();
            let mut comparison = Comparison { db: &db, vm, class, seen: Vec::new(), values: 0 };
            let place = format!("{} {name}", path.file_name().unwrap().display());
            comparison.object(object, &defaults::default_object(&db, class).unwrap(), &place);
            compared += comparison.values;
            subobjects += comparison.seen.len();
        }
    }
    assert!(
        compared > 300 && subobjects > 10,
        "only {compared} values and {subobjects} subobjects"
    );
}

/// The final values of a class with `count` structs, each of which has `member` of the one before.
fn chain_of_structs(count: usize, member: &str) -> Result<String, TooLarge> {
    let mut text = "\n--- file Demo/Classes/A.uc\nclass A extends Object;\n".to_owned();
    text += "struct S0 { var int N; structdefaultproperties { N=1 } };\n";
    for n in 1..count {
        _ = writeln!(text, "struct S{n} {{ {} }};", member.replace('#', &format!("S{}", n - 1)));
    }
    _ = writeln!(text, "var S{} Last;", count - 1);
    let (db, classes) = Case::new(&text).database();
    let (last, ty) = VariableOwner::Class(classes[0]).variables(&db).pop().unwrap();
    let value = defaults::default_object(&db, classes[0])?.value(&db, last)?;
    Ok(dump::show_value(&db, ty, &value))
}

#[test]
fn values_that_would_unfold_without_bound_are_refused() {
    let doubling = "var array<#> Two; structdefaultproperties { Two=((),()) }";
    assert_eq!(chain_of_structs(2, doubling).unwrap(), "(Two=[(N=1), (N=1)])");
    assert_eq!(chain_of_structs(60, doubling), Err(TooLarge));
    assert_eq!(chain_of_structs(3, "var # Inner;").unwrap(), "(Inner=(Inner=(N=1)))");
    assert_eq!(chain_of_structs(5000, "var # Inner;"), Err(TooLarge));
}
