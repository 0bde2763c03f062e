//! Where in the source each instruction of a lowered module stands, and what its variables show there.

use dxil_ir::{Module, Place};
use serde::{Deserialize, Serialize};

/// A place in a frame of the call stack.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Site<P> {
    pub at: P,
    /// Among the symbols. `None` is the emitted function's own.
    pub scope: Option<u32>,
    /// The site of the call that it was inlined at, which comes before it.
    pub caller: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sites<P> {
    pub list: Vec<Site<P>>,
    pub functions: Vec<FunctionSites>,
}

/// A site is an index into [`Sites::list`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FunctionSites {
    /// Of its name.
    pub start: Option<u32>,
    /// Of each instruction.
    pub code: Vec<Option<u32>>,
    /// In order.
    pub assignments: Vec<Assignment>,
}

/// A variable's leaf gets a value.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Assignment {
    /// The position of the instruction that follows.
    pub before: u32,
    pub variable: u32,
    pub leaf: u32,
    pub site: u32,
    pub value: Shown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Shown {
    Nothing,
    /// Counted through the parameters and then the instructions.
    Value(u32),
    Bits(u64),
}

impl<P> Sites<P> {
    /// With lines alone: inlined code belongs to the function that it was inlined into.
    pub fn flat(module: &Module, find: impl Fn(&Place) -> Option<P>) -> Sites<P> {
        let mut list = Vec::new();
        let mut add = |place: Place| {
            list.push(Site { at: find(&place)?, scope: None, caller: None });
            Some(list.len() as u32 - 1)
        };
        let functions = module.functions.iter().map(|function| FunctionSites {
            start: add(Place::Symbol(function.name().clone())),
            code: function.body.insts().map(|inst| add(function.place(inst))).collect(),
            assignments: Vec::new(),
        });
        Sites { functions: functions.collect(), list }
    }
}
