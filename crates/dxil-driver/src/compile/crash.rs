//! Turns a panic into one shader's failure, and saves a file that reproduces it.

use dxil_db::Code;
use std::any::Any;
use std::io::{self, Write};
use std::path::PathBuf;

use super::{Compilers, Job, Outcome, Verdict};
use crate::flags::quote;
use crate::{Form, Language, Shader};

/// The outcome of a job that ended in `panic`.
pub fn report(job: Job, panic: &(dyn Any + Send)) -> Outcome {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    let saved = match save_reproducer(job) {
        Ok(path) => format!("{} reproduces it", path.display()),
        Err(error) => format!("no reproducer could be saved: {error}"),
    };
    let message =
        format!("a bug in the compiler stopped {}: {cause}\n  {saved}", job.shader.label());
    Outcome { verdict: Verdict::Crashed, ..Outcome::error(Code::INTERNAL, message) }
}

/// One file that needs no other, with its command in the first line.
fn save_reproducer(job: Job) -> io::Result<PathBuf> {
    let (suffix, comment, text) = match job.shader.language() {
        Language::Hlsl => (".hlsl", "//", preprocessed(job)),
        Language::Ir => (".ll", ";", None),
        Language::Bitcode | Language::Container => {
            return Err(io::Error::other("the input is not text; keep it with the command"));
        }
    };
    let text = dxil_db::decode(text.as_deref().unwrap_or(job.source));
    let flags: Vec<_> = job.shader.flags.iter().map(|flag| quote(flag)).collect();
    let mut file = tempfile::Builder::new().prefix("dxil-incr-crash-").suffix(suffix).tempfile()?;
    write!(file, "{comment} dxil-incr {} ({})\n{text}", flags.join(" "), crate::IDENTITY)?;
    Ok(file.keep()?.1)
}

/// `None` if the preprocessor is what panics.
fn preprocessed(job: Job) -> Option<Vec<u8>> {
    let shader = Shader { forms: vec![Form::Preprocessed], ..job.shader.clone() };
    let fresh = Job::new(&shader, job.source, job.files, job.cancel);
    let outcome = (shader != *job.shader).then(|| Compilers::new(0).compile("", fresh))?;
    outcome.product(Form::Preprocessed).map(<[u8]>::to_vec)
}
