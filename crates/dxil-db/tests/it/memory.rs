//! Keeps programs as a build does, but in memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use dxil_db::internal::{Fingerprint, Program, ProgramKey, Programs};
use dxil_db::{Compiler, Includes, Options, Output, Source};

#[derive(Default)]
pub struct Memory {
    pub last: Option<(Fingerprint, ProgramKey, Program)>,
    pub shared: Arc<Mutex<HashMap<ProgramKey, Program>>>,
}

impl Memory {
    pub fn compile(
        &mut self,
        compiler: &mut Compiler,
        source: &Source<'_>,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Output {
        let output = compiler.compile_reusing(source, options, includes, Some(self));
        if let Some((key, program)) = output.program.clone() {
            let fingerprint = compiler.fingerprint(options, &output.diagnostics).unwrap();
            self.last = Some((fingerprint, key, program));
        }
        output
    }
}

impl Programs for Memory {
    fn fingerprint(&self) -> Option<&Fingerprint> {
        Some(&self.last.as_ref()?.0)
    }

    fn earlier(&mut self, key: ProgramKey) -> Option<Program> {
        self.last.as_ref().filter(|it| it.1 == key).map(|it| it.2.clone())
    }

    fn get_or_build(
        &mut self,
        key: ProgramKey,
        build: &mut dyn FnMut() -> Option<Program>,
    ) -> Option<Program> {
        let known = self.shared.lock().unwrap().get(&key).cloned();
        known.or_else(|| {
            build().inspect(|it| _ = self.shared.lock().unwrap().insert(key, it.clone()))
        })
    }
}
