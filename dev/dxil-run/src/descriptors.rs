//! The one descriptor set: an array for each range of registers, filled from the job's bindings.

use anyhow::Result;
use ash::{Device, vk};

use crate::convert::{Kind, Range};
use crate::gpu::Frame;
use crate::job::{Binding, Class};
use crate::resources::{Descriptor, Resources};

/// Makes and binds the set, and gives the layout for the pipeline.
pub fn bind(
    frame: &Frame,
    ranges: &[Range],
    resources: &mut Resources,
    point: vk::PipelineBindPoint,
) -> Result<vk::PipelineLayout> {
    let array = |(number, range): (u32, &Range)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(descriptor_type(range))
            .descriptor_count(length(range, resources.bindings))
            .stage_flags(vk::ShaderStageFlags::ALL)
    };
    let arrays: Vec<_> = (0..).zip(ranges).map(array).collect();
    let (set, layout) = allocate(frame, &arrays)?;
    for (range, array) in ranges.iter().zip(&arrays) {
        for element in 0..array.descriptor_count {
            let holds = |binding| element_of(range, binding) == Some(element);
            let descriptor = match resources.bindings.iter().position(holds) {
                Some(index) => resources.descriptor(index, range.kind)?,
                None => Descriptor::default(),
            };
            // Vulkan has no null sampler.
            if range.kind != Kind::Sampler || descriptor.image.sampler != vk::Sampler::null() {
                write(frame, set, array, element, &descriptor);
            }
        }
    }
    unsafe { frame.device.cmd_bind_descriptor_sets(frame.commands, point, layout, 0, &[set], &[]) };
    Ok(layout)
}

fn descriptor_type(range: &Range) -> vk::DescriptorType {
    match (range.kind, range.class) {
        (Kind::Raw, _) => vk::DescriptorType::STORAGE_BUFFER,
        (Kind::Constants, _) => vk::DescriptorType::UNIFORM_BUFFER,
        (Kind::Scene, _) => vk::DescriptorType::ACCELERATION_STRUCTURE_KHR,
        (Kind::Sampler, _) => vk::DescriptorType::SAMPLER,
        (Kind::Typed, Class::Srv) => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
        (Kind::Typed | Kind::Counter, _) => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
        (Kind::Texture(_), Class::Srv) => vk::DescriptorType::SAMPLED_IMAGE,
        (Kind::Texture(_), _) => vk::DescriptorType::STORAGE_IMAGE,
    }
}

/// An unbounded range is as long as what the job binds in it.
fn length(range: &Range, bindings: &[Binding]) -> u32 {
    let last = bindings.iter().filter_map(|binding| element_of(range, binding)).max();
    range.size.unwrap_or(last.unwrap_or(0) + 1)
}

fn element_of(range: &Range, binding: &Binding) -> Option<u32> {
    let element = binding.register.checked_sub(range.first);
    element.filter(|_| (binding.class, binding.space) == (range.class, range.space))
}

fn allocate(
    frame: &Frame,
    arrays: &[vk::DescriptorSetLayoutBinding],
) -> Result<(vk::DescriptorSet, vk::PipelineLayout)> {
    let size = |array: &vk::DescriptorSetLayoutBinding| vk::DescriptorPoolSize {
        ty: array.descriptor_type,
        descriptor_count: array.descriptor_count,
    };
    let sizes: Vec<_> = arrays.iter().map(size).collect();
    let device = frame.device;
    unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(arrays);
        let set_layout = device.create_descriptor_set_layout(&info, None)?;
        let set_layouts = [frame.own(set_layout, Device::destroy_descriptor_set_layout)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
        let layout = device.create_pipeline_layout(&info, None)?;
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = device.create_descriptor_pool(&info, None)?;
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(frame.own(pool, Device::destroy_descriptor_pool))
            .set_layouts(&set_layouts);
        let set = device.allocate_descriptor_sets(&info)?[0];
        Ok((set, frame.own(layout, Device::destroy_pipeline_layout)))
    }
}

fn write(
    frame: &Frame,
    set: vk::DescriptorSet,
    array: &vk::DescriptorSetLayoutBinding,
    element: u32,
    descriptor: &Descriptor,
) {
    let mut scene = vk::WriteDescriptorSetAccelerationStructureKHR::default()
        .acceleration_structures(std::slice::from_ref(&descriptor.scene));
    // The descriptor's type says which of the four is read.
    let write = vk::WriteDescriptorSet::default()
        .push_next(&mut scene)
        .dst_set(set)
        .dst_binding(array.binding)
        .dst_array_element(element)
        .descriptor_type(array.descriptor_type)
        .buffer_info(std::slice::from_ref(&descriptor.buffer))
        .texel_buffer_view(std::slice::from_ref(&descriptor.texels))
        .image_info(std::slice::from_ref(&descriptor.image));
    unsafe { frame.device.update_descriptor_sets(&[write], &[]) };
}
