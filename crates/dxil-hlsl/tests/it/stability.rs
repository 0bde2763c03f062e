//! The IR depends on what a function means, and on nothing else in its file.

use dxil_ir::{Module, Place};

const LIBRARY: &str = "
cbuffer Settings { float gain; };
RWStructuredBuffer<float> Sums;
struct Pair { float a, b; float sum() { return a + b; } };
static const float table[3] = { 1, 2, 3 };
float helper(float x) { return x * gain; }
export float first(uint i) { static uint calls; calls++; return helper(table[i]); }
export void second(uint i) { Pair pair = { i, 2 }; Sums[i] = pair.sum(); }
";

fn library(source: &str) -> Module {
    crate::module(source, "-T lib_6_6")
}

/// The functions of the edited library that the original doesn't have just so.
fn changed(edit: impl Fn(&str) -> String) -> Vec<String> {
    let (before, after) = (library(LIBRARY), library(&edit(LIBRARY)));
    let changed = after.functions.iter().filter(|function| !before.functions.contains(function));
    changed.map(|function| function.name().to_string()).collect()
}

#[test]
fn spacing_and_unreached_code_change_nothing() {
    let noise = "// A comment.\nstruct Other { int x; };\nstatic int spare;\nvoid unreached() { spare++; }\n";
    assert_eq!(library(LIBRARY), library(&format!("{noise}{}", LIBRARY.replace("; ", ";\n\n"))));
}

#[test]
fn an_edit_changes_one_function() {
    assert_eq!(changed(|text| text.replace("x * gain", "x / gain")), ["helper(float)"]);
    assert_eq!(changed(|text| text.replace("a + b", "a - b")), ["Pair::sum()"]);
    let more = "static float more[2]; more[i] = Sums[0]; calls++;";
    assert_eq!(changed(|text| text.replace("calls++;", more)), ["\u{1}?first@@YAMI@Z"]);
}

#[test]
fn an_instruction_leads_back_to_its_source() {
    let (unit, output) = crate::front_end(LIBRARY, "-T lib_6_6");
    let module = output.module.unwrap().to_ir();
    let function = module.functions.iter().find(|it| it.name() == "helper(float)").unwrap();
    let is_product = |&inst: &dxil_ir::Value| {
        function.body[inst].op == dxil_ir::Op::Binary(dxil_ir::BinOp::FMul)
    };
    let line_and_column = |place: Place| {
        let (_, line, column) = unit
            .position(output.locator.place(output.places.find(&place).unwrap(), &unit).unwrap());
        (line, column)
    };
    assert_eq!(
        line_and_column(function.place(function.body.insts().find(is_product).unwrap())),
        (6, 32)
    );
    assert_eq!(line_and_column(Place::Symbol(function.name().clone())), (6, 7));
}
