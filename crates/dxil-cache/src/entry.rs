//! The stored form of an entry: a format version, a checksum, and the content.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::Key;

/// Raise this when the layout of an entry or of the folder changes.
pub(crate) const FORMAT_VERSION: u8 = 1;
pub(crate) const MAGIC: [u8; 4] = [b'D', b'X', b'C', FORMAT_VERSION];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Entry {
    Result(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The names that runs of one job consulted, the latest run first.
    InputLists(Vec<Vec<ByteBuf>>),
    Note(#[serde(with = "serde_bytes")] Vec<u8>),
}

impl Entry {
    /// `origin` follows the content, where a reader that knows of none doesn't look.
    pub(crate) fn seal(&self, key: Key, origin: &[u8]) -> Vec<u8> {
        let mut content = postcard::to_stdvec(self).expect("an entry is plain data");
        content.extend_from_slice(origin);
        [&MAGIC[..], checksum(key, &content).as_ref(), &content].concat()
    }

    /// Returns `None` for anything but what `seal` made for this very key.
    pub(crate) fn unseal(key: Key, sealed: &[u8]) -> Option<(Entry, &[u8])> {
        let (sum, content) = sealed.strip_prefix(&MAGIC)?.split_first_chunk::<32>()?;
        (checksum(key, content).as_ref() == sum).then(|| postcard::take_from_bytes(content).ok())?
    }

    /// Roughly the memory that the entry takes.
    pub(crate) fn size(&self) -> u64 {
        let heap = match self {
            Entry::Result(bytes) | Entry::Note(bytes) => bytes.len(),
            Entry::InputLists(lists) => {
                lists.iter().flatten().map(|name| name.len() + size_of::<ByteBuf>()).sum()
            }
        };
        (heap + size_of::<(Key, Entry)>()) as u64
    }
}

fn checksum(key: Key, content: &[u8]) -> Key {
    Key::builder("checksum").add(key).add(content).finish()
}
