//! `IDxcCompilerArgs`, and the command line that the older methods' parameters stand for.

use std::sync::{Mutex, MutexGuard, PoisonError};

use widestring::WideChar;

use crate::com::{Array, Class, Code, Guid, Method, Result, This, guard, guid, table};
use crate::text::{self, Narrow, Wide};

/// `DxcDefine`.
#[repr(C)]
pub struct Define {
    name: Wide,
    value: Wide,
}

pub fn strings(words: &[Wide]) -> Result<Vec<String>> {
    words.iter().map(Wide::required).collect()
}

/// The flags for a compile. An entry point or profile that is given replaces any among `words`.
pub fn flags(
    entry: Option<String>,
    profile: Option<String>,
    words: &[Wide],
    defines: &[Define],
) -> Result<Vec<String>> {
    let given = [("E", entry), ("T", profile)]
        .map(|(letter, value)| Some(letter).zip(value.filter(|value| !value.is_empty())));
    let given = || given.iter().flatten();
    let mut flags: Vec<_> =
        given().flat_map(|(letter, value)| [format!("-{letter}"), value.clone()]).collect();
    let mut words = strings(words)?.into_iter();
    while let Some(word) = words.next() {
        let name = word.strip_prefix(['-', '/']).unwrap_or_default();
        // The value of another flag may be a path such as `/Engine`.
        let is_value = flags.last().is_some_and(|last| matches!(&**last, "-I" | "/I"));
        match given().find_map(|(letter, _)| name.strip_prefix(letter)).filter(|_| !is_value) {
            Some("") => _ = words.next(),
            Some(_) => {}
            None => flags.push(word),
        }
    }
    flags.extend(define_flags(defines)?);
    Ok(flags)
}

fn define_flags(defines: &[Define]) -> Result<Vec<String>> {
    let mut flags = Vec::new();
    for Define { name, value } in defines {
        let value = value.optional().map(|value| format!("={value}")).unwrap_or_default();
        flags.extend(["-D".to_owned(), name.required()? + &value]);
    }
    Ok(flags)
}

/// Strings, with the array of pointers to them that C++ takes.
#[derive(Default)]
pub struct WideList {
    strings: Vec<Vec<WideChar>>,
    addresses: Vec<usize>,
}

impl WideList {
    pub fn extend(&mut self, words: impl IntoIterator<Item: AsRef<str>>) {
        for word in words {
            let string = self.strings.push_mut(text::widen(word.as_ref()));
            self.addresses.push(string.as_ptr().expose_provenance());
        }
    }

    pub fn as_array(&self) -> (*const usize, u32) {
        (self.addresses.as_ptr(), self.addresses.len() as u32)
    }
}

#[derive(Default)]
pub struct Arguments(Mutex<WideList>);

impl Arguments {
    pub fn list(&self) -> MutexGuard<'_, WideList> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, words: impl FnOnce() -> Result<Vec<String>>) -> Code {
        guard(|| words().map(|words| self.list().extend(words)))
    }
}

// SAFETY: these are the methods of `IDxcCompilerArgs`.
unsafe impl Class for Arguments {
    const TABLES: &[(&[Guid], &[Method])] = &[(
        &[guid(0x73effe2a_70dc_45f8_9690_eff64c02429d)],
        table![array, count, add_wide, add_utf8, add_defines],
    )];
}

extern "system" fn array(this: This<Arguments>) -> *const usize {
    this.list().as_array().0
}

extern "system" fn count(this: This<Arguments>) -> u32 {
    this.list().as_array().1
}

extern "system" fn add_wide(this: This<Arguments>, words: Array<Wide>, count: u32) -> Code {
    // SAFETY: the count is the array's.
    this.add(|| strings(unsafe { words.items(count as usize) }?))
}

extern "system" fn add_utf8(this: This<Arguments>, words: Array<Narrow>, count: u32) -> Code {
    // SAFETY: the count is the array's.
    this.add(|| unsafe { words.items(count as usize) }?.iter().map(Narrow::required).collect())
}

extern "system" fn add_defines(this: This<Arguments>, defines: Array<Define>, count: u32) -> Code {
    // SAFETY: the count is the array's.
    this.add(|| define_flags(unsafe { defines.items(count as usize) }?))
}
