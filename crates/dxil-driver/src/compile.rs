//! From one shader to its outcome, by the cheapest way: the cache, another process, or a compiler here.

mod bitcode;
mod cached;
mod compilers;
mod crash;
mod edit;
mod fallback;
mod includes;
mod last_compile;
mod local;
mod programs;
mod recompile;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::Arc;

use camino::Utf8PathBuf;
use dxil_cache::{Cache, Key};
use dxil_db::internal::{Fingerprint, Lookup};
use dxil_db::{Code, Diagnostic};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub use self::cached::audit;
pub use self::compilers::{Compilers, WARM_MEMORY};
pub use self::edit::Edits;
pub use self::includes::RecordingIncludes;
pub use self::last_compile::{LastCompile, Unaffected};
pub use self::programs::SharedPrograms;
use crate::{Aspect, Cancel, Dependency, Files, Form, Language, Shader};

type Products = Vec<(Form, ByteBuf)>;
/// Compiles in another process, or returns `None` to have it done here.
type Elsewhere<'a> = &'a (dyn Fn(Job) -> Option<Outcome> + Sync);

/// What became of a shader.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    #[serde(skip)]
    pub origin: Origin,
    /// One for each of the shader's forms, if it was built.
    #[serde(skip)]
    pub products: Products,
    pub diagnostics: Vec<Diagnostic>,
    /// All that it was made from, but for its source and its flags.
    pub dependencies: Vec<Dependency>,
    /// The first of those as the preprocessor put them, which holds in any checkout.
    pub lookups: Vec<Lookup>,
    /// There may be more dependencies, so it is never up to date.
    #[serde(skip)]
    pub has_unknown_inputs: bool,
    /// How often each query ran.
    pub executed: BTreeMap<String, u64>,
    pub explanation: Vec<String>,
    #[serde(rename = "footprint")]
    pub fingerprint: Option<Fingerprint>,
    /// Where the cache has it.
    #[serde(skip)]
    pub entry: Option<Key>,
}

/// How a compile ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[default]
    Built,
    Errors,
    /// The shader may be right, but uses something that this compiler lacks.
    Unsupported,
    Crashed,
    Cancelled,
}

/// Where the products came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Compiled,
    Cache,
    Fallback,
}

impl Outcome {
    pub fn of(verdict: Verdict) -> Outcome {
        Outcome { verdict, ..Outcome::default() }
    }

    pub fn error(code: Code, message: String) -> Outcome {
        Outcome { diagnostics: vec![code.error(message)], ..Outcome::of(Verdict::Errors) }
    }

    pub fn succeeded(&self) -> bool {
        self.verdict == Verdict::Built
    }

    pub fn product(&self, form: Form) -> Option<&[u8]> {
        self.products.iter().find(|product| product.0 == form).map(|product| &product.1[..])
    }
}

/// A shader, with all that compiling it takes.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub shader: &'a Shader,
    pub source: &'a [u8],
    pub files: &'a Files,
    pub cancel: &'a Cancel,
    pub options: JobOptions,
    /// What the other shaders of a build have compiled.
    pub shared: Option<&'a SharedPrograms>,
    /// The shader's last compile, and the cache that has its products.
    pub earlier: Option<(&'a LastCompile, &'a Cache)>,
    pub elsewhere: Option<Elsewhere<'a>>,
}

/// How to go about a job. None of it changes the products, and the default leaves nothing behind.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JobOptions {
    /// `None` is one for each core.
    pub threads: Option<NonZero<usize>>,
    pub explain: bool,
    /// Whether the compiler is worth keeping for the next edit.
    pub keep_warm: bool,
    #[serde(rename = "wants_footprint")]
    pub wants_fingerprint: bool,
    /// Whether dependencies are worth finding even if that takes work.
    #[serde(skip)]
    pub wants_dependencies: bool,
    /// Only finds out whether the products of [`Job::earlier`] still hold.
    #[serde(skip)]
    pub only_reuses: bool,
    /// Whether a form that the shader lacks, such as a root signature, is left out with no warning.
    #[serde(skip)]
    pub skips_absent_parts: bool,
}

impl<'a> Job<'a> {
    /// One that shares nothing with others.
    pub fn new(shader: &'a Shader, source: &'a [u8], files: &'a Files, cancel: &'a Cancel) -> Self {
        let (options, shared, earlier, elsewhere) = Default::default();
        Job { shader, source, files, cancel, options, shared, earlier, elsewhere }
    }
}

/// The ways to an outcome that last from job to job.
pub struct Engine {
    pub compilers: Arc<Compilers>,
    pub cache: Option<Cache>,
    /// A `dxc` for what is unsupported.
    pub fallback: Option<Utf8PathBuf>,
}

impl Engine {
    /// `source_key` is asked for only if there is a cache.
    pub fn produce(&self, job: Job, source_key: impl FnOnce() -> Key) -> Outcome {
        let is_recorded = job.options.wants_dependencies || self.cache.is_some();
        let others = if is_recorded { other_inputs(job) } else { Vec::new() };
        let mut outcome = match &self.cache {
            Some(cache) => {
                let source = with_other_inputs(source_key(), &others);
                cached::get_or_compile(cache, job, source, || self.compile(job))
            }
            None => self.compile(job),
        };
        let is_for_dxc =
            outcome.verdict == Verdict::Unsupported && job.shader.language() == Language::Hlsl;
        if let Some(dxc) = self.fallback.as_ref().filter(|_| is_for_dxc) {
            outcome = fallback::compile(dxc, job, &outcome);
        }
        outcome.dependencies.extend(others);
        outcome
    }

    fn compile(&self, job: Job) -> Outcome {
        let text = match bitcode::to_text(job) {
            Ok(text) => text,
            Err(message) => return Outcome::error(Code::SYNTAX, message),
        };
        let job = Job { source: &text, ..job };
        let unchanged = || {
            let options = JobOptions { only_reuses: true, keep_warm: false, ..job.options };
            let outcome = job
                .earlier
                .map(|_| self.compilers.compile("", Job { options, shared: None, ..job }));
            outcome.filter(|outcome| outcome.origin == Origin::Cache)
        };
        let served = job.elsewhere.and_then(|compile| unchanged().or_else(|| compile(job)));
        served.unwrap_or_else(|| self.compilers.compile("", job))
    }
}

/// What the preprocessor doesn't ask for: the files that flags name, and the programs that read
/// bitcode.
fn other_inputs(job: Job) -> Vec<Dependency> {
    let read = |path: &str| job.files.record(path.into(), &job.files.read_shared(path.into()));
    job.shader.named_files().map(read).chain(bitcode::dependencies(job)).collect()
}

/// They count by their content, wherever they lie.
fn with_other_inputs(source: Key, others: &[Dependency]) -> Key {
    let files = others.iter().filter(|it| matches!(it.aspect, Aspect::Tool | Aspect::Content));
    files
        .filter_map(|it| it.content)
        .fold(source, |key, file| Key::builder("read with").add(key).add(file).finish())
}
