//! Each stage is described by hand, packed by us, and compared with DXC's output for the same HLSL.

use dxil_container::write;
use dxil_spec::ElementType::{F16, F32, I1, U32};
use dxil_spec::Interpolation::{Constant, Linear, LinearNoPerspective, LinearSample, Undefined};
use dxil_spec::{
    ElementType, Entry, InputPrimitive, Interpolation, MeshTopology, OutputPrimitive, Partitioning,
    Resource, ResourceClass, ResourceKind, SemanticKind, Shader, ShaderFlags, ShaderModel,
    SignatureElement, SignaturePoint as At, Signatures, StageProperties, TessellatorDomain,
    Topology, ValidatorVersion, WaveSize,
};
use dxil_testkit::dxc;

use crate::{assert_same_part, resource};

/// A semantic, its indices, type, interpolation, columns and usage mask.
type Element = (&'static str, &'static [u32], ElementType, Interpolation, u8, u8);

const POSITION: Element = ("SV_Position", &[0], F32, LinearNoPerspective, 4, 0xF);

fn packed(point: At, elements: &[Element]) -> Vec<SignatureElement> {
    let describe = |&(name, indices, element, interpolation, columns, usage_mask): &Element| {
        SignatureElement {
            name: name.into(),
            kind: SemanticKind::of_semantic(name).unwrap(),
            indices: indices.into(),
            element,
            interpolation,
            columns,
            location: None,
            stream: 0,
            usage_mask,
            dynamic_mask: 0,
        }
    };
    let mut elements: Vec<_> = elements.iter().map(describe).collect();
    point.pack(&mut elements, false).unwrap();
    elements
}

fn view_id_state(listing: &str) -> Vec<u32> {
    let Some((_, rest)) = listing.split_once("!dx.viewIdState = !{") else { return Vec::new() };
    let node = format!("{} = ", rest.split('}').next().unwrap());
    let line = listing.lines().find(|line| line.starts_with(&node)).unwrap();
    let words = line.split([' ', ',', ']']).skip_while(|word| *word != "x");
    words.filter_map(|word| word.parse::<i32>().ok()).map(|word| word as u32).collect()
}

fn shader(model: ShaderModel, properties: StageProperties, signatures: Signatures) -> Shader {
    Shader {
        model,
        validator: ValidatorVersion::new(1, 8),
        flags: ShaderFlags::empty(),
        entry: Entry { name: "main".into(), properties, signatures },
        resources: Vec::new(),
        group_shared_bytes: 0,
        view_id_state: Vec::new(),
    }
}

/// Tries each validator version that changes a layout and knows the Shader Model.
fn check(source: &str, mut shader: Shader) {
    for minor in [0, 1, 4, 5, 6, 7, 8].into_iter().filter(|&minor| minor >= shader.model.minor()) {
        shader.validator = ValidatorVersion::new(1, minor);
        let (profile, validator) = (shader.target().to_string(), shader.validator.to_string());
        println!("{profile}, validator {validator}");
        let theirs =
            dxc::compile(source, &["-T", &profile, "-validator-version", &validator]).unwrap();
        shader.view_id_state = view_id_state(&dxc::disassemble(&theirs).unwrap());
        let always = [
            write::features(shader.flags),
            write::input_signature(&shader),
            write::output_signature(&shader),
            write::pipeline_state(&shader),
        ];
        for part in always.iter().chain(&write::patch_constant_signature(&shader)) {
            assert_same_part(&theirs, part);
        }
    }
}

#[dxil_testkit::test(Dxc)]
fn compute() {
    let source = "
        RWStructuredBuffer<uint> list : register(u2);
        Texture2D<uint> images[] : register(t3, space1);
        cbuffer Which : register(b1) { uint which; };
        [numthreads(4, 2, 1)] [WaveSize(32)]
        void main() { list[list.IncrementCounter()] = images[which][uint2(0, 0)]; }";
    let wave_size = Some(WaveSize { min: 32, max: 0, preferred: 0 });
    let properties = StageProperties::Compute { threads: [4, 2, 1], wave_size };
    let mut list: Resource =
        resource("list", ResourceClass::Uav, ResourceKind::StructuredBuffer, 0, [0, 2, 1]);
    list.ty.has_counter = true;
    let resources = vec![
        resource("images", ResourceClass::Srv, ResourceKind::Texture2D, 0, [1, 3, u32::MAX]),
        list,
        resource("Which", ResourceClass::Cbv, ResourceKind::CBuffer, 0, [0, 1, 1]),
    ];
    check(
        source,
        Shader { resources, ..shader(ShaderModel::V6_6, properties, Signatures::default()) },
    );
}

#[dxil_testkit::test(Dxc)]
fn vertex() {
    let source = "
        struct Out {
            float2 a : UV0; float clip : SV_ClipDistance; float4 p : SV_Position; float b[2] : UV1;
            uint id : ID; float2 cull : SV_CullDistance; float c : C;
        };
        Out main(float3 p : POSITION, uint id : SV_VertexID) {
            Out o = (Out)0; o.p = p.xxzz; o.id = id; return o;
        }";
    let inputs = [
        ("POSITION", &[0][..], F32, Undefined, 3, 0b101),
        ("SV_VertexID", &[0], U32, Undefined, 1, 1),
    ];
    let outputs = [
        ("UV", &[0][..], F32, Linear, 2, 3),
        ("SV_ClipDistance", &[0], F32, Linear, 1, 1),
        POSITION,
        ("UV", &[1, 2], F32, Linear, 1, 1),
        ("ID", &[0], U32, Constant, 1, 1),
        ("SV_CullDistance", &[0], F32, Linear, 2, 3),
        ("C", &[0], F32, Linear, 1, 1),
    ];
    let (inputs, outputs) = (packed(At::VertexIn, &inputs), packed(At::VertexOut, &outputs));
    let signatures = Signatures { inputs, outputs, patch_constants: vec![] };
    check(source, shader(ShaderModel::V6_0, StageProperties::Vertex, signatures));
}

#[dxil_testkit::test(Dxc)]
fn pixel() {
    let source = "
        min16float2 main(bool front : SV_IsFrontFace, uint n : N, sample float s : S,
                         uint view : SV_ViewID, out float depth : SV_Depth) : SV_Target2 {
            depth = s; return min16float2(front ? n : 0, view);
        }";
    let inputs = [
        ("SV_IsFrontFace", &[0][..], U32, Constant, 1, 1),
        ("N", &[0], U32, Constant, 1, 1),
        ("S", &[0], F32, LinearSample, 1, 1),
    ];
    let outputs =
        [("SV_Target", &[2][..], F16, Undefined, 2, 3), ("SV_Depth", &[0], F32, Undefined, 1, 1)];
    let (inputs, outputs) = (packed(At::PixelIn, &inputs), packed(At::PixelOut, &outputs));
    let signatures = Signatures { inputs, outputs, patch_constants: vec![] };
    let flags = ShaderFlags::LOW_PRECISION | ShaderFlags::VIEW_ID;
    check(
        source,
        Shader {
            flags,
            ..shader(
                ShaderModel::V6_2,
                StageProperties::Pixel { early_depth_stencil: false },
                signatures,
            )
        },
    );
}

#[dxil_testkit::test(Dxc19)]
fn long_signatures_order_equal_rows_as_dxc_does() {
    let mut random = fastrand::Rng::with_seed(5);
    for count in (14..32).chain([40, 48, 56]) {
        let mut describe = |index: u32| -> Element {
            let name = random.choice(["A", "B"]).unwrap();
            (name, vec![index].leak(), F32, Linear, random.u8(1..=2), 0)
        };
        let elements: Vec<Element> = (0..count).map(&mut describe).collect();
        let parameter = |&(name, indices, _, _, columns, _): &Element| {
            format!("float{columns} p{0} : {name}{0}", indices[0])
        };
        let parameters: Vec<String> = elements.iter().map(parameter).collect();
        let source = format!("void main({}) {{}}", parameters.join(", "));
        let signatures =
            Signatures { inputs: packed(At::PixelIn, &elements), ..Signatures::default() };
        let ours = write::input_signature(&shader(
            ShaderModel::V6_0,
            StageProperties::Pixel { early_depth_stencil: false },
            signatures,
        ));
        assert_same_part(&dxc::Release::V1_9.compile(&source, &["-T", "ps_6_0"]).unwrap(), &ours);
    }
}

const PATCH: &str = "
    struct Point { float4 p : SV_Position; };
    struct Factors { float edges[2] : SV_TessFactor; float2 extra : EXTRA; };";

fn factors(point: At, edges_used: u8) -> Vec<SignatureElement> {
    let edges = ("SV_TessFactor", &[0, 1][..], F32, Undefined, 1, edges_used);
    packed(point, &[edges, ("EXTRA", &[0], F32, Undefined, 2, 3)])
}

#[dxil_testkit::test(Dxc)]
fn hull() {
    let source = r#"
        Factors constants(InputPatch<Point, 2> patch) { Factors f = { patch[0].p }; return f; }
        [domain("isoline")] [partitioning("integer")] [outputtopology("line")]
        [outputcontrolpoints(3)] [patchconstantfunc("constants")]
        Point main(InputPatch<Point, 2> patch) { Point o = { 2 * patch[1].p }; return o; }"#;
    let properties = StageProperties::Hull {
        patch_constant_function: "constants".into(),
        input_control_points: 2,
        output_control_points: 3,
        domain: TessellatorDomain::Isoline,
        partitioning: Partitioning::Integer,
        output: OutputPrimitive::Line,
        max_tess_factor: 64f32.to_bits(),
    };
    let signatures = Signatures {
        inputs: packed(At::HullControlPointIn, &[POSITION]),
        outputs: packed(At::HullControlPointOut, &[POSITION]),
        patch_constants: factors(At::PatchConstantOut, 1),
    };
    check(&format!("{PATCH}{source}"), shader(ShaderModel::V6_0, properties, signatures));
}

#[dxil_testkit::test(Dxc)]
fn domain() {
    let source = r#"
        [domain("isoline")] Point main(Factors f, const OutputPatch<Point, 3> patch) {
            Point o = { patch[2].p * f.extra.xyxy }; return o;
        }"#;
    let properties =
        StageProperties::Domain { domain: TessellatorDomain::Isoline, input_control_points: 3 };
    let signatures = Signatures {
        inputs: packed(At::DomainControlPointIn, &[POSITION]),
        outputs: packed(At::DomainOut, &[POSITION]),
        patch_constants: factors(At::DomainIn, 0),
    };
    check(&format!("{PATCH}{source}"), shader(ShaderModel::V6_0, properties, signatures));
}

#[dxil_testkit::test(Dxc)]
fn geometry() {
    let source = "
        [maxvertexcount(5)] void main(line Point ends[2], inout TriangleStream<Point> strip) {
            strip.Append(ends[1]);
        }";
    let properties = StageProperties::Geometry {
        input: InputPrimitive::Line,
        max_vertices: 5,
        stream_mask: 1,
        topology: Topology::TriangleStrip,
        instances: 1,
    };
    let inputs = packed(At::GeometryVertexIn, &[POSITION]);
    let outputs = packed(At::GeometryOut, &[POSITION]);
    let signatures = Signatures { inputs, outputs, patch_constants: vec![] };
    check(&format!("{PATCH}{source}"), shader(ShaderModel::V6_0, properties, signatures));
}

#[dxil_testkit::test(Dxc)]
fn mesh() {
    let source = r#"
        struct Primitive { bool cull : SV_CullPrimitive; uint tag : TAG; };
        groupshared uint shared_words[6];
        [outputtopology("triangle")] [numthreads(3, 1, 1)]
        void main(uint i : SV_GroupIndex, out vertices Point v[3], out indices uint3 t[1],
                  out primitives Primitive p[1]) {
            SetMeshOutputCounts(3, 1);
            shared_words[i] = i; GroupMemoryBarrierWithGroupSync();
            v[i].p = i; t[0] = uint3(0, 1, 2); p[0].cull = false; p[0].tag = shared_words[2 - i];
        }"#;
    let properties = StageProperties::Mesh {
        threads: [3, 1, 1],
        max_vertices: 3,
        max_primitives: 1,
        topology: MeshTopology::Triangle,
        payload_bytes: 0,
    };
    let primitives =
        [("SV_CullPrimitive", &[0][..], I1, Constant, 1, 1), ("TAG", &[0], U32, Constant, 1, 1)];
    let signatures = Signatures {
        inputs: vec![],
        outputs: packed(At::MeshVertexOut, &[POSITION]),
        patch_constants: packed(At::MeshPrimitiveOut, &primitives),
    };
    let described =
        Shader { group_shared_bytes: 24, ..shader(ShaderModel::V6_5, properties, signatures) };
    check(&format!("{PATCH}{source}"), described);
}

#[dxil_testkit::test(Dxc)]
fn amplification() {
    let source = "
        struct Payload { uint3 words; };
        [numthreads(2, 3, 1)] void main() { Payload p = { 1, 2, 3 }; DispatchMesh(1, 1, 1, p); }";
    let properties = StageProperties::Amplification { threads: [2, 3, 1], payload_bytes: 12 };
    check(source, shader(ShaderModel::V6_5, properties, Signatures::default()));
}
