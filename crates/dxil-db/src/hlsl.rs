//! Runs the HLSL front end, and leads from its IR back to the source.

mod files;
mod fingerprint;
mod ide;
pub(crate) mod root_signature;
mod settings;

use std::hash::BuildHasher;
use std::sync::Arc;

use dxil_hlsl::{Loc, Output, Session};
use dxil_hlsl_syntax::{self as syntax, Preprocessed, Unit};

use self::files::LexedFiles;
pub use self::fingerprint::Fingerprint;
use self::settings::Settings;
use crate::debug_info::Position;
use crate::{Code, Diagnostic, Includes, Location, Options, Roots, Source};

#[derive(Default)]
pub(crate) struct Hlsl {
    pub database: dxil_hlsl::Database,
    /// How often each of the front end's queries has run since this was last taken.
    pub executed: Vec<(String, u64)>,
    pub has_large_stack: bool,
}

/// A source, and what the front end made of it.
pub(crate) struct Checked {
    unit: Arc<Unit>,
    settings: Settings,
    pub output: Output,
    /// If there is a module, and it is to have debug info without being optimised.
    pub watched: Option<(dxil_hlsl::Module, dxil_hlsl::symbols::Source)>,
}

impl Checked {
    fn roots(&self) -> Roots<'_> {
        Roots {
            input: &self.unit.source.opened[0].path,
            include_dirs: &self.settings.preprocessor.include_dirs,
        }
    }

    fn place(&self, loc: Loc) -> syntax::ItemSpan {
        self.output.locator.place(loc, &self.unit).expect("the module's key covers it")
    }

    pub fn locate(&self, loc: Loc) -> Location {
        self.unit.locate(self.place(loc))
    }

    pub fn position(&self, loc: Loc) -> Option<Position> {
        let (path, line, column) = self.unit.position(self.output.locator.place(loc, &self.unit)?);
        Some(Position { path: path.clone(), line, column })
    }

    /// The path and the text of each, the main file first.
    pub fn sources(&self) -> Vec<(&str, &str)> {
        self.unit.source.opened.iter().map(|it| (&*it.path, it.file.text())).collect()
    }

    /// A pragma may have turned a warning into an error, though there is a module.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let Output { diagnostics, name_diagnostics, .. } = &self.output;
        let placed = diagnostics.iter().map(|it| it.clone().map_place(|loc| self.place(loc)));
        let mut found: Vec<_> = name_diagnostics.iter().cloned().chain(placed).collect();
        found.sort_by_key(|it| it.place.map(|it| (it.item, it.span.start)));
        let found = found.into_iter().filter_map(|it| self.unit.resolve(it));
        self.unit.diagnostics.iter().cloned().chain(found).collect()
    }
}

impl Hlsl {
    /// If `earlier` still holds, nothing is checked, and there is no module.
    pub fn check(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
        earlier: Option<&Fingerprint>,
    ) -> Result<Checked, Box<Diagnostic>> {
        let (preprocessed, mut settings, mut session) =
            self.run_preprocessor(source, options, includes)?;
        settings.checker.root_signature = preprocessed.root_signature.clone();
        let executed = &mut self.executed;
        on_large_stack(self.has_large_stack, move || {
            let parse = || syntax::parse(&session, Arc::new(preprocessed));
            let unit = Arc::new(tracing::info_span!("parse").in_scope(parse));
            session.add_weight(unit.weight);
            session.open(unit.clone(), &settings.checker);
            let verified = earlier.and_then(|it| session.verify(&it.dependencies));
            let output = verified.unwrap_or_else(|| match options.has_debug_program() {
                true => session.compile_with_debug_values(),
                false => session.compile(),
            });
            let keeps_values = options.disable_optimizations || options.hlsl.is_unlowered();
            let watched = (output.source.is_some() && keeps_values).then(|| session.watch());
            executed.extend(session.take_executed());
            Checked { unit, settings, output, watched }
        })
    }

    /// The text that `-P` writes.
    pub fn preprocess(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> (Option<String>, Vec<Diagnostic>) {
        match self.run_preprocessor(source, options, includes) {
            Ok((preprocessed, ..)) => {
                let text = (!preprocessed.has_errors()).then(|| preprocessed.to_text());
                (text, preprocessed.diagnostics)
            }
            Err(error) => (None, vec![*error]),
        }
    }

    /// What the options name as the table of bindings, if anything.
    pub fn binding_table(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Result<Option<String>, Box<Diagnostic>> {
        let Some(name) = &options.hlsl.binding_table_macro else {
            return Ok(options.hlsl.binding_table.clone());
        };
        // The preprocessor hands back one macro's text.
        let mut options = options.clone();
        options.hlsl.root_signature_macro = Some(name.clone());
        let text = self.run_preprocessor(source, &options, includes)?.0.root_signature;
        let missing =
            || Code::OPTIONS.error(format!("the binding table's macro `{name}` is not defined"));
        Ok(Some(text.ok_or_else(missing)?))
    }

    fn run_preprocessor(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Result<(Preprocessed, Settings, Session), Box<Diagnostic>> {
        let _span = tracing::info_span!("preprocess").entered();
        let settings = Settings::new(options).map_err(|it| Code::OPTIONS.error(it))?;
        let shader = (source.path, &settings.checker, &settings.preprocessor.defines);
        let session = self.database.session(rustc_hash::FxBuildHasher.hash_one(shader));
        let (main, files) = (files::lexed(source.path, source.text), &mut LexedFiles(includes));
        let preprocessed =
            syntax::preprocess(&session, source.path, main, &settings.preprocessor, files);
        session.add_weight(preprocessed.weight);
        self.executed.extend(session.take_executed());
        Ok((preprocessed, settings, session))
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
