//! What a file's metadata says about whether it has changed.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// The longest tick of a file system that records fractions of a second.
const FINE_TICK: Duration = Duration::from_millis(50);
/// The tick of FAT, and more than that of any other that records whole seconds.
const COARSE_TICK: Duration = Duration::from_millis(2100);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    modified: Duration,
    /// Unlike `modified`, no program can set this back, where the system has it.
    changed: Duration,
    inode: u64,
    /// The file could have changed again without changing the rest, so this vouches for nothing.
    is_fresh: bool,
}

impl Stamp {
    /// `None` for what is no regular file.
    pub fn of(metadata: &Metadata) -> Option<Stamp> {
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        let (changed, inode) = change_time_and_inode(metadata)?;
        let size = metadata.len();
        metadata.is_file().then_some(Stamp { size, modified, changed, inode, is_fresh: false })
    }

    /// The stamp of a file that was read from `now` on.
    pub fn read_at(self, now: SystemTime) -> Stamp {
        Stamp { is_fresh: !self.is_settled(now), ..self }
    }

    pub fn differs_from(self, other: Stamp) -> bool {
        self != Stamp { is_fresh: self.is_fresh, ..other }
    }

    /// Whether any edit after `now` gives another stamp. One within the same clock tick may not.
    fn is_settled(&self, now: SystemTime) -> bool {
        let latest = self.modified.max(self.changed);
        let tick =
            if latest.subsec_nanos().is_multiple_of(10_000_000) { COARSE_TICK } else { FINE_TICK };
        now.duration_since(UNIX_EPOCH).is_ok_and(|now| now > latest.saturating_add(tick))
    }
}

#[cfg(unix)]
fn change_time_and_inode(metadata: &Metadata) -> Option<(Duration, u64)> {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanoseconds) = (metadata.ctime().try_into(), metadata.ctime_nsec().try_into());
    Some((Duration::new(seconds.ok()?, nanoseconds.ok()?), metadata.ino()))
}

/// The time of creation at least tells of a file that was replaced by another.
#[cfg(not(unix))]
fn change_time_and_inode(metadata: &Metadata) -> Option<(Duration, u64)> {
    Some((metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?, 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_settles_one_tick_after_the_last_change() {
        let settled = |changed: Duration, later: u64| {
            let stamp =
                Stamp { size: 0, modified: Duration::ZERO, changed, inode: 0, is_fresh: false };
            stamp.is_settled(UNIX_EPOCH + changed + Duration::from_millis(later))
        };
        let (fine, coarse) = (Duration::new(100, 123_456), Duration::from_secs(100));
        assert_eq!([settled(fine, 10), settled(fine, 100)], [false, true]);
        assert_eq!([settled(coarse, 1900), settled(coarse, 3000)], [false, true]);
    }
}
