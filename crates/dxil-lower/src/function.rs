//! Lowering one function: the order of the passes.

mod atomics;
mod check;
mod emit;
mod globals;
mod handles;
mod merged_handles;
mod pointers;
mod summarize;

use dxil_ir::{Attribute, Diagnostic, Function, Linkage, Op, Place, Signature, Type};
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
    pub function: Function,
    /// What the body's placeholders for handles stand for.
    pub(crate) handles: Vec<(Declaration, Accesses)>,
    /// The function's signature in the input, if it is an entry.
    pub(crate) entry: Option<Box<Signature>>,
    pub summary: Summary,
    pub warnings: Vec<Diagnostic>,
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
    let (function_ref, layout) = (&mut function, context.data_layout());
    let runner = &mut Runner::new(context);
    check::signature(&function_ref.signature, role)?;
    let level = if config.optimize { Level::Full } else { Level::Required };
    let owns_globals =
        matches!(role, Role::Entry | Role::PatchConstants) && !has_calls(function_ref);

    runner.try_run("globals", function_ref, |it| globals::run(it, role, context))?;
    legalize::strip_convergence(function_ref, runner);
    runner.try_run("atomics", function_ref, atomics::run)?;
    let options = dxil_opt::Options { level, owns_globals };
    let mut warnings = dxil_opt::optimize(function_ref, options, runner)?;

    let keep_i16 = config.low_precision != LowPrecision::Unspecified;
    let legalized = legalize::run(function_ref, legalize::Options { keep_i16 }, runner)?;
    let mut changed = legalized.changed;
    if changed {
        runner.run("clean up", function_ref, dxil_opt::cleanup);
    }
    changed |= runner.try_run("expand", function_ref, |it| expand::run(it, config, layout))?;
    let mut slots = handles::Slots::default();
    changed |= runner
        .try_run("handles", function_ref, |it| handles::run(it, &mut slots, config, context))?;
    if changed {
        let options = dxil_opt::Options { level, owns_globals: false };
        let mut more = dxil_opt::optimize(function_ref, options, runner)?;
        more.retain(|it| !warnings.contains(it));
        warnings.append(&mut more);
    }
    let pointees = pointers::run(function_ref, layout)?;
    legalize::finish(function_ref, runner);

    let entry = (role == Role::Entry).then(|| Box::new(function.signature.clone()));
    let globals = emit::run(&mut function, &pointees, legalized.globals, config)?;
    check::code(&function, config)?;
    let (summary, handles) = summarize::run(&mut function, role, &slots, globals, config, context)?;
    function.signature = final_signature(&function, role);
    filter_attachments(&mut function.body);
    function.body.compact();
    Ok(Lowered { function, handles, entry, summary, warnings })
}

fn has_calls(function: &Function) -> bool {
    function.body.insts().any(|inst| matches!(function.body[inst].op, Op::Call(_)))
}

fn final_signature(Function { signature, body }: &Function, role: Role) -> Signature {
    let is_known = |attribute: &&Attribute| match attribute {
        Attribute::String(key, value) if key == "fp32-denorm-mode" => {
            matches!(value.as_str(), "any" | "preserve" | "ftz")
        }
        Attribute::String(key, _) => key == "waveops-include-helper-lanes",
        Attribute::Word(word, _) => word == "noinline" && role == Role::Export,
        Attribute::Typed(..) => false,
    };
    let params: smallvec::SmallVec<[Type; 8]> = body.params().map(|it| body.ty(it)).collect();
    let ty = Type::function(signature.function_type().ret, &params);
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
