use dxil_interp::{Variation, dispatch};
use dxil_testkit::job::words;
use dxil_testkit::{Case, checkout, dxc, files};

fn interpret(case: &Case, container: &[u8]) -> Vec<u32> {
    words(&dispatch(&case.job(container), Variation::NONE).unwrap().bindings[0].bytes)
}

#[dxil_testkit::test(Dxc, Dxc19)]
fn every_case_gives_its_words() {
    let mut count = 0;
    for path in files(&checkout().join("testdata/cases"), "hlsl") {
        let case = Case::parse(&std::fs::read_to_string(&path).unwrap()).unwrap();
        // DXC's optimiser has faults of its own.
        let is_right = |level: &[String]| {
            let container = case.control.compile_file(&path, &[&case.flags, level].concat());
            container.is_ok_and(|container| interpret(&case, &container) == case.output)
        };
        if case.dxc_differs.is_none() && !case.output.is_empty() {
            assert!(is_right(&[]) || is_right(&["-Od".into()]), "{}", path.display());
            count += 1;
        }
    }
    assert!(count > 40);
}

/// Each lane evaluates each expression, for a float `x` and `y` and words `a` and `b` of its own.
#[dxil_testkit::test(Dxc, Runner)]
fn ops_give_what_lavapipe_gives() {
    const FLOATS: &str = "sin(x); cos(x); tan(x / 4); asin(frac(x)); acos(frac(x)); atan(x); sinh(x); \
        cosh(x); tanh(x); exp2(x); log2(abs(x)); sqrt(abs(x)); rsqrt(abs(x)); round(x); floor(x); ceil(x); \
        trunc(x); saturate(x); min(x, y); max(x, y); mad(x, y, 3); dot(float3(x, y, 1), y); fmod(x, y); \
        f16tof32(f32tof16(floor(x))); (half)x * (half)2; fma((double)x, (double)y, (double)x); (int)a; \
        WaveActiveSum(x); WaveActiveMin(x); WavePrefixProduct(x); QuadReadAcrossY(x); \
        QuadReadLaneAt(x, 1); ddx_fine(x); ddy_fine(x)";
    const WORDS: &str = "reversebits(a); countbits(a); firstbitlow(a); firstbithigh(a); \
        firstbithigh((int)a); firstbithigh((uint64_t)a << 9); min(a, b); max((int)a, (int)b); \
        (int)a / (int)(b | 1); (int)a % 7; (int)a >> b; (int16_t)a >> 3; (int)(x * 9); \
        msad4(a, uint2(b, a), 1).y; dot4add_i8packed(a, b, (int)id); dot4add_u8packed(a, b, id); \
        unpack_s8s32(a).z; pack_clamp_s8(int4(a, b, 5, -5)); pack_clamp_u8(int4(a, b, 5, -5)); \
        pack_u8(uint4(a, b, 1, 2)); isinf(x / (id & 1)); WaveActiveBallot(a > b).x; \
        WaveActiveBitXor(a); WaveActiveMax((int)a); WavePrefixCountBits(a > b); WaveActiveAllEqual(a); \
        WaveActiveAnyTrue(a == 0); WaveReadLaneAt(a, 5); WaveMatch(a & 1).x; WaveIsFirstLane(); \
        WaveMultiPrefixSum(a, WaveMatch(id & 1)); WaveMultiPrefixBitOr(a, WaveMatch(id & 2)); \
        WaveMultiPrefixCountBits(a > b, WaveMatch(id & 1))";
    let floats = FLOATS.split(';').map(|it| (format!("asuint((float)({it}))"), true));
    let all = Vec::from_iter(floats.chain(WORDS.split(';').map(|it| (it.to_owned(), false))));
    let stores = all.iter().enumerate().map(|(row, it)| format!("Out[{row} * 8 + id] = {};", it.0));
    let source = format!(
        "StructuredBuffer<uint> In; RWStructuredBuffer<uint> Out;
        [numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) {{
            uint a = In[id], b = In[(id + 3) % 8];
            float x = (a % 61 - 30.5) / 8, y = b % 13 + 0.75;
            {}
        }}",
        String::from_iter(stores)
    );
    let container = dxc::compile(&source, &["-T", "cs_6_6", "-enable-16bit-types"]).unwrap();
    let input = vec![0, 1, u32::MAX, 1 << 31, 0x1234_5678, 0xfedc_0a98, 300, 0x00ff_8001];
    let case = Case { input, output: vec![0; 8 * all.len()], ..Case::default() };
    let (actual, expected) = (interpret(&case, &container), case.run(&container).unwrap());
    for ((text, is_float), (actual, expected)) in
        all.iter().zip(actual.chunks(8).zip(expected.chunks(8)))
    {
        let is_near = |(&a, &b): (&u32, &u32)| {
            let (x, y) = (f32::from_bits(a), f32::from_bits(b));
            a == b || *is_float && (x - y).abs() < 1e-3 * y.abs().max(1.0)
        };
        assert!(actual.iter().zip(expected).all(is_near), "{text}: {actual:x?}, not {expected:x?}");
    }
}
