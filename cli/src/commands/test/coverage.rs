//! Which lines and functions of PATH the tests run, in lcov form.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use lcov::Record;
use quern_bytecode::{ClassRef, CodeSource, FunctionRef};
use quern_text::Ident;
use quern_vm::{FunctionId, Observer, Outcome, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::runner::functions::bodies;

pub struct Coverage {
    classes: Vec<ClassRef>,
    totals: Mutex<FxHashMap<FunctionRef, Counts>>,
}

#[derive(Default)]
struct Counts {
    calls: u64,
    /// By the index of a statement's first instruction.
    statements: FxHashMap<u32, u64>,
}

/// The counts of one test. Clones share them, so that one can be given to the VM.
#[derive(Clone, Default)]
pub struct Counter(Rc<RefCell<FxHashMap<FunctionId, Counts>>>);

impl Observer for Counter {
    fn enter(&mut self, _: &mut Vm, function: FunctionId) -> Outcome {
        self.0.borrow_mut().entry(function).or_default().calls += 1;
        Ok(())
    }

    fn statement(&mut self, _: &mut Vm, function: FunctionId, _: u32, instruction: u32) -> Outcome {
        let mut counts = self.0.borrow_mut();
        *counts.entry(function).or_default().statements.entry(instruction).or_default() += 1;
        Ok(())
    }
}

#[derive(Default)]
struct File {
    /// Each with its first line and its calls.
    functions: Vec<(String, u32, u64)>,
    lines: BTreeMap<u32, u64>,
}

impl Coverage {
    pub fn of(classes: Vec<ClassRef>) -> Coverage {
        Coverage { classes, totals: Mutex::default() }
    }

    pub fn observe(&self, vm: &mut Vm) -> Counter {
        let (counter, classes) =
            (Counter::default(), FxHashSet::from_iter(self.classes.iter().copied()));
        vm.observe(Box::new(counter.clone()), move |function| classes.contains(&function.class));
        counter
    }

    pub fn add(&self, vm: &Vm, counter: &Counter) {
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        for (function, counts) in counter.0.take() {
            let total = totals.entry(vm.function_info(function).name).or_default();
            total.calls += counts.calls;
            for (instruction, count) in counts.statements {
                *total.statements.entry(instruction).or_default() += count;
            }
        }
    }

    /// A line's count is that of its busiest statement.
    pub fn report(self, source: &dyn CodeSource, path: impl Fn(Ident) -> String) -> String {
        let mut totals = self.totals.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut files: BTreeMap<String, File> = BTreeMap::new();
        for class in self.classes.iter().filter_map(|&class| source.class(class).ok()) {
            for (key, function) in bodies(&class) {
                let Ok(body) = source.body(class.name, key) else { continue };
                let counts = totals.remove(&function).unwrap_or_default();
                let file = files.entry(path(body.lines.file)).or_default();
                let first_line = body.lines.entries.iter().map(|entry| entry.line).min();
                file.functions.push((key.to_string(), first_line.unwrap_or(1), counts.calls));
                for entry in body.lines.entries.iter().filter(|entry| entry.statement) {
                    let count = counts.statements.get(&entry.instruction).copied().unwrap_or(0);
                    let line = file.lines.entry(entry.line).or_default();
                    *line = count.max(*line);
                }
            }
        }
        let records = files.into_iter().flat_map(|(path, file)| file.records(path.into()));
        records.map(|record| format!("{record}\n")).collect()
    }
}

impl File {
    fn records(self, path: PathBuf) -> Vec<Record> {
        let File { functions, lines } = self;
        let mut records = vec![Record::SourceFile { path }];
        records.extend(
            functions.iter().map(|(name, line, _)| Record::FunctionName {
                name: name.clone(),
                start_line: *line,
            }),
        );
        records.extend(
            functions
                .iter()
                .map(|(name, _, calls)| Record::FunctionData { name: name.clone(), count: *calls }),
        );
        records.push(Record::FunctionsFound { found: functions.len() as u32 });
        records.push(Record::FunctionsHit {
            hit: functions.iter().filter(|(.., calls)| *calls > 0).count() as u32,
        });
        records.extend(lines.iter().map(|(&line, &count)| Record::LineData {
            line,
            count,
            checksum: None,
        }));
        records.push(Record::LinesFound { found: lines.len() as u32 });
        records.push(Record::LinesHit {
            hit: lines.values().filter(|&&count| count > 0).count() as u32,
        });
        records.push(Record::EndOfRecord);
        records
    }
}
