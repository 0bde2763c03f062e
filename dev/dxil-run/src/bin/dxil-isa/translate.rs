//! DXIL to SPIR-V, with every resource in a heap as vkd3d-proton has them.
#![allow(non_upper_case_globals, reason = "bindgen's names")]

use std::ffi::c_void;
use std::ptr;

use anyhow::{Context, Result, bail, ensure};
use ash::vk::{DescriptorType as Descriptor, ShaderStageFlags as Stage};
use dxil_spirv_sys::*;

/// The heap of each type is the binding with its position here.
pub const HEAPS: [Descriptor; 8] = [
    Descriptor::SAMPLER,
    Descriptor::UNIFORM_BUFFER,
    Descriptor::STORAGE_BUFFER,
    Descriptor::SAMPLED_IMAGE,
    Descriptor::STORAGE_IMAGE,
    Descriptor::UNIFORM_TEXEL_BUFFER,
    Descriptor::STORAGE_TEXEL_BUFFER,
    Descriptor::ACCELERATION_STRUCTURE_KHR,
];

/// The root constants that say where the tables of each class of register start.
pub const TABLES: u32 = 4;

pub fn translate(container: &[u8]) -> Result<(Stage, Vec<u32>)> {
    let (mut blob, mut converter, none) = (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
    let mut compiled = dxil_spv_compiled_spirv::default();
    unsafe {
        check(dxil_spv_parse_dxil_blob(container.as_ptr().cast(), container.len(), &mut blob))
            .context("cannot read the container")?;
        let stage = match dxil_spv_parsed_blob_get_shader_stage(blob) {
            dxil_spv_shader_stage_DXIL_SPV_STAGE_COMPUTE => Stage::COMPUTE,
            dxil_spv_shader_stage_DXIL_SPV_STAGE_VERTEX => Stage::VERTEX,
            dxil_spv_shader_stage_DXIL_SPV_STAGE_MESH => Stage::MESH_EXT,
            dxil_spv_shader_stage_DXIL_SPV_STAGE_PIXEL => Stage::FRAGMENT,
            _ => bail!("the driver compiles no shader of this stage alone"),
        };
        check(dxil_spv_create_converter(blob, &mut converter))?;
        set_options(converter);
        dxil_spv_converter_set_root_constant_word_count(converter, TABLES);
        dxil_spv_converter_set_srv_remapper(converter, Some(remap_srv), none);
        dxil_spv_converter_set_uav_remapper(converter, Some(remap_uav), none);
        dxil_spv_converter_set_cbv_remapper(converter, Some(remap_cbv), none);
        dxil_spv_converter_set_sampler_remapper(converter, Some(remap_sampler), none);
        check(dxil_spv_converter_run(converter)).context("cannot convert the program")?;
        check(dxil_spv_converter_get_compiled_spirv(converter, &mut compiled))?;
        Ok((stage, std::slice::from_raw_parts(compiled.data.cast(), compiled.size / 4).to_vec()))
    }
}

fn check(result: dxil_spv_result) -> Result<()> {
    ensure!(result == dxil_spv_result_DXIL_SPV_SUCCESS, "error {result}");
    Ok(())
}

unsafe fn set_options(converter: dxil_spv_converter) {
    macro_rules! set {
        ($tag:ident, $option:ident { $($field:ident: $value:expr),* }) => {
            let option = $option { base: dxil_spv_option_base { type_: $tag }, $($field: $value),* };
            unsafe { dxil_spv_converter_add_option(converter, ptr::from_ref(&option).cast()) };
        };
    }
    set!(
        dxil_spv_option_DXIL_SPV_OPTION_SSBO_ALIGNMENT,
        dxil_spv_option_ssbo_alignment { alignment: 1 }
    );
    set!(
        dxil_spv_option_DXIL_SPV_OPTION_SCALAR_BLOCK_LAYOUT,
        dxil_spv_option_scalar_block_layout { supported: 1, supports_per_component_robustness: 1 }
    );
    set!(
        dxil_spv_option_DXIL_SPV_OPTION_TYPED_UAV_READ_WITHOUT_FORMAT,
        dxil_spv_option_typed_uav_read_without_format { supported: 1 }
    );
    set!(
        dxil_spv_option_DXIL_SPV_OPTION_SHADER_DEMOTE_TO_HELPER,
        dxil_spv_option_shader_demote_to_helper { supported: 1 }
    );
}

fn heap_of(declared: &dxil_spv_d3d_binding, is_writable: bool) -> Descriptor {
    match (declared.kind, is_writable) {
        (
            dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_RAW_BUFFER
            | dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_STRUCTURED_BUFFER,
            _,
        ) => Descriptor::STORAGE_BUFFER,
        (dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_RT_ACCELERATION_STRUCTURE, _) => {
            Descriptor::ACCELERATION_STRUCTURE_KHR
        }
        (dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TYPED_BUFFER, true) => {
            Descriptor::STORAGE_TEXEL_BUFFER
        }
        (
            dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TYPED_BUFFER
            | dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TBUFFER,
            _,
        ) => Descriptor::UNIFORM_TEXEL_BUFFER,
        (_, true) => Descriptor::STORAGE_IMAGE,
        (_, false) => Descriptor::SAMPLED_IMAGE,
    }
}

fn bind(declared: &dxil_spv_d3d_binding, table: u32, heap: Descriptor) -> dxil_spv_vulkan_binding {
    let number = HEAPS.iter().take_while(|&&it| it != heap).count() as u32;
    let mut binding = dxil_spv_vulkan_binding { binding: number, ..Default::default() };
    binding.__bindgen_anon_1.root_constant_index = table;
    binding.bindless.use_heap = 1;
    // Apart from one another, or the driver would merge their loads.
    if declared.register_space != u32::MAX {
        binding.bindless.heap_root_offset =
            declared.register_space % 1009 * 256 + declared.register_index % 256;
    }
    if heap == Descriptor::STORAGE_BUFFER {
        binding.descriptor_type =
            dxil_spv_vulkan_descriptor_type_DXIL_SPV_VULKAN_DESCRIPTOR_TYPE_SSBO;
    }
    binding
}

unsafe extern "C" fn remap_srv(
    _: *mut c_void,
    declared: *const dxil_spv_d3d_binding,
    out: *mut dxil_spv_srv_vulkan_binding,
) -> dxil_spv_bool {
    unsafe { (*out).buffer_binding = bind(&*declared, 0, heap_of(&*declared, false)) };
    1
}

unsafe extern "C" fn remap_uav(
    _: *mut c_void,
    declared: *const dxil_spv_uav_d3d_binding,
    out: *mut dxil_spv_uav_vulkan_binding,
) -> dxil_spv_bool {
    let (uav, out) = unsafe { (&(*declared).d3d_binding, &mut *out) };
    out.buffer_binding = bind(uav, 1, heap_of(uav, true));
    out.counter_binding = dxil_spv_vulkan_binding {
        descriptor_type:
            dxil_spv_vulkan_descriptor_type_DXIL_SPV_VULKAN_DESCRIPTOR_TYPE_TEXEL_BUFFER,
        ..bind(uav, 1, Descriptor::STORAGE_TEXEL_BUFFER)
    };
    1
}

unsafe extern "C" fn remap_cbv(
    _: *mut c_void,
    declared: *const dxil_spv_d3d_binding,
    out: *mut dxil_spv_cbv_vulkan_binding,
) -> dxil_spv_bool {
    let (declared, out) = unsafe { (&*declared, &mut *out) };
    out.push_constant = 0;
    out.vulkan.uniform_binding = bind(declared, 2, Descriptor::UNIFORM_BUFFER);
    1
}

unsafe extern "C" fn remap_sampler(
    _: *mut c_void,
    declared: *const dxil_spv_d3d_binding,
    out: *mut dxil_spv_vulkan_binding,
) -> dxil_spv_bool {
    unsafe { *out = bind(&*declared, 3, Descriptor::SAMPLER) };
    1
}
