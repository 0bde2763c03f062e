//! `IDxcOperationResult` and `IDxcResult`.

use dxil_driver::in_process::{Kind, Reply, Status};

use crate::blob::{self, IBlob};
use crate::com::{self, Class, Code, Com, Guid, IUnknown, Interface, Method, Out, Result, This};
use crate::com::{call, guard, guid, table};
use crate::text::UTF8;

pub enum IResult {}

impl Interface for IResult {
    const ID: Guid = guid(0x58346cda_dde7_4497_9461_6f87af5e0659);
}

const OPERATION_RESULT_ID: Guid = guid(0xcedb484a_d4e9_445a_b991_ca21ca157dc2);
/// The `DXC_OUT_KIND` of no output.
const NONE: u32 = 0;
/// With room for those that DXC has yet to add.
const MOST_KINDS: u32 = 32;

/// `DXC_OUT_KIND`, and the code page if the output is text.
fn describe(kind: Kind) -> (u32, Option<u32>) {
    match kind {
        Kind::Container => (1, None),
        Kind::Messages => (2, Some(UTF8)),
        Kind::DebugData => (3, None),
        Kind::Hash => (4, None),
        Kind::Listing => (5, Some(UTF8)),
        Kind::Preprocessed => (6, Some(UTF8)),
        Kind::Dependencies => (7, Some(UTF8)),
        Kind::Reflection => (8, None),
        Kind::RootSignature => (9, None),
    }
}

struct Outputs {
    status: Code,
    primary: u32,
    /// In the order of their kinds.
    all: Vec<Output>,
}

struct Output {
    kind: u32,
    is_text: bool,
    name: Option<String>,
    /// A blob, but for one of DXC's kinds.
    object: Com,
}

pub fn from_reply(reply: Reply) -> Com<IResult> {
    let status = match reply.status {
        Status::Built => Code::OK,
        Status::Errors | Status::Unsupported => Code::FAILED,
        Status::WrongArguments => Code::INVALID_ARGUMENT,
    };
    let outputs = reply.outputs.into_iter().map(|output| {
        let (kind, code_page) = describe(output.kind);
        let object = blob::copy(&output.bytes, code_page).cast().expect("every object has it");
        Output { kind, is_text: code_page.is_some(), name: output.name, object }
    });
    create(status, describe(reply.primary).0, outputs.collect())
}

/// The result of a class other than the compiler.
pub fn of_container(status: Code, container: Option<Com<IBlob>>, messages: &str) -> Com<IResult> {
    let output = |kind, blob: Com<IBlob>| {
        let (kind, code_page) = describe(kind);
        Output {
            kind,
            is_text: code_page.is_some(),
            name: None,
            object: blob.cast().expect("every object has it"),
        }
    };
    let container = output(Kind::Container, container.unwrap_or_else(|| blob::copy(&[], None)));
    create(status, container.kind, vec![container, output(Kind::Messages, blob::utf8(messages))])
}

fn create(status: Code, primary: u32, mut all: Vec<Output>) -> Com<IResult> {
    all.sort_by_key(|output| output.kind);
    com::create(Outputs { status, primary, all }).cast().expect("its table says so")
}

impl Com<IResult> {
    /// An output with its name, from a result of ours or of DXC's.
    pub fn output(&self, kind: Kind) -> Option<(Com<IBlob>, Option<Com<IBlob>>)> {
        self.output_as(describe(kind).0)
    }

    /// A copy of DXC's result, with a note before its messages.
    pub fn with_note(&self, note: &str) -> Option<Com<IResult>> {
        let mut status = Code::FAILED;
        // SAFETY: these are `GetStatus` and `PrimaryOutput`.
        let primary = unsafe {
            call!(self, 3, fn(&mut status => &mut Code) -> Code).check().ok()?;
            call!(self, 10, fn() -> u32)
        };
        let copy = |kind| {
            let (object, name) = self.output_as(kind)?;
            Some(Output { kind, is_text: false, name: name.and_then(|it| it.text().ok()), object })
        };
        // DXC's own `GetOutputByIndex` skips some.
        let mut all: Vec<_> = (1..=MOST_KINDS).filter_map(copy).collect();
        let kind = describe(Kind::Messages).0;
        let theirs = all.extract_if(.., |output| output.kind == kind).next();
        let said = theirs.as_ref().and_then(|it| it.object.cast::<IBlob>().ok()?.text().ok());
        let text = format!("dxil-incr: note: {note}\n{}", said.unwrap_or_default());
        let (name, object) = (theirs.and_then(|it| it.name), blob::utf8(&text).cast().ok()?);
        all.push(Output { kind, is_text: true, name, object });
        Some(create(status, primary, all))
    }

    fn output_as<I: Interface>(&self, kind: u32) -> Option<(Com<I>, Option<Com<IBlob>>)> {
        let (mut object, mut name) = (None, None);
        // SAFETY: this is `GetOutput`.
        unsafe {
            call!(self, 7, fn(
                kind => u32, &IUnknown::ID => &Guid, &mut object => &mut Option<Com>,
                &mut name => &mut Option<Com<IBlob>>
            ) -> Code)
        };
        Some((object?.cast().ok()?, name))
    }
}

// SAFETY: `IDxcResult` adds the last five.
unsafe impl Class for Outputs {
    const TABLES: &[(&[Guid], &[Method])] = &[(
        &[OPERATION_RESULT_ID, IResult::ID],
        table![status, result, errors, has_output, output, count, kind_at, primary],
    )];
}

impl Outputs {
    fn find(&self, kind: u32) -> Result<&Output> {
        self.all.iter().find(|output| output.kind == kind).ok_or(Code::INVALID_ARGUMENT)
    }
}

extern "system" fn status(this: This<Outputs>, out: Out<Code>) -> Code {
    guard(|| out.set(this.status))
}

extern "system" fn result(this: This<Outputs>, out: Out<Option<Com<IBlob>>>) -> Code {
    out.answer(|| this.find(this.primary)?.object.cast())
}

extern "system" fn errors(this: This<Outputs>, out: Out<Option<Com<IBlob>>>) -> Code {
    out.answer(|| this.find(describe(Kind::Messages).0)?.object.cast())
}

extern "system" fn has_output(this: This<Outputs>, kind: u32) -> u32 {
    this.find(kind).is_ok().into()
}

extern "system" fn output(
    this: This<Outputs>,
    kind: u32,
    interface: &Guid,
    out: Out<Option<Com>>,
    name: Out<Option<Com<IBlob>>>,
) -> Code {
    _ = name.set(None);
    out.answer(|| {
        let output = this.find(kind)?;
        // DXC makes wide text under `-encoding wide`. Here it is made for whoever asks.
        let blob = match output.is_text && *interface == blob::WIDE_ID {
            true => blob::wide(&output.object.cast::<IBlob>()?.text()?).query(interface)?,
            false => output.object.query(interface)?,
        };
        _ = name.set(output.name.as_deref().map(blob::wide));
        Ok(blob)
    })
}

extern "system" fn count(this: This<Outputs>) -> u32 {
    this.all.len() as u32
}

extern "system" fn kind_at(this: This<Outputs>, index: u32) -> u32 {
    this.all.get(index as usize).map_or(NONE, |output| output.kind)
}

extern "system" fn primary(this: This<Outputs>) -> u32 {
    this.primary
}
