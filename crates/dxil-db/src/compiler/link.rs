//! Linking compiled libraries.

use dxil_hlsl::Export;
use dxil_ir::Place;
use dxil_link::Request;
use dxil_spec::Target;

use super::{Compiler, Output, Run};
use crate::{Code, Diagnostic, Options, Source, report};

impl Compiler {
    /// Links containers of libraries, each with a name for messages, to the profile of `options`.
    /// Linking again reads only the libraries that changed, and lowers only the code that did.
    pub fn link(&mut self, libraries: &[(&str, &[u8])], options: &Options) -> Output {
        self.finish(&Source::hlsl("", ""), options, |run| run.link(libraries))
    }
}

impl Run<'_> {
    fn link(&mut self, libraries: &[(&str, &[u8])]) -> Option<Vec<u8>> {
        let (options, hlsl) = (self.options, &self.options.hlsl);
        self.compiler.last = None;
        let target = Target::from_profile(hlsl.checked_profile());
        let target =
            self.or_report(target.map_err(|it| Code::OPTIONS.error(it.to_string()).into()))?;
        if (hlsl.exports_shaders_only || !hlsl.exports.is_empty()) && !target.is_library() {
            return self.or_report(Err(Code::OPTIONS
                .error("only a library has exports to choose")
                .into()));
        }
        let oldest = target.model.first_validator();
        if hlsl
            .validator_version
            .is_some_and(|it| it != (0, 0) && it < (oldest.major, oldest.minor))
        {
            let message = format!("{} needs validator {oldest} or later", hlsl.profile);
            return self.or_report(Err(Code::OPTIONS.error(message).into()));
        }
        let flags = [
            ("dx.disable_optimizations", options.disable_optimizations),
            ("dx.resmayalias", hlsl.resources_may_alias),
            ("dx.packoptimized", hlsl.pack_optimized),
            ("dx.allresourcesbound", hlsl.all_resources_bound),
        ];
        let request = Request {
            target,
            entry: hlsl.entry.as_deref().unwrap_or("main"),
            exports: &Vec::from_iter(hlsl.exports.iter().flat_map(|it| Export::parse(it))),
            exports_shaders_only: hlsl.exports_shaders_only,
            default_space: hlsl.default_space,
            flags: &Vec::from_iter(flags.into_iter().filter(|it| it.1).map(|it| it.0)),
            validator_version: hlsl.validator_version,
        };
        let module = self.compiler.linker.link(libraries, &request);
        let read_count = self.compiler.linker.read_count;
        self.compiler
            .hlsl
            .executed
            .extend((read_count > 0).then(|| ("read_library".into(), read_count)));
        let module = self.or_report(module.map_err(|it| unplaced(it).into()))?;
        if hlsl.is_unlowered() {
            return Some(dxil_link::write_unlowered(&module));
        }

        let Compiler { db, store, .. } = &mut *self.compiler;
        let changes = store.set_module(db, module);
        let (bytes, problems) = self.back_end(changes);
        let problems = report::of_built_module(problems, |place| Some(place.clone()));
        self.output.diagnostics.extend(problems.into_iter().map(unplaced));
        if options.debug_info.is_some() {
            self.output.diagnostics.push(Code::OPTIONS.warning("what is linked has no debug info"));
        }
        bytes
    }
}

/// Compiled code has no lines, so a note names the function.
pub(super) fn unplaced(diagnostic: dxil_ir::Diagnostic) -> Diagnostic {
    let note = match &diagnostic.place {
        Some(Place::Instruction { function: name, .. } | Place::Symbol(name)) => {
            Some(format!("in `{}`", dxil_link::unmangled(name)))
        }
        _ => None,
    };
    note.into_iter()
        .fold(diagnostic.filter_map_place(|_| None), |it, note| it.with_note(None, note))
}
