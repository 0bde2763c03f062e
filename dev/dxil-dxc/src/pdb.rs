//! What `IDxcPdbUtils2`, and so PIX, reads from a shader's debug data, a fact to a line.

use anyhow::Result;

use crate::com::{Guid, Object, call, check};

const CLASS: Guid =
    Guid(0x54621dfb, 0xf2ce, 0x457e, [0xae, 0x8c, 0xec, 0x35, 0x5f, 0xae, 0xec, 0x7c]);
const INTERFACE: Guid =
    Guid(0x4315d938, 0xf369, 0x4f93, [0x95, 0xa2, 0x25, 0x20, 0x17, 0xcc, 0x38, 0x07]);

// The places of the methods in the interface.
const LOAD: usize = 3;
const SOURCE_COUNT: usize = 4;
const SOURCE: usize = 5;
const SOURCE_NAME: usize = 6;
/// Each list's count, which the method for its items follows.
const LISTS: [(usize, &str); 2] = [(11, "argument"), (15, "define")];
const TEXTS: [(usize, &str); 4] = [(17, "profile"), (18, "entry"), (19, "main"), (21, "name")];
const HASH: usize = 20;

pub fn describe(pdb: &[u8]) -> Result<Vec<String>> {
    let (reader, blob) = (Object::create(&CLASS, &INTERFACE)?, Object::blob(pdb)?);
    let mut facts = Vec::new();
    // SAFETY: the slots and their types are those of the interface.
    unsafe {
        check(call!(reader, LOAD, (blob => Object) -> i32))?;
        let text = |blob: Object| from_wide(blob.bytes());
        for (slot, kind) in TEXTS {
            facts.push(format!("{kind} {}", text(reader.get(slot)?)));
        }
        facts.push(format!("hash {:02x?}", reader.get::<Object>(HASH)?.bytes()));
        for (slot, kind) in LISTS {
            for index in 0..reader.get(slot)? {
                facts.push(format!("{kind} {}", text(reader.get_at(slot + 1, index)?)));
            }
        }
        for index in 0..reader.get(SOURCE_COUNT)? {
            let name = text(reader.get_at(SOURCE_NAME, index)?);
            let source = String::from_utf8_lossy(reader.get_at::<Object>(SOURCE, index)?.bytes());
            facts.push(format!("source {name} {:?}", source.trim_end_matches('\0')));
        }
    }
    Ok(facts)
}

fn from_wide(bytes: &[u8]) -> String {
    let unit = |bytes: &[u8]| bytes.iter().rev().fold(0, |unit, &byte| unit << 8 | u32::from(byte));
    let units = bytes.chunks(size_of::<hassle_rs::os::WCHAR>()).map(unit);
    units.take_while(|&unit| unit != 0).filter_map(char::from_u32).collect()
}
