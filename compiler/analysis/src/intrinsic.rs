//! Classes that the engine declares only in C++. quern writes a source for each, and a real file
//! of the same name takes its place. Parents and flags are those of the UDK's class manifest.

use quern_text::{Ident, known};

pub(crate) const COUNT: usize =
    CORE.len() + ENGINE.len() + IP_DRV.len() + WIN_DRV.len() + EDITOR.len();

pub(crate) struct Intrinsic {
    pub name: &'static str,
    parent: &'static str,
    is_abstract: bool,
    /// The members that scripts use, and the classes that those name.
    members: &'static str,
    uses: &'static [&'static str],
}

/// The intrinsic classes of a package, each after its parent.
pub(crate) fn classes(package: Ident) -> &'static [Intrinsic] {
    let is = |name: &str| package.as_str().eq_ignore_ascii_case(name);
    match package.name {
        known::CORE => CORE,
        known::ENGINE => ENGINE,
        _ if is("IpDrv") => IP_DRV,
        _ if is("WinDrv") => WIN_DRV,
        _ if is("UnrealEd") || is("Editor") => EDITOR,
        _ => &[],
    }
}

impl Intrinsic {
    /// The classes without which it is left out.
    pub fn needs(&self) -> impl Iterator<Item = &'static str> {
        Some(self.parent)
            .filter(|name| !name.is_empty())
            .into_iter()
            .chain(self.uses.iter().copied())
    }

    pub fn source(&self) -> String {
        let extends = if self.parent.is_empty() { "" } else { " extends " };
        let specifier = if self.is_abstract { " abstract" } else { "" };
        format!("class {}{extends}{} native{specifier};\n{}", self.name, self.parent, self.members)
    }

    const fn with(self, members: &'static str, uses: &'static [&'static str]) -> Intrinsic {
        Intrinsic { members, uses, ..self }
    }
}

const fn concrete(name: &'static str, parent: &'static str) -> Intrinsic {
    Intrinsic { name, parent, is_abstract: false, members: "", uses: &[] }
}

const fn base(name: &'static str, parent: &'static str) -> Intrinsic {
    Intrinsic { is_abstract: true, ..concrete(name, parent) }
}

const CORE: &[Intrinsic] = &[
    // Every `Core` has these two as files. They are here so that no query has to do without them.
    base("Object", ""),
    base("Interface", "Object"),
    base("Exporter", "Object"),
    concrete("TextBufferFactory", "Factory"),
    base("Field", "Object"),
    concrete("Const", "Field"),
    concrete("Enum", "Field"),
    base("Property", "Field"),
    concrete("ArrayProperty", "Property"),
    concrete("BoolProperty", "Property"),
    concrete("ByteProperty", "Property"),
    concrete("DelegateProperty", "Property"),
    concrete("FloatProperty", "Property"),
    concrete("InterfaceProperty", "Property"),
    concrete("IntProperty", "Property"),
    concrete("MapProperty", "Property"),
    concrete("NameProperty", "Property"),
    concrete("ObjectProperty", "Property"),
    concrete("ClassProperty", "ObjectProperty"),
    concrete("ComponentProperty", "ObjectProperty"),
    concrete("StrProperty", "Property"),
    concrete("StructProperty", "Property"),
    concrete("Struct", "Field"),
    concrete("Function", "Struct"),
    concrete("ScriptStruct", "Struct"),
    concrete("State", "Struct"),
    concrete("Class", "State"),
    concrete("Linker", "Object"),
    concrete("LinkerLoad", "Linker"),
    concrete("LinkerSave", "Linker"),
    concrete("MetaData", "Object"),
    concrete("ObjectRedirector", "Object"),
    concrete("ObjectSerializer", "Object"),
    concrete("Package", "Object"),
    concrete("PackageMap", "Object"),
    concrete("System", "Subsystem"),
    concrete("TextBuffer", "Object"),
];

const ENGINE: &[Intrinsic] = &[
    base("Channel", "Object"),
    concrete("ActorChannel", "Channel"),
    concrete("ControlChannel", "Channel"),
    concrete("FileChannel", "Channel"),
    concrete("VoiceChannel", "Channel"),
    base("Client", "Object").with("var config float DisplayGamma;", &[]),
    concrete("CodecMovieBink", "CodecMovie"),
    concrete("PatchScriptCommandlet", "Commandlet"),
    concrete("ServerCommandlet", "Commandlet"),
    concrete("SmokeTestCommandlet", "Commandlet"),
    base("Download", "Object"),
    concrete("ChannelDownload", "Download"),
    concrete("GuidCache", "Object"),
    base("LevelBase", "Object"),
    concrete("Level", "LevelBase"),
    base("PendingLevel", "LevelBase"),
    concrete("DemoPlayPendingLevel", "PendingLevel"),
    concrete("NetPendingLevel", "PendingLevel"),
    concrete("Model", "Object"),
    concrete("NavigationMeshBase", "Object"),
    concrete("PackageMapLevel", "PackageMap"),
    concrete("PackageMapSeekFree", "PackageMapLevel"),
    concrete("MicroTransactionProxy", "MicroTransactionBase"),
    base("NetConnection", "Player").with("var array<ChildConnection> Children;", &[]),
    concrete("ChildConnection", "NetConnection").with("var NetConnection Parent;", &[]),
    concrete("DemoRecConnection", "NetConnection"),
    concrete("Polys", "Object"),
    concrete("DwTriovizImplEffect", "PostProcessEffect"),
    concrete("Selection", "Object"),
    concrete("ShaderCache", "Object"),
    concrete("ShadowMap1D", "Object"),
    concrete("StaticMesh", "Object"),
    concrete("FracturedStaticMesh", "StaticMesh").with(
        "var float ChunkLinVel, ChunkAngVel, ChunkLinHorizontalScale, ChanceOfPhysicsChunk;
var float FragmentDestroyEffectScale, NormalPhysicsChunkScaleMin, NormalPhysicsChunkScaleMax;
var float ExplosionPhysicsChunkScaleMin, ExplosionPhysicsChunkScaleMax;
var bool bSpawnPhysicsChunks, bAlwaysBreakOffIsolatedIslands, bFixIsolatedChunks;
var int OutsideMaterialIndex;
var MaterialInterface LoseChunkOutsideMaterial;
var array<ParticleSystem> FragmentDestroyEffects;",
        &["MaterialInterface", "ParticleSystem"],
    ),
    base("NetDriver", "Subsystem"),
    concrete("DemoRecDriver", "NetDriver"),
    concrete("LightMapTexture2D", "Texture2D"),
    concrete("World", "Object"),
];

const IP_DRV: &[Intrinsic] = &[
    concrete("HTTPDownload", "Download"),
    concrete("TcpipConnection", "NetConnection"),
    concrete("TcpNetDriver", "NetDriver"),
];

const WIN_DRV: &[Intrinsic] = &[
    concrete("WindowsClient", "Client"),
    concrete("XnaForceFeedbackManager", "ForceFeedbackManager"),
];

const EDITOR: &[Intrinsic] = &[
    base("Transactor", "Object"),
    concrete("TransBuffer", "Transactor"),
    concrete("ByteCodeSerializer", "Struct"),
];
