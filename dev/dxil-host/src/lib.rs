//! A host for a library with DXC's interfaces, so that ours can be held against DXC's own.
//!
//! It shares no code with the product. Methods are known by their places in their tables, and
//! structs by their offsets, as the headers have them.

#![expect(unsafe_code, reason = "it calls C++")]

mod com;
pub mod debugger;
mod pdb;
mod reflection;
mod tools;

pub use com::{Library, Result};
pub use tools::{Edit, Outcome};

/// The first line at which two accounts differ, with the line that it stands under.
fn difference(ours: &[String], theirs: &[String]) -> Option<String> {
    let at = (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at))?;
    let before = &ours[at.saturating_sub(1)..at];
    Some(format!("after {before:?}\n  ours: {:?}\ntheirs: {:?}", ours.get(at), theirs.get(at)))
}

/// How our library's answers about a container or a PDB differ from those of DXC's, or why our
/// validator refuses the container.
pub fn compare(ours: Library, dxc: Library, bytes: &[u8]) -> Option<String> {
    const ROOT_SIGNATURE_ONLY: u32 = 2;
    let is_container = bytes.starts_with(b"DXBC");
    // That is the name of the first part, if there is but one.
    let flags = if bytes.get(36..40) == Some(b"RTS0") { ROOT_SIGNATURE_ONLY } else { 0 };
    if let Some(Err(refusal)) = is_container.then(|| ours.validate(bytes, flags)) {
        return Some(format!("our validator says {refusal}"));
    }
    [Library::reflect, Library::reflect_parts, Library::read_pdb].into_iter().find_map(|ask| {
        let [ours, theirs] =
            [ours, dxc].map(|it| ask(it, bytes).unwrap_or_else(|_| vec!["fails".into()]));
        difference(&ours, &theirs)
    })
}
