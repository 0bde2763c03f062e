//! Dependencies in the syntax that Make and Ninja both read.

use camino::Utf8Path;

/// `empty_rules` adds one for each header, so that Make goes on when a header is deleted.
pub fn render(target: &str, input: &Utf8Path, headers: &[&Utf8Path], empty_rules: bool) -> String {
    let dependency =
        |path: &Utf8Path| escape(&path.as_str().replace(std::path::MAIN_SEPARATOR, "/"));
    let mut text = format!("{}: {}", escape(target), dependency(input));
    for header in headers {
        text += &format!(" \\\n  {}", dependency(header));
    }
    text.push('\n');
    for header in headers.iter().filter(|_| empty_rules) {
        text += &format!("\n{}:\n", dependency(header));
    }
    text
}

/// Adds a dependency on a file that nothing makes, for which both readers run the command again.
pub fn never_up_to_date(depfile: &str) -> String {
    const ABSENT: &str = "dxil-incr-unknown-inputs";
    let (rule, others) = depfile.split_at(depfile.find("\n\n").unwrap_or(depfile.len() - 1));
    format!("{rule} \\\n  {ABSENT}{others}\n{ABSENT}:\n")
}

fn escape(path: &str) -> String {
    let mut escaped = String::new();
    for (index, character) in path.char_indices() {
        match character {
            ' ' | '\t' => {
                // Backslashes are literal but for those just before an escaped space.
                let backslashes = index - path[..index].trim_end_matches('\\').len();
                escaped += &"\\".repeat(backslashes + 1);
                escaped.push(character);
            }
            ':' if index == 1 && path[2..].starts_with(['/', '\\']) => escaped.push(':'),
            '#' | ':' => escaped.extend(['\\', character]),
            '$' => escaped += "$$",
            // Neither reader has an escape for these. To Make a `?` matches them.
            '\n' | '\r' | ';' | '=' | '|' => escaped.push('?'),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_names() {
        let headers = ["C:/x/$(y)#:é.h".into(), "a;rm\nb".into()];
        let expected = "o\\\\\\ t: a\\ b \\\n  C:/x/$$(y)\\#\\:é.h \\\n  a?rm?b\n";
        assert_eq!(render("o\\ t", "a b".into(), &headers, false), expected);
        assert_eq!(render("o", "i".into(), &["h".into()], true), "o: i \\\n  h\n\nh:\n");
    }
}
