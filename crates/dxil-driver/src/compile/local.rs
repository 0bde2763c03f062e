//! Calls the library, once for each form of output that a shader needs.

use dxil_container::read::Container;
use dxil_container::{Part, PartName, Signing};
use dxil_db::internal::{Emit, Programs};
use dxil_db::{Code, Compiler, Diagnostic, Source};

use super::includes::RecordingIncludes;
use super::programs::JobPrograms;
use super::{Job, Outcome, Verdict};
use crate::{Dependency, Form, Language, ParsedFlags};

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
    options.hlsl.profile = options.hlsl.profile.replace("_6_x", "_6_9");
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
    let text = dxil_db::decode(job.source);
    let source = match job.shader.language() {
        Language::Hlsl => Source::hlsl(job.shader.path(), &text),
        Language::Ir | Language::Bitcode => Source::ir(job.shader.path(), &text),
    };
    let mut run = Run {
        compiler,
        job,
        parsed,
        source,
        includes: RecordingIncludes::new(job.files, job.shader),
        outcome: Outcome::default(),
        programs: JobPrograms::new(job),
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
}

impl Run<'_> {
    fn make_products(&mut self) -> Option<()> {
        let mut container = None;
        for &form in &self.job.shader.forms {
            let product = match emit_for(form) {
                // Spares a large library a copy.
                Emit::Object
                    if self.job.shader.forms == [Form::Container]
                        && self.parsed.stripped.is_empty()
                        && self.parsed.debug_name.is_none() =>
                {
                    Some(self.emit(Emit::Object)?)
                }
                Emit::Object => {
                    let whole = container.take().or_else(|| self.whole_container())?;
                    let product = self.cut_from(&whole, form);
                    container = Some(whole);
                    product
                }
                emit => Some(self.emit(emit)?),
            };
            self.outcome.products.extend(product.map(|bytes| (form, bytes.into())));
        }
        Some(())
    }

    /// As in DXC, a container may name a file of debug data though none is made.
    fn whole_container(&mut self) -> Option<Vec<u8>> {
        let bytes = self.emit(Emit::Object)?;
        let Some(name) = &self.parsed.debug_name else { return Some(bytes) };
        let container = Container::parse(&bytes).expect("the compiler writes whole containers");
        let mut parts = parts_of(&container, |_| true);
        let code = [PartName::HASH, PartName::PROGRAM];
        let at = parts.iter().position(|part| code.contains(&part.name)).unwrap_or(parts.len());
        parts.insert(at, dxil_container::write::debug_name(name));
        Some(assemble_like(&container, &parts))
    }

    /// `None` once the outcome says why there is nothing.
    fn emit(&mut self, emit: Emit) -> Option<Vec<u8>> {
        let mut options = self.parsed.options.clone();
        options.emit = emit;
        let output = loop {
            if self.job.cancel.is_cancelled() {
                self.outcome.verdict = Verdict::Cancelled;
                return None;
            }
            let programs = self.programs.as_mut().map(|it| it as &mut dyn Programs);
            let output =
                self.compiler.compile_reusing(&self.source, &options, &mut self.includes, programs);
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
        if self.job.options.wants_fingerprint && self.outcome.fingerprint.is_none() {
            self.outcome.fingerprint = self.compiler.fingerprint(&options, &output.diagnostics);
        }
        if let Some(programs) = &mut self.programs {
            programs.record(output.program, output.is_reused);
        }
        self.report(output.diagnostics);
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

    /// The library makes a container with every part. The flags say which go where.
    fn cut_from(&mut self, whole: &[u8], form: Form) -> Option<Vec<u8>> {
        let container = Container::parse(whole).expect("the compiler writes whole containers");
        let (name, what) = match form {
            Form::RootSignature => (PartName::ROOT_SIGNATURE, "root signature"),
            // Without that part, the program says all there is to reflect.
            Form::Reflection if container.part(PartName::REFLECTION).is_none() => {
                (PartName::PROGRAM, "reflection")
            }
            Form::Reflection => (PartName::REFLECTION, "reflection"),
            Form::DebugData => (PartName::DEBUG_PROGRAM, "debug data"),
            Form::Hash => (PartName::HASH, "hash"),
            _ => {
                let is_kept = |name| !self.parsed.stripped.contains(&name);
                let is_whole = container.parts().iter().all(|part| is_kept(part.0));
                return Some(if is_whole {
                    whole.to_vec()
                } else {
                    with_parts(&container, is_kept)
                });
            }
        };
        let Some(data) = container.part(name) else {
            if !self.job.options.skips_absent_parts {
                let message = format!("the shader has no {what} to write");
                self.outcome.diagnostics.push(Code::OPTIONS.warning(message));
            }
            return None;
        };
        Some(match form {
            Form::Hash => data.to_vec(),
            Form::Reflection => {
                with_parts(&container, |it| [name, PartName::RUNTIME_DATA].contains(&it))
            }
            // A debugger pairs the file with its shader by these.
            Form::DebugData => with_parts(&container, |it| {
                [name, PartName::DEBUG_NAME, PartName::HASH].contains(&it)
            }),
            _ => with_parts(&container, |it| it == name),
        })
    }
}

fn with_parts(container: &Container, is_kept: impl Fn(PartName) -> bool) -> Vec<u8> {
    assemble_like(container, &parts_of(container, is_kept))
}

fn parts_of(container: &Container, is_kept: impl Fn(PartName) -> bool) -> Vec<Part> {
    let kept = container.parts().iter().filter(|(name, _)| is_kept(*name));
    kept.map(|&(name, data)| Part { name, data: data.to_vec() }).collect()
}

/// Signed if `container` is.
fn assemble_like(container: &Container, parts: &[Part]) -> Vec<u8> {
    let is_signed = container.digest().iter().any(|&byte| byte != 0);
    dxil_container::assemble(parts, if is_signed { Signing::Signed } else { Signing::Unsigned })
}

fn emit_for(form: Form) -> Emit {
    match form {
        Form::Container | Form::RootSignature | Form::Reflection | Form::Hash | Form::DebugData => {
            Emit::Object
        }
        Form::Assembly => Emit::Assembly,
        Form::Bitcode => Emit::Bitcode,
        Form::Ir => Emit::Ir,
        Form::Embedded => Emit::Embedded,
        Form::RootSignatureText => Emit::RootSignature,
        Form::Preprocessed => Emit::Preprocessed,
        Form::Programs => unreachable!("no plan asks for it"),
    }
}
