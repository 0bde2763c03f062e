//! Reads the record of outputs that the first release left in the cache. It was part of that
//! release's record of builds, whose layout is frozen here.

use camino::Utf8PathBuf;
use dxil_cache::Key;
use dxil_driver::{Aspect, Dependency};

use super::outputs::OutputList;

pub const IDENTITY: &str = "0.1.0-3948a0fa20c03e2f";

/// A target's inputs, outputs, messages and fingerprints.
type Record = (Vec<File>, Vec<File>, Vec<ShaderMessages>, Vec<Option<LastCompile>>);
type File = (Utf8PathBuf, Option<Key>);
type ShaderMessages = (String, bool, bool, Option<String>, Vec<Diagnostic>);
type Diagnostic = (u32, String, Location, Vec<(String, Location)>, Option<String>);
type Location = Option<(String, u32, u32, u32, String)>;
type LastCompile = (Fingerprint, Option<(Key, Vec<[u32; 3]>)>, Vec<Diagnostic>, Option<Key>);
type Fingerprint = (Vec<(String, [u8; 16], Vec<(u32, u8)>, [u8; 16])>, Vec<String>, String);

pub fn import(note: &[u8], list: &mut OutputList) {
    let records: Vec<(Key, Record)> = postcard::from_bytes(note).unwrap_or_default();
    for (_, (inputs, outputs, _, _)) in records {
        let output = |(path, content)| Dependency { path, aspect: Aspect::Content, content };
        let sources = inputs.iter().filter(|input| input.1.is_some()).map(|input| &*input.0);
        list.add(&outputs.into_iter().map(output).collect::<Vec<_>>(), sources, None);
    }
}
