//! Which classes of a package declare a global name.
//!
//! An index holds hashes of names, which are the same in every run. So the part of it that comes
//! from a dependency can be kept on disk, and only the class that a lookup finds has to be read.

use quern_text::Ident;
use rustc_hash::{FxHashMap, FxHashSet};

use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::summaries::recalled;
use crate::db::Db;
use crate::inputs::{Class, ClassOrigin, Package};
use crate::items::{Key, items};
use crate::source::expanded;
use crate::surveys::survey;

/// Few lookups want a constant, and far more files may hold one, so constants have an index of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    /// Structs, enums and the values of enums.
    Types,
    Constants,
}

#[derive(Clone, Copy)]
enum Namespace {
    Type,
    EnumValue,
    Constant,
}

#[derive(Clone, Copy)]
pub(crate) struct IndexKey {
    topic: Topic,
    hash: u64,
}

impl IndexKey {
    /// Only types, enum values and constants are global.
    pub fn of(key: Key) -> Option<IndexKey> {
        let (topic, namespace, name) = match key {
            Key::Type(name) => (Topic::Types, Namespace::Type, name),
            Key::EnumValue(name) => (Topic::Types, Namespace::EnumValue, name),
            Key::Value(name) => (Topic::Constants, Namespace::Constant, name),
            _ => return None,
        };
        Some(IndexKey { topic, hash: hash(namespace, &format!("{name:?}")) })
    }

    /// The classes of a package that declare the name, in alphabetical order.
    pub fn declarers(self, db: &dyn Db, package: Package) -> Option<&[Class]> {
        index(db, package, self.topic).get(&self.hash).map(|classes| &classes[..])
    }
}

fn hash(namespace: Namespace, name: &str) -> u64 {
    let lower: SmallVec<[u8; 64]> = name.bytes().map(|byte| byte.to_ascii_lowercase()).collect();
    xxh3_64_with_seed(&lower, namespace as u64)
}

type Index = FxHashMap<u64, SmallVec<[Class; 1]>>;

fn index(db: &dyn Db, package: Package, topic: Topic) -> &Index {
    match topic {
        Topic::Types => type_index(db, package),
        Topic::Constants => const_index(db, package),
    }
}

#[salsa::tracked]
fn type_index(db: &dyn Db, package: Package) -> Index {
    let _running = db.context().activity.start("type_index", || package.name(db).to_string());
    survey(db, |db| build(db, package, Topic::Types))
}

#[salsa::tracked]
fn const_index(db: &dyn Db, package: Package) -> Index {
    survey(db, |db| build(db, package, Topic::Constants))
}

/// All that the indexes hold of a class.
pub(crate) fn declared_hashes(db: &dyn Db, class: Class) -> Vec<u64> {
    [&**declared_types(db, class), declared_constants(db, class)].concat()
}

fn build(db: &dyn Db, package: Package, topic: Topic) -> Index {
    let (mut recalled, mut index) =
        (recalled(db, package, topic).into_iter().peekable(), Index::default());
    if package.built(db).is_some() {
        db.context()
            .warm(db, package.classes(db), &|db, class| _ = declared_names(db, class, topic));
    }
    for &class in package.classes(db) {
        let known = recalled.next_if(|&(own, _)| own == class).map(|(_, names)| names);
        for &name in known.as_deref().unwrap_or_else(|| declared_names(db, class, topic)) {
            index.entry(name).or_default().push(class);
        }
    }
    index
}

/// The classes of a package that declare a struct or an enum.
pub(crate) fn classes_with_types(db: &dyn Db, package: Package) -> impl Iterator<Item = Class> {
    let declarers: FxHashSet<Class> = type_index(db, package).values().flatten().copied().collect();
    package.classes(db).iter().copied().filter(move |class| declarers.contains(class))
}

/// The hashes of the global names of one class. Other edits to the class leave the index alone.
pub(super) fn declared_names(db: &dyn Db, class: Class, topic: Topic) -> &[u64] {
    match topic {
        Topic::Types => declared_types(db, class),
        Topic::Constants => declared_constants(db, class),
    }
}

#[salsa::tracked]
fn declared_types(db: &dyn Db, class: Class) -> Box<[u64]> {
    if class.is_dependency(db) && !mentions_types(db, class) {
        return Box::default();
    }
    let items = items(db, class);
    let of_type = |name: Ident| hash(Namespace::Type, name.as_str());
    let structs = items.structs.iter().map(|item| of_type(item.name.ident));
    let enums = items.enums.iter().map(|item| of_type(item.name.ident));
    let values = items.enums.iter().flat_map(|item| &item.values);
    let values = values.map(|value| hash(Namespace::EnumValue, value.ident.as_str()));
    structs.chain(enums).chain(values).collect()
}

#[salsa::tracked]
fn declared_constants(db: &dyn Db, class: Class) -> Box<[u64]> {
    let constants = items(db, class).consts.iter();
    constants.map(|item| hash(Namespace::Constant, item.name.ident.as_str())).collect()
}

/// Whether the text has the word `struct` or `enum`, or the `.u` file has such a type in the class.
/// Four classes in five have neither, and in a dependency those need not be parsed.
fn mentions_types(db: &dyn Db, class: Class) -> bool {
    let file = match class.origin(db) {
        ClassOrigin::Source(file) => file,
        ClassOrigin::Built => return crate::built::may_have_types(db, class),
        ClassOrigin::Engine(_) => return true,
    };
    let text = expanded(db, file).text.as_bytes();
    let is_word = |start: Option<usize>, word: &[u8]| {
        let rest = start.and_then(|start| text.get(start..start + word.len() + 1));
        rest.is_some_and(|rest| {
            rest[..word.len()].eq_ignore_ascii_case(word)
                && !rest[word.len()].is_ascii_alphanumeric()
        })
    };
    memchr::memchr2_iter(b'u', b'U', text)
        .any(|u| is_word(u.checked_sub(3), b"struct") || is_word(u.checked_sub(2), b"enum"))
}
