//! Runs the `; CASE:` lines of a module that has blanks.
//!
//! A blank is `${NAME=default}`. A case reads `NAME=value & NAME=value -> verdict`:
//!
//! | verdict | the container |
//! | --- | --- |
//! | `valid` | is signed, and DXC's validator accepts it |
//! | `newer` | is signed, and the validator is too old for it |
//! | `unsigned: TEXT` | comes with that warning and no digest, and the validator rejects it |
//! | `error: TEXT` | is not written |
//! | `as DXC: STRING` | is valid, and has the `RTS0` that DXC makes of the string |

use std::collections::HashMap;
use std::path::Path;

use dxil_container::PartName;
use dxil_container::read::{Container, DigestState};
use dxil_testkit::{dxc, process};

use crate::{Outcome, dxil_incr, for_each_directive};

pub fn run(file: &Path) -> Outcome {
    let template = std::fs::read_to_string(file)?;
    for_each_directive(&template, "CASE", |case| {
        let (settings, verdict) = case.split_once("-> ").ok_or("the case has no verdict")?;
        let settings = settings.split(" & ").filter_map(|it| it.trim().split_once('=')).collect();
        let module = fill(&template, &settings)?;
        let output = process::output(dxil_incr().args(["-", "-o", "-"]), module.as_bytes())?;
        let (container, said) = (&output.stdout[..], String::from_utf8_lossy(&output.stderr));

        let (kind, text) = verdict.split_once(": ").unwrap_or((verdict, ""));
        let says_enough = match kind {
            "error" => said.contains(verdict) && container.is_empty(),
            "unsigned" => said.contains(&format!("warning: {text}")),
            _ => said.is_empty(),
        };
        if !says_enough || output.status.code() != Some((kind == "error").into()) {
            return Err(
                format!("the compiler ended with {}, and said:\n{said}", output.status).into()
            );
        }
        match kind {
            "error" => Ok(()),
            "valid" => Ok(dxc::validate(container)?),
            "newer" => beyond_the_validator(container, DigestState::Valid),
            "unsigned" => beyond_the_validator(container, DigestState::Unsigned),
            "as DXC" => same_root_signature(container, text, settings.get("VERSION") == Some(&"1")),
            _ => Err("unknown verdict".into()),
        }
    })
}

fn fill(template: &str, settings: &HashMap<&str, &str>) -> Result<String, String> {
    let mut unused = settings.clone();
    let mut pieces = template.split("${");
    let mut module = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let (blank, rest) = piece.split_once('}').ok_or("a blank has no end")?;
        let (name, default) = blank.split_once('=').ok_or("a blank has no default")?;
        unused.remove(name);
        module.extend([settings.get(name).unwrap_or(&default), rest]);
    }
    if unused.is_empty() { Ok(module) } else { Err(format!("there is no blank for {unused:?}")) }
}

fn beyond_the_validator(container: &[u8], expected: DigestState) -> Outcome {
    match Container::parse(container)?.digest_state() {
        state if state != expected => Err(format!("the digest is {state:?}").into()),
        _ if dxc::validate_unsigned(container).is_ok() => Err("the validator accepts it".into()),
        _ => Ok(()),
    }
}

fn same_root_signature(ours: &[u8], text: &str, is_1_0: bool) -> Outcome {
    dxc::validate(ours)?;
    let source = format!("[RootSignature(\"{text}\")] [numthreads(1, 1, 1)] void main() {{}}");
    let version = if is_1_0 { "rootsig_1_0" } else { "rootsig_1_1" };
    let theirs = dxc::compile(&source, &["-T", "cs_6_6", "-force-rootsig-ver", version])?;
    let part = |bytes| Container::parse(bytes).map(|it| it.part(PartName::ROOT_SIGNATURE));
    match (part(ours)?, part(&theirs)?) {
        (Some(ours), Some(theirs)) if ours == theirs => Ok(()),
        (ours, theirs) => Err(format!("we wrote\n{ours:?}\nand DXC\n{theirs:?}").into()),
    }
}
