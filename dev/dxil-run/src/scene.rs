//! Acceleration structures.

use anyhow::Result;
use ash::vk;

use crate::gpu::Frame;
use crate::job::{Geometry, Instance, Scene, Shape};
use crate::resources::Buffer;

/// Records the builds of a scene's structures, and gives the top one.
pub fn build(frame: &Frame, scene: &Scene) -> Result<vk::AccelerationStructureKHR> {
    let mut addresses = Vec::new();
    for geometries in &scene.meshes {
        let parts = geometries.iter().map(|it| geometry(frame, it)).collect::<Result<Vec<_>>>()?;
        let mesh = structure(frame, vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, &parts)?;
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default();
        let info = info.acceleration_structure(mesh);
        addresses
            .push(unsafe { frame.gpu.scenes.get_acceleration_structure_device_address(&info) });
    }
    let record = |it: &Instance| {
        let packed = [it.id | it.mask << 24, it.hit_group | it.flags << 24];
        let words = it.transform.map(f32::to_bits).into_iter().chain(packed);
        words.flat_map(u32::to_le_bytes).chain(addresses[it.mesh as usize].to_le_bytes())
    };
    let records: Vec<u8> = scene.instances.iter().flat_map(record).collect();
    let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default();
    let instances = instances.data(upload(frame, &records)?);
    let top = vk::AccelerationStructureGeometryKHR::default()
        .geometry_type(vk::GeometryTypeKHR::INSTANCES)
        .geometry(vk::AccelerationStructureGeometryDataKHR { instances });
    let parts = [(top, scene.instances.len() as u32)];
    structure(frame, vk::AccelerationStructureTypeKHR::TOP_LEVEL, &parts)
}

/// A description, and how many primitives it has.
type Part = (vk::AccelerationStructureGeometryKHR<'static>, u32);

fn geometry(frame: &Frame, geometry: &Geometry) -> Result<Part> {
    let bytes: Vec<u8> = geometry.numbers.iter().flat_map(|it| it.to_le_bytes()).collect();
    let (data, numbers) = (upload(frame, &bytes)?, geometry.numbers.len() as u32);
    let (ty, data, count) = match geometry.shape {
        Shape::Triangles => {
            let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                .vertex_format(vk::Format::R32G32B32_SFLOAT)
                .vertex_data(data)
                .vertex_stride(12)
                .max_vertex(numbers / 3 - 1)
                .index_type(vk::IndexType::NONE_KHR);
            let data = vk::AccelerationStructureGeometryDataKHR { triangles };
            (vk::GeometryTypeKHR::TRIANGLES, data, numbers / 9)
        }
        Shape::Boxes => {
            let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default();
            let aabbs = aabbs.data(data).stride(24);
            (
                vk::GeometryTypeKHR::AABBS,
                vk::AccelerationStructureGeometryDataKHR { aabbs },
                numbers / 6,
            )
        }
    };
    let flags = if geometry.is_opaque { vk::GeometryFlagsKHR::OPAQUE } else { Default::default() };
    let part = vk::AccelerationStructureGeometryKHR::default();
    Ok((part.geometry_type(ty).geometry(data).flags(flags), count))
}

fn upload(frame: &Frame, bytes: &[u8]) -> Result<vk::DeviceOrHostAddressConstKHR> {
    Ok(vk::DeviceOrHostAddressConstKHR {
        device_address: Buffer::new(frame, bytes)?.address(frame),
    })
}

fn structure(
    frame: &Frame,
    ty: vk::AccelerationStructureTypeKHR,
    parts: &[Part],
) -> Result<vk::AccelerationStructureKHR> {
    let (geometries, counts): (Vec<_>, Vec<_>) = parts.iter().copied().unzip();
    let info = vk::AccelerationStructureBuildGeometryInfoKHR::default();
    let info = info.ty(ty).geometries(&geometries);
    let range =
        |&count| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
    let ranges: Vec<_> = counts.iter().map(range).collect();
    let (scenes, mut sizes) = (&frame.gpu.scenes, Default::default());
    let by_device = vk::AccelerationStructureBuildTypeKHR::DEVICE;
    unsafe {
        scenes.get_acceleration_structure_build_sizes(by_device, &info, &counts, &mut sizes);
        let size = sizes.acceleration_structure_size;
        let storage = Buffer::new(frame, &vec![0; size as usize])?;
        let scratch = Buffer::new(frame, &vec![0; sizes.build_scratch_size as usize])?;
        let place = vk::AccelerationStructureCreateInfoKHR::default().buffer(storage.handle);
        let made = scenes.create_acceleration_structure(&place.size(size).ty(ty), None)?;
        let owner = scenes.clone();
        frame.defer(move |_| owner.destroy_acceleration_structure(made, None));
        let scratch = vk::DeviceOrHostAddressKHR { device_address: scratch.address(frame) };
        let info = info.dst_acceleration_structure(made).scratch_data(scratch);
        scenes.cmd_build_acceleration_structures(frame.commands, &[info], &[&ranges]);
        frame.barrier(&[]);
        Ok(made)
    }
}
