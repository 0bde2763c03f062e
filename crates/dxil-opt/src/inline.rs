//! Replacing calls with the bodies of their callees.

use dxil_ir::{
    Block, Body, Builder, Code, Constant, DataLayout, Diagnostic, Function, Llvm, Op, Origin,
    Rewrite, Table, Type, Value, ValueData,
};
use la_arena::ArenaMap;

use crate::Callees;

/// Inlining and unrolling multiply code, so a small input could ask for any amount.
pub(crate) const MAX_FUNCTION_SIZE: usize = 1_000_000;

/// The calls that a callee brings along stay calls.
pub(crate) fn inline_calls(
    function: &mut Function,
    callees: Callees<'_>,
    layout: DataLayout,
) -> Result<bool, Diagnostic> {
    let body = &mut function.body;
    let (mut found, mut added) = (ArenaMap::new(), 0);
    for inst in body.insts() {
        let Op::Call(id) = body[inst].op else { continue };
        let callee = found.entry(id).or_insert_with(|| callees(&body[id].name));
        let size = callee.as_ref().map_or(0, |it| it.body.value_count());
        added = MAX_FUNCTION_SIZE.min(added + size);
    }
    if found.values().all(Option::is_none) {
        return Ok(false);
    }
    if added > body.value_count() / 2 {
        body.reserve(added + added / 2);
    }
    let mut allocas = Vec::new();
    function.try_rewrite(|b, call| {
        let Op::Call(id) = b.body[call].op else { return Ok(Rewrite::Keep) };
        let Some(Some(callee)) = found.get(id) else { return Ok(Rewrite::Keep) };
        let name = callee.name();
        if b.body[id].ty != callee.signature.ty {
            return Err(format!("this call does not match the type of `{name}`").into());
        }
        if b.body.value_count() + callee.body.value_count() > MAX_FUNCTION_SIZE {
            let limit = MAX_FUNCTION_SIZE;
            let message = format!("inlining `{name}` gives more than {limit} instructions");
            return Err(Code::LIMIT.error(message));
        }
        let (values, blocks) = (callee.body.value_table(None), callee.body.block_table(b.block));
        let mut inliner =
            Inliner { b, callee: &callee.body, values, blocks, allocas: &mut allocas };
        inliner.bind_arguments(call, callee, layout);
        let result = inliner.copy(call, callee);
        keep_in_loop(b, call);
        Ok(result.map_or(Rewrite::Remove, Rewrite::Replace))
    })?;
    let body = &mut function.body;
    let entry = body.entry();
    body[entry].insts.splice(..0, allocas);
    body.sort_blocks();
    Ok(true)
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
    /// They go to the caller's entry block.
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
        self.join(&returns, self.b.ty(call))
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
