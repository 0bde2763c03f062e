//! The graphics stages: signatures, their masks, and what the runtime is told of them.

use dxil_container::{PartName, read::Container};
use dxil_testkit::dxc;

use crate::{Shader, valid_hlsl};

/// The parts that describe a stage's interface must be DXC's, byte for byte.
#[track_caller]
fn same_interface_as_dxc(profile: &str, hlsl: &str) {
    let containers = [valid_hlsl(profile, hlsl), dxc::compile(hlsl, &["-T", profile]).unwrap()];
    let [ours, theirs] = [0, 1].map(|index| Container::parse(&containers[index]).unwrap());
    for name in [
        PartName::FEATURES,
        PartName::INPUT_SIGNATURE,
        PartName::OUTPUT_SIGNATURE,
        PartName::PATCH_CONSTANT_SIGNATURE,
        PartName::PIPELINE_STATE,
    ] {
        assert_eq!(ours.part(name), theirs.part(name), "{name} of {profile}");
    }
}

#[dxil_testkit::test(Dxv)]
fn vertex_and_pixel() {
    let vertex = "struct Out { float4 at : SV_Position; float2 uv[2] : UV; uint layer : SV_RenderTargetArrayIndex; float clip : SV_ClipDistance; };
        Out main(float3 at : POSITION, float2 uv[3] : UV, uint id : SV_VertexID, uint view : SV_ViewID) {
            Out o = { at, view, uv[2], uv[0].yx, id, at.z };
            return o;
        }";
    same_interface_as_dxc("vs_6_1", vertex);
    let pixel = "[earlydepthstencil] float4 main(float4 at : SV_Position, float2 uv : UV, nointerpolation uint n : N, bool front : SV_IsFrontFace, uint s : SV_SampleIndex, out uint mask : SV_Coverage) : SV_Target1 {
            mask = n;
            return float4(EvaluateAttributeCentroid(uv) + uv, at.y, front + s);
        }";
    same_interface_as_dxc("ps_6_0", pixel);
}

#[dxil_testkit::test(Dxv)]
fn geometry() {
    let hlsl = "struct V { float4 at : SV_Position; }; struct W { float2 w : W; };
        [maxvertexcount(4)] [instance(2)]
        void main(line V v[2], uint id : SV_PrimitiveID, inout PointStream<V> a, inout PointStream<W> b) {
            a.Append(v[1]);
            W w = { v[0].at.z, id };
            b.Append(w);
        }";
    same_interface_as_dxc("gs_6_0", hlsl);
}

#[dxil_testkit::test(Dxv)]
fn tessellation() {
    let types = "struct P { float3 at : AT; }; struct K { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float2 more : MORE; };";
    let hull = r#"K constants(InputPatch<P, 3> i, OutputPatch<P, 3> o) { K k = { 1, 2, i[0].at.x, o[1].at.y, 0, 0 }; return k; }
        [domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("constants")]
        P main(InputPatch<P, 3> i, uint n : SV_OutputControlPointID) { P p = { i[n].at.zyx * 2 }; return p; }"#;
    same_interface_as_dxc("hs_6_0", &format!("{types}{hull}"));
    let domain = r#"[domain("tri")] float4 main(K k, OutputPatch<P, 3> o, float3 w : SV_DomainLocation) : SV_Position {
            return float4(o[2].at * w, k.more.y);
        }"#;
    same_interface_as_dxc("ds_6_0", &format!("{types}{domain}"));
}

fn signatures(input: &str, output: &str) -> String {
    let element = |text: &str| format!("!{{!{{i32 0, {text}, i32 -1, i8 -1, i8 0, i8 0, i32 0}}}}");
    format!(
        "!dx.semantic.signatures = !{{!0}}\n!0 = !{{ptr @main, {}, {}}}",
        element(input),
        element(output)
    )
}

#[dxil_testkit::test(Dxv)]
fn signatures_in_ir() {
    const COLOR: &str = r#"!"COLOR", i32 9, i32 0, !{i32 0}, i32 2, i32 1, i8 4"#;
    const POSITION: &str = r#"!"SV_Position", i32 9, i32 3, !{i32 0}, i32 4, i32 1, i8 4"#;
    let copy = |ty: &str, row: u32| {
        format!(
            "%v = call {ty} @llvm.dx.load.input.t(i32 0, i32 {row}, i8 0, i32 poison)\ncall void @llvm.dx.store.output.t(i32 0, i32 0, i8 0, {ty} %v)"
        )
    };
    let (whole, items) = (copy("<4 x float>", 0), signatures(COLOR, POSITION));
    let shader = Shader::new(&whole).stage("vertex").items(&items);
    shader.valid();
    shader.items("").refused("does not describe");
    shader.stage("pixel").refused("SV_Position is not allowed in this signature");
    shader.items(&signatures(COLOR, &POSITION.replace("i8 4", "i8 3"))).refused("must be a float4");
    shader
        .items(&signatures(&COLOR.replace("i32 9", "i32 10"), POSITION))
        .refused("cannot have the type f64");
    Shader { code: &copy("<3 x float>", 0), ..shader }
        .refused("Not all elements of output SV_Position were written");
    Shader { code: &copy("<4 x float>", 1), ..shader }.refused("COLOR has no such row");
    let nameless = "%v = call float @llvm.dx.load.input.f32(i32 4, i32 0, i32 0, i8 0, i32 poison)";
    Shader { code: nameless, ..shader }.refused("does not say which signature element");
}
