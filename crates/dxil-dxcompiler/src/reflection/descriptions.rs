//! The structs of `d3d12shader.h`. Runs of numbers are arrays here, in the header's order.

use std::ffi::{CStr, c_char};
use std::ptr;

use dxil_reflect::reflection::{self as plain, BufferKind, Reflection, Stage, Statistics};

type Text = *const c_char;

fn optional(text: Option<&CStr>) -> Text {
    text.map_or(ptr::null(), CStr::as_ptr)
}

fn version(stage: Stage, (major, minor): (u32, u32)) -> u32 {
    (stage as u32) << 16 | major << 4 | minor
}

#[repr(C)]
pub struct ShaderDesc(u32, Text, [u32; 36]);

impl ShaderDesc {
    #[rustfmt::skip]
    pub fn new(plain: &Reflection, creator: Option<&CStr>) -> ShaderDesc {
        let shader = &plain.shader;
        let Statistics {
            instructions, array_bytes, array_accesses, branches, floats, ints, uints, samples,
            loads, comparisons, biased_samples, gradient_samples, stores, cuts, emits, barriers,
            atomics, ..
        } = shader.statistics;
        let [buffers, bindings, inputs, outputs, patch_constants] = [
            plain.buffers.len(), plain.bindings.len(), shader.inputs.len(), shader.outputs.len(),
            shader.patch_constants.len(),
        ].map(|count| count as u32);
        let [flags, registers, definitions, declarations, static_branches, macros] = [0; 6];
        ShaderDesc(version(plain.stage, plain.shader_model), optional(creator), [
            flags, buffers, bindings, inputs, outputs, instructions, registers, array_bytes,
            definitions, declarations, samples, loads, comparisons, biased_samples,
            gradient_samples, floats, ints, uints, static_branches, branches, macros,
            array_accesses, cuts, emits, shader.output_topology, shader.max_output_vertices,
            shader.input_primitive, patch_constants, shader.instances, shader.control_points,
            shader.tessellator_output, shader.partitioning, shader.domain, barriers, atomics, stores,
        ])
    }
}

#[repr(C)]
pub struct BindDesc(Text, [u32; 9]);

impl BindDesc {
    pub fn new(it: &plain::Binding, name: &CStr) -> BindDesc {
        let plain::Binding { register, space, count, id, flags, samples, .. } = *it;
        let (kind, returns, dimension) =
            (it.kind as u32, it.return_type as u32, it.dimension as u32);
        BindDesc(
            name.as_ptr(),
            [kind, register, count, flags, returns, dimension, samples, space, id],
        )
    }
}

#[repr(C)]
pub struct ParameterDesc(Text, [u32; 4], [u8; 2], [u32; 2]);

impl ParameterDesc {
    pub fn new(it: &plain::Parameter, semantic: &CStr) -> ParameterDesc {
        ParameterDesc(
            semantic.as_ptr(),
            [it.semantic_index, it.register, it.system_value, it.component_type],
            [it.mask, it.read_write_mask],
            [it.stream, it.minimum_precision],
        )
    }
}

#[repr(C)]
pub struct BufferDesc(Text, [u32; 4]);

impl BufferDesc {
    pub fn new(it: &plain::Buffer, name: &CStr) -> BufferDesc {
        BufferDesc(name.as_ptr(), [it.kind as u32, it.variables.len() as u32, it.size, 0])
    }
}

#[repr(C)]
pub struct VariableDesc(Text, [u32; 3], *const (), [u32; 4]);

impl VariableDesc {
    pub fn new(it: &plain::Variable, name: &CStr, buffer: BufferKind) -> VariableDesc {
        const USED: u32 = 2;
        let (flags, default_value) = (if it.is_used { USED } else { 0 }, ptr::null());
        let no_slot = if buffer == BufferKind::Constant { 0 } else { u32::MAX };
        VariableDesc(
            name.as_ptr(),
            [it.offset, it.size, flags],
            default_value,
            [no_slot, 0, no_slot, 0],
        )
    }
}

#[repr(C)]
pub struct TypeDesc([u32; 7], Text);

impl TypeDesc {
    pub fn new(it: &plain::Type, name: Option<&CStr>) -> TypeDesc {
        let plain::Type { class, base, rows, columns, elements, offset, .. } = *it;
        let members = it.members.len() as u32;
        TypeDesc([class as u32, base.0, rows, columns, elements, members, offset], optional(name))
    }
}

#[repr(C)]
pub struct LibraryDesc(Text, [u32; 2]);

impl LibraryDesc {
    pub fn new(functions: usize) -> LibraryDesc {
        LibraryDesc(ptr::null(), [0, functions as u32])
    }
}

/// Its last field ends with three `BOOL`s.
#[repr(C)]
pub struct FunctionDesc(u32, Text, [u32; 3], [u32; 22], u64, Text, i32, [crate::com::Bool; 3]);

impl FunctionDesc {
    pub fn new(it: &plain::Function, library: &Reflection, name: &CStr) -> FunctionDesc {
        let (version, creator) = (version(it.stage, library.shader_model), ptr::null());
        let (counts, statistics) =
            ([0, it.buffers.len() as u32, it.bindings.len() as u32], [0; 22]);
        FunctionDesc(
            version,
            creator,
            counts,
            statistics,
            it.required_features,
            name.as_ptr(),
            0,
            [0; 3],
        )
    }
}
