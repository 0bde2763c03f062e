//! Calls the library, once for each form of output that a shader needs.

use dxil_container::read::Container;
use dxil_db::internal::{Emit, Programs};
use dxil_db::{Code, Compiler, Diagnostic, Source};
use dxil_reflect::listing;

use super::edit::Whole;
use super::includes::RecordingIncludes;
use super::programs::JobPrograms;
use super::{Job, JobOptions, Outcome, Verdict, recompile};
use crate::{Dependency, Edits, Form, Language, ParsedFlags};

/// What the preprocessor asks for with the flags that this compiler understands, and whether it
/// reached the end. `-spirv` defines a macro.
pub fn scan_dependencies(job: Job) -> (Vec<Dependency>, bool) {
    let Ok(ParsedFlags { mut options, .. }) = ParsedFlags::for_shader(job.shader) else {
        return (Vec::new(), false);
    };
    options.emit = Emit::Preprocessed;
    if job.shader.flags.iter().any(|flag| flag == "-spirv") {
        options.hlsl.defines.push(("__spirv__".into(), "1".into()));
    }
    let (text, mut includes) =
        (dxil_db::decode(job.source), RecordingIncludes::new(job.files, job.shader));
    let output =
        Compiler::new().compile(&Source::hlsl(job.shader.path(), &text), &options, &mut includes);
    (includes.dependencies, output.bytes.is_some())
}

/// Also returns how many bytes of source the compiler has read.
pub fn compile(compiler: &mut Compiler, job: Job) -> (Outcome, usize) {
    let parsed = match ParsedFlags::for_shader(job.shader) {
        Ok(parsed) => parsed,
        Err(failure) => return (Outcome::error(Code::OPTIONS, failure.message), 0),
    };
    if let Some(refusal) = parsed.refusal() {
        let diagnostics =
            vec![Code::UNSUPPORTED.error(refusal).with_note(None, ParsedFlags::ADVICE)];
        return (Outcome { diagnostics, ..Outcome::of(Verdict::Unsupported) }, 0);
    }
    if parsed.recompiles {
        let (shader, source, files) = match recompile::restore(job.shader, job.source) {
            Ok(restored) => restored,
            Err(message) => return (Outcome::error(Code::FILE, message), 0),
        };
        let options = JobOptions { wants_fingerprint: false, ..job.options };
        let (outcome, size) =
            compile(compiler, Job { options, ..Job::new(&shader, &source, &files, job.cancel) });
        // The headers came from the input, and not from the disk.
        return (Outcome { lookups: Vec::new(), dependencies: Vec::new(), ..outcome }, size);
    }
    let is_text = job.shader.language() != Language::Container;
    let text = if is_text { dxil_db::decode(job.source) } else { "".into() };
    let source = match job.shader.language() {
        Language::Hlsl => Source::hlsl(job.shader.path(), &text),
        _ => Source::ir(job.shader.path(), &text),
    };
    let mut run = Run {
        compiler,
        job,
        parsed,
        source,
        includes: RecordingIncludes::new(job.files, job.shader),
        outcome: Outcome::default(),
        programs: JobPrograms::new(job),
        whole: None,
        pdb: None,
    };
    run.parsed.options.explain = job.options.explain;
    run.parsed.options.threads = job.options.threads.map_or(0, usize::from);
    run.make_products();
    let Run { mut outcome, includes, parsed, programs, .. } = run;
    if let Some(programs) = programs.filter(|_| outcome.succeeded()) {
        programs.finish(&mut outcome);
    }
    assert!(
        !(parsed.crashes_on_error && outcome.verdict == Verdict::Errors) || job.options.only_reuses,
        "`--crash-on-error` met an error"
    );
    if !outcome.succeeded() {
        outcome.products.clear();
    }
    (outcome.lookups, outcome.dependencies) = (includes.lookups, includes.dependencies);
    (outcome, text.len() + includes.bytes_read)
}

struct Run<'a> {
    compiler: &'a mut Compiler,
    job: Job<'a>,
    parsed: ParsedFlags,
    source: Source<'a>,
    includes: RecordingIncludes<'a>,
    outcome: Outcome,
    programs: Option<JobPrograms<'a>>,
    whole: Option<Whole>,
    /// Of the last container that was emitted.
    pdb: Option<Vec<u8>>,
}

impl Run<'_> {
    fn make_products(&mut self) -> Option<()> {
        let (forms, language) = (&self.job.shader.forms, self.job.shader.language());
        if let Some(path) = self.parsed.binding_table.clone() {
            self.parsed.options.hlsl.binding_table =
                Some(dxil_db::decode(&self.read(&path)?).into_owned());
        }
        if self.parsed.edits.verified_root_signature.is_some() {
            self.make_whole()?;
        }
        for &form in forms {
            let is_unedited = self.parsed.stripped.is_empty()
                && self.parsed.debug_name.is_none()
                && self.parsed.edits == Edits::default();
            let product = match (emit_for(form), language) {
                (Emit::Assembly, Language::Container) => Some(self.disassemble()?),
                (Emit::Assembly, Language::Hlsl) => Some(self.listing()?),
                // Spares a large library a copy.
                (_, Language::Hlsl | Language::Ir)
                    if *forms == [Form::Container] && is_unedited =>
                {
                    Some(self.emit(Emit::Object)?)
                }
                (Emit::Object, _) => self.cut(form)?,
                (_, Language::Container) => {
                    return self.fail(Code::OPTIONS, format!("a container has no {form:?} output"));
                }
                (emit, _) => Some(self.emit(emit)?),
            };
            self.outcome.products.extend(product.map(|bytes| (form, bytes.into())));
        }
        Some(())
    }

    fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        super::edit::read(path, self.job.files).map_or_else(|it| self.fail(Code::FILE, it), Some)
    }

    fn make_whole(&mut self) -> Option<()> {
        if self.whole.is_some() {
            return Some(());
        }
        let is_compiled = self.job.shader.language() != Language::Container || self.parsed.links;
        let container =
            if is_compiled { self.emit_as(Emit::Object, true)? } else { self.job.source.to_vec() };
        let is_unfinished = is_compiled && self.parsed.options.debug_info.is_some();
        let mut whole = Whole { container, pdb: self.pdb.take(), is_unfinished };
        if let Err(message) = whole.edit(&self.parsed, self.job.files) {
            return self.fail(Code::FILE, format!("{}: {message}", self.job.shader.input));
        }
        self.whole = Some(whole);
        Some(())
    }

    /// The inner `None` is for a part that the shader lacks.
    fn cut(&mut self, form: Form) -> Option<Option<Vec<u8>>> {
        self.make_whole()?;
        let cut = self.whole.as_ref()?.cut(form, &self.parsed.stripped);
        let message = |what| format!("the shader has no {what} to write");
        match cut {
            // It is all that was asked of the container.
            Err(what)
                if self.job.shader.language() == Language::Container && !self.parsed.links =>
            {
                return self.fail(Code::FILE, message(what));
            }
            Err(what) if !self.job.options.skips_absent_parts => {
                self.outcome.diagnostics.push(Code::OPTIONS.warning(message(what)))
            }
            _ => {}
        }
        Some(cut.ok())
    }

    fn disassemble(&mut self) -> Option<Vec<u8>> {
        let is_container = self.job.source.starts_with(b"DXBC");
        let bytes =
            if is_container { self.cut(Form::Container)?? } else { self.job.source.to_vec() };
        match listing::disassemble(&bytes) {
            Ok(text) => Some(text.into()),
            Err(error) => self.fail(Code::SYNTAX, format!("{}: {error}", self.job.shader.input)),
        }
    }

    /// DXC's tables take the place of LLVM's. A root signature by itself has none.
    fn listing(&mut self) -> Option<Vec<u8>> {
        let text = self.emit(Emit::Assembly)?;
        self.make_whole()?;
        let container = Container::parse(&self.whole.as_ref()?.container).ok()?;
        let Ok(tables) = listing::tables(&container) else { return Some(text) };
        let code = text.split_inclusive(|&byte| byte == b'\n').skip_while(|line| line[0] == b';');
        Some(tables.bytes().chain(code.flatten().copied()).collect())
    }

    fn fail<T>(&mut self, code: Code, message: String) -> Option<T> {
        self.report(vec![code.error(message)]);
        None
    }

    /// `None` once the outcome says why there is nothing.
    fn emit(&mut self, emit: Emit) -> Option<Vec<u8>> {
        self.emit_as(emit, false)
    }

    fn emit_as(&mut self, emit: Emit, is_unfinished: bool) -> Option<Vec<u8>> {
        let mut options = self.parsed.options.clone();
        options.emit = emit;
        options.debug_info.iter_mut().for_each(|it| it.is_unfinished = is_unfinished);
        let paths = if self.parsed.links { self.parsed.libraries.clone() } else { Vec::new() };
        let others = paths.iter().map(|path| self.read(path)).collect::<Option<Vec<_>>>()?;
        let others = paths.iter().zip(&others).map(|(path, bytes)| (&**path, &**bytes));
        let libraries =
            Vec::from_iter([(self.job.shader.path(), self.job.source)].into_iter().chain(others));
        let output = loop {
            if self.job.cancel.is_cancelled() {
                self.outcome.verdict = Verdict::Cancelled;
                return None;
            }
            let programs = self.programs.as_mut().map(|it| it as &mut dyn Programs);
            let output = match self.parsed.links {
                true => self.compiler.link(&libraries, &options),
                false => self.compiler.compile_reusing(
                    &self.source,
                    &options,
                    &mut self.includes,
                    programs,
                ),
            };
            for (query, runs) in output.executed.iter() {
                *self.outcome.executed.entry(query.to_owned()).or_default() += runs;
            }
            // A cancellation that came too late for the compiler's last job hits this one.
            if !output.cancelled {
                break output;
            }
        };
        if self.outcome.explanation.is_empty() {
            self.outcome.explanation = output.explanation;
        }
        // A fingerprint knows only the files that the preprocessor reads.
        let is_covered = self.job.shader.named_files().next().is_none();
        if self.job.options.wants_fingerprint && is_covered && self.outcome.fingerprint.is_none() {
            self.outcome.fingerprint = self.compiler.fingerprint(&options, &output.diagnostics);
        }
        if let Some(programs) = &mut self.programs {
            programs.record(output.program, output.is_reused);
        }
        self.report(output.diagnostics);
        self.pdb = output.pdb;
        if output.bytes.is_none() && self.outcome.succeeded() {
            self.outcome.verdict = Verdict::Errors;
        }
        output.bytes.filter(|_| self.outcome.succeeded())
    }

    fn report(&mut self, diagnostics: Vec<Diagnostic>) {
        let earlier = self.outcome.diagnostics.len();
        for diagnostic in diagnostics.into_iter().filter_map(|it| self.parsed.warnings.apply(it)) {
            if diagnostic.is_unsupported() {
                self.outcome.verdict = Verdict::Unsupported;
            } else if diagnostic.is_error() && self.outcome.succeeded() {
                self.outcome.verdict = Verdict::Errors;
            }
            if !self.outcome.diagnostics[..earlier].contains(&diagnostic) {
                self.outcome.diagnostics.push(diagnostic);
            }
        }
    }
}

fn emit_for(form: Form) -> Emit {
    match form {
        Form::Container
        | Form::RootSignature
        | Form::Reflection
        | Form::Hash
        | Form::DebugData
        | Form::PrivateData => Emit::Object,
        Form::Assembly => Emit::Assembly,
        Form::Bitcode => Emit::Bitcode,
        Form::Ir => Emit::Ir,
        Form::Embedded => Emit::Embedded,
        Form::RootSignatureText => Emit::RootSignature,
        Form::Preprocessed => Emit::Preprocessed,
        Form::Programs => unreachable!("no plan asks for it"),
    }
}
