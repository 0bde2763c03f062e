//! Running passes: what they may look up, and who watches them.

use std::convert::Infallible;

use dxil_ir::{Body, Function, Operands, Symbols, Value, print_function, verify};

type Observer<'a> = &'a mut dyn FnMut(&'static str, &Function);

/// Lists the operands of an instruction that the target takes only as constants.
pub type ConstantOperands<'a> = &'a dyn Fn(&Body, Value) -> Operands;

/// Whether a value is read from a fixed place in a constant buffer.
pub type IsUniform = fn(&Body, Value) -> bool;

/// Runs passes. A debug build verifies the function after each pass that changed it.
pub struct Runner<'a> {
    pub symbols: &'a dyn Symbols,
    pub constant_operands: ConstantOperands<'a>,
    /// Those that only some devices take as variables.
    pub preferred_constants: Option<ConstantOperands<'a>>,
    /// A branch was flattened since the function was last simplified.
    pub(crate) has_flattened: bool,
    pub is_uniform: IsUniform,
    observer: Option<Observer<'a>>,
}

impl<'a> Runner<'a> {
    pub fn new(symbols: &'a dyn Symbols) -> Runner<'a> {
        Runner {
            symbols,
            constant_operands: &|_, _| Operands::new(),
            preferred_constants: None,
            has_flattened: false,
            is_uniform: |_, _| false,
            observer: None,
        }
    }

    /// A runner that tells `observer` the name and result of each pass that changes a function.
    pub fn observed(symbols: &'a dyn Symbols, observer: Observer<'a>) -> Runner<'a> {
        Runner { observer: Some(observer), ..Runner::new(symbols) }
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
