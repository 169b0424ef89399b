//! What the compiler hands to the runtime: declarations, defaults and typed register code.
//!
//! Everything is named symbolically; offsets and slots are the linker's business. A package file
//! is the serialized form of these types, so the order of their fields and variants is a format.
//!
//! Internal to quern: nothing here is a stable interface.
#![doc(hidden)]

mod code;
mod declarations;
mod defaults;
pub mod disassemble;
mod instruction;
mod package;
mod source;
mod types;
pub mod verify;

pub use code::*;
pub use declarations::*;
pub use defaults::*;
pub use instruction::*;
pub use package::*;
pub use source::*;
pub use types::*;
