//! The loops in the driver's listing, where a block starts with `BB7:`.

use std::collections::{BTreeSet, HashMap};

/// How many loops there are, and how many instructions lie between a header and a branch back to it.
pub fn loops(listing: &str) -> (usize, usize) {
    let (mut starts, mut headers) = (HashMap::new(), BTreeSet::new());
    let mut is_inside = Vec::new();
    for line in listing.lines() {
        if let Some(label) = line.strip_suffix(':') {
            starts.insert(label, is_inside.len());
        } else if line.starts_with('\t') {
            is_inside.push(false);
            if let [op, target, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
                && op.contains("branch")
                && let Some(&start) = starts.get(target)
            {
                headers.insert(start);
                is_inside[start..].fill(true);
            }
        }
    }
    (headers.len(), is_inside.iter().filter(|&&it| it).count())
}
