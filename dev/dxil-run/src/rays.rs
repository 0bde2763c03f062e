//! A ray tracing pipeline, its shader table, and one dispatch of rays.

use anyhow::{Context, Result};
use ash::vk;

use crate::convert::Program;
use crate::gpu::Frame;
use crate::job::{HitGroup, Rays};
use crate::resources::Buffer;

/// The bytes of a record in the shader table: lavapipe's handle, and no local arguments.
const RECORD: usize = 32;

pub fn dispatch(
    frame: &Frame,
    program: &Program,
    layout: vk::PipelineLayout,
    rays: &Rays,
) -> Result<()> {
    let stages = program.shaders.iter().map(|it| frame.stage(it)).collect::<Result<Vec<_>>>()?;
    let groups = groups(program, rays)?;
    let info = vk::RayTracingPipelineCreateInfoKHR::default()
        .stages(&stages)
        .groups(&groups)
        .max_pipeline_ray_recursion_depth(rays.depth)
        .layout(layout);
    let (api, [x, y, z]) = (&frame.gpu.rays, rays.size);
    unsafe {
        let made =
            api.create_ray_tracing_pipelines(Default::default(), Default::default(), &[info], None);
        let pipeline = frame.bind_pipeline(vk::PipelineBindPoint::RAY_TRACING_KHR, made)?;
        let (count, size) = (groups.len() as u32, groups.len() * RECORD);
        let handles = api.get_ray_tracing_shader_group_handles(pipeline, 0, count, size)?;
        let mut address = Buffer::new(frame, &handles)?.address(frame);
        let counts = [1, rays.misses.len(), rays.hit_groups.len(), rays.callables.len()];
        let [first, misses, hits, callables] = counts.map(|count| {
            let (stride, size) = (RECORD as u64, (count * RECORD) as u64);
            address += size;
            vk::StridedDeviceAddressRegionKHR { device_address: address - size, stride, size }
        });
        api.cmd_trace_rays(frame.commands, &first, &misses, &hits, &callables, x, y, z);
    }
    Ok(())
}

/// One for each record, in the table's order.
fn groups(
    program: &Program,
    rays: &Rays,
) -> Result<Vec<vk::RayTracingShaderGroupCreateInfoKHR<'static>>> {
    use vk::RayTracingShaderGroupTypeKHR as Type;
    let index = |name: Option<&String>| {
        let Some(name) = name else { return Ok(vk::SHADER_UNUSED_KHR) };
        let index = program.shaders.iter().position(|it| it.entry.as_ref() == Some(name));
        index.map(|it| it as u32).with_context(|| format!("there is no shader {name}"))
    };
    let group = |ty, general, hit: &HitGroup| {
        Ok(vk::RayTracingShaderGroupCreateInfoKHR::default()
            .ty(ty)
            .general_shader(index(general)?)
            .closest_hit_shader(index(hit.closest_hit.as_ref())?)
            .any_hit_shader(index(hit.any_hit.as_ref())?)
            .intersection_shader(index(hit.intersection.as_ref())?))
    };
    let general = |name| group(Type::GENERAL, Some(name), &HitGroup::default());
    let hit = |it: &HitGroup| match it.intersection {
        Some(_) => group(Type::PROCEDURAL_HIT_GROUP, None, it),
        None => group(Type::TRIANGLES_HIT_GROUP, None, it),
    };
    let before = [&rays.generation].into_iter().chain(&rays.misses).map(general);
    before
        .chain(rays.hit_groups.iter().map(hit))
        .chain(rays.callables.iter().map(general))
        .collect()
}
