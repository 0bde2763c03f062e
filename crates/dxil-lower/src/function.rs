//! Lowering one function: the order of the passes.

mod atomics;
mod check;
mod constants;
mod emit;
mod globals;
mod handles;
mod merged_handles;
mod pointers;
mod rays;
mod summarize;
mod vectorize;
mod watches;
mod wave_matrices;

use dxil_ir::{
    Attribute, Diagnostic, Function, Global, Linkage, Op, Place, Signature, StoredFunction, Type,
};
use dxil_opt::{Level, Runner, legalize};

pub(crate) use self::{
    atomics::ATOMIC_CODES,
    handles::{as_placeholder, creation_flags},
};
use crate::{
    Config, Context, LowPrecision, Role, Summary, expand,
    filter_metadata::filter_attachments,
    roots,
    summary::{Accesses, Declaration},
};

/// DXIL code whose handles are still abstract, and which holds no number that another function
/// could change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lowered {
    /// It has the name that it had in the input, so its places are right.
    pub function: StoredFunction,
    /// What the body's placeholders for handles stand for.
    pub(crate) handles: Vec<(Declaration, Accesses)>,
    pub(crate) is_optnone: bool,
    pub summary: Summary,
    pub warnings: Vec<Diagnostic>,
}

impl Lowered {
    /// Its signature in the output.
    pub fn final_signature(&self) -> Signature {
        Signature { name: self.summary.symbol.clone(), ..self.function.signature().clone() }
    }
}

/// Takes a function whose callees have been inlined, but for those that [`keeps_calls`] names.
///
/// [`keeps_calls`]: crate::keeps_calls
pub fn lower_function(
    mut function: Function,
    role: Role,
    config: &Config,
    context: &dyn Context,
) -> Result<Lowered, Diagnostic> {
    check::signature(&function.signature, role)?;
    let (mut slots, runner) = (handles::Slots::default(), &mut Runner::new(context));
    let constant_operands = |body: &_, inst| constants::required(body, inst, config);
    runner.constant_operands = &constant_operands;
    runner.preferred_constants =
        config.at_least(dxil_spec::ShaderModel::V6_7).then_some(&constants::texel_offsets);
    runner.is_uniform = crate::ops::is_uniform;
    let owns_globals = matches!(role, Role::Entry | Role::PatchConstants) && !has_calls(&function);
    let mut warnings = optimize_input(&mut function, role, owns_globals, config, context, runner)?;
    let has_wave_matrices = wave_matrices::are_used(&function.body);
    let splittable = match has_wave_matrices {
        true => legalize::Splittable::Nothing,
        false => splittable(config, owns_globals),
    };
    let mut globals =
        select_ops(&mut function, &mut slots, &mut warnings, splittable, config, context, runner)?;
    runner.run("unused queries", &mut function, rays::drop_unused_queries);
    let pointees = pointers::run(&mut function, context)?;
    globals.extend(legalize::finish(&mut function, runner));
    if has_wave_matrices {
        runner.run("wave matrices", &mut function, wave_matrices::spell_indices);
    }
    rays::end_blocks(&mut function);

    let is_optnone = function.signature.attributes.has("optnone");
    let keeps_watches = context.watched_resources().is_some();
    let globals = emit::run(&mut function, &pointees, globals, config, keeps_watches)?;
    check::code(&function, config)?;
    if config.at_least(dxil_spec::ShaderModel::V6_9) {
        vectorize::run(&mut function.body, config);
    }
    let (summary, handles) = summarize::run(&mut function, role, &slots, globals, config, context)?;
    function.signature = legal_signature(&function, role);
    filter_attachments(&mut function.body);
    function.body.compact();
    // A library has exports by the thousand.
    let function = match role {
        Role::Export => StoredFunction::packed(function),
        _ => StoredFunction::shared(function.into()),
    };
    Ok(Lowered { function, handles, is_optnone, summary, warnings })
}

/// Returns the warnings.
fn optimize_input(
    function: &mut Function,
    role: Role,
    owns_globals: bool,
    config: &Config,
    context: &dyn Context,
    runner: &mut Runner<'_>,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    runner.try_run("globals", function, |it| globals::run(it, role, context))?;
    dxil_opt::resolve_tokens(function, runner)?;
    runner.run("ends of rays", function, rays::end_blocks);
    runner.try_run("atomics", function, atomics::run)?;
    runner.run("typed copies", function, |it| pointers::copy_by_type(it, context.data_layout()));
    dxil_opt::optimize(function, options(config, owns_globals), runner)
}

/// Leaves only what DXIL has, and returns the legal forms of the globals that are used.
fn select_ops(
    function: &mut Function,
    slots: &mut handles::Slots,
    warnings: &mut Vec<Diagnostic>,
    splittable: legalize::Splittable,
    config: &Config,
    context: &dyn Context,
    runner: &mut Runner<'_>,
) -> Result<Vec<Global>, Diagnostic> {
    runner.run("qualifiers", function, handles::qualify);
    let keep_i16 = config.low_precision != LowPrecision::Unspecified;
    let mut legalized =
        legalize::run(function, legalize::LegalTypes { keep_i16 }, splittable, runner)?;
    let mut changed =
        runner.try_run("expand", function, |it| expand::run(it, config, context.data_layout()))?;
    changed |=
        runner.try_run("handles", function, |it| handles::run(it, slots, config, context))?;
    if let Some(bound) = context.watched_resources() {
        changed |= runner.run("watches", function, |it| watches::forget_unbound(it, slots, bound));
    }
    // Expansion alone gives straight code nothing but repeats to merge and constants to fold.
    if legalized.changed || (changed && function.body.layout.len() > 1) {
        let mut more = dxil_opt::optimize(function, options(config, false), runner)?;
        more.retain(|it| !warnings.contains(it));
        warnings.append(&mut more);
    } else if changed {
        runner.run("clean up", function, dxil_opt::cleanup);
    }
    if config.optimize {
        dxil_opt::refine(function, runner);
        legalized.globals.extend(dxil_opt::extract_tables(function, runner));
    }
    Ok(legalized.globals)
}

fn splittable(config: &Config, owns_globals: bool) -> legalize::Splittable {
    match (config.optimize, owns_globals) {
        (false, _) => legalize::Splittable::Nothing,
        (true, false) => legalize::Splittable::Locals,
        // A library's entry points declare one copy of groupshared memory between them.
        (true, true) if config.target.stage == dxil_spec::Stage::Library => {
            legalize::Splittable::Statics
        }
        (true, true) => legalize::Splittable::Groupshared,
    }
}

fn options(config: &Config, owns_globals: bool) -> dxil_opt::PipelineOptions {
    let level = if config.optimize { Level::Full } else { Level::Required };
    dxil_opt::PipelineOptions { level, owns_globals }
}

fn has_calls(function: &Function) -> bool {
    function.body.insts().any(|inst| matches!(function.body[inst].op, Op::Call(_)))
}

fn legal_signature(Function { signature, body }: &Function, role: Role) -> Signature {
    let is_known = |attribute: &&Attribute| match attribute {
        Attribute::String(key, value) if key == "fp32-denorm-mode" => {
            matches!(value.as_str(), "any" | "preserve" | "ftz")
        }
        Attribute::String(key, _) => key == "waveops-include-helper-lanes",
        Attribute::Word(word, _) => word == "noinline" && role == Role::Export,
        Attribute::Typed(..) => false,
    };
    let (declared, params) = (signature.function_type(), body.params().map(|it| body.ty(it)));
    let ty = match declared.params.iter().any(|it| it.is_ptr()) {
        true => Type::function(declared.ret, &params.collect::<Vec<_>>()),
        false => signature.ty,
    };
    Signature {
        linkage: if role == Role::Constructor { Linkage::Internal } else { Linkage::External },
        attributes: signature.attributes.iter().filter(is_known).cloned().collect(),
        ..Signature::new(signature.name.clone(), ty)
    }
}

fn error_at_symbol(signature: &Signature, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Place::Symbol(signature.name.clone()), message)
}

fn symbol(function: &Function, role: Role) -> dxil_ir::Name {
    if role == Role::Export { roots::symbol(function.name()) } else { function.name().clone() }
}
