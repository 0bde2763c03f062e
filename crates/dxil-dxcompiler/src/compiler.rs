//! `IDxcCompiler` to `IDxcCompiler3`, and `IDxcVersionInfo` to `IDxcVersionInfo3`.

use std::ptr::NonNull;

use dxil_driver::in_process::{Call, Kind, Status};
use widestring::WideChar;

use crate::arguments::{self, Define};
use crate::blob::{Buffer, IBlob};
use crate::com::{Array, Class, Code, Com, Guid, Interface, Lent, Method, Out, Result, This};
use crate::com::{guid, table};
use crate::includes::{self, IHandler};
use crate::result::{self, IResult};
use crate::text::{self, Wide};
use crate::{fallback, session, version};

pub enum ICompiler3 {}

impl Interface for ICompiler3 {
    const ID: Guid = guid(0x228b4687_5a6a_4730_900c_9702b2203f54);
}

pub struct Compiler;

impl version::Versioned for Compiler {}

// SAFETY: `IDxcCompiler2` and `IDxcVersionInfo2` each add one method to the interface before them.
unsafe impl Class for Compiler {
    const TABLES: &[(&[Guid], &[Method])] = &[
        (&[ICompiler3::ID], table![compile_buffer, disassemble_buffer]),
        (
            &[
                guid(0x8c210bf3_011f_4422_8d70_6f9acb8db617),
                guid(0xa005a9d9_b8bb_4594_b5c9_0e633bec4d37),
            ],
            table![compile_blob, preprocess, disassemble_blob, compile_with_debug],
        ),
        (
            version::IDS,
            table![version::number::<Self>, version::flags::<Self>, version::commit::<Self>],
        ),
        (version::THIRD_ID, table![version::string::<Self>]),
    ];
}

fn compile(call: &Call, handler: &Lent<IHandler>) -> Com<IResult> {
    let handler = handler.as_deref().cloned().map(includes::remembering);
    let mut reply = session::compile(call, handler.as_ref());
    if matches!(reply.status, Status::Unsupported | Status::WrongArguments)
        && let Some(result) = fallback::compile(call, handler.as_ref())
    {
        // Some hosts take any message for a failure, and they can ask for none.
        let note = reply.takeover_note.filter(|_| !fallback::has_flag(call, "no-warnings"));
        return note.and_then(|note| result.with_note(&note)).unwrap_or(result);
    }
    if reply.status == Status::Unsupported {
        reply.add_note(&fallback::advice());
    }
    result::from_reply(reply)
}

/// A compile by one of the older methods, which name the source apart from the flags.
fn compile_named(
    source: &Lent<IBlob>,
    name: &Wide,
    mut arguments: Vec<String>,
    handler: &Lent<IHandler>,
    takes_debug_data: bool,
) -> Result<Com<IResult>> {
    let source = source.as_ref().ok_or(Code::INVALID_ARGUMENT)?.text()?;
    if let Some(name) = name.optional().filter(|name| !name.is_empty()) {
        // A virtual path such as `/Engine/a.hlsl` would pass for a flag.
        arguments.extend(name.starts_with(['/', '-', '@']).then(|| "--".to_owned()));
        arguments.push(name);
    }
    Ok(compile(
        &Call { arguments: &arguments, source: source.as_bytes(), takes_debug_data },
        handler,
    ))
}

extern "system" fn compile_buffer(
    _: This<Compiler>,
    source: Option<&Buffer>,
    words: Array<Wide>,
    word_count: u32,
    handler: Lent<IHandler>,
    interface: &Guid,
    out: Out<Option<Com>>,
) -> Code {
    out.answer(|| {
        let source = source.ok_or(Code::INVALID_ARGUMENT)?;
        let source = text::decode(source.bytes()?, source.code_page)?;
        // SAFETY: the count is the array's.
        let arguments = &arguments::strings(unsafe { words.items(word_count as usize) }?)?;
        compile(&Call { arguments, source: source.as_bytes(), takes_debug_data: true }, &handler)
            .query(interface)
    })
}

extern "system" fn disassemble_buffer(
    _: This<Compiler>,
    container: Option<&Buffer>,
    interface: &Guid,
    out: Out<Option<Com>>,
) -> Code {
    out.answer(|| {
        let container = container.ok_or(Code::INVALID_ARGUMENT)?.bytes()?;
        result::from_reply(session::disassemble(container)).query(interface)
    })
}

#[rustfmt::skip]
extern "system" fn compile_blob(
    this: This<Compiler>,
    source: Lent<IBlob>,
    name: Wide,
    entry: Wide,
    profile: Wide,
    words: Array<Wide>,
    word_count: u32,
    defines: Array<Define>,
    define_count: u32,
    handler: Lent<IHandler>,
    out: Out<Option<Com<IResult>>>,
) -> Code {
    compile_with_debug(
        this, source, name, entry, profile, words, word_count, defines, define_count, handler, out,
        Out::UNWANTED, Out::UNWANTED,
    )
}

extern "system" fn compile_with_debug(
    _: This<Compiler>,
    source: Lent<IBlob>,
    name: Wide,
    entry: Wide,
    profile: Wide,
    words: Array<Wide>,
    word_count: u32,
    defines: Array<Define>,
    define_count: u32,
    handler: Lent<IHandler>,
    out: Out<Option<Com<IResult>>>,
    debug_name: Out<Option<NonNull<WideChar>>>,
    debug_data: Out<Option<Com<IBlob>>>,
) -> Code {
    _ = (debug_name.set(None), debug_data.set(None));
    out.answer(|| {
        // SAFETY: the counts are the arrays'.
        let (words, defines) =
            unsafe { (words.items(word_count as usize)?, defines.items(define_count as usize)?) };
        let flags = arguments::flags(entry.optional(), profile.optional(), words, defines)?;
        let result = compile_named(&source, &name, flags, &handler, debug_data.is_wanted())?;
        if let Some((data, name)) = result.output(Kind::DebugData) {
            if let Some(name) = name.filter(|_| debug_name.is_wanted()) {
                debug_name.set(Some(text::hand_over(&text::widen(&name.text()?))?))?;
            }
            _ = debug_data.set(Some(data));
        }
        Ok(result)
    })
}

extern "system" fn preprocess(
    _: This<Compiler>,
    source: Lent<IBlob>,
    name: Wide,
    words: Array<Wide>,
    word_count: u32,
    defines: Array<Define>,
    define_count: u32,
    handler: Lent<IHandler>,
    out: Out<Option<Com<IResult>>>,
) -> Code {
    out.answer(|| {
        // SAFETY: the counts are the arrays'.
        let (words, defines) =
            unsafe { (words.items(word_count as usize)?, defines.items(define_count as usize)?) };
        let mut flags = arguments::flags(None, None, words, defines)?;
        flags.extend(["-P", "-Fi", "preprocessed.hlsl"].map(str::to_owned));
        compile_named(&source, &name, flags, &handler, false)
    })
}

extern "system" fn disassemble_blob(
    _: This<Compiler>,
    container: Lent<IBlob>,
    out: Out<Option<Com<IBlob>>>,
) -> Code {
    out.answer(|| {
        let reply = session::disassemble(container.ok_or(Code::INVALID_ARGUMENT)?.bytes());
        Ok(result::from_reply(reply).output(Kind::Listing).ok_or(Code::INVALID_CONTAINER)?.0)
    })
}
