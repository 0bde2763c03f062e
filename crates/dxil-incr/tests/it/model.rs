//! Random edits to an HLSL project. After each, a rebuild equals a clean build.

use std::fs;

use fastrand::Rng;

use crate::project::{Project, counts};

const FUNCTIONS: usize = 4;
/// The first of these that exists is the one that the shaders include.
const HEADERS: [&str; 3] = ["src/common.h", "near/common.h", "far/common.h"];

/// One version of the common header.
#[derive(Clone, Default)]
struct Header {
    comment_lines: usize,
    bodies: [u32; FUNCTIONS],
    has_overload: bool,
    scale: u32,
    untaken: u32,
    padding: bool,
    has_warning: bool,
    is_broken: bool,
    filler: &'static str,
}

/// What no shader uses, or only some do.
const FILLERS: [&str; 5] = [
    "",
    "uint unused(uint x) { return x; }",
    "#define UNUSED 1",
    "#ifdef NEVER\n#if 1\n#error never\n#endif\n#endif",
    "#if PICK == 1\nuint f1(int x) { return 88; }\n#endif",
];

impl Header {
    fn edit(&mut self, random: &mut Rng) {
        self.is_broken = false;
        match random.u32(..14) {
            0..2 => self.comment_lines = random.usize(..4),
            2..6 => self.bodies[random.usize(..FUNCTIONS)] = random.u32(..1000),
            6 => self.has_overload ^= true,
            7 => self.scale = random.u32(..1000),
            8 => self.untaken = random.u32(..1000),
            9 => self.padding ^= true,
            10 => self.has_warning ^= true,
            11..13 => self.filler = FILLERS[random.usize(..FILLERS.len())],
            _ => self.is_broken = true,
        }
    }

    fn text(&self) -> String {
        let Header { bodies: [a, b, c, d], scale, untaken, filler, .. } = self;
        let when = |is_on: bool, text: &'static str| if is_on { text } else { "" };
        let comments = "// A comment.\n".repeat(self.comment_lines);
        let padding = when(self.padding, "uint padding;");
        let overload = when(self.has_overload, "uint f0(int x) { return 77; }");
        let warning = when(self.has_warning, "uint2 both = uint3(1, 2, 3);");
        let fault = when(self.is_broken, "+ undeclared");
        format!(
            "{comments}#pragma once\n#define SCALE {scale}\n#if PICK > 2\n#define EXTRA {untaken}\n#else\n\
             #define EXTRA 0\n#endif\nstruct Item {{ {padding} uint value; }};\n\
             uint f0(float x) {{ return x + {a}; }}\n{overload}\n{filler}\n\
             uint f1(uint x) {{ {warning} return x * SCALE + {b}; }}\n\
             uint f2(uint x) {{ return f1(x) + {c} {fault}; }}\n\
             uint f3(uint x) {{ return __LINE__ + {d}; }}\n"
        )
    }
}

const SHADER: &str = "#include \"common.h\"
#if __has_include(\"optional.h\")
#include \"optional.h\"
#else
#define OPTIONAL 0
#endif
#define CALL(n) CALL_(n)
#define CALL_(n) f##n
RWStructuredBuffer<Item> Out;
[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) { Out[id].value = CALL(PICK)(int(id)) + EXTRA + OPTIONAL; }
";

fn edit(project: &Project, header: &mut Header, random: &mut Rng) {
    let toggle = |path: &str, text: String| {
        if fs::remove_file(project.path(path)).is_err() {
            project.write(path, text);
        }
    };
    match random.u32(..12) {
        0 => toggle(HEADERS[random.usize(..2)], Header::default().text()),
        1 => toggle("near/optional.h", format!("#define OPTIONAL {}", random.u32(..3))),
        2 => project.write("a.cfg", config(random.usize(..FUNCTIONS))),
        3 => project.write("src/a.hlsl", format!("{}{SHADER}", "\n".repeat(random.usize(..3)))),
        _ => {
            header.edit(random);
            let included = HEADERS.into_iter().find(|path| project.path(path).exists());
            project.write(included.unwrap(), header.text());
        }
    }
}

/// A blob with twins in it, and a shader by itself.
fn config(alone: usize) -> String {
    format!(
        "src/a.hlsl -T cs -D PICK={{0,1,2}} -D TWIN={{0,1}}\nsrc/a.hlsl -T cs -s _alone -D PICK={alone}\n"
    )
}

/// `DXIL_INCR_STEPS` makes it longer.
#[test]
fn a_rebuild_equals_a_clean_build() {
    let steps = std::env::var("DXIL_INCR_STEPS").map_or(25, |steps| steps.parse().unwrap());
    let (mut random, mut header) = (Rng::with_seed(steps), Header::default());
    let project = Project::with(&[
        ("src/a.hlsl", SHADER),
        (HEADERS[2], &header.text()),
        ("a.cfg", &config(3)),
    ]);
    let mut cached = 0;
    for step in 0..steps {
        edit(&project, &mut header, &mut random);
        let build = |flags| project.run(&format!("build a.cfg -I near -I far -B --json {flags}"));
        let (rebuild, clean) = (build("-o out"), build("-o clean --force"));
        assert_eq!((rebuild.status, &rebuild.stderr), (clean.status, &clean.stderr), "step {step}");
        assert_eq!(project.list("out"), project.list("clean"), "step {step}");
        for name in project.list("out") {
            let [ours, theirs] =
                ["out", "clean"].map(|folder| project.read(&format!("{folder}/{name}")));
            assert!(ours == theirs, "{name} differs at step {step}");
        }
        cached += counts(&rebuild.json())[1];
    }
    assert!(cached > 0);
}
