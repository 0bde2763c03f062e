//! The PDB: a file in Microsoft's multi-stream format (MSF), one of whose streams is a container.

use std::borrow::Cow;

use crate::read::{Cursor, Result};
use crate::write::{Bytes, ShaderHash};
use crate::{Part, Signing, assemble};

const MAGIC: &[u8; 32] = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0";
const BLOCK_SIZE: usize = 512;
/// After the header, and the two maps of free blocks.
const DIRECTORY_MAP_BLOCK: usize = 3;
const CONTAINER_STREAM: usize = 5;

/// A debugger pairs the file with its shader by `hash`.
pub fn write<'a>(parts: impl IntoIterator<Item = &'a Part>, hash: ShaderHash) -> Vec<u8> {
    const VERSION: u32 = 20_000_404;
    const NO_NAMED_STREAMS: [u32; 7] = [0, 0, 1, 0, 0, 0, 0];
    let mut identity = Bytes::default();
    let (signature, age) = (0, 1);
    identity.words(&[VERSION, signature, age]).raw(&hash.md5).words(&NO_NAMED_STREAMS);
    let streams: [&[u8]; CONTAINER_STREAM + 1] =
        [&[], &identity.finish(), &[], &[], &[], &assemble(parts, Signing::Unsigned)];

    let blocks = |size: usize| size.div_ceil(BLOCK_SIZE);
    let stream_blocks: usize = streams.iter().map(|it| blocks(it.len())).sum();
    let directory_size = 4 * (1 + streams.len() + stream_blocks);
    let directory_start = DIRECTORY_MAP_BLOCK + blocks(4 * blocks(directory_size));
    let streams_start = directory_start + blocks(directory_size);
    let end = streams_start + stream_blocks;

    let mut out = Bytes::with_capacity(end * BLOCK_SIZE);
    let free_block_map = 1;
    out.raw(MAGIC).size(BLOCK_SIZE).u32(free_block_map).size(end).size(directory_size);
    out.u32(0).size(DIRECTORY_MAP_BLOCK).resize(DIRECTORY_MAP_BLOCK * BLOCK_SIZE);
    (directory_start..streams_start).for_each(|block| _ = out.size(block));
    out.resize(directory_start * BLOCK_SIZE).size(streams.len());
    streams.iter().for_each(|stream| _ = out.size(stream.len()));
    (streams_start..end).for_each(|block| _ = out.size(block));
    for stream in streams {
        out.resize(out.len().next_multiple_of(BLOCK_SIZE)).raw(stream);
    }
    out.resize(end * BLOCK_SIZE);
    out.finish()
}

pub fn is_pdb(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The container in a PDB. Any other bytes come back as they are.
pub fn unwrap(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if !is_pdb(bytes) {
        return Ok(Cow::Borrowed(bytes));
    }
    let file = Cursor::new(None, bytes);
    let [block_size, _free, _count, directory_size, _, map] =
        file.at(MAGIC.len() as u32)?.words()?;
    if !block_size.is_power_of_two() || block_size < BLOCK_SIZE as u32 {
        return Err(file.error(format!("a PDB has no blocks of {block_size} bytes")));
    }
    let block = |number: u32| file.at(number.saturating_mul(block_size));
    let gather = |numbers: &mut Cursor<'_>, size: u32| {
        // A block may be listed many times.
        if size as usize > bytes.len() {
            return Err(file.error("a stream of the PDB is longer than the file"));
        }
        let mut stream = Vec::with_capacity(size as usize);
        while let left @ 1.. = size - stream.len() as u32 {
            stream.extend_from_slice(block(numbers.u32()?)?.bytes(left.min(block_size))?);
        }
        Ok(stream)
    };

    let directory = gather(&mut block(map)?, directory_size)?;
    let mut directory = Cursor::new(None, &directory);
    let count = directory.u32()?;
    // A deleted stream has the size -1.
    let sizes = directory.repeat(count, |it| it.u32().map(|size| size % u32::MAX))?;
    let size = *sizes.get(CONTAINER_STREAM).ok_or_else(|| file.error("the PDB is no shader's"))?;
    for earlier in &sizes[..CONTAINER_STREAM] {
        directory.bytes(4 * earlier.div_ceil(block_size))?;
    }
    gather(&mut directory, size).map(Cow::Owned)
}
