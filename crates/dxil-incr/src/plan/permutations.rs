//! Reads a ShaderMake configuration into one list of words for each permutation.

use dxil_driver::flags::split_words;

/// The most permutations in one configuration.
pub const MOST_PERMUTATIONS: usize = 1_000_000;
/// The most that its lines may add up to, each counted once for each of its permutations.
const MOST_BYTES: usize = 1 << 30;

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
    // Nothing is expanded until all is known to be within the limits.
    let (mut patterns, mut count, mut bytes) = (Vec::new(), 0_usize, 0_usize);
    // The line of each open condition, and whether its present arm is taken.
    let mut conditions: Vec<(usize, bool)> = Vec::new();
    for (line, text) in (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim)) {
        let fail = |message: &str| LineError { line, message: message.to_owned() };
        if let Some(directive) = text.strip_prefix('#') {
            let directive = directive.split('/').next().unwrap_or_default();
            // As in ShaderMake, the rest of the line is a remark, and so is any line that is skipped.
            match directive.split_whitespace().collect::<Vec<_>>()[..] {
                ["ifdef", name] => conditions.push((line, defines.iter().any(|set| set == name))),
                ["if", value @ ("0" | "1"), ..] => conditions.push((line, value == "1")),
                ["else", ..] => {
                    conditions.last_mut().ok_or(fail("`#else` without `#if`"))?.1 ^= true
                }
                ["endif", ..] => _ = conditions.pop().ok_or(fail("`#endif` without `#if`"))?,
                _ if conditions.iter().any(|condition| !condition.1) => {}
                _ => {
                    return Err(fail(
                        "expected `#ifdef NAME`, `#if 0|1`, `#else` or `#endif`; a comment begins with `//`",
                    ));
                }
            }
        } else if !text.is_empty() && !text.starts_with("//") && conditions.iter().all(|c| c.1) {
            let pattern = Pattern::parse(text).ok_or(fail("a `{` has no `}`"))?;
            count = count.saturating_add(pattern.count());
            bytes = bytes.saturating_add(pattern.count().saturating_mul(text.len()));
            if count > MOST_PERMUTATIONS {
                return Err(fail(
                    "the configuration has more than the limit of 1,000,000 permutations",
                ));
            } else if bytes > MOST_BYTES {
                return Err(fail("the configuration expands to more than the limit of 1 GiB"));
            }
            patterns.push((line, pattern));
        }
    }
    if let Some((line, _)) = conditions.pop() {
        return Err(LineError { line, message: "this `#if` has no `#endif`".into() });
    }
    let mut permutations = Vec::with_capacity(count);
    for &(line, ref pattern) in &patterns {
        permutations
            .extend(pattern.lines().map(|text| Permutation { line, words: split_words(&text) }));
    }
    Ok(permutations)
}

/// A line, cut at its `{a,b}` groups.
struct Pattern<'a> {
    start: &'a str,
    /// The choices of each group, and the text up to the next.
    groups: Vec<(Vec<&'a str>, &'a str)>,
}

impl<'a> Pattern<'a> {
    /// `None` if a group is not closed.
    fn parse(line: &'a str) -> Option<Pattern<'a>> {
        let mut pieces = line.split('{');
        let start = pieces.next()?;
        let group = |piece: &'a str| {
            piece.split_once('}').map(|(choices, after)| (choices.split(',').collect(), after))
        };
        Some(Pattern { start, groups: pieces.map(group).collect::<Option<_>>()? })
    }

    fn count(&self) -> usize {
        self.groups.iter().map(|(choices, _)| choices.len()).fold(1, usize::saturating_mul)
    }

    /// Every way to choose, the leftmost group changing slowest.
    fn lines(&self) -> impl Iterator<Item = String> {
        let count = self.count();
        (0..count).map(move |index| {
            let mut period = count;
            self.groups.iter().fold(self.start.to_owned(), |line, (choices, after)| {
                period /= choices.len();
                line + choices[index / period % choices.len()] + after
            })
        })
    }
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
    fn a_carriage_return_ends_a_line() {
        assert_eq!(lines("// x\ra\rb").unwrap(), ["a", "b"]);
    }

    #[test]
    fn conditions_nest() {
        let text = "#ifdef ON\na\n#if 0\nb\n#else\nc\n#endif\n#endif\n#ifdef VALUE\n#if 1\nd\n#endif\n#endif";
        assert_eq!(lines(text).unwrap(), ["a", "c"]);
    }

    #[test]
    fn remarks_may_follow_a_directive_or_fill_a_skipped_line() {
        let text = "#if 0 for now\n# a note\n#else/* x */\na\n#endif /* x */";
        assert_eq!(lines(text).unwrap(), ["a"]);
    }

    #[test]
    fn errors_name_their_line() {
        for wrong in ["#else", "#endif", "#if X", "#if 1", "a {0,1", &"{0,1}".repeat(100)] {
            assert_eq!(lines(&format!("a\n{wrong}")), Err(2), "{wrong}");
        }
    }
}
