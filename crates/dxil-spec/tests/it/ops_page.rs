//! Generates `docs/ops.md`. Run with `UPDATE_EXPECT=1` to write it.

use std::collections::HashSet;
use std::fmt::Display;

use dxil_spec::op::{Attributes, History};
use dxil_spec::{Op, Stage, StageSet};
use dxil_testkit::{checkout, files};

const INTRODUCTION: &str = "\
# DXIL ops

Every operation through Shader Model 6.9. Missing opcodes are reserved. This page is generated:
`UPDATE_EXPECT=1 cargo test -p dxil-spec` writes it from `crates/dxil-spec/src/op/table.rs`.

A cell that changes with the version lists each change, and the newest one that is not above the
target applies. Shader Model 6.N is DXIL 1.N. An entry is checked by its own stage, also in a
library. Other exports have the stage `library`, which lacks thread ids and signatures. A `Barrier`
that involves the thread group (every mode but 2) needs a stage that has one.

| Lowered from | means |
| --- | --- |
| IR | an `llvm.*` or `llvm.dx.*` intrinsic, or a resource access, becomes this op |
| HLSL | only the HLSL front end asks for it |
| nothing | neither emits it |

| Opcode | Op | `dx.op.` class | Since | Overloads | Stages | Attributes | Lowered from |
| --- | --- | --- | --- | --- | --- | --- | --- |
";

/// The sources that choose ops, as opposed to those that only recognise them.
const LOWERING: &[&str] = &[
    "dxil-lower/src/expand.rs",
    "dxil-lower/src/expand",
    "dxil-lower/src/function/emit.rs",
    "dxil-lower/src/function/emit",
    "dxil-lower/src/bind.rs",
];
const HLSL: &[&str] = &["dxil-hlsl/src"];

#[test]
fn the_page_is_current() {
    let (lowering, hlsl) = (ops_named_in(LOWERING), ops_named_in(HLSL));
    let mut page = INTRODUCTION.to_string();
    for &op in Op::ALL {
        let source = match (lowering.contains(&op), hlsl.contains(&op)) {
            (true, _) => "IR",
            (false, true) => "HLSL",
            (false, false) => "nothing",
        };
        let row = op.row();
        let cells = [
            op.opcode().to_string(),
            if op.name() == op.llvm_name() {
                op.to_string()
            } else {
                format!("{op} (LLVM: {})", op.llvm_name())
            },
            format!("`{}`", row.class),
            op.first_model().to_string(),
            history(row.overloads, |it| it),
            history(row.stages, stages),
            history(row.attributes, attributes),
            source.into(),
        ];
        page += &format!("| {} |\n", cells.join(" | "));
    }
    expect_test::expect_file![checkout().join("docs/ops.md")].assert_eq(&page);
}

fn ops_named_in(paths: &[&str]) -> HashSet<Op> {
    let sources = paths.iter().flat_map(|path| files(&checkout().join("crates").join(path), "rs"));
    let text: String = sources.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let paths = text.split(|it: char| !it.is_alphanumeric() && it != ':' && it != '_');
    let names: HashSet<&str> = paths
        .map(|path| path.trim_start_matches("dxil_spec::"))
        .filter_map(|path| path.strip_prefix("Op::").or(path.strip_prefix("Dxil::")))
        .collect();
    Op::ALL.iter().copied().filter(|op| names.contains(op.name())).collect()
}

fn history<T: Copy, D: Display>(history: History<T>, show: impl Fn(T) -> D) -> String {
    let entries = history.iter().enumerate().map(|(index, &(since, value))| match index {
        0 => show(value).to_string(),
        _ => format!("from {since}: {}", show(value)),
    });
    entries.collect::<Vec<_>>().join("; ")
}

fn stages(set: StageSet) -> String {
    match set {
        StageSet::NONE => "removed".into(),
        StageSet::ALL => "all".into(),
        _ => set
            .iter()
            .filter(|&it| it != Stage::Library)
            .fold(StageSet::NONE, StageSet::with)
            .to_string(),
    }
}

fn attributes(set: Attributes) -> String {
    let names = set.iter_names().map(|(name, _)| name.replace('_', "").to_lowercase());
    names.collect::<Vec<_>>().join(", ")
}
