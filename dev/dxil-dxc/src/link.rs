//! DXC's linker, which makes one shader of several libraries.

use anyhow::{Result, ensure};
use hassle_rs::os::WCHAR;

use crate::com::{Guid, Object, call, check, written};

const CLASS: Guid =
    Guid(0xef6a8087, 0xb0ea, 0x4d56, [0x9e, 0x45, 0xd0, 0x7e, 0x1a, 0x8b, 0x78, 0x06]);
const INTERFACE: Guid =
    Guid(0xf1b5be2a, 0x62dd, 0x4327, [0xa1, 0xc2, 0x42, 0xac, 0x1e, 0x1e, 0x78, 0xe6]);

// The places of the methods in the linker, and in its result.
const REGISTER: usize = 3;
const LINK: usize = 4;
const STATUS: usize = 3;
const RESULT: usize = 4;
const ERRORS: usize = 5;

type Wide = *const WCHAR;

pub fn link(libraries: &[Vec<u8>], entry: &str, profile: &str) -> Result<Vec<u8>> {
    let linker = Object::create(&CLASS, &INTERFACE)?;
    let names = Vec::from_iter((0..libraries.len()).map(|index| wide(&index.to_string())));
    // SAFETY: the slots and their types are those of the interfaces.
    unsafe {
        for (&name, library) in names.iter().zip(libraries) {
            check(
                call!(linker, REGISTER, (name => Wide, Object::blob(library)? => Object) -> i32),
            )?;
        }
        let result: Object = written(|result| {
            call!(linker, LINK, (wide(entry) => Wide, wide(profile) => Wide,
                names.as_ptr() => *const Wide, names.len() as u32 => u32,
                names.as_ptr() => *const Wide, 0 => u32, result => &mut Object) -> i32)
        })?;
        let errors = String::from_utf8_lossy(result.get::<Object>(ERRORS)?.bytes());
        ensure!(result.get::<i32>(STATUS)? >= 0, "error: cannot link: {errors}");
        Ok(result.get::<Object>(RESULT)?.bytes().to_vec())
    }
}

/// For ASCII text.
fn wide(text: &str) -> Wide {
    Vec::from_iter(text.bytes().chain([0]).map(WCHAR::from)).leak().as_ptr()
}
