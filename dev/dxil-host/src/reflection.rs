//! Calls every method of the reflection interfaces, with wrong indices and names too.

use std::ffi::CString;

use crate::com::{Buffer, Guid, Library, Raw, Result, Returned, call, guid, made};

const SHADER: Guid = guid(0x5a58797d_a72c_478d_8ba2_efc6b0efe88e);
const LIBRARY: Guid = guid(0x8e349d19_54db_4a56_9dc9_119d87bdb804);
const NO_SUCH_NAME: &str = "no such name";

// The fields of each description: `s` a string, `w` a word, `b` a byte, `q` eight bytes.
const BINDING: &str = "swwwwwwwww";
const PARAMETER: &str = "swwwwbbww";
const BUFFER: &str = "swwww";
const VARIABLE: &str = "swwwqwwww";
const TYPE: &str = "wwwwwwws";

/// A description as a method has filled it in. It has no fields if the method failed.
#[derive(Default)]
struct Described {
    numbers: Vec<u64>,
    name: Option<String>,
}

impl Described {
    fn count(&self, field: usize) -> u32 {
        self.numbers.get(field).copied().unwrap_or(0) as u32
    }

    fn c_name(&self) -> CString {
        CString::new(self.name.as_deref().unwrap_or(NO_SUCH_NAME)).expect("it was one")
    }
}

#[derive(Default)]
struct Walk(Vec<String>);

impl Library {
    /// Of a container, a PDB, or a compile's reflection: a line for each answer.
    pub fn reflect(self, bytes: &[u8]) -> Result<Vec<String>> {
        let (utils, mut walk) = (self.utils()?, Walk::default());
        walk.either(|interface| made(|out| call!(utils, 13, &Buffer::of(bytes), interface, out)))?;
        Ok(walk.0)
    }

    /// What `IDxcContainerReflection` says, with the reflection of each part.
    pub fn reflect_parts(self, bytes: &[u8]) -> Result<Vec<String>> {
        let reader = self.create(
            0xb9f54489_55b8_400c_ba3a_1675e4728b91,
            0xd2c21b26_8350_4bdc_976a_331ce6f4c54c,
        )?;
        let mut walk = Walk(vec![format!("before loading {:?}", reader.count(4))]);
        call!(reader, 3, *self.blob(bytes)?).check()?;
        for index in 0..=reader.count(4)? {
            let (mut name, mut found) = (0_u32, 0_u32);
            let named = call!(reader, 5, index, &mut name).check();
            let search = call!(reader, 7, name, &mut found).check();
            let size = made(|out| call!(reader, 6, index, out)).map(|it| it.bytes().len());
            walk.0.push(format!("part {named:?} {name:x} {search:?} {found} {size:?}"));
            let reflected =
                walk.either(|interface| made(|out| call!(reader, 8, index, interface, out)));
            walk.0.push(format!("reflected {}", reflected.is_ok()));
        }
        Ok(walk.0)
    }
}

impl Walk {
    fn either(&mut self, create: impl Fn(&Guid) -> Result<crate::com::Object>) -> Result<()> {
        // DXC makes either for any program, if it can.
        let shader = create(&SHADER).ok().filter(|shader| {
            const LIBRARY_STAGE: u32 = 6;
            let mut room = [0_u32; 64];
            call!(shader, 3, &mut room);
            room[0] >> 16 != LIBRARY_STAGE
        });
        match shader {
            Some(shader) => self.shader(*shader),
            None => self.library(*create(&LIBRARY)?),
        }
        Ok(())
    }

    fn note(&mut self, what: &str, answer: impl std::fmt::Debug) {
        self.0.push(format!("{what} {answer:?}"));
    }

    fn describe(
        &mut self,
        what: &str,
        fields: &str,
        method: impl FnOnce(&mut [u64; 32]) -> Returned,
    ) -> Described {
        let (mut room, mut described) = ([0; 32], Described::default());
        let (status, mut end) = (method(&mut room).check(), 0_usize);
        let mut strings = Vec::new();
        for field in fields.chars().filter(|_| status.is_ok()) {
            let size = match field {
                'b' => 1,
                'w' => 4,
                _ => 8,
            };
            let offset = end.next_multiple_of(size);
            let value = room[offset / 8] >> (offset % 8 * 8) & u64::MAX >> (64 - 8 * size);
            end = offset + size;
            match field {
                's' => strings.push(Returned(value as usize).text()),
                _ => described.numbers.push(value),
            }
        }
        self.note(what, (status, &strings, &described.numbers));
        Described { name: strings.pop().flatten(), ..described }
    }

    fn shader(&mut self, it: Raw) {
        let own =
            self.describe("shader", &format!("ws{}", "w".repeat(36)), |room| call!(it, 3, room));
        self.resources(it, [4, 5, 6, 10, 11], own.count(2), own.count(3));
        for (slot, field) in [(7, 4), (8, 5), (9, 28)] {
            for index in 0..=own.count(field) {
                self.describe("parameter", PARAMETER, |room| call!(it, slot, index, room));
            }
        }
        self.note("counts", [12, 13, 14, 15, 16, 18].map(|slot| call!(it, slot).number()));
        self.note("for each sample", call!(it, 17).number() as u8);
        self.describe("feature level", "w", |room| call!(it, 19, room));
        let [mut x, mut y, mut z] = [7_u32; 3];
        self.note("threads", (call!(it, 20, &mut x, &mut y, &mut z).number(), x, y, z));
        self.note("threads, with no room", call!(it, 20).number());
        self.note("requires", call!(it, 21).0);
    }

    fn library(&mut self, it: Raw) {
        let own = self.describe("library", "sww", |room| call!(it, 3, room));
        for index in 0..=own.count(1) {
            let function = call!(it, 4, index).raw().expect("there is always one");
            let own = self.describe("function", &format!("ws{}qswb", "w".repeat(25)), |room| {
                call!(function, 0, room)
            });
            self.resources(function, [1, 2, 3, 4, 5], own.count(2), own.count(3));
            let parameter = call!(function, 6, 0).raw().expect("there is always one");
            self.describe("its parameter", "", |room| call!(parameter, 0, room));
        }
    }

    /// The slots are those for a buffer by index and by name, a binding, a variable by name, and a
    /// binding by name.
    fn resources(&mut self, it: Raw, slots: [usize; 5], buffers: u32, bindings: u32) {
        for index in 0..=bindings {
            let name =
                self.describe("binding", BINDING, |room| call!(it, slots[2], index, room)).c_name();
            self.describe("by name", BINDING, |room| call!(it, slots[4], name.as_ptr(), room));
        }
        for index in 0..=buffers {
            let buffer = call!(it, slots[0], index).raw().expect("there is always one");
            let own = self.describe("buffer", BUFFER, |room| call!(buffer, 0, room));
            self.note("by name", call!(it, slots[1], own.c_name().as_ptr()).raw() == Some(buffer));
            for index in 0..=own.count(1) {
                let variable = call!(buffer, 1, index).raw().expect("there is always one");
                let name =
                    self.describe("variable", VARIABLE, |room| call!(variable, 0, room)).c_name();
                let found = [call!(buffer, 2, name.as_ptr()), call!(it, slots[3], name.as_ptr())];
                self.note("by name", found.map(|it| it.raw().map(|it| it == variable)));
                self.note(
                    "owner and slot",
                    (call!(variable, 2).raw() == Some(buffer), call!(variable, 3, 0).number()),
                );
                self.ty(call!(variable, 1).raw().expect("there is always one"));
            }
        }
    }

    fn ty(&mut self, it: Raw) {
        let own = self.describe("type", TYPE, |room| call!(it, 0, room));
        self.note(
            "relations",
            ([4, 9, 10].map(|slot| call!(it, slot, it).number()), call!(it, 7).number()),
        );
        self.note(
            "related",
            [5, 6, 8].map(|slot| call!(it, slot, 0).raw().map(|other| other == it)),
        );
        for index in 0..=own.count(5) {
            let name = Described { name: call!(it, 3, index).text(), ..Described::default() };
            let member = call!(it, 1, index).raw().expect("there is always one");
            let found = call!(it, 2, name.c_name().as_ptr()).raw();
            self.note("member", (name.name, found.map(|it| it == member)));
            match index < own.count(5) {
                true => self.ty(member),
                false => _ = self.describe("no member", TYPE, |room| call!(member, 0, room)),
            }
        }
    }
}
