//! The first queries of a file: its text, that text with macros expanded, and its tokens.

use std::borrow::Cow;
use std::sync::Arc;

use quern_syntax::lexer::{self, Tokens};
use quern_syntax::preprocess::{self, Expansion, Input, Macros, Provenance, SourceMap};
use quern_syntax::{ErrorKind, SyntaxError};
use salsa::Setter;

use crate::db::{Database, Db, project};
use crate::frozen::firewall;
use crate::inputs::{File, Package, Project, include_key};
use crate::{Code, limits};

#[derive(PartialEq)]
pub struct FileText {
    /// The decoded text. It is empty if there is a problem.
    pub text: Arc<str>,
    /// Why the file cannot be used, if it cannot.
    pub problem: Option<(Code, String)>,
    /// Some bytes could not be decoded, and have been replaced.
    pub is_lossy: bool,
}

pub struct Expanded {
    pub text: Arc<str>,
    pub map: SourceMap<File>,
    pub errors: Vec<(SyntaxError, Provenance<File>)>,
    /// The included files, which may have problems of their own.
    pub includes: Vec<File>,
}

/// The unsaved text of a file if it has one, or else its text on disk. The file is read again when
/// its version rises. If the text is then the same, no later query runs again.
#[salsa::tracked]
pub fn source(db: &dyn Db, file: File) -> FileText {
    let _running = file.trace(db, "source");
    file.version(db);
    db.context().activity.note_read(file);
    let refuse = |code, message| FileText {
        text: "".into(),
        problem: Some((code, message)),
        is_lossy: false,
    };
    let (encoding, bytes) = match file.unsaved(db) {
        Some(text) => (encoding_rs::UTF_8, Ok(text.as_bytes().to_vec())),
        None => (project(db).encoding(db), db.context().files.read(file.path(db))),
    };
    let bytes = match bytes {
        Ok(bytes) if bytes.len() > limits::FILE_BYTES => {
            return refuse(
                Code::Limit,
                format!("this file is larger than {} MB", limits::FILE_BYTES >> 20),
            );
        }
        Ok(bytes) => bytes,
        Err(error) => {
            return refuse(Code::UnreadableFile, format!("cannot read this file: {error}"));
        }
    };
    let (text, _, is_lossy) = encoding.decode(&bytes);
    if is_binary(&text) {
        let message = "this file is not text, or it is UTF-16 without a byte order mark";
        return refuse(Code::UnreadableFile, message.to_owned());
    }
    FileText { text: with_line_feeds(text).into(), problem: None, is_lossy }
}

/// Only a line feed ends a line, unless most lines end in a lone carriage return. Each of those
/// then becomes a line feed, so no offset changes.
pub fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let count = |byte| memchr::memchr_iter(byte, bytes).count();
    let returns = count(b'\r');
    let feeds = if returns == 0 { 0 } else { count(b'\n') };
    // Some tools double the carriage return before each line feed.
    if returns <= feeds || returns <= 2 * feeds && text.contains("\r\n") {
        return text;
    }
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into()
}

/// Makes `text` stand in for the file on disk, or with `None` returns to the file on disk.
pub fn set_unsaved(db: &mut Database, file: File, text: Option<Arc<str>>) {
    if *file.unsaved(db) != text {
        file.set_unsaved(db).to(text);
    }
}

fn is_binary(text: &str) -> bool {
    let text = text.trim_end_matches('\0').as_bytes();
    let start = &text[..text.len().min(512)];
    let is_control = |&byte: &u8| (byte < 32) & (byte != 26) & !(9..=13).contains(&byte);
    let controls: u16 = start.iter().map(|byte| u16::from(is_control(byte))).sum();
    usize::from(controls) > 1 + start.len() / 50
}

/// The offset at which each line starts.
#[salsa::tracked(no_eq)]
pub fn line_starts(db: &dyn Db, file: File) -> Vec<u32> {
    starts_of_lines(&source(db, file).text)
}

pub fn starts_of_lines(text: &str) -> Vec<u32> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes());
    std::iter::once(0).chain(ends.map(|end| end as u32 + 1)).collect()
}

/// The text after the preprocessor. It depends on the macros in force only if the file has a backtick.
#[salsa::tracked(no_eq)]
pub fn expanded(db: &dyn Db, file: File) -> Expanded {
    let text = &source(db, file).text;
    if memchr::memchr(b'`', text.as_bytes()).is_none() {
        let (errors, includes) = Default::default();
        return Expanded { text: text.clone(), map: SourceMap::identity(file), errors, includes };
    }
    let _running = file.trace(db, "expanded");
    let macros = macros(db, file.package(db));
    let (expansion, includes) = preprocess_with(db, file, macros, preprocess::expand);
    Expanded::new(db, file, expansion, includes)
}

/// The tokens of a file's declarations. Lexing again is cheap, so each change to the inputs evicts
/// the tokens of all but the files that were used last. The number kept is a guess.
#[salsa::tracked(no_eq, lru = 128)]
pub fn tokens(db: &dyn Db, file: File) -> Tokens {
    let text = &expanded(db, file).text;
    let _running = file.trace(db, "tokens");
    lexer::lex_outline(text)
}

/// Expands text that no file holds, as if it stood in `file`. If expanding fails, the text is
/// returned as it is, so that the parser points at the macro.
pub(crate) fn expand_text(db: &dyn Db, file: File, text: &str) -> String {
    let package = file.package(db);
    let (macros, class) = (macros(db, package), file.name(db).as_str());
    let input =
        Input { file, text, macros, class, package: package.name(db).as_str(), include: &|_| None };
    let expansion = preprocess::expand(&input);
    expansion.text.filter(|_| expansion.errors.is_empty()).unwrap_or_else(|| text.to_owned())
}

/// What the file would expand to if it held `text`.
pub fn expand_as(db: &dyn Db, file: File, text: &str) -> String {
    let expand = |input: &Input<File>| {
        let include = |path: &str| (input.include)(path);
        preprocess::expand(&Input { text, include: &include, ..*input })
    };
    let (expansion, _) = preprocess_with(db, file, macros(db, file.package(db)), expand);
    expansion.text.unwrap_or_else(|| text.to_owned())
}

/// The macros in force in a package: a `Globals.uci` holds for its own and all later packages.
#[salsa::tracked]
fn macros(db: &dyn Db, package: Package) -> Arc<Macros<File>> {
    let extra = (package.rank(db) == 0).then(|| extra_globals(db, project(db)).last());
    match extra.flatten().or(globals(db, package).as_ref()) {
        Some((_, macros)) => macros.clone(),
        None => macros_before(db, package),
    }
}

fn macros_before(db: &dyn Db, package: Package) -> Arc<Macros<File>> {
    let project = project(db);
    let earlier = project.packages(db).iter().take(package.rank(db));
    match earlier.rev().find(|earlier| earlier.globals(db).is_some() || earlier.rank(db) == 0) {
        Some(&previous) => macros(db, previous).clone(),
        None => {
            let defines = project.defines(db).iter();
            Arc::new(Macros::predefined(defines.map(|(name, value)| (&**name, &**value))))
        }
    }
}

/// A package's `Globals.uci`, and the macros in force after it.
#[salsa::tracked(no_eq)]
pub fn globals(db: &dyn Db, package: Package) -> Option<Globals> {
    let file = package.globals(db)?;
    Some(expand_globals(db, file, &macros_before(db, package)))
}

/// Each of the project's extra files of macros. They follow the `Globals.uci` of the first package.
#[salsa::tracked(no_eq)]
pub(crate) fn extra_globals(db: &dyn Db, project: Project) -> Vec<Globals> {
    let mut all: Vec<Globals> = Vec::new();
    for &file in project.extra_globals(db) {
        let first = project.packages(db)[0];
        let before = match all.last().or(globals(db, first).as_ref()) {
            Some((_, macros)) => macros.clone(),
            None => macros_before(db, first),
        };
        all.push(expand_globals(db, file, &before));
    }
    all
}

/// A file of macros, and the macros in force after it.
pub type Globals = (Expanded, Arc<Macros<File>>);

fn expand_globals(db: &dyn Db, file: File, before: &Macros<File>) -> Globals {
    let ((expansion, macros), includes) =
        preprocess_with(db, file, before, preprocess::expand_globals);
    (Expanded::new(db, file, expansion, includes), Arc::new(macros))
}

impl Expanded {
    /// Whether a package after `own` can change this text: it holds an included file, or it might
    /// come to hold one that is missing.
    pub fn may_include_later_package(&self, db: &dyn Db, own: Package) -> bool {
        self.includes.iter().any(|file| file.package(db).rank(db) > own.rank(db))
            || self.errors.iter().any(|(error, _)| error.kind == ErrorKind::MissingInclude)
    }

    fn new(db: &dyn Db, file: File, expansion: Expansion<File>, includes: Vec<File>) -> Expanded {
        let Expansion { text, map, errors } = expansion;
        let text = text.map_or_else(|| source(db, file).text.clone(), Arc::from);
        Expanded { text, map, errors, includes }
    }
}

/// Runs the preprocessor, and lists the files that it included.
fn preprocess_with<T>(
    db: &dyn Db,
    file: File,
    macros: &Macros<File>,
    run: impl FnOnce(&Input<File>) -> T,
) -> (T, Vec<File>) {
    let package = file.package(db);
    let includes = std::cell::RefCell::new(Vec::new());
    let include = |path: &str| {
        let found = include(db, package, path.trim_matches('"').to_owned())?;
        includes.borrow_mut().push(found);
        Some((found, &*source(db, found).text))
    };
    let result = run(&Input {
        file,
        text: &source(db, file).text,
        macros,
        class: file.name(db).as_str(),
        package: package.name(db).as_str(),
        include: &include,
    });
    let mut includes = includes.into_inner();
    includes.dedup();
    (result, includes)
}

firewall! {
    fn include(db, package: Package, path: String) -> Option<File> {
        let name = package.name(db);
        let places = [format!("{name}/Classes/{path}"), format!("{name}/{path}"), path];
        let find = |place: &str| project(db).includes(db).get(&include_key(place)).copied();
        places.iter().find_map(|place| find(place)).or_else(|| {
            // A mod's folder is renamed when the mod is published, so any name will do for it.
            let sources = format!("/{}/", project(db).mods(db)?.sources.to_lowercase());
            find(include_key(&places[2]).split_once(&sources)?.1)
        })
    }
}
