//! Random ray tracing, mesh and node shaders, and long vectors, against DXC in the interpreter.
//!
//! Each has a random struct as its payload or record, and random control flow around what its stage
//! can do.

use std::fmt::Write;
use std::rc::Rc;

use dxil_interp::{Options, Verdict};
use dxil_testkit::dxc::Release;
use dxil_testkit::memo;
use fastrand::Rng;

use super::types::{Dialect, FLOAT, INT, Numeric, Scalar, Shape, Struct, Type, UINT, pick};
use crate::campaign::{Campaign, Failure, Seeds, Step};
use crate::subject::Subject;

pub struct Stages<'a>(pub &'a Subject);

impl Campaign for Stages<'_> {
    const BATCH: u64 = 1;

    fn check(&self, seeds: Seeds) -> Result<(), Failure> {
        let (source, flags) = generate(seeds.start);
        let control = |level: &str| {
            let flags = [&flags[..flags.len() - 1], &[level.into()]].concat();
            memo::dxc_release(Release::for_flags(&flags), &source, &flags)
        };
        let first = control("-O3").map_err(|it| Failure::Undecided(format!("DXC: {it}")))?;
        let ours = self.0.compile("program.hlsl", &source, &flags)?;
        let options = Options { steps: 200_000, ..Options::default() };
        let mut verdict = dxil_interp::compare(&ours, &[&first], options).verdict;
        if let (Verdict::Differ(_), Ok(second)) = (&verdict, control("-Od")) {
            verdict = dxil_interp::compare(&ours, &[&first, &second], options).verdict;
        }
        match verdict {
            Verdict::Agree => Ok(()),
            Verdict::Undecided(why) => Err(Failure::Undecided(why)),
            Verdict::Differ(how) => Err(Failure::Wrong(Step::Result, how)),
        }
    }

    fn report(&self, seeds: Seeds, failure: Failure) {
        let (source, flags) = generate(seeds.start);
        let text = format!("// {}\n{source}", flags.join(" "));
        println!("{}: {failure}", self.0.keep(&format!("stage-{}.hlsl", seeds.start), &text));
    }
}

const PRELUDE: &str = "ByteAddressBuffer In : register(t0);
RaytracingAccelerationStructure Scene : register(t1);
RWByteAddressBuffer Out : register(u0);
static uint thread, count;
uint get(uint index) { return In.Load(4 * (thread % 8 * 64 + index)); }
void put(uint word) { Out.Store(4 * (thread % 64 * 64 + count++ % 64), word); }
RayDesc ray(uint n) { RayDesc r = { n % 5, 1, 2, 0, 0, n % 3, 1, 9 + n % 7 }; return r; }
struct Hit { float2 uv; uint side; };
";

/// The source and its flags, of which the last is our level of optimisation.
fn generate(seed: u64) -> (String, Vec<String>) {
    let mut rng = Rng::with_seed(seed);
    let dialect = Dialect { native_16bit: rng.bool(), is_2021: true };
    let has_matrices = !matches!(seed % 8, 3 | 4) || rng.u8(..4) == 0;
    let mut it = Writer { rng, dialect, has_matrices, text: PRELUDE.into(), variables: Vec::new() };
    let profile = match seed % 8 {
        0 | 1 => it.rays(),
        2 => it.query(),
        3 => it.mesh(),
        4 => it.amplification(),
        5 => it.nodes(),
        6 => it.hit_objects(),
        _ => it.long_vectors(),
    };
    let mut flags = vec!["-T", profile, "-disable-payload-qualifiers"];
    flags.extend(dialect.native_16bit.then_some("-enable-16bit-types"));
    flags.extend((it.rng.u8(..4) == 0).then_some("-Zpr"));
    flags.push(if it.rng.u8(..4) == 0 { "-Od" } else { "-O3" });
    (it.text, flags.into_iter().map(String::from).collect())
}

struct Writer {
    rng: Rng,
    dialect: Dialect,
    /// DXC crashes on many mesh payloads that have them.
    has_matrices: bool,
    text: String,
    /// The parts of variables, and whether each may be written.
    variables: Vec<(String, Numeric, bool)>,
}

impl Writer {
    fn line(&mut self, text: impl AsRef<str>) {
        _ = writeln!(self.text, "{}", text.as_ref());
    }

    /// Defines a struct, and perhaps another within it.
    fn record(&mut self, name: &str, nests: bool) -> Type {
        let mut fields = Vec::new();
        for index in 0..self.rng.u8(1..5) {
            let mut ty = match self.rng.u8(..5) {
                0 if nests => self.record(&format!("{name}{index}"), false),
                _ => Type::Numeric(self.field()),
            };
            if self.rng.u8(..4) == 0 {
                ty = Type::Array(Box::new(ty), 2);
            }
            fields.push((format!("f{index}"), ty));
        }
        let declared = String::from_iter(fields.iter().map(|(name, ty)| ty.declare(name) + "; "));
        self.line(format!("struct {name} {{ {declared}}};"));
        Type::Struct(Rc::new(Struct { name: name.into(), fields, ..Struct::default() }))
    }

    /// No `bool`, since DXC copies whichever word stands for `true`, and we write 1.
    fn field(&mut self) -> Numeric {
        match self.dialect.numeric(&mut self.rng) {
            Numeric { scalar: Scalar::Bool, .. } => self.field(),
            Numeric { shape: Shape::Matrix(..), .. } if !self.has_matrices => self.field(),
            ty => ty,
        }
    }

    /// `head` opens a function in which `variables` of `ty` are in scope. One that is only read has
    /// a `!` before its name. In `actions`, `#` stands for a word of the input.
    fn function(
        &mut self,
        head: &str,
        ty: &Type,
        variables: &[&str],
        actions: &[&str],
        tail: &str,
    ) {
        let parts = |name: &&str| {
            let is_writable = !name.starts_with('!');
            let parts = ty.parts(name.trim_start_matches('!')).into_iter();
            parts.map(move |(part, ty)| (part, ty, is_writable))
        };
        self.variables = variables.iter().flat_map(parts).collect();
        let [head, tail] = [head, tail].map(|it| self.filled(it));
        self.line(head);
        (0..self.rng.u8(5..10)).for_each(|_| self.statement(actions, 1));
        self.line(tail + "\n}");
    }

    fn filled(&mut self, text: &str) -> String {
        let word =
            |c: char| if c == '#' { format!("get({})", self.rng.u8(..64)) } else { c.into() };
        text.chars().map(word).collect()
    }

    fn statement(&mut self, actions: &[&str], depth: usize) {
        let (part, ty, is_writable) = pick(&mut self.rng, &self.variables);
        let lane = pick(&mut self.rng, &ty.shape.suffixes());
        let text = match self.rng.u8(..10) {
            0 | 1 if depth < 3 => {
                let heads = ["if (# & 4) {", "for (uint i = # % 3; i > 0; i--) {"];
                let head = pick(&mut self.rng, &heads).replace(" i", &format!(" i{depth}"));
                let head = self.filled(&head);
                self.line("  ".repeat(depth) + &head);
                (0..self.rng.u8(1..4)).for_each(|_| self.statement(actions, depth + 1));
                "}".into()
            }
            2 if is_writable => format!("{part} = ({ty})(# % 13);"),
            3 if is_writable => {
                format!("{part}{lane} = {part}{lane} + # % 5;")
            }
            0..6 => format!("put(asuint((float){part}{lane}));"),
            _ => pick(&mut self.rng, actions).into(),
        };
        let text = self.filled(&text);
        self.line("  ".repeat(depth) + &text);
    }

    fn rays(&mut self) -> &'static str {
        let ty = self.record("P", true);
        let trace = "TraceRay(Scene, # & 3, #, # % 4, 1, 0, ray(#), p);";
        self.line(format!("void relay(inout P p) {{ {} }}", trace.replace('#', "count")));
        let traces =
            [trace, "relay(q);", "CallShader(# % 2, q);", "p = q;", "if (# % 9 == 0) return;"];
        let values = [
            "put(asuint(RayTCurrent()) ^ InstanceID() ^ PrimitiveIndex() ^ RayFlags());",
            "put(asuint(ObjectToWorld3x4()[# % 3].w) ^ asuint(WorldToObject4x3()[3][# % 3]));",
            "put(asuint(ObjectRayOrigin()[# % 3]) ^ asuint(WorldRayDirection().z) ^ InstanceIndex());",
        ];
        let ends = ["if (# & 2) IgnoreHit();", "if (# & 2) AcceptHitAndEndSearch();", "leave(p);"];
        let reports = ["put(ReportHit(# % 9, # % 128, hit));", "hit.side += #;"];
        let reads = ["put(asuint(hit.uv[# % 2]) + hit.side + HitKind());"];
        self.line(
            "void leave(inout P p) { if (get(1) & 1) { p = (P)3; AcceptHitAndEndSearch(); } }",
        );
        let stages = [
            ("raygeneration", "", "P p = (P)1;", traces.to_vec()),
            ("closesthit", "inout P p, Hit hit", "", [&traces[..], &values, &reads].concat()),
            ("anyhit", "inout P p, Hit hit", "", [&ends[..], &values, &reads].concat()),
            ("miss", "inout P p", "", traces.to_vec()),
            ("callable", "inout P p", "", traces[2..].to_vec()),
            ("intersection", "", "P p = (P)1; Hit hit = (Hit)2;", [&reports[..], &values].concat()),
        ];
        for (stage, params, locals, actions) in stages {
            let head = format!(
                "[shader(\"{stage}\")] void {stage}_main({params}) {{
thread = DispatchRaysIndex().x; P q = (P)(# % 7); {locals}"
            );
            self.function(&head, &ty, &["p", "q"], &actions, "");
        }
        pick(&mut self.rng, &["lib_6_3", "lib_6_5", "lib_6_6", "lib_6_8"])
    }

    fn query(&mut self) -> &'static str {
        let ty = self.record("P", true);
        self.line(
            "uint advance(inout RayQuery<1> it) { return it.Proceed() ? it.CandidateType() : 7; }",
        );
        let head = "[numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
thread = id; P p = (P)1; RayQuery<1> a, b;
a.TraceRayInline(Scene, 0, #, ray(#)); b.TraceRayInline(Scene, # & 16, 1, ray(#));";
        let actions = [
            "a.TraceRayInline(Scene, # & 12, #, ray(#));",
            "put(advance(a)); put(advance(b));",
            "if (a.Proceed()) { put(a.CandidatePrimitiveIndex()); a.CommitNonOpaqueTriangleHit(); }",
            "while (b.Proceed()) { if (# & 1) b.Abort(); b.CommitProceduralPrimitiveHit(# % 7); }",
            "put(a.CommittedStatus() + asuint(b.CommittedRayT()));",
            "put(asuint(a.CommittedObjectToWorld4x3()[# % 4].y) ^ asuint(b.WorldRayOrigin()[# % 3]));",
        ];
        self.function(head, &ty, &["p"], &actions, "");
        pick(&mut self.rng, &["cs_6_5", "cs_6_6"])
    }

    fn hit_objects(&mut self) -> &'static str {
        let ty = self.record("P", true);
        let head = "[shader(\"raygeneration\")] void main() {
thread = DispatchRaysIndex().x; P p = (P)1, q = (P)2; dx::HitObject a, b;";
        let actions = [
            "a = dx::HitObject::TraceRay(Scene, # & 3, #, 0, 1, 0, ray(#), p);",
            "b = dx::HitObject::MakeMiss(# & 3, # % 4, ray(#));",
            "dx::HitObject::Invoke(a, q);",
            "dx::MaybeReorderThread(b, #, 4);",
            "a.SetShaderTableIndex(#); b = a;",
            "put(a.IsHit() + b.GetShaderTableIndex() + asuint(a.GetWorldRayOrigin()[# % 3]));",
        ];
        self.function(head, &ty, &["p", "q"], &actions, "");
        "lib_6_9"
    }

    /// DXC crashes where a mesh payload is copied whole, so none is.
    fn mesh(&mut self) -> &'static str {
        let ty = self.record("P", true);
        let mut output = |name: &str| {
            let shape = Shape::Vector(self.rng.usize(2..=4));
            let ty = pick(&mut self.rng, &[FLOAT, INT, UINT, Scalar::Bool]).of(shape);
            format!("nointerpolation {ty} a : {name}A; float2 b[2] : {name}B;")
        };
        let [vertex, primitive] = ["V", "F"].map(&mut output);
        self.line(format!("struct V {{ float4 at : SV_Position; {vertex} }};"));
        self.line(format!("struct F {{ bool cull : SV_CullPrimitive; {primitive} }};"));
        let head = "[outputtopology(\"triangle\")] [numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex, in payload P p, out vertices V v[4], out primitives F f[4], out indices uint3 t[4]) {
thread = id; P q = (P)2; SetMeshOutputCounts(4, 4); v[id] = (V)(# % 9); f[id] = (F)(# % 3);";
        let actions = [
            "v[id].a = # % 11;",
            "v[id].at.zx = # % 11;",
            "v[id].b[# % 2].y = # % 11;",
            "f[id].a.y = # % 11;",
            "f[id].b[# % 2] = float2(# % 3, 5);",
            "f[id].cull = # & 1;",
            "t[id] = uint3(# % 4, id, 1);",
        ];
        self.function(head, &ty, &["!p", "q"], &actions, "");
        pick(&mut self.rng, &["ms_6_5", "ms_6_6"])
    }

    fn amplification(&mut self) -> &'static str {
        let ty = self.record("P", true);
        self.line("groupshared P together;");
        let head = "[numthreads(1, 1, 1)] void main() { P p = (P)1; together = (P)(# % 7);";
        let tail =
            format!("DispatchMesh(# % 9, 2, 1, {});", pick(&mut self.rng, &["p", "together"]));
        self.function(head, &ty, &["p", "together"], &["put(#);"], &tail);
        pick(&mut self.rng, &["as_6_5", "as_6_6"])
    }

    fn nodes(&mut self) -> &'static str {
        let ty = self.record("P", true);
        let launches = [
            ("thread", "", "Thread", "Record"),
            (
                "broadcasting",
                "[NodeDispatchGrid(1, 1, 1)] [NumThreads(1, 1, 1)]",
                "Dispatch",
                "Record",
            ),
            ("coalescing", "[NumThreads(1, 1, 1)]", "Group", "Records"),
        ];
        for (launch, attributes, kind, records) in launches {
            let most = if kind == "Group" { "[MaxRecords(2)]" } else { "" };
            let head = format!(
                "[Shader(\"node\")] [NodeLaunch(\"{launch}\")] {attributes}
void {launch}_main({most} RW{kind}NodeInput{records}<P> input, [MaxRecords(8)] NodeOutput<P> next,
[MaxRecords(8)] [NodeArraySize(3)] NodeOutputArray<P> many, [MaxRecords(8)] EmptyNodeOutput none) {{
P p = (P)1; ThreadNodeOutputRecords<P> made = next.GetThreadNodeOutputRecords(2); made[0] = made[1] = p;"
            );
            let actions = [
                "p = input.Get();",
                "made[# % 2] = p;",
                "none.ThreadIncrementOutputCount(# % 2);",
                "{ ThreadNodeOutputRecords<P> one = many[# % 3].GetThreadNodeOutputRecords(1); \
                one.Get() = input.Get(); one.OutputComplete(); }",
            ];
            let variables = ["p", "input.Get()", "made[1]"];
            self.function(&head, &ty, &variables, &actions, "made.OutputComplete();");
        }
        "lib_6_8"
    }

    fn long_vectors(&mut self) -> &'static str {
        let lanes = self.rng.usize(5..20);
        self.line(format!("typedef vector<int, {lanes}> I; typedef vector<float, {lanes}> F;"));
        self.line("groupshared I together[2];");
        let head = "[numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
thread = id; uint p = #; I a = In.Load<I>(id * 4), b = # % 9; F f = a % 16; together[id] = a;";
        let turned = Vec::from_iter((0..lanes).map(|_| format!("a[{}]", self.rng.usize(..lanes))));
        let shuffle = format!("{{ I c = {{ {} }}; b ^= c; }}", turned.join(", "));
        let actions = [
            "a = a * b + In.Load<I>(# % 16 * 4);",
            "b = select(a > b, a >> 3, max(b, (int)p)) - (I)f;",
            "f = clamp(abs(f) * 2 - (F)(b & 7), -64, 64);",
            "a += (I)countbits(b) + WaveActiveSum(b);",
            "b[# % 5] = a[p % 5] + a[1];",
            "p += any(a < 0) + 2 * all(b != 3) + dot(a, b) + (int)dot(f, f);",
            "together[id] += b; a = together[id];",
            &shuffle,
        ];
        let tail = "Out.Store(20000 + 256 * id, a + b); Out.Store(20128 + 256 * id, f);";
        self.function(head, &Type::Numeric(UINT.of(Shape::Scalar)), &["p"], &actions, tail);
        "cs_6_9"
    }
}
