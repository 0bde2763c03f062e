//! Intrinsics and methods do what DXC's do.

use dxil_testkit::{Case, checkout, dxc, run_words};

/// The containers that we and DXC make of a file in `testdata/builtins`.
fn containers(name: &str) -> [Vec<u8>; 2] {
    let source = std::fs::read_to_string(checkout().join("testdata/builtins").join(name)).unwrap();
    let flags = Case::parse(&source).unwrap().flags;
    [crate::container(&source, &flags.join(" ")), dxc::compile(&source, &flags).unwrap()]
}

#[dxil_testkit::test(Dxc, Dxv, Runner)]
fn numbers_come_out_alike() {
    let input: Vec<_> =
        (1..=32u32).map(|it| it.wrapping_mul(0x9e37_79b9).rotate_left(it)).collect();
    let [ours, theirs] =
        containers("numbers.hlsl").map(|it| run_words(&it, [1; 3], &input, 4096).unwrap());
    assert!(theirs.iter().filter(|&&word| word != 0).count() > 2000);
    for (index, (ours, theirs)) in ours.into_iter().zip(theirs).enumerate() {
        let [x, y] = [ours, theirs].map(f32::from_bits);
        // Whole numbers below 2^16 must be equal, and the rest may be rounded differently.
        let is_close = ours == theirs || (x - y).abs() <= 1e-5 * y.abs().max(1.0);
        assert!(is_close, "`put` number {}: {x}, not {y}", index % 1024 / 4);
    }
}

/// The calls of DXIL ops, sorted, with only their constant operands.
fn ops(container: &[u8]) -> Vec<String> {
    let operand = |text: &str| match text.rsplit(' ').next() {
        // DXC leaves out the offsets of a load that has none, and we write zeros.
        Some("undef" | "0") => "0".to_owned(),
        Some(value) if !value.starts_with('%') => value.to_owned(),
        _ => "%".to_owned(),
    };
    let listing = dxc::disassemble(container).unwrap();
    let calls = listing.lines().filter(|line| line.contains("call ")).filter_map(|line| {
        let (name, operands) = line.split_once("@dx.op.")?.1.split_once('(')?;
        let operands: Vec<_> = operands.split_once(')')?.0.split(", ").map(operand).collect();
        (!name.contains("Handle") || name.starts_with("barrier"))
            .then(|| format!("{name} {}", operands.join(" ")))
    });
    let mut calls: Vec<_> = calls.collect();
    calls.sort();
    calls
}

#[dxil_testkit::test(Dxc, Dxv)]
fn methods_become_the_same_ops() {
    for name in ["textures.hlsl", "buffers.hlsl"] {
        let [ours, theirs] = containers(name).map(|it| ops(&it));
        assert!(theirs.len() > 30);
        assert_eq!(ours, theirs, "{name}");
    }
}

#[dxil_testkit::test(Dxc, Dxv)]
fn constant_tessellation_factors_come_out_alike() {
    for partitioning in ["integer", "fractional_odd", "fractional_even"] {
        let source = format!(
            r#"RWStructuredBuffer<float4> Out;
            struct Factors {{ float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; }};
            Factors factors() {{
                float4 edges; float2 rounded, unrounded;
                Process2DQuadTessFactorsMin(float4(0.5, 2.5, 7.25, 80), float2(0.5, 2), edges, rounded, unrounded);
                Out[0] = edges; Out[1] = float4(rounded, unrounded);
                ProcessQuadTessFactorsAvg(float4(1, 2.5, 7.25, 9), 0.25, edges, rounded, unrounded);
                Out[2] = float4(rounded, unrounded);
                ProcessTriTessFactorsMax(float3(1, 2.5, 9), 0.75, edges.xyz, rounded.x, unrounded.x);
                Out[3] = edges; Out[4] = float4(rounded, unrounded);
                return (Factors)1;
            }}
            [domain("tri")] [partitioning("{partitioning}")] [outputtopology("triangle_cw")]
            [outputcontrolpoints(3)] [patchconstantfunc("factors")]
            float main() : P {{ return 0; }}"#
        );
        let ours = ops(&crate::container(&source, "-T hs_6_2"));
        assert_eq!(ours, ops(&dxc::compile(&source, &["-T", "hs_6_2"]).unwrap()), "{partitioning}");
    }
}

#[test]
fn a_mismatch_shows_the_forms() {
    let source = "Texture2D t; TextureCube c; Texture2D<uint> u; SamplerState s;
        [numthreads(1, 1, 1)] void main() {
            t.SampleLevel(s, 0); c.Gather(s, float2(0, 0)); u.SampleLevel(s, 0, 0);
            asuint(1.0L); cross(float2(1, 2), 1); TraceRay();
        }";
    let (unit, output) = crate::front_end(source, "");
    expect_test::expect![[r#"
        error: no form of `SampleLevel` takes (SamplerState, literal int) [3: t.SampleLevel(s, 0)]
          note: candidate: float4 SampleLevel(SamplerState sampler, float2 at, float level[, int2 offset[, out uint status]])
        error: no form of `Gather` takes (SamplerState, float2) [3: c.Gather(s, float2(0, 0))]
          note: candidate: texel4 Gather(SamplerState sampler, float3 at[, out uint status])
        error: `SampleLevel` on a texture of `uint` needs Shader Model 6.7 [3: u.SampleLevel(s, 0, 0)]
        error: no form of `asuint` takes (double) [4: asuint(1.0L)]
          note: candidate: uint asuint(T), where T is `int`, `uint` or `float`
          note: candidate: void asuint(double, out uint low, out uint high)
        error: no form of `cross` takes (float2, literal int) [4: cross(float2(1, 2), 1)]
          note: candidate: T3 cross(T3, T3), where T is a float
        error: no form of `TraceRay` takes () [4: TraceRay()]
          note: candidate: void TraceRay(RaytracingAccelerationStructure scene, uint flags, uint mask, uint offset, uint stride, uint miss, RayDesc ray, inout struct payload)
    "#]].assert_eq(&crate::render(&unit, &output));
}
