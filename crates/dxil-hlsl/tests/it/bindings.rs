//! Resources get the names and registers that DXC gives them.

use dxil_testkit::dxc;

/// Each resource's name, id, register and count, in the order of reflection.
fn table(container: &[u8]) -> Vec<String> {
    let listing = dxc::disassemble(container).unwrap();
    let rows = listing.lines().skip_while(|line| !line.contains("Resource Bindings:")).skip(4);
    let columns =
        rows.take_while(|&line| line != ";").map(|row| Vec::from_iter(row.split_whitespace()));
    columns.map(|row| format!("{} {:?}", row[1], &row[row.len() - 3..])).collect()
}

fn check(declarations: &str, used: &[&str]) {
    let loads: Vec<_> = used.iter().map(|texture| format!("{texture}[uint2(0, 0)]")).collect();
    let source = format!(
        "{declarations}\nfloat4 main() : SV_Target {{ return extra + {}; }}",
        loads.join(" + ")
    );
    let expected = table(&dxc::compile(&source, &["-T", "ps_6_0"]).unwrap());
    assert_eq!(expected.len(), used.len() + 1);
    assert_eq!(table(&crate::container(&source, "-T ps_6_0")), expected);
}

#[dxil_testkit::test(Dxc, Dxv)]
fn registers_left_to_choose() {
    let declarations = "
        struct Pair { Texture2D a; Texture2D b; };
        Pair pair;
        tbuffer Table { float extra; }
        cbuffer Block { Texture2D first; Texture2D second; }
        Texture2D unused : register(t0), fixed : register(t1), spaced : register(space2);
        namespace inner { Texture2D named; }";
    check(
        declarations,
        &["pair.a", "pair.b", "first", "second", "fixed", "spaced", "inner::named"],
    );
}

#[dxil_testkit::test(Dxc, Dxv)]
fn the_resources_of_one_variable_follow_their_uses() {
    let declarations = "struct S { Texture2D a, b, t[3]; }; S s; float extra;";
    check(declarations, &["s.t[2]", "s.b", "s.t[0]", "s.a"]);
    check("cbuffer C { Texture2D u, t[3], v; float extra; }", &["t[1]", "u", "t[2]", "v"]);
    let through_call = "Texture2D all() { return s.a; } Texture2D other() { return s.t[1]; }";
    check(&format!("{declarations} {through_call}"), &["s.b", "all()", "other()"]);
}

#[dxil_testkit::test(Dxc, Dxv)]
fn a_register_in_a_block_holds_only_after_buffers_that_are_used() {
    check("float extra; cbuffer C { Texture2D t : register(t5); }", &["t"]);
    check("cbuffer C { Texture2D t : register(t5); float extra; }", &["t"]);
}

#[dxil_testkit::test(Dxc, Dxv)]
fn namesakes_stay_apart() {
    let declarations = "namespace a { Texture2D t; } namespace b { Texture2D t; } float extra;";
    check(declarations, &["b::t", "a::t"]);
}

#[dxil_testkit::test(Dxc, Dxv)]
fn an_array_of_structs_is_bound_element_by_element() {
    let declarations = "
        struct Material { Texture2D albedo; Texture2D normal; };
        Material materials[3] : register(t4);
        float extra;";
    check(declarations, &["materials[0].normal", "materials[2].albedo"]);
}
