//! Checks that an entry's stage and Shader Model allow every op that it reaches.
//!
//! [`check`] sees only which ops each function uses and whom it calls, so most edits don't make it
//! run again. Bodies are read afterwards, and only to say where a [`Violation`] is.

use std::collections::VecDeque;
use std::ops::Deref;

use dxil_ir::{Diagnostic, Function, Name, Place, Value};
use dxil_spec::op::Unavailable;
use dxil_spec::{OpUse, ShaderModel, Stage, StageSet};
use rustc_hash::{FxHashMap, FxHashSet};

/// What one lowered function uses, each op and callee once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Uses {
    pub ops: Vec<OpUse>,
    pub callees: Vec<Name>,
    /// For reflection: each constant buffer, and where it is read.
    pub constants: Vec<(Name, crate::reflection::Reads)>,
}

/// A function that is checked with all that it reaches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Root {
    pub name: Name,
    /// A hull shader's second function.
    pub patch_constants: Option<Name>,
    /// An entry's own stage, also inside a library; [`Stage::Library`] for any other export.
    pub stage: Stage,
    pub model: ShaderModel,
}

/// An op that `root` may not use.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Violation {
    root: Root,
    /// The lowered function that holds the op.
    pub function: Name,
    used: OpUse,
    cause: Unavailable,
}

/// `uses` gives `None` for a function that the module only declares.
pub fn check<U: Deref<Target = Uses>>(
    root: &Root,
    mut uses: impl FnMut(&Name) -> Option<U>,
) -> Vec<Violation> {
    let mut violations = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = VecDeque::from_iter(root.patch_constants.clone());
    let mut next = Some(root.name.clone());
    while let Some(function) = next {
        if let Some(uses) = uses(&function) {
            violations.extend(uses.ops.iter().filter_map(|&used| {
                let cause = used.check(root.stage, root.model).err()?;
                Some(Violation { root: root.clone(), function: function.clone(), used, cause })
            }));
            pending.extend(uses.callees.iter().filter(|&it| seen.insert(it.clone())).cloned());
        }
        next = pending.pop_front();
    }
    violations
}

impl Violation {
    /// One error for each place where `lowered`, the body of [`Self::function`], has the op.
    ///
    /// `callees` gives the calls in a function as it was written, before inlining.
    pub fn diagnostics(
        &self,
        lowered: &Function,
        callees: impl FnMut(&Name) -> Vec<Name>,
    ) -> Vec<Diagnostic> {
        let mut seen = FxHashSet::default();
        let mut places: Vec<Place> = (lowered.body.insts())
            .filter(|&inst| self.is_at(lowered, inst))
            .map(|inst| lowered.place(inst))
            .filter(|place| seen.insert(place.clone()))
            .collect();
        if places.is_empty() {
            places.push(Place::Symbol(self.function.clone()));
        }
        let callers = callers(&self.root.name, callees);
        let report = |place: Place| {
            let (Place::Instruction { function, .. } | Place::Symbol(function)) = &place else {
                unreachable!("an instruction is in a function")
            };
            let chain = self.call_chain(function, &callers);
            let error = Diagnostic::error(place, self.message());
            error.with_note(None, self.rule()).with_note(None, chain).with_note(None, self.remedy())
        };
        places.into_iter().map(report).collect()
    }

    fn is_at(&self, lowered: &Function, inst: Value) -> bool {
        let (body, OpUse { op, overload, .. }) = (&lowered.body, self.used);
        let dxil_ir::Op::Call(callee) = body[inst].op else { return false };
        let operand = |index: usize| body[inst].args.get(index).and_then(|&arg| body.as_u32(arg));
        operand(0) == Some(op.opcode())
            && body[callee].name.starts_with(&op.function_name(overload))
            && OpUse::of(op, overload, |index| operand(index + 1).unwrap_or(0)) == self.used
    }

    /// It starts with LLVM's text.
    fn message(&self) -> String {
        let Root { stage, model, .. } = self.root;
        let cause = match self.cause {
            Unavailable::TooOld => {
                format!("No valid overloads for DXIL version 1.{}", model.minor())
            }
            Unavailable::Removed => "Operation has been removed".into(),
            Unavailable::Overload => format!("Invalid overload type `{}`", self.used.overload),
            Unavailable::Stage => format!("Invalid stage `{stage}`"),
        };
        format!("Cannot create {} operation: {cause}", self.used.op.llvm_name())
    }

    fn rule(&self) -> String {
        let (op, model) = (self.used.op, self.root.model);
        let name = op.llvm_name();
        match self.cause {
            Unavailable::TooOld => format!("{name} is newer than Shader Model {model}"),
            Unavailable::Removed => format!("Shader Model {model} no longer has {name}"),
            Unavailable::Overload => format!(
                "Invalid Overload Type for DXIL operation - {name}: Shader Model {model} has it for {}",
                op.overloads(model)
            ),
            Unavailable::Stage => {
                let usable =
                    |&stage: &Stage| stage != Stage::Library && stage.first_model() <= model;
                let stages = self.used.stages(model).iter().filter(usable);
                let stages = stages.fold(StageSet::NONE, StageSet::with);
                format!(
                    "Invalid Shader Stage for DXIL operation - {name}: Shader Model {model} has it for {stages}"
                )
            }
        }
    }

    fn remedy(&self) -> String {
        match self.used.lowest_model(self.root.stage) {
            Some(model) => format!("the lowest Shader Model that would do is {model}"),
            None => "no Shader Model would do".into(),
        }
    }

    fn call_chain(&self, function: &Name, callers: &FxHashMap<Name, Name>) -> String {
        let Root { name, stage, .. } = &self.root;
        let root = match stage {
            Stage::Library => format!("export `{name}`"),
            _ => format!("{stage} entry `{name}`"),
        };
        let mut chain: Vec<String> = std::iter::successors(Some(function), |it| callers.get(*it))
            .take_while(|it| *it != name)
            .map(|it| format!("`{it}`"))
            .collect();
        chain.reverse();
        if chain.is_empty() {
            format!("in {root}")
        } else {
            format!("reached from {root} through {}", chain.join(" -> "))
        }
    }
}

/// For each function that `root` reaches, its caller on a shortest chain.
fn callers(root: &Name, mut callees: impl FnMut(&Name) -> Vec<Name>) -> FxHashMap<Name, Name> {
    let mut callers = FxHashMap::default();
    let mut pending = VecDeque::from([root.clone()]);
    while let Some(caller) = pending.pop_front() {
        for callee in callees(&caller) {
            if callee != *root && !callers.contains_key(&callee) {
                callers.insert(callee.clone(), caller.clone());
                pending.push_back(callee);
            }
        }
    }
    callers
}
