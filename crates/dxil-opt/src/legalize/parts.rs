//! The table that passes share which replace one value by several.

use std::ops::Range;

use dxil_ir::{Body, Builder, Rewrite, Type, Value};
use la_arena::ArenaMap;
use smallvec::SmallVec;

use super::Fallible;

pub(super) type Values = SmallVec<[Value; 8]>;

#[derive(Default)]
pub(super) struct Parts {
    ranges: ArenaMap<Value, Range<u32>>,
    pool: Vec<Value>,
    /// Phis whose parts still wait for their incoming values.
    open_phis: Vec<Value>,
}

impl Parts {
    /// Records the parts of an instruction, which then leaves its block.
    pub(super) fn define(&mut self, value: Value, parts: &[Value]) -> Rewrite {
        let start = self.pool.len() as u32;
        self.pool.extend_from_slice(parts);
        self.ranges.insert(value, start..self.pool.len() as u32);
        Rewrite::Remove
    }

    pub(super) fn get(&self, value: Value) -> Option<&[Value]> {
        let range = self.ranges.get(value)?;
        Some(&self.pool[range.start as usize..range.end as usize])
    }

    /// Defines a phi as one phi for each of `types`.
    pub(super) fn split_phi(&mut self, b: &mut Builder<'_>, phi: Value, types: &[Type]) -> Rewrite {
        let predecessors = b.body[phi].blocks.clone();
        let split = |&ty: &Type| {
            let unknown = b.undef(ty);
            let part = b.phi(ty, predecessors.iter().map(|&block| (block, unknown)));
            b.body[part].flags = b.body[phi].flags;
            part
        };
        let parts: Values = types.iter().map(split).collect();
        self.open_phis.push(phi);
        self.define(phi, &parts)
    }

    /// Gives split phis their incoming values, once every value has its parts. `parts_of` gets the
    /// old phi and an incoming value, and builds at the end of the predecessor.
    pub(super) fn close_phis(
        &self,
        body: &mut Body,
        mut parts_of: impl FnMut(&mut Builder<'_>, Value, Value) -> Fallible<Values>,
    ) -> Fallible<()> {
        for &old in &self.open_phis {
            let phis = self.get(old).expect("a split phi has parts");
            let Some(&first) = phis.first() else { continue };
            for edge in 0..body[old].args.len() {
                let (block, incoming) = (body[first].blocks[edge], body[old].args[edge]);
                let terminator = body[block].insts.pop().expect("a block has a terminator");
                let mut b = Builder::new(body, block);
                b.origin = b.body[old].origin;
                let incoming = b.body.resolve(incoming);
                let parts = parts_of(&mut b, old, incoming)?;
                b.append(terminator);
                for (&phi, part) in phis.iter().zip(parts) {
                    body[phi].args[edge] = part;
                }
            }
        }
        body.resolve_aliases();
        Ok(())
    }
}
