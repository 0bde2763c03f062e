//! Reads a ShaderMake configuration into one list of words for each permutation.

use crate::command_line::split_words;

/// The most permutations in one configuration.
pub const MOST_PERMUTATIONS: usize = 1_000_000;

/// A line of the configuration with one choice made in each `{a,b}` group.
#[derive(Debug, PartialEq, Eq)]
pub struct Permutation {
    pub line: usize,
    pub words: Vec<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct LineError {
    pub line: usize,
    pub message: String,
}

/// `defines` are those of the command line, as they were written, for `#ifdef`.
pub fn read(text: &str, defines: &[String]) -> Result<Vec<Permutation>, LineError> {
    let mut permutations = Vec::new();
    // The line of each open condition, and whether its present arm is taken.
    let mut conditions: Vec<(usize, bool)> = Vec::new();
    for (line, text) in (1..).zip(text.lines().map(str::trim)) {
        let fail = |message: &str| LineError { line, message: message.to_owned() };
        if let Some(directive) = text.strip_prefix('#') {
            let directive = directive.split("//").next().unwrap_or_default();
            match directive.split_whitespace().collect::<Vec<_>>()[..] {
                ["ifdef", name] => conditions.push((line, defines.iter().any(|set| set == name))),
                ["if", value @ ("0" | "1")] => conditions.push((line, value == "1")),
                ["else"] => conditions.last_mut().ok_or(fail("`#else` without `#if`"))?.1 ^= true,
                ["endif"] => _ = conditions.pop().ok_or(fail("`#endif` without `#if`"))?,
                _ => return Err(fail("expected `#ifdef NAME`, `#if 0|1`, `#else` or `#endif`")),
            }
        } else if !text.is_empty() && !text.starts_with("//") && conditions.iter().all(|c| c.1) {
            let choices = expand(text, MOST_PERMUTATIONS - permutations.len()).map_err(fail)?;
            let words = choices.iter().map(|text| split_words(text));
            permutations.extend(words.map(|words| Permutation { line, words }));
        }
    }
    match conditions.pop() {
        Some((line, _)) => Err(LineError { line, message: "this `#if` has no `#endif`".into() }),
        None => Ok(permutations),
    }
}

/// Every way to choose from the groups of `line`, the leftmost changing slowest.
fn expand(line: &str, limit: usize) -> Result<Vec<String>, &'static str> {
    let mut pieces = line.split('{');
    let start = pieces.next().unwrap_or_default();
    let groups = pieces.map(|piece| piece.split_once('}').ok_or("a `{` has no `}`"));
    let groups: Vec<_> = groups.collect::<Result<_, _>>()?;
    let sizes = groups.iter().map(|(choices, _)| choices.split(',').count());
    if sizes.fold(1, usize::saturating_mul) > limit {
        return Err("the configuration has more than the limit of 1,000,000 permutations");
    }
    Ok(groups.iter().fold(vec![start.to_owned()], |lines, &(choices, after)| {
        let choose = |line| choices.split(',').map(move |choice| format!("{line}{choice}{after}"));
        lines.iter().flat_map(choose).collect()
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Result<Vec<String>, usize> {
        let permutations = read(text, &["ON".into(), "VALUE=1".into()]).map_err(|e| e.line)?;
        Ok(permutations.iter().map(|permutation| permutation.words.join("|")).collect())
    }

    #[test]
    fn groups_multiply() {
        let expected = ["a b|-D|X=0", "a b|-D|X=0|-O|0", "a b|-D|X=1", "a b|-D|X=1|-O|0"];
        assert_eq!(lines("// x\r\n\t\"a b\" -D X={0,1} {,-O 0}\r\n").unwrap(), expected);
    }

    #[test]
    fn conditions_nest() {
        let text = "#ifdef ON\na\n#if 0\nb\n#else\nc\n#endif\n#endif\n#ifdef VALUE\n#if 1\nd\n#endif\n#endif";
        assert_eq!(lines(text).unwrap(), ["a", "c"]);
    }

    #[test]
    fn errors_name_their_line() {
        for wrong in ["#else", "#endif", "#if X", "#if 1", "a {0,1", &"{0,1}".repeat(100)] {
            assert_eq!(lines(&format!("a\n{wrong}")), Err(2), "{wrong}");
        }
    }
}
