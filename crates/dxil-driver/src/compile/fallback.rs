//! Hands a shader that this compiler doesn't support to DXC.

use dxil_db::Code;
use std::io;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_cache::Key;
use rustc_hash::FxHashSet;
use tempfile::TempDir;

use super::{Job, Origin, Outcome, Verdict, local};
use crate::{
    Aspect, Dependency, Form, ParsedFlags, Program, STANDARD_STREAM, Sources, files, flags,
};

/// What the program `dxc` loads to do its work.
const LIBRARIES: [&str; 2] = ["dxcompiler", "dxil"];

/// `refusal` is this compiler's own outcome.
pub fn compile(dxc: &Utf8Path, job: Job, refusal: &Outcome) -> Outcome {
    let (program, parsed) =
        (job.files.program(dxc), ParsedFlags::parse(&job.shader.flags).unwrap_or_default());
    // Before DXC reads the files, so that an edit meanwhile makes the result stale.
    let (mut dependencies, is_scanned) = local::scan_dependencies(job);
    let mut has_unknown_inputs = true;
    let ran = Run::new(&program, job).and_then(|run| {
        if job.options.wants_dependencies {
            has_unknown_inputs = !(run.confirm_headers(&mut dependencies) && is_scanned);
            dependencies.extend(program.dependencies(&LIBRARIES));
        }
        run.compile(parsed.debug_name.as_deref().map(Utf8Path::new), &dependencies)
    });
    let outcome = ran.unwrap_or_else(|error| {
        // The cause may lie anywhere, such as in a full disk.
        has_unknown_inputs = true;
        Outcome::error(Code::FALLBACK, format!("cannot run {dxc}: {error}"))
    });
    let cause = refusal.diagnostics.iter().find(|it| it.is_unsupported() || it.is_error());
    let explanation = Vec::from_iter(cause.map(|it| it.message.clone()));
    Outcome { origin: Origin::Fallback, explanation, dependencies, has_unknown_inputs, ..outcome }
}

struct Run<'a> {
    dxc: &'a Program<'a>,
    job: Job<'a>,
    /// Where DXC writes, so that its products are put in place as ours are.
    folder: Utf8PathBuf,
    input: Utf8PathBuf,
    _cleanup: TempDir,
}

impl<'a> Run<'a> {
    fn new(dxc: &'a Program, job: Job<'a>) -> io::Result<Run<'a>> {
        // DXC's debug data quotes its command line, so the name is the same each time if it is free.
        let name =
            format!("dxil-incr-{}", &Key::of(&crate::to_bytes(job.shader)).to_string()[..16]);
        let temporary = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir();
        let temporary = temporary.or_else(|_| tempfile::tempdir())?;
        let folder =
            Utf8PathBuf::try_from(temporary.path().to_owned()).map_err(io::Error::other)?;
        let mut input = job.shader.input.clone();
        if input == STANDARD_STREAM {
            input = folder.join("stdin.hlsl");
            files::write(input.as_ref(), job.source, &Sources::default())?;
        }
        Ok(Run { dxc, job, folder, input, _cleanup: temporary })
    }

    fn command(&self) -> Command {
        let (shader, mut command) = (self.job.shader, self.dxc.command());
        command.args(flags::for_dxc(&shader.flags)).args(&shader.dxc_flags);
        let beside_input = (shader.input == STANDARD_STREAM).then_some(".");
        for folder in
            beside_input.into_iter().chain(shader.include_folders.iter().map(String::as_str))
        {
            command.args(["-I", folder]);
        }
        command.arg(&self.input);
        command
    }

    /// Whether DXC reads no header but those in `known`, to which it adds the others. It lists them
    /// only in place of compiling: `TARGET: INPUT \`, then one to a line.
    fn confirm_headers(&self, known: &mut Vec<Dependency>) -> bool {
        let listed = self.command().arg("-M").output().ok().filter(|it| it.status.success());
        let Some(output) = listed.filter(|it| it.stdout.contains(&b':')) else { return false };
        let files = self.job.files;
        let identity =
            |path: &Utf8Path| files.name(&Aspect::Identity("".into()), path).ok().flatten();
        let ours = known.iter().filter_map(Dependency::source).chain([&*self.input]);
        let ours: FxHashSet<_> = ours.filter_map(identity).collect();
        let is_ours = |path: &str| identity(path.into()).is_some_and(|it| ours.contains(&it));
        let listing = String::from_utf8_lossy(&output.stdout);
        let theirs = listing.lines().skip(1).map(|line| line.trim_end_matches(['\\', '\0']).trim());
        let others = theirs.filter(|path| !path.is_empty() && !is_ours(path));
        let before = known.len();
        known.extend(others.map(|path| files.dependency(Aspect::Content, path.into())));
        known.len() == before
    }

    fn compile(
        &self,
        debug_file: Option<&Utf8Path>,
        dependencies: &[Dependency],
    ) -> io::Result<Outcome> {
        let (shader, files) = (self.job.shader, self.job.files);
        let mut forms = shader.forms.clone();
        // The container says what DXC calls the debug data in a folder.
        if forms.contains(&Form::DebugData) && !forms.contains(&Form::Container) {
            forms.push(Form::Container);
        }
        // The container is to name the real file, so DXC must write that itself.
        let debug_file = debug_file.filter(|_| forms.contains(&Form::DebugData));
        if let Some(path) = debug_file {
            let sources =
                dependencies.iter().filter_map(Dependency::source).chain([&*shader.input]);
            files::check_writable(&files.resolve(path), &Sources::new(files.base(), sources))
                .map_err(|error| io::Error::other(format!("it would write {path}, and {error}")))?;
        }
        let debug_folder = self.folder.join("debug/");
        files::prepare_folder(debug_folder.as_ref());
        let place = |form| match form {
            Form::DebugData => debug_file.unwrap_or(&debug_folder).to_owned(),
            _ => self.folder.join(format!("{form:?}")),
        };
        let mut command = self.command();
        for &form in &forms {
            let flags =
                flags_for(form).ok_or(io::Error::other(format!("it has no {form:?} output")))?;
            command.args(flags).arg(place(form));
        }
        let output = command.output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        let about =
            |what| format!("{} {what} {}:\n{}", self.dxc.name, shader.label(), said.trim_end());
        if !output.status.success() {
            return Ok(Outcome::error(Code::FALLBACK, about("rejects")));
        }
        let mut outcome = Outcome::of(Verdict::Built);
        outcome
            .diagnostics
            .extend((!said.trim().is_empty()).then(|| Code::FALLBACK.warning(about("warns of"))));
        for form in forms {
            match files::read_product(&files.resolve(&place(form))) {
                Ok(bytes) => outcome.products.push((form, bytes.into())),
                // Only a root signature may be lacking in a shader that DXC has compiled.
                Err(error) if form == Form::RootSignature && files::is_absence(&error) => {
                    outcome
                        .diagnostics
                        .push(Code::FALLBACK.warning(about("wrote no root signature for")));
                }
                Err(error) => {
                    return Err(io::Error::other(format!("its {form:?} output: {error}")));
                }
            }
        }
        Ok(outcome)
    }
}

fn flags_for(form: Form) -> Option<&'static [&'static str]> {
    Some(match form {
        Form::Container => &["-Fo"],
        Form::Assembly => &["-Fc"],
        Form::Preprocessed => &["-P", "-Fi"],
        Form::Programs => unreachable!("no plan asks for it"),
        Form::RootSignature => &["-Frs"],
        Form::Reflection => &["-Fre"],
        Form::Hash => &["-Fsh"],
        Form::PrivateData => &["-getprivate"],
        Form::DebugData => &["-Fd"],
        Form::Bitcode | Form::Ir | Form::Embedded | Form::RootSignatureText => return None,
    })
}
