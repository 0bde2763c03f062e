//! Resources get the names and registers that DXC gives them.

use dxil_testkit::dxc;

/// Each resource's name, register and count.
fn table(container: &[u8]) -> Vec<String> {
    let listing = dxc::disassemble(container).unwrap();
    let rows = listing.lines().skip_while(|line| !line.contains("Resource Bindings:")).skip(4);
    let columns =
        rows.take_while(|&line| line != ";").map(|row| Vec::from_iter(row.split_whitespace()));
    let mut table: Vec<_> =
        columns.map(|row| format!("{} {:?}", row[1], &row[row.len() - 2..])).collect();
    table.sort();
    table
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
fn an_array_of_structs_is_bound_element_by_element() {
    let declarations = "
        struct Material { Texture2D albedo; Texture2D normal; };
        Material materials[3] : register(t4);
        float extra;";
    check(declarations, &["materials[0].normal", "materials[2].albedo"]);
}
