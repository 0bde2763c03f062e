//! The parts that debug info adds to a container, and the PDB.

use dxil_container::read::Container;
use dxil_container::write::{self, ShaderHash};
use dxil_container::{PartName, pdb, source_info};
use dxil_spec::{ShaderModel, Target};

use crate::{DebugInfo, Pdb};

/// The container and the PDB. `bitcode` is of the program with its debug info, unless the PDB is slim.
pub(crate) fn add(
    container: &[u8],
    bitcode: Option<Vec<u8>>,
    sources: &[(&str, &str)],
    wanted: &DebugInfo,
) -> (Vec<u8>, Option<Vec<u8>>) {
    let parsed = Container::parse(container).expect("the queries write whole containers");
    let program = parsed.program(PartName::PROGRAM).ok().flatten();
    let program = program.expect("the caller has seen to it");
    let (major, minor) = program.shader_model;
    let model = ShaderModel::new(major, minor).expect("this build wrote it");

    let hash = match &bitcode {
        _ if !wanted.hashes_source => parsed.hash().ok().flatten().expect("every program has one"),
        Some(bitcode) => ShaderHash::of(bitcode, true),
        None => {
            let origin = format!("{sources:?} {:?}", wanted.arguments);
            ShaderHash::of(&[program.bitcode, origin.as_bytes()].concat(), true)
        }
    };
    let name = wanted.name.clone().unwrap_or_else(|| format!("{}.pdb", hash.hex()));
    let mut parts = vec![write::debug_name(&name), write::hash(hash)];
    let target = Target { stage: program.stage, model };
    parts.extend(bitcode.map(|bitcode| write::debug_program(target, &bitcode)));

    let pdb = wanted.pdb.map(|kind| {
        let mut own = parsed.copy_parts(|name| name == PartName::REFLECTION);
        own.push(write::compiler_version());
        if kind != Pdb::SourceInModule {
            own.extend(source_info::write(
                sources,
                &source_info::pair_arguments(&wanted.arguments),
            ));
        }
        pdb::write(own.iter().chain(&parts), hash)
    });
    parts.extend(parsed.copy_parts(|name| name != PartName::HASH));
    let parts = Vec::from_iter(&parts);
    let digest = match parsed.digest().try_into() {
        Ok(old) if wanted.is_unfinished || old == [0; 16] => old,
        _ => dxil_container::digest(&parts),
    };
    (dxil_container::join(&parts, digest), pdb)
}
