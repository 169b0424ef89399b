//! Which lines and functions of PATH the tests run, in lcov form.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use lcov::Record;
use quern_bytecode::{ClassRef, CodeSource};
use quern_text::Ident;
use quern_vm::Vm;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::commands::profile::Recorder;
use crate::runner::functions::bodies;

pub struct Coverage {
    classes: Vec<ClassRef>,
    totals: Mutex<Totals>,
}

#[derive(Default)]
struct Totals {
    calls: FxHashMap<String, u64>,
    /// By the name of the file in line tables.
    lines: FxHashMap<(Ident, u32), u64>,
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

    pub fn observe(&self, vm: &mut Vm) -> Recorder {
        let (recorder, classes) =
            (Recorder::default(), FxHashSet::from_iter(self.classes.iter().copied()));
        vm.observe(Box::new(recorder.clone()), move |function| classes.contains(&function.class));
        recorder
    }

    pub fn add(&self, vm: &Vm, recorder: &Recorder) {
        let profile = recorder.finish(vm, |file| file.to_string());
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        for function in profile.functions {
            *totals.calls.entry(function.name).or_default() += function.calls;
        }
        for line in profile.lines {
            *totals.lines.entry((Ident::new(&line.file), line.line)).or_default() += line.count;
        }
    }

    pub fn report(self, source: &dyn CodeSource, path: impl Fn(Ident) -> String) -> String {
        let totals = self.totals.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut files: BTreeMap<String, File> = BTreeMap::new();
        for class in self.classes.iter().filter_map(|&class| source.class(class).ok()) {
            for (key, function) in bodies(&class) {
                let Ok(body) = source.body(class.name, key) else { continue };
                let calls = totals.calls.get(&function.to_string()).copied().unwrap_or(0);
                let file = files.entry(path(body.lines.file)).or_default();
                let first_line = body.lines.entries.iter().map(|entry| entry.line).min();
                file.functions.push((key.to_string(), first_line.unwrap_or(1), calls));
                for entry in body.lines.entries.iter().filter(|entry| entry.statement) {
                    let count = totals.lines.get(&(body.lines.file, entry.line));
                    file.lines.insert(entry.line, count.copied().unwrap_or(0));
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
