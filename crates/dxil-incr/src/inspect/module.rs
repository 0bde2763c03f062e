//! What only a program's metadata says: its compiler, validator version, flags and resources.

use dxil_bitcode::read_module_without_bodies;
use dxil_container::{PartName, read::Container};
use dxil_reflect::{members, metadata::Metadata};
use dxil_spec::reflection::{Member, MemberType, Shape};
use dxil_spec::{Contents, ElementType, Resource, ResourceClass};
use serde_json::{Value, json};

use super::Error;
use super::parts::count;

/// `null` for a container without a program.
pub(super) fn describe(container: &Container<'_>) -> Result<Value, Error> {
    let read = |name| -> Result<_, Error> {
        let Some(program) = container.program(name)? else { return Ok(None) };
        let module = read_module_without_bodies(program.bitcode)?;
        Ok(Some((Metadata::read(&module).map_err(|it| format!("the {name} part: {it}"))?, module)))
    };
    let Some(program) = read(PartName::PROGRAM)? else { return Ok(Value::Null) };
    // DXC keeps the names of resources in the reflection part alone.
    let reflection = read(PartName::REFLECTION)?;
    let ((metadata, code), (described, module)) =
        (&program, reflection.as_ref().unwrap_or(&program));
    let buffers =
        members::of_constant_buffers(module, described).into_iter().map(|(it, members)| {
            let members = members.map(|it| flatten(&it, "", 0));
            json!({ "name": it.name, "size": size(it), "members": members })
        });
    Ok(json!({
        "compiler": code.nodes("llvm.ident").first().and_then(|it| it.str(0)),
        "validator_version": metadata.validator.to_string(),
        "shader_flags": metadata.flags().iter_names().map(|(name, _)| name).collect::<Value>(),
        "bindings": described.resources.iter().map(|it| binding(&it.resource)).collect::<Value>(),
        "constant_buffers": buffers.collect::<Value>(),
    }))
}

fn binding(resource: &Resource) -> Value {
    let Resource { name, id, binding, ty, .. } = resource;
    json!({
        "name": name,
        "class": ty.class.name(),
        "kind": ty.kind.name(),
        "id": id,
        "register": binding.lower,
        "space": binding.space,
        "count": count(binding.size),
        "element": ty.element_type().map(ElementType::name),
        "stride": if let Contents::Structured { stride, .. } = ty.contents { Some(stride) } else { None },
        "size": size(resource),
        "counter": (ty.class == ResourceClass::Uav).then_some(ty.has_counter),
    })
}

fn size(Resource { ty, .. }: &Resource) -> Option<u32> {
    let Contents::Constants { size } = ty.contents else { return None };
    (ty.class == ResourceClass::Cbv).then_some(size)
}

/// One record for each member at any depth, named by its path and with its offset in the buffer.
/// Of an array of structs, the first element's members are listed.
fn flatten(members: &[Member], path: &str, base: u32) -> Vec<Value> {
    let mut records = Vec::new();
    for Member { name, offset, lengths, ty, bit_fields, .. } in members {
        let (name, offset) = (format!("{path}{name}"), base.saturating_add(*offset));
        let record = |name: &str, ty: &str, row_major: Option<bool>, bits: Option<(u32, u32)>| {
            json!({
                "name": name, "offset": offset, "type": ty, "array": lengths, "row_major": row_major,
                "first_bit": bits.map(|it| it.0), "bits": bits.map(|it| it.1),
            })
        };
        match *ty {
            _ if !bit_fields.is_empty() => records.extend(bit_fields.iter().map(|it| {
                let bits = Some((it.first_bit, it.width));
                record(&format!("{path}{}", it.name), it.element.name(), None, bits)
            })),
            MemberType::Numeric { element, rows, columns, shape } => {
                let (ty, row_major) = match shape {
                    Shape::Scalar => (element.to_string(), None),
                    Shape::Vector => (format!("{element}x{columns}"), None),
                    _ => (format!("{element}x{rows}x{columns}"), Some(shape == Shape::RowMajor)),
                };
                records.push(record(&name, &ty, row_major, None));
            }
            MemberType::Struct(ref it) => {
                records.push(record(&name, &it.name, None, None));
                let path = format!("{name}{}.", "[0]".repeat(lengths.len()));
                records.extend(flatten(&it.members, &path, offset));
            }
        }
    }
    records
}
