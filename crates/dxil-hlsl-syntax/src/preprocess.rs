//! The C preprocessor, as DXC has it.

mod condition;
mod directive;
mod expand;
pub(crate) mod ide;
mod include;
mod lookup;
mod macros;
mod options;
mod origin;
mod pragma;
mod print;
mod section;

use std::sync::{Arc, LazyLock};

use salsa::Database;

pub use self::include::Include;
pub use self::lookup::{Answer, Files, Lookup, Question, Roots, SearchPath};
use self::macros::Macros;
pub use self::options::PreprocessOptions;
use self::origin::{Frame, Inclusion, Origin, Origins};
use self::pragma::Pragmas;
use crate::fingerprint::Reading;
use crate::lexer::Lexeme;
use crate::name::sym;
use crate::{Code, Diagnostic, Location, Name, SourceFile, Span, Token, TokenKind};

/// More errors than this say nothing new.
pub(crate) const MAX_ERRORS: usize = 50;

/// The macros that may be there with no `-D` and no `#define`.
pub(crate) static STANDARD_MACROS: LazyLock<Vec<Name>> = LazyLock::new(|| {
    let predefined =
        PreprocessOptions { native_16bit: true, ..PreprocessOptions::default() }.as_source();
    let builtins = macros::BUILTINS.iter().map(|(name, _)| Name::new(name));
    builtins.chain(predefined.defined_macros()).collect()
});

/// A file with its includes read and its macros expanded.
#[derive(Debug, Default)]
pub struct Preprocessed {
    pub diagnostics: Vec<Diagnostic<Location>>,
    /// Each file that was read, once, in the order of first use. The main file comes first.
    pub opened: Vec<Include>,
    /// All that was asked of the files, with the answers.
    pub lookups: Vec<(Lookup, Answer<Arc<SourceFile>>)>,
    /// The value of [`PreprocessOptions::root_signature_macro`] at the end of the file, if it is defined.
    pub root_signature: Option<String>,
    /// Whether a comment or a space may change the tokens, through `__LINE__`, `__FILE__` or `#`.
    pub reads_position: bool,
    /// About how many bytes this added to the database.
    pub weight: usize,
    /// See [`Self::mended`].
    pub(crate) is_mended: bool,
    tokens: Vec<Token>,
    /// The index of each token before which a file starts or ends.
    file_changes: Vec<u32>,
    /// One for each token, and one for the end.
    token_origins: Vec<Origin>,
    origins: Origins,
    pragmas: Pragmas,
}

/// Preprocesses `file`, whose includes are sought beside `path`.
pub fn preprocess(
    db: &dyn Database,
    path: &str,
    file: Arc<SourceFile>,
    options: &PreprocessOptions,
    files: &mut dyn Files,
) -> Preprocessed {
    let roots = Roots { input: path, include_dirs: &options.include_dirs };
    let mut preprocessor = Preprocessor::new(options, include::Search::new(files, roots));
    preprocessor.macros = Macros::builtin();
    let command_line = Arc::new(options.as_source());
    preprocessor.enter(SearchPath::default(), "<command line>".into(), command_line, None);
    preprocessor.run(db);
    preprocessor.out.opened.push(Include { path: path.into(), file: file.clone(), depth: 0 });
    preprocessor.enter(roots.main_file(), path.into(), file, None);
    let end = preprocessor.run(db);
    preprocessor.out.token_origins.push(end);
    preprocessor.read_root_signature();
    preprocessor.out
}

impl Preprocessed {
    /// Two results with equal tokens are the same program.
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// How many tokens from `start` on are of one file, with none of another between them.
    pub(crate) fn rest_of_file(&self, start: u32) -> usize {
        let next = self.file_changes.get(self.file_changes.partition_point(|&it| it <= start));
        next.map_or(self.tokens.len(), |&it| it as usize) - start as usize
    }

    pub(crate) fn is_in_main_file(&self, token: u32) -> bool {
        // The command line is read before it.
        self.origins.spelling(self.origins.use_site(self.token_origins[token as usize])).0 == 1
    }

    /// Where tokens, counted from the first of all, were written.
    pub(crate) fn locate(&self, span: Span) -> Location {
        let [first, last] = self.ends(span);
        self.origins.locate(first, last)
    }

    fn ends(&self, span: Span) -> [Origin; 2] {
        let origin = |index: u32| self.token_origins[(index as usize).min(self.tokens.len())];
        [span.start, span.end.saturating_sub(1).max(span.start)].map(origin)
    }

    /// The file, line and column of a token, counted from the first of all.
    pub(crate) fn position(&self, token: u32) -> (&Arc<str>, u32, u32) {
        self.origins.position(self.token_origins[(token as usize).min(self.tokens.len())])
    }

    /// Each pass through a file, given the bodies that were left unparsed.
    pub(crate) fn readings(&self, unparsed: impl Iterator<Item = Span>) -> Vec<Reading> {
        let inclusions = &self.origins.inclusions;
        let reading = |it: &Inclusion| Reading {
            path: it.path.clone(),
            skipped: it.skipped.clone(),
            unparsed: Vec::new(),
        };
        let mut readings: Vec<_> = inclusions.iter().map(reading).collect();
        for body in unparsed {
            let ends = self.ends(body);
            let [(inclusion, open), close] = ends.map(|it| self.origins.spelling(it));
            if ends.iter().all(|&it| self.origins.expansion_of(it).is_none())
                && close.0 == inclusion
                && !inclusions[inclusion].has_wide_arguments
            {
                readings[inclusion].unparsed.push(open + 1..close.1);
            }
        }
        readings
    }

    /// The macros that `-D` names.
    pub(crate) fn given_macros(&self) -> impl Iterator<Item = Name> {
        let names = self.origins.inclusions[0].file.defined_macros();
        names.filter(|name| !STANDARD_MACROS.contains(name))
    }

    /// Gives `diagnostic` the severity that pragmas ask for, and its places in files.
    pub(crate) fn resolve(&self, mut diagnostic: Diagnostic<Span>) -> Option<Diagnostic<Location>> {
        let at = diagnostic.place.map_or(0, |span| span.start);
        diagnostic.severity = self.pragmas.severity(&diagnostic, at)?;
        Some(self.origins.resolve(diagnostic.map_place(|span| self.ends(span))))
    }
}

/// A token on its way through the preprocessor.
#[derive(Clone, Copy, Debug)]
struct Piece {
    text: Name,
    kind: TokenKind,
    follows_space: bool,
    /// It names a macro, and turned up within that macro's expansion: it stays as it is for good.
    is_frozen: bool,
    origin: Origin,
}

impl Piece {
    fn new(lexeme: Lexeme, origin: Origin) -> Piece {
        let Lexeme { text, kind, follows_space, .. } = lexeme;
        Piece { text, kind, follows_space, is_frozen: false, origin }
    }

    fn end(origin: Origin) -> Piece {
        let (text, kind) = (sym::EMPTY, TokenKind::End);
        Piece { text, kind, follows_space: false, is_frozen: false, origin }
    }

    /// Another token in this one's place.
    fn respelled(self, kind: TokenKind, text: &str) -> Piece {
        Piece { text: Name::new(text), kind, is_frozen: false, ..self }
    }
}

fn error(origin: Origin, message: impl Into<String>) -> Diagnostic<Origin> {
    Code::PREPROCESSOR.error(message).at(origin)
}

/// The pieces' text, with a space wherever there was any.
fn spell(pieces: &[Piece]) -> String {
    let mut text = String::new();
    for piece in pieces {
        if piece.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(piece.text.as_str());
    }
    text
}

/// A file that is being read.
struct Reader {
    inclusion: u32,
    /// One whose lexemes count from the file's first.
    frame: u32,
    file: Arc<SourceFile>,
    next_lexeme: u32,
    next_directive: u32,
    /// The `#` of each `#if` whose `#endif` is still to come.
    open_conditions: Vec<Origin>,
}

struct Preprocessor<'a> {
    options: &'a PreprocessOptions,
    includes: include::Search<'a>,
    /// The include stack, innermost last.
    readers: Vec<Reader>,
    macros: Macros,
    expander: expand::State,
    error_count: usize,
    /// Set by an error after which more of them would be noise.
    has_stopped: bool,
    /// Within a [shared section](section), the first lexeme that it can't see.
    section_end: Option<u32>,
    out: Preprocessed,
}

impl<'a> Preprocessor<'a> {
    fn new(options: &'a PreprocessOptions, includes: include::Search<'a>) -> Self {
        Preprocessor {
            options,
            includes,
            readers: Vec::new(),
            macros: Macros::default(),
            expander: expand::State::default(),
            error_count: 0,
            has_stopped: false,
            section_end: None,
            out: Preprocessed::default(),
        }
    }

    fn enter(
        &mut self,
        search_path: SearchPath,
        path: Arc<str>,
        file: Arc<SourceFile>,
        included_at: Option<Origin>,
    ) {
        let inclusion = self.out.origins.inclusions.len() as u32;
        let (line_marks, skipped, has_wide_arguments) = Default::default();
        self.out.origins.inclusions.push(Inclusion {
            search_path,
            path,
            file: file.clone(),
            included_at,
            line_marks,
            skipped,
            has_wide_arguments,
        });
        self.out.file_changes.push(self.out.tokens.len() as u32);
        self.start_reading(inclusion, file);
    }

    fn start_reading(&mut self, inclusion: u32, file: Arc<SourceFile>) {
        let frame = self.out.origins.add(Frame { inclusion, first: 0, expansion: None });
        let (next_lexeme, next_directive, open_conditions) = Default::default();
        self.readers.push(Reader {
            inclusion,
            frame,
            file,
            next_lexeme,
            next_directive,
            open_conditions,
        });
    }

    /// Reads the file that was entered and all that it includes. Returns the place of its end.
    fn run(&mut self, db: &dyn Database) -> Origin {
        loop {
            while self.take_section(db) {}
            self.copy_plain_tokens();
            let Some(end) = self.step() else { continue };
            self.leave(end);
            if self.readers.is_empty() {
                return end.origin;
            }
        }
    }

    /// Obeys a directive, or passes on a token or all that a macro gives. Returns the file's end
    /// if it comes to that.
    fn step(&mut self) -> Option<Piece> {
        if self.reader().directive_ahead().is_some() && !self.has_stopped {
            self.directive();
            return None;
        }
        let end = loop {
            match self.expand_next() {
                Some(end @ Piece { kind: TokenKind::End, .. }) => break Some(end),
                Some(Piece { kind, text, origin, .. }) => {
                    let pack_matrix = self.out.pragmas.pack_matrix;
                    self.out.tokens.push(Token { kind, text, pack_matrix });
                    self.out.token_origins.push(origin);
                }
                None => {}
            }
            if self.expander.is_idle() {
                break None;
            }
        };
        self.end_expansions();
        end
    }

    /// The fast path: passes on the file's tokens up to the next macro or directive.
    fn copy_plain_tokens(&mut self) {
        let Some(reader) = self.readers.last_mut().filter(|_| !self.has_stopped) else { return };
        let (start, frame) = (reader.next_lexeme, reader.frame);
        let stop = reader.next_stop().min(self.section_end.unwrap_or(u32::MAX));
        let rest = &reader.file.lexemes[start as usize..stop as usize];
        let len = rest.iter().position(|it| self.macros.is_defined(it.text)).unwrap_or(rest.len());
        let pack_matrix = self.out.pragmas.pack_matrix;
        let tokens =
            rest[..len].iter().map(|it| Token { kind: it.kind, text: it.text, pack_matrix });
        self.out.tokens.extend(tokens);
        reader.next_lexeme += len as u32;
        let origins = (start..reader.next_lexeme).map(|lexeme| Origin { frame, lexeme });
        self.out.token_origins.extend(origins);
    }

    /// The next token of the innermost file, after obeying directives. Its end comes for ever.
    fn next_in_file(&mut self) -> Piece {
        loop {
            let Some(reader) = self.readers.last_mut() else {
                return Piece::end(Origin::default());
            };
            let origin = Origin { frame: reader.frame, lexeme: reader.next_lexeme };
            if self.has_stopped {
                return Piece::end(origin);
            }
            let lexeme = reader.file.lexemes[reader.next_lexeme as usize];
            let is_directive = lexeme.starts_line && lexeme.text == sym::HASH;
            if is_directive || self.section_end == Some(reader.next_lexeme) {
                if !self.ends_section() {
                    self.directive();
                }
                continue;
            }
            reader.next_lexeme += u32::from(lexeme.kind != TokenKind::End);
            return Piece::new(lexeme, origin);
        }
    }

    fn leave(&mut self, end: Piece) {
        let Some(reader) = self.readers.pop() else { return };
        self.out.file_changes.push(self.out.tokens.len() as u32);
        if end.text != sym::EMPTY {
            self.error(end.origin, "this comment never ends");
        }
        for hash in reader.open_conditions {
            self.error(hash, "this `#if` has no `#endif`");
        }
    }

    fn read_root_signature(&mut self) {
        let Some(name) = self.options.root_signature_macro.as_deref().map(Name::new) else {
            return;
        };
        let Some(origin) = self.macros.peek(name).map(|definition| definition.origin) else {
            return;
        };
        let use_site = Piece { text: name, kind: TokenKind::Word, ..Piece::end(origin) };
        // As in DXC, the text may be in strings, or bare, or both.
        let (mut text, mut follows_string) = (String::new(), true);
        for piece in self.expand_all(&[use_site]) {
            let (spelling, is_string) = (piece.text.as_str(), piece.kind == TokenKind::String);
            text.extend((piece.follows_space && !follows_string).then_some(' '));
            text +=
                &if is_string { crate::literal::unquote(spelling) } else { spelling.to_owned() };
            follows_string = is_string;
        }
        self.out.root_signature = Some(text);
    }

    fn error(&mut self, origin: Origin, message: impl Into<String>) {
        self.report(error(origin, message));
    }

    fn fatal(&mut self, code: Code, origin: Origin, message: impl Into<String>) {
        self.report(code.error(message).at(origin));
        self.has_stopped = true;
    }

    fn report(&mut self, mut diagnostic: Diagnostic<Origin>) {
        if self.ends_section() {
            return;
        }
        let severity = self.out.pragmas.severity(&diagnostic, self.out.tokens.len() as u32);
        let Some(severity) = severity.filter(|_| !self.has_stopped) else { return };
        diagnostic.severity = severity;
        self.error_count += usize::from(diagnostic.is_error());
        self.has_stopped = self.error_count >= MAX_ERRORS;
        self.out.diagnostics.push(self.out.origins.resolve(diagnostic.map_place(|it| [it; 2])));
    }
}

impl Reader {
    /// If a directive comes next, the lexeme after its `#`.
    fn directive_ahead(&self) -> Option<Name> {
        let next = self.file.directives.get(self.next_directive as usize)?;
        let at = self.next_lexeme;
        (next.lexemes.start == at).then(|| self.file.lexemes[at as usize + 1].text)
    }

    /// The index of the next directive's `#`, or of the file's end.
    fn next_stop(&self) -> u32 {
        let directive = self.file.directives.get(self.next_directive as usize);
        directive.map_or(self.file.lexemes.len() as u32 - 1, |directive| directive.lexemes.start)
    }
}
