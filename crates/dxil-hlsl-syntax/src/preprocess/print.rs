//! The text that `-P` writes.

use std::fmt::Write;

use super::Preprocessed;
use crate::{Token, TokenKind, lexer, literal};

/// A longer gap between lines takes a `#line`.
const MAX_BLANK_LINES: u32 = 8;

impl Preprocessed {
    /// Text that preprocesses to the same tokens, on the same lines of the same files.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        let mut pragmas = self.pragmas.written.iter().peekable();
        let mut current = None;
        for (index, token) in self.tokens.iter().enumerate() {
            while let Some((_, pragma)) = pragmas.next_if(|(at, _)| *at as usize <= index) {
                start_line(&mut text);
                _ = writeln!(text, "#pragma {pragma}");
                current = None;
            }
            let (path, line, column) = self.position(index as u32);
            let gap = current.filter(|&(known, _)| known == path);
            match gap.and_then(|(_, known)| line.checked_sub(known)) {
                Some(0) if self.needs_space(index) => text.push(' '),
                Some(gap @ 0..=MAX_BLANK_LINES) => text.extend((0..gap).map(|_| '\n')),
                _ => {
                    start_line(&mut text);
                    _ = writeln!(text, "#line {line} {}", literal::quote(path));
                }
            }
            if text.ends_with('\n') {
                text.extend((1..column).map(|_| ' '));
            }
            text.push_str(token.text.as_str());
            current = Some((path, line));
        }
        start_line(&mut text);
        pragmas.for_each(|(_, pragma)| _ = writeln!(text, "#pragma {pragma}"));
        text
    }

    fn needs_space(&self, index: usize) -> bool {
        let (inclusion, lexeme) = self.origins.spelling(self.token_origins[index]);
        self.origins.inclusions[inclusion].file.lexemes[lexeme as usize].follows_space
            || would_merge(self.tokens[index - 1], self.tokens[index])
    }
}

fn would_merge(left: Token, right: Token) -> bool {
    let first = lexer::lex(&format!("{}{}", left.text, right.text))[0];
    first.text != left.text || (left.kind == TokenKind::Number && right.kind != TokenKind::Punct)
}

fn start_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}
