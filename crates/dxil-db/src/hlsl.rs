//! Runs the HLSL front end, and leads from its IR back to the source.

mod files;
mod fingerprint;
mod functions;
pub(crate) mod root_signature;
mod settings;
mod token_key;

use std::sync::Arc;

use dxil_hlsl::{Output, Places, SharedModule};
use dxil_hlsl_syntax::{self as syntax, Preprocessed, Unit};
use dxil_ir::{Dialect, print_module};

use self::files::LexedFiles;
pub use self::fingerprint::Fingerprint;
use self::functions::Functions;
use self::settings::Settings;
use self::token_key::Parsed;
pub use self::token_key::Reach;
use crate::database::Database;
use crate::debug_info::{Position, Positions};
use crate::{Code, Compiler, Diagnostic, Includes, Location, Options, Source};

#[derive(Default)]
pub(crate) struct Hlsl {
    last: Option<Lowered>,
    functions: Functions,
    kept: Option<token_key::Kept>,
    has_large_stack: bool,
    /// The last output holds positions and sources, so any edit changes it.
    has_debug_info: bool,
}

/// What a module was made from.
struct Lowered {
    parsed: Parsed,
    places: Places,
    parsed_bodies: Vec<syntax::Place>,
}

impl Hlsl {
    /// There is no module if there are errors.
    pub fn lower(
        &mut self,
        db: &mut Database,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> (Option<SharedModule>, Vec<Diagnostic>) {
        self.lower_by(source, options, includes, |functions, unit, options| {
            functions.compile(db, unit, options)
        })
    }

    /// The text that `--print ir` writes.
    pub fn print(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> (Option<String>, Vec<Diagnostic>) {
        let (module, diagnostics) = self.lower_by(source, options, includes, |_, unit, options| {
            dxil_hlsl::compile(unit, options)
        });
        (module.map(|module| print_module(&module, Dialect::Exact)), diagnostics)
    }

    fn lower_by<M: Send>(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
        compile: impl FnOnce(&mut Functions, &Arc<Unit>, &dxil_hlsl::Options) -> Output<M> + Send,
    ) -> (Option<M>, Vec<Diagnostic>) {
        self.has_debug_info = options.debug_info.is_some();
        let parsed = match self.kept.take().filter(|it| it.is_of(source, options, includes)) {
            Some(kept) => Ok(kept.parsed),
            None => self.parse(source, options, includes),
        };
        self.last = None;
        let compiled = parsed.and_then(|parsed| {
            let compile = || compile(&mut self.functions, &parsed.unit, &parsed.settings.checker);
            Ok((on_large_stack(self.has_large_stack, compile)?, parsed))
        });
        let (output, parsed) = match compiled {
            Ok(it) => it,
            Err(error) => return (None, vec![*error]),
        };
        let unit = &parsed.unit;
        let found = output.diagnostics.into_iter().filter_map(|it| unit.resolve(it));
        let diagnostics: Vec<_> = unit.diagnostics.iter().cloned().chain(found).collect();
        // A pragma may have turned a warning into an error.
        let module = output.module.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
        self.last =
            Some(Lowered { parsed, places: output.places, parsed_bodies: output.parsed_bodies });
        (module, diagnostics)
    }

    fn parse(
        &self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Result<Parsed, Box<Diagnostic>> {
        let (preprocessed, mut settings) = run_preprocessor(source, options, includes)?;
        settings.checker.root_signature = preprocessed.root_signature.clone();
        let (preprocessed, earlier) = (Arc::new(preprocessed), &self.last);
        let unit = on_large_stack(self.has_large_stack, || match earlier {
            Some(earlier) => earlier.parsed.unit.reparse(preprocessed),
            None => syntax::parse(preprocessed),
        })?;
        Ok(Parsed { unit: Arc::new(unit), settings, used_items: None })
    }

    /// After a compile that made no module, there is nothing to tell of the last.
    pub fn forget(&mut self) {
        self.last = None;
    }

    /// The source of a place in the last module.
    pub fn locate(&self, place: &dxil_ir::Place) -> Option<Location> {
        let Lowered { parsed: Parsed { unit, .. }, places, .. } = self.last.as_ref()?;
        Some(unit.locate(places.find(place)?))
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
        let Lowered { parsed: Parsed { unit, .. }, places, .. } = self.last.as_ref()?;
        let (path, line, column) = unit.position(places.find(place)?);
        Some(Position { path: path.clone(), line, column })
    }

    fn sources(&self) -> Vec<(String, String)> {
        let opened = self.last.iter().flat_map(|last| &last.parsed.unit.source.opened);
        opened.map(|it| (it.path.to_string(), it.file.text().to_owned())).collect()
    }
}

#[doc(hidden)]
impl Compiler {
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
