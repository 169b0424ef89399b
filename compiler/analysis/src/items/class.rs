//! The class declaration.

use quern_syntax::{Element, Kind};
use quern_text::known;

use super::{Flags, Header, Lowering, Path, flags};

impl Lowering<'_> {
    pub(super) fn header(&mut self, node: Element) -> Header {
        let mut header = Header {
            name: node.child(Kind::Ident).map(|name| self.named(name)),
            extends: self.extends(node),
            ..Header::default()
        };
        if node.child(Kind::Keyword).is_some_and(|keyword| keyword.name() == known::INTERFACE) {
            header.flags = Flags::INTERFACE | Flags::ABSTRACT;
        }
        for specifier in node.all(Kind::Specifier) {
            let Some(word) = specifier.child(Kind::Keyword) else { continue };
            header.flags |= self.specifier(word, &flags::OF_CLASS);
            let mut paths = || -> Vec<Path> {
                specifier.all(Kind::Path).filter_map(|path| self.path(path)).collect()
            };
            match word.name() {
                known::WITHIN => header.within = paths().pop(),
                known::CONFIG => header.config = paths().pop().map(|path| path.ident),
                known::IMPLEMENTS => header.implements.extend(paths()),
                known::DEPENDSON => header.depends_on.extend(paths()),
                known::CLASSGROUP => header.groups.extend(paths().iter().map(|path| path.ident)),
                _ => {}
            }
        }
        header
    }
}
