//! Linking compiled libraries.

use dxil_hlsl::Export;
use dxil_ir::Place;
use dxil_ir::interface::settings::ModuleFlag;
use dxil_link::{Linked, Linker, Request};
use dxil_spec::Target;

use super::{Compiler, Output, Run};
use crate::debug_info::linked;
use crate::queries::bytes::whole_module;
use crate::{Code, Diagnostic, Emit, Options, Source, report};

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
            (ModuleFlag::DisableOptimizations, options.disable_optimizations),
            (ModuleFlag::ResourcesMayAlias, hlsl.resources_may_alias),
            (ModuleFlag::PackOptimized, hlsl.pack_optimized),
            (ModuleFlag::AllResourcesBound, hlsl.all_resources_bound),
        ];
        let request = Request {
            target,
            entry: hlsl.entry.as_deref().unwrap_or("main"),
            exports: &Vec::from_iter(hlsl.exports.iter().flat_map(|it| Export::parse(it))),
            exports_shaders_only: hlsl.exports_shaders_only,
            default_space: hlsl.default_space,
            flags: &flags,
            validator_version: hlsl.validator_version,
        };
        let module = self.compiler.linker.link(libraries, &request);
        let read_count = self.compiler.linker.read_count;
        self.compiler
            .hlsl
            .executed
            .extend((read_count > 0).then(|| ("read_library".into(), read_count)));
        let module = self.or_report(module.map_err(|it| unplaced(it).into()))?.module;
        if hlsl.is_unlowered() {
            if options.debug_info.is_some() {
                self.warn("what is linked to `lib_6_x` has no debug info");
            }
            return Some(dxil_link::write_unlowered(&module, None));
        }
        let Compiler { db, store, .. } = &mut *self.compiler;
        let changes = store.set_module(db, module);
        let (bytes, problems) = self.back_end(changes);
        let problems = report::of_built_module(problems, |place| Some(place.clone()));
        self.output.diagnostics.extend(problems.into_iter().map(unplaced));
        match options.debug_info.is_some() && options.emit == Emit::Object {
            true => self.link_debug_programs(&bytes?, libraries, &request),
            false => bytes,
        }
    }

    /// The `container` with debug info.
    fn link_debug_programs(
        &mut self,
        container: &[u8],
        libraries: &[(&str, &[u8])],
        request: &Request,
    ) -> Option<Vec<u8>> {
        let linker = self.compiler.debug_linker.get_or_insert_with(Linker::of_debug_programs);
        let linked = linker.link(libraries, request).map_err(|it| it.message);
        let lowered = linked.and_then(|Linked { module, debug_info }| {
            if debug_info.is_empty() {
                return Err("no library has any; compile them with `-Zi -Qembed_debug`".into());
            }
            let module = self.lower_watched(module);
            Ok((
                module.ok_or("the libraries' debug programs do not link as their code does")?,
                debug_info,
            ))
        });
        let (module, functions) = lowered.unwrap_or_else(|cause| {
            self.warn(&format!("what is linked has no debug info: {cause}"));
            (whole_module(&self.compiler.db), Vec::new())
        });
        let (sources, options) = (linked::Sources::new(&functions), self.options);
        let describe = || linked::describe(module, &functions, &sources, options);
        self.with_debug_info(container, options.has_debug_program().then(describe), &sources.list())
    }

    fn warn(&mut self, message: &str) {
        self.output.diagnostics.push(Code::OPTIONS.warning(message));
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
