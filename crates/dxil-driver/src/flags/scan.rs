//! Tells the flags of a command line from its inputs, and pairs each flag with its values.

use std::path::Path;
use std::sync::LazyLock;

use super::table::{Flag, GROUPS, Syntax};
use crate::{Failure, files};

/// An argument, or a flag with its values.
pub enum Word<'a> {
    Flag(Use<'a>),
    Input(&'a str),
    Unknown(&'a str),
}

/// One use of a flag.
pub struct Use<'a> {
    pub flag: &'static Flag,
    /// The table's spelling of it.
    pub name: &'static str,
    pub values: Vec<&'a str>,
}

impl Use<'_> {
    pub fn value(&self) -> &str {
        self.values.first().copied().unwrap_or_default()
    }

    /// In one spelling, whichever was used.
    pub fn words(&self) -> Vec<String> {
        match self.flag.syntax {
            Syntax::Joined(_) => vec![format!("{}{}", self.name, self.value())],
            _ => [self.name].iter().chain(&self.values).map(|&word| word.to_owned()).collect(),
        }
    }

    fn is_void(&self) -> bool {
        self.values == [""] && !matches!(self.flag.syntax, Syntax::Joined(_)) && self.name != "-I"
    }

    /// `complaint` completes a sentence that begins with the flag.
    pub fn wrong(&self, complaint: &str) -> Failure {
        Failure::usage(format!("`{}` {complaint}", self.words().join(" ")))
    }
}

/// dxc's flags may begin with `/`, as paths do. One that names a file under `base` is an input.
pub fn scan<'a>(base: &Path, arguments: &'a [String]) -> Result<Vec<Word<'a>>, Failure> {
    let mut words = Vec::new();
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(argument) = arguments.next() {
        let word = match argument.as_bytes() {
            [] => continue,
            b"--" => {
                words.extend(arguments.by_ref().map(Word::Input));
                break;
            }
            [b'-', _, ..] => {
                read_flag(argument, &mut arguments)?.map_or(Word::Unknown(argument), Word::Flag)
            }
            [b'/', _, ..] if !files::is_file(&base.join(argument)) => {
                read_flag(argument, &mut arguments)?.map_or(Word::Input(argument), Word::Flag)
            }
            _ => Word::Input(argument),
        };
        // To dxc an empty value is none, as a script's unset variable gives.
        if !matches!(&word, Word::Flag(flag) if flag.is_void()) {
            words.push(word);
        }
    }
    Ok(words)
}

fn read_flag<'a>(
    argument: &'a str,
    rest: &mut impl Iterator<Item = &'a str>,
) -> Result<Option<Use<'a>>, Failure> {
    let Some((flag, name, joined)) = longest_match(&argument[1..]) else { return Ok(None) };
    // dxc takes these after `-` alone, so to it `/Water/a.hlsl` is a path that a host may know.
    let takes_any_tail =
        matches!(flag.syntax, Syntax::Joined(_)) && !name.ends_with('=') || name == "-j";
    if argument.starts_with('/') && takes_any_tail && argument[1..].contains(['/', '\\', '.']) {
        return Ok(None);
    }
    let wanted = match flag.syntax {
        Syntax::Switch => 0,
        Syntax::Joined(_) | Syntax::Value(_) => 1,
        Syntax::Separate(values) => values.split(' ').count(),
    };
    let values: Vec<_> = joined.into_iter().chain(rest).take(wanted).collect();
    if values.len() < wanted {
        return Err(Failure::usage(format!("`{argument}` needs a value: `{}`", flag.usage())));
    }
    Ok(Some(Use { flag, name, values }))
}

/// The flag, its name, and the value that is joined to it. `text` lacks the first `-` or `/`.
fn longest_match(text: &str) -> Option<(&'static Flag, &'static str, Option<&str>)> {
    static SPELLINGS: LazyLock<Vec<(Option<u8>, &Flag, &str)>> = LazyLock::new(|| {
        let flags = GROUPS.iter().flat_map(|group| group.flags);
        let first = |name: &str| name.as_bytes().get(1).copied();
        let all = flags.flat_map(|flag| flag.names.iter().map(move |&it| (first(it), flag, it)));
        let mut spellings: Vec<_> = all.collect();
        spellings.sort_by_key(|it| it.0);
        spellings
    });
    // A configuration brings thousands of command lines, and one byte rules out most names.
    let first = text.bytes().next();
    let alike = &SPELLINGS[SPELLINGS.partition_point(|it| it.0 < first)..];
    let matches = alike.iter().take_while(|it| it.0 == first).filter_map(|&(_, flag, name)| {
        let joined = match (flag.syntax, text.strip_prefix(&name[1..])?) {
            (Syntax::Joined(_), value) => Some(value),
            (_, "") => None,
            (Syntax::Switch, _) => return None,
            // One argument may hold both, as `-HV 2021`.
            (_, value) if value.starts_with(' ') => {
                Some(value.trim_start_matches(' ')).filter(|it| !it.is_empty())
            }
            (Syntax::Value(_), value) => Some(value),
            (Syntax::Separate(_), value) => Some(value.strip_prefix('=')?),
        };
        Some((flag, name, joined))
    });
    matches.max_by_key(|(_, name, _)| name.len())
}
