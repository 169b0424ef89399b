//! Specifiers. Those that mean nothing to a compiler or to a world without an editor have no flag.

use bitflags::bitflags;
use quern_text::Name;
use quern_text::known::*;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u64 {
        const ABSTRACT = 1;
        const PLACEABLE = 1 << 1;
        const NOT_PLACEABLE = 1 << 2;
        const PER_OBJECT_CONFIG = 1 << 3;
        const PER_OBJECT_LOCALIZED = 1 << 4;
        const INTERFACE = 1 << 5;
        const DEPRECATED = 1 << 6;
        const NATIVE = 1 << 7;
        const TRANSIENT = 1 << 8;
        const CONST = 1 << 9;
        const CONFIG = 1 << 10;
        const GLOBAL_CONFIG = 1 << 11;
        const LOCALIZED = 1 << 12;
        const INSTANCED = 1 << 13;
        const EXPORT = 1 << 14;
        const EDIT_INLINE = 1 << 15;
        const PRIVATE = 1 << 16;
        const PROTECTED = 1 << 17;
        const PRIVATE_WRITE = 1 << 18;
        const PROTECTED_WRITE = 1 << 19;
        const STATIC = 1 << 20;
        const FINAL = 1 << 21;
        const SINGULAR = 1 << 22;
        const LATENT = 1 << 23;
        const ITERATOR = 1 << 24;
        const EXEC = 1 << 25;
        const RELIABLE = 1 << 26;
        const UNRELIABLE = 1 << 27;
        const SERVER = 1 << 28;
        const CLIENT = 1 << 29;
        const DEMO_RECORDING = 1 << 30;
        const DLL_IMPORT = 1 << 31;
        const EVENT = 1 << 32;
        const DELEGATE = 1 << 33;
        const OPERATOR = 1 << 34;
        const OUT = 1 << 35;
        const OPTIONAL = 1 << 36;
        const COERCE = 1 << 37;
        const SKIP = 1 << 38;
        const AUTO = 1 << 39;
        /// A parameter with a default value, or a struct with a block of defaults.
        const HAS_DEFAULT = 1 << 40;
        /// A function with braces.
        const HAS_BLOCK = 1 << 41;
        /// A function whose parameters could not be parsed: any call suits it.
        const UNREADABLE = 1 << 42;
        /// The variable behind a delegate, or a local of a state.
        const GENERATED = 1 << 43;
        const PUBLIC = 1 << 44;
    }
}

impl Flags {
    pub(super) fn of(specifier: Name) -> Flags {
        match specifier {
            ABSTRACT => Flags::ABSTRACT,
            PLACEABLE => Flags::PLACEABLE,
            NOTPLACEABLE => Flags::NOT_PLACEABLE,
            PEROBJECTCONFIG => Flags::PER_OBJECT_CONFIG,
            PEROBJECTLOCALIZED => Flags::PER_OBJECT_LOCALIZED,
            DEPRECATED => Flags::DEPRECATED,
            NATIVE | INTRINSIC => Flags::NATIVE,
            TRANSIENT => Flags::TRANSIENT,
            CONST => Flags::CONST,
            CONFIG => Flags::CONFIG,
            GLOBALCONFIG => Flags::GLOBAL_CONFIG,
            LOCALIZED => Flags::LOCALIZED,
            INSTANCED => Flags::INSTANCED,
            EXPORT => Flags::EXPORT,
            EDITINLINE | EDITINLINEUSE => Flags::EDIT_INLINE,
            PUBLIC => Flags::PUBLIC,
            PRIVATE => Flags::PRIVATE,
            PROTECTED => Flags::PROTECTED,
            PRIVATEWRITE => Flags::PRIVATE_WRITE,
            PROTECTEDWRITE => Flags::PROTECTED_WRITE,
            STATIC => Flags::STATIC,
            FINAL => Flags::FINAL,
            SINGULAR => Flags::SINGULAR,
            LATENT => Flags::LATENT,
            ITERATOR => Flags::ITERATOR,
            EXEC => Flags::EXEC,
            RELIABLE => Flags::RELIABLE,
            UNRELIABLE => Flags::UNRELIABLE,
            SERVER => Flags::SERVER,
            CLIENT => Flags::CLIENT,
            DEMORECORDING => Flags::DEMO_RECORDING,
            DLLIMPORT => Flags::DLL_IMPORT,
            OUT => Flags::OUT,
            OPTIONAL => Flags::OPTIONAL,
            COERCE => Flags::COERCE,
            SKIP => Flags::SKIP,
            AUTO => Flags::AUTO,
            _ => Flags::empty(),
        }
    }
}

/// What a kind of declaration is called, and the specifiers that it takes.
pub(super) struct Specifiers(pub &'static str, pub &'static [Name]);

#[rustfmt::skip]
pub(super) const OF_CLASS: Specifiers = Specifiers("a class", &[
    WITHIN, DEPENDSON, IMPLEMENTS, ABSTRACT, PLACEABLE, NOTPLACEABLE, DEPRECATED, CONFIG,
    PEROBJECTCONFIG, PEROBJECTLOCALIZED, NATIVE, INTRINSIC, TRANSIENT, NONTRANSIENT, CLASSGROUP,
    NOEXPORT, NATIVEREPLICATION, NATIVEONLY, EDITINLINENEW, NOTEDITINLINENEW, COLLAPSECATEGORIES,
    DONTCOLLAPSECATEGORIES, HIDECATEGORIES, SHOWCATEGORIES, AUTOEXPANDCATEGORIES,
    AUTOCOLLAPSECATEGORIES, DONTAUTOCOLLAPSECATEGORIES, DONTSORTCATEGORIES, HIDEDROPDOWN, INHERITS,
    DLLBIND, FORCESCRIPTORDER, LOCALIZED, INSTANCED,
]);
pub(super) const OF_VARIABLE: Specifiers =
    Specifiers("a variable", quern_syntax::parser::VARIABLE_SPECIFIERS);
pub(super) const OF_LOCAL: Specifiers = Specifiers("a local", &[CONST, EDITORONLY, TRANSIENT]);
pub(super) const OF_FUNCTION: Specifiers =
    Specifiers("a function", quern_syntax::parser::FUNCTION_SPECIFIERS);
pub(super) const OF_PARAM: Specifiers =
    Specifiers("a parameter", &[OPTIONAL, OUT, CONST, COERCE, SKIP, INIT]);
pub(super) const OF_STATE: Specifiers = Specifiers("a state", &[AUTO, SIMULATED]);
#[rustfmt::skip]
pub(super) const OF_STRUCT: Specifiers = Specifiers("a struct", &[
    NATIVE, EXPORT, TRANSIENT, INIT, IMMUTABLE, IMMUTABLEWHENCOOKED, ATOMIC, STRICTCONFIG,
]);
