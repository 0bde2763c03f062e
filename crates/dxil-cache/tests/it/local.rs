//! Memory and disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use dxil_cache::{Cache, Config, Key};

use crate::{input, job, lookup};

fn open(folder: &Path) -> Cache {
    Cache::open(Config { folder: Some(folder.to_owned()), ..Config::default() })
}

fn entry_path(folder: &Path, key: Key) -> PathBuf {
    let name = key.to_string();
    folder.join("v1").join(&name[..2]).join(name)
}

#[test]
fn fields_of_a_key_do_not_run_together() {
    let key = |a, b| Key::builder("test").add(a).add(b).finish();
    assert_ne!(key("ab", "c"), key("a", "bc"));
}

#[test]
fn a_result_holds_only_for_its_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let writer = open(folder.path());
    writer.store(job(0), &[input("near.h", None), input("far.h", Some("1"))], b"far", b"");
    let shadowed = [("near.h", "2"), ("far.h", "1")];
    assert_eq!(lookup(&writer, job(0), &shadowed), None);
    writer.store(job(0), &[input("near.h", Some("2"))], b"near", b"");

    let reader = open(folder.path());
    assert_eq!(lookup(&reader, job(0), &shadowed).unwrap(), "near");
    assert_eq!(lookup(&reader, job(0), &[("far.h", "1")]).unwrap(), "far");
    assert_eq!(lookup(&reader, job(0), &[("far.h", "edited")]), None);
    assert_eq!(lookup(&reader, job(0), &[("near.h", ""), ("far.h", "1")]), None);
    assert_eq!(lookup(&reader, job(1), &shadowed), None);
}

#[test]
fn any_damage_is_a_miss() {
    let folder = tempfile::tempdir().unwrap();
    open(folder.path()).store(job(0), &[], b"result", b"");
    open(folder.path()).store(job(1), &[], b"other", b"");
    let path = entry_path(folder.path(), job(0));
    let good = fs::read(&path).unwrap();

    let mut damaged = vec![fs::read(entry_path(folder.path(), job(1))).unwrap()];
    for index in 0..good.len() {
        let mut flipped = good.clone();
        flipped[index] ^= 1;
        damaged.extend([flipped, good[..index].to_vec()]);
    }
    for bytes in damaged {
        fs::write(&path, bytes).unwrap();
        assert_eq!(lookup(&open(folder.path()), job(0), &[]), None);
    }

    let cache = open(folder.path());
    assert_eq!(cache.audit(|_, result, _| result == b"other"), 1);
    assert_eq!(cache.usage().entries, 1);
    assert_eq!(cache.audit(|_, _, _| false), 0);
    assert_eq!(cache.usage().entries, 0);
}

#[test]
fn the_folder_stays_under_its_limit_and_keeps_the_newest() {
    let folder = tempfile::tempdir().unwrap();
    let config =
        Config { folder: Some(folder.path().to_owned()), disk_limit: 200_000, ..Config::default() };
    for number in 0..100 {
        let cache = Cache::open(config.clone());
        cache.store(job(number), &[], &[b'x'; 1000], b"");
        let entry = fs::File::options().write(true).open(entry_path(folder.path(), job(number)));
        let used = std::time::UNIX_EPOCH + std::time::Duration::from_secs(number as u64 * 10);
        entry.unwrap().set_modified(used).unwrap();
        assert_eq!(cache.flush(), [""; 0]);
        assert!(cache.usage().bytes <= 200_000);
    }
    let cache = Cache::open(config);
    assert!((90..100).all(|number| lookup(&cache, job(number), &[]).is_some()));
    assert_eq!(lookup(&cache, job(0), &[]), None);
}

#[test]
fn memory_keeps_what_is_used_and_drops_the_rest() {
    let cache = Cache::open(Config { memory_limit: 20_000, ..Config::default() });
    for number in 0..100 {
        cache.store(job(number), &[], &[b'x'; 1000], b"");
        assert!(lookup(&cache, job(0), &[]).is_some());
    }
    let kept = (0..100).filter(|&number| lookup(&cache, job(number), &[]).is_some()).count();
    assert!((5..=20).contains(&kept), "{kept}");
}

#[test]
fn equal_jobs_run_once() {
    let (cache, runs) = (Cache::open(Config::default()), AtomicUsize::new(0));
    let run = || {
        if lookup(&cache, job(0), &[]).is_none() {
            runs.fetch_add(1, Ordering::Relaxed);
            thread::yield_now();
            cache.store(job(0), &[], b"result", b"");
        }
    };
    thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(|| cache.exclusively(job(0), run))));
    assert_eq!(runs.into_inner(), 1);
}

#[test]
fn writers_and_trimmers_never_show_a_wrong_result() {
    let folder = tempfile::tempdir().unwrap();
    let folder = Some(folder.path().to_owned());
    let config = Config { folder, disk_limit: 64_000, memory_limit: 0, ..Config::default() };
    let work = || {
        let cache = Cache::open(config.clone());
        for number in (0..200).map(|step| step % 20) {
            let result = number.to_string().repeat(400);
            match lookup(&cache, job(number), &[]) {
                Some(found) => assert_eq!(found, result),
                None => _ = cache.store(job(number), &[], result.as_bytes(), b""),
            }
            cache.flush();
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
}

#[test]
fn an_unwritable_folder_is_reported_once_and_clearing_spares_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file");
    fs::write(&file, "mine").unwrap();
    let cache = open(&file);
    cache.store(job(0), &[], b"result", b"");
    assert!(cache.flush()[0].starts_with("cannot write to the cache"));
    assert_eq!(cache.flush(), [""; 0]);

    let cache = open(folder.path());
    cache.set_note(job(0), b"note".to_vec());
    assert_eq!(cache.note(job(0)).unwrap(), b"note");
    cache.clear().unwrap();
    assert_eq!(cache.note(job(0)), None);
    assert!(file.exists());
}

#[test]
fn clearing_trimming_and_auditing_spare_what_is_not_ours() {
    let folder = tempfile::tempdir().unwrap();
    let other_store = format!("v1/ab/{}", "ab".repeat(32));
    let foreign = [
        "v1/notes.txt",
        "v1/ui/atlas.png",
        "v1/ab/a.png",
        "v1/ab/.tmpAbCdEf",
        "v1/notes/todo",
        &other_store,
    ];
    for path in foreign.map(|name| folder.path().join(name)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, [b'x'; 5000]).unwrap();
    }
    let folder = folder.path();
    let config = Config { folder: Some(folder.to_owned()), disk_limit: 0, ..Config::default() };
    let cache = Cache::open(config);
    cache.store(job(0), &[], b"result", b"");
    assert_eq!((cache.usage().entries, cache.audit(|_, _, _| true)), (1, 0));
    cache.flush();
    assert_eq!(cache.usage().entries, 0);
    cache.store(job(1), &[], b"result", b"");
    cache.clear().unwrap();
    assert!(!entry_path(folder, job(1)).exists() && !folder.join("v1/notes/allocated").exists());
    assert_eq!(foreign.map(|name| folder.join(name).exists()), [true; 6]);
}

#[cfg(unix)]
#[test]
fn the_limit_counts_what_the_disk_holds() {
    const LIMIT_KIB: u64 = 1024;
    let folder = tempfile::tempdir().unwrap();
    let path = Some(folder.path().to_owned());
    let cache =
        Cache::open(Config { folder: path, disk_limit: LIMIT_KIB << 10, ..Config::default() });
    (0..600).for_each(|number| _ = cache.store(job(number), &[], &[b'x'; 1000], b""));
    cache.flush();
    let du = std::process::Command::new("du").arg("-sk").arg(folder.path()).output().unwrap();
    let du = String::from_utf8(du.stdout).unwrap();
    let held: u64 = du.split_whitespace().next().unwrap().parse().unwrap();
    assert!((LIMIT_KIB / 2..=LIMIT_KIB).contains(&held), "{held}");
}
