//! Names with fixed ids, so that they can be matched as constants.

use crate::Name;

macro_rules! known {
    ($($constant:ident $spelling:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Id { $($constant),* }
        $(pub const $constant: Name = Name(Id::$constant as u32);)*
        pub(crate) const SPELLINGS: &[&str] = &[$($spelling),*];
    };
}

known! {
    // Packages, classes and members that the language itself refers to.
    NONE "None" CORE "Core" ENGINE "Engine" OBJECT "Object" CLASS "Class" INTERFACE "Interface"
    ACTOR "Actor" COMMANDLET "Commandlet" COMPONENT "Component" PACKAGE "Package" ENUM "Enum"
    FUNCTION "Function" PROPERTY "Property" OUTER "Outer" NAME "Name" VECTOR "Vector"
    ROTATOR "Rotator" X "X" Y "Y" Z "Z" PITCH "Pitch" YAW "Yaw" ROLL "Roll"
    // Types.
    BOOL "bool" BYTE "byte" INT "int" FLOAT "float" STRING "string" ARRAY "array" MAP "map"
    DELEGATE "delegate" POINTER "pointer"
    // Class declarations.
    EXTENDS "extends" WITHIN "within" DEPENDSON "dependson" IMPLEMENTS "implements"
    ABSTRACT "abstract" PLACEABLE "placeable" NOTPLACEABLE "notplaceable" DEPRECATED "deprecated"
    CONFIG "config" GLOBALCONFIG "globalconfig" PEROBJECTCONFIG "perobjectconfig"
    PEROBJECTLOCALIZED "perobjectlocalized" NATIVE "native" TRANSIENT "transient"
    NONTRANSIENT "nontransient" CLASSGROUP "classgroup" NOEXPORT "noexport"
    NATIVEREPLICATION "nativereplication" NATIVEONLY "nativeonly" EDITINLINENEW "editinlinenew"
    NOTEDITINLINENEW "noteditinlinenew" COLLAPSECATEGORIES "collapsecategories"
    DONTCOLLAPSECATEGORIES "dontcollapsecategories" HIDECATEGORIES "hidecategories"
    SHOWCATEGORIES "showcategories" AUTOEXPANDCATEGORIES "autoexpandcategories"
    AUTOCOLLAPSECATEGORIES "autocollapsecategories"
    DONTAUTOCOLLAPSECATEGORIES "dontautocollapsecategories" DONTSORTCATEGORIES "dontsortcategories"
    HIDEDROPDOWN "hidedropdown" INHERITS "inherits" DLLBIND "dllbind"
    FORCESCRIPTORDER "forcescriptorder" INTRINSIC "intrinsic"
    // Other declarations.
    VAR "var" CONST "const" STRUCT "struct" STATE "state" EVENT "event" OPERATOR "operator"
    PREOPERATOR "preoperator" POSTOPERATOR "postoperator" REPLICATION "replication"
    DEFAULTPROPERTIES "defaultproperties" STRUCTDEFAULTPROPERTIES "structdefaultproperties"
    CPPTEXT "cpptext" STRUCTCPPTEXT "structcpptext" LOCAL "local" IGNORES "ignores" AUTO "auto"
    // Variable specifiers.
    PRIVATE "private" PROTECTED "protected" PUBLIC "public" PRIVATEWRITE "privatewrite"
    PROTECTEDWRITE "protectedwrite" LOCALIZED "localized" INSTANCED "instanced" EXPORT "export"
    EDITINLINE "editinline" EDITINLINEUSE "editinlineuse" EDITCONST "editconst"
    EDITORONLY "editoronly" EDITFIXEDSIZE "editfixedsize" EDITHIDE "edithide"
    EDITTEXTBOX "edittextbox" REPNOTIFY "repnotify" REPRETRY "repretry" INTERP "interp"
    DUPLICATETRANSIENT "duplicatetransient" NOCLEAR "noclear" INIT "init" INPUT "input"
    NOIMPORT "noimport" DATABINDING "databinding" NONTRANSACTIONAL "nontransactional"
    NOTFORCONSOLE "notforconsole" CROSSLEVELACTIVE "crosslevelactive"
    CROSSLEVELPASSIVE "crosslevelpassive" SERIALIZETEXT "serializetext" ARCHETYPE "archetype"
    // Function specifiers.
    SIMULATED "simulated" FINAL "final" STATIC "static" EXEC "exec" RELIABLE "reliable"
    UNRELIABLE "unreliable" SERVER "server" CLIENT "client" DEMORECORDING "demorecording"
    DLLIMPORT "dllimport" ITERATOR "iterator" SINGULAR "singular" VIRTUAL "virtual" LATENT "latent"
    NOEXPORTHEADER "noexportheader" K2CALL "k2call" K2PURE "k2pure" K2OVERRIDE "k2override"
    // Parameter and struct specifiers.
    OPTIONAL "optional" OUT "out" COERCE "coerce" SKIP "skip" IMMUTABLE "immutable"
    IMMUTABLEWHENCOOKED "immutablewhencooked" ATOMIC "atomic" STRICTCONFIG "strictconfig"
    ATOMICWHENCOOKED "atomicwhencooked"
    // Extensions of licensees.
    REF "ref" STATEONLY "stateonly" ALWAYSLOADED "AlwaysLoaded" RANDOMIZEORDER "RandomizeOrder"
    // Functions that the compiler calls, or whose arguments it understands.
    RAND "Rand" ISA "IsA" GOTOSTATE "GotoState" PUSHSTATE "PushState" ISINSTATE "IsInState"
    SETTIMER "SetTimer" CLEARTIMER "ClearTimer" ISTIMERACTIVE "IsTimerActive"
    PAUSETIMER "PauseTimer" GETTIMERCOUNT "GetTimerCount" GETTIMERRATE "GetTimerRate"
    GETREMAININGTIMEFORTIMER "GetRemainingTimeForTimer"
    // Statements and expressions.
    IF "if" ELSE "else" FOR "for" WHILE "while" DO "do" UNTIL "until" SWITCH "switch" CASE "case"
    DEFAULT "default" BREAK "break" CONTINUE "continue" RETURN "return" GOTO "goto" STOP "stop"
    FOREACH "foreach" ASSERT "assert" NEW "new" SELF "self" SUPER "super" GLOBAL "global"
    TRUE "true" FALSE "false" VECT "vect" ROT "rot" ARRAYCOUNT "ArrayCount" NAMEOF "NameOf"
    ENUMCOUNT "EnumCount" RETURNVALUE "ReturnValue"
    // Intrinsic members.
    LENGTH "Length" ADD "Add" INSERT "Insert" REMOVE "Remove" ADDITEM "AddItem"
    INSERTITEM "InsertItem" REMOVEITEM "RemoveItem" FIND "Find" SORT "Sort" EMPTY "Empty"
    REMOVEINDEX "RemoveIndex" REPLACE "Replace" BEGIN "Begin" END "End" DOT "Dot" CROSS "Cross"
    GETFUNCNAME "GetFuncName"
    // The preprocessor.
    DEFINE "define" UNDEFINE "undefine" ENDIF "endif" ISDEFINED "isdefined" NOTDEFINED "notdefined"
    INCLUDE "include" LOG "log" LOGD "logd" WARN "warn" CLASSNAME "ClassName"
    PACKAGENAME "PackageName" COUNTER "counter" GETCOUNTER "getcounter" SETCOUNTER "setcounter"
    DEBUG "debug" FINAL_RELEASE "FINAL_RELEASE"
    FINAL_RELEASE_DEBUGCONSOLE "FINAL_RELEASE_DEBUGCONSOLE"
}
