//! Replacing calls with the bodies of their callees.

use std::sync::Arc;

use dxil_ir::{
    Block, Body, Builder, CalleeId, Code, Constant, DataLayout, DebugValue, Diagnostic, Function,
    Llvm, Op, Origin, Table, Type, Validity, Value, ValueData,
};
use la_arena::ArenaMap;

use crate::Callees;

/// Inlining and unrolling multiply code, so a small input could ask for any amount.
pub(crate) const MAX_FUNCTION_SIZE: usize = 1_000_000;

type Fallible<T> = Result<T, Diagnostic<Origin>>;

/// It also inlines the calls that callees bring along.
pub(crate) fn inline_calls(
    function: &mut Function,
    callees: Callees<'_>,
    layout: DataLayout,
) -> Result<bool, Diagnostic> {
    let body = &mut function.body;
    let (found, blocks, insts, allocas) = Default::default();
    let mut walk = Walk { callees, layout, found, blocks, insts, allocas };
    let added = walk.estimate(body);
    if added == 0 {
        return Ok(false);
    }
    if added > body.value_count() / 2 {
        body.reserve(added + added / 2);
    }
    walk.blocks.extend(body.layout.iter().rev().map(|&block| (block, 0)));
    while let Some((block, start)) = walk.blocks.pop() {
        let outcome = walk.block(&mut function.body, block, start);
        outcome.map_err(|error| error.map_place(|origin| function.place_of(origin)))?;
    }
    let body = &mut function.body;
    let entry = body.entry();
    body[entry].insts.splice(..0, walk.allocas);
    body.resolve_aliases();
    body.sort_blocks();
    Ok(true)
}

struct Walk<'a> {
    callees: Callees<'a>,
    layout: DataLayout,
    found: ArenaMap<CalleeId, Option<Arc<Function>>>,
    /// The blocks that may have calls, each from some position on.
    blocks: Vec<(Block, usize)>,
    /// The rest of the block at hand, backwards.
    insts: Vec<Value>,
    /// They go to the entry block.
    allocas: Vec<Value>,
}

impl Walk<'_> {
    fn find(&mut self, body: &Body, id: CalleeId) -> Option<Arc<Function>> {
        self.found.entry(id).or_insert_with(|| (self.callees)(&body[id].name)).clone()
    }

    fn callee_of(&mut self, body: &Body, inst: Value) -> Option<Arc<Function>> {
        let Op::Call(id) = body[inst].op else { return None };
        self.find(body, id)
    }

    /// About how many values inlining adds.
    fn estimate(&mut self, body: &mut Body) -> usize {
        let mut pending: Vec<_> = body.insts().filter_map(|it| self.callee_of(body, it)).collect();
        let mut added = 0;
        while let Some(callee) = pending.pop().filter(|_| added < MAX_FUNCTION_SIZE) {
            added += callee.body.value_count();
            for (_, inner) in callee.body.callees() {
                let id = body.add_callee(inner);
                pending.extend(self.find(body, id));
            }
        }
        added.min(MAX_FUNCTION_SIZE)
    }

    fn block(&mut self, body: &mut Body, head: Block, start: usize) -> Fallible<()> {
        let is_call = |&inst: &Value| matches!(body[inst].op, Op::Call(_));
        let Some(skipped) = body[head].insts[start..].iter().position(is_call) else {
            return Ok(());
        };
        self.insts.extend(body[head].insts.drain(start + skipped..).rev());
        let mut b = Builder::new(body, head);
        while let Some(inst) = self.insts.pop() {
            match self.callee_of(b.body, inst) {
                Some(callee) => self.call(&mut b, inst, &callee)?,
                None => b.append(inst),
            }
        }
        let tail = b.block;
        if tail != head {
            for edge in 0..body.successors(tail).len() {
                body.rename_predecessor(body.successors(tail)[edge], head, tail);
            }
        }
        Ok(())
    }

    fn call(&mut self, b: &mut Builder<'_>, call: Value, callee: &Function) -> Fallible<()> {
        let (name, source) = (callee.name(), &callee.body);
        b.origin = b.body[call].origin;
        if !matches!(b.body[call].op, Op::Call(id) if b.body[id].ty == callee.signature.ty) {
            let message = format!("this call does not match the type of `{name}`");
            return Err(Diagnostic::error(b.origin, message));
        }
        if b.body.value_count() + source.value_count() > MAX_FUNCTION_SIZE {
            let message =
                format!("inlining `{name}` gives more than {MAX_FUNCTION_SIZE} instructions");
            return Err(Code::LIMIT.error(message).at(b.origin));
        }
        let (start, old_blocks) = ((b.block, b.body[b.block].insts.len()), b.body.layout.len());
        let (values, blocks) = (source.value_table(None), source.block_table(b.block));
        let mut inliner = Inliner { b, callee: source, values, blocks, allocas: &mut self.allocas };
        inliner.bind_arguments(call, callee, self.layout);
        let result = inliner.copy(call, callee);
        keep_in_loop(b, call);
        if let Some(result) = result {
            b.body.replace(call, result);
        }
        if source.callees().len() > 0 {
            let new_blocks = b.body.layout[old_blocks..].iter().map(|&block| (block, 0));
            let copies = std::iter::once(start).chain(new_blocks);
            self.blocks.extend(copies.filter(|it| it.0 != b.block));
            let rest = if b.block == start.0 { start.1 } else { 0 };
            self.insts.extend(b.body[b.block].insts.drain(rest..).rev());
        }
        Ok(())
    }
}

/// Ties all that took the place of `call` to the loop that the call's token names.
fn keep_in_loop(b: &mut Builder<'_>, call: Value) {
    if let Some(token) = b.body[call].token()
        && b.body[token].op == Op::Llvm(Llvm::ConvergenceLoop)
    {
        let end = b.inst(Op::Llvm(Llvm::ConvergenceEnd), Type::VOID, &[]);
        b.body[end].set_token(token);
    }
}

struct Inliner<'a, 'b> {
    b: &'a mut Builder<'b>,
    callee: &'a Body,
    values: Table<Value, Option<Value>>,
    blocks: Table<Block, Block>,
    allocas: &'a mut Vec<Value>,
}

impl Inliner<'_, '_> {
    fn bind_arguments(&mut self, call: Value, callee: &Function, layout: DataLayout) {
        for (index, param) in self.callee.params().enumerate() {
            let mut arg = self.b.body[call].args[index];
            if let Some(ty) = callee.signature.param_attributes(index).typed("byval") {
                let alloca = ValueData::new(Op::Alloca { ty, align: 0 }, Type::PTR, &[]);
                let copy = self.b.body.add_value(alloca);
                self.allocas.push(copy);
                let size = self.b.int(Type::I32, layout.size(ty).into());
                let volatile = self.b.zero(Type::I1);
                self.b.inst(Op::Llvm(Llvm::Memcpy), Type::VOID, &[copy, arg, size, volatile]);
                arg = copy;
            }
            self.values[param] = Some(arg);
        }
    }

    /// Leaves the builder where the caller goes on, and returns the call's result.
    fn copy(&mut self, call: Value, callee: &Function) -> Option<Value> {
        let source = self.callee;
        let translate = self.b.body.import_origins(callee.name(), self.b.origin, source);
        for &block in &source.layout[1..] {
            self.blocks[block] = self.b.body.add_block();
        }
        let mut copies = Vec::with_capacity(source.value_count());
        let mut returns = Vec::new();
        for &block in &source.layout {
            self.b.block = self.blocks[block];
            self.b.body[self.b.block].insts.reserve(source[block].insts.len());
            for &inst in &source[block].insts {
                match source[inst].op {
                    Op::Ret => returns.push((self.b.block, source[inst].args.first().copied())),
                    _ => copies.extend(self.copy_inst(call, inst, translate(source[inst].origin))),
                }
            }
        }
        for copy in copies {
            let mut args = std::mem::take(&mut self.b.body[copy].args);
            args.iter_mut().for_each(|arg| *arg = self.value(*arg));
            self.b.body[copy].args = args;
        }
        self.copy_debug_values(translate);
        self.join(&returns, self.b.ty(call))
    }

    fn copy_debug_values(&mut self, translate: impl Fn(Origin) -> Origin) {
        let call = self.b.origin;
        let copies = self.callee.debug_values.iter().filter_map(|it| {
            let it = it.moved(self.callee, |value| self.values[value])?;
            let assignment = translate(it.assignment);
            // No loop is unrolled yet. A callee that has no code is left out, and has no variables.
            (it.validity == Validity::Always && assignment != call)
                .then_some(DebugValue { assignment, ..it })
        });
        self.b.body.debug_values.reserve(self.callee.debug_values.len());
        self.b.body.debug_values.extend(copies);
    }

    /// The copy still names the callee's values.
    fn copy_inst(&mut self, call: Value, inst: Value, origin: Origin) -> Option<Value> {
        let mut data = ValueData { origin, ..self.callee[inst].clone() };
        let call = &self.b.body[call];
        match data.op {
            Op::Llvm(Llvm::ConvergenceEntry) if let Some(token) = call.token() => {
                self.values[inst] = Some(token);
                return None;
            }
            Op::Llvm(Llvm::ConvergenceEntry) => data.op = Op::Llvm(Llvm::ConvergenceAnchor),
            Op::Call(id) => data.op = Op::Call(self.b.body.add_callee(&self.callee[id])),
            _ => {}
        }
        data.blocks.iter_mut().for_each(|block| *block = self.blocks[*block]);
        // A scope holds within one call, and would wrongly relate two copies of it.
        if !data.attachments.is_empty() {
            data.attachments.retain(|it| it.kind != "alias.scope" && it.kind != "noalias");
        }
        let is_alloca = matches!(data.op, Op::Alloca { .. });
        let copy = self.b.body.add_value(data);
        self.values[inst] = Some(copy);
        if is_alloca {
            self.allocas.push(copy)
        } else {
            self.b.append(copy)
        }
        Some(copy)
    }

    #[inline]
    fn value(&mut self, value: Value) -> Value {
        self.values[value].unwrap_or_else(|| self.import(value))
    }

    /// Copies a value that is in no block.
    fn import(&mut self, value: Value) -> Value {
        let copy = match self.callee.as_constant(value) {
            Some(constant) => self.b.constant(constant.clone()),
            None => {
                let mut metadata = self.callee[value].clone();
                metadata.args.iter_mut().for_each(|arg| *arg = self.value(*arg));
                self.b.body.add_value(metadata)
            }
        };
        self.values[value] = Some(copy);
        copy
    }

    fn join(&mut self, returns: &[(Block, Option<Value>)], ty: Type) -> Option<Value> {
        if let &[(block, value)] = returns {
            self.b.block = block;
            return Some(self.value(value?));
        }
        let rest = self.b.body.add_block();
        let mut results = Vec::with_capacity(returns.len());
        for &(block, value) in returns {
            self.b.block = block;
            self.b.br(rest);
            results.extend(value.map(|it| (block, self.value(it))));
        }
        self.b.block = rest;
        (ty != Type::VOID).then(|| match results.is_empty() {
            true => self.b.constant(Constant::poison(ty)),
            false => self.b.phi(ty, results),
        })
    }
}
