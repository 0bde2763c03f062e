//! `IDxcLinker`.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::arguments;
use crate::blob::IBlob;
use crate::com::{Array, Class, Code, Com, Guid, Lent, Method, Out, This, guard, guid, table};
use crate::result::{self, IResult};
use crate::session;
use crate::text::Wide;

/// The registered libraries, by name.
#[derive(Default)]
pub struct Linker(Mutex<HashMap<String, Vec<u8>>>);

// SAFETY: these are its two methods.
unsafe impl Class for Linker {
    const TABLES: &[(&[Guid], &[Method])] =
        &[(&[guid(0xf1b5be2a_62dd_4327_a1c2_42ac1e1e78e6)], table![register, link])];
}

extern "system" fn register(this: This<Linker>, name: Wide, library: Lent<IBlob>) -> Code {
    guard(|| {
        let (name, mut libraries) = (name.required()?, this.0.lock().unwrap());
        let bytes = library.as_deref().ok_or(Code::INVALID_ARGUMENT)?.bytes();
        if libraries.contains_key(&name) || dxil_container::read::Container::parse(bytes).is_err() {
            return Err(Code::INVALID_ARGUMENT);
        }
        libraries.insert(name, bytes.to_vec());
        Ok(())
    })
}

#[rustfmt::skip]
extern "system" fn link(
    this: This<Linker>, entry: Wide, profile: Wide, names: Array<Wide>, name_count: u32,
    words: Array<Wide>, word_count: u32, out: Out<Option<Com<IResult>>>,
) -> Code {
    out.answer(|| {
        // SAFETY: the counts are the arrays'.
        let (names, words) =
            unsafe { (names.items(name_count as usize)?, words.items(word_count as usize)?) };
        let entry = entry.optional().filter(|it| !it.is_empty());
        let flags = arguments::flags(entry, Some(profile.required()?), words, &[])?;
        let registered = this.0.lock().unwrap();
        let find = |name: String| (registered.get(&name).cloned(), name);
        let libraries = Vec::from_iter(arguments::strings(names)?.into_iter().map(find));
        drop(registered);
        Ok(result::from_reply(session::link(flags, libraries)))
    })
}
