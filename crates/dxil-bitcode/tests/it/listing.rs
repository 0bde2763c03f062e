//! Compares the globals and instructions of two listings, whatever they call their values.

use std::collections::HashMap;

/// The IR has no place for the attributes of a call.
const CALL_ATTRIBUTES: &[&str] =
    &["tail", "nonnull", "sret", "noalias", "zeroext", "signext", "dereferenceable"];

/// `ignored` are keywords that don't count, with their arguments.
pub fn compare(ours: &str, theirs: &str, ignored: &[&str]) -> Result<(), String> {
    let (ours, theirs) = (essence(ours, ignored), essence(theirs, ignored));
    match ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs) {
        Some((ours, theirs)) => Err(format!("we have\n  {ours}\ninstead of\n  {theirs}")),
        None if ours.len() == theirs.len() => Ok(()),
        None => Err(format!("we have {} lines instead of {}", ours.len(), theirs.len())),
    }
}

/// Local values and blocks are numbered as the instructions first mention them.
fn essence(listing: &str, ignored: &[&str]) -> Vec<String> {
    let types: Vec<&str> =
        listing.lines().filter_map(|line| Some(line.split_once(" = type ")?.0)).collect();
    let mut locals = HashMap::new();
    let mut lines = Vec::new();
    for line in listing.lines() {
        let is_header = line.starts_with("define");
        if is_header {
            locals.clear();
        } else if !line.starts_with([' ', '@']) {
            continue;
        }
        let mut words = words(line).into_iter().take_while(|&word| word != ";");
        let mut kept = Vec::new();
        while let Some(word) = words.next() {
            let is_local = word.starts_with('%') && !types.contains(&word);
            if ignored.contains(&word) || !is_header && CALL_ATTRIBUTES.contains(&word) {
                if word == "align" || word == "dereferenceable" {
                    words.find(|word| word.parse::<u32>().is_ok());
                }
            } else if word == "!DIExpression" {
                words.find(|&word| word == ")");
                kept.push("!node".into());
            } else if word.strip_prefix('!').is_some_and(|id| id.parse::<u32>().is_ok()) {
                kept.push("!node".into());
            } else if is_local && !is_header {
                let next = locals.len();
                kept.push(format!("%{}", locals.entry(word).or_insert(next)));
            } else if !is_local && !word.starts_with(['#', ',', '(', ')']) {
                kept.push(word.into());
            }
        }
        lines.extend((!kept.is_empty()).then(|| kept.join(" ")));
    }
    lines
}

/// Names, numbers and keywords, and each other sign by itself.
fn words(line: &str) -> Vec<&str> {
    let (mut words, mut start, mut in_quotes) = (Vec::new(), 0, false);
    for (at, char) in line.char_indices() {
        in_quotes ^= char == '"';
        if !in_quotes && " ,()[]{}<>*;".contains(char) {
            words.extend([&line[start..at], &line[at..=at]]);
            start = at + 1;
        }
    }
    words.push(&line[start..]);
    words.retain(|word| !word.trim().is_empty());
    words
}
