//! Calls every method of `IDxcPdbUtils` and `IDxcPdbUtils2` that reads.

use crate::com::{Library, Object, Raw, Result, Returned, call, guid, made};

pub(crate) const CLASS: u128 = 0x54621dfb_f2ce_457e_ae8c_ec355faeec7c;
pub(crate) const SECOND: u128 = 0x4315d938_f369_4f93_95a2_252017cc3807;
const FIRST: u128 = 0xe6c9647e_9d6a_4c3b_b94c_524b5a6c343d;

impl Library {
    /// A line for each answer.
    pub fn read_pdb(self, bytes: &[u8]) -> Result<Vec<String>> {
        let second = self.create(CLASS, SECOND)?;
        call!(second, 3, *self.blob(bytes)?).check()?;
        let from_blob = |it: Returned| it.raw().map(Object).and_then(|it| call!(it, 6).wide_text());
        let mut lines = common(&second, 2, &from_blob)?;
        lines.extend(common(&second.cast(&guid(FIRST))?, 0, &Returned::wide_text)?);
        lines.push(format!("libraries {:?}, toolchain {:?}", second.count(7), second.count(23)));
        lines.push(format!(
            "full, reference {:?}",
            [26, 27].map(|slot| call!(second, slot).number() as u8)
        ));
        let version = made(|out| call!(second, 22, out)).and_then(|it| {
            let [mut major, mut minor] = [0_u32; 2];
            call!(it, 3, &mut major, &mut minor).check()?;
            let (third, mut text) =
                (it.cast(&guid(0x5e13e843_9d25_473c_9ad2_03b2d0b44b1e))?, 0_usize);
            call!(third, 3, &mut text).check()?;
            Ok((major, minor, it.count(4)?, Returned(text).text()))
        });
        lines.push(format!("version {version:?}"));
        Ok(lines)
    }
}

/// The second interface has `shift` more methods before those for flags.
fn common(
    it: &Object,
    shift: usize,
    read: &dyn Fn(Returned) -> Option<String>,
) -> Result<Vec<String>> {
    let (raw, mut lines): (Raw, _) = (**it, Vec::new());
    for index in 0..it.count(4)? {
        lines.push(format!(
            "source {:?}",
            made(|out| call!(raw, 5, index, out)).map(|it| it.text())
        ));
    }
    let lists = [
        ("path", 4, 6),
        ("flag", 7 + shift, 8 + shift),
        ("argument", 9 + shift, 10 + shift),
        ("pair", 11 + shift, 12 + shift),
        ("define", 13 + shift, 14 + shift),
    ];
    for (what, count, item) in lists {
        for index in 0..=it.count(count)? {
            let [mut first, mut second] = [0_usize; 2];
            let status = call!(raw, item, index, &mut first, &mut second).check();
            lines.push(format!(
                "{what} {status:?} {:?}",
                [first, second].map(|it| read(Returned(it)))
            ));
        }
    }
    for (what, slot) in [("profile", 15), ("entry", 16), ("main", 17), ("name", 19)] {
        let mut text = 0_usize;
        let status = call!(raw, slot + shift, &mut text).check();
        lines.push(format!("{what} {status:?} {:?}", read(Returned(text))));
    }
    lines.push(format!(
        "hash {:02x?}",
        made(|out| call!(raw, 18 + shift, out)).map(|it| it.bytes())
    ));
    Ok(lines)
}
