//! Hands a shader that this compiler doesn't support to DXC.

use std::path::{self, Path};
use std::process::{Command, Stdio};
use std::{fs, io};

use camino::Utf8Path;
use serde_bytes::ByteBuf;

use super::{Job, Origin, Outcome, Verdict};
use crate::files::Sighting;
use crate::plan::Form;
use crate::{command_line, messages};

/// `refusal` is this compiler's own outcome.
pub fn compile(dxc: &Path, job: Job, refusal: &Outcome) -> Outcome {
    let mut outcome = run(dxc, job)
        .unwrap_or_else(|error| Outcome::error(format!("cannot run {}: {error}", dxc.display())));
    outcome.origin = Origin::Fallback;
    outcome.explanation = Vec::from_iter(
        refusal.diagnostics.iter().find(|it| it.is_unsupported()).map(|it| it.message.clone()),
    );
    let known: Vec<_> =
        refusal.reads.iter().filter(|read| !outcome.reads.contains(read)).cloned().collect();
    outcome.reads.extend(known);
    outcome
}

fn run(dxc: &Path, job: Job) -> io::Result<Outcome> {
    let reads = headers(dxc, job)?;
    let folder = tempfile::tempdir()?;
    let mut command = command(dxc, job)?;
    for &form in &job.shader.forms {
        let flags =
            flags_for(form).ok_or(io::Error::other(format!("it has no {form:?} output")))?;
        command.args(flags).arg(folder.path().join(format!("{form:?}")));
    }
    let output = command.output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    let about =
        |what| format!("{} {what} {}:\n{}", dxc.display(), job.shader.label(), said.trim_end());
    if !output.status.success() {
        return Ok(Outcome { reads, ..Outcome::error(about("rejects")) });
    }
    let product =
        |&form| Ok((form, ByteBuf::from(fs::read(folder.path().join(format!("{form:?}")))?)));
    Ok(Outcome {
        products: job.shader.forms.iter().map(product).collect::<io::Result<_>>()?,
        diagnostics: Vec::from_iter(
            (!said.trim().is_empty()).then(|| messages::warning(about("warns of"))),
        ),
        reads,
        ..Outcome::of(Verdict::Built)
    })
}

/// DXC lists dependencies only in place of compiling: `TARGET: INPUT \`, then one to a line.
fn headers(dxc: &Path, job: Job) -> io::Result<Vec<Sighting>> {
    let output = command(dxc, job)?.arg("-M").output()?;
    let listing = String::from_utf8_lossy(&output.stdout);
    let paths =
        listing.lines().skip(1).map(|line| Utf8Path::new(line.trim_end_matches('\\').trim()));
    let sightings =
        paths.map(|path| Sighting { path: path.to_owned(), content: job.files.key(path) });
    Ok(sightings.filter(|sighting| sighting.content.is_some()).collect())
}

fn command(dxc: &Path, job: Job) -> io::Result<Command> {
    let is_on_path = dxc.components().count() == 1;
    let mut command = Command::new(if is_on_path { dxc.to_owned() } else { path::absolute(dxc)? });
    command.current_dir(job.files.base().join(".")).stdin(Stdio::null());
    command.args(command_line::for_dxc(&job.shader.flags));
    for folder in &job.shader.include_folders {
        command.arg("-I").arg(folder);
    }
    command.arg(&job.shader.input);
    Ok(command)
}

fn flags_for(form: Form) -> Option<&'static [&'static str]> {
    Some(match form {
        Form::Container => &["-Fo"],
        Form::Assembly => &["-Fc"],
        Form::Preprocessed => &["-P", "-Fi"],
        Form::RootSignature => &["-Frs"],
        Form::Reflection => &["-Fre"],
        Form::Hash => &["-Fsh"],
        Form::DebugData => &["-Fd"],
        Form::Bitcode | Form::Ir | Form::Embedded | Form::RootSignatureText => return None,
    })
}
