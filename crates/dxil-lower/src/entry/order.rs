//! The rules on where the ops of mesh shaders and nodes stand in an entry's control flow.

use dxil_ir::{Block, Body, Diagnostic, Dominators, Function, Place, Value};
use dxil_spec::{NodeLaunch, Op, StageProperties};
use rustc_hash::FxHashSet;

use crate::{Config, ops, program};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

struct Call<'a> {
    op: Op,
    operands: &'a [Value],
    inst: Value,
    block: Block,
    /// Within the block.
    position: usize,
}

struct Code<'a> {
    function: &'a Function,
    calls: Vec<Call<'a>>,
}

/// Also finds the size of an amplification shader's payload.
pub(super) fn check(
    function: &Function,
    properties: &mut StageProperties,
    config: &Config,
) -> Result {
    let body = &function.body;
    let calls = body.layout.iter().flat_map(|&block| {
        body[block].insts.iter().enumerate().filter_map(move |(position, &inst)| {
            let (op, operands) = ops::as_final_op(body, inst)?;
            Some(Call { op, operands, inst, block, position })
        })
    });
    let code = Code { function, calls: calls.collect() };
    match properties {
        StageProperties::Mesh { .. } => code.mesh(),
        StageProperties::Amplification { payload_bytes, .. } => {
            *payload_bytes = code.amplification(config)?;
            Ok(())
        }
        StageProperties::Node(node) => code.node(node.launch, node.outputs.len()),
        _ => Ok(()),
    }
}

impl<'a> Code<'a> {
    fn body(&self) -> &'a Body {
        &self.function.body
    }

    fn fail<T>(&self, inst: Value, message: impl Into<String>) -> Result<T> {
        Err(Diagnostic::error(self.function.place(inst), message))
    }

    fn at_most_one(&self, op: Op) -> Result<Option<&Call<'a>>> {
        let mut calls = self.calls.iter().filter(|it| it.op == op);
        match (calls.next(), calls.next()) {
            (_, Some(second)) => {
                self.fail(second.inst, format!("a shader can have only one call of `{op}`"))
            }
            (first, None) => Ok(first),
        }
    }

    fn mesh(&self) -> Result {
        self.at_most_one(Op::GetMeshPayload)?;
        let counts = self.at_most_one(Op::SetMeshOutputCounts)?;
        let dominators = Dominators::new(self.body(), &self.body().predecessors());
        let is_output = |it: &&Call| {
            matches!(it.op, Op::EmitIndices | Op::StoreVertexOutput | Op::StorePrimitiveOutput)
        };
        // Like the validator, this overlooks the order within a block.
        let follows_counts =
            |output: &&Call| counts.is_some_and(|it| dominators.dominates(it.block, output.block));
        match self.calls.iter().filter(is_output).find(|it| !follows_counts(it)) {
            Some(early) => self
                .fail(early.inst, "every way to this output must pass `SetMeshOutputCounts` first"),
            None => Ok(()),
        }
    }

    fn amplification(&self, config: &Config) -> Result<u32> {
        let Some(call) = self.at_most_one(Op::DispatchMesh)? else {
            let message = "an amplification shader must call `DispatchMesh`";
            return Err(Diagnostic::error(Place::Symbol(self.function.name().clone()), message));
        };
        let post_dominators = Dominators::reversed(self.body(), &self.body().predecessors());
        if !post_dominators.dominates(call.block, self.body().entry()) {
            return self.fail(
                call.inst,
                "every way through an amplification shader must pass `DispatchMesh`",
            );
        }
        let Some(payload) = self.body().ty(call.operands[3]).pointee() else {
            return Ok(0);
        };
        Ok(program::stored_size(payload, config.has_native_low_precision())
            .try_into()
            .unwrap_or(u32::MAX))
    }

    fn node(&self, launch: NodeLaunch, outputs: usize) -> Result {
        for call in &self.calls {
            let is_allowed = match call.op {
                Op::ThreadId | Op::GroupId => launch == NodeLaunch::Broadcasting,
                Op::ThreadIdInGroup | Op::FlattenedThreadIdInGroup => launch != NodeLaunch::Thread,
                Op::CreateNodeOutputHandle
                    if self
                        .body()
                        .as_u32(call.operands[0])
                        .is_none_or(|it| it as usize >= outputs) =>
                {
                    return self.fail(call.inst, "the node has no such output");
                }
                Op::OutputComplete => self.unused_after(call).map(|()| true)?,
                _ => true,
            };
            if !is_allowed {
                return self
                    .fail(call.inst, format!("a node with a {launch} launch has no {}", call.op));
            }
        }
        Ok(())
    }

    /// The values that `root` leads to through handles and pointers.
    fn derived(&self, root: Value) -> FxHashSet<Value> {
        let (body, mut found) = (self.body(), FxHashSet::from_iter([root]));
        for inst in body.insts() {
            let passes_on = body.ty(inst).is_ptr() || body.ty(inst) == body.ty(root);
            if passes_on && body[inst].args.iter().any(|it| found.contains(it)) {
                found.insert(inst);
            }
        }
        found
    }

    fn unused_after(&self, completion: &Call) -> Result {
        let (body, handle) = (self.body(), completion.operands[0]);
        let (records, mut seen) = (self.derived(handle), FxHashSet::default());
        let mut pending = vec![(completion.block, completion.position + 1)];
        while let Some((block, start)) = pending.pop() {
            let insts = &body[block].insts[start..];
            // Past its definition, the handle is that of other records.
            let end = insts.iter().position(|&it| it == handle);
            let uses = |inst: &&Value| body[**inst].args.iter().any(|it| records.contains(it));
            if let Some(&late) = insts[..end.unwrap_or(insts.len())].iter().find(uses) {
                return self.fail(late, "these records are used after their `OutputComplete`");
            }
            let next =
                body.successors(block).iter().filter(|&&it| end.is_none() && seen.insert(it));
            pending.extend(next.map(|&it| (it, 0)));
        }
        Ok(())
    }
}
