//! How a command ends.

use std::path::Path;
use std::{fmt, io, process};

use crate::terminal::{self, Style};

/// The exit status. A commandlet may give any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub i32);

/// Bad usage or unreadable input: what keeps a command from doing its work at all.
#[derive(Clone, Debug)]
pub struct Failure {
    message: String,
    help: Option<String>,
}

pub type Outcome<T = Status> = Result<T, Failure>;

impl Status {
    pub const SUCCESS: Status = Status(0);
    /// Compile errors or failed tests.
    pub const ERRORS: Status = Status(1);
    pub const USAGE: Status = Status(2);
    pub const FAULT: Status = Status(3);

    /// Prints the failure, if it is one.
    pub fn of(outcome: Outcome) -> Status {
        outcome.unwrap_or_else(|failure| {
            failure.print();
            Status::USAGE
        })
    }

    pub fn exit(self) -> ! {
        process::exit(self.0)
    }
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Failure {
        Failure { message: message.into(), help: None }
    }

    /// `action` completes "cannot", as in "cannot read".
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Failure {
        Failure::new(format!("cannot {action} `{}`: {error}", path.display()))
    }

    /// Adds the cure.
    pub fn help(self, help: impl Into<String>) -> Failure {
        Failure { help: Some(help.into()), ..self }
    }

    /// Suggests the nearest of `known`, or else gives `otherwise` as the cure.
    pub fn guess<'a>(
        self,
        given: &str,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) -> Failure {
        let given = given.to_lowercase();
        let score = |word: &str| {
            let word = word.to_lowercase();
            (
                strsim::normalized_damerau_levenshtein(&given, &word),
                strsim::jaro_winkler(&given, &word),
            )
        };
        let near =
            known.into_iter().map(|word| (score(word), word)).filter(|(score, _)| score.0 >= 0.6);
        match near.max_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))) {
            Some((_, word)) => self.help(format!("did you mean `{word}`?")),
            None => self.help(otherwise),
        }
    }

    pub fn print(&self) {
        let mut text =
            format!("{} {}\n", Style::Error.paint("error:"), terminal::plain(&self.message));
        if let Some(help) = &self.help {
            text += &format!("{} {}\n", Style::Help.paint("help:"), terminal::plain(help));
        }
        terminal::err(&text);
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.as_ref().map_or(Ok(()), |help| write!(f, "\nhelp: {help}"))
    }
}
