//! Runs Cranelift on a translated function, on an idle core if there is one.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, binemit};

use crate::loader::Blob;
use crate::plan::Style;
use crate::translate::{Translation, bridge};

/// The largest native frame allowed. The frames between two checks of the native stack then fit
/// the room that the VM guarantees at each check.
const MAX_NATIVE_FRAME: u32 = 2560;

/// This processor, as Cranelift sees it.
pub struct Processor {
    /// Cranelift's back end for each [`Style`].
    pub plain: OwnedTargetIsa,
    pinning: OwnedTargetIsa,
    optimizing: OwnedTargetIsa,
    /// The code of [`Symbol::Bridge`](crate::symbols::Symbol::Bridge).
    pub bridge: Vec<u8>,
}

/// It is `None` if Cranelift has no back end for this processor. A short script never asks for it.
pub static PROCESSOR: LazyLock<Option<Processor>> = LazyLock::new(|| {
    let builder = cranelift_native::builder().ok()?;
    let isa = |style| builder.finish(flags(style)).ok();
    let (plain, pinning) = (isa(Style::Plain)?, isa(Style::PinnedFrame)?);
    let optimizing = isa(Style::Optimized)?;
    Some(Processor { bridge: bridge::compile(&*optimizing)?, plain, pinning, optimizing })
});

fn flags(style: Style) -> settings::Flags {
    let mut flags = settings::builder();
    let flag = |is_on: bool| if is_on { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", if style == Style::Optimized { "speed" } else { "none" }),
        ("enable_pinned_reg", flag(style == Style::PinnedFrame)),
        ("enable_verifier", flag(cfg!(debug_assertions))),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    settings::Flags::new(flags)
}

thread_local! {
    /// Cranelift's state, whose memory is reused from one function to the next.
    static CONTEXT: RefCell<Context> = RefCell::new(Context::new());
}

pub fn assemble(Translation { function, symbols, style }: Translation) -> Option<Blob> {
    let processor = PROCESSOR.as_ref()?;
    let isa = match style {
        Style::Plain => &processor.plain,
        Style::PinnedFrame => &processor.pinning,
        Style::Optimized => &processor.optimizing,
    };
    CONTEXT.with_borrow_mut(|context| {
        context.clear();
        context.func = function;
        let compiled = context.compile(&**isa, &mut ControlPlane::default());
        debug_assert!(compiled.is_ok(), "{compiled:?}");
        let buffer = &compiled.ok()?.buffer;
        let relocations = buffer.relocs().iter();
        let table_uses =
            relocations.map(|it| (it.kind == binemit::Reloc::Abs8).then_some(it.offset));
        let blob = Blob {
            code: buffer.data().to_vec(),
            table_uses: table_uses.collect::<Option<_>>()?,
            symbols,
        };
        (buffer.frame_layout()?.frame_to_fp_offset <= MAX_NATIVE_FRAME).then_some(blob)
    })
}

/// Whether this thread belongs to a pool whose other threads may have nothing to do.
pub fn has_helpers() -> bool {
    rayon::current_thread_index().is_some() && rayon::current_num_threads() > 1
}

/// A translation that is on offer to the pool. Only a thread without other work takes it, so it
/// never slows the tests that run beside this one.
pub struct Offer(Arc<Mutex<Work>>);

/// The translation until a thread takes it, and then the result. That thread holds the lock.
struct Work {
    translation: Option<Translation>,
    blob: Option<Blob>,
}

impl Work {
    fn finish(&mut self) {
        if let Some(translation) = self.translation.take() {
            self.blob = assemble(translation);
        }
    }
}

impl Offer {
    pub fn new(translation: Option<Translation>) -> Offer {
        let work = Arc::new(Mutex::new(Work { translation, blob: None }));
        let offered = Arc::downgrade(&work);
        rayon::spawn(move || {
            if let Some(work) = offered.upgrade()
                && let Ok(mut work) = work.lock()
            {
                work.finish();
            }
        });
        Offer(work)
    }

    pub fn is_finished(&self) -> bool {
        self.0.try_lock().is_ok_and(|work| work.translation.is_none())
    }

    /// Waits for the thread that has taken the offer, or does the work here if none has.
    pub fn collect(self) -> Option<Blob> {
        let mut work = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        work.finish();
        work.blob.take()
    }
}
