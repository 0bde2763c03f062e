//! Strings as they cross the boundary. `wchar_t` has 16 bits on Windows, and 32 elsewhere.

use std::ffi::{CStr, c_char};
use std::ptr::NonNull;

use widestring::{U32Str, WideCStr, WideChar};

#[cfg(unix)]
pub use libc::{free, malloc as allocate};
#[cfg(windows)]
pub use windows_sys::Win32::System::Com::{CoTaskMemAlloc as allocate, CoTaskMemFree as free};

use crate::com::{Code, Result};

pub const UTF8: u32 = 65001;
const UTF16: u32 = 1200;
const UTF32: u32 = 12000;
pub const WIDE: u32 = if cfg!(windows) { UTF16 } else { UTF32 };
/// Bytes that are no text, or text that only a byte order mark describes.
pub const UNKNOWN: u32 = 0;

/// A parameter that is a wide string, or null.
#[repr(transparent)]
pub struct Wide(Option<NonNull<WideChar>>);

/// The same in UTF-8.
#[repr(transparent)]
pub struct Narrow(Option<NonNull<c_char>>);

impl Wide {
    pub fn optional(&self) -> Option<String> {
        // SAFETY: the caller passed a string that a zero ends.
        Some(unsafe { WideCStr::from_ptr_str(self.0?.as_ptr()) }.to_string_lossy())
    }

    pub fn required(&self) -> Result<String> {
        self.optional().ok_or(Code::INVALID_ARGUMENT)
    }
}

impl Narrow {
    pub fn required(&self) -> Result<String> {
        let start = self.0.ok_or(Code::INVALID_ARGUMENT)?;
        // SAFETY: the caller passed a string that a zero ends.
        Ok(unsafe { CStr::from_ptr(start.as_ptr()) }.to_string_lossy().into_owned())
    }
}

/// With a zero at its end.
pub fn widen(text: &str) -> Vec<WideChar> {
    widestring::WideString::from_str(text).into_vec().into_iter().chain([0]).collect()
}

/// The text, without a byte order mark and the zeros at its end.
pub fn decode(bytes: &[u8], code_page: u32) -> Result<String> {
    let text = match code_page {
        UNKNOWN => dxil_db::decode(bytes),
        UTF32 => {
            let units: Vec<_> =
                bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
            U32Str::from_slice(&units).to_string_lossy().into()
        }
        _ => {
            let encoding = code_page.try_into().ok().and_then(codepage::to_encoding);
            encoding.ok_or(Code::INVALID_ARGUMENT)?.decode(bytes).0
        }
    };
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches('\0').to_owned())
}

/// The size of a character, in the code pages that have an interface for strings.
pub fn unit_size(code_page: u32) -> Option<usize> {
    match code_page {
        UTF8 => Some(1),
        WIDE => Some(size_of::<WideChar>()),
        _ => None,
    }
}

pub fn without_byte_order_mark(bytes: &[u8], code_page: u32) -> &[u8] {
    let mark: &[u8] = match code_page {
        UTF8 => b"\xef\xbb\xbf",
        UTF16 => b"\xff\xfe",
        UTF32 => b"\xff\xfe\0\0",
        _ => b"",
    };
    bytes.strip_prefix(mark).unwrap_or(bytes)
}

/// As DXC spells a path for its host: with this system's separator, and `./` before a relative one.
pub fn native_path(path: &str) -> String {
    let path = path.replace('\\', "/");
    let is_anchored =
        matches!(path.as_bytes(), [b'/', ..] | [b'.', b'/', ..] | [_, b':', b'/', ..]);
    format!("{}{path}", if is_anchored { "" } else { "./" })
        .replace('/', std::path::MAIN_SEPARATOR_STR)
}

/// A `BSTR`, which the caller frees with `SysFreeString`.
#[repr(transparent)]
pub struct BasicString(NonNull<WideChar>);

pub fn basic_string(text: &str) -> Result<BasicString> {
    let units = widen(text);
    // SAFETY: the string has that length.
    #[cfg(windows)]
    let string = NonNull::new(
        unsafe {
            windows_sys::Win32::Foundation::SysAllocStringLen(
                units.as_ptr(),
                units.len() as u32 - 1,
            )
        }
        .cast_mut(),
    )
    .ok_or(Code::OUT_OF_MEMORY)?;
    // SAFETY: the string follows its size in bytes.
    #[cfg(not(windows))]
    let string =
        unsafe { hand_over(&[&[size_of_val(&units[1..]) as u32], &units[..]].concat())?.add(1) };
    Ok(BasicString(string))
}

/// A copy that the caller frees with `CoTaskMemFree`, which is `free` outside Windows.
pub fn hand_over<T: Copy>(units: &[T]) -> Result<NonNull<T>> {
    // SAFETY: the memory is new, has this size, and is aligned for any character.
    unsafe {
        let copy = NonNull::new(allocate(size_of_val(units))).ok_or(Code::OUT_OF_MEMORY)?.cast();
        copy.copy_from_nonoverlapping(NonNull::from(units).cast(), units.len());
        Ok(copy)
    }
}
