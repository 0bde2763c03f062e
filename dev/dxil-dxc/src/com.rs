//! Calls into the interfaces of DXC's library that hassle-rs doesn't wrap.
//!
//! A method is known by its place in its interface's table. Nothing is released: the programs are
//! short-lived.

use std::ffi::{CStr, c_char, c_void};

use anyhow::{Result, ensure};

use crate::library;

#[repr(C)]
pub struct Guid(pub u32, pub u16, pub u16, pub [u8; 8]);

/// An interface pointer.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Object(*mut c_void);

/// A string that the library owns.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text(*const c_char);

const LIBRARY_CLASS: Guid =
    Guid(0x6245d6af, 0x66e0, 0x48fd, [0x80, 0xb4, 0x4d, 0x27, 0x17, 0x96, 0x74, 0x8c]);
const LIBRARY: Guid =
    Guid(0xe5204dc7, 0xd18c, 0x4c3c, [0xbd, 0xfb, 0x85, 0x16, 0x73, 0x98, 0x0f, 0xe7]);
const CREATE_BLOB_ON_HEAP_COPY: usize = 7;
const BLOB_POINTER: usize = 3;
const BLOB_SIZE: usize = 4;

/// `call!(object, slot, (argument => Type, ...) -> Result)`, in an `unsafe` block.
macro_rules! call {
    ($object:expr, $slot:expr, ($($arg:expr => $ty:ty),*) -> $result:ty) => {
        $object.method::<unsafe extern "system" fn($crate::com::Object, $($ty),*) -> $result>($slot)(
            $object, $($arg),*
        )
    };
}
pub(crate) use call;

impl Object {
    pub fn create(class: &Guid, interface: &Guid) -> Result<Object> {
        type Create = unsafe extern "system" fn(&Guid, &Guid, &mut Object) -> i32;
        // SAFETY: this is the function's type, and the library is never unloaded.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(library("dxcompiler")?)?));
            let create = library.get::<Create>(b"DxcCreateInstance\0")?;
            written(|object| create(class, interface, object))
        }
    }

    pub fn blob(bytes: &[u8]) -> Result<Object> {
        let library = Object::create(&LIBRARY_CLASS, &LIBRARY)?;
        let len = u32::try_from(bytes.len())?;
        // SAFETY: the method has this type, and copies the bytes.
        unsafe {
            written(|blob| {
                call!(library, CREATE_BLOB_ON_HEAP_COPY,
                    (bytes.as_ptr() => *const u8, len => u32, 0 => u32, blob => &mut Object) -> i32)
            })
        }
    }

    /// # Safety
    /// `F` is the type of the method in `slot`.
    pub unsafe fn method<F: Copy>(self, slot: usize) -> F {
        unsafe { *(*self.0.cast::<*const F>()).add(slot) }
    }

    /// # Safety
    /// The method in `slot` takes a pointer to a `T`, for which zeros are a value.
    pub unsafe fn get<T>(self, slot: usize) -> Result<T> {
        unsafe { written(|value| call!(self, slot, (value => &mut T) -> i32)) }
    }

    /// # Safety
    /// As for [`Object::get`], with an index before the pointer.
    pub unsafe fn get_at<T>(self, slot: usize, index: u32) -> Result<T> {
        unsafe { written(|value| call!(self, slot, (index => u32, value => &mut T) -> i32)) }
    }

    /// # Safety
    /// The method in `slot` takes an index and returns a `T`.
    pub unsafe fn item<T>(self, slot: usize, index: u32) -> T {
        unsafe { call!(self, slot, (index => u32) -> T) }
    }

    /// # Safety
    /// It is a blob, or null.
    pub unsafe fn bytes(self) -> &'static [u8] {
        if self.0.is_null() {
            return &[];
        }
        unsafe {
            let start = call!(self, BLOB_POINTER, () -> *const u8);
            std::slice::from_raw_parts(start, call!(self, BLOB_SIZE, () -> usize))
        }
    }
}

/// What a method writes through its last argument.
///
/// # Safety
/// Zeros are a value of `T`.
pub unsafe fn written<T>(method: impl FnOnce(&mut T) -> i32) -> Result<T> {
    let mut value = unsafe { std::mem::zeroed() };
    check(method(&mut value)).map(|()| value)
}

pub fn check(status: i32) -> Result<()> {
    ensure!(status >= 0, "error: DXC's library fails with {status:#x}");
    Ok(())
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // SAFETY: only the library makes these, and it frees none.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        f.write_str(&text.unwrap_or_default().to_string_lossy())
    }
}
