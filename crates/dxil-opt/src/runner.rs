//! Running passes: what they may look up, and who watches them.

use std::convert::Infallible;

use dxil_ir::{Function, Symbols, print_function, verify};

type Observer<'a> = &'a mut dyn FnMut(&'static str, &Function);

/// Runs passes. A debug build verifies the function after each pass that changed it.
pub struct Runner<'a> {
    pub symbols: &'a dyn Symbols,
    observer: Option<Observer<'a>>,
}

impl<'a> Runner<'a> {
    pub fn new(symbols: &'a dyn Symbols) -> Runner<'a> {
        Runner { symbols, observer: None }
    }

    /// A runner that tells `observer` the name and result of each pass that changes a function.
    pub fn observed(symbols: &'a dyn Symbols, observer: Observer<'a>) -> Runner<'a> {
        Runner { symbols, observer: Some(observer) }
    }

    /// Runs a pass, which returns whether it changed the function.
    pub fn run(
        &mut self,
        name: &'static str,
        function: &mut Function,
        pass: impl FnOnce(&mut Function) -> bool,
    ) -> bool {
        let Ok(changed) = self.try_run::<Infallible>(name, function, |it| Ok(pass(it)));
        changed
    }

    /// Runs a pass that can fail.
    pub fn try_run<E>(
        &mut self,
        name: &'static str,
        function: &mut Function,
        pass: impl FnOnce(&mut Function) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let changed = pass(function)?;
        if changed
            && cfg!(debug_assertions)
            && let Err(errors) = verify(function)
        {
            panic!("the pass `{name}` broke the IR: {errors:#?}\n{}", print_function(function));
        }
        if changed && let Some(observer) = &mut self.observer {
            observer(name, function);
        }
        Ok(changed)
    }
}
