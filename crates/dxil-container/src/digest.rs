//! The container's digest: MD5's state and block function, with an ending of its own.

use md5::block_api::compress;

const INITIAL_STATE: [u32; 4] = [0x6745_2301, 0xEFCD_AB89, 0x98BA_DCFE, 0x1032_5476];

/// `covered` is all of the container that follows the digest.
pub(crate) fn of(covered: &[u8]) -> [u8; 16] {
    Digest::begin(&[]).finish(covered)
}

pub(crate) struct Digest {
    state: [u32; 4],
    /// How many bytes the state has taken in.
    taken: usize,
}

impl Digest {
    /// Takes in the start of what is covered.
    pub(crate) fn begin(start: &[u8]) -> Digest {
        let (mut state, (blocks, _)) = (INITIAL_STATE, start.as_chunks::<64>());
        compress(&mut state, blocks);
        Digest { state, taken: 64 * blocks.len() }
    }

    /// `covered` includes that start.
    pub(crate) fn finish(self, covered: &[u8]) -> [u8; 16] {
        let Digest { mut state, taken } = self;
        let (blocks, rest) = covered[taken..].as_chunks::<64>();
        compress(&mut state, blocks);

        // The bit count opens the last block, and the remaining bytes follow it only if they fit.
        let mut ending = [[0; 64]; 2];
        let (first_block, rest_at) = if rest.len() < 56 { (1, 64 + 4) } else { (0, 0) };
        let bytes = ending.as_flattened_mut();
        bytes[rest_at..][..rest.len()].copy_from_slice(rest);
        bytes[rest_at + rest.len()] = 0x80;
        let length = covered.len() as u32;
        bytes[64..68].copy_from_slice(&(length << 3).to_le_bytes());
        bytes[124..].copy_from_slice(&(length << 1 | 1).to_le_bytes());
        compress(&mut state, &ending[first_block..]);

        let mut digest = [0; 16];
        digest.copy_from_slice(state.map(u32::to_le_bytes).as_flattened());
        digest
    }
}
