//! Joining parts into a container, and signing it. Parts may be given in any order.

use std::thread;

use crate::{
    DIGEST, HEADER_SIZE, MAGIC, PART_HEADER_SIZE, Part, PartName, Signing,
    digest::Hasher,
    write::{self, Bytes, ShaderHash},
};

/// From this size on, a program's hash follows it, so that the digest need not wait for the hash.
const LARGE_PROGRAM: usize = 128 << 10;

pub fn assemble<'a>(parts: impl IntoIterator<Item = &'a Part>, signing: Signing) -> Vec<u8> {
    let parts: Vec<_> = parts.into_iter().collect();
    join(&parts, if signing == Signing::Signed { digest(&parts) } else { [0; 16] })
}

/// The container of these parts, with their [`digest`] or with zeros.
pub fn join(parts: &[&Part], digest: [u8; 16]) -> Vec<u8> {
    let parts = in_order(parts);
    let mut container = header(&parts);
    container[DIGEST].copy_from_slice(&digest);
    container.reserve_exact(size(&parts) - container.len());
    write_parts(&parts, |bytes| container.extend_from_slice(bytes));
    container
}

/// What signs the container of these parts.
pub fn digest(parts: &[&Part]) -> [u8; 16] {
    let parts = in_order(parts);
    begin_digest(&parts, parts.len()).finish()
}

/// The [`digest`] of `others` and the `HASH` part. For a large program, another thread works on it
/// while this one makes that part.
pub fn digest_beside_hash<'a>(others: &[&Part], hash: impl FnOnce() -> &'a Part) -> [u8; 16] {
    if !has_large_program(others) {
        return digest(&[others, &[hash()]].concat());
    }
    let blank = write::hash(ShaderHash { md5: [0; 16], includes_source: false });
    let parts = in_order(&[others, &[&blank]].concat());
    let position = parts.iter().take_while(|part| part.name != PartName::HASH).count();
    let begin = || begin_digest(&parts, position);
    let (mut hasher, hash) = thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, begin);
        let hash = hash();
        (helper.ok().and_then(|it| it.join().ok()).unwrap_or_else(begin), hash)
    });
    write_parts(&[&[hash], &parts[position + 1..]].concat(), |bytes| hasher.update(bytes));
    hasher.finish()
}

/// Takes in the header and the first `count` parts.
fn begin_digest(parts: &[&Part], count: usize) -> Hasher {
    let mut hasher = Hasher::new();
    hasher.update(&header(parts)[DIGEST.end..]);
    write_parts(&parts[..count], |bytes| hasher.update(bytes));
    hasher
}

fn has_large_program(parts: &[&Part]) -> bool {
    parts.iter().any(|it| it.name == PartName::PROGRAM && it.data.len() >= LARGE_PROGRAM)
}

fn in_order<'a>(parts: &[&'a Part]) -> Vec<&'a Part> {
    let rank = |name| PartName::ORDER.iter().position(|&it| it == name);
    let is_hash_late = has_large_program(parts);
    let mut parts = parts.to_vec();
    parts.sort_by_key(|part| match part.name {
        PartName::HASH if is_hash_late => (rank(PartName::PROGRAM), 1),
        name => (rank(name), 0),
    });
    parts
}

fn size(parts: &[&Part]) -> usize {
    HEADER_SIZE + parts.iter().map(|part| 4 + PART_HEADER_SIZE + part.data.len()).sum::<usize>()
}

/// All that comes before the first part, with zeros for the digest.
fn header(parts: &[&Part]) -> Vec<u8> {
    let mut offset = HEADER_SIZE + 4 * parts.len();
    let mut out = Bytes::with_capacity(offset);
    out.raw(MAGIC).raw(&[0; 16]).u16(1).u16(0).size(size(parts)).size(parts.len());
    for part in parts {
        out.size(offset);
        offset += PART_HEADER_SIZE + part.data.len();
    }
    out.finish()
}

fn write_parts(parts: &[&Part], mut write: impl FnMut(&[u8])) {
    for Part { name, data } in parts {
        write([name.0, (data.len() as u32).to_le_bytes()].as_flattened());
        write(data);
    }
}
