//! Copies machine code into executable memory, with its table of symbols after it.
#![expect(unsafe_code, reason = "it writes the memory that it has been given")]

use cranelift_jit::{BranchProtection, JITMemoryKind, JITMemoryProvider, SystemMemoryProvider};
use quern_vm::internal::machine::MachineCode;
use serde::{Deserialize, Serialize};

use crate::plan::Plan;
use crate::symbols::Symbol;

/// Machine code with no addresses filled in yet, so that it can be loaded into any process.
#[derive(Serialize, Deserialize)]
pub struct Blob {
    pub code: Vec<u8>,
    /// The offsets in the code at which the address of the symbol table must be written.
    pub table_uses: Vec<u32>,
    pub symbols: Vec<Symbol>,
}

pub struct Loader {
    memory: SystemMemoryProvider,
    bridge: Option<usize>,
    /// Where the last code ended in its page.
    last_end: usize,
}

impl Default for Loader {
    fn default() -> Loader {
        Loader { memory: SystemMemoryProvider::new(), bridge: None, last_end: 0 }
    }
}

const CACHE_LINE: usize = 64;
/// Addresses that are this far apart compete for the same few places in the processor's caches.
const PAGE: usize = 4096;

impl Loader {
    /// Resolves a blob's symbols and makes it executable. `bridge` is the code of
    /// [`Symbol::Bridge`]. Returns `None` if the system gives no executable memory.
    pub fn load(&mut self, blob: &Blob, plan: &Plan, bridge: &[u8]) -> Option<MachineCode> {
        if self.bridge.is_none() {
            self.bridge = Some(self.install(bridge.to_vec(), &[], 0)? as usize);
        }
        let table = blob.code.len().next_multiple_of(CACHE_LINE);
        let mut bytes = blob.code.clone();
        bytes.resize(table, 0);
        for symbol in &blob.symbols {
            bytes.extend(symbol.resolve(plan, self.bridge?)?.to_le_bytes());
        }
        let start = self.install(bytes, &blob.table_uses, table)?;
        // SAFETY: every blob is a function of this signature.
        Some(unsafe { std::mem::transmute::<*mut u8, MachineCode>(start) })
    }

    /// Copies `bytes` into executable memory. At each offset in `uses` it writes the final address
    /// of the offset `table`.
    fn install(&mut self, mut bytes: Vec<u8>, uses: &[u32], table: usize) -> Option<*mut u8> {
        // Each function has pages of its own. If all began at the start of one, a dozen small ones
        // would evict one another.
        let gap = Some(self.last_end).filter(|gap| gap + bytes.len() <= PAGE).unwrap_or(0);
        let end = gap + bytes.len();
        self.last_end = end.next_multiple_of(CACHE_LINE) % PAGE;
        let pages = self.memory.allocate(end, CACHE_LINE as u64, JITMemoryKind::Executable).ok()?;
        let start = pages.wrapping_add(gap);
        for &offset in uses {
            *bytes.get_mut(offset as usize..)?.first_chunk_mut()? =
                (start as usize + table).to_le_bytes();
        }
        // SAFETY: the allocation has this length, and is writable until it is finalized.
        unsafe { start.copy_from(bytes.as_ptr(), bytes.len()) };
        self.memory.finalize(BranchProtection::None).ok().map(|()| start)
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        // SAFETY: the VM drops its backend only when it is dropped itself, so no code is running.
        unsafe { self.memory.free_memory() }
    }
}
