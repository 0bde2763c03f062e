//! Reads the resources, functions and subobjects of the `RDAT` part.

use dxil_spec::root_signature::RootSignature;
use dxil_spec::{
    Features, ResourceClass, ResourceKind, Stage, StageSet, Subobject, SubobjectKind,
    SubobjectReader,
};

use super::{Cursor, PipelineBinding, Result};
use crate::write::runtime_data::{
    FUNCTIONS, INDEX_ARRAYS, RAW_BYTES, RESOURCES, STRINGS, SUBOBJECTS,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuntimeData {
    pub resources: Vec<RuntimeResource>,
    pub functions: Vec<RuntimeFunction>,
    pub subobjects: Vec<Subobject>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuntimeResource {
    pub name: String,
    pub binding: PipelineBinding,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuntimeFunction {
    pub name: String,
    pub unmangled_name: String,
    pub stage: Stage,
    /// Indices into [`RuntimeData::resources`].
    pub resources: Vec<usize>,
    pub imports: Vec<String>,
    pub payload_bytes: u32,
    pub attribute_bytes: u32,
    pub features: Features,
    pub possible_stages: StageSet,
    pub lowest_shader_model: (u32, u32),
}

pub(super) fn read(mut part: Cursor<'_>) -> Result<RuntimeData> {
    let [_version, count] = part.words()?;
    let sub_parts = part.repeat(count, |offsets| {
        let offset = offsets.u32()?;
        let mut sub_part = offsets.at(offset)?;
        Ok((sub_part.u32()?, sub_part.sized_section()?))
    })?;
    let empty = part.section(0)?;
    let find = |kind| sub_parts.iter().find(|(it, _)| *it == kind).map_or(empty, |&(_, data)| data);
    let pools =
        Pools { strings: find(STRINGS), arrays: find(INDEX_ARRAYS), raw_bytes: find(RAW_BYTES) };
    let resources = table(find(RESOURCES), |record| pools.resource(record))?;
    let functions = table(find(FUNCTIONS), |record| pools.function(record, resources.len()))?;
    let subobjects = table(find(SUBOBJECTS), |record| pools.subobject(record))?;
    Ok(RuntimeData { resources, functions, subobjects })
}

fn table<'a, T>(mut data: Cursor<'a>, read: impl FnMut(Cursor<'a>) -> Result<T>) -> Result<Vec<T>> {
    let count = if data.is_at_end() { 0 } else { data.u32()? };
    data.records(count, read)
}

struct Pools<'a> {
    strings: Cursor<'a>,
    arrays: Cursor<'a>,
    raw_bytes: Cursor<'a>,
}

/// The rest of a subobject's record.
struct Fields<'a>(&'a Pools<'a>, Cursor<'a>);

impl SubobjectReader<RootSignature> for Fields<'_> {
    fn number(&mut self) -> Option<u32> {
        self.1.u32().ok()
    }

    fn name(&mut self) -> Option<String> {
        self.0.strings.c_string_at(self.number()?).ok()
    }

    fn names(&mut self) -> Option<Vec<String>> {
        let pools = self.0;
        pools.array(self.number()?, |name| pools.strings.c_string_at(name)).ok()
    }

    fn root_signature(&mut self, _: bool) -> Option<RootSignature> {
        let [offset, size] = self.1.words().ok()?;
        self.0
            .raw_bytes
            .at(offset)
            .and_then(|mut it| it.section(size))
            .and_then(super::root_signature::read)
            .ok()
    }
}

impl Pools<'_> {
    fn subobject(&self, mut record: Cursor<'_>) -> Result<Subobject> {
        let [kind, name] = record.words()?;
        let kind = SubobjectKind::read(kind, &mut Fields(self, record));
        let kind = kind.ok_or_else(|| record.error("a subobject is malformed"))?;
        Ok(Subobject { name: self.strings.c_string_at(name)?, kind })
    }
    fn array<T>(&self, at: u32, read: impl Fn(u32) -> Result<T>) -> Result<Vec<T>> {
        if at == u32::MAX {
            return Ok(Vec::new());
        }
        let mut array = self.arrays.at(at.saturating_mul(4))?;
        let count = array.u32()?;
        array.repeat(count, |items| read(items.u32()?))
    }

    fn resource(&self, mut record: Cursor<'_>) -> Result<RuntimeResource> {
        let [class, kind, _id, space, lower, upper, name, flags] = record.words()?;
        let class = record.known("resource class", class, ResourceClass::from_number)?;
        let (kind, has_counter) = (ResourceKind::from_number(kind), flags & 2 != 0);
        let is_typed = kind.is_some_and(|it| it <= ResourceKind::TypedBuffer);
        Ok(RuntimeResource {
            name: self.strings.c_string_at(name)?,
            binding: PipelineBinding { class, kind, space, lower, upper, has_counter, is_typed },
        })
    }

    fn function(&self, mut record: Cursor<'_>, resource_count: usize) -> Result<RuntimeFunction> {
        let [name, unmangled_name, resources, imports, stage, payload_bytes, attribute_bytes] =
            record.words()?;
        let features = Features(u64::from_le_bytes(record.array()?));
        let [possible_stages, target] = record.words()?;
        let resource = |row: u32| {
            let row = Some(row as usize).filter(|&row| row < resource_count);
            row.ok_or_else(|| record.error("a function uses a resource that is not in the table"))
        };
        Ok(RuntimeFunction {
            name: self.strings.c_string_at(name)?,
            unmangled_name: self.strings.c_string_at(unmangled_name)?,
            stage: record.known("stage", stage, Stage::from_number)?,
            resources: self.array(resources, resource)?,
            imports: self.array(imports, |name| self.strings.c_string_at(name))?,
            payload_bytes,
            attribute_bytes,
            features,
            possible_stages: StageSet::from_bits(possible_stages as u16),
            lowest_shader_model: (target >> 4 & 0xF, target & 0xF),
        })
    }
}
