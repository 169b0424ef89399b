//! Native images: the machine code of a package's functions, stored under their fingerprints.
//!
//! An image is executable code, and must be trusted like any program. Its checksum detects
//! accidental damage, not tampering.

use std::collections::BTreeMap;

use quern_bytecode::ClassRef;
use quern_vm::Vm;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::assemble::{PROCESSOR, assemble};
use crate::loader::Blob;
use crate::plan::{Callees, Checks, Plan};
use crate::translate::translate;

const MAGIC: &[u8; 4] = b"QNI\0";

#[derive(Default, Serialize, Deserialize)]
pub struct Image {
    bridge: Vec<u8>,
    blobs: BTreeMap<u128, Blob>,
}

/// The build of quern, the processor and the package that an image was made for. All three must
/// match for the image to be used.
#[derive(PartialEq, Serialize, Deserialize)]
struct Fit {
    build: String,
    processor: String,
    package: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ImageError {
    #[error("it is damaged, or is no native image")]
    Damaged,
    #[error("another build of quern made it")]
    OtherBuild,
    #[error("it was made for another kind of processor")]
    OtherProcessor,
    #[error("its package has changed since it was made")]
    OtherPackage,
    #[error("quern has no native tier for this processor")]
    NoBackEnd,
}

impl Fit {
    fn here(build: &str, package: &[u8]) -> Result<Fit, ImageError> {
        let isa = &PROCESSOR.as_ref().ok_or(ImageError::NoBackEnd)?.plain;
        let features = isa.isa_flags().into_iter().map(|flag| format!(" {flag}"));
        let processor = isa.triple().to_string() + &features.collect::<String>();
        Ok(Fit { build: build.into(), processor, package: xxh3_64(package) })
    }
}

impl Image {
    /// Compiles these classes, and returns the bytes of their image. `build` names this build of
    /// quern, and `package` is the contents of the file that the classes are in. A function that
    /// cannot be linked is left out, and is reported if a run calls it.
    pub fn make(
        vm: &mut Vm,
        classes: &[ClassRef],
        build: &str,
        package: &[u8],
    ) -> Result<Vec<u8>, ImageError> {
        let bridge = PROCESSOR.as_ref().ok_or(ImageError::NoBackEnd)?.bridge.clone();
        let mut blobs = BTreeMap::new();
        for &class in classes {
            #[expect(unsafe_code, reason = "the VM lends its code")]
            // SAFETY: the functions are this VM's, and their code is used only while it is borrowed.
            let linked: Vec<_> = unsafe {
                let functions = vm.functions_of(class).unwrap_or_default();
                functions.into_iter().filter_map(|function| vm.try_link(function)).collect()
            };
            for code in linked {
                // Both variants are stored, because a commandlet has no loop limit and a world has
                // one.
                for loop_rounds in [false, true] {
                    let plan =
                        Plan::new(vm, code, Callees::All, Checks { loop_rounds, calls: false });
                    let fingerprint = plan.fingerprint();
                    if !blobs.contains_key(&fingerprint) {
                        let blob = translate(&plan, 0).and_then(assemble);
                        blobs.extend(blob.map(|blob| (fingerprint, blob)));
                    }
                }
            }
        }
        let contents = (Fit::here(build, package)?, Image { bridge, blobs });
        let payload = postcard::to_stdvec(&contents).expect("a vector takes whatever is written");
        Ok([MAGIC, &xxh3_64(&payload).to_le_bytes()[..], &payload].concat())
    }

    pub fn from_bytes(bytes: &[u8], build: &str, package: &[u8]) -> Result<Image, ImageError> {
        let sealed = bytes.strip_prefix(MAGIC).and_then(|rest| rest.split_first_chunk());
        let intact =
            sealed.filter(|(checksum, payload)| **checksum == xxh3_64(payload).to_le_bytes());
        let payload = intact.ok_or(ImageError::Damaged)?.1;
        let (fit, rest) =
            postcard::take_from_bytes::<Fit>(payload).map_err(|_| ImageError::Damaged)?;
        match Fit::here(build, package)? {
            here if here.build != fit.build => Err(ImageError::OtherBuild),
            here if here.processor != fit.processor => Err(ImageError::OtherProcessor),
            here if here.package != fit.package => Err(ImageError::OtherPackage),
            _ => postcard::from_bytes(rest).map_err(|_| ImageError::Damaged),
        }
    }

    pub(crate) fn find(&self, fingerprint: u128) -> Option<(&Blob, &[u8])> {
        Some((self.blobs.get(&fingerprint)?, &self.bridge))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_for_another_processor_or_build_is_refused() {
        let read = |change: fn(&mut Fit)| {
            let mut fit = Fit::here("1", b"package").unwrap();
            change(&mut fit);
            let payload = postcard::to_stdvec(&(fit, Image::default())).unwrap();
            let bytes = [MAGIC, &xxh3_64(&payload).to_le_bytes()[..], &payload].concat();
            Image::from_bytes(&bytes, "1", b"package").err()
        };
        assert_eq!(read(|_| {}), None);
        assert_eq!(read(|fit| fit.processor.push('x')), Some(ImageError::OtherProcessor));
        assert_eq!(read(|fit| fit.build.push('x')), Some(ImageError::OtherBuild));
    }
}
