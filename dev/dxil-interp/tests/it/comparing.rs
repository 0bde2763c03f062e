//! Each file under `tests/shaders` lists edits of itself, as `Fault: FROM => TO` for those that
//! change its meaning and `Same: FROM => TO` for those that a compiler may make.

use dxil_interp::{Options, Verdict, compare};
use dxil_testkit::Case;

fn verdict(subject: &[u8], controls: &[&[u8]]) -> Verdict {
    let options = Options { steps: 2_000_000, checks_precise: true, ..Options::default() };
    compare(subject, controls, options).verdict
}

#[track_caller]
fn check(text: &str) {
    let Case { flags, control: dxc, .. } = Case::parse(text).unwrap();
    let header = Vec::from_iter(Case::comments(text));
    let source = Vec::from_iter(text.lines().skip(header.len())).join("\n");
    let control = dxc.compile(&source, &flags).unwrap();
    let unoptimised = dxc.compile(&source, &[&flags[..], &["-Od".into()]].concat()).unwrap();
    assert_eq!(verdict(&control, &[&unoptimised]), Verdict::Agree);

    let edits = header.iter().filter_map(|line| {
        let (key, edit) = line.trim().split_once(": ")?;
        Some((key, edit.split_once(" =>")?))
    });
    let is_misjudged = |&(key, (from, to)): &(&str, (&str, &str))| {
        assert!(source.contains(from), "there is no `{from}`");
        let edited = dxc.compile(&source.replace(from, to), &flags).unwrap();
        match verdict(&edited, &[&control, &unoptimised]) {
            Verdict::Differ(_) => key != "Fault",
            Verdict::Agree => key != "Same",
            Verdict::Undecided(_) => true,
        }
    };
    assert!(edits.clone().count() > 0);
    assert_eq!(Vec::from_iter(edits.filter(is_misjudged)), []);
}

macro_rules! shaders {
    ($($name:ident: $file:literal,)*) => {$(
        #[dxil_testkit::test(Dxc, Dxc19)]
        fn $name() {
            check(include_str!(concat!("../shaders/", $file)));
        }
    )*};
}

shaders! {
    compute: "compute.hlsl",
    pixel: "pixel.hlsl",
    graphics: "graphics.hlsl",
    exports: "exports.hlsl",
    rays: "rays.hlsl",
    hit_objects: "hit-objects.hlsl",
    long_vectors: "long-vectors.hlsl",
    meshes: "meshes.hlsl",
    nodes: "nodes.hlsl",
}

fn compute_shader(body: &str) -> Vec<u8> {
    let source = format!(
        "uint4 last[2]; Buffer<uint> words; RWBuffer<uint> result;
        [numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) {{ {body} }}"
    );
    dxil_testkit::dxc::compile(&source, &["-T", "cs_6_0"]).unwrap()
}

#[dxil_testkit::test(Dxc)]
fn the_size_of_a_resources_variable_does_not_matter() {
    let [narrow, wide] = ["uint", "uint4"].map(|texel| {
        let source = format!(
            "Buffer<{texel}> tables[]; RWBuffer<uint> result;
            [shader(\"raygeneration\")] void main() {{ result[0] = tables[result[1] | 1 << 30][0].x; }}"
        );
        dxil_testkit::dxc::compile(&source, &["-T", "lib_6_3"]).unwrap()
    });
    assert_eq!(verdict(&narrow, &[&wide]), Verdict::Agree);
}

#[dxil_testkit::test(Dxc)]
fn only_the_control_may_depend_on_what_is_undefined() {
    let table = "uint table[4]; for (uint i = 0; i < 4; i++) table[i] = words[i];";
    let within = compute_shader(&format!("{table} result[id] = table[id & 3];"));
    let beyond = compute_shader(&format!("{table} result[id] = table[id == 7 ? id : id & 3];"));
    assert!(matches!(verdict(&beyond, &[&within]), Verdict::Differ(_)));
    assert_eq!(verdict(&within, &[&beyond]), Verdict::Agree);

    let within = compute_shader("result[id] = last[id & 1].x;");
    let beyond = compute_shader("result[id] = last[id == 7 ? id : id & 1].x;");
    assert!(matches!(verdict(&beyond, &[&within]), Verdict::Differ(_)));
    assert_eq!(verdict(&within, &[&beyond]), Verdict::Agree);
}

#[dxil_testkit::test(Dxc)]
fn a_shader_that_shows_nothing_gets_no_verdict() {
    let endless =
        compute_shader("while (result[0] != words[0] * 0x9e3779b1 + 12345) result[1] = id;");
    let shy = compute_shader(
        "if (words[0] * 0x9e3779b1 + words[1] * 77777 == 0x12345678) result[0] = 1;",
    );
    let plain = compute_shader("result[1] = id;");
    assert!(matches!(verdict(&endless, &[&endless]), Verdict::Undecided(_)));
    assert!(matches!(verdict(&shy, &[&shy]), Verdict::Undecided(_)));
    assert!(matches!(verdict(&endless, &[&plain]), Verdict::Differ(_)));
}
