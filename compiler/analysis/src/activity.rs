//! Counts and, on request, a timeline of the work that queries really do.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use crate::inputs::File;

#[derive(Default)]
pub struct Activity {
    pub files_read: Counter,
    pub bodies_parsed: Counter,
    pub bodies_checked: Counter,
    pub bodies_emitted: Counter,
    distinct_files: Mutex<FxHashSet<File>>,
    /// When tracing began, and the events since. It is `None` unless a trace was asked for.
    timeline: Option<(Instant, Mutex<Vec<TraceEvent>>)>,
}

/// Each thread counts in a share of its own, as passing one cache line between threads took a
/// hundredth of a check.
#[derive(Default)]
pub struct Counter([Share; 16]);

#[derive(Default)]
#[repr(align(128))]
struct Share(AtomicUsize);

/// Numbers the threads in the order in which they first ask.
fn thread_number() -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static THREAD: usize = THREADS.fetch_add(1, Ordering::Relaxed));
    THREAD.with(|thread| *thread)
}

/// One execution of a query.
#[derive(Clone, Debug)]
pub struct TraceEvent {
    pub query: &'static str,
    pub subject: String,
    pub thread: usize,
    pub start: Duration,
    pub duration: Duration,
}

/// A query that is running. Dropping this value adds the query to the timeline.
pub struct Running<'a> {
    activity: &'a Activity,
    event: Option<Box<TraceEvent>>,
}

impl Counter {
    pub fn add(&self) {
        self.0[thread_number() % self.0.len()].0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn get(&self) -> usize {
        self.0.iter().map(|share| share.0.load(Ordering::Relaxed)).sum()
    }
}

impl Activity {
    /// An activity that records a timeline besides its counts.
    pub fn traced() -> Activity {
        Activity { timeline: Some((Instant::now(), Mutex::default())), ..Self::default() }
    }

    pub(crate) fn note_read(&self, file: File) {
        self.files_read.add();
        if let Ok(mut files) = self.distinct_files.lock() {
            files.insert(file);
        }
    }

    /// The files that have been read so far, in no particular order.
    pub(crate) fn distinct_files(&self) -> Vec<File> {
        self.distinct_files.lock().map(|files| files.iter().copied().collect()).unwrap_or_default()
    }

    pub fn start(&self, query: &'static str, subject: impl FnOnce() -> String) -> Running<'_> {
        let event = self.timeline.as_ref().map(|(origin, _)| {
            let (subject, thread) = (subject(), thread_number());
            let (start, duration) = (origin.elapsed(), Duration::ZERO);
            Box::new(TraceEvent { query, subject, thread, start, duration })
        });
        Running { activity: self, event }
    }

    /// The events so far, in the order in which they ended.
    pub fn events(&self) -> Vec<TraceEvent> {
        let events = self.timeline.as_ref().and_then(|(_, events)| events.lock().ok());
        events.map(|events| events.clone()).unwrap_or_default()
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if let Some(mut event) = self.event.take()
            && let Some((origin, events)) = &self.activity.timeline
            && let Ok(mut events) = events.lock()
        {
            event.duration = origin.elapsed() - event.start;
            events.push(*event);
        }
    }
}
