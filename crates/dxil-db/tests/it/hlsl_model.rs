//! Random edits to HLSL files and options. After each, a long-lived compiler must agree with a new
//! one, and so must any earlier output whose footprint still holds.
//!
//! `DXIL_INCR_MODEL_STEPS` sets how many steps it takes.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use dxil_db::{Compiler, Diagnostic, Footprint, Options, Source};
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
    /// A statement that is put into one function.
    extra: Option<(usize, &'static str)>,
}

const EXTRAS: [&str; 7] = [
    "x = uint2(x, 1);",
    "x += SCALED(2);",
    "x += __COUNTER__;",
    "x += __LINE__;",
    "{ x += ; }",
    "}",
    "\n#undef SCALE\n#define SCALE 9\n",
];

impl Project {
    fn edit(&mut self, rng: &mut Rng) {
        let function = rng.usize(..FUNCTIONS);
        match rng.u32(..16) {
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
            _ => self.extra = rng.bool().then(|| (function, EXTRAS[rng.usize(..EXTRAS.len())])),
        }
    }

    fn main(&self) -> String {
        format!(
            "#include \"config.h\"\n#include <common.h>\nRWStructuredBuffer<Record> Out;
            [numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {{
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
        common += "uint weigh(float x) { return x * 3; }\n";
        common += if self.has_overload { "uint weigh(uint x) { return x * 5; }\n" } else { "" };
        for (index, (constant, callee)) in self.functions.iter().enumerate() {
            let extra = self.extra.filter(|extra| extra.0 == index).map_or("", |extra| extra.1);
            let value = callee.map_or("x".into(), |callee| format!("f{callee}(x)"));
            _ = writeln!(
                common,
                "uint f{index}(uint x) {{ {extra} return SCALED({value}) + {constant}; }}"
            );
        }
        let config = |scale: u32| format!("#pragma once\n#define SCALE {}", scale + 2);
        let headers = [
            ("inc/common.h", Some(common)),
            ("inc/config.h", (!self.lacks_config).then(|| config(self.scale))),
            ("src/config.h", self.shadow.map(config)),
        ];
        headers.into_iter().filter_map(|(path, text)| Some((path, text?.into()))).collect()
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        options.hlsl.profile = "cs_6_0".into();
        options.hlsl.include_dirs.push("inc".into());
        options.hlsl.defines.push(("MODE".into(), self.mode.to_string()));
        options
    }
}

type Outcome = (Option<Vec<u8>>, Vec<Diagnostic>);

#[test]
fn edits_give_what_a_clean_compile_gives() {
    let steps = std::env::var("DXIL_INCR_MODEL_STEPS").map_or(200, |it| it.parse().unwrap());
    let mut rng = Rng::with_seed(8);
    let (mut project, mut compiler) = (Project::default(), Compiler::new());
    let mut stored = BTreeMap::<u32, (Footprint, Outcome)>::new();
    let (mut skipped, mut failed) = (0, 0);
    for step in 0..steps {
        if step % STEPS_PER_PROJECT == 0 {
            project = Project::default();
        }
        project.edit(&mut rng);
        let (main, headers, options) = (project.main(), project.headers(), project.options());
        let source = Source::hlsl("src/main.hlsl", &main);
        let mut includes = |path: &str| headers.get(path).cloned();
        let mut compile = |compiler: &mut Compiler| {
            let output = compiler.compile(&source, &options, &mut includes);
            (output.bytes, output.diagnostics)
        };
        let (kept, clean) = (compile(&mut compiler), compile(&mut Compiler::new()));
        assert_eq!(kept, clean, "step {step}");
        failed += usize::from(clean.0.is_none());

        match stored.get(&project.mode).filter(|it| it.0.change(&source, &mut includes).is_none()) {
            Some((_, outcome)) => {
                assert_eq!(*outcome, clean, "step {step}: {headers:?}");
                skipped += 1;
            }
            None => stored.extend(compiler.footprint(&kept.1).map(|it| (project.mode, (it, kept)))),
        }
    }
    assert!(skipped > steps / 5 && failed < steps / 2, "{skipped} skipped, {failed} failed");
}
