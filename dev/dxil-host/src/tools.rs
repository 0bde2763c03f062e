//! The classes that make or judge a container.

use crate::com::{Buffer, Library, Object, Result, call, guid, made, wide};

const RESULT: u128 = 0x58346cda_dde7_4497_9461_6f87af5e0659;

/// What a compile gives. An output that it lacks is empty.
pub struct Outcome {
    pub container: Vec<u8>,
    pub pdb: Vec<u8>,
    pub reflection: Vec<u8>,
}

/// A step of `IDxcContainerBuilder`.
#[derive(Clone, Copy)]
pub enum Edit<'a> {
    Add(&'a [u8; 4], &'a [u8]),
    Remove(&'a [u8; 4]),
}

/// The result of an operation, or its messages.
fn product(result: &Object) -> Result<Vec<u8>> {
    match result.count(3)? {
        0 => Ok(made(|out| call!(result, 4, out)).map(|it| it.bytes()).unwrap_or_default()),
        status => Err(format!("{status:#x} {}", made(|out| call!(result, 5, out))?.text())),
    }
}

impl Library {
    /// `arguments` name the source too. Includes come from the disk.
    pub fn compile(self, source: &[u8], arguments: &[impl AsRef<str>]) -> Result<Outcome> {
        let compiler = self.create(
            0x73e22d93_e6ce_47f3_b5bf_f0664f39c1b0,
            0x228b4687_5a6a_4730_900c_9702b2203f54,
        )?;
        let (utils, words) = (self.utils()?, wide(arguments));
        let handler = made(|out| call!(utils, 9, out))?;
        let (words, count) = (words.pointers.as_ptr(), arguments.len() as u32);
        let result = made(|out| {
            call!(compiler, 3, &Buffer::of(source), words, count, *handler, &guid(RESULT), out)
        })?;
        let output = |kind: u32| {
            let blob = made(|out| {
                call!(result, 7, kind, &guid(0x8ba5fb08_5195_40e2_ac58_0d989c3a0102), out)
            });
            blob.map(|it| it.bytes()).unwrap_or_default()
        };
        Ok(Outcome { container: product(&result)?, pdb: output(3), reflection: output(8) })
    }

    /// The container as the validator leaves it, when it may sign in place.
    pub fn validate(self, container: &[u8], more_flags: u32) -> Result<Vec<u8>> {
        const IN_PLACE: u32 = 1;
        let validator = self.create(
            0x8ca3e215_f728_4cf3_8cdd_88af917587a1,
            0xa6e82bd2_1fd7_4826_9811_2857e797f49a,
        )?;
        let blob = self.blob(container)?;
        product(&made(|out| call!(validator, 3, *blob, IN_PLACE | more_flags, out))?)?;
        Ok(blob.bytes())
    }

    pub fn edit(self, container: &[u8], edits: &[Edit<'_>]) -> Result<Vec<u8>> {
        let builder = self.create(
            0x94134294_411f_4574_b4d0_8741e25240d2,
            0x334b1f50_2292_4b35_99a1_25588d8c17fe,
        )?;
        call!(builder, 3, *self.blob(container)?).check()?;
        for edit in edits {
            match *edit {
                Edit::Add(name, data) => {
                    call!(builder, 4, u32::from_le_bytes(*name), *self.blob(data)?)
                }
                Edit::Remove(name) => call!(builder, 5, u32::from_le_bytes(*name)),
            }
            .check()?;
        }
        product(&made(|out| call!(builder, 6, out))?)
    }

    pub fn link(
        self,
        libraries: &[Vec<u8>],
        entry: &str,
        profile: &str,
        flags: &[&str],
    ) -> Result<Vec<u8>> {
        let linker = self.create(
            0xef6a8087_b0ea_4d56_9e45_d07e1a8b7806,
            0xf1b5be2a_62dd_4327_a1c2_42ac1e1e78e6,
        )?;
        let (names, target, words) = (
            wide((0..libraries.len()).map(|it| format!("lib{it}"))),
            wide([entry, profile]),
            wide(flags),
        );
        for (&name, library) in names.pointers.iter().zip(libraries) {
            call!(linker, 3, name, *self.blob(library)?).check()?;
        }
        let (names, count) = (names.pointers.as_ptr(), libraries.len() as u32);
        let (entry, profile, words) =
            (target.pointers[0], target.pointers[1], words.pointers.as_ptr());
        product(&made(|out| {
            call!(linker, 4, entry, profile, names, count, words, flags.len() as u32, out)
        })?)
    }

    /// Runs DXC's passes on a module's bitcode.
    pub fn optimize(self, bitcode: &[u8], passes: &[&str]) -> Result<Vec<u8>> {
        let optimizer = self.create(
            0xae2cd79f_cc22_453f_9b6b_b124e7a5204c,
            0x25740e2e_9cba_401b_9119_4fb42f39f270,
        )?;
        let (blob, words, mut text) = (self.blob(bitcode)?, wide(passes), None::<Object>);
        let words = words.pointers.as_ptr();
        Ok(made(|out| call!(optimizer, 5, *blob, words, passes.len() as u32, out, &mut text))?
            .bytes())
    }

    /// The bitcode of a PDB's or a container's debug program.
    pub fn debug_bitcode(self, bytes: &[u8]) -> Result<Vec<u8>> {
        const PROGRAM_HEADER: usize = 24;
        let reader = self.create(
            0xb9f54489_55b8_400c_ba3a_1675e4728b91,
            0xd2c21b26_8350_4bdc_976a_331ce6f4c54c,
        )?;
        let mut index = 0_u32;
        call!(reader, 3, *self.blob(bytes)?).check()?;
        call!(reader, 7, u32::from_le_bytes(*b"ILDB"), &mut index).check()?;
        Ok(made(|out| call!(reader, 6, index, out))?.bytes().split_off(PROGRAM_HEADER))
    }
}
