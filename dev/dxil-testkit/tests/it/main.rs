//! The judges themselves: each accepts DXC's output, and refuses a damaged copy of it.

use dxil_testkit::dxc::{self, Release};
use dxil_testkit::{Case, Tool, llvm, process};

const DOUBLE: &str = "
    // Flags: -T cs_6_0
    // In: 1 0x10 -1
    // Out: 2 32 0xfffffffe
    StructuredBuffer<uint> In : register(t0);
    RWStructuredBuffer<uint> Out : register(u0);
    [numthreads(3, 1, 1)] void main(uint i : SV_GroupIndex) { Out[i] = In[i] * 2; }";

fn compile(source: &str) -> Vec<u8> {
    dxc::compile(source, &Case::parse(source).unwrap().flags).unwrap()
}

/// The container with the first byte after `tag` and its size changed.
fn damaged(container: &[u8], tag: &[u8; 4]) -> Vec<u8> {
    let mut copy = container.to_vec();
    copy[container.windows(4).rposition(|window| window == tag).unwrap() + 8] ^= 0xff;
    copy
}

#[test]
fn a_header_ends_at_the_first_line_of_code() {
    let case = Case::parse("; Dispatch: 2 1 1\n; Out: 1\n; Out: -1\ndefine\n; Out: 3").unwrap();
    assert_eq!((case.dispatch, case.output), ([2, 1, 1], vec![1, u32::MAX]));
    assert!(Case::parse("// In: 1.5").is_err());
}

#[dxil_testkit::test(Dxc, Dxv)]
fn the_validator_checks_the_parts_and_the_digest() {
    let mut container = compile(DOUBLE);
    dxc::validate(&container).unwrap();
    assert!(dxc::disassemble(&container).unwrap().contains("@dx.op.bufferStore.i32"));
    let wrong_flags = dxc::sign(&damaged(&container, b"SFI0")).unwrap();
    assert!(dxc::validate(&wrong_flags).unwrap_err().0.contains("Feature Info"));
    container[4] ^= 1;
    assert!(dxc::validate(&container).unwrap_err().0.contains("digest"));
    dxc::validate_unsigned(&container).unwrap();
}

#[dxil_testkit::test(Dxc19, Dxv)]
fn shader_model_6_9_goes_to_dxc_1_9() {
    let source = "RWByteAddressBuffer b; typedef vector<float, 9> V;
        [numthreads(1, 1, 1)] void main() { b.Store<V>(0, b.Load<V>(0) * 2); }";
    let container = dxc::compile(source, &["-T", "cs_6_9"]).unwrap();
    dxc::validate(&container).unwrap();
    assert!(dxc::disassemble(&container).unwrap().contains("fmul fast <9 x float>"));
    assert!(dxc::validate(&dxc::sign(&damaged(&container, b"SFI0")).unwrap()).is_err());
}

/// The two sort the rows of a long signature differently.
#[dxil_testkit::test(Dxc, Dxc19, Dxv)]
fn windows_wins_where_the_validators_disagree() {
    let rows: String = (0..16).map(|row| format!("float2 t{row} : TEXCOORD{row};")).collect();
    let source =
        format!("struct V {{ float4 p : SV_Position; {rows} }}; V main() {{ return (V)1; }}");
    let flags = ["-T", "vs_6_0", "-validator-version", "1.8"];
    let [linux, windows] =
        [Release::V1_8, Release::V1_9].map(|release| release.compile(&source, &flags).unwrap());
    assert!(process::bytes(Tool::Dxv.command().arg("-"), &windows).is_err());
    dxc::validate(&windows).unwrap();
    assert!(dxc::validate(&linux).is_err());
}

#[dxil_testkit::test(Dxc, Obj2yaml, Objcopy, Opt, LlvmDis14)]
fn llvm_reads_the_bitcode() {
    let container = compile(DOUBLE);
    llvm::check_container(&container).unwrap();
    let bitcode = llvm::bitcode(&container).unwrap();
    assert!(llvm::disassemble(&bitcode).unwrap().contains("define void @main()"));
    assert!(llvm::check_container(&damaged(&container, b"BC\xc0\xde")).is_err());
}

#[dxil_testkit::test(Dxc, Runner)]
fn a_wrong_word_fails_a_case() {
    let case = Case::parse(DOUBLE).unwrap();
    case.check(&compile(DOUBLE)).unwrap();
    let error = case.check(&compile(&DOUBLE.replace("* 2", "+ 1"))).unwrap_err();
    assert!(error.0.starts_with("word 1 is 0x11, not 0x20"), "{error}");
}

/// DXC as the control: each header says what becomes of its output too.
#[dxil_testkit::test(Dxc, Dxc19, Runner)]
fn dxc_gives_the_words_of_every_case() {
    let shaders = dxil_testkit::files(&dxil_testkit::checkout().join("testdata/cases"), "hlsl");
    assert!(!shaders.is_empty());
    let failures: Vec<String> = shaders
        .iter()
        .filter_map(|path| {
            let case = Case::parse(&std::fs::read_to_string(path).unwrap()).unwrap();
            case.dxc_differs.is_none().then_some(())?;
            if case.expect == Some(dxil_testkit::Expect::Error) {
                let accepted = case.control.compile_file(path, &case.flags).ok();
                return accepted.map(|_| format!("{}: DXC accepts it", path.display()));
            }
            let check = |flags: &[String]| case.check(&case.control.compile_file(path, flags)?);
            // DXC's optimiser has faults of its own.
            let unoptimised = [&case.flags[..], &["-Od".into()]].concat();
            let error = check(&case.flags).or_else(|_| check(&unoptimised)).err()?;
            Some(format!("{}: {error}", path.display()))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[dxil_testkit::test(Dxc)]
fn the_preprocessor_works_when_it_has_nothing_to_report() {
    assert!(dxc::preprocess("#define a a b\na", &[]).unwrap().contains("a b"));
}
