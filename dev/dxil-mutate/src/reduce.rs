//! Shrinks an input for as long as it keeps its fault.

use std::time::{Duration, Instant};

/// A hang takes seconds each time, and is saved nearly as it is.
const PATIENCE: Duration = Duration::from_secs(20);

pub fn reduce(bytes: &[u8], mut is_faulty: impl FnMut(&[u8]) -> bool) -> Vec<u8> {
    let start = Instant::now();
    let mut lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
    let mut size = lines.len().next_power_of_two();
    while size > 0 {
        // From the end, as a line can go only after those that use it.
        for from in (0..lines.len()).step_by(size).rev() {
            let rest = [&lines[..from], &lines[lines.len().min(from + size)..]].concat();
            if start.elapsed() < PATIENCE && is_faulty(&rest.concat()) {
                lines = rest;
            }
        }
        size /= 2;
    }
    lines.concat()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_lines_at_fault_stay() {
        let is_faulty = |text: &[u8]| text.contains(&b'b') && text.contains(&b'e');
        assert_eq!(super::reduce(b"a\nb\nc\nd\ne\nf\n", is_faulty), b"b\ne\n");
    }
}
