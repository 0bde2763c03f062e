//! Random edits to HLSL files and options, for shaders that share headers and a database on two
//! threads. Whatever is reused after each, the result must be that of a new compiler.
//!
//! `DXIL_INCR_MODEL_STEPS` sets how many steps it takes.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use dxil_db::internal::SharedDatabase;
use dxil_db::{Compiler, Diagnostic, Options, Source};
use fastrand::Rng;

use crate::memory::Memory;

const FUNCTIONS: usize = 6;
/// Steps after which the compiler is kept, and the project starts afresh.
const STEPS_PER_PROJECT: usize = 40;

#[derive(Clone, Default)]
struct Project {
    /// Each function's constant, and the earlier function that it calls.
    functions: [(u32, Option<usize>); FUNCTIONS],
    entry_calls: usize,
    comment_lines: usize,
    scale: u32,
    /// What each arm of an `#if` on `mode` gives.
    arms: [u32; 2],
    mode: u32,
    padding_fields: usize,
    has_overload: bool,
    /// A header beside the main file, which hides the one in the include folder.
    shadow: Option<u32>,
    lacks_config: bool,
    /// A statement in each function.
    statements: [&'static str; FUNCTIONS],
    /// One more, in one function. Most are errors, or keep the others from being reused.
    extra: Option<(usize, &'static str)>,
    /// The constants in a method, a template and a default argument.
    helpers: [u32; 3],
    /// What stands among the header's declarations.
    filler: &'static str,
    exported: [bool; FUNCTIONS],
    /// Which of [`UNNAMED`] stand in the header.
    unnamed: [bool; UNNAMED.len()],
    has_debug_info: bool,
}

const STATEMENTS: [&str; 20] = [
    "x += Loose + (uint)Turn._12;",
    "x += Lone[x];",
    "x += lib::found(x);",
    "lib::Tag tag = { x }; x = beside(tag) + (tag + 1);",
    "x += Box<uint>::size() + special<uint>(x);",
    "x += Members;",
    "",
    "x = uint2(x, 1);",
    "x += SCALED(2);",
    "x += twice(x) + twice(1.5f * x);",
    "Pair p = { x, 2 }; x = p.sum();",
    "x += Table[x & 1];",
    "x += ++Calls;",
    "static uint seen = 1; x += seen++;",
    "x *= (min16float)x;",
    "x += pick(Rows, x);",
    "uint4 own[2] = { Rows[1], Rows[0] }; x += pick(own, x);",
    "x += In[x].value;",
    "x += sizeof(weigh(x));",
    "if (x == 77) { return 1; x = twice(int(x)); }",
];

const EXTRAS: [&str; 12] = [
    "x += __COUNTER__;",
    "x += __LINE__;",
    "{ x += ; }",
    "}",
    "\n#undef SCALE\n#define SCALE 9\n",
    "x += Computed;",
    "x += Truncated;",
    "x += last(x);",
    "x += elsewhere(x);",
    "struct Pair { uint a[2]; }; Pair q = { x, 1 }; x = q.a[x & 1];",
    "const Pair q = { x, 3 }; x = q.sum();",
    "{ static uint seen = 5; x += seen++; }",
];

const FILLERS: [&str; 7] = [
    "",
    "uint unused(uint x) { return x; }",
    "template <typename T> T unused(T x, T y) { return y; }",
    "#if MODE == 2\n#ifdef SCALE\nuint twice(uint x) { return 9; }\n#endif\n#endif",
    "#ifdef NEVER\n#if 1\n#error never\n#endif\n#endif",
    "#define UNUSED 1",
    "#pragma dxc diagnostic ignored \"-Wconversion\"",
];

/// Each bears on code that has none of its names. The text replaces the comment with its number.
const UNNAMED: [&str; 12] = [
    "float4 EarlierGlobal;",
    "float4 LaterGlobal;",
    "float4 EarlierMember;",
    "\n#pragma pack_matrix(row_major)\n",
    "Buffer<uint> EarlierResource; cbuffer EarlierBlock { uint Unread; }",
    "uint found(uint x) { return x + 70; }",
    "using namespace other;",
    "uint operator+(int x) { return 3; }",
    "uint beside(Tag tag, int = 0) { return 8; }",
    "template <> struct Box<uint> { static uint size() { return 2; } };",
    "template <> uint special<uint>(uint x) { return 4; }",
    "static uint Effect = ++Calls;",
];

const PRELUDE: &str = "/*0*/ uint Loose; /*3*/ float2x2 Turn; /*1*/
cbuffer Block { /*2*/ uint Members; };
/*4*/ Buffer<uint> Lone;
namespace other { uint weigh(uint x, int = 0) { return 6; } }
namespace lib {
    uint found(float x) { return x; } /*5*/
    struct Tag { uint n; uint operator+(float x) { return n; } /*7*/ };
    template <typename T> uint beside(T tag) { return tag.n; } /*8*/
}
/*6*/
template <typename T> struct Box { static uint size() { return 1; } }; /*9*/
template <typename T> T special(T x) { return x; } /*10*/
cbuffer Constants { uint4 Rows[2]; };
StructuredBuffer<Record> In;
static const uint Table[2] = { 3, 4 };
static const uint Computed = Rows[0].x;
static const uint Truncated = uint2(1, 2);
static uint Calls; /*11*/
uint pick(uint4 rows[2], uint x) { return rows[x & 1].y; }
uint last(uint x);
uint elsewhere(uint x);
";

impl Project {
    fn edit(&mut self, rng: &mut Rng) {
        let function = rng.usize(..FUNCTIONS);
        match rng.u32(..36) {
            22..28 => self.unnamed[rng.usize(..UNNAMED.len())] ^= true,
            28 => self.has_debug_info ^= true,
            0..3 => self.functions[function].0 += 1,
            3 => self.functions[function].1 = rng.choice(0..function),
            4 => self.entry_calls = function,
            5 | 6 => self.comment_lines = rng.usize(..4),
            7 => self.scale += 1,
            8 => self.arms[rng.usize(..2)] += 1,
            9 => self.mode = rng.u32(..3),
            10 => self.padding_fields = rng.usize(..3),
            11 => self.has_overload ^= true,
            12 => self.shadow = rng.bool().then(|| rng.u32(..3)),
            13 => self.lacks_config = rng.u32(..4) == 0,
            14..17 => {
                self.extra = rng.choice(EXTRAS).filter(|_| rng.bool()).map(|it| (function, it))
            }
            17..19 => self.helpers[rng.usize(..3)] = rng.u32(..3),
            19..21 => self.filler = FILLERS[rng.usize(..FILLERS.len())],
            21 => self.exported[function] ^= true,
            _ => self.statements[function] = STATEMENTS[rng.usize(..STATEMENTS.len())],
        }
    }

    fn main(&self) -> String {
        format!(
            "#include \"config.h\"\n#include <common.h>\nRWStructuredBuffer<Record> Out;
            [shader(\"compute\")] [numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {{
                Out[id].value = f{}(id) + weigh(id) + ARM + __COUNTER__;
            }}
            [shader(\"hull\")] [domain(\"isoline\")] [partitioning(\"integer\")] [outputtopology(\"line\")]
            [outputcontrolpoints(1)] [patchconstantfunc(\"patch\")] void hull() {{}}",
            self.entry_calls
        )
    }

    fn headers(&self) -> BTreeMap<&'static str, Arc<str>> {
        let [first, second] = self.arms;
        let padding: String =
            (0..self.padding_fields).map(|index| format!("uint pad{index}; ")).collect();
        let mut common = "// A comment.\n".repeat(self.comment_lines);
        _ = writeln!(
            common,
            "#if MODE == 0\n#define ARM {first}\n#else\n#define ARM {second}\n#endif"
        );
        _ = writeln!(
            common,
            "#define SCALED(x) ((x) * SCALE)\nstruct Record {{ {padding}uint value; }};"
        );
        let chosen = UNNAMED.iter().enumerate().filter(|&(index, _)| self.unnamed[index]);
        let prelude = chosen
            .fold(PRELUDE.to_owned(), |text, (n, new)| text.replace(&format!("/*{n}*/"), new));
        let [method, template, default] = self.helpers.map(|count| " + 1".repeat(count as usize));
        _ = writeln!(
            common,
            "{prelude}template <typename T> T twice(T x) {{ return x * 2{template}; }}
            struct Pair {{
                uint a, b;
                uint sum() {{ return more(){method}; }}
                uint more(uint by = 1{default}) {{ return a + b + by; }}
                uint sum() const {{ return a; }}
            }};\n{}",
            self.filler
        );
        common += "uint weigh(float x) { return x * 3; }\n";
        common += if self.has_overload { "uint weigh(uint x) { return x * 5; }\n" } else { "" };
        for (index, (constant, callee)) in self.functions.iter().enumerate() {
            let extra = self.extra.filter(|extra| extra.0 == index).map_or("", |extra| extra.1);
            let statement = self.statements[index];
            let linkage = if self.exported[index] { "export" } else { "" };
            let value = callee.map_or("x".into(), |callee| format!("f{callee}(x)"));
            _ = writeln!(
                common,
                "{linkage} uint f{index}(uint x) {{ {statement} {extra} return SCALED({value}) + {constant}; }}"
            );
        }
        _ = writeln!(common, "export uint last(uint x) {{ return f{}(x); }}", FUNCTIONS - 1);
        _ = writeln!(
            common,
            "void patch(out float f[2] : SV_TessFactor) {{ f[0] = f[1] = {first}; }}"
        );
        let config = |scale: u32| format!("#pragma once\n#define SCALE {}", scale + 2);
        let headers = [
            ("inc/common.h", Some(common)),
            ("inc/config.h", (!self.lacks_config).then(|| config(self.scale))),
            ("src/config.h", self.shadow.map(config)),
        ];
        headers.into_iter().filter_map(|(path, text)| Some((path, text?.into()))).collect()
    }

    fn options(&self, profile: &str, mode: u32) -> Options {
        let mut options = Options::default();
        options.debug_info = self.has_debug_info.then(Default::default);
        options.hlsl.profile = profile.into();
        options.hlsl.include_dirs.push("inc".into());
        options.hlsl.defines.push(("MODE".into(), (self.mode + mode).to_string()));
        options
    }
}

type Outcome = (Option<Vec<u8>>, Vec<Diagnostic>);

/// A project whose functions all call one another, or at times one where none does.
fn new_project(rng: &mut Rng) -> Project {
    let mut project = Project::default();
    if rng.u32(..4) > 0 {
        project.functions = std::array::from_fn(|index| (0, index.checked_sub(1)));
        project.entry_calls = FUNCTIONS - 2;
    }
    project
}

/// One of the shaders that share the headers, with what is kept of it between steps.
struct Shader {
    profile: &'static str,
    /// Added to the project's.
    mode: u32,
    compiler: Compiler,
    memory: Memory,
    last: Option<(Options, Outcome)>,
    counts: BTreeMap<&'static str, usize>,
}

impl Shader {
    fn step(&mut self, project: &Project) {
        let (main, headers) = (project.main(), project.headers());
        let options = project.options(self.profile, self.mode);
        let source = Source::hlsl("src/main.hlsl", &main);
        let mut includes = |path: &str| headers.get(path).cloned();
        let clean = Compiler::new().compile(&source, &options, &mut includes);
        let clean = (clean.bytes, clean.diagnostics);
        let mut count = |name, holds| *self.counts.entry(name).or_default() += usize::from(holds);
        count("failed", clean.0.is_none());

        self.last.take_if(|it| it.0 != options).inspect(|_| self.memory.last = None);
        if let Some(((fingerprint, ..), (_, outcome))) =
            self.memory.last.as_ref().zip(self.last.as_ref())
            && fingerprint.change(&source, &options.hlsl.include_dirs, &mut includes).is_none()
        {
            assert_eq!(*outcome, clean, "{headers:?}");
            return count("skipped", true);
        }
        let kept = self.memory.compile(&mut self.compiler, &source, &options, &mut includes);
        count("reused", kept.is_reused);
        count("checked one body", kept.executed.count("check_body") == 1 && kept.bytes.is_some());
        assert_eq!((kept.bytes, kept.diagnostics), clean, "{headers:?}");
        if clean.0.is_some() {
            self.last = Some((options, clean));
        }
    }
}

#[test]
fn edits_give_what_clean_compiles_give() {
    let steps = std::env::var("DXIL_INCR_MODEL_STEPS").map_or(100, |it| it.parse().unwrap());
    let mut rng = Rng::with_seed(8);
    let (database, shared) = (SharedDatabase::default(), Memory::default().shared);
    let shader = |(profile, mode)| Shader {
        profile,
        mode,
        compiler: Compiler::sharing(database.clone()),
        memory: Memory { last: None, shared: shared.clone() },
        last: None,
        counts: BTreeMap::new(),
    };
    let mut threads = [
        vec![shader(("cs_6_0", 0)), shader(("cs_6_0", 1))],
        vec![shader(("lib_6_6", 0)), shader(("cs_6_0", 2))],
    ];
    let mut project = Project::default();
    for step in 0..steps {
        if step % STEPS_PER_PROJECT == 0 {
            project = new_project(&mut rng);
            shared.lock().unwrap().clear();
        }
        project.edit(&mut rng);
        // A shader that sits a step out meets several edits at once.
        let turn = rng.usize(..2);
        std::thread::scope(|scope| {
            for shaders in &mut threads {
                scope.spawn(|| shaders[turn].step(&project));
            }
        });
    }
    let total = |name| threads.iter().flatten().filter_map(|it| it.counts.get(name)).sum::<usize>();
    let counts = ["skipped", "reused", "checked one body", "failed"].map(|it| (it, total(it)));
    println!("{counts:?}");
    assert!(
        counts.iter().all(|it| it.1 < 3 * steps / 2)
            && counts[..3].iter().all(|it| it.1 > steps / 40),
        "{counts:?}"
    );
}
