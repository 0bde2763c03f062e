//! `IDxcPdbUtils` and `IDxcPdbUtils2`, which differ mostly in how they hand out strings.

use std::sync::{Mutex, MutexGuard};

use dxil_reflect::debug_data::DebugData;

use crate::blob::{self, IBlob};
use crate::com::{self, Bool, Class, Code, Com, Guid, Lent, Method, Out, Result, This};
use crate::com::{guard, guid, table};
use crate::session;
use crate::text::{self, BasicString, UTF8};

#[derive(Default)]
pub struct PdbUtils(Mutex<Loaded>);

#[derive(Default)]
struct Loaded {
    data: DebugData,
    /// By [`SOURCES`] and the like.
    lists: [Vec<String>; 4],
}

const SOURCES: usize = 0;
const FLAGS: usize = 1;
const ARGUMENTS: usize = 2;
const DEFINES: usize = 3;

/// A kind of string.
trait Text: Sized {
    fn new(text: &str) -> Result<Self>;
}

impl Text for BasicString {
    fn new(text: &str) -> Result<Self> {
        text::basic_string(text)
    }
}

impl Text for Com<IBlob> {
    fn new(text: &str) -> Result<Self> {
        Ok(blob::wide(text))
    }
}

type Old = BasicString;
type New = Com<IBlob>;

// SAFETY: these are the methods of the two interfaces. One may leave its parameters unread, as the
// caller clears them away on every 64-bit system.
#[rustfmt::skip]
unsafe impl Class for PdbUtils {
    const TABLES: &[(&[Guid], &[Method])] = &[
        (&[guid(0x4315d938_f369_4f93_95a2_252017cc3807)], table![
            load, count::<SOURCES>, source, item::<New, SOURCES>, zero, library,
            count::<FLAGS>, item::<New, FLAGS>, count::<ARGUMENTS>, item::<New, ARGUMENTS>,
            pair_count, pair::<New>, count::<DEFINES>, item::<New, DEFINES>,
            profile::<New>, entry::<New>, main_file::<New>, hash, name::<New>, compiler,
            zero, no_blob, no_blob, is_full, is_reference,
        ]),
        (&[guid(0xe6c9647e_9d6a_4c3b_b94c_524b5a6c343d)], table![
            load, count::<SOURCES>, source, item::<Old, SOURCES>,
            count::<FLAGS>, item::<Old, FLAGS>, count::<ARGUMENTS>, item::<Old, ARGUMENTS>,
            pair_count, pair::<Old>, count::<DEFINES>, item::<Old, DEFINES>,
            profile::<Old>, old_entry, main_file::<Old>, hash, name::<Old>, is_full, withdrawn,
            compiler, withdrawn, withdrawn, withdrawn, withdrawn,
        ]),
    ];
}

impl PdbUtils {
    fn loaded(&self) -> MutexGuard<'_, Loaded> {
        self.0.lock().unwrap()
    }
}

/// What is absent is null, and no failure.
fn give<T: Text>(out: &Out<Option<T>>, text: Option<&String>) -> Code {
    guard(|| out.set(text.filter(|it| !it.is_empty()).map(|it| T::new(it)).transpose()?))
}

extern "system" fn load(this: This<PdbUtils>, blob: Lent<IBlob>) -> Code {
    guard(|| {
        *this.loaded() = Loaded::default();
        let bytes = blob.as_ref().ok_or(Code::POINTER)?.bytes();
        let data = session::on_own_thread(|| DebugData::read(bytes), || {});
        let data = data.map_err(|_| Code::UNEXPECTED)?.map_err(|_| Code::INVALID_ARGUMENT)?;
        let lists = [
            data.info.sources.iter().map(|it| text::native_path(&it.0)).collect(),
            data.words(|flag| !matches!(flag, "E" | "T" | "D")),
            data.words(|_| true),
            data.values("D").map(str::to_owned).collect(),
        ];
        *this.loaded() = Loaded { data, lists };
        Ok(())
    })
}

extern "system" fn count<const LIST: usize>(this: This<PdbUtils>, out: Out<u32>) -> Code {
    out.describe(Some(this.loaded().lists[LIST].len() as u32))
}

extern "system" fn item<T: Text, const LIST: usize>(
    this: This<PdbUtils>,
    index: u32,
    out: Out<Option<T>>,
) -> Code {
    out.answer(|| {
        T::new(this.loaded().lists[LIST].get(index as usize).ok_or(Code::INVALID_ARGUMENT)?)
    })
}

extern "system" fn source(this: This<PdbUtils>, index: u32, out: Out<Option<Com<IBlob>>>) -> Code {
    out.answer(|| {
        let sources = &this.loaded().data.info.sources;
        Ok(blob::exact_copy(&sources.get(index as usize).ok_or(Code::INVALID_ARGUMENT)?.1, UTF8))
    })
}

extern "system" fn pair_count(this: This<PdbUtils>, out: Out<u32>) -> Code {
    out.describe(Some(this.loaded().data.info.arguments.len() as u32))
}

extern "system" fn pair<T: Text>(
    this: This<PdbUtils>,
    index: u32,
    name: Out<Option<T>>,
    value: Out<Option<T>>,
) -> Code {
    guard(|| {
        let pairs = &this.loaded().data.info.arguments;
        let pair = pairs.get(index as usize).ok_or(Code::INVALID_ARGUMENT)?;
        give(&name, Some(&pair.0)).check()?;
        give(&value, Some(&pair.1)).check()
    })
}

extern "system" fn profile<T: Text>(this: This<PdbUtils>, out: Out<Option<T>>) -> Code {
    give(&out, this.loaded().data.profile.as_ref())
}

extern "system" fn old_entry(this: This<PdbUtils>, out: Out<Option<Old>>) -> Code {
    give(&out, this.loaded().data.entry.as_ref())
}

extern "system" fn entry<T: Text>(this: This<PdbUtils>, out: Out<Option<T>>) -> Code {
    // A library's may be empty, and is then not absent.
    guard(|| out.set(this.loaded().data.entry.as_ref().map(|it| T::new(it)).transpose()?))
}

extern "system" fn main_file<T: Text>(this: This<PdbUtils>, out: Out<Option<T>>) -> Code {
    give(&out, this.loaded().lists[SOURCES].first())
}

extern "system" fn name<T: Text>(this: This<PdbUtils>, out: Out<Option<T>>) -> Code {
    give(&out, this.loaded().data.name.as_ref())
}

extern "system" fn hash(this: This<PdbUtils>, out: Out<Option<Com<IBlob>>>) -> Code {
    out.answer(|| Ok(blob::copy(this.loaded().data.hash.as_ref().ok_or(Code::FAILED)?, None)))
}

extern "system" fn compiler(this: This<PdbUtils>, out: Out<Option<Com>>) -> Code {
    out.answer(|| Ok(com::create(this.loaded().data.compiler.clone().ok_or(Code::FAILED)?)))
}

extern "system" fn is_full(this: This<PdbUtils>) -> Bool {
    this.loaded().data.is_full.into()
}

/// Whether it only names its PDB.
extern "system" fn is_reference(this: This<PdbUtils>) -> Bool {
    let data = &this.loaded().data;
    (data.info.sources.is_empty() && !data.is_full).into()
}

/// Of libraries' PDBs and of a custom toolchain, which only the Xbox's compiler writes.
extern "system" fn zero(_: This<PdbUtils>, out: Out<u32>) -> Code {
    out.describe(Some(0))
}

extern "system" fn no_blob(_: This<PdbUtils>, out: Out<Option<Com>>) -> Code {
    out.describe(Some(None))
}

extern "system" fn library(_: This<PdbUtils>) -> Code {
    Code::INVALID_ARGUMENT
}

/// The methods that compiled again, which DXC no longer implements.
extern "system" fn withdrawn(_: This<PdbUtils>) -> Code {
    Code::NOT_IMPLEMENTED
}
