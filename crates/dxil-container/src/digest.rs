//! The container's digest: MD5's state and block function, with an ending of its own.

use md5::block_api::compress;

/// `covered` is all of the container that follows the digest.
pub(crate) fn of(covered: &[u8]) -> [u8; 16] {
    let mut hasher = Hasher::new();
    hasher.update(covered);
    hasher.finish()
}

pub(crate) struct Hasher {
    state: [u32; 4],
    length: usize,
    /// It starts with the bytes that don't fill a block yet.
    block: [u8; 64],
}

impl Hasher {
    pub(crate) fn new() -> Hasher {
        let state = [0x6745_2301, 0xEFCD_AB89, 0x98BA_DCFE, 0x1032_5476];
        Hasher { state, length: 0, block: [0; 64] }
    }

    pub(crate) fn update(&mut self, bytes: &[u8]) {
        let filled = self.length % 64;
        self.length += bytes.len();
        let (first, more) = bytes.split_at(bytes.len().min(64 - filled));
        self.block[filled..][..first.len()].copy_from_slice(first);
        if filled + first.len() == 64 {
            let (blocks, rest) = more.as_chunks();
            compress(&mut self.state, &[self.block]);
            compress(&mut self.state, blocks);
            self.block[..rest.len()].copy_from_slice(rest);
        }
    }

    pub(crate) fn finish(mut self) -> [u8; 16] {
        // The bit count opens the last block, and the remaining bytes follow it only if they fit.
        let rest = &self.block[..self.length % 64];
        let mut ending = [[0; 64]; 2];
        let (first_block, rest_at) = if rest.len() < 56 { (1, 64 + 4) } else { (0, 0) };
        let bytes = ending.as_flattened_mut();
        bytes[rest_at..][..rest.len()].copy_from_slice(rest);
        bytes[rest_at + rest.len()] = 0x80;
        let length = self.length as u32;
        bytes[64..68].copy_from_slice(&(length << 3).to_le_bytes());
        bytes[124..].copy_from_slice(&(length << 1 | 1).to_le_bytes());
        compress(&mut self.state, &ending[first_block..]);

        let mut digest = [0; 16];
        digest.copy_from_slice(self.state.map(u32::to_le_bytes).as_flattened());
        digest
    }
}
