//! The values that debug info gives variables, against those that DXC's gives them.

mod program;

use std::collections::BTreeMap;

use dxil_container::read::Container;
use dxil_container::{PartName, Signing, assemble, write};
use dxil_host::debugger::PASSES;
use dxil_ir::{
    BinOp, Body, CastOp, Constant, Global, Linkage, Md, MdNode, Op, Rewrite, Type, Value,
};
use dxil_testkit::{Case, dxc, job::words};

use crate::toolbox::{compile, ours, theirs};

const SOURCE: &str = include_str!("shaders/variables.hlsl");

/// At a store: its line, its calls' lines, and the bits of each `NAME+OFFSET CALLS` that has any.
type Stop = (u32, String, BTreeMap<String, u32>);

enum Event {
    Store(u32, String),
    Value(String),
    NoValue(String),
}

fn calls(location: &MdNode) -> String {
    let caller = |it: &MdNode| it.field("inlinedAt")?.as_node().cloned();
    let lines = std::iter::successors(caller(location), caller).map(|it| number(it.field("line")));
    format!("{:?}", Vec::from_iter(lines))
}

fn number(field: Option<Md>) -> u32 {
    if let Some(Md::Word(word)) = field { word.parse().unwrap() } else { 0 }
}

fn callee(body: &Body, inst: Value) -> &str {
    if let Op::Call(callee) = body[inst].op { &body[callee].name } else { "" }
}

/// Runs the debug program with a log in place of each `llvm.dbg.value` and each store.
fn step_through(container: &[u8]) -> Vec<Stop> {
    let program = Container::parse(container).unwrap().program(PartName::DEBUG_PROGRAM).unwrap();
    let mut module = dxil_bitcode::read_module(program.unwrap().bitcode).unwrap();
    let (initializer, linkage) = (Some(Constant::i32(0)), Linkage::Internal);
    module.globals.push(Global { initializer, linkage, ..Global::new("logged".into(), Type::I32) });
    module.named_metadata.retain(|it| it.name != "llvm.dbg.cu");

    let (body, mut events) = (&mut module.functions[0].body, Vec::new());
    let store = body.insts().find(|&it| callee(body, it) == "dx.op.bufferStore.i32").unwrap();
    let (store, handle) = (body[store].clone(), body[body[store].args[1]].clone());
    body.rewrite(|b, inst| {
        let data = b.body[inst].clone();
        b.body[inst].attachments.clear();
        let (event, value) = match callee(b.body, inst) {
            "dx.op.bufferStore.i32" => {
                let location = data.attachment("dbg").unwrap();
                (Event::Store(number(location.field("line")), calls(location)), b.i32(0))
            }
            "llvm.dbg.value" => {
                let [variable, piece] =
                    [2, 3].map(|at| b.body[data.args[at]].attachments[0].node.clone());
                let name = variable.field("name").unwrap();
                let value = b.body[data.args[0]].args[0];
                let (name, offset) = (name.as_str().unwrap(), number(piece.operand(1)));
                let key = format!("{name}+{offset} {}", calls(data.attachment("dbg").unwrap()));
                match b.body.as_constant(value).is_some_and(Constant::is_undefined) {
                    true => (Event::NoValue(key), b.i32(0)),
                    false => (Event::Value(key), value),
                }
            }
            _ => return Rewrite::Keep,
        };
        let counter = b.constant(Constant::global(Type::typed_ptr(Type::I32, 0), "logged".into()));
        let handle = b.inst(handle.op, handle.ty, &handle.args);
        for word in [b.i32(events.len() as u32 + 1), b.cast(CastOp::Bitcast, value, Type::I32)] {
            let (mut args, at, one) = (store.args.clone(), b.load(Type::I32, counter), b.i32(1));
            (args[1], args[2], args[4]) = (handle, at, word);
            b.inst(store.op, store.ty, &args);
            let next = b.binary(BinOp::Add, at, one);
            b.store(next, counter);
        }
        events.push(event);
        Rewrite::Remove
    });

    let target = dxil_spec::Target::from_profile("cs_6_0").unwrap();
    let logging = assemble(
        [&write::program(target, &dxil_bitcode::write_module(&module))],
        Signing::Unsigned,
    );
    let case = Case { input: vec![3, 2, 4, 10], output: vec![0; 40_000], ..Case::default() };
    let outcome = dxil_interp::dispatch(&case.job(&logging), dxil_interp::Variation::NONE).unwrap();
    let (mut stops, mut values) = (Vec::new(), BTreeMap::new());
    for &[event, value] in
        words(&outcome.bindings[0].bytes).as_chunks().0.iter().take_while(|it| it[0] != 0)
    {
        match &events[event as usize - 1] {
            Event::Store(line, calls) => stops.push((*line, calls.clone(), values.clone())),
            Event::Value(key) => _ = values.insert(key.clone(), value),
            Event::NoValue(key) => _ = values.remove(key),
        }
    }
    stops
}

#[dxil_testkit::test(DxcHeader, Dxv)]
fn variables_have_dxcs_values_on_every_line() {
    let flags = "-T cs_6_0 -Od -Zi -Qembed_debug";
    let [mine, control] =
        [ours(), theirs()].map(|it| step_through(&compile(it, SOURCE, flags).container));
    assert_eq!(mine.len(), control.len());
    assert!(control.len() > 20 && control.last().unwrap().2.len() > 15, "{control:?}");
    for ((line, calls, values), (expected_line, _, expected)) in mine.iter().zip(&control) {
        assert_eq!(line, expected_line);
        // In DXC, an `inout` parameter and its argument are one variable.
        let visible =
            expected.iter().filter(|it| it.0.ends_with(calls) || it.0.starts_with("global."));
        visible.for_each(|(name, bits)| {
            assert_eq!(values.get(name), Some(bits), "{name}, line {line}")
        });
    }
    assert_eq!(mine.last().unwrap().2["unused+0 []"], 21);
    assert_eq!(mine[0].2["global.Steps+32 []"], 9);
}

#[dxil_testkit::test(DxcHeader, Dxv)]
fn variables_keep_their_values_through_a_link() {
    const DEBUG: &str = "-Od -Zi -Qembed_debug";
    let source = SOURCE.replace("[numthreads", "[shader(\"compute\")] [numthreads");
    for (by, profile) in [(ours(), "lib_6_3"), (ours(), "lib_6_x"), (theirs(), "lib_6_3")] {
        let control = step_through(&compile(by, &source, &format!("-T cs_6_0 {DEBUG}")).container);
        let library = [compile(by, &source, &format!("-T {profile} {DEBUG}")).container];
        let link = |flags: &str| {
            ours().link(&library, "main", "cs_6_0", &Vec::from_iter(flags.split(' '))).unwrap()
        };
        let linked = link(DEBUG);
        dxc::validate(&linked).unwrap();
        assert!(dxc::part(&linked, b"DXIL") == dxc::part(&link("-Od"), b"DXIL"));
        let stops = step_through(&linked);
        assert_eq!(stops.len(), control.len(), "{profile}");
        for ((line, calls, values), (expected_line, expected_calls, expected)) in
            stops.iter().zip(&control)
        {
            assert_eq!((line, calls), (expected_line, expected_calls), "{profile}");
            for (name, bits) in expected.iter().filter(|it| it.0.ends_with(calls)) {
                assert_eq!(values.get(name), Some(bits), "{profile}: {name}, line {line}");
            }
        }
    }
}

#[dxil_testkit::test(DxcHeader, Dxv)]
fn a_call_into_another_library_is_a_frame() {
    let shared =
        "RWStructuredBuffer<uint> Out : register(u0); StructuredBuffer<uint> In : register(t0);";
    let entry = "void put(uint2 x);\n[shader(\"compute\")] [numthreads(1, 1, 1)] void main() {
        put(uint2(In[0], 7));\n put(In[1]); }";
    let helper = "void store(uint y) { Out[0] = y; }\n\n\n\nexport void put(uint2 x) {\n store(x.x + x.y); }";
    for (by, profile) in [(ours(), "lib_6_6"), (ours(), "lib_6_x"), (theirs(), "lib_6_6")] {
        for level in ["-Od", "-O3"] {
            let flags = format!("-T {profile} {level} -Zi -Qembed_debug");
            let parts =
                [entry, helper].map(|it| compile(by, &format!("{shared}{it}"), &flags).container);
            let linked =
                ours().link(&parts, "main", "cs_6_0", &[level, "-Zi", "-Qembed_debug"]).unwrap();
            dxc::validate(&linked).unwrap();
            theirs().optimize(&theirs().debug_bitcode(&linked).unwrap(), &PASSES).unwrap();
            // The two sources have one name.
            let files = theirs().read_pdb(&linked).unwrap().concat();
            assert!(files.contains("void main") && files.contains("void store"), "{files}");
            let seen = step_through(&linked).into_iter().map(|(line, calls, values)| {
                let y = values.get(&format!("y+0 {calls}")).copied();
                format!("{line} {calls} {y:?}")
            });
            assert_eq!(Vec::from_iter(seen), ["1 [6, 3] Some(10)", "1 [6, 4] Some(4)"], "{flags}");
        }
    }
}

/// `DXIL_INCR_PROGRAMS` says how many to try.
#[test]
fn an_optimised_variable_shows_its_value_or_none() {
    let count = std::env::var("DXIL_INCR_PROGRAMS").map_or(20, |it| it.parse().unwrap());
    let (mut all, mut shown) = (0, 0);
    for seed in 0..count {
        let program = program::Program::new(seed);
        let [plain, optimized, control] = ["", " -Zi -Qembed_debug", " -Zi -Qembed_debug -Od"]
            .map(|flags| compile(ours(), &program.source, &format!("-T cs_6_0{flags}")).container);
        assert!(dxc::part(&plain, b"DXIL") == dxc::part(&optimized, b"DXIL"), "{seed}");
        let [optimized, control] = [optimized, control].map(|it| step_through(&it));
        for ((line, calls, values), (expected_line, _, expected)) in optimized.iter().zip(&control)
        {
            assert_eq!(line, expected_line, "{seed}");
            let Some(visible) = program.visible.get(line) else { continue };
            let is_visible = |key: &str| {
                key.starts_with("global.")
                    || key.ends_with(calls)
                        && visible.iter().any(|it| key.split('+').next() == Some(it))
            };
            for (key, bits) in expected.iter().filter(|it| is_visible(it.0)) {
                let value = values.get(key);
                assert!(
                    value.is_none_or(|it| it == bits),
                    "{seed}: {key} is {value:?} on line {line}, not {bits}\n{}",
                    program.source
                );
                (all, shown) = (all + 1, shown + usize::from(value.is_some()));
            }
        }
    }
    println!("{shown} of {all} values are shown");
    assert!(shown > all / 3, "{shown} of {all}");
}

#[dxil_testkit::test(DxcHeader, Dxv)]
fn debug_info_leaves_the_code_alone_and_passes_pix() {
    for level in ["-Od", "-O3"] {
        let plain = compile(ours(), SOURCE, &format!("-T cs_6_6 {level}")).container;
        let made = compile(ours(), SOURCE, &format!("-T cs_6_6 {level} -Zi -Qembed_debug"));
        assert!(dxc::part(&plain, b"DXIL") == dxc::part(&made.container, b"DXIL"));
        dxc::validate(&made.container).unwrap();
        let annotated =
            theirs().optimize(&theirs().debug_bitcode(&made.pdb).unwrap(), &PASSES).unwrap();
        let text = dxil_driver::disassemble(&annotated).unwrap();
        assert!(
            text.contains("call void @llvm.dbg.declare") && text.contains("inlinedAt"),
            "{text}"
        );
    }
}
