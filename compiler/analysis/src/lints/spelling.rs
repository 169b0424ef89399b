//! Tells a slip of the finger from another word.

use quern_text::Ident;

use crate::inputs::compare_names;

/// Whether one wrong, missing, surplus or misplaced letter leads from one name to the other. It is
/// quick enough to try on every pair of names.
#[inline]
fn is_one_slip(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len().abs_diff(b.len()) <= 1
        && match differing_parts(a, b) {
            ([], [_]) | ([_], []) | ([_], [_]) => true,
            ([w, x], [y, z]) => w.eq_ignore_ascii_case(z) && x.eq_ignore_ascii_case(y),
            (a @ [_, _, _], b @ [_, _, _]) => {
                let is_moved = |from: &[u8], to: &[u8]| {
                    from[1..].eq_ignore_ascii_case(&to[..2]) && from[0].eq_ignore_ascii_case(&to[2])
                };
                is_moved(a, b) || is_moved(b, a)
            }
            _ => false,
        }
}

/// What is left of two words without the start and the end that they share.
pub(super) fn differing_parts<'a>(a: &'a [u8], b: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let is_same = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
    let start = a.iter().zip(b).take_while(is_same).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(is_same).count();
    (&a[..a.len() - end], &b[..b.len() - end])
}

/// The first name in the alphabet that `wrong` is one slip away from. Names that differ in a
/// number are meant to differ.
pub(crate) fn slip_of(wrong: Ident, names: impl IntoIterator<Item = Ident>) -> Option<Ident> {
    let is_numbered = |name: Ident| {
        let (a, b) = differing_parts(wrong.as_str().as_bytes(), name.as_str().as_bytes());
        a.iter().chain(b).any(u8::is_ascii_digit)
    };
    let text = wrong.as_str();
    let near =
        names.into_iter().filter(|&name| is_one_slip(text, name.as_str()) && !is_numbered(name));
    near.min_by(|&a, &b| compare_names(a, b))
}
