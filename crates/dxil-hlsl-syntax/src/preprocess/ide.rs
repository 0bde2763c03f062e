//! From an editor's offsets to tokens and macros, and back.

use std::ops::Range;
use std::sync::Arc;

use super::{Inclusion, Origin, Preprocessed};
use crate::ide::{self, Site, Word};
use crate::name::sym;
use crate::{Name, SourceFile, Token, TokenKind};

/// One file, as a unit has read it.
pub struct FileView<'a> {
    source: &'a Preprocessed,
    /// A file may be included many times.
    inclusions: Vec<usize>,
    pub path: &'a Arc<str>,
    pub file: &'a Arc<SourceFile>,
}

/// A `#define` that was obeyed.
pub struct MacroDefinition<'a> {
    pub name: Name,
    inclusion: &'a Inclusion,
    line: Range<u32>,
    /// It is predefined, or from `-D`.
    pub is_given: bool,
}

impl Preprocessed {
    /// `None` unless the unit has read a file whose path passes the test.
    pub fn file(&self, mut is_it: impl FnMut(&str) -> bool) -> Option<FileView<'_>> {
        let all = &self.origins.inclusions;
        let inclusions = Vec::from_iter((1..all.len()).filter(|&it| is_it(&all[it].path)));
        let Inclusion { path, file, .. } = &all[*inclusions.first()?];
        Some(FileView { source: self, inclusions, path, file })
    }

    /// Where a token is spelled, perhaps in a macro's body. `None` if `##` or `-D` made it.
    pub fn spelling(&self, token: u32) -> Option<Site> {
        let (inclusion, lexeme) = self.origins.spelling(self.token_origins[token as usize]);
        let written = self.origins.inclusions[inclusion].file.lexemes[lexeme as usize].text;
        (inclusion > 0 && written == self.tokens[token as usize].text)
            .then(|| self.origins.inclusions[inclusion].site(lexeme, lexeme))
    }

    /// Where some tokens are written, or the outermost macros that they come from.
    pub fn site(&self, first: u32, last: u32) -> Site {
        let [first, last] =
            [first, last].map(|it| self.written_at(self.token_origins[it as usize]));
        self.origins.inclusions[first.0].site(first.1, if first.0 == last.0 { last.1 } else { 0 })
    }

    /// In the order of the files.
    pub fn macros(&self) -> Vec<MacroDefinition<'_>> {
        let definitions = self.obeyed().filter(|&(.., keyword, _)| keyword == sym::DEFINE);
        definitions
            .map(|(inclusion, line, _, name)| self.definition(inclusion, line, name))
            .collect()
    }

    /// The same, to be parsed whatever is wrong with it: its errors are dropped, its braces are
    /// closed, and what doesn't parse will be an item too.
    pub fn mended(mut self) -> Preprocessed {
        self.diagnostics.clear();
        self.is_mended = true;
        let depth =
            |it: &Token| i32::from(it.text == sym::L_BRACE) - i32::from(it.text == sym::R_BRACE);
        if let missing @ 1.. = self.tokens.iter().map(depth).sum::<i32>() {
            self.close_braces(missing as usize);
        }
        self
    }

    /// A `}` that is indented less than the line of its `{` closes another. The rest go at the end.
    fn close_braces(&mut self, mut missing: usize) {
        let (mut tokens, mut origins, mut open) = (Vec::new(), Vec::new(), Vec::new());
        let punct = |text| Token { kind: TokenKind::Punct, text, pack_matrix: None };
        for (&token, &origin) in self.tokens.iter().zip(&self.token_origins) {
            if token.text == sym::L_BRACE {
                open.push(self.indentation(origin));
            } else if token.text == sym::R_BRACE {
                let own = self.indentation(origin);
                while open.pop().is_some_and(|it| it > own) && missing > 0 && !open.is_empty() {
                    tokens.push(token);
                    origins.push(origin);
                    missing -= 1;
                }
            }
            tokens.push(token);
            origins.push(origin);
        }
        tokens.extend(std::iter::repeat_n([sym::R_BRACE, sym::SEMI].map(punct), missing).flatten());
        origins.resize(tokens.len() + 1, self.token_origins[self.tokens.len()]);
        (self.tokens, self.token_origins) = (tokens, origins);
    }

    fn indentation(&self, origin: Origin) -> usize {
        let (inclusion, lexeme) = self.written_at(origin);
        let file = &self.origins.inclusions[inclusion].file;
        file.text()[file.line_of(lexeme).1].bytes().take_while(u8::is_ascii_whitespace).count()
    }

    fn written_at(&self, origin: Origin) -> (usize, u32) {
        self.origins.spelling(self.origins.use_site(origin))
    }

    /// A lexeme, then the `#include` that leads to it, and so on.
    fn trail(&self, inclusion: usize, lexeme: u32) -> impl Iterator<Item = (usize, u32)> {
        std::iter::successors(Some((inclusion, lexeme)), |&(inclusion, _)| {
            Some(self.written_at(self.origins.inclusions[inclusion].included_at?))
        })
    }

    /// It sorts as the preprocessor reads.
    fn order(&self, inclusion: usize, lexeme: u32) -> Vec<(usize, u32)> {
        let mut trail = Vec::from_iter(self.trail(inclusion, lexeme));
        trail.reverse();
        trail
    }

    /// Each `#define` and `#undef` in an arm that was taken: where it is, its keyword and its name.
    fn obeyed(&self) -> impl Iterator<Item = (usize, Range<u32>, Name, Name)> {
        self.origins.inclusions.iter().enumerate().flat_map(|(index, inclusion)| {
            inclusion.file.directives.iter().filter_map(move |directive| {
                let [_, keyword, name, ..] = inclusion.file.line(directive) else { return None };
                (matches!(keyword.text, sym::DEFINE | sym::UNDEF)
                    && !inclusion.skips(directive.lexemes.start))
                .then(|| (index, directive.lexemes.clone(), keyword.text, name.text))
            })
        })
    }

    fn definition(&self, inclusion: usize, line: Range<u32>, name: Name) -> MacroDefinition<'_> {
        let is_given = inclusion == 0;
        MacroDefinition { name, inclusion: &self.origins.inclusions[inclusion], line, is_given }
    }
}

impl Inclusion {
    fn site(&self, first: u32, last: u32) -> Site {
        let range = self.file.extent(first, last);
        Site { path: self.path.clone(), file: self.file.clone(), range }
    }

    fn skips(&self, lexeme: u32) -> bool {
        let next = self.skipped.partition_point(|it| it.end <= lexeme);
        self.skipped.get(next).is_some_and(|it| it.contains(&lexeme))
    }
}

impl<'a> FileView<'a> {
    pub fn site(&self, range: Range<usize>) -> Site {
        Site { path: self.path.clone(), file: self.file.clone(), range }
    }

    /// Whether the token, or the outermost macro that it comes from, is written here.
    pub fn has(&self, token: u32) -> bool {
        self.is_own(self.source.written_at(self.source.token_origins[token as usize]).0)
    }

    /// Those that the word became: none for a macro's name, and many for a word in a macro's body.
    pub fn tokens_of(&self, word: Word) -> Vec<u32> {
        let Preprocessed { tokens, token_origins, origins, .. } = self.source;
        let is_word = |&token: &u32| {
            let (inclusion, lexeme) = origins.spelling(token_origins[token as usize]);
            lexeme == word.lexeme && self.is_own(inclusion)
        };
        let named = (0..).zip(tokens).filter(|(_, it)| it.text == word.name);
        named.map(|(token, _)| token).filter(is_word).collect()
    }

    /// The definition that is in force at `word`. In a directive, any will do.
    pub fn macro_at(&self, word: Word) -> Option<MacroDefinition<'a>> {
        let source = self.source;
        let here = source.order(self.reading(word), word.lexeme);
        let named = source.obeyed().filter(|&(.., name)| name == word.name);
        let (before, after): (Vec<_>, Vec<_>) =
            named.partition(|(inclusion, line, ..)| source.order(*inclusion, line.start) < here);
        let last = before.iter().max_by_key(|it| source.order(it.0, it.1.start));
        let is_in_directive = self.file.directive_around(word.lexeme).is_some();
        let others = before.iter().rev().chain(&after).filter(|_| is_in_directive);
        let (inclusion, line, ..) =
            last.into_iter().chain(others).find(|it| it.2 == sym::DEFINE)?;
        Some(source.definition(*inclusion, line.clone(), word.name))
    }

    /// What the macro at `word` became, if it stands in code and in no other macro.
    pub fn expansion(&self, word: Word, takes_arguments: bool) -> Option<String> {
        let mut depth = 0;
        let is_last = |it: &crate::lexer::Lexeme| {
            depth += i32::from(it.text == sym::L_PAREN) - i32::from(it.text == sym::R_PAREN);
            depth == 0
        };
        let rest = &self.file.lexemes[word.lexeme as usize + 1..];
        let len = if takes_arguments { rest.iter().position(is_last)? + 1 } else { 0 };
        let (inclusion, lexemes) = (self.reading(word), word.lexeme..=word.lexeme + len as u32);
        let all = self.source.tokens.iter().zip(&self.source.token_origins);
        let own = all.filter(|&(_, &origin)| {
            let written = self.source.written_at(origin);
            written.0 == inclusion && lexemes.contains(&written.1)
        });
        Some(ide::spell(own.map(|(it, _)| (it.kind, it.text)))).filter(|it| !it.is_empty())
    }

    /// The bytes of the arms that were never taken.
    pub fn skipped(&self) -> Vec<Range<usize>> {
        let all = || self.inclusions.iter().map(|&it| &self.source.origins.inclusions[it]);
        let is_never_read = |it: &&Range<u32>| {
            !it.is_empty() && all().all(|pass| pass.skips(it.start) && pass.skips(it.end - 1))
        };
        let mut arms = Vec::from_iter(all().flat_map(|it| &it.skipped).filter(is_never_read));
        // An arm that another reading has entered lies only within wider ones, which are not here.
        arms.sort_by_key(|it| (it.start, std::cmp::Reverse(it.end)));
        arms.dedup_by(|inner, outer| inner.end <= outer.end);
        arms.into_iter().map(|it| self.file.extent(it.start, it.end - 1)).collect()
    }

    /// The path of the file that an `#include` at `offset` names.
    pub fn included_at(&self, offset: usize) -> Option<&'a Arc<str>> {
        let lexeme = self.file.lexemes.partition_point(|it| it.offset as usize <= offset);
        let line = self.file.directive_around(lexeme.checked_sub(1)? as u32)?;
        let lexemes = &self.file.lexemes[line.start as usize..line.end as usize];
        (lexemes.get(1)?.text == sym::INCLUDE).then_some(())?;
        let mut all = self.source.origins.inclusions.iter();
        let is_from_here = |it: &&Inclusion| {
            let at = it.included_at.map(|it| self.source.written_at(it));
            at.is_some_and(|(inclusion, lexeme)| self.is_own(inclusion) && line.contains(&lexeme))
        };
        // After `#pragma once` a file isn't entered again.
        let written = String::from_iter(lexemes[2..].iter().map(|it| it.text.as_str()));
        let written = written.replace('\\', "/").to_lowercase();
        let tail = format!("/{}", written.trim_matches(['"', '<', '>', '.', '/']));
        let entered = all.clone().find(is_from_here);
        Some(&entered.or_else(|| all.find(|it| it.path.to_lowercase().ends_with(&tail)))?.path)
    }

    /// The bytes of the `#include` here that leads to the file at `path`.
    pub fn include_of(&self, path: &str) -> Option<Range<usize>> {
        let target = self.source.origins.inclusions.iter().position(|it| &*it.path == path)?;
        let (_, lexeme) = self.source.trail(target, 0).skip(1).find(|it| self.is_own(it.0))?;
        let line = self.file.directive_around(lexeme)?;
        Some(self.file.extent(line.start, line.end - 1))
    }

    fn is_own(&self, inclusion: usize) -> bool {
        self.inclusions.binary_search(&inclusion).is_ok()
    }

    /// The first inclusion that doesn't skip the word.
    fn reading(&self, word: Word) -> usize {
        let reads = |&it: &usize| !self.source.origins.inclusions[it].skips(word.lexeme);
        self.inclusions.iter().copied().find(reads).unwrap_or(self.inclusions[0])
    }
}

impl MacroDefinition<'_> {
    /// Of its name.
    pub fn site(&self) -> Site {
        self.inclusion.site(self.line.start + 2, self.line.start + 2)
    }

    /// Of the whole directive.
    pub fn extent(&self) -> Site {
        self.inclusion.site(self.line.start, self.line.end - 1)
    }

    /// `None` if it takes no parentheses.
    pub fn parameters(&self) -> Option<Vec<Name>> {
        let Range { start, end } = self.line;
        ide::parameters(&self.inclusion.file.lexemes[start as usize..end as usize])
    }
}
