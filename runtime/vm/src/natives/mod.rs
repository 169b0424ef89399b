//! The natives of `Core` and `Engine`.

pub mod math;

pub(crate) fn find(_class: &str, _function: &str) -> Option<crate::Native> {
    None
}
