//! Lowers a program once: for all the permutations of a build that have it, and for all the versions
//! of a shader.

use dxil_cache::{Cache, Config, Key};
use dxil_db::internal::{Fingerprint, Program, ProgramKey, Programs};

use super::{Job, Origin, Outcome};
use crate::{Form, Language};

/// It keeps them in memory, and drops those unused for longest.
pub struct SharedPrograms(Cache);

impl Default for SharedPrograms {
    fn default() -> SharedPrograms {
        SharedPrograms(Cache::open(Config::default()))
    }
}

/// What [`Form::Programs`] holds. `true` says that a program's bytes are those of the first product,
/// and were left out.
type Stored = Vec<(ProgramKey, Program, bool)>;

/// The programs that one job can find, and those that it ends up with.
pub(super) struct JobPrograms<'a> {
    job: Job<'a>,
    used: Vec<(ProgramKey, Program)>,
    has_built: bool,
}

impl<'a> JobPrograms<'a> {
    /// `None` if there is nothing to find, and nobody to keep anything for.
    pub fn new(job: Job<'a>) -> Option<JobPrograms<'a>> {
        let is_of_use =
            job.shared.is_some() || job.earlier.is_some() || job.options.wants_fingerprint;
        (is_of_use && job.shader.language() == Language::Hlsl).then(|| JobPrograms {
            job,
            used: Vec::new(),
            has_built: false,
        })
    }

    pub fn record(&mut self, program: Option<(ProgramKey, Program)>, is_reused: bool) {
        self.used.extend(program);
        self.has_built |= !is_reused;
    }

    pub fn finish(self, outcome: &mut Outcome) {
        if !self.has_built {
            outcome.origin = Origin::Cache;
        }
        // Preprocessed text shows more of the files than a fingerprint covers.
        if self.job.shader.forms.contains(&Form::Preprocessed) {
            outcome.fingerprint = None;
        }
        if outcome.fingerprint.is_some() {
            let pack = |(key, mut program): (_, Program)| {
                let is_product = outcome.products.first().is_some_and(|it| *it.1 == program.bytes);
                program.bytes.truncate(if is_product { 0 } else { usize::MAX });
                (key, program, is_product)
            };
            let stored: Stored = self.used.into_iter().map(pack).collect();
            outcome.products.push((Form::Programs, crate::to_bytes(&stored).into()));
        }
    }
}

impl Programs for JobPrograms<'_> {
    fn fingerprint(&self) -> Option<&Fingerprint> {
        Some(&self.job.earlier?.0.fingerprint)
    }

    fn earlier(&mut self, key: ProgramKey) -> Option<Program> {
        let (last_compile, cache) = self.job.earlier?;
        let mut products = last_compile.products(cache)?;
        let (_, stored) = products.pop_if(|it| it.0 == Form::Programs)?;
        let stored: Stored = postcard::from_bytes(&stored).ok()?;
        let (_, mut program, is_product) = stored.into_iter().find(|it| it.0 == key)?;
        if is_product {
            program.bytes = products.into_iter().next()?.1.into_vec();
        }
        Some(program)
    }

    fn get_or_build(
        &mut self,
        key: ProgramKey,
        build: &mut dyn FnMut() -> Option<Program>,
    ) -> Option<Program> {
        (!self.job.options.only_reuses).then_some(())?;
        let Some(SharedPrograms(shared)) = self.job.shared else { return build() };
        let key = Key::of(&crate::to_bytes(&key));
        shared.exclusively(key, || match shared.get(key) {
            Some(bytes) => Some(postcard::from_bytes(&bytes).expect("this process wrote it")),
            None => build().inspect(|it| _ = shared.store(key, &[], &crate::to_bytes(it), &[])),
        })
    }
}
