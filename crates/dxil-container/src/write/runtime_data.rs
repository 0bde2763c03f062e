//! The `RDAT` part: a library's resources and functions.
//!
//! The validator compares bytes, so strings and arrays must be added in DXC's order.

use dxil_spec::{
    Library, LibraryFunction, Resource, Stage, StageProperties, Target, WaveSize, unmangled,
};
use rustc_hash::FxHashMap;

use dxil_spec::{Subobject, SubobjectField};

use super::runtime_nodes::NodeTables;
use super::runtime_stages::StageTables;
use super::{Bytes, table_order, target_word};
use crate::{Part, PartName};

const VERSION: u32 = 0x10;
const ABSENT: u32 = u32::MAX;
const RESOURCE_SIZE: usize = 32;

pub(crate) const STRINGS: u32 = 1;
pub(crate) const INDEX_ARRAYS: u32 = 2;
pub(crate) const RESOURCES: u32 = 3;
pub(crate) const FUNCTIONS: u32 = 4;
pub(crate) const RAW_BYTES: u32 = 5;
pub(crate) const SUBOBJECTS: u32 = 6;

/// The `RDAT` part.
pub fn runtime_data(library: &Library<'_>) -> Part {
    let mut pools = Pools::default();
    pools.string_offsets.reserve(library.functions.len());
    pools.string("");

    let mut resources = table(library.resources.len(), RESOURCE_SIZE);
    let mut resource_rows = vec![0; library.resources.len()];
    for (row, index) in (0..).zip(table_order(library.resources)) {
        resource_rows[index] = row;
        write_resource(&mut resources, &library.resources[index], &mut pools);
    }

    let mut is_called = vec![false; library.imports.len()];
    for &import in library.functions.iter().flat_map(|function| function.imports) {
        is_called[import as usize] = true;
    }
    let import_names: Vec<u32> = (library.imports.iter().zip(is_called))
        .map(|(name, is_called)| if is_called { pools.string(name) } else { ABSENT })
        .collect();

    let stride = if library.validator.at_least(1, 8) { 52 } else { 44 };
    let (mut functions, mut nodes) =
        (table(library.functions.len(), stride), NodeTables::default());
    let mut stages = StageTables::default();
    for function in library.functions {
        let end = functions.len() + stride;
        let name = pools.string(function.name);
        functions.u32(name).u32(unmangled(function.name).map_or(name, |it| pools.string(it)));
        let rows = function.resources.iter().map(|&index| resource_rows[index as usize]);
        functions.u32(pools.array(sorted(rows)));
        let imports = sorted(function.imports.iter().copied());
        functions.u32(pools.array(imports.iter().map(|&it| import_names[it as usize]).collect()));
        write_properties(&mut functions, function, library);
        let described = match function.entry {
            Some(StageProperties::Node(node)) => Some((
                node.is_program_entry.into(),
                nodes.add(node, function.group_shared_bytes, &mut pools),
            )),
            _ if library.validator.at_least(1, 9) => stages.add(function, &mut pools),
            _ => None,
        };
        let (flags, row) = described.unwrap_or((0, ABSENT));
        functions.u16(flags).u32(row).resize(end);
    }
    let mut subobjects = Table::default();
    library.subobjects.iter().for_each(|it| _ = subobjects.add(&subobject(it, &mut pools)));
    pools.strings.align();
    let sub_parts = [
        (STRINGS, pools.strings),
        (RESOURCES, resources),
        (FUNCTIONS, functions),
        (INDEX_ARRAYS, pools.arrays),
        (RAW_BYTES, pools.raw_bytes),
        (SUBOBJECTS, subobjects.finish()),
    ];
    join(sub_parts.into_iter().chain(nodes.finish()).chain(stages.finish()))
}

fn subobject<'a>(Subobject { name, kind }: &'a Subobject, pools: &mut Pools<'a>) -> [u32; 6] {
    let (number, fields) = kind.write();
    let mut words = vec![number, pools.string(name)];
    for field in fields {
        match field {
            SubobjectField::Number(number) => words.push(number),
            SubobjectField::Name(name) => words.push(pools.string(name)),
            SubobjectField::Names(names) => {
                let names = names.iter().map(|it| pools.string(it)).collect();
                words.push(pools.any_array(names));
            }
            SubobjectField::RootSignature(it) => {
                words.extend(pools.raw(super::root_signature(it).data))
            }
        }
    }
    std::array::from_fn(|index| words.get(index).copied().unwrap_or(0))
}

/// Each record once.
#[derive(Default)]
pub(super) struct Table {
    words: Vec<u32>,
    rows: FxHashMap<Vec<u32>, u32>,
}

impl Table {
    pub fn add(&mut self, record: &[u32]) -> u32 {
        let next = self.rows.len() as u32;
        *self.rows.entry(record.into()).or_insert_with(|| {
            self.words.extend(record);
            next
        })
    }

    pub fn finish(self) -> Bytes {
        let mut out = table(self.rows.len(), 4 * self.words.len() / self.rows.len().max(1));
        out.words(&self.words);
        out
    }
}

/// Starts a table, or stays empty for one that has no records.
fn table(count: usize, stride: usize) -> Bytes {
    let mut out = Bytes::with_capacity(8 + count * stride);
    if count > 0 {
        out.size(count).size(stride);
    }
    out
}

fn write_resource<'a>(out: &mut Bytes, resource: &'a Resource, pools: &mut Pools<'a>) {
    let Resource { ref name, id, binding, ty, used_by_atomic64 } = *resource;
    let flags = u32::from(ty.globally_coherent)
        | u32::from(ty.has_counter) << 1
        | u32::from(ty.rasterizer_ordered) << 2
        | u32::from(used_by_atomic64) << 4
        | u32::from(ty.reorder_coherent) << 5;
    out.words(&[ty.class as u32, ty.kind as u32, id, binding.space, binding.lower]);
    out.words(&[last_register(binding), pools.string(name), flags]);
}

fn write_properties(out: &mut Bytes, function: &LibraryFunction<'_>, library: &Library<'_>) {
    let stage = function.entry.map_or(Stage::Library, StageProperties::stage);
    let sizes = function.entry.map_or([0; 2], |it| it.ray_sizes().map(|size| size.unwrap_or(0)));
    let needs = function.requirements.recorded(function.entry, library.validator);
    out.u32(stage as u32).words(&sizes).raw(&needs.flags.features().0.to_le_bytes());
    out.u32(needs.stages.bits().into()).u32(target_word(Target { stage, model: needs.model }));

    let lanes =
        function.entry.and_then(StageProperties::wave_size).map_or([0; 2], WaveSize::bounds);
    out.raw(&lanes.map(|count| count as u8));
}

fn sorted(items: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut items: Vec<u32> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// Lays out the sub-parts that are not empty.
fn join(sub_parts: impl Iterator<Item = (u32, Bytes)>) -> Part {
    let sub_parts: Vec<_> = sub_parts.filter(|(_, data)| data.len() > 0).collect();
    let mut out = Bytes::default();
    out.u32(VERSION).size(sub_parts.len());
    let mut offset = out.len() + 4 * sub_parts.len();
    for (_, data) in &sub_parts {
        out.size(offset);
        offset += 8 + data.len();
    }
    out.0.reserve_exact(offset - out.len());
    for (kind, data) in sub_parts {
        out.u32(kind).size(data.len()).raw(&data.finish());
    }
    out.into_part(PartName::RUNTIME_DATA)
}

/// Strings and arrays, each stored once.
#[derive(Default)]
pub(super) struct Pools<'a> {
    raw_bytes: Bytes,
    raw_offsets: FxHashMap<Vec<u8>, u32>,
    strings: Bytes,
    string_offsets: FxHashMap<&'a str, u32>,
    arrays: Bytes,
    array_offsets: FxHashMap<Vec<u32>, u32>,
}

impl<'a> Pools<'a> {
    /// Their offset and size.
    fn raw(&mut self, bytes: Vec<u8>) -> [u32; 2] {
        let size = bytes.len() as u32;
        let offset = self.raw_offsets.entry(bytes).or_insert_with_key(|bytes| {
            self.raw_bytes.raw(bytes);
            self.raw_bytes.len() as u32 - size
        });
        [*offset, size]
    }

    pub fn string(&mut self, text: &'a str) -> u32 {
        *self.string_offsets.entry(text).or_insert_with(|| {
            let offset = self.strings.len();
            self.strings.c_string(text);
            offset as u32
        })
    }

    /// The offset counts words.
    pub fn array(&mut self, items: Vec<u32>) -> u32 {
        if items.is_empty() { ABSENT } else { self.any_array(items) }
    }

    /// It stores an empty one too.
    pub fn any_array(&mut self, items: Vec<u32>) -> u32 {
        *self.array_offsets.entry(items).or_insert_with_key(|items| {
            let offset = self.arrays.len() / 4;
            self.arrays.size(items.len()).words(items);
            offset as u32
        })
    }
}

/// For an array that has no register yet, whose first one is -1, the validator's sum wraps.
fn last_register(binding: dxil_spec::Binding) -> u32 {
    if binding.is_unbounded() {
        u32::MAX
    } else {
        binding.lower.wrapping_add(binding.size).wrapping_sub(1)
    }
}
