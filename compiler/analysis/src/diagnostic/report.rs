//! Collects the diagnostics of one file, sorts them by position, and cuts them off at the limit.

use quern_syntax::preprocess::{Origin, Provenance};
use quern_syntax::{ErrorKind, Kind, Span, lexer};

use super::place::{place, provenance};
use super::{At, Code, Diagnostic, Finding, Findings, Severity, is_allowed};
use crate::body::{Body, Flaws, Placement, typed_body};
use crate::classes::lineage;
use crate::db::{Db, project};
use crate::declarations::declaration_findings;
use crate::defaults::{block_starts, defaults};
use crate::inputs::{Class, File, Package};
use crate::items::outline;
use crate::limits;
use crate::lints::{declaration_lints, futile_replacements};
use crate::source::{Expanded, expanded, extra_globals, globals, source};

/// Every diagnostic of a class, given the flaws of all its bodies.
pub fn class_diagnostics(db: &dyn Db, class: Class, flaws: &[Flaws]) -> Vec<Diagnostic> {
    let Some(mut report) = Report::of_class(db, class) else { return Vec::new() };
    if report.add_declarations() {
        for Flaws { key, findings, .. } in flaws {
            report.add_body(Body::new(db, class, *key), findings);
        }
    }
    report.finish()
}

/// The diagnostics of a class that lie outside its bodies.
pub fn declaration_diagnostics(db: &dyn Db, class: Class) -> Vec<Diagnostic> {
    let Some(mut report) = Report::of_class(db, class) else { return Vec::new() };
    report.add_declarations();
    report.finish()
}

pub fn body_diagnostics(db: &dyn Db, body: Body) -> Vec<Diagnostic> {
    let Some(mut report) = Report::of_class(db, body.class(db)) else { return Vec::new() };
    report.add_body(body, &typed_body(db, body).findings);
    report.finish()
}

/// Places findings that a back end has made. Their spans count in the class's expanded text.
pub fn placed_in_class(db: &dyn Db, class: Class, findings: &Findings) -> Vec<Diagnostic> {
    let Some(mut report) = Report::of_class(db, class) else { return Vec::new() };
    report.add(findings, |span| span);
    report.finish()
}

/// A diagnostic about a body as a whole, placed at its start.
pub fn body_diagnostic(
    db: &dyn Db,
    body: Body,
    code: Code,
    message: String,
    help: &str,
) -> Diagnostic {
    let (class, start) = (body.class(db), body.span(db).start);
    let span = Span { start, end: start + 1 };
    let mut finding = Finding::new(code, span.into(), message);
    let file = class.file(db).expect("only a class with a file has bodies");
    place(db, Some(class), finding.help(help), &expanded(db, file).map.provenance(span))
}

/// The diagnostics of a package's `Globals.uci`, and of the extra files of macros beside it.
pub fn package_diagnostics(db: &dyn Db, package: Package) -> Vec<Diagnostic> {
    let extra = project(db).extra_globals(db).iter().copied().zip(extra_globals(db, project(db)));
    let files = extra.chain(package.globals(db).zip(globals(db, package).as_ref()));
    let mut diagnostics = Vec::new();
    for (file, (expanded, _)) in files {
        if file.package(db) == package && file.is_dependency(db) == package.is_dependency(db) {
            let mut report = Report { db, file, class: None, findings: Vec::new() };
            report.add_text(expanded);
            diagnostics.extend(report.finish());
        }
    }
    diagnostics
}

/// Whether some of the class's text is missing, so that nothing can be told from the rest.
pub(crate) fn loses_text(db: &dyn Db, file: File) -> bool {
    let expanded = expanded(db, file);
    expanded.includes.iter().chain([&file]).any(|&file| source(db, file).problem.is_some())
        || expanded
            .errors
            .iter()
            .any(|(error, _)| matches!(error.kind, ErrorKind::Limit | ErrorKind::MissingInclude))
}

struct Report<'db> {
    db: &'db dyn Db,
    file: File,
    /// An include file declares no class.
    class: Option<Class>,
    findings: Vec<(Finding, Provenance<File>)>,
}

impl<'db> Report<'db> {
    /// A class without a file has nothing to report.
    fn of_class(db: &'db dyn Db, class: Class) -> Option<Self> {
        Some(Report { db, file: class.file(db)?, class: Some(class), findings: Vec::new() })
    }

    /// Adds the findings outside bodies. Returns false if text is missing, in which case the findings
    /// of the bodies would only mislead.
    fn add_declarations(&mut self) -> bool {
        let (db, Some(class)) = (self.db, self.class) else { return false };
        self.add_text(expanded(db, self.file));
        if loses_text(db, self.file) {
            self.findings.retain(|(finding, _)| finding.code.severity() == Severity::Error);
            return false;
        }
        let outline = outline(db, class);
        self.add(&outline.findings, |span| span);
        let declared = declaration_findings(db, class);
        self.add(&declared, |span| span);
        if class.is_checked(db)
            && lineage(db, class).fault.is_none()
            && !outline.findings.has_errors()
            && !declared.has_errors()
        {
            self.add(&declaration_lints(db, class), |span| span);
            for (findings, start) in
                futile_replacements(db, class).iter().zip(block_starts(db, class))
            {
                self.add(findings, |span| span.shifted(start));
            }
        }

        for (block, start) in defaults(db, class).blocks.iter().zip(block_starts(db, class)) {
            self.add(&block.findings, |span| span.shifted(start));
        }
        true
    }

    fn add_body(&mut self, body: Body, findings: &Findings) {
        if !findings.0.is_empty() {
            let placement = Placement::new(self.db, body);
            self.add(findings, |span| placement.span(span));
        }
    }

    /// Adds the problems that reading and preprocessing found.
    fn add_text(&mut self, expanded: &Expanded) {
        let db = self.db;
        for &file in [self.file].iter().chain(&expanded.includes) {
            let source = source(db, file);
            let at = |span| Provenance {
                origin: Origin { source: file, span },
                definition: None,
                included_at: None,
            };
            if let Some((code, message)) = &source.problem {
                self.findings.push((
                    Finding::new(*code, Span::default().into(), message.clone()),
                    at(Span::default()),
                ));
            }
            for span in
                source.is_lossy.then(|| undecoded_literals(&source.text)).into_iter().flatten()
            {
                let encoding = project(db).encoding(db).name();
                let mut finding = Finding::new(
                    Code::BadEncoding,
                    span.into(),
                    format!("this text is not valid {encoding}, so some characters are lost"),
                );
                finding.help("pass the file's encoding, as in `--encoding windows-1252`, or save it with a byte order mark");
                self.findings.push((finding, at(span)));
            }
        }
        self.findings.extend(expanded.errors.iter().map(|(error, at)| (error.into(), at.clone())));
    }

    /// `to_file` carries a finding's spans to the expanded file.
    fn add(&mut self, findings: &Findings, to_file: impl Fn(Span) -> Span) {
        for mut finding in findings.0.iter().cloned() {
            if finding.unless_macro_in.is_some_and(|span| self.has_macro(to_file(span))) {
                continue;
            }
            for at in finding.related.iter_mut().map(|(at, _)| at).chain([&mut finding.at]) {
                if let At::Span(span) = at {
                    *span = to_file(*span);
                }
            }
            let locate = |at| provenance(self.db, self.class?, at);
            let found = locate(finding.at).or_else(|| locate(Span::default().into()));
            self.findings.extend(found.map(|found| (finding, found)));
        }
    }

    /// Whether a span of the expanded file comes from a macro, or had one in it.
    fn has_macro(&self, span: Span) -> bool {
        let Provenance { origin, definition, .. } =
            expanded(self.db, self.file).map.provenance(span);
        let written = source(self.db, origin.source).text.get(origin.span.range());
        definition.is_some() || written.is_none_or(|text| text.contains('`'))
    }

    fn finish(mut self) -> Vec<Diagnostic> {
        let (db, class) = (self.db, self.class);
        self.findings.retain(|(finding, at)| {
            let allows = |Origin { source: file, span }| {
                is_allowed(&source(db, file).text, span.start as usize, "//", finding.code)
            };
            !allows(at.origin) && !at.included_at.is_some_and(allows)
        });
        // What an include brings in is ordered where the include stands.
        self.findings.sort_by_key(|(_, at)| {
            (at.included_at.unwrap_or(at.origin).span.start, at.origin.span.start)
        });
        self.findings
            .dedup_by(|(a, a_at), (b, b_at)| a_at.origin == b_at.origin && a.message == b.message);
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        let (mut errors, mut warnings) = (0, 0);
        for (finding, at) in &self.findings {
            let count = if finding.code.severity() == Severity::Error {
                &mut errors
            } else {
                &mut warnings
            };
            *count += 1;
            if *count <= limits::DIAGNOSTICS {
                diagnostics.push(place(db, class, finding, at));
            }
        }
        for (count, severity, noun) in
            [(errors, Severity::Error, "errors"), (warnings, Severity::Warning, "warnings")]
        {
            if count > limits::DIAGNOSTICS
                && let Some(last) = diagnostics.iter_mut().rfind(|last| last.severity == severity)
            {
                last.notes.push(format!(
                    "{} more {noun} in this file are not shown",
                    count - limits::DIAGNOSTICS
                ));
            }
        }
        diagnostics
    }
}

/// The strings and names that hold a replacement character.
fn undecoded_literals(text: &str) -> Vec<Span> {
    let tokens = lexer::lex(text);
    let literals = tokens
        .kinds
        .iter()
        .zip(tokens.spans)
        .filter(|(kind, _)| matches!(kind, Kind::String | Kind::Name));
    literals
        .map(|(_, span)| span)
        .filter(|span| span.of(text).contains(char::REPLACEMENT_CHARACTER))
        .collect()
}
