//! An `IStream` that reads a blob.

use std::ffi::c_ulong;
use std::sync::Mutex;

use crate::blob::IBlob;
use crate::com::{self, Class, Code, Com, Guid, Method, Out, This, guard, guid, table};

struct Stream {
    blob: Com<IBlob>,
    position: Mutex<usize>,
}

pub fn create(blob: Com<IBlob>, position: usize) -> Com {
    com::create(Stream { blob, position: position.into() })
}

// SAFETY: the first two are `ISequentialStream`'s. A method may leave its parameters unread, as
// the caller clears them away on every 64-bit system.
#[rustfmt::skip]
unsafe impl Class for Stream {
    const TABLES: &[(&[Guid], &[Method])] = &[(
        &[guid(0x0000000c_0000_0000_c000_000000000046), guid(0x0c733a30_2a1c_11ce_ade5_00aa0044773d)],
        table![read, refuse, seek, refuse, refuse, refuse, refuse, refuse, refuse, describe, duplicate],
    )];
}

extern "system" fn read(
    this: This<Stream>,
    room: *mut u8,
    size: c_ulong,
    count: Out<c_ulong>,
) -> Code {
    let mut position = this.position.lock().unwrap();
    let rest = this.blob.bytes().get(*position..).unwrap_or_default();
    let bytes = &rest[..rest.len().min(size as usize)];
    if room.is_null() {
        return Code::POINTER;
    }
    // SAFETY: the caller has room for `size` bytes.
    unsafe { room.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    *position += bytes.len();
    _ = count.set(bytes.len() as c_ulong);
    if bytes.len() == size as usize { Code::OK } else { Code::FALSE }
}

extern "system" fn seek(this: This<Stream>, distance: i64, origin: u32, out: Out<u64>) -> Code {
    guard(|| {
        let (mut position, size) = (this.position.lock().unwrap(), this.blob.bytes().len());
        let start = *[0, *position, size].get(origin as usize).ok_or(Code::INVALID_ARGUMENT)?;
        let target = start.checked_add_signed(distance as isize).filter(|&it| it <= size);
        *position = target.ok_or(Code::FAILED)?;
        _ = out.set(*position as u64);
        Ok(())
    })
}

/// The start of `STATSTG`: a name, a kind and a size.
#[repr(C)]
struct Statistics(*const (), u32, u64);

extern "system" fn describe(this: This<Stream>, out: Out<Statistics>, _flags: u32) -> Code {
    const STREAM: u32 = 2;
    out.describe(Some(Statistics(std::ptr::null(), STREAM, this.blob.bytes().len() as u64)))
}

extern "system" fn duplicate(this: This<Stream>, out: Out<Option<Com>>) -> Code {
    out.answer(|| Ok(create(this.blob.clone(), *this.position.lock().unwrap())))
}

/// Writing, locking and transactions.
extern "system" fn refuse(_: This<Stream>) -> Code {
    Code::NOT_IMPLEMENTED
}
