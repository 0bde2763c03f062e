//! A stand-in for DXC's shared library: its COM interfaces over [`dxil_driver::in_process`].
//!
//! A method's parameters have types that state what its caller promises, such as [`com::Out`] and
//! [`text::Wide`]. Nothing here makes a value of those, so most methods are safe code.
//!
//! It never prints, writes a file, uses the cache on disk, or lets a panic reach its host.

#![deny(clippy::disallowed_methods)]
#![expect(unsafe_code, reason = "this crate is the boundary to C++")]

mod arguments;
mod blob;
mod com;
mod compiler;
mod containers;
mod fallback;
mod includes;
mod linker;
mod pdb;
mod reflection;
mod result;
mod session;
mod stream;
mod text;
mod utils;
mod validator;
mod version;

use std::ffi::c_void;

use crate::com::{Code, Com, Guid, Out, guid};

const COMPILER_CLASS: Guid = guid(0x73e22d93_e6ce_47f3_b5bf_f0664f39c1b0);
const ARGUMENTS_CLASS: Guid = guid(0x3e56ae82_224d_470f_a1a1_fe3016ee9f9d);
const VALIDATOR_CLASS: Guid = guid(0x8ca3e215_f728_4cf3_8cdd_88af917587a1);
const READER_CLASS: Guid = guid(0xb9f54489_55b8_400c_ba3a_1675e4728b91);
const BUILDER_CLASS: Guid = guid(0x94134294_411f_4574_b4d0_8741e25240d2);
const LINKER_CLASS: Guid = guid(0xef6a8087_b0ea_4d56_9e45_d07e1a8b7806);
const PDB_CLASS: Guid = guid(0x54621dfb_f2ce_457e_ae8c_ec355faeec7c);
const UTILS_CLASS: Guid = guid(0x6245d6af_66e0_48fd_80b4_4d271796748c);

#[unsafe(export_name = "DxcCreateInstance")]
extern "system" fn create(class: &Guid, interface: &Guid, out: Out<Option<Com>>) -> Code {
    out.answer(|| {
        stay_loaded();
        match *class {
            COMPILER_CLASS => com::create(compiler::Compiler).query(interface),
            ARGUMENTS_CLASS => com::create(arguments::Arguments::default()).query(interface),
            UTILS_CLASS => com::create(utils::Utils).query(interface),
            VALIDATOR_CLASS => com::create(validator::Validator).query(interface),
            READER_CLASS => com::create(containers::Reader::default()).query(interface),
            BUILDER_CLASS => com::create(containers::Builder::default()).query(interface),
            LINKER_CLASS => com::create(linker::Linker::default()).query(interface),
            PDB_CLASS => com::create(pdb::PdbUtils::default()).query(interface),
            _ => fallback::create(class, interface).ok_or(Code::NO_INTERFACE),
        }
    })
}

/// What calls share outlives any object, and so cannot come from an object's allocator.
#[unsafe(export_name = "DxcCreateInstance2")]
extern "system" fn create_with_allocator(
    _allocator: *mut c_void,
    class: &Guid,
    interface: &Guid,
    out: Out<Option<Com>>,
) -> Code {
    create(class, interface, out)
}

/// Some hosts load the library anew for each shader. Unloading would leak all that calls share.
fn stay_loaded() {
    #[cfg(windows)]
    {
        use windows_sys::Win32::System::LibraryLoader::{
            GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN,
            GetModuleHandleExW,
        };
        let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
        // SAFETY: with these flags the name is any address in the module, and is not read.
        unsafe { GetModuleHandleExW(flags, stay_loaded as *const u16, &mut std::ptr::null_mut()) };
    }
}
