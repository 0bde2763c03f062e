//! `IDxcIncludeHandler`: the host's, and ours.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::Mutex;

use widestring::WideChar;

use crate::blob::{self, IBlob};
use crate::com::{self, Class, Code, Com, Guid, Interface, Method, Out, Result, This};
use crate::com::{call, guid, table};
use crate::text::{self, Wide};

pub enum IHandler {}

impl Interface for IHandler {
    const ID: Guid = guid(0x7f61fc7d_950d_467f_b3e3_3c02fb49187c);
}

impl Com<IHandler> {
    /// The text at `path`, which has `/` as its separator. Hosts say in many ways that there is
    /// none, so only a few codes mean that a file can't be read.
    pub fn read(&self, path: &str, is_binary: bool) -> io::Result<Vec<u8>> {
        // Handlers match names as text, and so rely on the `./` that starts a relative one.
        let blob = self.load(&text::native_path(path)).map_err(|code| match code {
            Code::ACCESS_DENIED => ErrorKind::PermissionDenied.into(),
            Code::READ_FAULT | Code::SHARING_VIOLATION => {
                io::Error::other(format!("error {:#x}", code.0))
            }
            _ => ErrorKind::NotFound.into(),
        })?;
        let bytes =
            if is_binary { Ok(blob.bytes().to_vec()) } else { blob.text().map(String::into_bytes) };
        bytes.map_err(|_| io::Error::other("its code page is unknown"))
    }

    fn load(&self, name: &str) -> Result<Com<IBlob>> {
        let (name, mut blob) = (text::widen(name), None);
        // SAFETY: this is `LoadSource`.
        unsafe {
            call!(self, 3, fn(
                name.as_ptr() => *const WideChar, &mut blob => &mut Option<Com<IBlob>>
            ) -> Code)
        }
        .check()?;
        blob.ok_or(Code::FILE_NOT_FOUND)
    }
}

pub fn load_file(path: &str, code_page: Option<u32>) -> Result<Com<IBlob>> {
    let bytes = dxil_driver::in_process::read_file(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Code::FILE_NOT_FOUND,
        ErrorKind::PermissionDenied => Code::ACCESS_DENIED,
        _ => Code::READ_FAULT,
    })?;
    Ok(blob::copy(&bytes, code_page))
}

/// The handler of `CreateDefaultIncludeHandler`.
pub fn from_disk() -> Com<IHandler> {
    Handler::create(|name| load_file(name, None))
}

/// Asks `handler` once for each name. Many answer a second request with an empty file, as their
/// `#pragma once`, and a shader that is handed to DXC reads its headers again.
pub fn remembering(handler: Com<IHandler>) -> Com<IHandler> {
    let answers = Mutex::new(HashMap::new());
    Handler::create(move |name| {
        let mut answers = answers.lock().unwrap();
        answers.entry(name.to_owned()).or_insert_with(|| handler.load(name)).clone()
    })
}

type Load = dyn Fn(&str) -> Result<Com<IBlob>> + Send + Sync;

struct Handler(Box<Load>);

impl Handler {
    fn create(load: impl Fn(&str) -> Result<Com<IBlob>> + Send + Sync + 'static) -> Com<IHandler> {
        com::create(Handler(Box::new(load))).cast().expect("its table says so")
    }
}

// SAFETY: the interface has this one method.
unsafe impl Class for Handler {
    const TABLES: &[(&[Guid], &[Method])] = &[(&[IHandler::ID], table![load_source])];
}

extern "system" fn load_source(
    this: This<Handler>,
    name: Wide,
    out: Out<Option<Com<IBlob>>>,
) -> Code {
    out.answer(|| (*this).0(&name.required()?))
}
