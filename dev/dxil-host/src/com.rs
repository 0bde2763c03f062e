//! Objects, blobs and strings.

use std::ffi::{CStr, c_char};
use std::path::Path;
use std::ptr::NonNull;

/// An error is what a call returned, or its messages.
pub type Result<T> = std::result::Result<T, String>;

#[cfg(windows)]
pub type WideChar = u16;
#[cfg(not(windows))]
pub type WideChar = u32;

#[repr(C)]
pub struct Guid(u32, u16, u16, [u8; 8]);

pub const fn guid(digits: u128) -> Guid {
    Guid(
        (digits >> 96) as u32,
        (digits >> 80) as u16,
        (digits >> 64) as u16,
        (digits as u64).to_be_bytes(),
    )
}

/// An interface pointer that is not counted.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Raw(NonNull<*const *const ()>);

/// One that is released when it is dropped.
#[repr(transparent)]
pub struct Object(pub Raw);

/// `call!(object, slot, arguments...)`. Each is an integer or a pointer, and so is the result.
macro_rules! call {
    ($object:expr, $slot:expr $(, $argument:expr)*) => {
        // SAFETY: callers follow the interface's header, and take any unwritten result for zeros.
        unsafe { $object.call($slot, &[$($crate::com::Word::word($argument)),*]) }
    };
}
pub(crate) use call;

/// What is passed in a register.
pub trait Word {
    fn word(self) -> usize;
}

impl Word for u32 {
    fn word(self) -> usize {
        self as usize
    }
}

impl<T> Word for &T {
    fn word(self) -> usize {
        std::ptr::from_ref(self).expose_provenance()
    }
}

impl<T> Word for &mut T {
    fn word(self) -> usize {
        std::ptr::from_mut(self).expose_provenance()
    }
}

impl<T> Word for *const T {
    fn word(self) -> usize {
        self.expose_provenance()
    }
}

impl Word for Raw {
    fn word(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }
}

/// What a method returns.
#[derive(Clone, Copy)]
pub struct Returned(pub usize);

impl Returned {
    pub fn number(self) -> u32 {
        self.0 as u32
    }

    pub fn check(self) -> Result<()> {
        if self.number() >> 31 == 0 { Ok(()) } else { Err(format!("{:#x}", self.number())) }
    }

    pub fn raw(self) -> Option<Raw> {
        NonNull::new(std::ptr::with_exposed_provenance_mut(self.0)).map(Raw)
    }

    /// The string that it points to.
    pub fn text(self) -> Option<String> {
        let start = std::ptr::with_exposed_provenance::<c_char>(self.0);
        // SAFETY: the library gave it for a string.
        (self.0 != 0).then(|| unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned())
    }

    pub fn wide_text(self) -> Option<String> {
        let start = std::ptr::with_exposed_provenance::<WideChar>(self.0);
        // SAFETY: the library gave it for a string.
        let units = (0..).map(|at| unsafe { start.add(at).read() }).take_while(|&unit| unit != 0);
        (self.0 != 0)
            .then(|| units.filter_map(|unit| char::from_u32(u64::from(unit) as u32)).collect())
    }
}

impl Raw {
    /// # Safety
    /// The method must take these arguments. It may take fewer, as the caller clears them away.
    pub unsafe fn call(self, slot: usize, arguments: &[usize]) -> Returned {
        type Method =
            extern "system" fn(Raw, usize, usize, usize, usize, usize, usize, usize) -> usize;
        let [a, b, c, d, e, f, g] =
            std::array::from_fn(|at| arguments.get(at).copied().unwrap_or(0));
        let method = unsafe { std::mem::transmute::<*const (), Method>(*self.0.read().add(slot)) };
        Returned(method(self, a, b, c, d, e, f, g))
    }
}

/// The object that a method writes through its last argument.
pub fn made(method: impl FnOnce(&mut Option<Object>) -> Returned) -> Result<Object> {
    let mut object = None;
    method(&mut object).check()?;
    object.ok_or_else(|| "null".to_owned())
}

impl std::ops::Deref for Object {
    type Target = Raw;

    fn deref(&self) -> &Raw {
        &self.0
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        call!(self, 2);
    }
}

impl Object {
    pub fn cast(&self, interface: &Guid) -> Result<Object> {
        made(|out| call!(self, 0, interface, out))
    }

    /// Of a method that writes one number.
    pub fn count(&self, slot: usize) -> Result<u32> {
        let mut count = 0_u32;
        call!(self, slot, &mut count).check().map(|()| count)
    }

    /// Of a blob.
    pub fn bytes(&self) -> Vec<u8> {
        let (start, size) = (std::ptr::with_exposed_provenance(call!(self, 3).0), call!(self, 4).0);
        // SAFETY: they describe the blob's memory.
        if size == 0 {
            Vec::new()
        } else {
            unsafe { std::slice::from_raw_parts(start, size) }.to_vec()
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).trim_end_matches('\0').to_owned()
    }
}

/// Wide strings, and the array of pointers to them.
pub struct WideList {
    _strings: Vec<Vec<WideChar>>,
    pub pointers: Vec<*const WideChar>,
}

pub fn wide(words: impl IntoIterator<Item: AsRef<str>>) -> WideList {
    let widen =
        |word: &str| word.chars().chain(['\0']).map(|it| it as WideChar).collect::<Vec<_>>();
    let strings: Vec<_> = words.into_iter().map(|it| widen(it.as_ref())).collect();
    WideList { pointers: strings.iter().map(|it| it.as_ptr()).collect(), _strings: strings }
}

/// `DxcBuffer`.
#[repr(C)]
pub struct Buffer(*const u8, usize, u32);

impl Buffer {
    pub fn of(bytes: &[u8]) -> Buffer {
        Buffer(bytes.as_ptr(), bytes.len(), 0)
    }
}

/// It stays loaded.
#[derive(Clone, Copy)]
pub struct Library(extern "system" fn(&Guid, &Guid, &mut Option<Object>) -> u32);

impl Library {
    pub fn open(path: &Path) -> Result<Library> {
        // SAFETY: it is one of DXC's kind.
        unsafe {
            let library =
                Box::leak(Box::new(libloading::Library::new(path).map_err(|it| it.to_string())?));
            Ok(Library(*library.get(b"DxcCreateInstance").map_err(|it| it.to_string())?))
        }
    }

    pub(crate) fn create(self, class: u128, interface: u128) -> Result<Object> {
        made(|out| Returned(self.0(&guid(class), &guid(interface), out) as usize))
    }

    pub(crate) fn utils(self) -> Result<Object> {
        self.create(0x6245d6af_66e0_48fd_80b4_4d271796748c, 0x4605c4cb_2019_492a_ada4_65f20bb7d67f)
    }

    pub(crate) fn blob(self, bytes: &[u8]) -> Result<Object> {
        let utils = self.utils()?;
        made(|out| call!(utils, 6, bytes.as_ptr(), bytes.len() as u32, 0, out))
    }
}
