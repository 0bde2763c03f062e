//! Joining parts into a container, and signing it.

use std::thread;

use crate::{
    DIGEST, HEADER_SIZE, MAGIC, PART_HEADER_SIZE, Part, PartName, Signing,
    digest::{self, Digest},
    write::{self, Bytes, ShaderHash},
};

/// From this size on, a program's hash follows it, so that the digest need not wait for the hash.
const LARGE_PROGRAM: usize = 128 << 10;

/// Joins parts, given in any order, into a container.
pub fn assemble<'a>(parts: impl IntoIterator<Item = &'a Part>, signing: Signing) -> Vec<u8> {
    let (mut container, _) = join(parts.into_iter().collect());
    if signing == Signing::Signed {
        let digest = digest::of(&container[DIGEST.end..]);
        container[DIGEST].copy_from_slice(&digest);
    }
    container
}

/// The same as a signed [`assemble`] of `others` and `hash`. For a large program, another thread
/// works on the digest while this one makes the `HASH` part.
pub fn sign_beside_hash<'a>(others: &[&Part], hash: impl FnOnce() -> &'a Part) -> Vec<u8> {
    let mut parts = others.to_vec();
    if !has_large_program(others) {
        parts.push(hash());
        return assemble(parts, Signing::Signed);
    }
    let blank = write::hash(ShaderHash { md5: [0; 16], includes_source: false });
    parts.push(&blank);
    let (mut container, hash_at) = join(parts);
    let begin = || Digest::begin(&container[DIGEST.end..hash_at]);
    let (begun, hash) = thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, begin);
        let hash = hash();
        (helper.ok().and_then(|it| it.join().ok()).unwrap_or_else(begin), hash)
    });
    container[hash_at..][..blank.data.len()].copy_from_slice(&hash.data);
    let digest = begun.finish(&container[DIGEST.end..]);
    container[DIGEST].copy_from_slice(&digest);
    container
}

fn has_large_program(parts: &[&Part]) -> bool {
    parts.iter().any(|it| it.name == PartName::PROGRAM && it.data.len() >= LARGE_PROGRAM)
}

/// An unsigned container, and where the data of its `HASH` part starts.
fn join(mut parts: Vec<&Part>) -> (Vec<u8>, usize) {
    let rank = |name| PartName::ORDER.iter().position(|&it| it == name);
    let is_hash_late = has_large_program(&parts);
    parts.sort_by_key(|part| match part.name {
        PartName::HASH if is_hash_late => (rank(PartName::PROGRAM), 1),
        name => (rank(name), 0),
    });
    let (mut offset, mut hash_at) = (HEADER_SIZE + 4 * parts.len(), 0);
    let size = offset + parts.iter().map(|part| PART_HEADER_SIZE + part.data.len()).sum::<usize>();

    let mut out = Bytes::with_capacity(size);
    out.raw(MAGIC).raw(&[0; 16]).u16(1).u16(0).size(size).size(parts.len());
    for part in &parts {
        out.size(offset);
        if part.name == PartName::HASH {
            hash_at = offset + PART_HEADER_SIZE;
        }
        offset += PART_HEADER_SIZE + part.data.len();
    }
    for part in &parts {
        out.raw(&part.name.0).size(part.data.len()).raw(&part.data);
    }
    (out.finish(), hash_at)
}
