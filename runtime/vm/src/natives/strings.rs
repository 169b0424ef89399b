//! Object's string functions. As in Unreal, a character is one UTF-16 unit.

use std::borrow::Cow;

use wide::u16x8;

use super::{Table, compound};
use crate::memory::TextView;
use crate::{Native, NativeCall, Outcome, Text};

pub const OBJECT: Table = natives! {
    "~=(string,string)" => Native::pure(|a: TextView, b: TextView| {
        a.len() == b.len() && a.iter().zip(b.iter()).all(|(&a, &b)| upper(a) == upper(b))
    }),
    "-=(string,string)" => compound(|text: Text, unwanted: Text| {
        pieces(&text, &text, &unwanted).flatten().copied().collect()
    }),
    "InStr" => Native::pure(position),
    "Mid" => Native::pure(|text: TextView, start: i32, count: Option<i32>| {
        let rest = text.part(within(&text, start)..text.len());
        rest.part(0..within(&rest, count.unwrap_or(i32::MAX)))
    }),
    "Left" => Native::pure(|text: TextView, count: i32| text.part(0..within(&text, count))),
    "Right" => Native::pure(|text: TextView, count: i32| {
        text.part(text.len() - within(&text, count)..text.len())
    }),
    "Caps" => Native::pure(|text: TextView| Text::from_fn(text.len(), |at| upper(text[at]))),
    "Locs" => Native::pure(|text: TextView| Text::from_fn(text.len(), |at| lower(text[at]))),
    // A zero would end a string in Unreal, so `Chr(0)` is empty.
    "Chr" => Native::pure(|code: i32| Text::from_fn(usize::from(code as u16 != 0), |_| code as u16)),
    "Asc" => Native::pure(|text: TextView| text.first().map_or(0, |&unit| i32::from(unit))),
    "Repl" => Native::new(replace),
    "ParseStringIntoArray" => Native::new(|call| {
        let (text, delimiter, cull): (Text, Text, bool) = (call.get(0)?, call.get(2)?, call.get(3)?);
        let kept = |piece: &&[u16]| !(text.is_empty() || (cull && piece.is_empty()));
        call.set(1, pieces(&text, &text, &delimiter).filter(kept).map(Text::from).collect::<Vec<_>>())
    }),
};

fn within(text: &[u16], count: i32) -> usize {
    (count.max(0) as usize).min(text.len())
}

/// Implements `InStr`. A search from the right finds the last match that starts at or before
/// `start`.
#[inline(always)]
fn position(
    text: TextView,
    wanted: TextView,
    from_right: Option<bool>,
    ignore_case: Option<bool>,
    start: Option<i32>,
) -> i32 {
    let start = start.and_then(|start| usize::try_from(start).ok());
    let (from_right, ignore_case) = (from_right == Some(true), ignore_case == Some(true));
    let found = match (from_right, ignore_case) {
        (false, false) => find(&text, &wanted, start.unwrap_or(0)),
        _ => find_otherwise(&text, &wanted, from_right, ignore_case, start),
    };
    found.map_or(-1, |at| at as i32)
}

#[inline(never)]
fn find_otherwise(
    text: &[u16],
    wanted: &[u16],
    from_right: bool,
    ignore_case: bool,
    start: Option<usize>,
) -> Option<usize> {
    let (text, wanted) = (&*folded(text, ignore_case), &*folded(wanted, ignore_case));
    if !from_right {
        return find(text, wanted, start.unwrap_or(0));
    }
    let last = start.unwrap_or(text.len()).min(text.len());
    if wanted.len() > SHORT_SEARCH {
        let text = &text[..text.len().min(last + wanted.len())];
        let backwards: Vec<u16> = wanted.iter().rev().copied().collect();
        return end_of_match(text.iter().rev(), &backwards).map(|end| text.len() - end);
    }
    (0..=last).rfind(|&at| text[at..].starts_with(wanted))
}

fn replace(call: &mut NativeCall) -> Outcome {
    let (text, old, new): (Text, Text, Text) = (call.get(0)?, call.get(1)?, call.get(2)?);
    let ignore_case = !call.get::<bool>(3)?;
    let (searched, old) = (folded(&text, ignore_case), folded(&old, ignore_case));
    let mut replaced = Text::default();
    for (index, piece) in pieces(&text, &searched, &old).enumerate() {
        if index > 0 {
            call.vm.find_memory(2 * new.len())?;
            replaced.push(&new);
        }
        replaced.push(piece);
    }
    call.give(replaced)
}

/// Splits `text` wherever `searched` has `delimiter`. `searched` is `text` itself, or a copy of the
/// same length with its letter case folded.
fn pieces<'a>(
    text: &'a [u16],
    searched: &[u16],
    delimiter: &[u16],
) -> impl Iterator<Item = &'a [u16]> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next?;
        let end = find(searched, delimiter, start).filter(|_| !delimiter.is_empty());
        next = end.map(|end| end + delimiter.len());
        Some(&text[start..end.unwrap_or(text.len())])
    })
}

/// Finds `wanted` in `text`, from `start` on.
#[inline(always)]
fn find(text: &[u16], wanted: &[u16], start: usize) -> Option<usize> {
    let ([unit], Some(rest @ [_, _, _, _, ..])) = (wanted, text.get(start..)) else {
        return find_run(text, wanted, start);
    };
    // Four overlapping pieces cover the first 16 units. A delimiter is mostly among those, and is
    // then found without a branch on its place or on the length, which would be mispredicted.
    let near = rest.len().min(16);
    let hits_at = |low: usize, high: usize| {
        let [low_units, high_units] = [low, high].map(|at| &rest[at..at + 4]);
        let units = std::array::from_fn(|at| [low_units, high_units][at / 4][at % 4]);
        let hits = u16x8::from_array(units).simd_eq(u16x8::splat(*unit)).to_bitmask();
        (hits & 0xF) << low | (hits >> 4) << high
    };
    let last = near - 4;
    match hits_at(0, last.min(4)) | hits_at(last.min(8), last) {
        0 => find_run(text, wanted, start + near),
        hits => Some(start + hits.trailing_zeros() as usize),
    }
}

/// Tests eight positions at once, by comparing the first and last units of `wanted`.
#[inline(never)]
fn find_run(text: &[u16], wanted: &[u16], mut start: usize) -> Option<usize> {
    let Some((&first, &last)) = wanted.first().zip(wanted.last()) else {
        return (start <= text.len()).then_some(start);
    };
    let places = (text.len() + 1).checked_sub(wanted.len())?;
    if wanted.len() > SHORT_SEARCH {
        return end_of_match(text.get(start..)?.iter(), wanted)
            .map(|end| start + end - wanted.len());
    }
    // Most searches are for only a few units, and for those a loop is faster than a call to
    // `memcmp`.
    let is_at = |at: usize| text[at..].iter().zip(wanted).all(|(a, b)| a == b);
    let eight = |at: usize, unit: u16| {
        Some(u16x8::from_array(*text[at..].first_chunk()?).simd_eq(u16x8::splat(unit)))
    };
    while start < places {
        let Some(from) = places.checked_sub(8).map(|latest| latest.min(start)) else {
            return (start..places).find(|&at| is_at(at));
        };
        let both = eight(from, first)? & eight(from + wanted.len() - 1, last)?;
        let mut candidates = both.to_bitmask() >> (start - from);
        while candidates != 0 {
            let at = start + candidates.trailing_zeros() as usize;
            if wanted.len() <= 2 || is_at(at) {
                return Some(at);
            }
            candidates &= candidates - 1;
        }
        start = from + 8;
    }
    None
}

/// Comparing a longer text at each position could take quadratic time, which no limit would end.
const SHORT_SEARCH: usize = 64;

/// Where the first match ends, by the linear search of Knuth, Morris and Pratt.
#[cold]
fn end_of_match<'a>(mut text: impl Iterator<Item = &'a u16>, wanted: &[u16]) -> Option<usize> {
    let extend = |borders: &[u32], mut matched: usize, unit: u16| {
        while matched > 0 && wanted[matched] != unit {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(wanted[matched] == unit)
    };
    let mut borders = vec![0];
    for (index, &unit) in wanted[1..].iter().enumerate() {
        borders.push(extend(&borders, borders[index] as usize, unit) as u32);
    }
    let mut matched = 0;
    let last = text.position(|&unit| {
        matched = extend(&borders, matched, unit);
        matched == wanted.len()
    });
    Some(last? + 1)
}

fn folded(text: &[u16], ignore_case: bool) -> Cow<'_, [u16]> {
    if ignore_case { upper_cased(text).into() } else { Cow::Borrowed(text) }
}

fn upper_cased(text: &[u16]) -> Vec<u16> {
    // Without the test for other letters, many units are done at once.
    if text.iter().fold(0, |bits, unit| bits | unit) <= 0x7F {
        return text.iter().map(|&unit| (unit as u8).to_ascii_uppercase().into()).collect();
    }
    text.iter().copied().map(upper).collect()
}

fn upper(unit: u16) -> u16 {
    match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => byte.to_ascii_uppercase().into(),
        _ => recased(unit, char::to_uppercase),
    }
}

fn lower(unit: u16) -> u16 {
    match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => byte.to_ascii_lowercase().into(),
        _ => recased(unit, char::to_lowercase),
    }
}

/// Changes the case of a unit. A letter whose other case is longer, such as `ß`, stays as it is.
fn recased<Letters: ExactSizeIterator<Item = char>>(unit: u16, map: fn(char) -> Letters) -> u16 {
    let letters = char::from_u32(unit.into()).map(map).filter(|letters| letters.len() == 1);
    letters.and_then(|mut letters| u16::try_from(letters.next()?).ok()).unwrap_or(unit)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_search_finds_what_trying_each_place_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let (length, wanted_length, start) =
                (random.usize(..40), random.usize(..6), random.usize(..44));
            let letters = random.u16(2..24);
            let mut units = |count| (0..count).map(|_| random.u16(1..letters)).collect::<Vec<_>>();
            let (text, wanted) = (units(length), units(wanted_length));
            let expected = (start..=length).find(|&at| text[at..].starts_with(&wanted));
            assert_eq!(super::find(&text, &wanted, start), expected, "{text:?} {wanted:?} {start}");
        }
    }
}
