//! The pragmas that DXC knows. Like it, we drop all others in silence.

use super::{Origin, Piece, Preprocessor, spell};
use crate::ast::Orientation;
use crate::{Diagnostic, Severity, TokenKind, lexer, literal};

#[derive(Debug, Default)]
pub(super) struct Pragmas {
    pub pack_matrix: Option<Orientation>,
    /// The text of each pragma, with the index of the token that follows it.
    pub written: Vec<(u32, String)>,
    rules: Vec<Rule>,
    /// The rules that each `push` found.
    pushed: Vec<usize>,
}

/// What `#pragma dxc diagnostic` asks for a warning, over a stretch of tokens.
#[derive(Debug)]
struct Rule {
    flag: String,
    /// `None` is "ignored".
    severity: Option<Severity>,
    start: u32,
    end: u32,
}

impl Pragmas {
    /// The severity of `diagnostic` at the token `at`, or `None` if it is turned off there.
    pub fn severity<P>(&self, diagnostic: &Diagnostic<P>, at: u32) -> Option<Severity> {
        let applies = |rule: &&Rule| {
            let is_named = |flag| rule.flag == flag || rule.flag == "everything";
            (rule.start..rule.end).contains(&at)
                && diagnostic.code.warning_name().is_some_and(is_named)
        };
        self.rules.iter().rfind(applies).map_or(Some(diagnostic.severity), |rule| rule.severity)
    }

    /// Obeys `#pragma dxc diagnostic words`. Returns `None` if that makes no sense.
    fn diagnostic(&mut self, words: &[&str], at: u32) -> Option<()> {
        let (severity, option) = match *words {
            ["push"] => {
                self.pushed.push(self.rules.len());
                return Some(());
            }
            ["pop"] => {
                let first = self.pushed.pop()?;
                self.rules[first..].iter_mut().for_each(|rule| rule.end = rule.end.min(at));
                return Some(());
            }
            ["ignored", option] => (None, option),
            ["warning", option] => (Some(Severity::Warning), option),
            ["error" | "fatal", option] => (Some(Severity::Error), option),
            _ => return None,
        };
        let flag = option.strip_prefix("\"-W")?.strip_suffix('"')?.to_owned();
        self.rules.push(Rule { flag, severity, start: at, end: u32::MAX });
        Some(())
    }
}

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, origin: Origin, pieces: &[Piece]) {
        let words: Vec<_> = pieces.iter().map(|piece| piece.text.as_str()).collect();
        let at = self.out.tokens.len() as u32;
        let understood = match words[..] {
            ["once", ..] => return self.include_once(),
            ["message", ..] => return self.message(origin, &pieces[1..]),
            ["pack_matrix", ..] => self.pack_matrix(&pieces[1..]),
            ["dxc" | "clang" | "GCC", "diagnostic", ..] => {
                self.out.pragmas.diagnostic(&words[2..], at)
            }
            _ => Some(()),
        };
        if understood.is_none() {
            let message = format!("the malformed `#pragma {}` is ignored", spell(pieces));
            self.report(Diagnostic::warning("ignored-pragmas", origin, message));
        }
        self.out.pragmas.written.push((at, spell(pieces)));
    }

    /// Obeys `_Pragma(operand)`.
    pub(super) fn pragma_operator(&mut self, operator: Piece, operand: &[Piece]) {
        match self.expand_all(operand)[..] {
            [string] if string.kind == TokenKind::String => {
                let mut lexemes = lexer::lex(&literal::unquote(string.text.as_str()));
                lexemes.pop();
                let pieces: Vec<_> =
                    lexemes.iter().map(|it| Piece::new(*it, string.origin)).collect();
                self.pragma(operator.origin, &pieces);
            }
            _ => self.error(operator.origin, "`_Pragma` takes one string"),
        }
    }

    fn pack_matrix(&mut self, operands: &[Piece]) -> Option<()> {
        let orientation = match spell(&self.expand_all(operands)).replace(' ', "").as_str() {
            "(row_major)" => Orientation::RowMajor,
            "(column_major)" => Orientation::ColumnMajor,
            _ => return None,
        };
        self.out.pragmas.pack_matrix = Some(orientation);
        Some(())
    }

    fn message(&mut self, origin: Origin, operands: &[Piece]) {
        let operands = self.expand_all(operands);
        let strings = operands.iter().filter(|piece| piece.kind == TokenKind::String);
        let text: String = strings.map(|piece| literal::unquote(piece.text.as_str())).collect();
        self.report(Diagnostic::warning("#pragma-messages", origin, text));
    }
}
