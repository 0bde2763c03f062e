//! DXIL to SPIR-V, by dxil-spirv. Each range of registers becomes the next binding of set 0.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;

use anyhow::{Context, Result, bail, ensure};
use ash::vk;
use dxil_spirv_sys::*;

use crate::job::{Attribute, Class, HEAP, Job, Work};

pub struct Program {
    pub shaders: Vec<Shader>,
    /// Shared by the stages. A range's position is its binding number.
    pub ranges: Vec<Range>,
}

pub struct Shader {
    /// Its name, if it is of a library.
    pub entry: Option<String>,
    pub stage: vk::ShaderStageFlags,
    pub spirv: Vec<u32>,
}

/// Registers that a shader declares, or the whole heap as seen through one kind of resource.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Range {
    pub class: Class,
    pub kind: Kind,
    pub space: u32,
    pub first: u32,
    /// `None` if unbounded.
    pub size: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A structured or byte-address buffer.
    Raw,
    Typed,
    Counter,
    Constants,
    Texture(vk::ImageViewType),
    Sampler,
    Scene,
}

/// What the converter's callbacks work on.
struct Remapper<'a> {
    ranges: Vec<Range>,
    attributes: &'a [Attribute],
    /// What a resource counts as if it is of a kind that cannot be bound.
    other_kind: Option<Kind>,
}

pub fn convert(job: &Job) -> Result<Program> {
    let attributes = match &job.work {
        Work::Draw(draw) => &draw.attributes[..],
        _ => &[],
    };
    let mut remapper = Remapper { ranges: Vec::new(), attributes, other_kind: None };
    let mut patch_offset = 0;
    let mut shaders = Vec::new();
    for container in &job.shaders {
        for entry in entries(container)? {
            let (kind, spirv) =
                translate(container, entry.as_deref(), &mut remapper, &mut patch_offset)?;
            let entry = entry.map(CString::into_string).transpose()?;
            shaders.push(Shader { entry, stage: stage(kind)?, spirv });
        }
    }
    Ok(Program { shaders, ranges: remapper.ranges })
}

/// The names of a library's shaders, or one `None` for a container that is a shader.
fn entries(container: &[u8]) -> Result<Vec<Option<CString>>> {
    let (blob, mut count, mut names) = (parse(container)?, 0, Vec::new());
    unsafe {
        if !container.windows(4).any(|tag| tag == b"RDAT") {
            names.push(None);
        } else {
            check(dxil_spv_parsed_blob_get_num_entry_points(blob, &mut count))?;
        }
        for index in 0..count {
            let mut name = ptr::null();
            check(dxil_spv_parsed_blob_get_entry_point_demangled_name(blob, index, &mut name))?;
            names.push(Some(CStr::from_ptr(name).to_owned()));
        }
        dxil_spv_parsed_blob_free(blob);
    }
    Ok(names)
}

fn parse(container: &[u8]) -> Result<dxil_spv_parsed_blob> {
    let mut blob = ptr::null_mut();
    let result =
        unsafe { dxil_spv_parse_dxil_blob(container.as_ptr().cast(), container.len(), &mut blob) };
    check(result).context("cannot read the container").map(|()| blob)
}

/// What dxil-spirv logs as it translates the shaders.
pub fn warnings(job: &Job) -> Result<Vec<String>> {
    unsafe extern "C" fn log(lines: *mut c_void, _: dxil_spv_log_level, text: *const c_char) {
        let (lines, text) = unsafe { (&mut *lines.cast::<Vec<String>>(), CStr::from_ptr(text)) };
        lines.push(text.to_string_lossy().trim_end().into());
    }
    let mut lines = Vec::<String>::new();
    unsafe { dxil_spv_set_thread_log_callback(Some(log), ptr::from_mut(&mut lines).cast()) };
    let mut remapper =
        Remapper { ranges: Vec::new(), attributes: &[], other_kind: Some(Kind::Typed) };
    let result = job.shaders.iter().try_for_each(|container| {
        let mut entries = entries(container)?.into_iter();
        entries
            .try_for_each(|it| translate(container, it.as_deref(), &mut remapper, &mut 0).map(drop))
    });
    unsafe { dxil_spv_set_thread_log_callback(None, ptr::null_mut()) };
    result.with_context(|| lines.join("\n"))?;
    Ok(lines)
}

impl Program {
    /// Whether a typed resource has 64-bit atomics, which need a 64-bit view.
    pub fn has_64_bit_images(&self) -> bool {
        const OP_CAPABILITY_INT64_IMAGE: [u32; 2] = [2 << 16 | 17, 5016];
        let mut pairs = self.shaders.iter().flat_map(|shader| shader.spirv.windows(2));
        pairs.any(|pair| pair == OP_CAPABILITY_INT64_IMAGE)
    }
}

/// A failure leaks the converter. The process is not used again after one.
fn translate(
    container: &[u8],
    entry: Option<&CStr>,
    remapper: &mut Remapper,
    patch_offset: &mut u32,
) -> Result<(dxil_spv_shader_stage, Vec<u32>)> {
    let (blob, mut converter) = (parse(container)?, ptr::null_mut());
    let mut compiled = dxil_spv_compiled_spirv::default();
    let data = ptr::from_mut(remapper).cast();
    unsafe {
        check(dxil_spv_create_converter(blob, &mut converter))?;
        let stage = match entry {
            Some(name) => {
                dxil_spv_converter_set_entry_point(converter, name.as_ptr());
                dxil_spv_parsed_blob_get_shader_stage_for_entry(blob, name.as_ptr())
            }
            None => dxil_spv_parsed_blob_get_shader_stage(blob),
        };
        set_options(converter);
        dxil_spv_converter_set_srv_remapper(converter, Some(remap_srv), data);
        dxil_spv_converter_set_uav_remapper(converter, Some(remap_uav), data);
        dxil_spv_converter_set_cbv_remapper(converter, Some(remap_cbv), data);
        dxil_spv_converter_set_sampler_remapper(converter, Some(remap_sampler), data);
        dxil_spv_converter_set_vertex_input_remapper(converter, Some(remap_vertex_input), data);
        if stage == dxil_spv_shader_stage_DXIL_SPV_STAGE_DOMAIN {
            dxil_spv_converter_set_patch_location_offset(converter, *patch_offset);
        }
        check(dxil_spv_converter_run(converter)).context("cannot convert the program")?;
        dxil_spv_converter_get_patch_location_offset(converter, patch_offset);
        check(dxil_spv_converter_get_compiled_spirv(converter, &mut compiled))?;
        let spirv = std::slice::from_raw_parts(compiled.data.cast(), compiled.size / 4).to_vec();
        dxil_spv_converter_free(converter);
        dxil_spv_parsed_blob_free(blob);
        Ok((stage, spirv))
    }
}

fn check(result: dxil_spv_result) -> Result<()> {
    ensure!(result == dxil_spv_result_DXIL_SPV_SUCCESS, "error {result}");
    Ok(())
}

#[allow(non_upper_case_globals, reason = "bindgen's names")]
fn stage(stage: dxil_spv_shader_stage) -> Result<vk::ShaderStageFlags> {
    use vk::ShaderStageFlags as Stage;
    Ok(match stage {
        dxil_spv_shader_stage_DXIL_SPV_STAGE_COMPUTE => Stage::COMPUTE,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_VERTEX => Stage::VERTEX,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_HULL => Stage::TESSELLATION_CONTROL,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_DOMAIN => Stage::TESSELLATION_EVALUATION,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_GEOMETRY => Stage::GEOMETRY,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_PIXEL => Stage::FRAGMENT,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_AMPLIFICATION => Stage::TASK_EXT,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_MESH => Stage::MESH_EXT,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_RAY_GENERATION => Stage::RAYGEN_KHR,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_INTERSECTION => Stage::INTERSECTION_KHR,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_ANY_HIT => Stage::ANY_HIT_KHR,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_CLOSEST_HIT => Stage::CLOSEST_HIT_KHR,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_MISS => Stage::MISS_KHR,
        dxil_spv_shader_stage_DXIL_SPV_STAGE_CALLABLE => Stage::CALLABLE_KHR,
        _ => bail!("node shaders are not run"),
    })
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
    set!(
        dxil_spv_option_DXIL_SPV_OPTION_DENORM_PRESERVE_SUPPORT,
        dxil_spv_option_denorm_preserve_support {
            supports_float16_denorm_preserve: 1,
            supports_float64_denorm_preserve: 1
        }
    );
    set!(
        dxil_spv_option_DXIL_SPV_OPTION_SHADER_RAY_TRACING_PRIMITIVE_CULLING,
        dxil_spv_option_shader_ray_tracing_primitive_culling { supported: 1 }
    );
    set!(
        dxil_spv_option_DXIL_SPV_OPTION_SUBGROUP_PROPERTIES,
        dxil_spv_option_subgroup_properties { minimum_size: 8, maximum_size: 8 }
    );
}

#[allow(non_upper_case_globals, reason = "bindgen's names")]
fn kind(kind: dxil_spv_resource_kind) -> Option<Kind> {
    use vk::ImageViewType as View;
    Some(Kind::Texture(match kind {
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_RAW_BUFFER
        | dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_STRUCTURED_BUFFER => {
            return Some(Kind::Raw);
        }
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TYPED_BUFFER
        | dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TBUFFER => return Some(Kind::Typed),
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_RT_ACCELERATION_STRUCTURE => {
            return Some(Kind::Scene);
        }
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TEXTURE_1D => View::TYPE_1D,
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TEXTURE_2D => View::TYPE_2D,
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TEXTURE_3D => View::TYPE_3D,
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TEXTURE_CUBE => View::CUBE,
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TEXTURE_1D_ARRAY => View::TYPE_1D_ARRAY,
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TEXTURE_2D_ARRAY => View::TYPE_2D_ARRAY,
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_TEXTURE_CUBE_ARRAY => View::CUBE_ARRAY,
        _ => return None,
    }))
}

/// Gives `declared` a binding in `out`. `data` points to the [`Remapper`].
unsafe fn assign(
    data: *mut c_void,
    class: Class,
    kind: Option<Kind>,
    declared: &dxil_spv_d3d_binding,
    out: &mut dxil_spv_vulkan_binding,
) -> dxil_spv_bool {
    let Remapper { ranges, other_kind, .. } = unsafe { &mut *data.cast::<Remapper>() };
    let Some(kind) = kind.or(*other_kind) else {
        eprintln!("resources of kind {} are not run", declared.kind);
        return 0;
    };
    let space = declared.register_space;
    let first = if space == HEAP { 0 } else { declared.register_index };
    let size = Some(declared.range_size).filter(|&size| size != u32::MAX);
    let range = Range { class, kind, space, first, size };
    if !ranges.contains(&range) {
        ranges.push(range);
    }
    *out = dxil_spv_vulkan_binding::default();
    out.binding = ranges.iter().take_while(|&&other| other != range).count() as u32;
    out.bindless.use_heap = (space == HEAP).into();
    out.descriptor_type = match kind {
        Kind::Raw => dxil_spv_vulkan_descriptor_type_DXIL_SPV_VULKAN_DESCRIPTOR_TYPE_SSBO,
        Kind::Counter => {
            dxil_spv_vulkan_descriptor_type_DXIL_SPV_VULKAN_DESCRIPTOR_TYPE_TEXEL_BUFFER
        }
        _ => dxil_spv_vulkan_descriptor_type_DXIL_SPV_VULKAN_DESCRIPTOR_TYPE_IDENTITY,
    };
    1
}

unsafe extern "C" fn remap_srv(
    data: *mut c_void,
    declared: *const dxil_spv_d3d_binding,
    out: *mut dxil_spv_srv_vulkan_binding,
) -> dxil_spv_bool {
    unsafe {
        assign(data, Class::Srv, kind((*declared).kind), &*declared, &mut (*out).buffer_binding)
    }
}

unsafe extern "C" fn remap_uav(
    data: *mut c_void,
    declared: *const dxil_spv_uav_d3d_binding,
    out: *mut dxil_spv_uav_vulkan_binding,
) -> dxil_spv_bool {
    unsafe {
        let (uav, out) = (&(*declared).d3d_binding, &mut *out);
        if (*declared).has_counter != 0 {
            assign(data, Class::Uav, Some(Kind::Counter), uav, &mut out.counter_binding);
        }
        assign(data, Class::Uav, kind(uav.kind), uav, &mut out.buffer_binding)
    }
}

unsafe extern "C" fn remap_cbv(
    data: *mut c_void,
    declared: *const dxil_spv_d3d_binding,
    out: *mut dxil_spv_cbv_vulkan_binding,
) -> dxil_spv_bool {
    unsafe {
        (*out).push_constant = 0;
        let binding = &mut (*out).vulkan.uniform_binding;
        assign(data, Class::Cbv, Some(Kind::Constants), &*declared, binding)
    }
}

unsafe extern "C" fn remap_sampler(
    data: *mut c_void,
    declared: *const dxil_spv_d3d_binding,
    out: *mut dxil_spv_vulkan_binding,
) -> dxil_spv_bool {
    unsafe { assign(data, Class::Sampler, Some(Kind::Sampler), &*declared, &mut *out) }
}

/// An input's location is the position of its attribute in the draw.
unsafe extern "C" fn remap_vertex_input(
    data: *mut c_void,
    declared: *const dxil_spv_d3d_vertex_input,
    out: *mut dxil_spv_vulkan_vertex_input,
) -> dxil_spv_bool {
    let (remapper, declared) = unsafe { (&*data.cast::<Remapper>(), &*declared) };
    let name = unsafe { CStr::from_ptr(declared.semantic) }.to_string_lossy();
    let indexed = format!("{name}{}", declared.semantic_index);
    let location = remapper.attributes.iter().position(|Attribute { semantic, .. }| {
        semantic.eq_ignore_ascii_case(&indexed)
            || declared.semantic_index == 0 && semantic.eq_ignore_ascii_case(&name)
    });
    // System values are offered here too, and need no location.
    unsafe { (*out).location = location.unwrap_or(remapper.attributes.len()) as u32 };
    1
}
