//! The optimiser's tests.

mod legalize;
mod limits;
mod meaning;
mod passes;
mod random_flow;

use std::sync::Arc;

use dxil_ir::{Diagnostic, Function, Module, Name, parse_module, verify, verify_structure};
use dxil_opt::{Level, PipelineOptions, Runner, extract_tables, optimize, prepare};

/// Optimises every function. Callees come first in the text, and `@main` owns the globals.
fn optimized(text: &str, level: Level) -> Result<(Module, Vec<Diagnostic>), Diagnostic> {
    let mut module = parse_module(text).unwrap();
    let symbols = module.symbols();
    let mut runner = Runner::new(&symbols);
    let mut prepared = Vec::<Arc<Function>>::new();
    let (mut warnings, mut tables) = (Vec::new(), Vec::new());
    for function in &mut module.functions {
        verify(function).unwrap();
        let callees = |name: &Name| prepared.iter().find(|it| it.name() == name).cloned();
        prepare(function, &callees, &mut runner)?;
        prepared.push(Arc::new(function.clone()));
        dxil_opt::resolve_tokens(function, &mut runner)?;
        let options = PipelineOptions { level, owns_globals: *function.name() == "main" };
        warnings.extend(optimize(function, options, &mut runner)?);
        if level == Level::Full {
            dxil_opt::refine(function, &mut runner);
        }
        tables.extend(extract_tables(function, &mut runner));
        function.body.compact();
    }
    module.globals.append(&mut tables);
    Ok((module, warnings))
}

/// Takes the step after the last optimisation, which structures control flow.
fn finish(module: &mut Module) {
    let symbols = module.symbols();
    for function in &mut module.functions {
        module.globals.extend(dxil_opt::legalize::finish(function, &mut Runner::new(&symbols)));
        verify_structure(function).unwrap();
        function.body.compact();
    }
}
