//! Inputs and outputs: of the graphics stages, of compute and mesh shaders, and of nodes.

use dxil_spec::Op;

use super::Machine;
use super::memory::Slot;
use super::ops::Use;
use crate::number::{I32, fraction, mix};
use crate::program::{Object, pointer};
use crate::space::{Location, Part, SpaceId, Table};
use crate::world::Hint;

impl<'a> Machine<'a> {
    /// Nothing, for another kind of op.
    pub(super) fn stage_op(&mut self, it: Use<'a, '_>, out: &mut [u64]) -> Option<()> {
        use Op::*;
        let (index, [width, height, _]) = (self.threads[it.thread].index, self.launch.group_size);
        let in_group = [index % width, index / width % height, index / width / height];
        let axis = || it.index(0) as usize % 3;
        match it.op {
            ThreadId => {
                let start = self.launch.group[axis()] * self.launch.group_size[axis()];
                out[0] = (start + in_group[axis()]).into();
            }
            GroupId => out[0] = self.launch.group[axis()].into(),
            ThreadIdInGroup => out[0] = in_group[axis()].into(),
            FlattenedThreadIdInGroup => out[0] = index.into(),
            IsHelperLane => out[0] = self.threads[it.thread].is_helper.into(),
            SampleIndex | Coverage | InnerCoverage | GSInstanceID | DomainLocation
            | OutputControlPointID | PrimitiveID => out[0] = self.system_value(it, [index, 0, 0]),
            ViewID
            | StartVertexLocation
            | StartInstanceLocation
            | RenderTargetGetSampleCount
            | GetRemainingRecursionLevels
            | FinishedCrossGroupSharing => {
                out[0] = self.system_value(it, [0; 3]);
            }
            RenderTargetGetSamplePosition | CycleCounterLegacy => {
                let start = it.call.space.at([it.args.first().map_or(0, |&it| it as u32), 0, 0], 0);
                for (axis, (out, result)) in (0..).zip(out.iter_mut().zip(&it.call.results)) {
                    *out = self.input(start.plus(4 * axis), result.ty, result.hint);
                }
            }
            LoadInput => self.load_input(it, Table::Input, it.index(3), out),
            LoadOutputControlPoint => self.load_input(it, Table::Output, it.index(3), out),
            LoadPatchConstant => self.load_input(it, Table::Patch, 0, out),
            AttributeAtVertex => self.load_input(it, Table::Input, it.index(3) + 1, out),
            EvalSnapped | EvalSampleIndex | EvalCentroid => {
                self.load_input(it, Table::Input, 0, out);
                let place = it.args[3..].iter().fold(it.op as u64, |all, &arg| mix([all, arg]));
                let ty = it.call.results[0].ty;
                out[0] = ty.encode(ty.decode(out[0]) * (0.5 + fraction(place)));
            }
            StoreOutput => self.store_output(it, Table::Output, 0),
            StorePatchConstant => self.store_output(it, Table::Patch, 0),
            StoreVertexOutput => self.store_output(it, Table::Output, it.index(4)),
            StorePrimitiveOutput => self.store_output(it, Table::Patch, it.index(4)),
            EmitIndices => {
                for corner in 0..3 {
                    let location = it.call.space.at([it.index(0), 0, 0], 4 * corner);
                    self.record(it.thread, location, I32, it.index(1 + corner as usize).into());
                }
            }
            Discard if it.args[0] == 0 => {}
            Discard => {
                self.event(it.thread, it.call.space, []);
                self.threads[it.thread].is_helper = true;
            }
            EmitStream | EmitThenCutStream => {
                self.flush_outputs(it.thread);
                self.call_out(it.thread, it.call, it.args);
            }
            CutStream | SetMeshOutputCounts | IncrementOutputCount | OutputComplete => {
                self.call_out(it.thread, it.call, it.args);
            }
            DispatchMesh => {
                self.event(
                    it.thread,
                    it.call.space,
                    it.args[..3].iter().map(|&count| (I32, count)),
                );
                // The payload is read once the whole group has stored to it.
                self.mesh_dispatch = Some((it.call, it.args[3]));
            }
            GetMeshPayload => out[0] = self.record_pointer(it.call.space, 0),
            _ => return self.node_op(it, out),
        }
        Some(())
    }

    /// The handle of a node's output or of its records is a space.
    fn node_op(&mut self, it: Use, out: &mut [u64]) -> Option<()> {
        use Op::*;
        let handle = SpaceId(*it.args.first()?);
        let result = match it.op {
            CreateNodeOutputHandle | CreateNodeInputRecordHandle => {
                self.spaces.part(it.call.space, Part::Element(it.index(0))).0
            }
            IndexNodeHandle => self.spaces.part(handle, Part::Element(it.index(1))).0,
            AnnotateNodeHandle | AnnotateNodeRecordHandle => handle.0,
            AllocateNodeOutputRecords => {
                let event = self.call_out(it.thread, it.call, it.args);
                self.spaces.part(handle, Part::Records(event)).0
            }
            GetNodeRecordPtr => self.record_pointer(handle, it.index(1)),
            GetInputRecordCount | NodeOutputIsValid => {
                let location = self.spaces.part(handle, Part::Size).at([0; 3], 0);
                self.input(location, it.call.results[0].ty, Hint::Size)
            }
            _ => return None,
        };
        out[0] = result;
        Some(())
    }

    pub(super) fn flush_outputs(&mut self, thread: usize) {
        for (location, word) in std::mem::take(&mut self.threads[thread].outputs) {
            self.record_word(thread, location, word);
        }
    }

    /// Its arguments are small: a row and a column at most.
    pub(super) fn system_value(&mut self, it: Use, element: [u32; 3]) -> u64 {
        let field = it
            .args
            .iter()
            .fold(0, |field: u32, &arg| field.wrapping_mul(4).wrapping_add(arg as u32));
        let result = it.call.results[0];
        self.input(it.call.space.at(element, field.wrapping_mul(4)), result.ty, result.hint)
    }

    fn record_pointer(&mut self, space: SpaceId, index: u32) -> u64 {
        let is_same = |it: &Object| matches!(*it, Object::Record { space: s, index: i } if (s, i) == (space, index));
        let position = self.records.iter().position(is_same).unwrap_or_else(|| {
            self.records.push(Object::Record { space, index });
            self.records.len() - 1
        });
        pointer(self.program.objects.len() + position)
    }

    /// The op's first arguments are an element, a row and a column.
    fn in_signature(&self, it: Use, table: Table, element: [u32; 3]) -> Option<Location> {
        let rows = self.program.rows[table as usize].get(it.index(0) as usize)?;
        Some(rows.get(it.index(1) as usize)?.at(element, 4 * it.index(2)))
    }

    fn load_input(&mut self, it: Use, table: Table, vertex: u32, out: &mut [u64]) {
        let result = it.call.results[0];
        if let Some(location) =
            self.in_signature(it, table, [self.threads[it.thread].index, vertex, 0])
        {
            out[0] = self.input(location, result.ty, result.hint);
        }
    }

    fn store_output(&mut self, it: Use, table: Table, vertex: u32) {
        let (ty, value) = (it.call.args[3].ty, it.args[3]);
        if let Some(location) = self.in_signature(it, table, [vertex, 0, 0]) {
            self.threads[it.thread].outputs.extend(Slot::wide(location, ty).words(value));
        }
    }
}
