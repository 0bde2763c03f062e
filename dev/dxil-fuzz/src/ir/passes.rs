//! Watches the passes from IR to IR at work on each function alone.

use std::{collections::BTreeSet, sync::Arc};

use dxil_ir::{Diagnostic, Dialect, Function, Module, Name, Symbols, print_module, read_module};
use dxil_opt::{Level, Runner, legalize};

use super::{batch::Batch, host};
use crate::{
    campaign::{Failure, Step},
    subject::compare,
};

/// The DirectX intrinsics that passes emit, for the host.
const STAND_INS: &str = "
define i32 @dx.firstbitlow.iN(iN %x) {
  %count = call iN @llvm.cttz(iN %x, i1 false)
  %result = call i32 @dx.found.iN(iN %x, iN %count)
  ret i32 %result
}
define i32 @dx.firstbituhigh.iN(iN %x) {
  %count = call iN @llvm.ctlz(iN %x, i1 false)
  %result = call i32 @dx.found.iN(iN %x, iN %count)
  ret i32 %result
}
define i32 @dx.found.iN(iN %x, iN %count) {
  %small = trunc iN %count to i8
  %word = zext i8 %small to i32
  %none = icmp eq iN %x, 0
  %result = select i1 %none, i32 -1, i32 %word
  ret i32 %result
}
";
const DOUBLE_STAND_INS: &str = "
define double @dx.asdouble(i32 %low, i32 %high) {
  %first = insertelement <2 x i32> poison, i32 %low, i32 0
  %both = insertelement <2 x i32> %first, i32 %high, i32 1
  %result = bitcast <2 x i32> %both to double
  ret double %result
}
define {i32, i32} @dx.splitdouble(double %x) {
  %slot = alloca double
  store double %x, ptr %slot
  %result = load {i32, i32}, ptr %slot
  ret {i32, i32} %result
}
";

/// The batch's functions on their way through the passes.
pub struct Trace {
    module: Module,
    /// For each function, each pass that changed it with the result.
    steps: Vec<Vec<(&'static str, Function)>>,
}

impl Trace {
    pub fn new(batch: &Batch) -> Result<Trace, Failure> {
        let mut module = read_module(&batch.shader()).map_err(Step::Compile.blame())?;
        let (symbols, mut steps, mut globals) = (module.symbols(), Vec::new(), Vec::new());
        for name in batch.names() {
            let mut function =
                prepared(&module, &symbols, &name.into(), false).expect("it is defined");
            let mut own = Vec::new();
            let mut observe = |pass, function: &Function| own.push((pass, function.clone()));
            let mut runner = Runner::observed(&symbols, &mut observe);
            let mut run = |runner: &mut Runner<'_>| -> Result<(), Diagnostic> {
                let callees = |name: &Name| prepared(&module, &symbols, name, true).map(Arc::new);
                let level = if batch.optimize { Level::Full } else { Level::Required };
                dxil_opt::prepare(&mut function, &callees, runner)?;
                dxil_opt::optimize(
                    &mut function,
                    dxil_opt::PipelineOptions { level, owns_globals: true },
                    runner,
                )?;
                let splittable = if batch.optimize {
                    legalize::Splittable::Locals
                } else {
                    legalize::Splittable::Nothing
                };
                let options = legalize::LegalTypes { keep_i16: batch.dialect.native_16_bit };
                globals.extend(legalize::run(&mut function, options, splittable, runner)?.globals);
                dxil_opt::optimize(
                    &mut function,
                    dxil_opt::PipelineOptions { level, owns_globals: false },
                    runner,
                )?;
                if batch.optimize {
                    dxil_opt::refine(&mut function, runner);
                }
                legalize::finish(&mut function, runner);
                Ok(())
            };
            run(&mut runner).map_err(|error| Step::Compile.blame()(error.message))?;
            steps.push(own);
        }
        globals.retain(|global| symbols.global(&global.name).is_none());
        module.globals.extend(globals);
        module.functions.retain(|function| function.name() != "main");
        (module.triple, module.data_layout) = (None, None);
        Ok(Trace { module, steps })
    }

    /// For each function, the passes that changed it.
    pub fn passes(&self) -> impl Iterator<Item = BTreeSet<&'static str>> {
        self.steps.iter().map(|steps| steps.iter().map(|step| step.0).collect())
    }

    /// The first pass after which a batch of one function computes something else on the host.
    pub fn culprit(&self, batch: &Batch) -> Option<(usize, &'static str)> {
        let expected = host::run(batch, &batch.functions()).ok()?;
        let differs = |&step: &usize| self.check(batch, step, &expected).is_err();
        (0..self.steps[0].len()).find(differs).map(|step| (step + 1, self.steps[0][step].0))
    }

    /// Runs each function on the host as it is after `step`, or after its last one.
    fn check(&self, batch: &Batch, step: usize, expected: &[u32]) -> Result<(), Failure> {
        compare(&host::run(batch, &self.host_text(step))?, expected)
    }

    pub fn host_text(&self, step: usize) -> String {
        let mut module = self.module.clone();
        for (_, changed) in self.steps.iter().filter_map(|it| it.get(step).or(it.last())) {
            module.functions.retain(|function| function.name() != changed.name());
            module.functions.push(changed.clone());
        }
        let text = print_module(&module, Dialect::Exact);
        let lines: String = text.lines().filter_map(with_stand_in).collect();
        lines + &["i32", "i64"].map(|ty| STAND_INS.replace("iN", ty)).concat() + DOUBLE_STAND_INS
    }
}

/// A line of IR that calls a stand-in in place of a DirectX intrinsic.
fn with_stand_in(line: &str) -> Option<String> {
    let Some((before, call)) = line.split_once("@llvm.dx.") else {
        return Some(format!("{line}\n"));
    };
    let (name, args) = (call.split('.').next()?, call.split_once('(')?.1);
    let suffix =
        if name.starts_with("firstbit") { format!(".{}", &args[..3]) } else { String::new() };
    (!line.starts_with("declare")).then(|| format!("{before}@dx.{name}{suffix}({args}\n"))
}

/// A function of the module, which is prepared if it `is_callee`.
fn prepared(
    module: &Module,
    symbols: &dyn Symbols,
    name: &Name,
    is_callee: bool,
) -> Option<Function> {
    let mut function = module.functions.iter().find(|it| it.name() == name)?.clone();
    if is_callee {
        let callees = |name: &Name| prepared(module, symbols, name, true).map(Arc::new);
        dxil_opt::prepare_callee(&mut function, &callees, &mut Runner::new(symbols)).ok()?;
    }
    Some(function)
}
