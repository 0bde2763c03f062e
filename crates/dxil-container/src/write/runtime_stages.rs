//! The tables of the `RDAT` part that describe graphics and compute entries, which validator 1.9 expects.

use dxil_spec::{
    LibraryFunction, SemanticKind, ShaderFlags, SignatureElement, Signatures, StageProperties as P,
};

use super::Bytes;
use super::runtime_data::{Pools, Table};

const SIGNATURE_ELEMENTS: u32 = 13;
/// The offset and size of a mask that DXC never fills in.
const NO_MASK: [u32; 2] = [0; 2];

#[derive(Default)]
pub(super) struct StageTables {
    elements: Table,
    /// For vertex, pixel, hull, domain, geometry, compute, mesh and amplification shaders.
    stages: [Table; 8],
}

impl StageTables {
    /// Returns the function's flags and its row, unless its stage has no table.
    pub fn add<'a>(
        &mut self,
        function: &LibraryFunction<'a>,
        pools: &mut Pools<'a>,
    ) -> Option<(u16, u32)> {
        let (properties, Signatures { inputs, outputs, patch_constants }) =
            function.entry.zip(function.signatures)?;
        let mut lists = |lists: &[&'a Vec<SignatureElement>]| {
            Vec::from_iter(lists.iter().map(|it| self.signature(it, pools)))
        };
        let bytes = |values: [u32; 4]| vec![u32::from_le_bytes(values.map(|it| it as u8))];
        let (masks, shared) = (|count| NO_MASK.repeat(count), function.group_shared_bytes);
        let (table, row) = match *properties {
            P::Vertex => (0, [lists(&[inputs, outputs]), masks(1)].concat()),
            P::Pixel { .. } => (1, lists(&[inputs, outputs])),
            P::Hull { input_control_points, output_control_points, domain, output, .. } => {
                let rest = bytes([
                    input_control_points,
                    output_control_points,
                    domain as u32,
                    output as u32,
                ]);
                (2, [lists(&[inputs, outputs, patch_constants]), masks(4), rest].concat())
            }
            P::Domain { domain, input_control_points } => {
                let rest = bytes([input_control_points, domain as u32, 0, 0]);
                (3, [lists(&[inputs, outputs, patch_constants]), masks(3), rest].concat())
            }
            P::Geometry { input, max_vertices, topology, .. } => {
                let streams = outputs.iter().fold(0, |mask, it| mask | 1 << it.stream);
                (
                    4,
                    [
                        lists(&[inputs, outputs]),
                        masks(2),
                        bytes([input.number(), topology as u32, max_vertices, streams]),
                    ]
                    .concat(),
                )
            }
            P::Compute { threads, .. } => (5, vec![pools.array(threads.into()), shared]),
            P::Mesh { threads, max_vertices, max_primitives, topology, payload_bytes } => {
                let lists = lists(&[outputs, patch_constants]);
                let rest = vec![
                    pools.array(threads.into()),
                    shared,
                    0,
                    payload_bytes,
                    max_vertices | max_primitives << 16,
                    topology as u32,
                ];
                (6, [lists, masks(2), rest].concat())
            }
            P::Amplification { threads, payload_bytes } => {
                (7, vec![pools.array(threads.into()), shared, payload_bytes])
            }
            P::RayGeneration | P::Intersection | P::AnyHit { .. } | P::ClosestHit { .. } => {
                return None;
            }
            P::Miss { .. } | P::Callable { .. } | P::Node(_) => return None,
        };
        let (is_pixel, is_hull) = (table == 1, table == 2);

        let flags = [
            !is_pixel && !is_hull && outputs.iter().any(|it| it.kind == SemanticKind::Position),
            is_pixel && outputs.iter().any(|it| it.kind.is_depth()),
            is_pixel && inputs.iter().any(SignatureElement::is_per_sample),
            function.requirements.flags.contains(ShaderFlags::VIEW_ID),
        ];
        Some((
            (1..).zip(flags).map(|(bit, is_set)| u16::from(is_set) << bit).sum(),
            self.stages[table].add(&row),
        ))
    }

    fn signature<'a>(&mut self, elements: &'a [SignatureElement], pools: &mut Pools<'a>) -> u32 {
        let row = |it: &'a SignatureElement| {
            let (row, column) = it.location.map_or((0xFF, 3), |at| (at.row as u8, at.column));
            self.elements.add(&[
                pools.string(&it.name),
                pools.array(it.indices.clone()),
                u32::from_le_bytes([it.kind as u8, it.element as u8, it.interpolation as u8, row]),
                u32::from_le_bytes([
                    (it.columns - 1) | column << 2 | it.stream << 4,
                    it.usage_mask | it.dynamic_mask << 4,
                    0,
                    0,
                ]),
            ])
        };
        let rows = elements.iter().map(row).collect();
        pools.any_array(rows)
    }

    /// With their numbers as sub-parts.
    pub fn finish(self) -> impl Iterator<Item = (u32, Bytes)> {
        (SIGNATURE_ELEMENTS..)
            .zip([self.elements].into_iter().chain(self.stages).map(Table::finish))
    }
}
