//! Finding where stretches of text end, without making tokens of them.

/// How many bytes come before the first that `stops`, which should be plain comparisons joined by
/// `|`, so that sixteen bytes are tested at once.
#[inline(always)]
pub(super) fn run_length(bytes: &[u8], stops: impl Fn(u8) -> bool) -> usize {
    let (groups, rest) = bytes.as_chunks::<16>();
    for (index, group) in groups.iter().enumerate() {
        let mut marks = [0; 16];
        for (mark, &byte) in marks.iter_mut().zip(group) {
            *mark = if stops(byte) { 0xFF } else { 0 };
        }
        let marks = u128::from_le_bytes(marks);
        if marks != 0 {
            return 16 * index + marks.trailing_zeros() as usize / 8;
        }
    }
    16 * groups.len() + rest.iter().take_while(|&&byte| !stops(byte)).count()
}

pub(super) fn line_end(bytes: &[u8], start: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |length| start + length)
}

/// The end of the string that opens at `start`, or else of its line.
pub(super) fn string_end(bytes: &[u8], start: usize) -> Result<usize, usize> {
    let at = start + 1 + run_length(&bytes[start + 1..], |it| (it == b'"') | (it == b'\n'));
    if bytes.get(at) == Some(&b'"') { Ok(at + 1) } else { Err(at) }
}

/// The end of a `/* */` comment that opens at `start`. One that never ends takes the whole rest.
pub(super) fn block_comment_end(bytes: &[u8], start: usize) -> Option<usize> {
    let rest = bytes[start..].strip_prefix(b"/*")?;
    Some(memchr::memmem::find(rest, b"*/").map_or(bytes.len(), |length| start + length + 4))
}
