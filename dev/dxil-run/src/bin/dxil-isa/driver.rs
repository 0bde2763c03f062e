//! One shader through the Vulkan driver. The process ends afterwards, so nothing is destroyed.

use std::ffi::{CStr, OsStr};

use anyhow::{Context, Result};
use ash::khr::pipeline_executable_properties as executables;
use ash::{Device, Entry, Instance, vk};

use crate::translate::{HEAPS, TABLES};

pub struct MachineCode {
    pub statistics: Vec<(String, u64)>,
    pub listing: String,
}

const MAX_LISTING: usize = 1 << 26;

pub fn compile(loader: &OsStr, stage: vk::ShaderStageFlags, spirv: &[u32]) -> Result<MachineCode> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    unsafe {
        let loader = Entry::load_from(loader).context("cannot load Vulkan")?;
        let instance = loader.create_instance(&info, None).context("cannot load the driver")?;
        let device = open(&instance)?;
        let pipeline = pipeline(&device, stage, spirv).context("cannot create the pipeline")?;
        inspect(&executables::Device::new(&instance, &device), pipeline)
    }
}

/// The first device, with every feature that it has.
unsafe fn open(instance: &Instance) -> Result<Device> {
    let mut core11 = vk::PhysicalDeviceVulkan11Features::default();
    let mut core12 = vk::PhysicalDeviceVulkan12Features::default();
    let mut core13 = vk::PhysicalDeviceVulkan13Features::default();
    let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
    let mut libraries = vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT::default();
    let mut meshes = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
    let mut executables = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default();
    let mut features = vk::PhysicalDeviceFeatures2::default()
        .push_next(&mut core11)
        .push_next(&mut core12)
        .push_next(&mut core13)
        .push_next(&mut robustness)
        .push_next(&mut libraries)
        .push_next(&mut meshes)
        .push_next(&mut executables);
    let extensions = [
        vk::EXT_ROBUSTNESS2_NAME,
        vk::KHR_PIPELINE_LIBRARY_NAME,
        vk::EXT_GRAPHICS_PIPELINE_LIBRARY_NAME,
        vk::EXT_MESH_SHADER_NAME,
        vk::KHR_PIPELINE_EXECUTABLE_PROPERTIES_NAME,
    ]
    .map(CStr::as_ptr);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    unsafe {
        let physical = *instance.enumerate_physical_devices()?.first().context("no device")?;
        instance.get_physical_device_features2(physical, &mut features);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        Ok(instance.create_device(physical, &info, None)?)
    }
}

unsafe fn layout(device: &Device) -> Result<vk::PipelineLayout> {
    let all = vk::ShaderStageFlags::ALL;
    let heap = |(number, kind)| {
        let binding = vk::DescriptorSetLayoutBinding::default().binding(number);
        binding.descriptor_type(kind).descriptor_count(4096).stage_flags(all)
    };
    let heaps: Vec<_> = (0..).zip(HEAPS).map(heap).collect();
    let tables = [vk::PushConstantRange::default().stage_flags(all).size(4 * TABLES)];
    unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&heaps);
        let sets = [device.create_descriptor_set_layout(&info, None)?];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
        Ok(device.create_pipeline_layout(&info.push_constant_ranges(&tables), None)?)
    }
}

/// A graphics stage is compiled alone, as a pipeline library.
unsafe fn pipeline(
    device: &Device,
    stage: vk::ShaderStageFlags,
    spirv: &[u32],
) -> Result<vk::Pipeline> {
    let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR
        | vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
    let (layout, cache) = (unsafe { layout(device)? }, vk::PipelineCache::null());
    let code = vk::ShaderModuleCreateInfo::default().code(spirv);
    let module = unsafe { device.create_shader_module(&code, None)? };
    let stages =
        [vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")];
    let made = if stage == vk::ShaderStageFlags::COMPUTE {
        let info = vk::ComputePipelineCreateInfo::default().flags(flags).layout(layout);
        unsafe { device.create_compute_pipelines(cache, &[info.stage(stages[0])], None) }
    } else {
        let mut library = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(match stage {
            vk::ShaderStageFlags::FRAGMENT => vk::GraphicsPipelineLibraryFlagsEXT::FRAGMENT_SHADER,
            _ => vk::GraphicsPipelineLibraryFlagsEXT::PRE_RASTERIZATION_SHADERS,
        });
        let states = [vk::DynamicState::VIEWPORT_WITH_COUNT, vk::DynamicState::SCISSOR_WITH_COUNT];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&states);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let (viewport, depth) = Default::default();
        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(flags | vk::PipelineCreateFlags::LIBRARY_KHR)
            .stages(&stages)
            .layout(layout)
            .dynamic_state(&dynamic)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .depth_stencil_state(&depth)
            .push_next(&mut library);
        unsafe { device.create_graphics_pipelines(cache, &[info], None) }
    };
    Ok(made.map_err(|(_, error)| error)?[0])
}

unsafe fn inspect(device: &executables::Device, pipeline: vk::Pipeline) -> Result<MachineCode> {
    let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
    let statistic = |it: &vk::PipelineExecutableStatisticKHR| {
        Ok((it.name_as_c_str()?.to_str()?.to_owned(), unsafe { it.value.u64 }))
    };
    let statistics = unsafe { device.get_pipeline_executable_statistics(&info)? };

    // The driver has three forms of the code, and the machine's is the last.
    let mut text = vec![0; MAX_LISTING];
    let mut forms = [vk::PipelineExecutableInternalRepresentationKHR::default(); 3];
    forms[2] = forms[2].data(&mut text);
    let read = device.fp().get_pipeline_executable_internal_representations_khr;
    unsafe { read(device.device(), &info, &mut 3, forms.as_mut_ptr()).result()? };
    Ok(MachineCode {
        statistics: statistics.iter().map(statistic).collect::<Result<_>>()?,
        listing: CStr::from_bytes_until_nul(&text)?.to_string_lossy().into_owned(),
    })
}
