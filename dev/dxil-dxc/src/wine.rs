//! What the build for Windows needs, to run in a Wine that has no `wineboot`.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

type Handle = *mut c_void;

#[repr(C)]
struct UnicodeString {
    size: u16,
    capacity: u16,
    text: *const u16,
}

#[repr(C)]
struct ObjectAttributes<'a> {
    size: u32,
    root: Handle,
    name: &'a UnicodeString,
    flags: u32,
    security: [*const c_void; 2],
}

#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    /// The stack probe, which the linker's stand-in for Microsoft's C library lacks.
    fn __chkstk();
    fn NtOpenEvent(event: &mut Handle, access: u32, attributes: &ObjectAttributes) -> i32;
    fn NtSetEvent(event: Handle, previous: *mut i32) -> i32;
}

/// A program that started at the same moment as this one waits for word that Wine has booted.
pub fn announce_boot() {
    const EVENT_MODIFY_STATE: u32 = 2;
    let text: Vec<u16> = r"\KernelObjects\__wineboot_event".encode_utf16().collect();
    let size = size_of_val(&text[..]) as u16;
    let attributes = ObjectAttributes {
        size: size_of::<ObjectAttributes>() as u32,
        root: null_mut(),
        name: &UnicodeString { size, capacity: size, text: text.as_ptr() },
        flags: 0,
        security: [null(); 2],
    };
    let mut event = null_mut();
    // SAFETY: these are the functions' types, and the name outlives the call.
    unsafe {
        if NtOpenEvent(&mut event, EVENT_MODIFY_STATE, &attributes) == 0 {
            NtSetEvent(event, null_mut());
        }
    }
}
