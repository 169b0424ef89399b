//! Unreal's ini files, in which each file of a chain edits the lines of the files before it.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

/// The merged contents of a chain of ini files. Section names and keys ignore letter case.
#[derive(Clone, Debug, Default)]
pub struct Ini {
    sections: Vec<Section>,
    by_name: FxHashMap<String, usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub name: String,
    /// Each key in the spelling that it first had, such as `Bins[1]`, with its values in order.
    pub keys: Vec<(String, Vec<String>)>,
    by_key: FxHashMap<String, usize>,
}

impl Ini {
    /// Applies one file. `Key=` replaces what earlier files gave, `+Key=` adds a value unless it
    /// is there, `.Key=` adds it regardless, `-Key=` removes it and `!Key=` removes them all.
    pub fn apply(&mut self, text: &str) {
        let mut section = None;
        let (mut replaced, mut indexes) = (FxHashSet::default(), FxHashMap::default());
        for entry in entries(text) {
            match (entry, section) {
                (Entry::Section { name, .. }, _) => section = Some(self.section_index(name)),
                (Entry::Setting(Setting { action, key, value, .. }), Some(section)) => {
                    let index = self.sections[section].key_index(key);
                    let values = &mut self.sections[section].keys[index].1;
                    if action == Action::Clear
                        || (action == Action::Set && replaced.insert((section, index)))
                    {
                        values.clear();
                        indexes.remove(&(section, index));
                    }
                    if matches!(action, Action::AddOnce | Action::Remove) {
                        let known: &mut ValueIndex = indexes.entry((section, index)).or_default();
                        let places = known.places(values, &value);
                        if action == Action::Remove {
                            let removed = std::mem::take(places);
                            known.removed.extend(removed);
                        } else if places.is_empty() {
                            values.push(value.into_owned());
                        }
                    } else if action != Action::Clear {
                        values.push(value.into_owned());
                    }
                }
                (Entry::Setting(_), None) => {}
            }
        }
        for ((section, index), ValueIndex { removed, .. }) in indexes {
            let mut places = 0..;
            self.sections[section].keys[index]
                .1
                .retain(|_| places.next().is_some_and(|place| !removed.contains(&place)));
        }
    }

    /// Makes each `\n` a line break, as a localization file does even outside quotes.
    pub fn break_lines(&mut self) {
        let keys = self.sections.iter_mut().flat_map(|section| &mut section.keys);
        for value in keys.flat_map(|(_, values)| values).filter(|value| value.contains("\\n")) {
            let parts: Vec<_> = value.split("\\\\").map(|part| part.replace("\\n", "\n")).collect();
            *value = parts.join("\\\\");
        }
    }

    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    pub fn section(&self, name: &str) -> Option<&Section> {
        self.by_name.get(&name.to_lowercase()).map(|&index| &self.sections[index])
    }

    pub fn values(&self, section: &str, key: &str) -> &[String] {
        self.section(section).map_or(&[], |section| section.values(key))
    }

    fn section_index(&mut self, name: &str) -> usize {
        *self.by_name.entry(name.to_lowercase()).or_insert_with(|| {
            self.sections.push(Section { name: name.to_owned(), ..Section::default() });
            self.sections.len() - 1
        })
    }
}

/// Finds the values of one key while a file is applied, so that no line searches them all.
#[derive(Default)]
struct ValueIndex {
    places: FxHashMap<String, Vec<usize>>,
    /// How many of the values have been entered in `places`.
    entered: usize,
    /// Removed values stay in the list until the end of the file.
    removed: FxHashSet<usize>,
}

impl ValueIndex {
    fn places(&mut self, values: &[String], value: &str) -> &mut Vec<usize> {
        for (place, value) in values.iter().enumerate().skip(self.entered) {
            self.places.entry(value.clone()).or_default().push(place);
        }
        self.entered = values.len();
        self.places.entry(value.to_owned()).or_default()
    }
}

impl Section {
    pub fn values(&self, key: &str) -> &[String] {
        self.by_key.get(&key.to_lowercase()).map_or(&[], |&index| &self.keys[index].1)
    }

    fn key_index(&mut self, key: &str) -> usize {
        *self.by_key.entry(key.to_lowercase()).or_insert_with(|| {
            self.keys.push((key.to_owned(), Vec::new()));
            self.keys.len() - 1
        })
    }
}

/// A section's header or a setting. Each range counts bytes in the file's text.
#[derive(Debug, PartialEq)]
pub enum Entry<'a> {
    Section { name: &'a str, range: Range<usize> },
    Setting(Setting<'a>),
}

#[derive(Debug, PartialEq)]
pub struct Setting<'a> {
    pub action: Action,
    /// The key with its index, as in `Bins[1]`.
    pub key: &'a str,
    pub key_range: Range<usize>,
    /// The value with its continued lines joined, and with every byte at its distance from the start.
    pub spread: Cow<'a, str>,
    /// The value with one space between its continued lines.
    pub value: Cow<'a, str>,
    pub value_start: usize,
}

/// What the sign before a key asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Set,
    AddOnce,
    Add,
    Remove,
    Clear,
}

/// A line that ends with this goes on in the next line.
const CONTINUATION: &str = "\\\\";

/// The headers and settings of a file, in order. Comments and lines without `=` are left out.
pub fn entries(text: &str) -> impl Iterator<Item = Entry<'_>> {
    let range = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        start..start + part.len()
    };
    let mut lines = lines(text.trim_start_matches('\u{feff}')).map(str::trim).peekable();
    std::iter::from_fn(move || {
        loop {
            let line = lines.next()?;
            if let Some(name) = section_name(line) {
                return Some(Entry::Section { name, range: range(name) });
            }
            let Some((signed, first)) = line.split_once('=') else { continue };
            let (first, mut more) = (first.trim_start(), Vec::new());
            while more.last().unwrap_or(&first).ends_with(CONTINUATION)
                && let Some(next) = lines.next_if(|next| section_name(next).is_none())
            {
                more.push(next);
            }
            if line.starts_with(';') {
                continue;
            }

            let value_start = range(first).start;
            let (mut value, mut spread) = (Cow::Borrowed(first), Cow::Borrowed(first));
            if first.ends_with(CONTINUATION) {
                let (mut joined, mut padded) = (Vec::new(), String::new());
                for part in [first].into_iter().chain(more).filter(|part| !part.starts_with(';')) {
                    let content = part.strip_suffix(CONTINUATION).unwrap_or(part).trim_end();
                    padded.extend(std::iter::repeat_n(
                        ' ',
                        range(part).start - value_start - padded.len(),
                    ));
                    padded.push_str(content);
                    joined.extend((!content.is_empty()).then_some(content));
                }
                (value, spread) = (joined.join(" ").into(), padded.into());
            }
            let action = match signed.as_bytes().first() {
                Some(b'+') => Action::AddOnce,
                Some(b'.') => Action::Add,
                Some(b'-') => Action::Remove,
                Some(b'!') => Action::Clear,
                _ => Action::Set,
            };
            let key = signed.trim_start_matches(['+', '.', '-', '!']).trim();
            return Some(Entry::Setting(Setting {
                action,
                key,
                key_range: range(key),
                spread,
                value,
                value_start,
            }));
        }
    })
}

/// Reads the first word of a value as a bool.
pub fn boolean(text: &str) -> Option<bool> {
    match text.split([' ', '\t', ';']).next()?.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" | "" => Some(false),
        _ => None,
    }
}

fn section_name(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix('[')?.split_once(']')?.0.trim())
}

/// Splits a file into lines. Unlike [`str::lines`], it also ends a line at a lone carriage return.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len());
        let (line, after) = (!rest.is_empty()).then(|| rest.split_at(end))?;
        rest = after.strip_prefix("\r\n").or_else(|| after.get(1..)).unwrap_or(after);
        Some(line)
    })
}

/// Returns the path in the `BasedOn=` line of `text`, which names the file that this one builds on.
pub fn based_on(text: &str) -> Option<&str> {
    // The groups of `[SystemSettings]` use the same key to name one another.
    let mut is_header = true;
    let header = lines(text).filter(|line| {
        if let Some(name) = section_name(line) {
            is_header = name.eq_ignore_ascii_case("Configuration");
        }
        is_header
    });
    let mut pairs = header.filter_map(|line| line.split_once('='));
    pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case("BasedOn")).map(|(_, path)| path.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_goes_on_after_two_backslashes() {
        let mut ini = Ini::default();
        ini.apply(concat!(
            "\u{feff}[Farm]\r\n+Plot=(A=1, \\\\ \r\n\t;B=2, \\\\\r\n\tC=3)\r\n",
            ";+Plot=(A=4, \\\\\nC=5)\n;//\\\\\nSize=\\\\\n 2\nLast=x\\\\\n[Barn]\nHay=1\\\\",
        ));
        assert_eq!(ini.values("Farm", "Plot"), ["(A=1, C=3)"]);
        assert!(ini.values("Farm", "C").is_empty());
        assert_eq!(ini.values("Farm", "Size"), ["2"]);
        assert_eq!(ini.values("Farm", "Last"), ["x"]);
        assert_eq!(ini.values("Barn", "Hay"), ["1"]);
    }

    #[test]
    fn a_removed_value_can_come_back() {
        let mut ini = Ini::default();
        ini.apply("\u{feff}\u{feff}[Farm]\n.Crop=rye\n.Crop=oats\n.Crop=rye\n-Crop=rye\n+Crop=oats\n+Crop=rye\n+Crop=rye");
        assert_eq!(ini.values("Farm", "Crop"), ["oats", "rye"]);
        ini.apply("[Farm]\n-Crop=oats\n!Crop=\n+Crop=rye\n+Crop=hops");
        assert_eq!(ini.values("Farm", "Crop"), ["rye", "hops"]);
    }

    #[test]
    fn only_the_configuration_section_names_a_base() {
        assert_eq!(based_on("[Low]\nBasedOn=High\n[Configuration]\nBasedOn=a.ini"), Some("a.ini"));
        assert_eq!(based_on("[Low]\nBasedOn=High"), None);
    }

    #[test]
    fn later_files_edit_earlier_ones() {
        let mut ini = Ini::default();
        ini.apply("[Farm]\r\nCrop=rye\r\nCrop=oats\r\nSize=1\r\n;Crop=no\r\nTool=hoe");
        ini.apply("[farm]\r+crop=rye\r.Crop=flax\n.Crop=flax\n-Crop=oats\nSize=2\n!Tool=x");
        assert_eq!(ini.values("FARM", "crop"), ["rye", "flax", "flax"]);
        assert_eq!(ini.values("Farm", "Size"), ["2"]);
        assert!(ini.values("Farm", "Tool").is_empty());
    }
}
