//! With `-Zi`, DXC's own reader finds the sources, and each instruction's file and line.

use dxil_db::{Compiler, DebugInfo, Options, Source};
use dxil_testkit::dxc;

const HEADER: &str = "float bend(float x) {\n  return sin(x);\n}\n";
const SHADER: &str = "#include \"bend.hlsli\"
RWBuffer<float> Out;
[numthreads(1, 1, 1)] void main() {
  float bent = bend(Out[1]);
  Out[0] = cos(bent);
}";

fn compile(compiler: &mut Compiler, source: Source) -> Vec<u8> {
    let mut options = Options::default();
    options.hlsl.profile = "cs_6_0".into();
    options.debug_info = Some(DebugInfo::default());
    let output = compiler.compile(&source, &options, &mut |_: &str| Some(HEADER.into()));
    let container = output.bytes.unwrap_or_else(|| panic!("{:?}", output.diagnostics));
    dxc::validate(&container).unwrap();
    container
}

/// The file and line of the instruction whose text has `needle`.
fn place<'a>(listing: &'a str, needle: &str) -> (&'a str, u32) {
    let after = |text: &'a str, key: &str| {
        let (_, rest) = text.split_once(key).unwrap_or_else(|| panic!("no `{key}` in {text}"));
        rest.split([',', ')', ' ']).next().unwrap()
    };
    let node =
        |id: &str| listing.lines().find(|line| line.starts_with(&format!("{id} = "))).unwrap();
    let location =
        node(after(listing.lines().find(|line| line.contains(needle)).unwrap(), "!dbg "));
    let file = node(after(node(after(location, "scope: ")), "file: "));
    (after(file, "filename: ").trim_matches('"'), after(location, "line: ").parse().unwrap())
}

#[dxil_testkit::test(Dxc, Dxv)]
fn hlsl_has_lines_and_sources() {
    let listing =
        dxc::disassemble(&compile(&mut Compiler::new(), Source::hlsl("main.hlsl", SHADER)))
            .unwrap();
    assert_eq!(place(&listing, "; Sin("), ("bend.hlsli", 2));
    assert_eq!(place(&listing, "; Cos("), ("main.hlsl", 5));
    assert_eq!(place(&listing, "; BufferLoad("), ("main.hlsl", 4));
    assert!(
        listing.contains(r#"!{!"bend.hlsli", !"float bend(float x) {\0A  return sin(x);\0A}\0A"}"#)
    );
}

#[dxil_testkit::test(Dxc, Dxv)]
fn a_moved_line_moves_in_an_incremental_compile() {
    let (mut compiler, moved) = (Compiler::new(), format!("// A comment.\n{SHADER}"));
    compile(&mut compiler, Source::hlsl("main.hlsl", SHADER));
    let again = compile(&mut compiler, Source::hlsl("main.hlsl", &moved));
    assert_eq!(again, compile(&mut Compiler::new(), Source::hlsl("main.hlsl", &moved)));
    assert_eq!(place(&dxc::disassemble(&again).unwrap(), "; Cos("), ("main.hlsl", 6));
}

#[dxil_testkit::test(Dxc, Dxv)]
fn ir_keeps_the_lines_that_it_has() {
    let ir = r#"
target triple = "dxil-unknown-shadermodel6.0-compute"
define void @main() #0 !dbg !2 {
  call void @llvm.dx.group.memory.barrier.with.group.sync(), !dbg !3
  ret void
}
declare void @llvm.dx.group.memory.barrier.with.group.sync()
attributes #0 = { "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" }
!llvm.dbg.cu = !{!0}
!dx.source.contents = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "wait.hlsl", directory: "")
!2 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 7, unit: !0)
!3 = !DILocation(line: 9, column: 3, scope: !2)
!4 = !{!"wait.hlsl", !"the text"}
"#;
    let listing =
        dxc::disassemble(&compile(&mut Compiler::new(), Source::ir("wait.ll", ir))).unwrap();
    assert_eq!(place(&listing, "; Barrier("), ("wait.hlsl", 9));
    assert!(listing.contains(r#"!{!"wait.hlsl", !"the text"}"#));
}
