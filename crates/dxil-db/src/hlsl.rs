//! Runs the HLSL front end, and leads from its IR back to the source.

mod files;
mod fingerprint;
pub(crate) mod root_signature;
mod settings;
mod token_key;

use std::hash::BuildHasher;
use std::sync::Arc;

use dxil_hlsl::{Module, Output};
use dxil_hlsl_syntax::{self as syntax, Preprocessed, Unit};
use dxil_ir::{Dialect, print_module};

use self::files::LexedFiles;
pub use self::fingerprint::Fingerprint;
use self::settings::Settings;
use crate::debug_info::{Position, Positions};
use crate::{Code, Compiler, Diagnostic, Includes, Location, Options, Roots, Source};

#[derive(Default)]
pub(crate) struct Hlsl {
    database: dxil_hlsl::Database,
    /// Without its module.
    last: Option<Checked>,
    /// How often each of the front end's queries has run since this was last taken.
    pub executed: Vec<(String, u64)>,
    kept: Option<token_key::Kept>,
    has_large_stack: bool,
    /// The last output holds positions and sources, so any edit changes it.
    has_debug_info: bool,
}

/// A source, and what the front end made of it.
struct Checked {
    unit: Arc<Unit>,
    settings: Settings,
    output: Output,
}

impl Checked {
    fn roots(&self) -> Roots<'_> {
        Roots {
            input: &self.unit.source.opened[0].path,
            include_dirs: &self.settings.preprocessor.include_dirs,
        }
    }

    fn place(&self, loc: dxil_hlsl::Loc) -> syntax::Place {
        self.output.locator.place(loc, &self.unit).expect("it comes from this compile")
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        let Output { diagnostics, name_diagnostics, .. } = &self.output;
        let placed = diagnostics.iter().map(|it| it.clone().map_place(|loc| self.place(loc)));
        let mut found: Vec<_> = name_diagnostics.iter().cloned().chain(placed).collect();
        found.sort_by_key(|it| it.place.map(|it| (it.item, it.span.start)));
        let found = found.into_iter().filter_map(|it| self.unit.resolve(it));
        self.unit.diagnostics.iter().cloned().chain(found).collect()
    }
}

impl Hlsl {
    /// There is no module if there are errors.
    pub fn lower(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> (Option<Module>, Vec<Diagnostic>) {
        self.has_debug_info = options.debug_info.is_some();
        let checked = match self.kept.take().filter(|it| it.is_of(source, options, includes)) {
            Some(kept) => Ok(kept.checked),
            None => self.check(source, options, includes),
        };
        self.last = None;
        let checked = match checked {
            Ok(checked) => self.last.insert(checked),
            Err(error) => return (None, vec![*error]),
        };
        let diagnostics = checked.diagnostics();
        // A pragma may have turned a warning into an error.
        (
            checked.output.module.take().filter(|_| !diagnostics.iter().any(Diagnostic::is_error)),
            diagnostics,
        )
    }

    /// The text that `--print ir` writes.
    pub fn print(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> (Option<String>, Vec<Diagnostic>) {
        let (module, diagnostics) = self.lower(source, options, includes);
        (module.map(|module| print_module(&module.to_ir(), Dialect::Exact)), diagnostics)
    }

    fn check(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Result<Checked, Box<Diagnostic>> {
        let (preprocessed, mut settings) = run_preprocessor(source, options, includes)?;
        settings.checker.root_signature = preprocessed.root_signature.clone();
        let shader = rustc_hash::FxBuildHasher.hash_one((
            source.path,
            &settings.checker,
            &settings.preprocessor.defines,
        ));
        on_large_stack(self.has_large_stack, || {
            let unit = Arc::new(match &self.last {
                Some(earlier) => earlier.unit.reparse(Arc::new(preprocessed)),
                None => syntax::parse(Arc::new(preprocessed)),
            });
            let mut session = self.database.session(shader);
            let output = session.compile(unit.clone(), &settings.checker);
            self.executed.extend(session.take_executed());
            Checked { unit, settings, output }
        })
    }

    /// After a compile that made no module, there is nothing to tell of the last.
    pub fn forget(&mut self) {
        self.last = None;
    }

    /// The source of a place in the last module.
    pub fn locate(&self, place: &dxil_ir::Place) -> Option<Location> {
        let last = self.last.as_ref()?;
        Some(last.unit.locate(last.place(last.output.places.find(place)?)))
    }

    /// The text that `-P` writes.
    pub fn preprocess(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> (Option<String>, Vec<Diagnostic>) {
        self.forget();
        match run_preprocessor(source, options, includes) {
            Ok((preprocessed, _)) => {
                let text = (!preprocessed.has_errors()).then(|| preprocessed.to_text());
                (text, preprocessed.diagnostics)
            }
            Err(error) => (None, vec![*error]),
        }
    }
}

impl Positions for Hlsl {
    fn position(&self, place: &dxil_ir::Place) -> Option<Position> {
        let last = self.last.as_ref()?;
        let (path, line, column) = last.unit.position(last.place(last.output.places.find(place)?));
        Some(Position { path: path.clone(), line, column })
    }

    fn sources(&self) -> Vec<(String, String)> {
        let opened = self.last.iter().flat_map(|last| &last.unit.source.opened);
        opened.map(|it| (it.path.to_string(), it.file.text().to_owned())).collect()
    }
}

#[doc(hidden)]
impl Compiler {
    /// A compiler whose front end shares its work with all that were given a clone of `database`.
    pub fn sharing(database: dxil_hlsl::Database) -> Compiler {
        let mut compiler = Compiler::new();
        compiler.hlsl.database = database;
        compiler
    }
    /// Promises that every thread that calls this compiler has 64 MB of stack, which spares
    /// each compile of HLSL the start of a thread.
    pub fn assume_large_stack(&mut self) {
        self.hlsl.has_large_stack = true;
    }
}

/// The parser and the checker recurse, and the caller's stack may be small.
fn on_large_stack<T: Send>(
    has_one: bool,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Box<Diagnostic>> {
    if has_one {
        return Ok(work());
    }
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(dxil_hlsl::STACK_SIZE).spawn_scoped(scope, work);
        let thread = thread
            .map_err(|error| Code::INTERNAL.error(format!("cannot start a thread: {error}")))?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn run_preprocessor(
    source: &Source<'_>,
    options: &Options,
    includes: &mut dyn Includes,
) -> Result<(Preprocessed, Settings), Box<Diagnostic>> {
    let settings = Settings::new(options).map_err(|it| Code::OPTIONS.error(it))?;
    let main = files::lexed(source.path, source.text);
    let preprocessed =
        syntax::preprocess(source.path, main, &settings.preprocessor, &mut LexedFiles(includes));
    Ok((preprocessed, settings))
}
