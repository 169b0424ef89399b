//! Limits that keep any input quick to refuse. All are far above what shipped games need.

/// Brackets, statements and member accesses inside one another.
pub const NESTING: u32 = 500;
/// Operators in one expression.
pub const OPERATORS: u32 = 10_000;
/// Macros inside the bodies and arguments of macros.
pub const MACRO_DEPTH: u32 = 200;
/// Bytes that the macros and includes of one file may read and write.
pub const EXPANSION_BYTES: usize = 128 << 20;
pub const INCLUDE_DEPTH: u32 = 32;
