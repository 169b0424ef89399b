//! Where a running script's logs, warnings and faults go.

use std::fmt::Display;

use quern_vm::{Fault, Host, TraceFrame, Warning};

use crate::status::Status;
use crate::terminal;

/// Logs to standard output, warnings to standard error.
pub struct Console;

impl Host for Console {
    fn log(&mut self, tag: &str, text: &str) {
        // A script that logs for ever must not outlive its reader.
        let written = terminal::out(&format!("{tag}: {text}\n"));
        if written.is_err() || terminal::is_closed() {
            Status::of(written.map(|()| Status::SUCCESS)).exit();
        }
    }

    fn warning(&mut self, warning: &Warning) {
        terminal::err(&warning_text(warning));
    }
}

pub fn warning_text(warning: &Warning) -> String {
    located("warning", warning, &warning.trace)
}

pub fn fault_text(fault: &Fault) -> String {
    located("error", fault, fault.trace())
}

/// A line for each warning that came again after it was shown.
pub fn repeats_text(warnings: &[Warning]) -> String {
    let repeated = warnings.iter().filter(|warning| warning.count > 1);
    repeated.fold(String::new(), |text, warning| {
        let message = format!("{} times in all: {}", warning.count, warning.message);
        text + &located("note", &message, &warning.trace)
    })
}

/// `text` after the innermost place that is in a script.
fn located(severity: &str, text: impl Display, trace: &[TraceFrame]) -> String {
    let place = trace.iter().find_map(|frame| Some(format!("{}:{}: ", frame.file?, frame.line)));
    let line = format!("{}{severity}: {text}\n", place.unwrap_or_default());
    terminal::plain(&line).into_owned()
}
