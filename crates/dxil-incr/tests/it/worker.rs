//! Bazel's worker protocol, spoken by hand. `build_tools` has Bazel itself.

use std::collections::BTreeMap;

use dxil_testkit::library::Library;
use serde_json::{Value, json};

use crate::ir;
use crate::project::{Project, Run};

#[test]
fn protobuf_success_is_one_zero_byte() {
    let project = Project::with(&[("a.ll", &ir(1))]);
    let run =
        Run::with_input(&mut project.command("--persistent_worker"), b"\x08\x0a\x04a.ll\x28\x01");
    assert_eq!(run.succeeds().stdout, [0]);
    assert_eq!(project.read("a.dxil"), project.plain("a.ll"));
    Run::with_input(&mut project.command("--persistent_worker"), b"\xff\xff\xff\xff\x7f")
        .fails(1, "limit");
}

#[test]
fn each_json_request_gets_one_answer() {
    let project = Project::with(&[
        ("box/a.ll", &ir(1)),
        ("bad.ll", "?"),
        ("big.ll", &Library::new(3000, 0).to_ir()),
    ]);
    let requests = [
        json!({"requestId": 1, "arguments": ["big.ll"]}),
        json!({"requestId": 1, "cancel": true}),
        json!({"requestId": 2, "arguments": ["a.ll", "--json"], "sandboxDir": "box", "inputs": [{"path": "a.ll"}]}),
        json!({"requestId": 3, "arguments": ["bad.ll"]}),
        json!({"requestId": 4, "arguments": ["bad.ll", "--crash-on-error"]}),
        json!({"requestId": 5, "arguments": ["--watch", "bad.ll"]}),
        json!({"requestId": 99, "cancel": true}),
    ];
    let input = requests.map(|request| format!("{request:#}")).concat();
    let run =
        Run::with_input(&mut project.command("--persistent_worker"), input.as_bytes()).succeeds();
    let answers: Vec<Value> =
        run.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let by_id: BTreeMap<_, _> =
        answers.iter().map(|it| (it["requestId"].as_u64().unwrap(), it)).collect();
    assert_eq!(answers.len(), 5);
    assert_eq!([2, 3, 4, 5].map(|id| by_id[&id]["exitCode"].as_i64().unwrap()), [0, 1, 101, 2]);
    assert_eq!(by_id[&1]["wasCancelled"], !project.path("big.dxil").exists());
    assert!(by_id[&2]["output"].as_str().unwrap().starts_with("{\"built\":1,"));
    assert!(by_id[&3]["output"].as_str().unwrap().starts_with("bad.ll:1:1: error:"));
    assert_eq!(project.read("box/a.dxil"), project.plain("box/a.ll"));
}
