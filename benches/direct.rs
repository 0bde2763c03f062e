//! The back end's stages called one after another, with no queries and on one thread.
//!
//! Benchmarks measure the cost of the queries against it. Nothing else uses it.

use std::sync::Arc;

use dxil_container::{Part, Signing, write};
use dxil_ir::interface::{constructors, entry, settings};
use dxil_ir::{DataLayout, Diagnostic, Function, Global, Module, Name, Op, Symbols};
use dxil_lower::{
    Config, Context, EntryPoint, Fact, Facts, Lowered, Program, Resources, Role, Usage,
    filter_metadata,
    root_signature::{self, RootSignatures, Rules},
    stage_validity,
};
use dxil_opt::Runner;
use dxil_spec::{Stage, Target};
use rustc_hash::{FxHashMap, FxHashSet};

type Result<T> = std::result::Result<T, Vec<Diagnostic>>;

pub struct Compiled {
    pub container: Vec<u8>,
    /// What the container's program holds.
    pub module: Module,
    pub warnings: Vec<Diagnostic>,
}

/// Compiles a verified module. An `Err` holds at least one error.
pub fn compile(module: &Module, target: Target, optimize: bool) -> Result<Compiled> {
    let [validator, flags] =
        [settings::VALIDATOR, settings::FLAGS].map(|it| module.named_metadata(it));
    let config = Config { optimize, ..Config::new(target, validator, flags).map_err(one)? };
    let mut input = Input::new(module);
    let lowered = input.lower(&config)?;
    let mut warnings: Vec<_> = lowered.iter().flat_map(|it| it.warnings.clone()).collect();

    let by_name: FxHashMap<_, _> = lowered.iter().map(|it| (&it.summary.name, it)).collect();
    let entries = all(lowered.iter().filter(|it| it.summary.role == Role::Entry).map(|entry| {
        let name = &entry.summary.name;
        let signature = &input.functions[name].signature;
        let patch = entry::patch_constant_function(signature);
        let described = entry::read(signature, module.named_metadata(entry::SIGNATURES))
            .map_err(|it| Diagnostic::error(dxil_ir::Place::Symbol(name.clone()), it))?;
        let patch = patch.and_then(|it| by_name.get(it).copied());
        let summary = |name: &Name| by_name.get(name).map(|it| &it.summary);
        EntryPoint::new(described, entry, patch, summary, &config)
    }))?;
    fail_on_errors(input.check_stages(&lowered, &by_name, &config), &mut warnings)?;

    let usage: Usage = lowered.iter().map(|it| &it.summary.usage).collect();
    let resources = {
        use dxil_ir::interface::resources::{METADATA, read};
        let table = module.named_metadata(METADATA).and_then(|it| read(it).ok());
        Resources::new(&usage, table.as_ref(), &config)?
    };
    let bind = |it| dxil_lower::bind(it, &resources.bindings(it, &config), &config);
    let functions = lowered.iter().map(bind).collect();
    let program = Program::new(&usage, resources, entries, &config).map_err(one)?;
    let filtered = filter_metadata::filter(|name| module.named_metadata(name).cloned());
    fail_on_errors(filtered.diagnostics, &mut warnings)?;
    let output = Module { functions, ..program.module(&filtered.named) };

    let bitcode = dxil_bitcode::write_module(&output);
    let mut parts = descriptions(&program, &lowered, &config);
    parts.extend([
        write::hash(write::ShaderHash::of(&bitcode, false)),
        write::program(target, &bitcode),
    ]);
    let signing = input.add_root_signature(&program, &mut parts, &mut warnings)?;
    Ok(Compiled { container: dxil_container::assemble(&parts, signing), module: output, warnings })
}

fn descriptions(program: &Program, lowered: &[Lowered], config: &Config) -> Vec<Part> {
    let mut parts = vec![write::features(program.flags())];
    if let Some(shader) = program.shader() {
        parts.extend(
            [write::input_signature, write::output_signature, write::pipeline_state]
                .map(|it| it(&shader)),
        );
        parts.extend(write::patch_constant_signature(&shader));
    } else {
        let summaries: Vec<_> = lowered.iter().map(|it| &it.summary).collect();
        parts.push(program.with_library(&summaries, &[], write::runtime_data));
        parts.extend(config.validator.at_least(1, 8).then(write::compiler_version));
    }
    parts
}

struct Input<'a> {
    module: &'a Module,
    layout: DataLayout,
    globals: FxHashMap<&'a Name, Arc<Global>>,
    functions: FxHashMap<&'a Name, &'a Function>,
    facts: Facts,
}

impl Symbols for Input<'_> {
    fn data_layout(&self) -> DataLayout {
        self.layout
    }

    fn global(&self, name: &Name) -> Option<Arc<Global>> {
        self.globals.get(name).cloned()
    }
}

impl Context for Input<'_> {
    fn fact(&self, global: &Name) -> Option<Arc<Fact>> {
        self.facts.get(global)
    }

    fn defines(&self, function: &Name) -> bool {
        self.functions.contains_key(function)
    }
}

impl<'a> Input<'a> {
    fn new(module: &'a Module) -> Input<'a> {
        Input {
            module,
            layout: module.data_layout.as_deref().map(DataLayout::parse).unwrap_or_default(),
            globals: module.globals.iter().map(|it| (&it.name, Arc::new(it.clone()))).collect(),
            functions: module.functions.iter().map(|it| (it.name(), it)).collect(),
            facts: Facts::default(),
        }
    }

    /// The functions to emit, in module order.
    fn roots(&self, config: &Config) -> Vec<(Name, Role)> {
        let signatures = || self.module.functions.iter().map(|it| &it.signature);
        let list = self.global(&constructors::GLOBAL.into()).filter(|_| config.target.is_library());
        let constructors = list.map(|it| constructors::read(&it)).unwrap_or_default();
        let patches: Vec<_> = signatures().filter_map(entry::patch_constant_function).collect();
        let role = |signature: &dxil_ir::Signature| match &signature.name {
            name if patches.contains(&name) => Some(Role::PatchConstants),
            name if constructors.contains(name) => Some(Role::Constructor),
            _ if entry::is_entry(signature) => Some(Role::Entry),
            _ => dxil_lower::is_exported(signature, config).then_some(Role::Export),
        };
        signatures().filter_map(|it| Some((it.name.clone(), role(it)?))).collect()
    }

    fn callees(&self, name: &Name) -> Option<Vec<Name>> {
        let body = &self.functions.get(name)?.body;
        let calls = body.insts().filter_map(|inst| match body[inst].op {
            Op::Call(callee) => Some(body[callee].name.clone()),
            _ => None,
        });
        Some(calls.collect())
    }

    fn lower(&mut self, config: &Config) -> Result<Vec<Lowered>> {
        let roots = self.roots(config);
        let names = roots.iter().map(|(name, _)| name.clone());
        let mut prepared = FxHashMap::<Name, Arc<Function>>::default();
        let mut inlined = FxHashMap::default();
        let is_root = FxHashSet::from_iter(names.clone());
        let order = dxil_lower::callees_first(names, |it| self.callees(it)).map_err(one)?;
        let is_called =
            FxHashSet::from_iter(order.iter().flat_map(|it| self.callees(it)).flatten());
        for name in order {
            let ready = |name: &Name| {
                prepared.get(name).filter(|it| !dxil_lower::keeps_calls(&it.signature, config))
            };
            if is_root.contains(&name) {
                let wrapped = dxil_lower::wrapped_function(&self.functions[&name].body)
                    .filter(|_| entry::is_entry(&self.functions[&name].signature));
                let callees = |name: &Name| {
                    let unprepared = || Arc::new(self.functions[name].clone());
                    ready(name)
                        .map(|it| if wrapped == Some(name) { unprepared() } else { it.clone() })
                };
                let mut root = self.functions[&name].clone();
                dxil_opt::prepare(&mut root, &callees, &mut Runner::new(self)).map_err(one)?;
                inlined.insert(name.clone(), root);
            }
            if is_called.contains(&name) {
                let mut function = self.functions[&name].clone();
                let small =
                    |it: &Name| ready(it).filter(|it| dxil_opt::is_inlined_early(it)).cloned();
                dxil_opt::prepare_callee(&mut function, &small, &mut Runner::new(self))
                    .map_err(one)?;
                prepared.insert(name, Arc::new(function));
            }
        }
        let constructors = roots.iter().filter(|(_, role)| *role == Role::Constructor);
        let cbuffers = self.module.named_metadata(Facts::CBUFFER_METADATA);
        self.facts = Facts::new(cbuffers, constructors.map(|(name, _)| &inlined[name]), self)
            .map_err(one)?;
        let mut lowered = all(roots.iter().map(|(name, role)| {
            let function = inlined.remove(name).expect("a root is prepared");
            dxil_lower::lower_function(function, *role, config, self)
        }))?;
        lowered.retain(|it| it.summary.is_emitted());
        Ok(lowered)
    }

    fn check_stages(
        &self,
        lowered: &[Lowered],
        by_name: &FxHashMap<&Name, &Lowered>,
        config: &Config,
    ) -> Vec<Diagnostic> {
        let roots =
            lowered.iter().map(|it| &it.summary).filter(|it| it.role != Role::PatchConstants);
        let violations = roots.flat_map(|summary| {
            let signature = &self.functions[&summary.name].signature;
            let root = stage_validity::Root {
                name: summary.name.clone(),
                patch_constants: entry::patch_constant_function(signature).cloned(),
                stage: entry::stage(signature).unwrap_or(Stage::Library),
                model: config.target.model,
            };
            stage_validity::check(&root, |name| by_name.get(name).map(|it| &it.summary.uses))
        });
        let callees = |name: &Name| self.callees(name).unwrap_or_default();
        violations
            .flat_map(|it| it.diagnostics(&by_name[&it.function].function.open(), callees))
            .collect()
    }

    fn add_root_signature(
        &self,
        program: &Program,
        parts: &mut Vec<Part>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Signing> {
        let metadata = self.module.named_metadata(root_signature::METADATA);
        let signatures = RootSignatures::read(metadata, Rules::Llvm, |name| self.defines(name));
        fail_on_errors(signatures.diagnostics.clone(), warnings)?;
        let checked = program.shader().and_then(|shader| {
            signatures.check(
                Some(&shader.entry.name.as_str().into()),
                shader.target().stage,
                &shader.resources,
            )
        });
        let Some(checked) = checked else { return Ok(Signing::Signed) };
        fail_on_errors(checked.diagnostics, warnings)?;
        parts.push(write::root_signature(&checked.signature));
        Ok(if checked.may_sign { Signing::Signed } else { Signing::Unsigned })
    }
}

fn one(error: Diagnostic) -> Vec<Diagnostic> {
    vec![error]
}

/// Every value, or else every error.
fn all<T>(results: impl Iterator<Item = std::result::Result<T, Diagnostic>>) -> Result<Vec<T>> {
    let mut errors = Vec::new();
    let values = results.filter_map(|it| it.map_err(|error| errors.push(error)).ok()).collect();
    if errors.is_empty() { Ok(values) } else { Err(errors) }
}

fn fail_on_errors(diagnostics: Vec<Diagnostic>, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(diagnostics);
    }
    warnings.extend(diagnostics);
    Ok(())
}

#[test]
fn it_does_the_work_of_the_queries() {
    use dxil_db::{Compiler, NoIncludes, Options, Source};
    let text = dxil_testkit::library::Library::new(100, 1).to_ir();
    let source = Source::ir("library.ll", &text);
    let output = Compiler::new().compile(&source, &Options::default(), &mut NoIncludes);
    let target = Target::from_profile("lib_6_6").unwrap();
    let direct = compile(&dxil_ir::read_module(&text).unwrap(), target, true);
    assert!(Some(direct.unwrap().container) == output.bytes);
}
