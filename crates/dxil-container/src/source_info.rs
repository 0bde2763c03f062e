//! The `SRCI` part of a PDB: the sources and the arguments that a shader was compiled from.

use crate::read::{Cursor, Result};
use crate::write::Bytes;
use crate::{Part, PartName};

const CONTENTS: u16 = 0;
const NAMES: u16 = 1;
const ARGUMENTS: u16 = 2;
const ZLIB: u16 = 1;
/// Of a part and of a section.
const HEADER_SIZE: usize = 8;
/// The flags whose value may be part of the same word.
const JOINED: &str = "D E I T Fc Fd Fe Fh Fi Fo Fre Frs Fsh Vn";
const LARGEST_CONTENTS: usize = 1 << 30;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceInfo {
    /// The path and the text of each, the main file first.
    pub sources: Vec<(String, Vec<u8>)>,
    /// Each flag without its `-`, and its value. Either may be empty.
    pub arguments: Vec<(String, String)>,
}

/// Pairs each flag of a command line with the word after it, unless that is a flag too.
pub fn pair_arguments(words: &[String]) -> Vec<(String, String)> {
    let (mut words, mut pairs) = (words.iter().peekable(), Vec::new());
    while let Some(word) = words.next() {
        pairs.push(match word.strip_prefix('-') {
            Some(word)
                if let Some(flag) =
                    JOINED.split(' ').find(|it| word.starts_with(it) && word != *it) =>
            {
                (flag.to_owned(), word[flag.len()..].to_owned())
            }
            Some(flag) => {
                let value = words.next_if(|next| !next.starts_with('-'));
                (flag.to_owned(), value.cloned().unwrap_or_default())
            }
            None => (String::new(), word.clone()),
        });
    }
    pairs
}

/// `None` if the paths take more than the 64 KiB that the format has for them.
pub fn write(sources: &[(&str, &str)], arguments: &[(String, String)]) -> Option<Part> {
    let (mut paths, mut texts, mut pairs) = (Bytes::default(), Bytes::default(), Bytes::default());
    for (path, text) in sources {
        let (path_size, text_size) = (path.len() + 1, text.len() + 1);
        paths.size(16 + path_size.next_multiple_of(4)).u32(0).size(path_size).size(text_size);
        paths.c_string(path).align();
        texts.size(12 + text_size.next_multiple_of(4)).u32(0).size(text_size);
        texts.c_string(text).align();
    }
    arguments.iter().for_each(|(flag, value)| _ = pairs.c_string(flag).c_string(value));

    let mut sections = [NAMES, CONTENTS, ARGUMENTS].map(|kind| (kind, Bytes::default()));
    let [(_, names), (_, contents), (_, args)] = &mut sections;
    names.u32(0).size(sources.len()).u16(paths.len().try_into().ok()?).raw(&paths.finish());
    let texts = texts.finish();
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(&texts, 1);
    contents.u32(0).u16(0).u16(ZLIB).size(packed.len()).size(texts.len()).size(sources.len());
    contents.raw(&packed);
    args.u32(0).size(pairs.len()).size(arguments.len()).raw(&pairs.finish());

    let size = |data: &Bytes| HEADER_SIZE + data.len().next_multiple_of(4);
    let mut out = Bytes::default();
    out.size(HEADER_SIZE + sections.iter().map(|it| size(&it.1)).sum::<usize>());
    out.u16(0).u16(sections.len() as u16);
    for (kind, data) in sections {
        out.size(size(&data)).u16(0).u16(kind).raw(&data.finish()).align();
    }
    Some(out.into_part(PartName::SOURCE_INFO))
}

pub(crate) fn read(mut part: Cursor<'_>) -> Result<SourceInfo> {
    let [_size, _flags, section_count] = [part.u32()?, part.u16()?.into(), part.u16()?.into()];
    let (mut paths, mut texts, mut arguments) = (Vec::new(), None, Vec::new());
    for _ in 0..section_count {
        let mut section = record(&mut part)?;
        let [_flags, kind] = [section.u16()?, section.u16()?];
        match kind {
            NAMES => {
                let ([_flags, count], _size) = (section.words()?, section.u16()?);
                paths = section.repeat(count, |names| record(names)?.c_string_at(12))?;
            }
            CONTENTS if texts.is_none() => texts = Some(read_contents(section)?),
            ARGUMENTS => {
                let [_flags, _size, count] = section.words()?;
                arguments = section.repeat(count, |it| Ok((it.c_string()?, it.c_string()?)))?;
            }
            _ => {}
        }
    }
    let texts = texts.unwrap_or_default();
    if paths.len() != texts.len() {
        return Err(part.error("its names and its contents are of different files"));
    }
    Ok(SourceInfo { sources: paths.into_iter().zip(texts).collect(), arguments })
}

fn read_contents(mut section: Cursor<'_>) -> Result<Vec<Vec<u8>>> {
    let (_size, _flags, compression) = (section.u32()?, section.u16()?, section.u16()?);
    let [stored_size, size, count] = section.words()?;
    let (stored, limit) = (section.bytes(stored_size)?, LARGEST_CONTENTS.min(size as usize));
    let entries = match compression {
        ZLIB => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stored, limit)
            .map_err(|_| section.error("its sources cannot be decompressed"))?,
        _ => stored.to_vec(),
    };
    Cursor::new(Some(PartName::SOURCE_INFO), &entries).repeat(count, |entries| {
        let mut entry = record(entries)?;
        let [_flags, size] = entry.words()?;
        Ok(entry.bytes(size.saturating_sub(1))?.to_vec())
    })
}

/// What follows a size that counts itself.
fn record<'a>(cursor: &mut Cursor<'a>) -> Result<Cursor<'a>> {
    let size = cursor.u32()?;
    cursor.section(size.saturating_sub(4))
}
