//! One draw, with Direct3D's conventions: y up, and a depth test of `LESS`.

use anyhow::Result;
use ash::vk;

use crate::convert::Program;
use crate::format;
use crate::gpu::Frame;
use crate::job::{Attribute, Draw, Format, Scalar, Texture, Topology};
use crate::resources::{Buffer, Image};

/// Records the draw, and gives its render targets.
pub fn draw(
    frame: &Frame,
    program: &Program,
    layout: vk::PipelineLayout,
    draw: &Draw,
) -> Result<Vec<Image>> {
    let [width, height, layers] = draw.target.size;
    let area = vk::Rect2D::default().extent(vk::Extent2D { width, height });
    let far = Texture {
        bytes: 1f32.to_le_bytes().repeat((width * height) as usize),
        format: Format { scalar: Scalar::Depth32, channels: 1 },
        size: [width, height, 1],
        mip_levels: 1,
    };
    let format = draw.target.format;
    let bytes = vec![0; (width * height) as usize * format.size()];
    let layer = Texture { bytes, format, ..far };
    let targets = (0..layers).map(|_| Image::new(frame, &layer, vk::ImageViewType::TYPE_2D, false));
    let targets = targets.collect::<Result<Vec<_>>>()?;
    let depth = Image::new(frame, &far, vk::ImageViewType::TYPE_2D, false)?;
    let vertices = Buffer::new(frame, &draw.vertices)?;

    let attach = |image: &Image| {
        let attachment = vk::RenderingAttachmentInfo::default().image_view(image.view);
        attachment.image_layout(vk::ImageLayout::GENERAL)
    };
    let (colors, depth) = (targets.iter().map(attach).collect::<Vec<_>>(), attach(&depth));
    let rendering = vk::RenderingInfo::default().render_area(area).layer_count(1);
    let rendering = rendering.color_attachments(&colors).depth_attachment(&depth);
    bind_pipeline(frame, program, layout, draw, area)?;
    unsafe {
        frame.device.cmd_begin_rendering(frame.commands, &rendering);
        frame.device.cmd_bind_vertex_buffers(frame.commands, 0, &[vertices.handle], &[0]);
        match draw.topology {
            Topology::Meshes([x, y, z]) => {
                frame.gpu.meshes.cmd_draw_mesh_tasks(frame.commands, x, y, z)
            }
            _ => frame.device.cmd_draw(frame.commands, draw.vertex_count, 1, 0, 0),
        }
        frame.device.cmd_end_rendering(frame.commands);
    }
    Ok(targets)
}

fn bind_pipeline(
    frame: &Frame,
    program: &Program,
    layout: vk::PipelineLayout,
    draw: &Draw,
    area: vk::Rect2D,
) -> Result<()> {
    let stages = program.shaders.iter().map(|shader| frame.stage(shader));
    let stages = stages.collect::<Result<Vec<_>>>()?;
    let attributes = (0..).zip(&draw.attributes).map(attribute).collect::<Result<Vec<_>>>()?;
    let streams = [vk::VertexInputBindingDescription::default().stride(draw.vertex_stride)];
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&streams)
        .vertex_attribute_descriptions(&attributes);
    let (topology, points) = match draw.topology {
        Topology::Triangles | Topology::Meshes(_) => (vk::PrimitiveTopology::TRIANGLE_LIST, 0),
        Topology::Points => (vk::PrimitiveTopology::POINT_LIST, 0),
        Topology::Patches(points) => (vk::PrimitiveTopology::PATCH_LIST, points),
    };
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
    let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(points);

    let (width, height) = (area.extent.width as f32, area.extent.height as f32);
    let flipped = vk::Viewport::default().y(height).width(width).height(-height).max_depth(1.0);
    let (viewports, scissors) = ([flipped], [area]);
    let viewport = vk::PipelineViewportStateCreateInfo::default();
    let viewport = viewport.viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::LESS);
    let targets = draw.target.size[2] as usize;
    let write = vk::PipelineColorBlendAttachmentState::default();
    let writes = vec![write.color_write_mask(vk::ColorComponentFlags::RGBA); targets];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
    let formats = vec![format::vulkan(draw.target.format, false)?; targets];
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(vk::Format::D32_SFLOAT);

    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .tessellation_state(&patches)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .push_next(&mut rendering);
    let cache = vk::PipelineCache::null();
    let made = unsafe { frame.device.create_graphics_pipelines(cache, &[info], None) };
    frame.bind_pipeline(vk::PipelineBindPoint::GRAPHICS, made).map(drop)
}

fn attribute(
    (location, attribute): (u32, &Attribute),
) -> Result<vk::VertexInputAttributeDescription> {
    let format = format::vulkan(attribute.format, false)?;
    Ok(vk::VertexInputAttributeDescription {
        location,
        binding: 0,
        format,
        offset: attribute.offset,
    })
}
