//! What `ID3D12ShaderReflection` and `ID3D12LibraryReflection` say of a container, a fact to a line.
//!
//! Each line starts with its kind: `shader`, `signature`, `binding`, `buffer`, `member` or `used`.
//! In a library the function's name comes next.

use anyhow::Result;

use crate::com::{Guid, Object, Text, call, check, written};

const CONTAINER_CLASS: Guid =
    Guid(0xb9f54489, 0x55b8, 0x400c, [0xba, 0x3a, 0x16, 0x75, 0xe4, 0x72, 0x8b, 0x91]);
const CONTAINER: Guid =
    Guid(0xd2c21b26, 0x8350, 0x4bdc, [0x97, 0x6a, 0x33, 0x1c, 0xe6, 0xf4, 0xc5, 0x4c]);
const SHADER: Guid =
    Guid(0x5a58797d, 0xa72c, 0x478d, [0x8b, 0xa2, 0xef, 0xc6, 0xb0, 0xef, 0xe8, 0x8e]);
const LIBRARY: Guid =
    Guid(0x8e349d19, 0x54db, 0x4a56, [0x9d, 0xc9, 0x11, 0x9d, 0x87, 0xbd, 0xb8, 0x04]);
const VARIABLE_IS_USED: u32 = 2;

/// The places of the methods in their interfaces.
mod slot {
    pub const LOAD: usize = 3;
    pub const FIND_PART: usize = 7;
    pub const REFLECT_PART: usize = 8;
    /// Of a shader or a library. The parts of those are no `IUnknown`.
    pub const DESCRIBE: usize = 3;
    pub const DESCRIBE_PART: usize = 0;
    /// A function's buffer, a buffer's variable, a variable's type, or a type's member.
    pub const CHILD: usize = 1;
    pub const MEMBER_NAME: usize = 3;
    pub const FUNCTION_BINDING: usize = 3;
    pub const FUNCTION: usize = 4;
    pub const BUFFER: usize = 4;
    pub const BINDING: usize = 6;
    pub const SIGNATURES: [(usize, &str); 3] = [(7, "input"), (8, "output"), (9, "patch")];
    pub const THREADS: usize = 20;
    pub const REQUIREMENTS: usize = 21;
}

#[repr(C)]
struct Shader {
    version: u32,
    _creator: Text,
    _flags: u32,
    buffers: u32,
    bindings: u32,
    inputs: u32,
    outputs: u32,
    _counts: [u32; 19],
    geometry: [u32; 3],
    patch_constants: u32,
    tessellation: [u32; 5],
    _more_counts: [u32; 3],
}

#[repr(C)]
struct Library {
    _creator: Text,
    _flags: u32,
    functions: u32,
}

#[repr(C)]
struct Function {
    version: u32,
    _creator: Text,
    _flags: u32,
    buffers: u32,
    bindings: u32,
    _counts: [u32; 22],
    _requirements: u64,
    name: Text,
    _parameters: [u32; 4],
}

#[repr(C)]
struct Element {
    name: Text,
    /// The index, the register, the system value and the component type.
    place: [u32; 4],
    mask: u8,
    _used_mask: u8,
    stream: u32,
    precision: u32,
}

#[repr(C)]
struct Binding {
    name: Text,
    /// The kind, the register, the count, flags, the texel type, the dimension, the samples or the
    /// stride, and the space.
    numbers: [u32; 8],
    _id: u32,
}

#[repr(C)]
struct Buffer {
    name: Text,
    kind: u32,
    variables: u32,
    size: u32,
    _flags: u32,
}

#[repr(C)]
struct Variable {
    name: Text,
    offset: u32,
    size: u32,
    flags: u32,
    _default: usize,
    _slots: [u32; 4],
}

#[repr(C)]
struct Type {
    /// The class, the scalar, rows, columns and elements.
    shape: [u32; 5],
    members: u32,
    offset: u32,
    name: Text,
}

pub fn describe(container: &[u8]) -> Result<Vec<String>> {
    let (reader, blob) = (Object::create(&CONTAINER_CLASS, &CONTAINER)?, Object::blob(container)?);
    let mut facts = Vec::new();
    // SAFETY: here and below, the slots and the structs are those of Direct3D's interfaces.
    unsafe {
        check(call!(reader, slot::LOAD, (blob => Object) -> i32))?;
        let part: u32 = reader.get_at(slot::FIND_PART, u32::from_le_bytes(*b"DXIL"))?;
        let reflect = |interface| {
            written(|found| {
                call!(reader, slot::REFLECT_PART,
                    (part => u32, interface => &Guid, found => &mut Object) -> i32)
            })
        };
        match reflect(&SHADER) {
            Ok(found) => shader(found, &mut facts)?,
            Err(_) => library(reflect(&LIBRARY)?, &mut facts)?,
        }
    }
    Ok(facts)
}

unsafe fn shader(shader: Object, facts: &mut Vec<String>) -> Result<()> {
    unsafe {
        let it: Shader = shader.get(slot::DESCRIBE)?;
        let (mut x, mut y, mut z) = (0, 0, 0);
        call!(shader, slot::THREADS,
            (&mut x => &mut u32, &mut y => &mut u32, &mut z => &mut u32) -> u32);
        facts.extend([
            format!("shader version {:#x}", it.version),
            format!("shader threads {x} {y} {z}"),
            format!("shader primitives {:?} {:?}", it.geometry, it.tessellation),
            format!("shader requires {:#x}", call!(shader, slot::REQUIREMENTS, () -> u64)),
        ]);
        let counts = [it.inputs, it.outputs, it.patch_constants];
        for ((slot, side), count) in slot::SIGNATURES.into_iter().zip(counts) {
            for index in 0..count {
                let Element { name, place, mask, stream, precision, .. } =
                    shader.get_at(slot, index)?;
                facts
                    .push(format!("signature {side} {name} {place:?} {mask} {stream} {precision}"));
            }
        }
        for index in 0..it.bindings {
            facts.push(binding("", shader.get_at(slot::BINDING, index)?));
        }
        (0..it.buffers).try_for_each(|index| buffer("", shader.item(slot::BUFFER, index), facts))
    }
}

unsafe fn library(library: Object, facts: &mut Vec<String>) -> Result<()> {
    unsafe {
        for index in 0..library.get::<Library>(slot::DESCRIBE)?.functions {
            let function: Object = library.item(slot::FUNCTION, index);
            let it: Function = function.get(slot::DESCRIBE_PART)?;
            let prefix = format!("{} ", it.name).replace('\u{1}', "");
            facts.push(format!("shader {prefix}version {:#x}", it.version));
            for index in 0..it.bindings {
                facts.push(binding(&prefix, function.get_at(slot::FUNCTION_BINDING, index)?));
            }
            for index in 0..it.buffers {
                buffer(&prefix, function.item(slot::CHILD, index), facts)?;
            }
        }
    }
    Ok(())
}

fn binding(prefix: &str, Binding { name, numbers, .. }: Binding) -> String {
    format!("binding {prefix}{name} {numbers:?}")
}

unsafe fn buffer(prefix: &str, buffer: Object, facts: &mut Vec<String>) -> Result<()> {
    unsafe {
        let Buffer { name: owner, kind, variables, size, .. } = buffer.get(slot::DESCRIBE_PART)?;
        facts.push(format!("buffer {prefix}{owner} kind {kind} size {size}"));
        for index in 0..variables {
            let variable: Object = buffer.item(slot::CHILD, index);
            let Variable { name, offset, size, flags, .. } = variable.get(slot::DESCRIBE_PART)?;
            let path = format!("{prefix}{owner}/{name}");
            facts.push(format!("member {path} at {offset} size {size}"));
            facts.extend((flags & VARIABLE_IS_USED != 0).then(|| format!("used {path}")));
            members(&path, call!(variable, slot::CHILD, () -> Object), facts)?;
        }
    }
    Ok(())
}

unsafe fn members(path: &str, ty: Object, facts: &mut Vec<String>) -> Result<()> {
    unsafe {
        let Type { shape, members: count, offset, name } = ty.get(slot::DESCRIBE_PART)?;
        facts.push(format!("member {path} is {name} {shape:?} at {offset}"));
        (0..count).try_for_each(|index| {
            let name: Text = ty.item(slot::MEMBER_NAME, index);
            members(&format!("{path}.{name}"), ty.item(slot::CHILD, index), facts)
        })
    }
}
