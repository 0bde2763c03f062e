//! What engines read from our containers, against DXC's for the same HLSL.

use std::collections::BTreeSet;

use dxil_container::PartName;
use dxil_container::read::Container;
use dxil_testkit::{checkout, dxc, files, process};
use serde_json::Value;

use crate::{Outcome, dxil_incr};

/// The listing and `dump --json` of the shaders under `testdata/rules/reflection`.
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

/// Each shader under `testdata/interfaces`, with each of its `Flags`, looks to an engine as DXC's does.
pub fn interfaces_agree_with_dxc() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("shader.dxil");
    for shader in files(&checkout().join("testdata/interfaces"), "hlsl") {
        let source = std::fs::read_to_string(&shader)?;
        let variants = source.lines().filter_map(|line| line.strip_prefix("// Flags:"));
        let variants = Vec::from_iter(variants.map(|it| Vec::from_iter(it.split_whitespace())));
        assert!(!variants.is_empty(), "{} has no flags", shader.display());
        for flags in variants {
            process::bytes(dxil_incr().args(&flags).arg(&shader).arg("-Fo").arg(&path), &[])?;
            let (ours, theirs) = (std::fs::read(&path)?, dxc::compile_file(&shader, &flags)?);
            dxc::validate(&ours)?;
            let (ours, theirs) = (interface(&ours)?, interface(&theirs)?);
            let differences = Vec::from_iter(ours.symmetric_difference(&theirs));
            assert!(differences.is_empty(), "{} {flags:?}: {differences:#?}", shader.display());
        }
    }
    Ok(())
}

/// What Direct3D's reflection says, and the root signature.
fn interface(container: &[u8]) -> Result<BTreeSet<String>, libtest_mimic::Failed> {
    let root_signature = Container::parse(container)?.part(PartName::ROOT_SIGNATURE);
    let mut facts: BTreeSet<_> = dxc::reflect(container)?.lines().map(String::from).collect();
    facts.insert(format!("root signature {root_signature:?}"));
    Ok(facts)
}
