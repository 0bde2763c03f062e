//! The STAT part of the shaders under `testdata/rules/reflection`, against DXC's for the same HLSL.

use dxil_testkit::{checkout, dxc, files, process};
use serde_json::Value;

use crate::{Outcome, dxil_incr};

pub fn agrees_with_dxc() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("shader.dxil");
    let dumped = |container: &[u8]| -> Result<Value, libtest_mimic::Failed> {
        std::fs::write(&path, container)?;
        let report = process::bytes(dxil_incr().args(["dump", "--json"]).arg(&path), &[])?;
        Ok(serde_json::from_slice::<Value>(&report)?["module"]["constant_buffers"].take())
    };
    for shader in files(&checkout().join("testdata/rules/reflection"), "hlsl") {
        for flags in [&["-T", "ps_6_0"][..], &["-T", "ps_6_6", "-enable-16bit-types", "-Zpr"]] {
            process::bytes(dxil_incr().args(flags).arg(&shader).arg("-Fo").arg(&path), &[])?;
            let (ours, theirs) = (std::fs::read(&path)?, dxc::compile_file(&shader, flags)?);
            dxc::validate(&ours)?;
            let listed = members(&dxc::disassemble(&theirs)?);
            assert!(listed.len() > 10, "DXC lists {listed:#?}");
            assert_eq!(members(&dxc::disassemble(&ours)?), listed);
            assert_eq!(dumped(&ours)?, dumped(&theirs)?);
        }
    }
    Ok(())
}

/// Without array lengths, which DXC's listing gets wrong for its own arrays of matrices.
fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().map(|word| word.split('[').next().unwrap_or(word)).collect()
}

/// The members and offsets that DXC's listing reads from the part, sorted, as ids may differ.
fn members(listing: &str) -> Vec<String> {
    let lines = listing.lines().filter(|line| line.contains("; Offset:"));
    let mut members: Vec<_> = lines.map(|it| words(it).join(" ")).collect();
    members.sort();
    members
}
