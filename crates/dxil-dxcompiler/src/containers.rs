//! `IDxcContainerReflection` and `IDxcContainerBuilder`.

use std::sync::Mutex;

use dxil_container::read::{Container, DigestState};
use dxil_container::{Part, PartName, Signing, pdb};
use dxil_reflect::reflection::MODULE_PARTS;
use dxil_reflect::validate::{self, REMOVABLE_PARTS};

use crate::blob::{self, IBlob};
use crate::com::{Class, Code, Com, Guid, Lent, Method, Out, Result, This, guard, guid, table};
use crate::result::{self, IResult};
use crate::{reflection, session};

fn part_name(letters: u32) -> PartName {
    PartName(letters.to_le_bytes())
}

/// The container in a blob, which may have room to spare after it.
pub fn parse(bytes: &[u8]) -> Result<Container<'_>> {
    const SIZE: std::ops::Range<usize> = 24..28;
    let size = bytes.get(SIZE).and_then(|it| it.try_into().ok()).map(u32::from_le_bytes);
    let bytes = size.and_then(|size| bytes.get(..size as usize)).unwrap_or(bytes);
    Container::parse(bytes).map_err(|_| Code::INVALID_ARGUMENT)
}

#[derive(Default)]
pub struct Reader(Mutex<Option<Com<IBlob>>>);

// SAFETY: these are the methods of `IDxcContainerReflection`.
unsafe impl Class for Reader {
    const TABLES: &[(&[Guid], &[Method])] = &[(
        &[guid(0xd2c21b26_8350_4bdc_976a_331ce6f4c54c)],
        table![load, part_count, part_kind, part_content, find_part, part_reflection],
    )];
}

impl Reader {
    fn with<T>(&self, read: impl FnOnce(&Container<'_>, &Com<IBlob>) -> Result<T>) -> Result<T> {
        let blob = self.0.lock().unwrap().clone().ok_or(Code::NOT_VALID_STATE)?;
        read(&parse(blob.bytes())?, &blob)
    }
}

fn part<'a>(container: &Container<'a>, index: u32) -> Result<(PartName, &'a [u8])> {
    container.parts().get(index as usize).copied().ok_or(Code::BOUNDS)
}

extern "system" fn load(this: This<Reader>, blob: Lent<IBlob>) -> Code {
    guard(|| {
        let blob = blob.as_deref().map(|blob| match pdb::unwrap(blob.bytes()) {
            Ok(container) if pdb::is_pdb(blob.bytes()) => blob::copy(&container, None),
            _ => blob.clone(),
        });
        blob.as_ref().map(|blob| parse(blob.bytes())).transpose()?;
        *(*this).0.lock().unwrap() = blob;
        Ok(())
    })
}

extern "system" fn part_count(this: This<Reader>, out: Out<u32>) -> Code {
    guard(|| this.with(|container, _| out.set(container.parts().len() as u32)))
}

extern "system" fn part_kind(this: This<Reader>, index: u32, out: Out<u32>) -> Code {
    guard(|| this.with(|container, _| out.set(u32::from_le_bytes(part(container, index)?.0.0))))
}

extern "system" fn part_content(
    this: This<Reader>,
    index: u32,
    out: Out<Option<Com<IBlob>>>,
) -> Code {
    out.answer(|| {
        this.with(|container, owner| {
            // SAFETY: the bytes are the owner's.
            Ok(unsafe {
                blob::view(part(container, index)?.1, None, Some(Box::new(owner.clone())))
            })
        })
    })
}

extern "system" fn find_part(this: This<Reader>, name: u32, out: Out<u32>) -> Code {
    guard(|| {
        out.set(0)?;
        let found =
            this.with(|it, _| Ok(it.parts().iter().position(|it| it.0 == part_name(name))))?;
        out.set(found.ok_or(Code::NOT_FOUND)? as u32)
    })
}

extern "system" fn part_reflection(
    this: This<Reader>,
    index: u32,
    interface: &Guid,
    out: Out<Option<Com>>,
) -> Code {
    out.answer(|| {
        this.with(|container, _| {
            let (asked, _) = part(container, index)?;
            if !MODULE_PARTS.contains(&asked) {
                return Err(Code::NOT_IMPLEMENTED);
            }
            let read = [asked, PartName::REFLECTION, PartName::RUNTIME_DATA];
            let parts = container.copy_parts(|name| read.contains(&name));
            reflection::create(&dxil_container::assemble(&parts, Signing::Unsigned), interface)
        })
    })
}

#[derive(Default)]
pub struct Builder(Mutex<Draft>);

#[derive(Default)]
struct Draft {
    parts: Vec<Part>,
    /// Of the container that was loaded.
    digest: Option<DigestState>,
    /// The parts that the validator would have to see.
    added: Vec<PartName>,
}

// SAFETY: these are the methods of `IDxcContainerBuilder`.
unsafe impl Class for Builder {
    const TABLES: &[(&[Guid], &[Method])] = &[(
        &[guid(0x334b1f50_2292_4b35_99a1_25588d8c17fe)],
        table![load_draft, add_part, remove_part, serialize],
    )];
}

impl Builder {
    fn edit(&self, edit: impl FnOnce(&mut Draft) -> Result<()>) -> Code {
        guard(|| edit(&mut self.0.lock().unwrap()))
    }
}

fn removable(letters: u32) -> Result<PartName> {
    Some(part_name(letters)).filter(|it| REMOVABLE_PARTS.contains(it)).ok_or(Code::INVALID_ARGUMENT)
}

extern "system" fn load_draft(this: This<Builder>, blob: Lent<IBlob>) -> Code {
    this.edit(|draft| {
        let blob =
            blob.as_ref().filter(|_| draft.digest.is_none()).ok_or(Code::INVALID_ARGUMENT)?;
        let container = parse(blob.bytes())?;
        draft.parts.extend(container.copy_parts(|_| true));
        draft.digest = Some(container.digest_state());
        Ok(())
    })
}

extern "system" fn add_part(this: This<Builder>, name: u32, blob: Lent<IBlob>) -> Code {
    this.edit(|draft| {
        let data = blob.as_ref().map(|it| it.bytes()).filter(|it| !it.starts_with(b"DXBC"));
        let (data, name) = (data.ok_or(Code::INVALID_ARGUMENT)?.to_vec(), removable(name)?);
        if draft.parts.iter().any(|it| it.name == name) {
            return Err(Code::DUPLICATE_PART);
        }
        draft.parts.push(Part { name, data });
        draft.added.push(name);
        Ok(())
    })
}

extern "system" fn remove_part(this: This<Builder>, name: u32) -> Code {
    this.edit(|draft| {
        let name = removable(name)?;
        draft
            .parts
            .remove(draft.parts.iter().position(|it| it.name == name).ok_or(Code::MISSING_PART)?);
        draft.added.retain(|it| *it != name);
        Ok(())
    })
}

extern "system" fn serialize(this: This<Builder>, out: Out<Option<Com<IResult>>>) -> Code {
    out.answer(|| {
        let draft = &*(*this).0.lock().unwrap();
        let built =
            session::on_own_thread(|| draft.build(), || {}).map_err(|_| Code::UNEXPECTED)?;
        Ok(match built {
            Ok(container) => result::of_container(Code::OK, Some(blob::copy(&container, None)), ""),
            Err(error) => result::of_container(
                Code::INCORRECT_ROOT_SIGNATURE,
                None,
                &format!("error: {error}\n"),
            ),
        })
    })
}

impl Draft {
    /// It is signed if the loaded one was.
    fn build(&self) -> dxil_reflect::Result<Vec<u8>> {
        let signing = if self.digest == Some(DigestState::Valid) {
            Signing::Signed
        } else {
            Signing::Unsigned
        };
        let bytes = dxil_container::assemble(&self.parts, signing);
        let container = Container::parse(&bytes)?;
        if self.added.contains(&PartName::ROOT_SIGNATURE) {
            validate::check_root_signature(&container)?;
        }
        if self.added.contains(&PartName::DEBUG_PROGRAM) && signing == Signing::Signed {
            validate::check_whole(&container)?;
        }
        Ok(bytes)
    }
}
