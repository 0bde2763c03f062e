//! `IDxcUtils`, and `IDxcLibrary`, which it replaced.

use std::ffi::c_void;
use std::ptr::NonNull;

use dxil_container::read::Container;
use dxil_container::{PartName, pdb};

use crate::arguments::{self, Arguments, Define};
use crate::blob::{self, Allocation, Buffer, IBlob, IMalloc};
use crate::com::{self, Array, Class, Code, Com, Guid, Interface, Lent, Method, Out, This};
use crate::com::{guid, table};
use crate::includes::{self, IHandler};
use crate::text::Wide;

enum IUtils {}

impl Interface for IUtils {
    const ID: Guid = guid(0x4605c4cb_2019_492a_ada4_65f20bb7d67f);
}

pub struct Utils;

/// One table serves every interface of a blob.
type OutBlob = Out<Option<Com<IBlob>>>;

// SAFETY: the two interfaces have most methods in common, under other names and in another order.
#[rustfmt::skip]
unsafe impl Class for Utils {
    const TABLES: &[(&[Guid], &[Method])] = &[
        (&[IUtils::ID], table![
            slice, pin, take, copy, load_file, stream, include_handler, as_utf8, as_wide,
            container_part, reflection, build_arguments, debug_contents,
        ]),
        (&[guid(0xe5204dc7_d18c_4c3c_bdfb_851673980fe7)], table![
            set_allocator, slice, load_file, pin, copy, take, include_handler, stream, as_utf8,
            as_wide,
        ]),
    ];
}

/// DXC doesn't implement it either.
extern "system" fn set_allocator(_: This<Utils>, _allocator: *mut c_void) -> Code {
    Code::NOT_IMPLEMENTED
}

extern "system" fn slice(
    _: This<Utils>,
    whole: Lent<IBlob>,
    offset: u32,
    length: u32,
    out: OutBlob,
) -> Code {
    out.answer(|| {
        let whole = whole.as_deref().ok_or(Code::INVALID_ARGUMENT)?;
        if (offset, length) == (0, 0) {
            return Ok(whole.clone());
        }
        let bytes = whole.bytes().get(offset as usize..).and_then(|it| it.get(..length as usize));
        let bytes = bytes.ok_or(Code::INVALID_ARGUMENT)?;
        // SAFETY: they are the owner's.
        Ok(unsafe { blob::view(bytes, None, Some(Box::new(whole.clone()))) })
    })
}

extern "system" fn pin(
    _: This<Utils>,
    data: Array<u8>,
    size: u32,
    page: u32,
    out: OutBlob,
) -> Code {
    // SAFETY: the size is the array's, and the caller keeps that for as long as the blob lives.
    out.answer(|| unsafe { Ok(blob::view(data.items(size as usize)?, Some(page), None)) })
}

extern "system" fn copy(
    _: This<Utils>,
    data: Array<u8>,
    size: u32,
    page: u32,
    out: OutBlob,
) -> Code {
    // SAFETY: the size is the array's.
    out.answer(|| Ok(blob::copy(unsafe { data.items(size as usize) }?, Some(page))))
}

extern "system" fn take(
    _: This<Utils>,
    data: Array<u8>,
    allocator: Lent<IMalloc>,
    size: u32,
    page: u32,
    out: OutBlob,
) -> Code {
    out.answer(|| {
        // SAFETY: the size is the array's, and the caller has given that up.
        unsafe {
            let bytes = data.items(size as usize)?;
            let owner = Allocation::new(data.address(), allocator.as_deref().cloned());
            Ok(blob::view(bytes, Some(page), Some(Box::new(owner))))
        }
    })
}

extern "system" fn load_file(_: This<Utils>, path: Wide, page: Option<&u32>, out: OutBlob) -> Code {
    out.answer(|| includes::load_file(&path.required()?, page.copied()))
}

extern "system" fn include_handler(_: This<Utils>, out: Out<Option<Com<IHandler>>>) -> Code {
    out.answer(|| Ok(includes::from_disk()))
}

extern "system" fn as_utf8(_: This<Utils>, text: Lent<IBlob>, out: OutBlob) -> Code {
    out.answer(|| Ok(blob::utf8(&text.ok_or(Code::INVALID_ARGUMENT)?.text()?)))
}

extern "system" fn as_wide(_: This<Utils>, text: Lent<IBlob>, out: OutBlob) -> Code {
    out.answer(|| Ok(blob::wide(&text.ok_or(Code::INVALID_ARGUMENT)?.text()?)))
}

extern "system" fn container_part(
    _: This<Utils>,
    container: Option<&Buffer>,
    name: u32,
    start: Out<Option<NonNull<u8>>>,
    size: Out<u32>,
) -> Code {
    start.answer(|| {
        let container = Container::parse(container.ok_or(Code::INVALID_ARGUMENT)?.bytes()?);
        let part =
            container.map_err(|_| Code::INVALID_CONTAINER)?.part(PartName(name.to_le_bytes()));
        let part = part.ok_or(Code::MISSING_PART)?;
        size.set(part.len() as u32)?;
        Ok(NonNull::from(part).cast())
    })
}

extern "system" fn build_arguments(
    _: This<Utils>,
    name: Wide,
    entry: Wide,
    profile: Wide,
    words: Array<Wide>,
    word_count: u32,
    defines: Array<Define>,
    define_count: u32,
    out: Out<Option<Com>>,
) -> Code {
    out.answer(|| {
        // SAFETY: the counts are the arrays'.
        let (words, defines) =
            unsafe { (words.items(word_count as usize)?, defines.items(define_count as usize)?) };
        let built = Arguments::default();
        built.list().extend(name.optional());
        built.list().extend(arguments::flags(
            entry.optional(),
            profile.optional(),
            words,
            defines,
        )?);
        Ok(com::create(built))
    })
}

/// The first release's debug files are bare containers, and are taken too.
extern "system" fn debug_contents(
    _: This<Utils>,
    data: Lent<IBlob>,
    hash: OutBlob,
    container: OutBlob,
) -> Code {
    _ = hash.set(None);
    container.answer(|| {
        let data = data.as_deref().ok_or(Code::INVALID_ARGUMENT)?;
        let bytes = pdb::unwrap(data.bytes()).map_err(|_| Code::FAILED)?;
        let parts = Container::parse(&bytes).map_err(|_| Code::FAILED)?;
        // A word of flags comes first.
        let digest = parts.part(PartName::HASH).and_then(|part| part.get(4..));
        hash.set(Some(blob::copy(digest.ok_or(Code::MISSING_PART)?, None)))?;
        Ok(blob::copy(&bytes, None))
    })
}

extern "system" fn stream(_: This<Utils>, blob: Lent<IBlob>, out: Out<Option<Com>>) -> Code {
    out.answer(|| Ok(crate::stream::create(blob.as_deref().ok_or(Code::POINTER)?.clone(), 0)))
}

extern "system" fn reflection(
    _: This<Utils>,
    data: Option<&Buffer>,
    interface: &Guid,
    out: Out<Option<Com>>,
) -> Code {
    out.answer(|| {
        crate::reflection::create(data.ok_or(Code::INVALID_ARGUMENT)?.bytes()?, interface)
    })
}
