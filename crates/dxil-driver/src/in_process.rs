//! A single compile in another program's process: dxc's arguments and a text in, outputs in memory.

use dxil_db::Code;
use std::io;
use std::sync::Mutex;

use crate::validator::Validator;

use crate::{
    Cancel, Compilers, Failure, Files, Form, Job, JobOptions, Outcome, ParsedFlags, Recipe,
    Request, STANDARD_STREAM, Shader, SharedPrograms, Supplier, Target, Verdict, files, output,
};

/// The host needs its memory for other things.
const WARM_MEMORY: u64 = 256 << 20;

/// What calls share. Any number of them may run at once.
pub struct Session {
    compilers: Compilers,
    shared: SharedPrograms,
    pub validator: Validator,
    /// The calls in progress. Those that look alike get a number each, and so a compiler each.
    running: Mutex<Vec<(Shader, usize)>>,
}

/// What a host passes to a compile.
pub struct Call<'a> {
    pub arguments: &'a [String],
    pub source: &'a [u8],
    /// Whether the caller can take debug data apart from the container, as `-Fd` does.
    pub takes_debug_data: bool,
}

/// What a host gets back.
pub struct Reply {
    pub status: Status,
    /// The output that was asked for, and is empty after a failure.
    pub primary: Kind,
    pub outputs: Vec<Output>,
    /// What to tell the user if DXC takes the call over.
    pub takeover_note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Built,
    Errors,
    WrongArguments,
    Unsupported,
}

pub struct Output {
    pub kind: Kind,
    /// The file that the arguments name for it.
    pub name: Option<String>,
    pub bytes: Vec<u8>,
}

/// Which of a reply's outputs it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Container,
    Messages,
    DebugData,
    Hash,
    Listing,
    Preprocessed,
    Dependencies,
    Reflection,
    RootSignature,
}

/// Each part that can be had apart from the container.
const PARTS: [(Form, Kind); 4] = [
    (Form::RootSignature, Kind::RootSignature),
    (Form::Reflection, Kind::Reflection),
    (Form::Hash, Kind::Hash),
    (Form::DebugData, Kind::DebugData),
];

impl Default for Session {
    fn default() -> Session {
        Session {
            compilers: Compilers::new(WARM_MEMORY),
            shared: SharedPrograms::default(),
            validator: Validator::default(),
            running: Mutex::default(),
        }
    }
}

impl Session {
    /// Needs the stack of a [`crate::stack::thread`].
    pub fn compile(&self, call: &Call, includes: Supplier) -> Reply {
        match plan(call) {
            Ok((request, target)) => {
                let files = with_main_file(&target.shaders[0], call.source, includes);
                let outcome = self.run(&request, &target.shaders[0], call.source, &files);
                outcome.product(Form::Container).inspect(|it| self.validator.note(it));
                reply(&request, &target, outcome, &files)
            }
            Err(failure) => Reply::failure(Status::WrongArguments, failure.message),
        }
    }

    fn run(&self, request: &Request, shader: &Shader, source: &[u8], files: &Files) -> Outcome {
        let mut running = self.running.lock().unwrap();
        let is_free = |&number: &usize| running.iter().all(|it| (&it.0, it.1) != (shader, number));
        let number = (0..).find(is_free).expect("calls are finitely many");
        running.push((shader.clone(), number));
        drop(running);

        let (threads, cancel) = (request.settings.jobs, Cancel::default());
        let options =
            JobOptions { threads, keep_warm: true, skips_absent_parts: true, ..Default::default() };
        let job =
            Job { options, shared: Some(&self.shared), ..Job::new(shader, source, files, &cancel) };
        let outcome = self.compilers.compile(&number.to_string(), job);
        self.running.lock().unwrap().retain(|it| (&it.0, it.1) != (shader, number));
        outcome
    }
}

impl Reply {
    pub fn failure(status: Status, message: String) -> Reply {
        let takeover_note = Some(format!("the shader went to DXC: {message}"));
        let text = format!("{}\n", Code::OPTIONS.error(message));
        let outputs = vec![
            Output { kind: Kind::Container, name: None, bytes: Vec::new() },
            Output { kind: Kind::Messages, name: None, bytes: text.into() },
        ];
        Reply { status, primary: Kind::Container, outputs, takeover_note }
    }

    /// Appends it to the messages.
    pub fn add_note(&mut self, note: &str) {
        for messages in self.outputs.iter_mut().filter(|output| output.kind == Kind::Messages) {
            messages.bytes.extend(format!("note: {note}\n").bytes());
        }
    }
}

/// The bytes of a file, for a host's include handler. Where there is no file the error is `NotFound`.
pub fn read_file(path: &str) -> io::Result<Vec<u8>> {
    let path = if path == STANDARD_STREAM { "./-" } else { path };
    match Files::new("".as_ref()).read(path.into()) {
        Ok(content) => Ok(content.bytes.clone()),
        Err(error) if files::is_absence(&error) => Err(io::ErrorKind::NotFound.into()),
        Err(error) => Err(error),
    }
}

/// As in DXC, a source that includes itself gets the call's text, which may be in no file.
fn with_main_file(shader: &Shader, source: &[u8], includes: Supplier) -> Files {
    let plain = |path: &str| path.replace('\\', "/").trim_start_matches("./").to_owned();
    let (main, source) = (plain(shader.path()), source.to_owned());
    let supply = move |path: &str| {
        if plain(path) == main { Ok(source.clone()) } else { includes(path) }
    };
    Files::supplied_by(Box::new(supply))
}

/// The program's plan for the same arguments, with every output that a caller may ask for.
fn plan(call: &Call) -> Result<(Request, Target), Failure> {
    let request = Request::parse_call(call.arguments)?;
    let mut target = request.plan()?.targets.remove(0);
    let shader = &mut target.shaders[0];
    let has_debug_data = ParsedFlags::parse(&shader.flags)?.options.debug_info.is_some();
    let splits = has_debug_data && call.takes_debug_data || shader.forms.contains(&Form::DebugData);
    shader.forms = match primary(&request) {
        Kind::Container => {
            let parts = PARTS.iter().map(|part| part.0);
            let parts = parts.filter(|&form| splits || form != Form::DebugData);
            [Form::Container].into_iter().chain(parts).collect()
        }
        _ => vec![Form::Preprocessed],
    };
    Ok((request, target))
}

/// As in DXC, dependencies are listed in place of a compile.
fn primary(request: &Request) -> Kind {
    match (request.outputs.preprocesses, &request.outputs.depfile) {
        (true, _) => Kind::Preprocessed,
        (false, Some(_)) => Kind::Dependencies,
        (false, None) => Kind::Container,
    }
}

fn reply(request: &Request, target: &Target, mut outcome: Outcome, files: &Files) -> Reply {
    let asked = &request.outputs;
    outcome
        .diagnostics
        .splice(..0, request.warnings.iter().cloned().map(|it| Code::OPTIONS.warning(it)));
    let render = |recipe: &Recipe| output::render(recipe, target, &[&outcome], files);
    let output = |kind, name: Option<&camino::Utf8PathBuf>, bytes: Option<Vec<u8>>| Output {
        kind,
        name: name.map(ToString::to_string),
        bytes: bytes.unwrap_or_default(),
    };

    let primary = primary(request);
    let (name, bytes) = match primary {
        Kind::Preprocessed => (&asked.preprocessed, render(&Recipe::Product(Form::Preprocessed))),
        Kind::Dependencies => {
            let mut recipes = target.outputs.iter().map(|output| &output.recipe);
            (&None, recipes.find(|it| matches!(it, Recipe::Depfile { .. })).and_then(render))
        }
        _ => (&asked.main, render(&Recipe::Product(Form::Container))),
    };
    let messages = render(&Recipe::Messages(request.settings.format));
    let mut outputs = vec![
        output(primary, name.as_ref(), bytes),
        output(Kind::Messages, asked.messages.as_ref(), messages),
    ];
    for (form, kind) in PARTS {
        let Some(bytes) = outcome.product(form) else { continue };
        let name = asked.parts.iter().find(|part| part.0 == form).map(|part| &part.1);
        let mut part = output(kind, name, Some(bytes.to_vec()));
        if kind == Kind::DebugData {
            part.name = output::debug_name(bytes);
        }
        outputs.push(part);
    }
    let status = match outcome.verdict {
        Verdict::Built => Status::Built,
        Verdict::Unsupported => Status::Unsupported,
        Verdict::Errors | Verdict::Crashed | Verdict::Cancelled => Status::Errors,
    };
    let cause = outcome.diagnostics.iter().find(|it| it.is_error());
    let takeover_note =
        cause.map(|it| format!("{} went to DXC: {}", target.shaders[0].input, it.message));
    Reply { status, primary, outputs, takeover_note }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_lowers_only_what_no_earlier_call_did() {
        let session = Session::default();
        let lowered = |define: &str, factor: u32| {
            let arguments = &["-Tlib_6_3".to_owned(), format!("-D{define}")];
            let source = &format!(
                "export int a(int x) {{ return x * {factor}; }} export int b(int x) {{ return -x; }}"
            )
.into_bytes();
            let (request, target) =
                plan(&Call { arguments, source, takes_debug_data: true }).unwrap();
            let outcome =
                session.run(&request, &target.shaders[0], source, &Files::new("".as_ref()));
            assert!(outcome.succeeded(), "{:?}", outcome.diagnostics);
            outcome.executed.get("lower_function").copied().unwrap_or(0)
        };
        let calls = || [lowered("A", 3), lowered("A", 5), lowered("UNUSED", 5), lowered("x=y", 5)];
        let counts =
            std::thread::scope(|it| crate::stack::thread().spawn_scoped(it, calls).unwrap().join());
        assert_eq!(counts.unwrap(), [2, 1, 0, 2]);
    }
}
