//! The buffers, images and samplers behind a job's bindings.

use anyhow::{Result, ensure};
use ash::{Device, vk};

use crate::convert::Kind;
use crate::format;
use crate::gpu::Frame;
use crate::job::{self, Address, Binding, Compare, Contents, Resource, Scalar, Texture};

/// Makes each binding's objects when a shader turns out to use it, as the kind that it declares.
pub struct Resources<'a> {
    frame: &'a Frame<'a>,
    pub bindings: &'a [Binding],
    made: Vec<Made>,
    wide: bool,
}

#[derive(Default)]
struct Made {
    buffer: Option<Buffer>,
    counter: Option<Buffer>,
    image: Option<Image>,
}

/// What a descriptor points to. In the default, all is null, and reads give zeros.
#[derive(Default)]
pub struct Descriptor {
    pub buffer: vk::DescriptorBufferInfo,
    pub texels: vk::BufferView,
    pub image: vk::DescriptorImageInfo,
    pub scene: vk::AccelerationStructureKHR,
}

impl<'a> Resources<'a> {
    /// `wide` gives 64-bit elements a view that 64-bit atomics can use.
    pub fn new(frame: &'a Frame<'a>, bindings: &'a [Binding], wide: bool) -> Self {
        let made = bindings.iter().map(|_| Made::default()).collect();
        Resources { frame, bindings, made, wide }
    }

    /// Binding `index` as a `kind`. One of another kind, as the heap may hold, is null.
    pub fn descriptor(&mut self, index: usize, kind: Kind) -> Result<Descriptor> {
        let (frame, made) = (self.frame, &mut self.made[index]);
        let mut descriptor = Descriptor::default();
        match (&self.bindings[index].resource, kind) {
            (Resource::Buffer(buffer), Kind::Counter) => {
                let counter = Buffer::once(&mut made.counter, frame, &buffer.counter.to_le_bytes());
                descriptor.texels = counter?.view(frame, vk::Format::R32_UINT)?;
            }
            (Resource::Buffer(buffer), _) if buffer.bytes.is_empty() => {}
            (Resource::Buffer(source), Kind::Raw | Kind::Typed | Kind::Constants) => {
                let buffer = Buffer::once(&mut made.buffer, frame, &source.bytes)?;
                let range = if kind == Kind::Raw { buffer.length as u64 } else { vk::WHOLE_SIZE };
                descriptor.buffer = descriptor.buffer.buffer(buffer.handle).range(range);
                if kind == Kind::Typed {
                    let format = format::vulkan(source.format, self.wide)?;
                    descriptor.texels = buffer.view(frame, format)?;
                }
            }
            (Resource::Texture(texture), Kind::Texture(shape)) => {
                let image = match made.image.take() {
                    Some(image) => image,
                    None => Image::new(frame, texture, shape, self.wide)?,
                };
                descriptor.image.image_view = made.image.insert(image).view;
                descriptor.image.image_layout = vk::ImageLayout::GENERAL;
            }
            (Resource::Sampler(settings), Kind::Sampler) => {
                descriptor.image.sampler = sampler(frame, settings)?;
            }
            (Resource::Scene(scene), Kind::Scene) => {
                descriptor.scene = crate::scene::build(frame, scene)?;
            }
            _ => {}
        }
        Ok(descriptor)
    }

    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.made.iter().filter_map(|made| made.image.as_ref())
    }

    /// What each binding holds now.
    pub fn contents(&self) -> Vec<Contents> {
        let contents = |(binding, made): (&Binding, &Made)| match &binding.resource {
            Resource::Buffer(buffer) => Contents {
                bytes: made.buffer.map_or_else(|| buffer.bytes.clone(), Buffer::bytes),
                counter: made.counter.map_or(buffer.counter, |made| job::words(&made.bytes())[0]),
            },
            Resource::Texture(texture) => Contents {
                bytes: made.image.as_ref().map_or_else(|| texture.bytes.clone(), Image::bytes),
                counter: 0,
            },
            Resource::Sampler(_) | Resource::Scene(_) => Contents::default(),
        };
        self.bindings.iter().zip(&self.made).map(contents).collect()
    }
}

/// A mapped buffer, padded with zeros as a constant buffer must be.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub handle: vk::Buffer,
    memory: *mut u8,
    length: usize,
}

impl Buffer {
    pub fn new(frame: &Frame, bytes: &[u8]) -> Result<Buffer> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS
            | Usage::SHADER_BINDING_TABLE_KHR
            | Usage::ACCELERATION_STRUCTURE_STORAGE_KHR
            | Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let size = bytes.len().max(1).next_multiple_of(256);
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        let device = frame.device;
        unsafe {
            let handle = frame.own(device.create_buffer(&info, None)?, Device::destroy_buffer);
            let memory = frame.allocate(device.get_buffer_memory_requirements(handle))?;
            device.bind_buffer_memory(handle, memory, 0)?;
            let memory = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let memory = memory.cast::<u8>();
            memory.write_bytes(0, size);
            memory.copy_from(bytes.as_ptr(), bytes.len());
            Ok(Buffer { handle, memory, length: bytes.len() })
        }
    }

    pub fn address(self, frame: &Frame) -> vk::DeviceAddress {
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.handle);
        unsafe { frame.device.get_buffer_device_address(&info) }
    }

    fn once(slot: &mut Option<Buffer>, frame: &Frame, bytes: &[u8]) -> Result<Buffer> {
        let buffer = slot.map_or_else(|| Buffer::new(frame, bytes), Ok)?;
        Ok(*slot.insert(buffer))
    }

    fn view(self, frame: &Frame, format: vk::Format) -> Result<vk::BufferView> {
        let info = vk::BufferViewCreateInfo::default().buffer(self.handle).format(format);
        let info = info.range(self.length as u64);
        let view = unsafe { frame.device.create_buffer_view(&info, None)? };
        Ok(frame.own(view, Device::destroy_buffer_view))
    }

    fn bytes(self) -> Vec<u8> {
        unsafe { std::slice::from_raw_parts(self.memory, self.length).to_vec() }
    }
}

/// An image in the `GENERAL` layout, and the buffer through which its texels come and go.
pub struct Image {
    handle: vk::Image,
    pub view: vk::ImageView,
    staging: Buffer,
    levels: Vec<vk::BufferImageCopy>,
}

impl Image {
    pub fn new(
        frame: &Frame,
        texture: &Texture,
        shape: vk::ImageViewType,
        wide: bool,
    ) -> Result<Image> {
        let (info, aspect) = image_info(texture, shape, format::vulkan(texture.format, wide)?);
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(info.mip_levels)
            .layer_count(info.array_layers);
        let levels = levels(texture, &info, aspect)?;
        let staging = Buffer::new(frame, &texture.bytes)?;
        let (device, general) = (frame.device, vk::ImageLayout::GENERAL);
        unsafe {
            let handle = frame.own(device.create_image(&info, None)?, Device::destroy_image);
            let memory = frame.allocate(device.get_image_memory_requirements(handle))?;
            device.bind_image_memory(handle, memory, 0)?;
            let view = vk::ImageViewCreateInfo::default().image(handle).view_type(shape);
            let view = view.format(info.format).subresource_range(whole);
            let view =
                frame.own(device.create_image_view(&view, None)?, Device::destroy_image_view);
            let transition = vk::ImageMemoryBarrier2::default().image(handle).new_layout(general);
            frame.barrier(&[transition.subresource_range(whole)]);
            device.cmd_copy_buffer_to_image(
                frame.commands,
                staging.handle,
                handle,
                general,
                &levels,
            );
            frame.barrier(&[]);
            Ok(Image { handle, view, staging, levels })
        }
    }

    /// Records the copy that [`Image::bytes`] reads, once the frame is submitted.
    pub fn download(&self, frame: &Frame) {
        frame.barrier(&[]);
        let (from, to, layout) = (self.handle, self.staging.handle, vk::ImageLayout::GENERAL);
        unsafe {
            frame.device.cmd_copy_image_to_buffer(frame.commands, from, layout, to, &self.levels)
        };
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.staging.bytes()
    }
}

fn image_info(
    texture: &Texture,
    shape: vk::ImageViewType,
    format: vk::Format,
) -> (vk::ImageCreateInfo<'static>, vk::ImageAspectFlags) {
    use vk::{ImageUsageFlags as Usage, ImageViewType as View};
    let [width, height, third] = texture.size;
    let (image_type, depth, layers) = match shape {
        View::TYPE_1D | View::TYPE_1D_ARRAY => (vk::ImageType::TYPE_1D, 1, third),
        View::TYPE_3D => (vk::ImageType::TYPE_3D, third, 1),
        _ => (vk::ImageType::TYPE_2D, 1, third),
    };
    let flags = match shape {
        View::CUBE | View::CUBE_ARRAY => vk::ImageCreateFlags::CUBE_COMPATIBLE,
        _ => vk::ImageCreateFlags::empty(),
    };
    let (aspect, usage) = match texture.format.scalar {
        Scalar::Depth32 => (vk::ImageAspectFlags::DEPTH, Usage::DEPTH_STENCIL_ATTACHMENT),
        _ => (vk::ImageAspectFlags::COLOR, Usage::COLOR_ATTACHMENT | Usage::STORAGE),
    };
    let info = vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type(image_type)
        .format(format)
        .extent(vk::Extent3D { width, height, depth })
        .mip_levels(texture.mip_levels)
        .array_layers(layers)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
    (info, aspect)
}

/// Where each mip level lies in the texture's bytes.
fn levels(
    texture: &Texture,
    info: &vk::ImageCreateInfo,
    aspect: vk::ImageAspectFlags,
) -> Result<Vec<vk::BufferImageCopy>> {
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(aspect);
    let mut offset = 0;
    let level = |level: u32| {
        let vk::Extent3D { width, height, depth } = info.extent;
        let [width, height, depth] = [width, height, depth].map(|size| (size >> level).max(1));
        let copy = vk::BufferImageCopy::default()
            .buffer_offset(offset as u64)
            .image_subresource(layers.mip_level(level).layer_count(info.array_layers))
            .image_extent(vk::Extent3D { width, height, depth });
        offset += (width * height * depth * info.array_layers) as usize * texture.format.size();
        copy
    };
    let levels = (0..info.mip_levels).map(level).collect();
    let length = texture.bytes.len();
    ensure!(offset == length, "a texture of {offset} bytes is given {length}");
    Ok(levels)
}

fn sampler(frame: &Frame, settings: &job::Sampler) -> Result<vk::Sampler> {
    let filter = |linear| if linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let [u, v, w] = settings.address.map(|address| match address {
        Address::Repeat => vk::SamplerAddressMode::REPEAT,
        Address::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Address::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Address::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        Address::MirrorOnce => vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE,
    });
    // `Compare` lists the functions in Vulkan's order.
    let compare = vk::CompareOp::from_raw(settings.compare.unwrap_or(Compare::Never) as i32);
    let info = vk::SamplerCreateInfo::default()
        .min_filter(filter(settings.linear_min))
        .mag_filter(filter(settings.linear_mag))
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(settings.linear_mip.into()))
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .compare_enable(settings.compare.is_some())
        .compare_op(compare)
        .min_lod(settings.min_lod)
        .max_lod(settings.max_lod)
        .mip_lod_bias(settings.lod_bias);
    Ok(frame.own(unsafe { frame.device.create_sampler(&info, None)? }, Device::destroy_sampler))
}
