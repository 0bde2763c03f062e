//! Our parts against DXC's, byte for byte, and the readers against both.

mod digest;
mod libraries;
mod packing;
mod reading;
mod shaders;

use dxil_container::Part;
use dxil_container::read::Container;
use dxil_spec::{Binding, Contents, Resource, ResourceClass, ResourceKind, ResourceType};

#[track_caller]
fn assert_same_part(dxc_output: &[u8], ours: &Part) {
    let theirs = Container::parse(dxc_output).unwrap().part(ours.name);
    assert_eq!(theirs, Some(&ours.data[..]), "{} differs from DXC's", ours.name);
}

/// Parts don't record a resource's contents.
fn resource(
    name: &str,
    class: ResourceClass,
    kind: ResourceKind,
    id: u32,
    at: [u32; 3],
) -> Resource {
    let [space, lower, size] = at;
    Resource {
        name: name.into(),
        id,
        binding: Binding { space, lower, size },
        ty: ResourceType::new(class, kind, Contents::Opaque),
        used_by_atomic64: false,
    }
}
