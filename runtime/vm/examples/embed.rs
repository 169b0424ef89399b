//! Runs an actor from built packages, with one native function written in Rust.
//!
//! ```sh
//! quern build testdata/examples/mill --out build
//! cargo run -p quern-vm --example embed -- build
//! ```

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use quern_vm::{Host, Native, Options, Package, PackageSet, Value, Vm, Warning};

struct Printer;

impl Host for Printer {
    fn log(&mut self, tag: &str, text: &str) {
        println!("{tag}: {text}");
    }

    fn warning(&mut self, warning: &Warning) {
        eprintln!("warning: {warning}");
    }
}

pub fn mill(folder: &Path) -> Result<String, Box<dyn Error>> {
    let mut packages = PackageSet::default();
    for name in ["Core.qpk", "Engine.qpk", "Mill.qpk"] {
        packages.add(Package::from_bytes(&std::fs::read(folder.join(name))?)?);
    }
    let mut vm = Vm::new(Arc::new(packages), Options::default(), Box::new(Printer));
    vm.register("Windmill", "WindSpeed", Native::pure(|seconds: f32| 2.0 * seconds));

    let class = vm.class("Mill.Windmill")?;
    let mill = vm.spawn(class)?.ok_or("the mill was not spawned")?;
    let mut arguments = [Value::Float(50.0), Value::from("")];
    let accepted = vm.call(mill, "Deliver", &mut arguments)?;
    vm.advance(3.0)?;
    let flour: f32 = vm.get_named(mill, "Flour")?;
    Ok(format!("{accepted:?}, {:?}, {flour} pounds of flour", arguments[1]))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("name the folder of the built packages")?;
    println!("{}", mill(Path::new(&folder))?);
    Ok(())
}
