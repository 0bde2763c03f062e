//! Lines that start with `#`, and the arms of `#if` that are skipped.

use super::origin::LineMark;
use super::{Origin, Piece, Preprocessor, Reader, condition, spell};
use crate::name::sym;
use crate::{Diagnostic, TokenKind, literal};

type Outcome<T = ()> = Result<T, Diagnostic<Origin>>;

impl Reader {
    /// Passes the next directive. Returns its `#`, and what follows that on the line.
    fn take_directive(&mut self) -> (Origin, Vec<Piece>) {
        let range = self.file.directives[self.next_directive as usize].lexemes.clone();
        self.next_directive += 1;
        self.next_lexeme = range.end;
        let origin = |lexeme| Origin { frame: self.frame, lexeme };
        let piece = |lexeme: u32| Piece::new(self.file.lexemes[lexeme as usize], origin(lexeme));
        (origin(range.start), (range.start + 1..range.end).map(piece).collect())
    }
}

impl Preprocessor<'_> {
    /// Obeys the directive that the innermost file is at.
    pub(super) fn directive(&mut self) {
        let (hash, line) = self.reader().take_directive();
        let Some((&keyword, rest)) = line.split_first() else { return };
        if let Err(error) = self.obey(hash, keyword, rest, &line) {
            self.report(error);
        }
    }

    pub(super) fn reader(&mut self) -> &mut Reader {
        self.readers.last_mut().expect("a directive is in a file")
    }

    fn obey(&mut self, hash: Origin, keyword: Piece, rest: &[Piece], line: &[Piece]) -> Outcome {
        let error = |message: String| Err(super::error(keyword.origin, message));
        match keyword.text {
            sym::DEFINE => self.define(macro_name(keyword, rest)?, &rest[1..])?,
            sym::UNDEF => self.undefine(macro_name(keyword, rest)?.text),
            sym::IF | sym::IFDEF | sym::IFNDEF => {
                self.reader().open_conditions.push(hash);
                if !self.test(keyword, rest) {
                    self.skip_arms(false, false);
                }
            }
            sym::ELIF | sym::ELSE | sym::ENDIF if self.reader().open_conditions.is_empty() => {
                return error(format!("`#{}` without `#if`", keyword.text));
            }
            sym::ELIF | sym::ELSE => self.skip_arms(true, keyword.text == sym::ELSE),
            sym::ENDIF => _ = self.reader().open_conditions.pop(),
            _ if self.ends_section() => {}
            sym::INCLUDE => self.include(keyword, rest),
            sym::PRAGMA => self.pragma(keyword.origin, rest),
            sym::LINE => self.line(keyword, rest)?,
            _ if keyword.kind == TokenKind::Number => self.line(keyword, line)?,
            sym::ERROR => return error(format!("#{}", spell(line))),
            sym::WARNING => {
                self.report(Diagnostic::warning("#warnings", keyword.origin, spell(rest)))
            }
            unknown => return error(format!("`#{unknown}` is not a preprocessor directive")),
        }
        Ok(())
    }

    /// Skips up to the next arm that is taken, or past the `#endif`.
    fn skip_arms(&mut self, was_one_taken: bool, mut follows_else: bool) {
        while self.skip_arm() {
            let (_, line) = self.reader().take_directive();
            let keyword = line[0];
            if keyword.text == sym::ENDIF {
                self.reader().open_conditions.pop();
                return;
            }
            if follows_else {
                self.error(keyword.origin, format!("`#{}` after `#else`", keyword.text));
            }
            follows_else = keyword.text == sym::ELSE;
            if !was_one_taken && (follows_else || self.test(keyword, &line[1..])) {
                return self.check_else_is_last(follows_else);
            }
        }
    }

    /// Skips the arm that the last directive opened. Returns false if it runs to the file's end.
    fn skip_arm(&mut self) -> bool {
        let reader = self.reader();
        let end = reader.file.directives[reader.next_directive as usize - 1].arm_end;
        reader.next_directive = end.unwrap_or(reader.file.directives.len() as u32);
        let (inclusion, skipped) = (reader.inclusion, reader.next_lexeme..reader.next_stop());
        reader.next_lexeme = skipped.end;
        let is_beyond = self.section_end.is_some_and(|end| self.has_stopped || skipped.end >= end);
        self.out.origins.inclusions[inclusion as usize].skipped.push(skipped);
        !(is_beyond && self.ends_section()) && end.is_some()
    }

    /// On entering an arm: an `#else` must be closed by `#endif`.
    fn check_else_is_last(&mut self, is_else: bool) {
        let Reader { file, next_directive, frame, .. } = &*self.reader();
        let end = file.directives[*next_directive as usize - 1].arm_end.filter(|_| is_else);
        let Some(at) = end.map(|end| file.directives[end as usize].lexemes.start + 1) else {
            return;
        };
        let (keyword, origin) =
            (file.lexemes[at as usize].text, Origin { frame: *frame, lexeme: at });
        if self.section_end.is_some_and(|end| at >= end) {
            self.ends_section();
        } else if keyword != sym::ENDIF {
            self.error(origin, format!("`#{keyword}` after `#else`"));
        }
    }

    /// Whether the arm that this line opens is taken.
    fn test(&mut self, keyword: Piece, rest: &[Piece]) -> bool {
        let outcome = if matches!(keyword.text, sym::IFDEF | sym::IFNDEF) {
            let name = macro_name(keyword, rest);
            name.map(|name| self.macros.is_defined(name.text) == (keyword.text == sym::IFDEF))
        } else {
            self.expander.in_condition = true;
            let pieces = self.expand_all(rest);
            self.expander.in_condition = false;
            condition::evaluate(keyword.origin, &pieces)
        };
        outcome.unwrap_or_else(|error| {
            self.report(error);
            false
        })
    }

    fn line(&mut self, keyword: Piece, operands: &[Piece]) -> Outcome {
        let operands = self.expand_all(operands);
        let number = operands.first().and_then(|number| number.text.as_str().parse().ok());
        let error =
            || super::error(keyword.origin, "expected `#line number` or `#line number \"file\"`");
        let number = number.ok_or_else(error)?;
        let path = match operands.get(1) {
            Some(path) if path.kind == TokenKind::String => {
                literal::unquote(path.text.as_str()).into()
            }
            Some(_) => return Err(error()),
            None => self.out.origins.position(keyword.origin).0.clone(),
        };
        // As in DXC, the flag leaves the short form `# 1 "file"` in force.
        if self.options.ignore_line_directives && keyword.text == sym::LINE {
            return Ok(());
        }
        let (last_lexeme, inclusion) = (self.reader().next_lexeme - 1, self.reader().inclusion);
        let inclusion = &mut self.out.origins.inclusions[inclusion as usize];
        let (after_line, _) = inclusion.file.line_of(last_lexeme);
        inclusion.line_marks.push(LineMark { after_line, number, path });
        Ok(())
    }
}

fn macro_name(keyword: Piece, rest: &[Piece]) -> Outcome<Piece> {
    let name =
        rest.first().filter(|name| name.kind == TokenKind::Word && name.text != sym::DEFINED);
    name.copied().ok_or_else(|| {
        let message = format!("expected the name of a macro after `#{}`", keyword.text);
        super::error(rest.first().unwrap_or(&keyword).origin, message)
    })
}
