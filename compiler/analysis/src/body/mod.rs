//! The queries of one body: its text, and its typed form.
//!
//! A body is the unit of rechecking. It depends on its own tokens and on the answers to the names
//! that it looks up, so an edit elsewhere, or one to its comments, leaves it alone.

mod check;
mod constants;
mod typed;
mod walk;

use std::sync::{Arc, Mutex};

use quern_syntax::Span;
use quern_syntax::lexer::{Relocation, same_tokens};

use check::{CheckResult, Names, check_body};
pub use check::{Expect, Snippet, check_snippet, wanted_literal};
pub use typed::*;

use crate::activity::Running;
use crate::db::Db;
use crate::definition::Reference;
use crate::diagnostic::Findings;
use crate::frozen::{Excerpt, Mode};
use crate::inputs::Class;
use crate::items::{BodyKey, outline};

use crate::source::expanded;

#[salsa::interned(revisions = usize::MAX)]
pub struct Body<'db> {
    #[returns(copy)]
    pub class: Class,
    #[returns(copy)]
    pub key: BodyKey,
}

/// The text of a body, which compares equal to any text with the same tokens.
struct BodyText(Excerpt);

impl PartialEq for BodyText {
    fn eq(&self, other: &BodyText) -> bool {
        self.0 == other.0 || same_tokens(self.0.as_str(), other.0.as_str())
    }
}

fn body_text(db: &dyn Db, body: Body) -> Excerpt {
    fn cut(db: &dyn Db, body: Body) -> Excerpt {
        let Some(file) = body.class(db).file(db) else {
            return crate::built::body_text(db, body).as_deref().unwrap_or("?").into();
        };
        Excerpt::new(db, &expanded(db, file).text, body.span(db))
    }

    #[salsa::tracked]
    fn body_text<'db>(db: &'db dyn Db, body: Body<'db>) -> BodyText {
        BodyText(cut(db, body))
    }

    Mode::of(db).if_incremental(|| body_text(db, body).0.clone()).unwrap_or_else(|| cut(db, body))
}

/// The result of checking a body.
pub struct Checked {
    /// The text that was checked. The spans of the findings and of the typed body count in it.
    text: Excerpt,
    pub findings: Findings,
    is_broken: bool,
    typed: Mutex<Option<Arc<TypedBody>>>,
}

/// Parses and checks a body. The syntax tree is dropped at once, as no other query reads it.
#[salsa::tracked(no_eq)]
pub fn typed_body<'db>(db: &'db dyn Db, body: Body<'db>) -> Checked {
    let text = body_text(db, body);
    let _running = body.trace(db, "typed_body");
    let CheckResult { typed, findings, .. } =
        check_body(db, body.id(db), text.as_str(), Names::Forget);
    Checked { text, findings, is_broken: typed.is_broken, typed: Mutex::new(Some(Arc::new(typed))) }
}

/// What is wrong with a body that has a finding or cannot be compiled.
pub struct Flaws {
    pub key: BodyKey,
    pub findings: Findings,
    pub is_broken: bool,
}

impl Flaws {
    /// Checks a body whose typed form nobody needs. A frozen database does not memoize that, since
    /// nothing would read it again.
    pub fn find(db: &dyn Db, class: Class, key: BodyKey) -> Option<Flaws> {
        let memoized = || Flaws::of(db, Body::new(db, class, key));
        let Some(file) = class.file(db) else { return memoized() };
        Mode::of(db).if_incremental(memoized).unwrap_or_else(|| {
            let text = span_of(db, class, key).of(&expanded(db, file).text);
            let _running = trace(db, (class, key), "typed_body");
            let CheckResult { typed, findings, .. } =
                check_body(db, (class, key), text, Names::Forget);
            let flaws = Flaws::if_any(key, &findings, typed.is_broken);
            check::recycle(typed);
            flaws
        })
    }

    pub fn of(db: &dyn Db, body: Body) -> Option<Flaws> {
        let checked = typed_body(db, body);
        Flaws::if_any(body.key(db), &checked.findings, checked.is_broken)
    }

    fn if_any(key: BodyKey, findings: &Findings, is_broken: bool) -> Option<Flaws> {
        (is_broken || !findings.0.is_empty()).then(|| Flaws {
            key,
            findings: findings.clone(),
            is_broken,
        })
    }
}

/// Every name in a body with its definition, in the order of the text. [`Placement`] carries the
/// spans to the file. A plain check has no use for them, so this query checks the body anew.
#[salsa::tracked(no_eq)]
pub fn body_references<'db>(db: &'db dyn Db, body: Body<'db>) -> Vec<Reference> {
    check_body(db, body.id(db), typed_body(db, body).text.as_str(), Names::Record).references
}

impl Checked {
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    pub fn text(&self) -> &str {
        self.text.as_str()
    }

    /// The typed form, which is made again if it has been released.
    pub fn typed(&self, db: &dyn Db, body: Body) -> Arc<TypedBody> {
        let kept = self.typed.lock().ok().and_then(|kept| kept.clone());
        kept.unwrap_or_else(|| {
            Arc::new(check_body(db, body.id(db), self.text(), Names::Forget).typed)
        })
    }

    /// Frees the typed form after its last use. salsa evicts only between revisions, and typed
    /// bodies would be a third of the memory of a single check.
    pub fn release(&self) {
        if let Ok(mut kept) = self.typed.lock() {
            *kept = None;
        }
    }
}

/// Carries the spans of a typed body to where its tokens now stand in the expanded file.
pub struct Placement {
    start: u32,
    relocation: Option<Relocation>,
}

impl Placement {
    pub fn new(db: &dyn Db, body: Body) -> Placement {
        let relocation = Mode::of(db).if_incremental(|| {
            let (then, now) = (&typed_body(db, body).text, &body_text(db, body));
            (then != now).then(|| Relocation::new(then.as_str(), now.as_str()))
        });
        Placement { start: body.span(db).start, relocation: relocation.flatten() }
    }

    pub fn span(&self, span: Span) -> Span {
        self.relocation.as_ref().map_or(span, |moved| moved.span(span)).shifted(self.start)
    }
}

impl<'db> Body<'db> {
    /// The body's place in the expanded file. It is empty if an edit has removed the body.
    pub fn span(self, db: &dyn Db) -> Span {
        span_of(db, self.class(db), self.key(db))
    }

    pub fn trace(self, db: &'db dyn Db, query: &'static str) -> Running<'db> {
        trace(db, self.id(db), query)
    }

    fn id(self, db: &dyn Db) -> (Class, BodyKey) {
        (self.class(db), self.key(db))
    }
}

fn span_of(db: &dyn Db, class: Class, key: BodyKey) -> Span {
    outline(db, class).places.bodies.get(&key).copied().unwrap_or_default()
}

fn trace<'db>(
    db: &'db dyn Db,
    (class, key): (Class, BodyKey),
    query: &'static str,
) -> Running<'db> {
    db.context().activity.start(query, || format!("{}.{key}", class.name(db)))
}
