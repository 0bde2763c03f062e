//! What a library's metadata says of an entry.

use dxil_container::read::Container;
use dxil_container::{Part, PartName, Signing};
use dxil_ir::interface::{properties, root_signature};
use dxil_ir::{ConstKind, Md, MdNode};
use dxil_reflect::metadata::EntryRecord;
use dxil_spec::Entry;

use crate::{Result, error};

fn malformed(record: &EntryRecord) -> dxil_ir::Diagnostic {
    error(format!("the description of `{}` is malformed", crate::unmangled(&record.name)))
}

pub fn entry(record: &EntryRecord) -> Result<Entry> {
    let mut signatures = record.signatures().map_err(error)?;
    for list in [&mut signatures.inputs, &mut signatures.outputs, &mut signatures.patch_constants] {
        if list.iter().any(|it| it.columns == 0 || it.indices.is_empty()) {
            return Err(malformed(record));
        }
        list.iter_mut().for_each(|it| (it.location, it.usage_mask, it.dynamic_mask) = (None, 0, 0));
    }
    let properties = properties::read(&record.properties).ok_or_else(|| malformed(record))?;
    Ok(Entry {
        name: record.function.as_deref().unwrap_or_default().into(),
        properties,
        signatures,
    })
}

/// DXC's later releases keep it, as bytes.
pub fn root_signature(record: &EntryRecord) -> Result<Option<MdNode>> {
    let Some(node) = record.properties.node(properties::ROOT_SIGNATURE) else { return Ok(None) };
    let bytes = node.constant(0).and_then(|it| match &it.kind {
        ConstKind::Bytes(bytes) => Some(bytes.to_vec()),
        _ => None,
    });
    let data = bytes.filter(|it| it.len().is_multiple_of(4)).ok_or_else(|| malformed(record))?;
    let bytes = dxil_container::assemble(
        &[Part { name: PartName::ROOT_SIGNATURE, data }],
        Signing::Unsigned,
    );
    let signature = Container::parse(&bytes).and_then(|it| it.root_signature()).map_err(error)?;
    Ok(signature.map(|it| root_signature::write(&it, Md::Null)))
}
