//! `IDxcBlob`, and the interfaces that extend it for text.

use std::ffi::c_void;
use std::ptr::{self, NonNull};

use crate::com::{self, Array, Bool, Class, Code, Com, Guid, Interface, Method, Out, Result, This};
use crate::com::{call, guard, guid, table};
use crate::text::{self, UNKNOWN, UTF8, WIDE};

pub enum IBlob {}
enum IEncoding {}
pub enum IMalloc {}

impl Interface for IBlob {
    const ID: Guid = guid(0x8ba5fb08_5195_40e2_ac58_0d989c3a0102);
}

impl Interface for IEncoding {
    const ID: Guid = guid(0x7241d424_2646_4191_97c0_98e96e42fc68);
}

const UTF8_ID: Guid = guid(0x3da636c9_ba71_4024_a301_30cbf125305b);
pub const WIDE_ID: Guid = guid(0xa3f84eab_0faa_497e_a39c_ee6ed60b2d84);

/// `DxcBuffer`.
#[repr(C)]
pub struct Buffer {
    start: Array<u8>,
    size: usize,
    pub code_page: u32,
}

impl Buffer {
    pub fn bytes(&self) -> Result<&[u8]> {
        // SAFETY: the caller filled in both.
        unsafe { self.start.items(self.size) }
    }
}

impl Com<IBlob> {
    fn code_page(&self) -> Option<u32> {
        let blob = self.cast::<IEncoding>().ok()?;
        // A host's header may have a wider `BOOL` than DXC's.
        let (mut is_known, mut code_page) = (0, 0);
        // SAFETY: this is `GetEncoding`.
        unsafe {
            call!(blob, 5, fn(&mut is_known => &mut u32, &mut code_page => &mut u32) -> Code)
        }
        .check()
        .ok()?;
        (is_known != 0).then_some(code_page)
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: these are `GetBufferPointer` and `GetBufferSize`, which describe the blob's memory.
        unsafe {
            let (start, size) = (call!(self, 3, fn() -> *mut u8), call!(self, 4, fn() -> usize));
            NonNull::new(start).map_or(&[], |it| NonNull::slice_from_raw_parts(it, size).as_ref())
        }
    }

    /// # Safety
    /// The blob's memory must be writable, and nothing may be reading it.
    pub unsafe fn overwrite(&self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= self.bytes().len());
        unsafe {
            call!(self, 3, fn() -> *mut u8).add(offset).copy_from(bytes.as_ptr(), bytes.len())
        };
    }

    pub fn text(&self) -> Result<String> {
        text::decode(self.bytes(), self.code_page().unwrap_or(UNKNOWN))
    }
}

pub struct Blob {
    /// The host may write to them, as a validator does when it signs.
    bytes: *const [u8],
    code_page: Option<u32>,
    _owner: Option<Box<dyn Send + Sync>>,
}

// SAFETY: the owner keeps the bytes where they are, and nothing here writes to them.
unsafe impl Send for Blob {}
unsafe impl Sync for Blob {}

/// Memory that the host has given up.
pub struct Allocation {
    address: usize,
    allocator: Option<Com<IMalloc>>,
}

impl Allocation {
    /// # Safety
    /// The address must come from the allocator, or from `CoTaskMemAlloc` if there is none.
    pub unsafe fn new(address: usize, allocator: Option<Com<IMalloc>>) -> Allocation {
        Allocation { address, allocator }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let start = ptr::with_exposed_provenance_mut::<c_void>(self.address);
        // SAFETY: each is how its allocator frees.
        unsafe {
            match &self.allocator {
                Some(allocator) => call!(allocator, 5, fn(start => *mut c_void) -> ()),
                None => text::free(start),
            }
        }
    }
}

/// A copy. Text that is not empty gains a zero at its end if it has none, as in DXC.
pub fn copy(bytes: &[u8], code_page: Option<u32>) -> Com<IBlob> {
    let bytes = text::without_byte_order_mark(bytes, code_page.unwrap_or(UNKNOWN));
    let unit = code_page.and_then(text::unit_size).filter(|&unit| !is_string(bytes, unit));
    let size = bytes.len() + unit.unwrap_or(0);
    // Hosts read containers as words. The spare one makes an empty blob a string too.
    let mut words = vec![0_u32; size.div_ceil(4) + 1];
    let start = words.as_mut_ptr().cast::<u8>();
    // SAFETY: there is room for the bytes, and moving `words` leaves them where they are.
    unsafe {
        start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        wrap(ptr::slice_from_raw_parts(start, size), code_page, Some(Box::new(words)))
    }
}

/// Text with no zero at its end.
pub fn exact_copy(bytes: &[u8], code_page: u32) -> Com<IBlob> {
    let owner = copy(bytes, None);
    // SAFETY: the bytes are the owner's.
    unsafe { wrap(owner.bytes(), Some(code_page), Some(Box::new(owner.clone()))) }
}

pub fn utf8(text: &str) -> Com<IBlob> {
    copy(text.as_bytes(), Some(UTF8))
}

pub fn wide(text: &str) -> Com<IBlob> {
    let units = text::widen(text).into_iter().filter(|_| !text.is_empty());
    copy(&units.flat_map(|unit| unit.to_ne_bytes()).collect::<Vec<_>>(), Some(WIDE))
}

/// A blob over memory that is another's.
///
/// # Safety
/// `bytes` must last as long as `owner`, or as long as the blob if there is none.
pub unsafe fn view(
    bytes: &[u8],
    code_page: Option<u32>,
    owner: Option<Box<dyn Send + Sync>>,
) -> Com<IBlob> {
    match text::without_byte_order_mark(bytes, code_page.unwrap_or(UNKNOWN)) {
        [] => copy(&[], code_page),
        bytes => unsafe { wrap(bytes, code_page, owner) },
    }
}

/// As [`view`].
unsafe fn wrap(
    bytes: *const [u8],
    code_page: Option<u32>,
    owner: Option<Box<dyn Send + Sync>>,
) -> Com<IBlob> {
    com::create(Blob { bytes, code_page, _owner: owner }).cast().expect("its table says so")
}

/// Whether characters of `unit` bytes are none, or end with a zero.
fn is_string(bytes: &[u8], unit: usize) -> bool {
    bytes.len().is_multiple_of(unit) && bytes.iter().rev().take(unit).all(|&byte| byte == 0)
}

// SAFETY: the two interfaces for strings differ only in the type of a character.
unsafe impl Class for Blob {
    const TABLES: &[(&[Guid], &[Method])] = &[(
        &[IBlob::ID, IEncoding::ID, UTF8_ID, WIDE_ID],
        table![pointer, size, encoding, pointer, string_length],
    )];

    fn lacks(&self, interface: &Guid) -> bool {
        let (code_page, unit) = match *interface {
            UTF8_ID => (UTF8, 1),
            WIDE_ID => (WIDE, size_of::<widestring::WideChar>()),
            _ => return false,
        };
        // SAFETY: the bytes last as long as the blob.
        self.code_page != Some(code_page) || !is_string(unsafe { &*self.bytes }, unit)
    }
}

extern "system" fn pointer(this: This<Blob>) -> *const u8 {
    this.bytes.cast()
}

extern "system" fn size(this: This<Blob>) -> usize {
    this.bytes.len()
}

extern "system" fn encoding(this: This<Blob>, is_known: Out<Bool>, code_page: Out<u32>) -> Code {
    guard(|| {
        is_known.set(this.code_page.is_some().into())?;
        code_page.set(this.code_page.unwrap_or(UNKNOWN))
    })
}

extern "system" fn string_length(this: This<Blob>) -> usize {
    let unit = this.code_page.and_then(text::unit_size).unwrap_or(1);
    (this.bytes.len() / unit).saturating_sub(1)
}
