use dxil_hlsl_syntax::parse_root_signature;
use dxil_spec::root_signature::Version;
use expect_test::expect;

const VALID: &[&str] = &[
    "",
    "RootFlags(0), CBV(b0),",
    "rootflags(deny_vertex_shader_root_access | ALLOW_STREAM_OUTPUT), RootConstants(b1, num32BitConstants = 3, space = 2)",
    "SRV(space=1, t2, flags = DATA_STATIC, visibility = SHADER_VISIBILITY_PIXEL), UAV(u0)",
    "DescriptorTable(CBV(b0, offset = 4), SRV(t0, numDescriptors = unbounded, flags = DESCRIPTORS_VOLATILE | DATA_VOLATILE))",
    "DescriptorTable(visibility = SHADER_VISIBILITY_MESH, Sampler(s0, offset = DESCRIPTOR_RANGE_OFFSET_APPEND))",
    "StaticSampler(s1, filter = FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT, addressU = TEXTURE_ADDRESS_MIRROR_ONCE, \
     mipLODBias = -1.5f, comparisonFunc = COMPARISON_GREATER_EQUAL, borderColor = STATIC_BORDER_COLOR_OPAQUE_BLACK, \
     maxLOD = 3.402823466e+38f, maxAnisotropy = 8), StaticSampler(s2, filter = FILTER_MAXIMUM_ANISOTROPIC)",
];

const INVALID: &[&str] = &[
    "RootFlags()",
    "RootFlags(0), RootFlags(0)",
    "RootFlags(LOCAL_ROOT_SIGNATURE)",
    "CBV(t0)",
    "SRV(T0)",
    "CBV(b0, space = 1, space = 2)",
    "CBV(b0) CBV(b1)",
    "RootConstants(b0)",
    "DescriptorTable()",
    "DescriptorTable(SRV(t0), Sampler(s0))",
    "StaticSampler(s0, addressU = WRAP)",
    "UAV(u0",
];

#[dxil_testkit::test(Dxc)]
fn gives_the_bytes_that_dxc_gives() {
    let compile = |text: &str| {
        let source = format!("[RootSignature(\"{text}\")] [numthreads(1, 1, 1)] void main() {{}}");
        dxil_testkit::dxc::compile(&source, &["-T", "cs_6_0"])
    };
    for text in &VALID[1..] {
        let ours = dxil_container::write::root_signature(
            &parse_root_signature(text, Version::V1_1).unwrap(),
        )
        .data;
        assert!(compile(text).unwrap().windows(ours.len()).any(|part| part == ours), "{text}");
    }
    for text in INVALID {
        assert!(compile(text).is_err(), "{text}");
    }
}

#[test]
fn says_what_is_wrong() {
    let errors =
        INVALID.iter().map(|text| parse_root_signature(text, Version::V1_1).unwrap_err() + "\n");
    expect![[r#"
        root signature error: expected a flag or `0`, found `)`, at the end of `RootFlags()`
        root signature error: `RootFlags` is given twice, at the end of `RootFlags(0), RootFlags`
        root signature error: a shader's root signature can't be a `LOCAL_ROOT_SIGNATURE`, at the end of `RootFlags(LOCAL_ROOT_SIGNATURE`
        root signature error: expected one register `b#`, or `name = value`, found `t0`, at the end of `CBV(t0`
        root signature error: expected one register `t#`, or `name = value`, found `T0`, at the end of `SRV(T0`
        root signature error: `space` is given twice, at the end of `CBV(b0, space = 1, space =`
        root signature error: expected `,`, found `CBV`, at the end of `CBV(b0) CBV`
        root signature error: `RootConstants` needs `num32BitConstants`, at the end of `RootConstants(b0)`
        root signature error: expected `CBV`, `SRV`, `UAV`, `Sampler` or one `visibility`, found `)`, at the end of `DescriptorTable()`
        root signature error: Samplers cannot be mixed with other resource types in a descriptor table, SRV(location=0)
        root signature error: expected `TEXTURE_ADDRESS_` and one of WRAP, MIRROR, CLAMP, BORDER, MIRROR_ONCE, found `WRAP`, at the end of `StaticSampler(s0, addressU = WRAP`
        root signature error: expected `)`, at the end of `UAV(u0`
    "#]].assert_eq(&errors.collect::<String>());
}

#[test]
fn version_1_0_has_no_flags() {
    assert!(parse_root_signature(VALID[0], Version::V1_0).is_ok());
    assert!(parse_root_signature(VALID[1], Version::V1_0).is_ok());
    assert!(
        parse_root_signature(VALID[3], Version::V1_0).unwrap_err().contains("needs version 1.1")
    );
}
