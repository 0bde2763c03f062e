//! The Vulkan device, and the objects and commands of one job on it.

use std::cell::RefCell;
use std::ffi::OsStr;

use anyhow::{Context, Result};
use ash::{Device, Entry, ext, khr, vk};

use crate::convert::Shader;

/// Lives as long as the process.
pub struct Gpu {
    device: Device,
    queue: vk::Queue,
    pub scenes: khr::acceleration_structure::Device,
    pub rays: khr::ray_tracing_pipeline::Device,
    pub meshes: ext::mesh_shader::Device,
    _loader: Entry,
}

impl Gpu {
    /// Opens the first device, with every feature that it has.
    pub fn open(loader: &OsStr) -> Result<Gpu> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let instance_info = vk::InstanceCreateInfo::default().application_info(&application);
        let mut core11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut core12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut core13 = vk::PhysicalDeviceVulkan13Features::default();
        let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
        let mut atomics = vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT::default();
        let mut scenes = vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default();
        let mut rays = vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default();
        let mut queries = vk::PhysicalDeviceRayQueryFeaturesKHR::default();
        let mut meshes = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut scenes)
            .push_next(&mut rays)
            .push_next(&mut queries)
            .push_next(&mut meshes)
            .push_next(&mut core11)
            .push_next(&mut core12)
            .push_next(&mut core13)
            .push_next(&mut robustness)
            .push_next(&mut atomics);
        let extensions = [
            vk::EXT_ROBUSTNESS2_NAME,
            vk::EXT_SHADER_IMAGE_ATOMIC_INT64_NAME,
            vk::KHR_DEFERRED_HOST_OPERATIONS_NAME,
            vk::KHR_ACCELERATION_STRUCTURE_NAME,
            vk::KHR_RAY_TRACING_PIPELINE_NAME,
            vk::KHR_RAY_QUERY_NAME,
            vk::EXT_MESH_SHADER_NAME,
        ]
        .map(|name| name.as_ptr());
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        unsafe {
            let loader = Entry::load_from(loader).context("cannot load Vulkan")?;
            let instance = loader.create_instance(&instance_info, None)?;
            let physical = *instance.enumerate_physical_devices()?.first().context("no device")?;
            instance.get_physical_device_features2(physical, &mut features);
            let device_info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .push_next(&mut features);
            let device = instance.create_device(physical, &device_info, None)?;
            Ok(Gpu {
                queue: device.get_device_queue(0, 0),
                scenes: khr::acceleration_structure::Device::new(&instance, &device),
                rays: khr::ray_tracing_pipeline::Device::new(&instance, &device),
                meshes: ext::mesh_shader::Device::new(&instance, &device),
                device,
                _loader: loader,
            })
        }
    }
}

/// One job's command buffer, and the owner of every object that the job makes.
pub struct Frame<'a> {
    pub gpu: &'a Gpu,
    pub device: &'a Device,
    pub commands: vk::CommandBuffer,
    destructors: RefCell<Vec<Destructor>>,
}

type Destructor = Box<dyn FnOnce(&Device)>;
type Destroy<T> = unsafe fn(&Device, T, Option<&vk::AllocationCallbacks>);

impl<'a> Frame<'a> {
    pub fn begin(gpu: &'a Gpu) -> Result<Frame<'a>> {
        let (device, commands) = (&gpu.device, vk::CommandBuffer::null());
        let mut frame = Frame { gpu, device, commands, destructors: RefCell::default() };
        unsafe {
            let pool = device.create_command_pool(&Default::default(), None)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(frame.own(pool, Device::destroy_command_pool))
                .command_buffer_count(1);
            frame.commands = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(frame.commands, &Default::default())?;
        }
        Ok(frame)
    }

    /// Has `object` destroyed with the frame.
    pub fn own<T: Copy + 'static>(&self, object: T, destroy: Destroy<T>) -> T {
        self.defer(move |device| unsafe { destroy(device, object, None) });
        object
    }

    pub fn defer(&self, destructor: impl FnOnce(&Device) + 'static) {
        self.destructors.borrow_mut().push(Box::new(destructor));
    }

    /// Allocates from lavapipe's one memory type, which is host visible and coherent.
    pub fn allocate(&self, needs: vk::MemoryRequirements) -> Result<vk::DeviceMemory> {
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        Ok(self.own(unsafe { self.device.allocate_memory(&info, None)? }, Device::free_memory))
    }

    pub fn stage(&self, shader: &Shader) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
        let info = vk::ShaderModuleCreateInfo::default().code(&shader.spirv);
        let module = unsafe { self.device.create_shader_module(&info, None)? };
        let module = self.own(module, Device::destroy_shader_module);
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(shader.stage);
        Ok(stage.module(module).name(c"main"))
    }

    /// Binds the one pipeline that a call to create pipelines has `made`.
    pub fn bind_pipeline(
        &self,
        point: vk::PipelineBindPoint,
        made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<vk::Pipeline> {
        let made = made.map_err(|(_, error)| error).context("cannot create the pipeline")?;
        let pipeline = self.own(made[0], Device::destroy_pipeline);
        unsafe { self.device.cmd_bind_pipeline(self.commands, point, pipeline) };
        Ok(pipeline)
    }

    /// Makes every later command wait for every earlier one, and changes the layout of `images`.
    pub fn barrier(&self, images: &[vk::ImageMemoryBarrier2]) {
        let memory = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let info = vk::DependencyInfo::default().memory_barriers(&memory);
        let info = info.image_memory_barriers(images);
        unsafe { self.device.cmd_pipeline_barrier2(self.commands, &info) };
    }

    /// Runs the commands, and waits for them.
    pub fn submit(&self) -> Result<()> {
        self.barrier(&[]);
        let commands = [self.commands];
        let submit = vk::SubmitInfo::default().command_buffers(&commands);
        unsafe {
            self.device.end_command_buffer(self.commands)?;
            self.device.queue_submit(self.gpu.queue, &[submit], vk::Fence::null())?;
            Ok(self.device.queue_wait_idle(self.gpu.queue)?)
        }
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        for destructor in self.destructors.take().into_iter().rev() {
            destructor(self.device);
        }
    }
}
