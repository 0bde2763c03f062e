//! Content keys that are the same on every machine.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The BLAKE3 hash of some content. It prints as 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key([u8; 32]);

impl Key {
    /// The key of `bytes`.
    pub fn of(bytes: &[u8]) -> Key {
        Key(blake3::hash(bytes).into())
    }

    /// Starts a key of several fields. Keys with a different `purpose` never meet.
    pub fn builder(purpose: &str) -> KeyBuilder {
        let mut builder = KeyBuilder(blake3::Hasher::new());
        builder.add(purpose);
        builder
    }

    pub(crate) fn from_hex(hex: &str) -> Option<Key> {
        blake3::Hash::from_hex(hex).ok().map(|hash| Key(hash.into()))
    }
}

impl AsRef<[u8]> for Key {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Makes a [`Key`] of a sequence of fields.
pub struct KeyBuilder(blake3::Hasher);

impl KeyBuilder {
    /// Adds a field with its length, so that `"ab", "c"` and `"a", "bc"` differ.
    pub fn add(&mut self, field: impl AsRef<[u8]>) -> &mut Self {
        let field = field.as_ref();
        self.0.update(&(field.len() as u64).to_le_bytes()).update(field);
        self
    }

    /// The key of the fields so far.
    pub fn finish(&self) -> Key {
        Key(self.0.finalize().into())
    }
}
