//! Random edits to an HLSL project. After each, every way of rebuilding equals a clean build:
//! `build`, a watcher, the daemon, the shared library, and a second checkout on the first's cache.

use std::fs;
use std::process::Command;

use fastrand::Rng;
use serde_json::Value;

use crate::fallback::mock_dxc;
use crate::library::{Library, OK};
use crate::project::{Background, Project, Run, counts, wait_until};

const FUNCTIONS: usize = 4;
/// Where the header that the shaders include may be. The last always is.
const HEADERS: [&str; 6] = [
    "one/src/common.h",
    "one/src/Common.H",
    "one/near0/common.h",
    "one/near1/COMMON.h",
    "one/far/common.h",
    "one/far/Common.h",
];
const SECOND_CHECKOUT: &str = "deep/two";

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
    has_inner_namespace: bool,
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
        match random.u32(..15) {
            0..2 => self.comment_lines = random.usize(..4),
            2..6 => self.bodies[random.usize(..FUNCTIONS)] = random.u32(..1000),
            6 => self.has_overload ^= true,
            7 => self.scale = random.u32(..1000),
            8 => self.untaken = random.u32(..1000),
            9 => self.padding ^= true,
            10 => self.has_warning ^= true,
            11..13 => self.filler = FILLERS[random.usize(..FILLERS.len())],
            13 => self.has_inner_namespace ^= true,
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
        let inner = when(self.has_inner_namespace, "namespace Util { void idle() {} }");
        let fault = when(self.is_broken, "+ undeclared");
        format!(
            "{comments}#pragma once\n#define SCALE {scale}\n#if PICK > 2\n#define EXTRA {untaken}\n#else\n\
             #define EXTRA 0\n#endif\nstruct Item {{ {padding} uint value; }};\n\
             uint f0(float x) {{ return x + {a}; }}\n{overload}\n{filler}\n\
             uint f1(uint x) {{ {warning} return x * SCALE + {b}; }}\n\
             uint f2(uint x) {{ return f1(x) + {c} {fault}; }}\n\
             uint f3(uint x) {{ return __LINE__ + {d}; }}\n\
             namespace Util {{ uint g(uint x) {{ return 1; }} }} uint g(float x) {{ return 2; }}\n\
             namespace Water {{ {inner} using namespace Util; uint h(uint x) {{ return g(x); }} }}\n"
        )
    }
}

const SHADER: &str = "#include \"common.h\"
#include \"all.h\"
#include \"water/all.h\"
#include \"generated.h\"
#if __has_include(\"optional.h\")
#include \"optional.h\"
#else
#define OPTIONAL 0
#endif
#define CALL(n) CALL_(n)
#define CALL_(n) f##n
RWStructuredBuffer<Item> Out;
[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
    Out[id].value = CALL(PICK)(int(id)) + EXTRA + OPTIONAL + SETTING + GENERATED + Water::h(id);
}
";

const ALL: &str = "#pragma once\n#include \"settings.h\"\n";

/// What the edits have made of the first checkout.
struct Model {
    project: Project,
    random: Rng,
    header: Header,
    alone: usize,
}

impl Model {
    fn new(seed: u64) -> Model {
        let project = Project::with(&[
            ("one/src/a.hlsl", SHADER),
            (HEADERS[5], &Header::default().text()),
            ("one/src/all.h", ALL),
            ("one/src/settings.h", "#define SETTING 0"),
            ("one/src/water/all.h", ALL),
            ("one/src/water/settings.h", "#undef SETTING\n#define SETTING 5"),
            ("one/src/generated.h", "#define GENERATED 0"),
            ("one/gen/value.h", "#define GENERATED 1"),
            ("one/src/for_dxc.hlsl", "#include \"k.h\""),
            ("one/far/k.h", ""),
            ("one/near0/.keep", ""),
            ("one/near1/.keep", ""),
            ("private", ""),
            ("dxc.version", ""),
        ]);
        project.link("one/near", "near0");
        project.write_script("dxc", &mock_dxc(0));
        let model =
            Model { project, random: Rng::with_seed(seed), header: Header::default(), alone: 3 };
        model.write_config();
        model
    }

    /// A blob with equal permutations in it, a shader by itself, and one that goes to DXC.
    fn write_config(&self) {
        let (alone, private) = (self.alone, self.project.path("private"));
        let config = format!(
            "src/a.hlsl -T cs -D PICK={{0,1,2}} -D UNREAD={{0,1}}\n\
             src/a.hlsl -T cs -s _alone --compilerOptionsDXIL -DPICK={alone}\n\
             src/for_dxc.hlsl -T cs --compilerOptionsDXIL \"-metal -setprivate {}\"\n",
            private.display()
        );
        self.project.write_by_rename("one/a.cfg", config);
    }

    fn edit(&mut self) {
        let Model { project, random, header, .. } = self;
        let toggle = |path: &str, text: String| {
            if fs::remove_file(project.path(path)).is_err() {
                project.write_by_rename(path, text);
            }
        };
        let (small, unreadable) = (random.u32(..3), "one/src/optional.h");
        if random.u32(..3) == 0 {
            _ = fs::remove_file(project.path(unreadable));
        }
        match random.u32(..40) {
            0..5 => toggle(
                HEADERS[random.usize(..5)],
                Header { scale: small, ..Header::default() }.text(),
            ),
            5 => toggle("one/near/optional.h", format!("#define OPTIONAL {small}")),
            6 => toggle("one/far/Optional.H", format!("#define OPTIONAL 1{small}")),
            7 => project.link(unreadable, "optional.h"),
            8 => project.link("one/near", ["near0", "near1"][random.usize(..2)]),
            9..11 => project.link("one/src/water/all.h", "../all.h"),
            11..14 => project.write_by_rename(
                "one/src/water/all.h",
                format!("{ALL}{}", "//".repeat(small as usize)),
            ),
            14..16 => {
                let absolute = project.path("one/gen/value.h").display().to_string();
                let name = [&*absolute, "../gen/value.h", "../../one/GEN/value.h"]
                    [random.usize(..if small == 0 { 3 } else { 2 })];
                project.write_by_rename("one/src/generated.h", format!("#include \"{name}\""));
            }
            16..19 => project.write("one/gen/value.h", format!("#define GENERATED {small}")),
            19 => project.write_script("dxc", &mock_dxc(small)),
            20 => {
                project.write(["private", "one/far/k.h"][random.usize(..2)], format!("// {small}"))
            }
            21 => toggle("one/src/k.h", format!("// near {small}")),
            22..24 => {
                project.write("one/src/a.hlsl", format!("{}{SHADER}", "\n".repeat(small as usize)))
            }
            24..26 => {
                self.alone = random.usize(..FUNCTIONS);
                self.write_config();
            }
            _ => {
                header.edit(random);
                let present = HEADERS.into_iter().filter(|path| project.path(path).exists());
                present.for_each(|path| project.write(path, header.text()));
            }
        }
    }

    /// Builds the configuration at `config`, from `folder`, with `cache`, into the folder `out`.
    fn command(
        &self,
        (folder, config): (&str, &str),
        cache: &str,
        out: &str,
        flags: &str,
    ) -> Command {
        let mut command =
            self.project.command(&format!("build {config} -I near -I far -B --json {flags}"));
        command
            .arg("-o")
            .arg(self.project.path(out))
            .env("DXIL_INCR_FALLBACK_DXC", self.project.path("dxc"));
        command
            .current_dir(self.project.path(folder))
            .env("DXIL_INCR_CACHE", self.project.path(cache));
        command
    }

    fn clean_build(&self, place: (&str, &str)) -> Run {
        _ = fs::remove_dir_all(self.project.path("clean"));
        Run::of(self.command(place, "", "clean", "").env("DXIL_INCR_CACHE", "off"))
    }

    /// A shader that fails keeps an older output, of which a clean build says nothing.
    fn has_clean_outputs(&self, out: &str) -> bool {
        let read = |folder: &str, name: &str| {
            fs::read(self.project.path(&format!("{folder}/{name}"))).ok()
        };
        self.project.list("clean").iter().all(|name| read(out, name) == read("clean", name))
    }

    /// Returns how many shaders needed no compile.
    #[track_caller]
    fn check(&self, clean: &Run, place: (&str, &str), cache: &str, out: &str, flags: &str) -> u64 {
        let rebuild = Run::of(&mut self.command(place, cache, out, flags));
        assert_eq!((rebuild.status, &rebuild.stderr), (clean.status, &clean.stderr), "{out}");
        assert!(self.has_clean_outputs(out), "{out}");
        counts(&rebuild.json())[1]
    }

    fn check_library(&self, library: &Library) {
        let path = |name: &str| self.project.path(&format!("one/{name}")).display().to_string();
        let flags = [
            "-Tcs_6_5",
            "-enable-16bit-types",
            "-I",
            &path("near"),
            "-I",
            &path("far"),
            &path("src/a.hlsl"),
        ];
        let flags = [&flags[..], &[&*format!("-DPICK={}", self.alone)]].concat().join("\n");
        let source = self.project.text("one/src/a.hlsl");
        let (status, bytes) = library.compile(&source, &Vec::from_iter(flags.lines()));
        let clean = fs::read(self.project.path("clean/src/a_alone.dxil")).ok();
        assert!((status == OK).then_some(bytes) == clean, "the library");
    }
}

/// `DXIL_INCR_STEPS` makes it longer, and is its seed.
#[test]
fn a_rebuild_equals_a_clean_build() {
    let steps = std::env::var("DXIL_INCR_STEPS").map_or(25, |steps| steps.parse().unwrap());
    let (mut model, library, first) = (Model::new(steps), Library::ours(), ("one", "a.cfg"));
    let (_watcher, reports, _errors) =
        Background::start(&mut model.command(first, "watch-cache", "watched", "--watch"));
    let (mut watched, mut cached, mut failed) = (reports.report(), [0; 3], 0);
    let copy = format!("mkdir -p deep && rm -rf {SECOND_CHECKOUT} && cp -a one {SECOND_CHECKOUT}");
    for step in 0..steps {
        println!("step {step}");
        if step % 10 == 0 {
            Run::of(model.project.tool("sh").args(["-c", &copy])).succeeds();
        }
        model.edit();
        let clean = model.clean_build(first);
        failed += u64::from(clean.status != Some(0));
        cached[0] += model.check(&clean, first, "cache", "built", "");
        cached[1] += model.check(&clean, first, "daemon-cache", "served", "--daemon");
        model.check_library(&library);
        let failures = &clean.json()["failed_shaders"];
        wait_until(|| {
            watched = reports
                .latest()
                .map_or(watched.take(), |line| serde_json::from_str::<Value>(&line).unwrap());
            watched["failed_shaders"] == *failures && model.has_clean_outputs("watched")
        });
        if step % 4 == 0 {
            let (inner, absolute) = (
                format!("{SECOND_CHECKOUT}/src"),
                model.project.path(SECOND_CHECKOUT).join("a.cfg"),
            );
            let places = [
                (SECOND_CHECKOUT, "a.cfg"),
                (&inner, "../a.cfg"),
                ("", absolute.to_str().unwrap()),
            ];
            let place = places[model.random.usize(..places.len())];
            cached[2] += model.check(&model.clean_build(place), place, "cache", "second", "");
        }
    }
    println!("{failed} of {steps} steps had errors; {cached:?} shaders were not compiled");
    assert!(cached.iter().all(|&count| count > 0) && failed < steps / 2);
}
