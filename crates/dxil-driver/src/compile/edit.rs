//! What flags do to a finished container: parts added, checked, left out, or cut out as products.

use dxil_container::read::Container;
use dxil_container::{Part, PartName, Signing, pdb, write};
use dxil_reflect::validate;

use crate::{Files, Form, ParsedFlags};

/// A container with every part, and its PDB if one was made. The flags say what goes where.
pub struct Whole {
    pub container: Vec<u8>,
    pub pdb: Option<Vec<u8>>,
    /// Its digest says only whether it may be signed. Debug info is large, and so is digested once.
    pub is_unfinished: bool,
}

/// The changes that flags ask for, beside leaving parts out. Each string is a path.
#[derive(Default, PartialEq)]
pub struct Edits {
    pub root_signature: Option<String>,
    pub verified_root_signature: Option<String>,
    pub private_data: Option<String>,
    pub has_private_pdb: bool,
    /// `-Zsb` names a PDB even where none is made.
    pub names_pdb: bool,
}

impl Whole {
    /// An error is a message for the user.
    pub fn edit(&mut self, parsed: &ParsedFlags, files: &Files) -> Result<(), String> {
        let (edits, mut added) = (&parsed.edits, Vec::new());
        let container = Container::parse(&self.container).map_err(|it| it.to_string())?;
        let by_hash = || {
            let is_wanted = edits.names_pdb && container.part(PartName::DEBUG_NAME).is_none();
            Some(format!("{}.pdb", container.hash().ok()?.filter(|_| is_wanted)?.hex()))
        };
        // As in DXC, a container may name a PDB though none is made.
        added.extend(parsed.debug_name.clone().or_else(by_hash).as_deref().map(write::debug_name));
        if let Some(path) = &edits.verified_root_signature {
            root_signature_for(&container, path, files)?;
        }
        if let Some(path) = &edits.root_signature {
            added.push(root_signature_for(&container, path, files)?);
        }
        let private = match &edits.private_data {
            Some(path) => Some(read(path, files)?),
            None => self.pdb.clone().filter(|_| edits.has_private_pdb),
        };
        added.extend(private.map(|data| Part { name: PartName::PRIVATE, data }));
        if !added.is_empty() {
            self.container = self.edited(&container, |_| true, added);
            self.is_unfinished = false;
        }
        Ok(())
    }

    fn edited(
        &self,
        container: &Container<'_>,
        is_kept: impl Fn(PartName) -> bool,
        added: Vec<Part>,
    ) -> Vec<u8> {
        match self.is_unfinished && container.digest() != [0; 16] {
            true => container.edited_as(Signing::Signed, is_kept, added),
            false => container.edited(is_kept, added),
        }
    }

    /// An error names what the shader lacks.
    pub fn cut(&self, form: Form, stripped: &[PartName]) -> Result<Vec<u8>, &'static str> {
        let container = Container::parse(&self.container).expect("it was edited, and so parsed");
        let only = |names: &[PartName]| {
            container
                .part(names[0])
                .map(|_| self.edited(&container, |it| names.contains(&it), Vec::new()))
        };
        let data = |name| container.part(name).map(<[u8]>::to_vec);
        match form {
            Form::RootSignature => only(&[PartName::ROOT_SIGNATURE]).ok_or("root signature"),
            // Without the first, the program says all there is to reflect.
            Form::Reflection => [PartName::REFLECTION, PartName::PROGRAM]
                .into_iter()
                .find_map(|name| only(&[name, PartName::RUNTIME_DATA]))
                .ok_or("reflection"),
            Form::Hash => data(PartName::HASH).ok_or("hash"),
            Form::PrivateData => data(PartName::PRIVATE).ok_or("private data"),
            Form::DebugData => {
                self.pdb.clone().or_else(|| embedded_pdb(&container)).ok_or("debug data")
            }
            _ if self.is_unfinished
                || container.parts().iter().any(|it| stripped.contains(&it.0)) =>
            {
                Ok(self.edited(&container, |name| !stripped.contains(&name), Vec::new()))
            }
            _ => Ok(self.container.clone()),
        }
    }
}

/// For a container that was compiled earlier.
fn embedded_pdb(container: &Container<'_>) -> Option<Vec<u8>> {
    if let Some(private) = container.part(PartName::PRIVATE).filter(|it| pdb::is_pdb(it)) {
        return Some(private.to_vec());
    }
    container.part(PartName::DEBUG_PROGRAM)?;
    let names = [PartName::DEBUG_PROGRAM, PartName::DEBUG_NAME, PartName::HASH];
    Some(pdb::write(&container.copy_parts(|it| names.contains(&it)), container.hash().ok()??))
}

pub fn read(path: &str, files: &Files) -> Result<Vec<u8>, String> {
    let content = files.read_shared(path.into());
    Ok(content.map_err(|error| format!("cannot read {path}: {error}"))?.bytes.clone())
}

/// The root signature of the container at `path`, if it serves `shader`.
fn root_signature_for(shader: &Container<'_>, path: &str, files: &Files) -> Result<Part, String> {
    let bytes = read(path, files)?;
    let holder = Container::parse(&bytes).map_err(|error| format!("{path}: {error}"))?;
    let part = holder.copy_parts(|name| name == PartName::ROOT_SIGNATURE).pop();
    let part = part.ok_or_else(|| format!("{path} holds no root signature"))?;
    let joined = shader.edited(|_| true, vec![part]);
    let joined = Container::parse(&joined).expect("it was just assembled");
    validate::check_root_signature(&joined).map_err(|error| {
        format!("the root signature in {path} does not suit the shader: {error}")
    })?;
    // Bytes that our reader passes over must not be signed.
    let signature = joined.root_signature().ok().flatten().expect("it was just checked");
    Ok(write::root_signature(&signature))
}
