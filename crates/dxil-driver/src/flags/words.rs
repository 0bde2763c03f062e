//! Splits text into arguments, for response files and ShaderMake's lines.

use std::path::Path;

use crate::{Dependency, Failure, Files};

/// Far more than any build has, and soon reached by a file that names itself.
const MOST_FILES: usize = 100;

/// Replaces each `@FILE` and `--flagfile=FILE` by the arguments in the file. Adds those that
/// can be read again to `files`, even if it fails.
pub fn expand_files(
    base: &Path,
    arguments: &mut Vec<String>,
    files: &mut Vec<Dependency>,
) -> Result<(), Failure> {
    let (mut index, mut count) = (0, 0);
    while let Some(argument) = arguments.get(index) {
        let by_line = argument.strip_prefix("--flagfile=");
        let Some(path) = by_line.or(argument.strip_prefix('@')) else {
            index += 1;
            continue;
        };
        count += 1;
        if count > MOST_FILES {
            return Err(Failure::usage(format!(
                "more than {MOST_FILES} response files: does {path} name itself?"
            )));
        }
        let disk = Files::new(base);
        let read = disk.read(path.into());
        if read.as_ref().map_or(true, |content| content.is_from_file()) {
            files.push(disk.record(path.into(), &read));
        }
        let content = read.map_err(|error| {
            Failure::usage(format!("cannot read the response file {path}: {error}"))
        })?;
        let text = content.text();
        let words = match by_line {
            Some(_) => text.lines().map(str::to_owned).collect(),
            None => split_words(&text),
        };
        arguments.splice(index..=index, words);
    }
    Ok(())
}

/// Splits at white space. Double quotes group and vanish. Backslashes stay, as they are in paths,
/// but for those before a quote, which follow Windows' rule: `\"` is a quote, `\\"` a backslash.
pub fn split_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let (mut is_quoted, mut backslashes) = (false, 0);
    for character in text.chars() {
        match character {
            '"' => {
                let word = word.get_or_insert_default();
                word.truncate(word.len() - usize::div_ceil(backslashes, 2));
                if backslashes % 2 == 1 { word.push('"') } else { is_quoted ^= true }
            }
            _ if character.is_ascii_whitespace() && !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word);
    words
}

/// For a message of one line.
pub fn quote(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "-_=./".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("{word:?}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_backslashes_stay() {
        let text = "-I \"C:\\My Game\\\\\"\r\n\t-DA=\"b c\"d \"\" \\\\server\\x -DS=\\\"s\\\"";
        let expected = ["-I", "C:\\My Game\\", "-DA=b cd", "", "\\\\server\\x", "-DS=\"s\""];
        assert_eq!(split_words(text), expected);
    }
}
