//! One call into a shared library, ours or DXC's, with its own handler for includes.

#![expect(unsafe_code, reason = "hassle-rs has neither that handler nor the newest interface")]

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;
use std::ptr::null;

pub const OK: u32 = 0;
pub const INVALID_ARGUMENT: u32 = 0x8007_0057;

type Object = *const *const usize;

pub struct Library {
    compiler: Object,
    includes: Object,
}

/// Calls the method at an index of an object's table, with arguments of a word each.
macro_rules! call {
    ($object:expr, $index:literal $(, $argument:expr)*) => {{
        let method: extern "C" fn(Object $(, call!(@word $argument))*) -> usize =
            std::mem::transmute(*(*$object).add($index));
        method($object $(, $argument as usize)*)
    }};
    (@word $argument:expr) => { usize };
}

impl Library {
    /// Cargo leaves the libraries of a test's dependencies beside it.
    pub fn ours() -> Library {
        let name = format!("{DLL_PREFIX}dxcompiler{DLL_SUFFIX}");
        Library::load(&std::env::current_exe().unwrap().with_file_name(name))
    }

    pub fn load(path: &Path) -> Library {
        type Create = extern "C" fn(*const [u8; 16], *const [u8; 16], *mut Object) -> u32;
        // SAFETY: these are the types of `DxcCreateInstance` and `CreateDefaultIncludeHandler`.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(path).unwrap()));
            let create = *library.get::<Create>(b"DxcCreateInstance").unwrap();
            let object = |class, interface| {
                let mut object = null();
                assert_eq!(create(&guid(class), &guid(interface), &mut object), OK);
                object
            };
            let compiler = object(
                0x73e22d93_e6ce_47f3_b5bf_f0664f39c1b0,
                0x228b4687_5a6a_4730_900c_9702b2203f54,
            );
            let utils = object(
                0x6245d6af_66e0_48fd_80b4_4d271796748c,
                0x4605c4cb_2019_492a_ada4_65f20bb7d67f,
            );
            let mut includes: Object = null();
            call!(utils, 9, &raw mut includes);
            Library { compiler, includes }
        }
    }

    /// The status, and the primary output.
    pub fn compile(&self, source: &str, arguments: &[impl AsRef<str>]) -> (u32, Vec<u8>) {
        let wide = |word: &str| word.chars().map(u32::from).chain([0]).collect::<Vec<_>>();
        let words: Vec<_> = arguments.iter().map(|word| wide(word.as_ref())).collect();
        let words: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
        let buffer = [source.as_ptr() as usize, source.len(), 0];
        let interface = guid(0x58346cda_dde7_4497_9461_6f87af5e0659);
        let (mut result, mut blob, mut status): (Object, Object, u32) = (null(), null(), !OK);
        // SAFETY: these are `Compile`, `GetStatus`, `GetResult`, the two getters of a blob, and `Release`.
        unsafe {
            let (buffer, interface) = (buffer.as_ptr(), interface.as_ptr());
            let code = call!(
                self.compiler,
                3,
                buffer,
                words.as_ptr(),
                words.len(),
                self.includes,
                interface,
                &raw mut result
            );
            if result.is_null() {
                return (code as u32, Vec::new());
            }
            call!(result, 3, &raw mut status);
            call!(result, 4, &raw mut blob);
            let mut bytes = Vec::new();
            if !blob.is_null() && call!(blob, 4) > 0 {
                bytes = std::slice::from_raw_parts(call!(blob, 3) as *const u8, call!(blob, 4))
                    .to_vec();
                call!(blob, 2);
            }
            call!(result, 2);
            (status, bytes)
        }
    }
}

/// From the digits in the order that they are written in.
fn guid(digits: u128) -> [u8; 16] {
    let mut bytes = digits.to_be_bytes();
    [0..4, 4..6, 6..8].into_iter().for_each(|field| bytes[field].reverse());
    bytes
}
