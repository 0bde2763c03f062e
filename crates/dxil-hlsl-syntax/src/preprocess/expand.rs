//! Macro expansion: arguments, `#`, `##`, rescanning, and the macros that are built in.

use std::time::SystemTime;

use super::macros::{Builtin, MacroKind};
use super::{Frame, Origin, Piece, Preprocessor, Question, spell};
use crate::lexer::{self, Lexeme};
use crate::name::sym;
use crate::{Code, Name, TokenKind, literal};

/// How deep macro calls may lie within the arguments of other calls.
const MAX_ARGUMENT_DEPTH: u32 = 200;
/// How many tokens, and bytes of new spellings, the macros of one unit may produce.
pub(super) const MAX_EXPANDED: usize = 1 << 24;

#[derive(Default)]
pub(super) struct State {
    /// Tokens to read before the file's, the next one last.
    pending: Vec<Piece>,
    /// The macros being expanded, each with the length that `pending` had under its tokens.
    active: Vec<(usize, usize)>,
    argument_depth: u32,
    pub expanded: usize,
    counter: u32,
    /// Within `#if`, where `defined` is an operator.
    pub in_condition: bool,
}

impl State {
    pub fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }
}

struct Argument {
    written: Vec<Piece>,
    expanded: Option<Vec<Piece>>,
}

impl Preprocessor<'_> {
    /// The next token that is no macro.
    fn next_expanded(&mut self) -> Piece {
        loop {
            if let Some(piece) = self.expand_next() {
                return piece;
            }
        }
    }

    /// Takes the next token. If it is a macro, puts its expansion in front of the input instead.
    #[inline]
    pub(super) fn expand_next(&mut self) -> Option<Piece> {
        let piece = self.next_unexpanded();
        if piece.text == sym::DEFINED && self.expander.in_condition {
            return Some(self.defined(piece));
        }
        match self.macros.read(piece.text) {
            Some(index) if !piece.is_frozen && !self.has_stopped => self.call(piece, index),
            _ => Some(piece),
        }
    }

    fn call(&mut self, name: Piece, index: usize) -> Option<Piece> {
        match self.macros.definitions[index].kind.clone() {
            MacroKind::Object => self.expand(name, index, &[], &mut []),
            MacroKind::Function { .. } if !self.eat_open_paren() => return Some(name),
            MacroKind::Function { params, is_variadic } => {
                let mut args = self.arguments(name, params.len(), is_variadic)?;
                self.expand(name, index, &params, &mut args);
            }
            MacroKind::Builtin(_) if self.ends_section() => {}
            MacroKind::Builtin(builtin) => return self.builtin(name, builtin),
        }
        None
    }

    /// Lets the macros whose tokens have all been taken be expanded again.
    #[inline]
    pub(super) fn end_expansions(&mut self) {
        let State { pending, active, .. } = &mut self.expander;
        while let Some((index, _)) = active.pop_if(|(_, base)| *base >= pending.len()) {
            self.macros.definitions[index].is_active = false;
        }
    }

    /// Expands `pieces` on their own, as is done to an argument or a directive's operands.
    pub(super) fn expand_all(&mut self, pieces: &[Piece]) -> Vec<Piece> {
        let is_plain = |it: &Piece| !self.macros.is_defined(it.text) && it.text != sym::DEFINED;
        let Some(last) = pieces.last().filter(|_| !pieces.iter().all(is_plain)) else {
            return pieces.to_vec();
        };
        if self.expander.argument_depth == MAX_ARGUMENT_DEPTH {
            self.fatal(
                Code::LIMIT,
                last.origin,
                format!("macro calls nest over {MAX_ARGUMENT_DEPTH} deep"),
            );
            return Vec::new();
        }
        self.expander.argument_depth += 1;
        self.expander.pending.push(Piece::end(last.origin));
        self.expander.pending.extend(pieces.iter().rev());
        let expanded = std::iter::repeat_with(|| self.next_expanded());
        let expanded = expanded.take_while(|piece| piece.kind != TokenKind::End).collect();
        self.expander.pending.pop();
        self.expander.argument_depth -= 1;
        expanded
    }

    /// The next token. An `End` is never passed, so that no call reaches beyond it.
    fn next_unexpanded(&mut self) -> Piece {
        self.end_expansions();
        let pending = &mut self.expander.pending;
        let mut piece = match pending.pop_if(|piece| piece.kind != TokenKind::End) {
            Some(piece) => piece,
            None => pending.last().copied().unwrap_or_else(|| self.next_in_file()),
        };
        piece.is_frozen |= self.macros.peek(piece.text).is_some_and(|it| it.is_active);
        piece
    }

    fn eat_open_paren(&mut self) -> bool {
        let in_file =
            || self.readers.last().map(|it| it.file.lexemes[it.next_lexeme as usize].text);
        let next = self.expander.pending.last().map(|piece| piece.text).or_else(in_file);
        next == Some(sym::L_PAREN) && self.next_unexpanded().text == sym::L_PAREN
    }

    /// Reads a call's arguments, up to its `)`.
    fn arguments(&mut self, name: Piece, count: usize, is_variadic: bool) -> Option<Vec<Argument>> {
        let (mut args, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        let (is_idle, place) = (self.expander.is_idle(), self.place_in_file());
        let mut is_wide = false;
        loop {
            let piece = self.next_unexpanded();
            match piece.text {
                _ if piece.kind == TokenKind::End => {
                    self.error(
                        name.origin,
                        format!("this call of the macro `{}` has no `)`", name.text),
                    );
                    return None;
                }
                sym::R_PAREN if depth == 0 => break,
                sym::L_BRACE | sym::R_BRACE => is_wide = true,
                sym::COMMA if depth == 0 && !(is_variadic && args.len() + 1 == count) => {
                    args.push(std::mem::take(&mut current));
                    continue;
                }
                sym::L_PAREN => depth += 1,
                sym::R_PAREN => depth -= 1,
                _ => {}
            }
            current.push(piece);
        }
        if let Some((before, reader)) =
            place.zip(self.readers.last()).filter(|(before, reader)| before.0 != reader.next_lexeme)
        {
            is_wide |= !is_idle || before.1 != reader.next_directive;
            let inclusion = reader.inclusion as usize;
            if is_wide && !self.ends_section() {
                self.out.origins.inclusions[inclusion].has_wide_arguments = true;
            }
        }
        if count > 0 || !args.is_empty() || !current.is_empty() {
            args.push(current);
        }
        if is_variadic && args.len() + 1 == count {
            args.push(Vec::new());
        }
        if args.len() != count {
            self.report_argument_count(name, count, args.len());
            return None;
        }
        Some(args.into_iter().map(|written| Argument { written, expanded: None }).collect())
    }

    /// The indices of the next lexeme and of the next directive.
    fn place_in_file(&self) -> Option<(u32, u32)> {
        self.readers.last().map(|reader| (reader.next_lexeme, reader.next_directive))
    }

    fn report_argument_count(&mut self, name: Piece, expected: usize, given: usize) {
        let amount = if given < expected { "few" } else { "many" };
        let message = format!(
            "too {amount} arguments for the macro `{}`: {given}, not {expected}",
            name.text
        );
        let error = super::error(name.origin, message);
        self.report(match self.macros.peek(name.text) {
            Some(it) if !matches!(it.kind, MacroKind::Builtin(_)) => {
                error.with_note(Some(it.origin), "the macro is defined here")
            }
            _ => error,
        });
    }

    /// Puts the macro's body, with its arguments filled in, in front of the input.
    fn expand(&mut self, name: Piece, index: usize, params: &[Name], args: &mut [Argument]) {
        let definition = &self.macros.definitions[index];
        let (inclusion, range) = (definition.inclusion, definition.body.clone());
        let is_variadic = matches!(definition.kind, MacroKind::Function { is_variadic: true, .. });
        let file = self.out.origins.inclusions[inclusion as usize].file.clone();
        let expansion = Some((name.text, name.origin));
        let frame = self.out.origins.add(Frame { inclusion, first: range.start, expansion });
        let body = &file.lexemes[range.start as usize..range.end as usize];

        let mut pieces = self.substitute(body, frame, params, is_variadic, args);
        if let Some(first) = pieces.first_mut() {
            first.follows_space = name.follows_space;
        }
        self.charge(name.origin, pieces.len() + 1);
        self.macros.definitions[index].is_active = true;
        self.expander.active.push((index, self.expander.pending.len()));
        self.expander.pending.extend(pieces.iter().rev());
    }

    fn charge(&mut self, origin: Origin, amount: usize) {
        self.expander.expanded += amount;
        if self.expander.expanded > MAX_EXPANDED {
            self.fatal(
                Code::LIMIT,
                origin,
                format!("macros expand to more than {MAX_EXPANDED} tokens"),
            );
        }
    }

    fn substitute(
        &mut self,
        body: &[Lexeme],
        frame: u32,
        params: &[Name],
        is_variadic: bool,
        args: &mut [Argument],
    ) -> Vec<Piece> {
        let param_at = |at: usize| {
            params.iter().position(|&it| body.get(at).is_some_and(|lexeme| lexeme.text == it))
        };
        let is_paste = |at: usize| body.get(at).is_some_and(|lexeme| lexeme.text == sym::HASH2);
        let mut out = Vec::<Piece>::with_capacity(body.len());
        // Where the tokens start that the chain of `##` so far has made. It may have made none.
        let mut chain_start = 0;
        let mut at = 0;
        while at < body.len() && !self.has_stopped {
            let follows_paste = is_paste(at) && at + 1 < body.len();
            at += usize::from(follows_paste);
            let piece = Piece::new(body[at], Origin { frame, lexeme: at as u32 });
            let operand_start = out.len();
            if piece.text == sym::HASH
                && let Some(param) = param_at(at + 1)
            {
                out.push(self.stringize(piece, &args[param].written));
                at += 1;
            } else if let Some(param) = param_at(at) {
                let is_pasted = follows_paste || is_paste(at + 1);
                let is_expanded = !is_pasted || self.options.legacy_macro_expansion;
                self.append_argument(&mut out, piece, &mut args[param], is_expanded);
            } else {
                out.push(piece);
            }
            if !follows_paste {
                chain_start = operand_start;
            } else if chain_start < operand_start {
                let is_rest = is_variadic && param_at(at) == Some(params.len() - 1);
                self.paste(&mut out, operand_start, is_rest);
            }
            at += 1;
        }
        out
    }

    fn append_argument(
        &mut self,
        out: &mut Vec<Piece>,
        param: Piece,
        arg: &mut Argument,
        is_expanded: bool,
    ) {
        let start = out.len();
        out.extend_from_slice(match is_expanded {
            true => arg.expanded.get_or_insert_with(|| self.expand_all(&arg.written)),
            false => &arg.written,
        });
        self.charge(param.origin, out.len() - start);
        if let Some(first) = out.get_mut(start) {
            first.follows_space = param.follows_space;
        }
    }

    fn stringize(&mut self, hash: Piece, argument: &[Piece]) -> Piece {
        let text = literal::quote(&spell(argument));
        let is_in_file = |it: &Piece| self.out.origins.expansion_of(it.origin).is_none();
        if argument.iter().skip(1).any(is_in_file) && !self.ends_section() {
            self.out.reads_position = true;
        }
        self.charge(hash.origin, text.len());
        hash.respelled(TokenKind::String, &text)
    }

    /// Joins the token at `right`, if there is one, to the one before it.
    fn paste(&mut self, out: &mut Vec<Piece>, right: usize, is_variadic_argument: bool) {
        let left = out[right - 1];
        // `, ## __VA_ARGS__` pastes nothing, and drops the comma when there are no arguments.
        if is_variadic_argument && left.text == sym::COMMA {
            out.truncate(out.len() - usize::from(out.len() == right));
            return;
        }
        let Some(next) = out.get(right) else { return };
        let text = format!("{}{}", left.text, next.text);
        self.charge(left.origin, text.len());
        match lexer::single_token(&text) {
            Some(kind) => {
                out[right - 1] = left.respelled(kind, &text);
                out.remove(right);
            }
            None if self.options.legacy_macro_expansion => {}
            None => self.error(left.origin, format!("`##` makes `{text}`, which is not one token")),
        }
    }

    fn defined(&mut self, operator: Piece) -> Piece {
        let has_parens = self.eat_open_paren();
        let name = self.next_unexpanded();
        if name.kind != TokenKind::Word {
            self.error(operator.origin, "`defined` must be followed by the name of a macro");
        } else if has_parens && self.next_unexpanded().text != sym::R_PAREN {
            self.error(operator.origin, "missing `)` after `defined`");
        }
        truth(operator, self.macros.is_defined(name.text))
    }

    fn builtin(&mut self, name: Piece, builtin: Builtin) -> Option<Piece> {
        let number = |value: u32| name.respelled(TokenKind::Number, &value.to_string());
        let string = |value: &str| name.respelled(TokenKind::String, &literal::quote(value));
        self.out.reads_position |=
            matches!(builtin, Builtin::Line | Builtin::File | Builtin::BaseFile);
        Some(match builtin {
            Builtin::Line => number(self.out.origins.position(name.origin).1),
            Builtin::File => {
                let (inclusion, _) =
                    self.out.origins.spelling(self.out.origins.use_site(name.origin));
                let path = self.out.origins.inclusions[inclusion].search_path.clone();
                self.look_up(Question::Path, &path);
                string(self.out.origins.position(name.origin).0)
            }
            Builtin::BaseFile => {
                self.look_up(Question::Path, &self.includes.roots.main_file());
                string(&self.out.opened.first()?.path)
            }
            Builtin::IncludeLevel => number(self.readers.len().saturating_sub(1) as u32),
            Builtin::Counter => {
                self.expander.counter += 1;
                number(self.expander.counter - 1)
            }
            Builtin::Date | Builtin::Time | Builtin::Timestamp => {
                self.look_up(Question::Clock, &self.includes.roots.main_file());
                // "Sun, 06 Nov 1994 08:49:37 GMT"
                let now = httpdate::fmt_http_date(SystemTime::now());
                let (day, month, year) =
                    (now[5..7].trim_start_matches('0'), &now[8..11], &now[12..16]);
                string(&match builtin {
                    Builtin::Date => format!("{month} {day:>2} {year}"),
                    Builtin::Time => now[17..25].to_owned(),
                    _ => format!("{} {month} {day:>2} {} {year}", &now[..3], &now[17..25]),
                })
            }
            Builtin::Pragma => {
                let operand = self.builtin_operand(name)?;
                self.pragma_operator(name, &operand);
                return None;
            }
            Builtin::HasInclude => {
                let operand = self.builtin_operand(name)?;
                truth(name, self.has_include(name, &operand))
            }
            Builtin::HasFeature => self.builtin_operand(name).map(|_| truth(name, false))?,
        })
    }

    fn builtin_operand(&mut self, name: Piece) -> Option<Vec<Piece>> {
        if !self.eat_open_paren() {
            self.error(name.origin, format!("expected `(` after `{}`", name.text));
            return None;
        }
        Some(self.arguments(name, 1, false)?.pop()?.written)
    }
}

fn truth(place: Piece, value: bool) -> Piece {
    Piece { text: if value { sym::ONE } else { sym::ZERO }, kind: TokenKind::Number, ..place }
}
