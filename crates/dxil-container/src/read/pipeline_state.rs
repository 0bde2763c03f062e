//! Reads the `PSV0` part, as far as other parts don't repeat it.

use dxil_spec::{ResourceClass, ResourceKind};

use super::{Cursor, Result};

/// What a field's version of the part lacks is `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineState {
    pub entry_name: Option<String>,
    pub threads: Option<[u32; 3]>,
    /// The fewest and the most lanes, if the shader asks for any.
    pub wave_size: Option<[u32; 2]>,
    pub bindings: Vec<PipelineBinding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PipelineBinding {
    pub class: ResourceClass,
    pub kind: Option<ResourceKind>,
    pub space: u32,
    pub lower: u32,
    pub upper: u32,
    pub has_counter: bool,
    /// A texture or a typed buffer. Old versions of the part tell that, though they have no `kind`.
    pub is_typed: bool,
}

const WAVE_SIZE_OFFSET: u32 = 16;
const THREADS_OFFSET: u32 = 36;
const ENTRY_NAME_OFFSET: u32 = 48;

pub(super) fn read(mut part: Cursor<'_>) -> Result<PipelineState> {
    let info = part.sized_section()?;
    let wave_size = info.at(WAVE_SIZE_OFFSET)?.words()?;
    let threads = info.at(THREADS_OFFSET).and_then(|mut field| field.words()).ok();
    let entry_name = info.at(ENTRY_NAME_OFFSET).and_then(|mut field| field.u32()).ok();
    let count = part.u32()?;
    Ok(PipelineState {
        bindings: part.records(count, read_binding)?,
        entry_name: entry_name.map(|at| part.sized_section()?.c_string_at(at)).transpose()?,
        threads: threads.filter(|&threads| threads != [0; 3]),
        wave_size: (wave_size != [0, u32::MAX]).then_some(wave_size),
    })
}

fn read_binding(mut record: Cursor<'_>) -> Result<PipelineBinding> {
    const STRUCTURED_WITH_COUNTER: u32 = 9;
    let [binding_type, space, lower, upper] = record.words()?;
    let class = record.known("resource type", binding_type, |number| match number {
        1 => Some(ResourceClass::Sampler),
        2 => Some(ResourceClass::Cbv),
        3..=5 => Some(ResourceClass::Srv),
        6..=9 => Some(ResourceClass::Uav),
        _ => None,
    })?;
    let kind = if record.is_at_end() { None } else { ResourceKind::from_number(record.u32()?) };
    let has_counter = binding_type == STRUCTURED_WITH_COUNTER;
    let is_typed = matches!(binding_type, 3 | 6);
    Ok(PipelineBinding { class, kind, space, lower, upper, has_counter, is_typed })
}
