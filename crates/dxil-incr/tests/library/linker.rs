//! Linking, against one compile of all the sources.

use dxil_db::{Compiler, NoIncludes, Options, Source};
use dxil_host::Library;
use dxil_testkit::{Case, checkout, dxc, files};

use crate::toolbox::{compile, ours, theirs};

const ENTRY: &str = "
    struct S { float3 a; float2x2 m; bool b; };
    RWStructuredBuffer<uint> Out : register(u0);
    StructuredBuffer<uint> In : register(t0);
    float work(inout S s, out float3 v, float list[2]);
    uint count();
    static uint own = In[1] + 1;
    export uint back() { return own++; }
    [shader(\"compute\")] [numthreads(1, 1, 1)] void main() {
        S s = { In[0], 2, 3, 4, 5, 6, In[1], true };
        float3 v;
        float list[2] = { In[2], 9 };
        Out[0] = work(s, v, list);
        Out[1] = v.y + s.m[1][0];
        Out[2] = count();
        Out[3] = count() + own;
    }";
/// After what it shares with the entry.
const HELPER: &str = "
    uint back();
    static uint calls = In[3] * 2;
    export uint count() { return ++calls + back(); }
    export float work(inout S s, out float3 v, float list[2]) {
        v = s.a * list[In[0] & 1];
        for (uint i = 0; ; i++) if (i == In[1]) { s.m[1][0] += WaveActiveSum(i); break; }
        return s.b ? mul(s.m, s.a.xy).y : 0;
    }";
const SHARED: &str = "struct S { float3 a; float2x2 m; bool b; }; StructuredBuffer<uint> In;";

fn library(by: Library, source: &str, flags: &str) -> Vec<u8> {
    compile(by, source, &format!("-T {flags}")).container
}

fn run(container: &[u8]) -> Vec<u8> {
    dxc::validate(container).unwrap();
    let case = Case { input: vec![3, 2, 4, 10], output: vec![0; 4], ..Case::default() };
    let outcome =
        dxil_interp::dispatch(&case.job(container), dxil_interp::Variation::NONE).unwrap();
    outcome.bindings[0].bytes.clone()
}

#[dxil_testkit::test(DxcHeader, Dxv)]
fn a_link_runs_as_one_compile_does() {
    let whole = run(&library(ours(), &format!("{ENTRY}{HELPER}"), "cs_6_0"));
    for by in [ours(), theirs()] {
        for flags in ["lib_6_x", "lib_6_3", "lib_6_6", "lib_6_6 -Od"] {
            let parts = [ENTRY, &format!("{SHARED}{HELPER}")].map(|it| library(by, it, flags));
            for profile in ["cs_6_0", "cs_6_6"] {
                let linked = ours().link(&parts, "main", profile, &[]).unwrap();
                assert!(run(&linked) == whole, "{flags} to {profile}");
            }
            let merged = ours().link(&parts, "", "lib_6_6", &[]).unwrap();
            dxc::validate(&merged).unwrap();
            assert!(
                run(&ours().link(&[merged], "main", "cs_6_6", &[]).unwrap()) == whole,
                "{flags}"
            );
        }
    }
}

#[dxil_testkit::test(Dxv)]
fn resources_pass_between_unlowered_libraries() {
    let entry = "RWStructuredBuffer<uint> Out : register(u0); RWStructuredBuffer<uint> pick();
        void put(RWStructuredBuffer<uint> to, uint x);
        [shader(\"compute\")] [numthreads(1, 1, 1)] void main() { put(Out, 1); put(pick(), 2); }";
    let helper = "RWStructuredBuffer<uint> pick() { return Out; }
        void put(RWStructuredBuffer<uint> to, uint x) { to[x] = x + 5; }";
    let parts = [entry, &format!("RWStructuredBuffer<uint> Out; {helper}")];
    let linked =
        ours().link(&parts.map(|it| library(ours(), it, "lib_6_x")), "main", "cs_6_0", &[]);
    assert!(run(&linked.unwrap()) == run(&library(ours(), &format!("{entry}{helper}"), "cs_6_0")));
}

#[dxil_testkit::test(DxcHeader, Dxv)]
fn a_library_linked_alone_says_what_it_said() {
    let mut linked = 0;
    for path in ["libraries", "rays"]
        .iter()
        .flat_map(|it| files(&checkout().join("testdata").join(it), "hlsl"))
    {
        let (source, flags) =
            (std::fs::read(&path).unwrap(), ["-T", "lib_6_8", path.to_str().unwrap()]);
        let Ok(made) = ours().compile(&source, &flags) else { continue };
        let again = ours().link(std::slice::from_ref(&made.container), "", "lib_6_8", &[]);
        let again = again.unwrap_or_else(|it| panic!("{flags:?}: {it}"));
        dxc::validate(&again).unwrap();
        let facts = |bytes| {
            let subobjects = dxil_container::read::Container::parse(bytes).unwrap().runtime_data();
            let mut lines = theirs().reflect(bytes).unwrap();
            // The linker sets each library's constructors apart.
            lines.iter_mut().for_each(|it| *it = it.replace(".lib0", ""));
            lines.sort();
            (lines, subobjects.unwrap().unwrap().subobjects)
        };
        assert_eq!(facts(&again), facts(&made.container), "{flags:?}");
        linked += 1;
    }
    assert!(linked > 10, "{linked}");
}

#[test]
fn what_does_not_fit_is_an_error() {
    let user = "float g(); export float f() { return g() + use; }";
    for (first, second, problem) in [
        (
            "cbuffer C : register(b0) { float use; };",
            "cbuffer C : register(b1) { float use; };",
            "`C` different registers",
        ),
        ("cbuffer C { float use; };", "cbuffer C { int use; };", "`C` different types"),
        ("float use;", "float other;\n#define use other\n", "`$Globals` different types"),
        (
            "static float use; export float g() { return 1; }",
            "static float use;",
            "both define `g`",
        ),
        (
            "float use; StateObjectConfig c = { 1 };",
            "float use; StateObjectConfig c = { 2 };",
            "`c` differently",
        ),
    ] {
        for profile in ["lib_6_x", "lib_6_6"] {
            let parts =
                [format!("{first} {user}"), format!("{second} export float g() {{ return use; }}")];
            let error = ours()
                .link(&parts.map(|it| library(ours(), &it, profile)), "", "lib_6_6", &[])
                .unwrap_err();
            assert!(error.contains(problem), "{error}");
        }
    }
    let native =
        library(ours(), "export half f(half x) { return x * x; }", "lib_6_6 -enable-16bit-types");
    let minimum = library(ours(), "export min16float g(min16float x) { return x * x; }", "lib_6_6");
    assert!(ours().link(&[native, minimum], "", "lib_6_6", &[]).unwrap_err().contains("16bit"));
}

#[test]
fn linking_again_redoes_only_what_changed() {
    let mut options = Options::default();
    options.hlsl.profile = "lib_6_6".into();
    let made = |name: &str, factor: u32| {
        let text = format!(
            "export int {name}(int x) {{ return x * {factor}; }} export int {name}2() {{ return 1; }}"
        );
        Compiler::new()
            .compile(&Source::hlsl("a.hlsl", &text), &options, &mut NoIncludes)
            .bytes
            .unwrap()
    };
    let (mut kept, first) = (Compiler::new(), made("a", 3));
    let counts = [5, 5, 7].map(|factor| {
        let libraries = [("a", &first[..]), ("b", &made("b", factor)[..])];
        let output = kept.link(&libraries, &options);
        assert!(
            output.bytes.is_some()
                && output.bytes == Compiler::new().link(&libraries, &options).bytes
        );
        ["read_library", "lower_function"].map(|it| output.executed.count(it))
    });
    assert_eq!(counts, [[2, 4], [0, 0], [1, 1]]);
}

#[dxil_testkit::test(DxcHeader)]
fn a_table_binds_as_in_dxc() {
    let source =
        "#define T \"space, resourcename, binding; 0x1e, C, b10; 2, t, t1; 3, fixed, t5; 4, t, u9\"
        cbuffer C { uint i; }; Buffer<float4> t, fixed : register(t7), other;
        float4 main() : SV_Target { return t[i] + fixed[0] + other[0]; }";
    let bindings = |by| {
        let lines =
            theirs().reflect(&library(by, source, "ps_6_0 -binding-table-define T")).unwrap();
        Vec::from_iter(lines.into_iter().filter(|it| it.starts_with("binding")))
    };
    assert_eq!(bindings(ours()), bindings(theirs()));
}

#[dxil_testkit::test(DxcHeader)]
fn a_library_with_a_wrong_checksum_is_refused() {
    for profile in ["lib_6_x", "lib_6_3"] {
        let mut bytes = library(ours(), &format!("{ENTRY}{HELPER}"), profile);
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        let error = ours().link(&[bytes], "main", "cs_6_6", &[]).unwrap_err();
        assert!(error.contains("checksum"), "{error}");
    }
}

/// `DXIL_INCR_MUTANTS` says how many to try.
#[dxil_testkit::test(DxcHeader, Dxv)]
fn a_damaged_library_is_an_error_or_links_to_what_is_valid() {
    let count = std::env::var("DXIL_INCR_MUTANTS").map_or(400, |it| it.parse().unwrap());
    let source = format!("{ENTRY}{HELPER}");
    let seeds = [(ours(), "lib_6_x"), (ours(), "lib_6_3"), (theirs(), "lib_6_6")];
    let seeds = ["", " -Zi -Qembed_debug"]
        .map(|more| seeds.map(|it| library(it.0, &source, &format!("{}{more}", it.1))))
        .concat();
    let (mut rng, linker) = (fastrand::Rng::with_seed(2), ours());
    let mut seen = std::collections::HashSet::new();
    for round in 0..count {
        let mut bytes = seeds[round % seeds.len()].clone();
        let at = rng.usize(32..bytes.len());
        bytes[at] ^= 1 << rng.u8(..8);
        let (entry, profile) = [("main", "cs_6_6"), ("", "lib_6_6")][rng.usize(..2)];
        let flags: &[_] = if round % seeds.len() < 3 { &[] } else { &["-Zi", "-Qembed_debug"] };
        // Without a digest, and with a right checksum, the damage reaches the readers.
        bytes[4..20].fill(0);
        mend_checksum(&mut bytes);
        match linker.link(&[bytes], entry, profile, flags) {
            Ok(linked) if !seen.insert(linked.clone()) => {}
            Ok(linked) => dxc::validate(&linked).unwrap_or_else(|it| panic!("{round}: {it}")),
            Err(error) => assert!(!error.contains("bug"), "{round}: {error}"),
        }
    }
}

fn mend_checksum(container: &mut [u8]) -> Option<()> {
    let at = dxc::part(container, b"HLSU")?.as_ptr().addr() - container.as_ptr().addr();
    let parts = [b"HLIR", b"HLWA", b"HLDB"].map(|it| dxc::part(container, it).unwrap_or_default());
    let checksum = blake3::hash(&parts.concat());
    *container[at..].first_chunk_mut()? = checksum.into();
    Some(())
}

/// `DXIL_INCR_DXC_CHECKOUT` names DXC's repository, and without it nothing is tried.
#[dxil_testkit::test(DxcHeader, Dxv)]
fn the_cases_of_dxcs_tests_link() {
    let Some(checkout) = std::env::var_os("DXIL_INCR_DXC_CHECKOUT") else { return };
    let folder = std::path::Path::new(&checkout).join("tools/clang/test/CodeGenHLSL");
    for line in include_str!("linker-cases.txt").lines().filter(|it| !it.starts_with('#')) {
        let cells = Vec::from_iter(line.split(" | "));
        let made = cells[1].split(' ').map(|name| {
            let path =
                folder.join(if name.contains('.') { name.into() } else { format!("{name}.hlsl") });
            let flags = cells.get(3).unwrap_or(&"-T lib_6_x").split(' ').chain(path.to_str());
            ours()
                .compile(&std::fs::read(&path).unwrap(), &Vec::from_iter(flags))
                .unwrap()
                .container
        });
        let flags = Vec::from_iter(cells[2].split(' '));
        let profile = flags[flags.iter().position(|&it| it == "-T").unwrap() + 1];
        let linked = ours().link(&Vec::from_iter(made), "", profile, &flags);
        assert_eq!(linked.is_ok(), cells[0] == "links", "{line}: {linked:?}");
        linked.iter().for_each(|it| dxc::validate(it).unwrap());
    }
}
