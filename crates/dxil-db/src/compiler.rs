//! The long-lived value that remembers one module's work between compiles.

mod link;

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use dxil_ir::{Dialect, Module, print_module};
use salsa::Setter;

use crate::{
    Code, Diagnostic, Emit, Executed, Includes, Language, Options, Source,
    database::{Cancelled, Database, Db, Settings},
    debug_info::{self, Debuggable, IrPositions, Sites, Subject},
    emit::{emit, lower},
    explain::explain,
    hlsl::{Checked, Fingerprint, Hlsl, root_signature},
    locate::Locator,
    parallel::thread_count,
    queries::{Fallible, Problems, bytes::whole_module, module::program},
    report,
    reuse::{Program, ProgramKey, Programs, SharedDatabase},
    store::{Changes, Store},
};

/// Keep one for each shader or library: compiling its next version reuses all that is unchanged.
#[derive(Default)]
pub struct Compiler {
    db: Database,
    store: Store,
    hlsl: Hlsl,
    /// The source of the last program, if that was HLSL.
    last: Option<Checked>,
    /// Lowers the program again with its variables watched, for debug info under `-Od`.
    watcher: Option<Box<Compiler>>,
    linker: dxil_link::Linker,
    debug_linker: Option<dxil_link::Linker>,
}

/// The result of one compile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The signed container; `None` after an error or cancellation.
    pub bytes: Option<Vec<u8>>,
    /// The PDB, if [`DebugInfo::pdb`](crate::DebugInfo::pdb) asks for one.
    pub pdb: Option<Vec<u8>>,
    /// Errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// How much work this compile did.
    pub executed: Executed,
    /// What changed and what ran again, a line each, if [`Options::explain`] is set.
    pub explanation: Vec<String>,
    /// A [`Canceller`] stopped it, so there are neither bytes nor diagnostics.
    pub cancelled: bool,
    /// What a compile that was given [`Programs`] made or found.
    #[doc(hidden)]
    pub program: Option<(ProgramKey, Program)>,
    /// Whether it was found.
    #[doc(hidden)]
    pub is_reused: bool,
}

/// Stops a compile from another thread.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Stops the running compile, or else the next one. Finished work is kept.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Compiler {
    /// A compiler that remembers nothing yet.
    pub fn new() -> Compiler {
        Compiler::default()
    }

    /// A handle that stops this compiler's work from another thread.
    pub fn canceller(&self) -> Canceller {
        Canceller(self.db.cancelled.clone())
    }

    /// Compiles `source`, reusing whatever the earlier calls computed from text that is unchanged.
    /// The output is byte for byte what a new compiler would give.
    pub fn compile(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Output {
        self.compile_reusing(source, options, includes, None)
    }

    /// The same, but HLSL is lowered only if its program is not among `programs`.
    #[doc(hidden)]
    pub fn compile_reusing(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
        programs: Option<&mut dyn Programs>,
    ) -> Output {
        self.finish(source, options, |run| match source.language {
            Language::Ir => run.ir(),
            Language::Hlsl => run.hlsl(includes, programs.filter(|_| options.hlsl.is_plain())),
        })
    }

    /// Does the `work`, and accounts for it.
    fn finish(
        &mut self,
        source: &Source<'_>,
        options: &Options,
        work: impl FnOnce(&mut Run) -> Option<Vec<u8>>,
    ) -> Output {
        let mut run =
            Run { compiler: self, source, options, output: Output::default(), changes: None };
        run.output.bytes = work(&mut run);
        let Run { mut output, changes, .. } = run;
        if self.db.cancelled.swap(false, Ordering::Relaxed) {
            output = Output { cancelled: true, ..Output::default() };
        }
        let runs = self.db.events.take();
        output.executed =
            Executed::count_runs(&self.db, &runs, std::mem::take(&mut self.hlsl.executed));
        if options.explain && (changes.is_some() || output.is_reused) {
            let changes = changes.unwrap_or_default();
            output.explanation = explain(&self.db, &self.store, &changes, &runs, &output.executed);
        }
        output
    }

    /// A compiler that shares its work with all that were given a clone of `database`.
    #[doc(hidden)]
    pub fn sharing(database: SharedDatabase) -> Compiler {
        let mut compiler = Compiler::new();
        (compiler.hlsl.database, compiler.db.prepared) = (database.front_end, database.prepared);
        compiler
    }

    /// Promises that every thread that calls this compiler has 64 MB of stack, which spares
    /// each compile of HLSL the start of a thread.
    #[doc(hidden)]
    pub fn assume_large_stack(&mut self) {
        self.hlsl.has_large_stack = true;
    }

    /// Where the last compile bound each resource, if it was of HLSL and the back end ran.
    #[doc(hidden)]
    pub fn resources(&self) -> &[dxil_spec::Resource] {
        let resources =
            self.last.as_ref().map(|_| crate::queries::module::resources(&self.db, self.db.root()));
        resources.and_then(|it| it.as_ref().ok()).map_or(&[], |it| it.list())
    }

    /// What the last compile used, if it was of HLSL and made a program. It gave `diagnostics`.
    #[doc(hidden)]
    pub fn fingerprint(
        &self,
        options: &Options,
        diagnostics: &[Diagnostic],
    ) -> Option<Fingerprint> {
        Some(
            self.last
                .as_ref()
                .filter(|_| options.hlsl.is_plain())?
                .fingerprint(options, diagnostics),
        )
    }
}

impl Compiler {
    /// Asks the back end's queries, on as many of `threads` as pay for the `changes`.
    fn run<T>(
        &mut self,
        settings: Settings,
        changes: &mut Changes,
        threads: usize,
        ask: impl FnOnce(&Database, usize) -> Fallible<(T, Problems)>,
    ) -> (Option<T>, Problems) {
        let (root, db) = (self.db.root(), &mut self.db);
        if *root.settings(db) != settings {
            root.set_settings(db).to(settings);
            changes.options = true;
        }
        let threads = thread_count(db, changes, threads);
        match catch_unwind(AssertUnwindSafe(|| ask(db, threads))) {
            Ok(Ok((output, warnings))) => (Some(output), warnings),
            Ok(Err(problems)) => (None, problems),
            Err(payload) if payload.is::<Cancelled>() => (None, Problems::default()),
            Err(payload) => resume_unwind(payload),
        }
    }
}

/// One call of [`Compiler::compile`]. A method that returns `None` has reported why.
struct Run<'a> {
    compiler: &'a mut Compiler,
    source: &'a Source<'a>,
    options: &'a Options,
    output: Output,
    /// To the back end's inputs, once they are set.
    changes: Option<Changes>,
}

impl Run<'_> {
    fn ir(&mut self) -> Option<Vec<u8>> {
        let (source, options) = (*self.source, self.options);
        self.compiler.last = None;
        if options.emit == Emit::Preprocessed {
            return self.or_report(Err(Code::OPTIONS.error("only HLSL has a preprocessor").into()));
        }
        let Compiler { db, store, .. } = &mut *self.compiler;
        let report = |faults| self.output.diagnostics = report::faults(source, faults);
        let changes = store.set_text(db, source.text).map_err(report).ok()?;
        let (bytes, problems) = self.back_end(changes);
        let Compiler { db, store, .. } = &*self.compiler;
        let locator = Locator::new(db, store, source);
        self.output.diagnostics = report::problems(problems, &locator);
        let bytes = bytes?;
        match options.emit {
            Emit::Ir => self.or_report(report::reprint(source)),
            Emit::Object if options.debug_info.is_some() && debug_info::has_program(&bytes) => {
                let positions = IrPositions::new(source.text);
                let sources = &positions.sources();
                let bitcode = options.has_debug_program().then(|| {
                    let module = whole_module(db);
                    let subject = Subject {
                        sites: &Sites::flat(&module, |place| positions.find(place)),
                        locate: &|it| Some(it.clone()),
                        symbols: &Default::default(),
                        position: &|_| None,
                        main_file: sources.first().map_or("", |it| it.0),
                        sources,
                    };
                    debug_info::describe(module, subject, options)
                });
                self.with_debug_info(&bytes, bitcode, sources)
            }
            _ => Some(bytes),
        }
    }

    fn hlsl(
        &mut self,
        includes: &mut dyn Includes,
        mut programs: Option<&mut dyn Programs>,
    ) -> Option<Vec<u8>> {
        let (source, options) = (self.source, self.options);
        let (hlsl, diagnostics) = (&mut self.compiler.hlsl, &mut self.output.diagnostics);
        self.compiler.last = None;
        if let Some(bytes) = root_signature::compile(hlsl, source, options, includes, diagnostics) {
            return self.or_report(bytes)?;
        }
        if options.emit == Emit::Preprocessed {
            let text;
            (text, *diagnostics) = hlsl.preprocess(source, options, includes);
            return text.map(String::into_bytes);
        }
        let earlier = programs.as_mut().and_then(|programs| {
            let key = programs.fingerprint()?.program_key(options);
            Some((key, programs.earlier(key)?))
        });
        let fingerprint = earlier.as_ref().and(programs.as_ref()).and_then(|it| it.fingerprint());
        let checked = hlsl.check(source, options, includes, fingerprint);
        let mut checked = self.or_report(checked)?;
        self.output.diagnostics = checked.diagnostics();
        if self.output.diagnostics.iter().any(Diagnostic::is_error) {
            return None;
        }
        let table = self.compiler.hlsl.binding_table(source, options, includes);
        if let Some(text) = self.or_report(table)? {
            let watched = checked.watched.as_mut().map(|it| &mut it.0);
            let mut modules = checked.output.module.iter_mut().chain(watched);
            let bound = dxil_link::BindingTable::parse(&text)
                .and_then(|table| modules.try_for_each(|it| table.apply(it)));
            self.or_report(bound.map_err(|it| link::unplaced(it).into()))?;
        }
        if options.hlsl.is_unlowered() && options.emit == Emit::Object {
            let (watched, symbols) = checked.watched.take().unzip();
            let debug = watched.as_ref().zip(symbols).map(|(watched, symbols)| {
                let (debug, skeleton) =
                    Debuggable::new(debug_info::linked::skeleton(watched), symbols, true, false);
                (watched, self.describe(&checked, &debug, skeleton))
            });
            return Some(dxil_link::write_unlowered(&checked.output.module?, debug));
        }
        if options.emit == Emit::Ir || options.hlsl.is_unlowered() {
            return Some(print_module(&checked.output.module?.to_ir(), Dialect::Exact).into());
        }
        let key = ProgramKey::new(checked.output.dependencies.module_key, options);
        // What is at hand after a build need not be read back from the program.
        let (mut built, is_kept) = (None, programs.is_some());
        let mut build = || {
            let (program, module) = self.build(&mut checked, is_kept)?;
            built = Some(module);
            Some(program)
        };
        let program = match (earlier.filter(|it| it.0 == key), programs) {
            (Some((_, program)), _) => program,
            (None, Some(programs)) => programs.get_or_build(key, &mut build)?,
            (None, None) => build()?,
        };
        self.output.is_reused = built.is_none();
        let warnings = program.warnings.iter().cloned();
        self.output.diagnostics.extend(warnings.map(|it| it.map_place(|loc| checked.locate(loc))));
        let wanted = options.debug_info.as_ref().filter(|_| options.emit == Emit::Object);
        let with_debug_info = wanted.and_then(|_| {
            let bitcode = program.debug.as_ref().map(|debug| {
                self.describe(&checked, debug, built.flatten().unwrap_or_else(|| debug.module()))
            });
            self.with_debug_info(&program.bytes, bitcode, &checked.sources())
        });
        self.compiler.last = Some(checked);
        if is_kept {
            self.output.program = Some((key, program.clone()));
        }
        Some(with_debug_info.unwrap_or(program.bytes))
    }

    /// The bitcode of `debug`'s module, with the positions of the source at hand.
    fn describe(&self, checked: &Checked, debug: &Debuggable, module: Module) -> Vec<u8> {
        let subject = Subject {
            sites: &debug.sites,
            locate: &|&loc| checked.position(loc),
            symbols: &debug.symbols,
            position: &|loc| checked.position(loc),
            main_file: self.source.path,
            sources: &checked.sources(),
        };
        debug_info::describe(module, subject, self.options)
    }

    /// Also gives the lowered module, if there is to be debug info.
    fn build(&mut self, checked: &mut Checked, is_kept: bool) -> Option<(Program, Option<Module>)> {
        let Compiler { db, store, .. } = &mut *self.compiler;
        let changes = store.set_module(db, checked.output.module.take()?);
        let (bytes, problems) = self.back_end(changes);
        let find = |place: &_| checked.output.places.find(place);
        let warnings = report::of_built_module(problems, find);
        let Some(bytes) = bytes else {
            let located = warnings.into_iter().map(|it| it.map_place(|loc| checked.locate(loc)));
            self.output.diagnostics.extend(located);
            return None;
        };
        let debug = checked.output.source.take().map(|source| {
            match checked
                .watched
                .take()
                .and_then(|(module, source)| Some((self.lower_watched(module)?, source)))
            {
                Some((watched, source)) => Debuggable::new(watched, source, true, is_kept),
                None => Debuggable::new(whole_module(&self.compiler.db), source, false, is_kept),
            }
        });
        let (debug, module) = debug.unzip();
        // A watched module that was cut short must not be kept as if it could not be lowered.
        let is_cancelled = self.compiler.db.cancelled.load(Ordering::Relaxed);
        (!is_cancelled).then_some((Program { bytes, warnings, debug }, module))
    }

    /// `None` unless it can stand for the program that was just built.
    fn lower_watched(&mut self, module: dxil_hlsl::Module) -> Option<Module> {
        let Compiler { db, watcher, .. } = &mut *self.compiler;
        let (watcher, bound) = (watcher.get_or_insert_default(), program(db).resources());
        (watcher.db.prepared, watcher.db.cancelled) = (db.prepared.clone(), db.cancelled.clone());
        let changes = watcher.store.set_module(&mut watcher.db, module);
        let watched_resources = Some(bound.iter().map(|it| it.name.as_str().into()).collect());
        let settings =
            Settings { watched_resources, ..Settings::new(Language::Hlsl, self.options) };
        let is_lowered =
            watcher.run(settings, &mut { changes }, self.options.threads, lower).0.is_some();
        watcher.db.events.take();

        (is_lowered && program(&watcher.db).resources() == bound).then(|| whole_module(&watcher.db))
    }

    /// `None` if none is wanted.
    fn with_debug_info(
        &mut self,
        container: &[u8],
        bitcode: Option<Vec<u8>>,
        sources: &[(&str, &str)],
    ) -> Option<Vec<u8>> {
        let wanted = self.options.debug_info.as_ref()?;
        let (container, pdb) = debug_info::parts::add(container, bitcode, sources, wanted);
        self.output.pdb = pdb;
        Some(container)
    }

    fn back_end(&mut self, changes: Changes) -> (Option<Vec<u8>>, Problems) {
        let (options, changes) = (self.options, self.changes.insert(changes));
        let settings = Settings::new(self.source.language, options);
        self.compiler
            .run(settings, changes, options.threads, |db, threads| emit(db, options.emit, threads))
    }

    fn or_report<T>(&mut self, result: Result<T, Box<Diagnostic>>) -> Option<T> {
        result.map_err(|error| self.output.diagnostics.push(*error)).ok()
    }
}
