//! DXC's own library, where the user names one, for what this one lacks.

use std::sync::LazyLock;

use dxil_driver::in_process::Call;
use libloading::Library;

use crate::arguments::WideList;
use crate::com::{Code, Com, Guid, Interface, call};
use crate::compiler::ICompiler3;
use crate::includes::IHandler;
use crate::result::IResult;
use crate::text::UTF8;

const VARIABLE: &str = "DXIL_INCR_FALLBACK_LIBRARY";

type Create = extern "system" fn(&Guid, &Guid, &mut Option<Com>) -> Code;

/// `None` if no library is named. An error is a message for the user.
static DXC: LazyLock<Option<Result<Create, String>>> = LazyLock::new(|| {
    let path = std::env::var_os(VARIABLE).filter(|path| !path.is_empty())?;
    // SAFETY: the user says that this is DXC's library, and it is never unloaded.
    let loaded = unsafe {
        Library::new(&path).and_then(|library| {
            let library = Box::leak(Box::new(library));
            Ok((*library.get::<Create>(b"DxcCreateInstance")?, library.get::<*const ()>(MARK)))
        })
    };
    Some(match loaded {
        Ok((_, Ok(_))) => Err(format!("{VARIABLE} names this library, and not DXC's")),
        Ok((create, Err(_))) => Ok(create),
        Err(error) => {
            Err(format!("cannot load {}, which {VARIABLE} names: {error}", path.display()))
        }
    })
});

/// A symbol that DXC's library lacks. Handing work to a copy of this one would never end.
const MARK: &[u8] = b"DxilIncrStandIn";

#[unsafe(export_name = "DxilIncrStandIn")]
extern "system" fn mark() {}

/// An object of DXC's, if its library is named and has the class.
pub fn create(class: &Guid, interface: &Guid) -> Option<Com> {
    create_by(*DXC.as_ref()?.as_ref().ok()?, class, interface)
}

/// An object of our `dxcompiler.dll`, if the host has loaded that and this library is a copy of it,
/// as `dxil.dll` is. Each copy knows only the programs that it has compiled itself.
#[cfg(windows)]
pub fn create_in_compiler<I: Interface>(class: &Guid) -> Option<Com<I>> {
    let library = libloading::os::windows::Library::open_already_loaded("dxcompiler.dll").ok()?;
    // SAFETY: with the mark it is one of ours, which stays loaded once it has made an object.
    let create = unsafe {
        let its_mark = *library.get::<*const ()>(MARK).ok()?;
        (its_mark != mark as *const ()).then_some(*library.get(b"DxcCreateInstance").ok()?)?
    };
    create_by(create, class, &I::ID)?.cast().ok()
}

fn create_by(create: Create, class: &Guid, interface: &Guid) -> Option<Com> {
    let mut object = None;
    create(class, interface, &mut object).check().ok()?;
    object
}

pub fn create_as<I: Interface>(class: &Guid) -> Option<Com<I>> {
    create(class, &I::ID)?.cast().ok()
}

/// What to tell a user whose shader was not handed on.
pub fn advice() -> String {
    match &*DXC {
        Some(Err(message)) => message.clone(),
        _ => format!("{VARIABLE} may name DXC's own library, to handle such shaders"),
    }
}

/// `name` lacks the `-` or `/`.
pub fn has_flag(request: &Call, name: &str) -> bool {
    request.arguments.iter().any(|word| word.get(1..) == Some(name))
}

/// `None` if DXC's library isn't at hand.
pub fn compile(request: &Call, handler: Option<&Com<IHandler>>) -> Option<Com<IResult>> {
    let compiler = create_as::<ICompiler3>(&crate::COMPILER_CLASS)?;
    let mut arguments = WideList::default();
    // As DXC's older methods do.
    if !request.takes_debug_data && has_flag(request, "Zi") && !has_flag(request, "Qstrip_debug") {
        arguments.extend(["-Qembed_debug"]);
    }
    arguments.extend(request.arguments.iter().filter(|word| *word != "--"));
    let (words, count) = arguments.as_array();

    #[repr(C)]
    struct Buffer(*const u8, usize, u32);
    let source = Buffer(request.source.as_ptr(), request.source.len(), UTF8);
    let handler = handler.map_or(std::ptr::null(), Com::address);
    let mut result = None;
    // SAFETY: this is `Compile`.
    unsafe {
        call!(compiler, 3, fn(
            &source => &Buffer, words => *const usize, count => u32, handler => *const (),
            &IResult::ID => &Guid, &mut result => &mut Option<Com<IResult>>
        ) -> Code)
    };
    result
}
