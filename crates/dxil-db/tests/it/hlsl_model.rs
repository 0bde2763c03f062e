//! Random edits to HLSL files and options. After each, a long-lived compiler must agree with a new
//! one, and so must any earlier output whose fingerprint still holds, or that has the same key.
//!
//! `DXIL_INCR_MODEL_STEPS` sets how many steps it takes.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use dxil_db::internal::Fingerprint;
use dxil_db::{Compiler, Diagnostic, Options, Source};
use fastrand::Rng;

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
}

const STATEMENTS: [&str; 14] = [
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

const PRELUDE: &str = "cbuffer Constants { uint4 Rows[2]; };
StructuredBuffer<Record> In;
static const uint Table[2] = { 3, 4 };
static const uint Computed = Rows[0].x;
static const uint Truncated = uint2(1, 2);
static uint Calls;
uint pick(uint4 rows[2], uint x) { return rows[x & 1].y; }
uint last(uint x);
uint elsewhere(uint x);
";

impl Project {
    fn edit(&mut self, rng: &mut Rng) {
        let function = rng.usize(..FUNCTIONS);
        match rng.u32(..28) {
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
            }}",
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
        let [method, template, default] = self.helpers.map(|count| " + 1".repeat(count as usize));
        _ = writeln!(
            common,
            "{PRELUDE}template <typename T> T twice(T x) {{ return x * 2{template}; }}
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
        let config = |scale: u32| format!("#pragma once\n#define SCALE {}", scale + 2);
        let headers = [
            ("inc/common.h", Some(common)),
            ("inc/config.h", (!self.lacks_config).then(|| config(self.scale))),
            ("src/config.h", self.shadow.map(config)),
        ];
        headers.into_iter().filter_map(|(path, text)| Some((path, text?.into()))).collect()
    }

    fn options(&self, profile: &str) -> Options {
        let mut options = Options::default();
        options.hlsl.profile = profile.into();
        options.hlsl.include_dirs.push("inc".into());
        options.hlsl.defines.push(("MODE".into(), self.mode.to_string()));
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

fn check(profile: &str, seed: u64) {
    let steps = std::env::var("DXIL_INCR_MODEL_STEPS").map_or(120, |it| it.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    let (mut project, mut compiler) = (Project::default(), Compiler::new());
    let mut stored = BTreeMap::<u32, (Fingerprint, Outcome)>::new();
    let mut by_key = BTreeMap::new();
    let (mut skipped, mut shared, mut piecewise, mut failed) = (0, 0, 0, 0);
    for step in 0..steps {
        if step % STEPS_PER_PROJECT == 0 {
            project = new_project(&mut rng);
        }
        project.edit(&mut rng);
        let (main, headers, options) =
            (project.main(), project.headers(), project.options(profile));
        let source = Source::hlsl("src/main.hlsl", &main);
        let mut includes = |path: &str| headers.get(path).cloned();
        let key =
            rng.bool().then(|| compiler.token_key(&source, &options, &mut includes)).flatten();
        let [kept, clean] = [&mut compiler, &mut Compiler::new()]
            .map(|compiler| compiler.compile(&source, &options, &mut includes));
        piecewise += usize::from(kept.executed.count("check_body") == 1 && kept.bytes.is_some());
        let [kept, clean] = [kept, clean].map(|output| (output.bytes, output.diagnostics));
        assert_eq!(kept, clean, "step {step}: {headers:?}");
        failed += usize::from(clean.0.is_none());

        if let Some(equal) = key.and_then(|key| by_key.get(&key)) {
            assert_eq!(*equal, clean, "step {step}: {headers:?}");
            shared += 1;
        }
        by_key.extend(key.filter(|_| clean.1.is_empty()).map(|key| (key, clean.clone())));

        match stored
            .get(&project.mode)
            .filter(|it| it.0.change(&source, &options.hlsl.include_dirs, &mut includes).is_none())
        {
            Some((_, outcome)) => {
                assert_eq!(*outcome, clean, "step {step}: {headers:?}");
                skipped += 1;
            }
            None => {
                stored.extend(compiler.fingerprint(&kept.1).map(|it| (project.mode, (it, kept))))
            }
        }
    }
    let counts =
        format!("{skipped} skipped, {shared} shared, {piecewise} piecewise, {failed} failed");
    println!("{profile}: {counts}");
    assert!(skipped.min(shared).min(piecewise) > steps / 40 && failed < steps / 2, "{counts}");
}

#[test]
fn edits_to_a_shader_give_what_a_clean_compile_gives() {
    check("cs_6_0", 8);
}

#[test]
fn edits_to_a_library_give_what_a_clean_compile_gives() {
    check("lib_6_6", 9);
}
