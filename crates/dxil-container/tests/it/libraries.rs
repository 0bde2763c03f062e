use dxil_container::read::Container;
use dxil_container::write;
use dxil_spec::ResourceClass::{Cbv, Srv, Uav};
use dxil_spec::ResourceKind::{CBuffer, RawBuffer, StructuredBuffer};
use dxil_spec::{
    Library, LibraryFunction, Op, OpUse, Overload, Requirements, Scalar, ShaderFlags,
    StageProperties, ValidatorVersion,
};
use dxil_testkit::dxc;

use crate::{assert_same_part, resource};

pub const SOURCE: &str = r#"
    RWByteAddressBuffer results : register(u1);
    StructuredBuffer<float> weights : register(t2, space3);
    cbuffer Scale : register(b0) { float scale; };
    struct Payload { float3 color; };
    float elsewhere(float x);
    export float slope(float x) { return ddx(x); }
    export float weigh(uint i) { return elsewhere(weights[i] * scale); }
    export uint vote(bool b) { return WaveActiveCountBits(b); }
    [shader("compute")] [numthreads(8, 1, 1)] void fill(uint i : SV_GroupIndex) {
        GroupMemoryBarrierWithGroupSync();
        results.Store(4 * i, i);
    }
    [shader("miss")] void sky(inout Payload p) { p.color = RayTMin(); }
"#;

#[dxil_testkit::test(Dxc)]
fn runtime_data_equals_dxc_s() {
    let resources = [
        resource("results", Uav, RawBuffer, 0, [0, 1, 1]),
        resource("weights", Srv, StructuredBuffer, 0, [3, 2, 1]),
        resource("Scale", Cbv, CBuffer, 0, [0, 0, 1]),
    ];
    let compute = StageProperties::Compute { threads: [8, 1, 1], wave_size: None };
    let miss = StageProperties::Miss { payload_bytes: 12 };
    let (float, int) =
        (|op| OpUse::new(op, Scalar::F32.into()), |op| OpUse::new(op, Scalar::I32.into()));
    let handle = OpUse::new(Op::CreateHandleForLib, Overload::Named);
    let count_bits = OpUse::new(Op::WaveAllBitCount, Overload::Void);

    for minor in [4, 5, 7, 8] {
        let validator = ValidatorVersion::new(1, minor);
        let function = |name, entry, resources, imports, flags, ops: &[OpUse]| LibraryFunction {
            name,
            entry,
            resources,
            imports,
            signatures: None,
            group_shared_bytes: 0,
            requirements: Requirements::of(flags, ops.iter().copied(), validator),
        };
        let none = ShaderFlags::empty();
        let loads = [handle, float(Op::RawBufferLoad), float(Op::CBufferLoadLegacy)];
        let stores = [
            int(Op::FlattenedThreadIdInGroup),
            OpUse::of(Op::Barrier, Overload::Void, |_| 9),
            int(Op::RawBufferStore),
        ];
        let functions = [
            function("\u{1}?slope@@YAMM@Z", None, &[], &[], none, &[float(Op::DerivCoarseX)]),
            function("\u{1}?weigh@@YAMI@Z", None, &[1, 2], &[0], none, &loads),
            function("\u{1}?vote@@YAI_N@Z", None, &[], &[], ShaderFlags::WAVE_OPS, &[count_bits]),
            function("fill", Some(&compute), &[0], &[], none, &stores),
            function(
                "\u{1}?sky@@YAXUPayload@@@Z",
                Some(&miss),
                &[],
                &[],
                none,
                &[float(Op::RayTMin)],
            ),
        ];
        let imports = &["\u{1}?elsewhere@@YAMM@Z"];
        let library = Library {
            validator,
            resources: &resources,
            imports,
            functions: &functions,
            subobjects: &[],
        };

        let flags = ["-T", "lib_6_3", "-validator-version", &validator.to_string()];
        let theirs = dxc::compile(SOURCE, &flags).unwrap();
        let ours = write::runtime_data(&library);
        let rebuilt = dxil_container::assemble([&ours], dxil_container::Signing::Unsigned);
        let read = |bytes| Container::parse(bytes).unwrap().runtime_data().unwrap().unwrap();
        assert_eq!(read(&rebuilt), read(&theirs), "validator {validator}");
        assert_same_part(&theirs, &ours);
    }
}
