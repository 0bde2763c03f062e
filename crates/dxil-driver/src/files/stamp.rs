//! What a file's metadata says about whether it has changed.

use std::fs::{File, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// The longest tick of a file system that records fractions of a second.
const FINE_TICK: Duration = Duration::from_millis(50);
/// The tick of FAT, and more than that of any other that records whole seconds.
const COARSE_TICK: Duration = Duration::from_millis(2100);

/// A file's size, times and id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    modified: Duration,
    /// Unlike `modified`, no program can set this back. It is zero where the disk lacks it.
    changed: Duration,
    /// Differs for a file that was moved into its place.
    id: u64,
    /// The file could have changed again without changing the rest, so this vouches for nothing.
    is_fresh: bool,
}

impl Stamp {
    /// `None` for what is no regular file.
    pub fn of(file: &File, metadata: &Metadata) -> Option<Stamp> {
        Stamp::new(metadata, system::change_time_and_id(file, metadata))
    }

    pub fn at(path: &Path) -> Option<Stamp> {
        system::stamp_at(path)
    }

    fn new(metadata: &Metadata, (changed, id): (Duration, u64)) -> Option<Stamp> {
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let size = metadata.len();
        metadata.is_file().then_some(Stamp { size, modified, changed, id, is_fresh: false })
    }

    /// Whether a file that had this stamp and has `today`'s must be unchanged.
    pub fn proves_unchanged(self, today: Stamp) -> bool {
        self == today && !self.changed.is_zero()
    }

    /// The stamp of a file that was read from `now` on.
    pub fn read_at(self, now: SystemTime) -> Stamp {
        Stamp { is_fresh: !self.is_settled(now), ..self }
    }

    /// However fresh either was.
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
mod system {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    pub fn stamp_at(path: &Path) -> Option<Stamp> {
        let metadata = path.metadata().ok()?;
        Stamp::new(&metadata, from(&metadata))
    }

    pub fn change_time_and_id(_: &File, metadata: &Metadata) -> (Duration, u64) {
        from(metadata)
    }

    fn from(metadata: &Metadata) -> (Duration, u64) {
        let seconds = metadata.ctime().try_into().unwrap_or(0);
        (Duration::new(seconds, metadata.ctime_nsec() as u32), metadata.ino())
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Storage::FileSystem::{
        BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_READ_ATTRIBUTES, FileBasicInfo,
        GetFileInformationByHandle, GetFileInformationByHandleEx,
    };

    use super::*;

    pub fn stamp_at(path: &Path) -> Option<Stamp> {
        let file = File::options().access_mode(FILE_READ_ATTRIBUTES).open(path).ok()?;
        Stamp::of(&file, &file.metadata().ok()?)
    }

    #[expect(unsafe_code)]
    pub fn change_time_and_id(file: &File, _: &Metadata) -> (Duration, u64) {
        /// Windows counts tenths of a microsecond from 1601.
        const TICKS_BEFORE_1970: i64 = 116_444_736_000_000_000;
        let (mut times, mut ids) =
            (FILE_BASIC_INFO::default(), BY_HANDLE_FILE_INFORMATION::default());
        // SAFETY: the handle is open, and each pointer is to what its call fills in. A call that
        // fails leaves zeros, which vouch for nothing.
        unsafe {
            let (handle, size) = (file.as_raw_handle(), size_of_val(&times) as u32);
            GetFileInformationByHandleEx(handle, FileBasicInfo, (&raw mut times).cast(), size);
            GetFileInformationByHandle(handle, &mut ids);
        }
        let ticks = u64::try_from(times.ChangeTime.saturating_sub(TICKS_BEFORE_1970)).unwrap_or(0);
        let id = u64::from(ids.nFileIndexHigh) << 32 | u64::from(ids.nFileIndexLow);
        (Duration::from_nanos(ticks.saturating_mul(100)), id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_settles_one_tick_after_the_last_change() {
        let settled = |changed: Duration, later: u64| {
            let stamp =
                Stamp { size: 0, modified: Duration::ZERO, changed, id: 0, is_fresh: false };
            stamp.is_settled(UNIX_EPOCH + changed + Duration::from_millis(later))
        };
        let (fine, coarse) = (Duration::new(100, 123_456), Duration::from_secs(100));
        assert_eq!([settled(fine, 10), settled(fine, 100)], [false, true]);
        assert_eq!([settled(coarse, 1900), settled(coarse, 3000)], [false, true]);
    }
}
