//! Digests of content, which are the same in every process.

use xxhash_rust::xxh3::xxh3_128;

pub type Digest = u128;

/// Gathers what a digest covers.
#[derive(Default)]
pub struct Digester(Vec<u8>);

impl Digester {
    pub fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        self.0.extend(number.into().to_le_bytes());
        self
    }

    pub fn digest(&mut self, digest: Digest) -> &mut Self {
        self.0.extend(digest.to_le_bytes());
        self
    }

    /// Ends it with a byte that UTF-8 lacks, and that `mark` chooses.
    pub(crate) fn marked_text(&mut self, text: &str, mark: u8) -> &mut Self {
        self.0.extend(text.as_bytes());
        self.0.push(0xff - mark);
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.marked_text(text, 0)
    }

    /// Leaves it empty for the next.
    pub fn finish(&mut self) -> Digest {
        let digest = xxh3_128(&self.0);
        self.0.clear();
        digest
    }
}
