//! The language server, by its protocol. In a fixture, each `$0` marks a place to ask about.

use std::fmt::Write;
use std::path::PathBuf;

use dxil_testkit::lsp::{self, Client};
use expect_test::{Expect, expect};
use serde_json::{Value, json};

use crate::project::Project;

struct Editor {
    client: Client,
    project: Project,
    /// The first file, which is open.
    path: PathBuf,
    text: String,
    marks: Vec<Value>,
}

impl Editor {
    fn new(files: &[(&str, &str)]) -> Editor {
        Editor::with_settings(files, Value::Null)
    }

    fn with_settings(files: &[(&str, &str)], settings: Value) -> Editor {
        let (project, (name, marked)) = (Project::with(files), files[0]);
        let (path, text) = (project.path(name), marked.replace("$0", ""));
        let offsets =
            marked.match_indices("$0").enumerate().map(|(before, (at, _))| at - 2 * before);
        let marks = offsets.map(|it| lsp::position(&text, it)).collect();
        project.write(name, &text);
        let mut client =
            Client::start(&mut project.command("lsp"), &project.path(""), settings).unwrap();
        client.open(&path, &text);
        Editor { client, project, path, text, marks }
    }

    /// A line for each mark.
    fn each(
        &mut self,
        method: &str,
        more: Value,
        show: impl Fn(&Editor, Value) -> String,
    ) -> String {
        let marks = self.marks.clone();
        let line = |mark: &Value| match self.client.ask(method, &self.path, mark, more.clone()) {
            Ok(Value::Null) => "nothing\n".to_owned(),
            Ok(result) => show(self, result) + "\n",
            Err(error) => format!("{error}\n"),
        };
        marks.iter().map(line).collect()
    }

    fn replace(&mut self, old: &str, new: &str) {
        let at = self.text.find(old).unwrap();
        self.client.edit(&self.path, &mut self.text, at..at + old.len(), new);
    }

    fn diagnostics(&mut self) -> String {
        let all = self.client.diagnostics(&self.path).unwrap();
        all.iter().map(|it| format!("{} {}\n", start(&it["range"]), text(&it["message"]))).collect()
    }

    fn message(&mut self) -> String {
        let message = self.client.wait(|it| it["method"] == "window/showMessage").unwrap();
        text(&message["params"]["message"]).to_owned()
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

/// Counted from 1.
fn start(range: &Value) -> String {
    let [line, column] = ["line", "character"].map(|it| range["start"][it].as_u64().unwrap() + 1);
    format!("{line}:{column}")
}

fn place(uri: &str, range: &Value) -> String {
    format!("{}:{}", uri.rsplit('/').next().unwrap(), start(range))
}

fn places(_: &Editor, locations: Value) -> String {
    Vec::from_iter(list(&locations).map(|it| place(text(&it["uri"]), &it["range"]))).join(" ")
}

fn check_definitions(files: &[(&str, &str)], expected: Expect) {
    expected.assert_eq(&Editor::new(files).each("definition", json!({}), places));
}

fn check_hovers(source: &str, expected: Expect) {
    let show = |_: &Editor, it: Value| {
        text(&it["contents"]["value"])
            .replace("```hlsl\n", "")
            .replace("\n```", "")
            .replace("\n\n", " | ")
            .replace('\n', " ")
    };
    expected.assert_eq(&Editor::new(&[("a.hlsl", source)]).each("hover", json!({}), show));
}

fn renames(editor: &mut Editor, new: &str) -> String {
    editor.each("rename", json!({ "newName": new }), |_, edit| {
        let files = edit["changes"].as_object().unwrap().iter();
        Vec::from_iter(files.flat_map(|(uri, all)| list(all).map(|it| place(uri, &it["range"]))))
            .join(" ")
    })
}

/// The first few at each place. Each fixture is one file, of which one place at a time is half typed.
fn check_completions(before: &str, lines: &[&str], after: &str, expected: Expect) {
    let mut editor = Editor::new(&[("a.hlsl", "")]);
    let mut found = String::new();
    for line in lines {
        let marked = format!("{before}{line}{after}");
        let all = 0..editor.text.len();
        editor.client.edit(&editor.path, &mut editor.text, all, &marked.replace("$0", ""));
        editor.marks = vec![lsp::position(&marked, marked.find("$0").unwrap())];
        let names = |_: &Editor, it: Value| {
            Vec::from_iter(list(&it["items"]).take(4).map(|it| text(&it["label"]))).join(" ")
        };
        _ = write!(found, "{line}  =>  {}", editor.each("completion", json!({}), names));
    }
    expected.assert_eq(&found);
}

const MAIN: &str = "RWBuffer<float> Out;\n[numthreads(1, 1, 1)]\nvoid main() { Out[0] = 1; }\n";

#[test]
fn definitions_go_through_overloads_scopes_templates_and_macros() {
    let header = "float f(float x) { return x; }\nfloat f(int2 x);\n#define CALL(v) f(v)\nfloat f(int2 x) { return 0; }";
    let source = r#"#include "$0b.h"
namespace n { enum E { A }; struct S { float v; float get() { return $0v; } }; }
template <typename T> float read($0T box) { return box.$0v; }
template <typename T> struct Unused { T held; T get() { return $0held; } };
#define OWN(p) ($0p + $0x)
export float g(float x) {
    $0n::$0S s;
    { int x = n::$0A; $0x++; }
    return $0f(1.0) + $0f(int2(1, 2)) + $0CALL($0x) + s.$0get() + $0read(s) + OWN(1) + $0sin(x);
}"#;
    check_definitions(
        &[("a.hlsl", source), ("b.h", header)],
        expect![[r#"
        b.h:1:1
        a.hlsl:2:46
        a.hlsl:3:20
        a.hlsl:2:46
        a.hlsl:4:41
        a.hlsl:5:13
        a.hlsl:6:22
        a.hlsl:2:11
        a.hlsl:2:36
        a.hlsl:2:24
        a.hlsl:8:11
        b.h:1:7
        b.h:4:7
        b.h:3:9
        a.hlsl:6:22
        a.hlsl:2:55
        a.hlsl:3:29

    "#]],
    );
}

#[test]
fn definitions_survive_broken_code() {
    let source = r#"#include "missing.h"
struct S { float a; Unknown b; float get() { return $0a; } };
struct T { float c; $0S broken broken; };
float first(T t, ) { return t.$0c; }
float second(T t) {
    float bad = nothing(;
    if (t.$0c > ) {
        float inner = $0bad;
        third($0inner, t.$0c
}
float last() { return $0second("#;
    check_definitions(
        &[("a.hlsl", source)],
        expect![[r#"
            a.hlsl:2:18
            a.hlsl:2:8
            a.hlsl:3:18
            a.hlsl:3:18
            a.hlsl:6:11
            a.hlsl:8:15
            a.hlsl:3:18
            a.hlsl:5:7
        "#]],
    );
}

#[test]
fn hovers_show_what_the_compiler_knows() {
    let source = r#"#define SQUARE(x) ((x) * (x))
// Falls off with *distance*.
struct $0Light { float2 at; float3 $0colour; uint on : 1; uint $0kind : 3; };
cbuffer $0Frame : register(b2, space1) { float time; float4x4 $0view; Light sun; };
ConstantBuffer<Light> Lamp;
Texture2D $0Unused;
Texture2D $0Albedo; // In linear light.
RWBuffer<float> $0Out : register(u3);
static const uint $0TAPS = $0SQUARE(3) + 1;
enum Mode { Off, $0On = 4 };
template <typename T, int N> T times(T value) { return $0value * $0N; }
[numthreads(1, 1, 1)] void main() {
    const float2 $0half_taps = TAPS / 4.0;
    Out[0] = sun.$0colour.$0x + $0Lamp.$0colour.y + Albedo.$0Load(0).x + $0times<float, 3>($0dot(half_taps, 1));
}"#;
    check_hovers(
        source,
        expect![[r#"
        struct Light | Size 32 in a constant buffer, 24 in a structured buffer | Falls off with \*distance\*.
        float3 Light::colour | Within its struct: offset 16 in a constant buffer, 8 in a structured buffer | Falls off with \*distance\*.
        uint Light::kind | Within its struct: offset 28 in a constant buffer, 20 in a structured buffer | 3 bits from bit 1 | Falls off with \*distance\*.
        cbuffer Frame | Size 112 | `register(b2, space1)`
        float4x4 view | Offset 16 (`c1.x`) in `Frame`, size 64 | `register(b2, space1)`
        Texture2D Unused | It has no register in this program
        Texture2D Albedo | `register(t0, space0)`, chosen by the compiler | In linear light.
        RWBuffer<float> Out | `register(u3, space0)`
        static const uint TAPS | Value `10`
        #define SQUARE(x) ((x) * (x)) | Expands to ((3) * (3))
        Mode::On = 4
        T value | Type `float`
        int N | Value `3`
        const float2 half_taps | Value `{ 2.5, 2.5 }`
        float3 Light::colour | Offset 96 (`c6.x`) in its constant buffer | Within its struct: offset 16 in a constant buffer, 8 in a structured buffer | Falls off with \*distance\*.
        float x
        ConstantBuffer<Light> Lamp | `register(b0, space0)`, chosen by the compiler
        float3 Light::colour | Offset 16 (`c1.x`) in its constant buffer | Within its struct: offset 16 in a constant buffer, 8 in a structured buffer | Falls off with \*distance\*.
        float4 Load(int3 at, [int2 offset], [out uint status]) | This call gives `float4`
        template<typename T, int N> T times(T value) | Instance `float times<float, 3>(float)`
        T dot(TN, TN) | `T` is a number | This call gives `float`
    "#]],
    );
}

#[test]
fn completions_in_half_typed_code() {
    let before = "#define LIMIT 4\nnamespace lib { float ease(float t); static const int STEPS = 2; }\n\
        struct Base { int id; }; struct S : Base { float3 pos; float len() { return 0; } };\n\
        StructuredBuffer<S> Items; Texture2D Tex; ConstantBuffer<S> One;\nvoid f(S param) {\n  float local;\n  ";
    let lines = [
        "lo$0",
        "param.$0",
        "float x = max(Items[0].pos.$0",
        "if (One.$0",
        "for (int i = 0; i < LI$0",
        "for (S each; each.p$0",
        "Tex.SampleL$0",
        "lib::$0",
        "RWStructuredB$0",
        "WaveActiveS$0",
        "[unr$0]",
        "{ int gone; } gon$0",
        "late$0",
        "// lo$0",
        "local = 1.$0",
        "#ifd$0",
        "#if LIM$0",
        "} float4 g() : SV_Ta$0 {",
        "} struct U { Bas$0",
        "struct In { void g() { loca$0; } };",
    ];
    check_completions(
        before,
        &lines,
        "\n  local = 2;\n}\nfloat later;",
        expect![[r#"
            lo$0  =>  local log log10 log2
            param.$0  =>  id len pos
            float x = max(Items[0].pos.$0  =>  x xy xyz y
            if (One.$0  =>  id len pos
            for (int i = 0; i < LI$0  =>  LIMIT lib lit LineStream
            for (S each; each.p$0  =>  pos
            Tex.SampleL$0  =>  SampleLevel SampleCmpLevel SampleCmpLevelZero
            lib::$0  =>  STEPS ease
            RWStructuredB$0  =>  RWStructuredBuffer
            WaveActiveS$0  =>  WaveActiveSum WaveActiveCountBits
            [unr$0]  =>  unroll outputcontrolpoints unboundedsparsenodes __GNUC_MINOR__
            { int gone; } gon$0  =>  AllMemoryBarrierWithGroupSync DeviceMemoryBarrierWithGroupSync GeometryIndex GetRemainingRecursionLevels
            late$0  =>  EvaluateAttributeAtSample EvaluateAttributeCentroid EvaluateAttributeSnapped InterlockedCompareExchangeFloatBitwise
            // lo$0  =>  nothing
            local = 1.$0  =>  nothing
            #ifd$0  =>  ifdef ifndef
            #if LIM$0  =>  LIMIT
            } float4 g() : SV_Ta$0 {  =>  SV_Target SV_ClipDistance SV_CullDistance SV_DepthGreaterEqual
            } struct U { Bas$0  =>  Base AllMemoryBarrierWithGroupSync DeviceMemoryBarrierWithGroupSync EvaluateAttributeAtSample
            struct In { void g() { loca$0; } };  =>  local LocalRootSignature InterlockedAdd InterlockedAnd
        "#]],
    );
}

#[test]
fn signature_help_counts_arguments() {
    let source = "#define MIX(a, b) a\nfloat f(int a); float f(float2 a, out float b, int c = 1);\n\
        ByteAddressBuffer B;\nvoid g() { f($01); f(float2(1, 2), $0; MIX(1, $02); lerp(1, (2), $0; B.Load<uint>($0; $0}";
    let show = |_: &Editor, help: Value| {
        let number = |it: &Value| it.as_u64().unwrap() as usize;
        let signature = &help["signatures"][number(&help["activeSignature"])];
        let (label, param) = (
            text(&signature["label"]),
            &signature["parameters"][number(&help["activeParameter"])]["label"],
        );
        format!("{label}  at  {}", &label[number(&param[0])..number(&param[1])])
    };
    expect![[r#"
        float f(int a)  at  int a
        float f(float2 a, out float b, int c = 1)  at  out float b
        #define MIX(a, b)  at  b
        T lerp(T from, T to, T amount)  at  T amount
        T Load(uint address, [out uint status])  at  uint address
        nothing
    "#]]
    .assert_eq(&Editor::new(&[("a.hlsl", source)]).each("signatureHelp", json!({}), show));
}

#[test]
fn a_rename_reaches_every_shader_and_permutation() {
    let header = "#if WIDE\nstatic float $0gain = 2;\n#else\nstatic half gain = 1;\n#endif\n#define $0LOUD (gain * 2)\n\
        #if NEVER\ngain\n#endif\nstruct Other { float gain; };";
    let shader = |value| format!("#include \"b.h\"\n{}", MAIN.replace("= 1", value));
    let mut editor = Editor::new(&[
        ("b.h", header),
        ("one.hlsl", &shader("= LOUD")),
        ("two.hlsl", &shader("=\n#if WIDE\ngain +\n#endif\nLOUD")),
        ("unrelated.hlsl", "static float gain;"),
        ("s.cfg", "one.hlsl -T cs\ntwo.hlsl -T cs -D WIDE={0,1}"),
    ]);
    expect![[r#"
        b.h:2:14 b.h:4:13 b.h:6:15 two.hlsl:6:1
        b.h:6:9 one.hlsl:4:24 two.hlsl:8:1
    "#]]
    .assert_eq(&renames(&mut editor, "level"));
    expect!["dxil-incr: `gain` is left where its meaning is unknown: b.h:8"]
        .assert_eq(&editor.message());
    let uses =
        editor.each("references", json!({ "context": { "includeDeclaration": false } }), places);
    expect![[r#"
        b.h:6:15 two.hlsl:6:1
        one.hlsl:4:24 two.hlsl:8:1
    "#]]
    .assert_eq(&uses);
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let source = "#define JOIN(a, b) a##b\nstatic float taken, $0hidden, $0pasted;\n\
        float f(float $0captures) { return captures + taken; }\n\
        float g(float taken) { return hidden + JOIN(pas, ted) + $0sin($0FLAG); }\n\
        [numthreads(1, 1, 1)] void $0main() { float $0free = f(1) + g(1); }";
    let settings = json!({ "commands": ["-T cs_6_0 -D FLAG=1 a.hlsl"] });
    let mut editor = Editor::with_settings(&[("a.hlsl", source)], settings);
    expect![[r#"
        -32803: a.hlsl -T cs_6_0 -D FLAG=1 would no longer compile: `taken` is defined twice
        -32803: `pasted` cannot be renamed: a macro puts it together, at a.hlsl:4
        -32803: `taken` already means something where `captures` is used
        -32803: `sin` cannot be renamed: it is built in, at a.hlsl:4
        -32803: `FLAG` cannot be renamed: the compiler or a flag defines it, at a.hlsl:4
        -32803: a.hlsl -T cs_6_0 -D FLAG=1 would no longer compile: missing entry point: no function `main` is defined
        a.hlsl:5:43
    "#]].assert_eq(&renames(&mut editor, "taken"));
    assert!(renames(&mut editor, "for").lines().all(|it| it.ends_with("cannot be a name in HLSL")));
}

#[test]
fn a_lone_file_is_checked_as_its_entry_by_the_back_end_too() {
    let source = "float4 place(float4 at : POSITION) : SV_Position {\n  return ddx(at);\n}\n";
    let mut editor = Editor::new(&[("a.hlsl", source)]);
    expect![[r#"
        2:10 Cannot create DerivCoarseX operation: Invalid stage `vertex`
        Invalid Shader Stage for DXIL operation - DerivCoarseX: Shader Model 6.9 has it for pixel, compute, mesh, amplification, node
        reached from vertex entry `place` through `place(float4)`
        no Shader Model would do
    "#]].assert_eq(&editor.diagnostics());
    editor.replace("SV_Position", "SV_Target");
    assert_eq!(editor.diagnostics(), "");
}

#[test]
fn a_header_is_seen_as_its_shader_sees_it() {
    let shader = format!("typedef float Real;\n#include \"deep/../b.hlsli\"\n{MAIN}");
    let mut editor =
        Editor::new(&[("b.hlsli", "Real unused() { return 1; }"), ("a.hlsl", &shader)]);
    assert_eq!(editor.diagnostics(), "");
    let main = editor.project.path("a.hlsl");
    editor.client.open(&main, &shader);
    editor.replace("1;", "1 +;");
    editor.replace("()", "(");
    expect![[r#"
        1:14 expected a type, found `{`
    "#]]
    .assert_eq(&editor.diagnostics());
    editor.path = main;
    expect![[r#"
        2:1 b.hlsli:1: expected a type, found `{`
    "#]]
    .assert_eq(&editor.diagnostics());
}

#[test]
fn flags_come_from_shader_tools_files_and_follow_changes() {
    let page = std::fs::read_to_string(dxil_testkit::checkout().join("docs/editor.md")).unwrap();
    let outer = page.rsplit("```json\n").next().unwrap().split("```").next().unwrap();
    let source =
        "#include <b.h>\n#include \"/Engine/c.h\"\nstatic_assert(QUALITY + $0B + $0C == 6, \"\");";
    let mut editor = Editor::new(&[
        ("in/a.hlsl", source),
        ("shadertoolsconfig.json", outer),
        ("include/b.h", "#define B 1"),
        ("engine/shaders/c.h", "#define C 3"),
    ]);
    assert_eq!(editor.diagnostics(), "");
    assert_eq!(editor.each("definition", json!({}), places), "b.h:1:9\nc.h:1:9\n");
    let inner = "\u{feff}{ // Nearer.\r\n \"hlsl.preprocessorDefinitions\": { \"QUALITY\": 3, } }";
    for (config, words) in [(inner, "static assertion failed"), ("{ 1", "is ignored: key must be")]
    {
        editor.project.write("in/shadertoolsconfig.json", config);
        editor.replace("#", "#");
        assert!(editor.diagnostics().contains(words), "{words}");
    }
}

#[test]
fn a_configuration_is_read_again_and_its_errors_are_shown() {
    let source = MAIN.replace("= 1", "= K");
    let mut editor =
        Editor::new(&[("a b/é.hlsl", &source), ("s.cfg", "\"a b/é.hlsl\" -T cs -D K=1")]);
    assert_eq!(editor.diagnostics(), "");
    editor.project.write("s.cfg", "\"a b/é.hlsl\" -T {cs");
    editor.replace("K", "K");
    assert!(editor.diagnostics().contains("unknown name `K`"));
    assert!(editor.message().ends_with("s.cfg:1:1: a `{` has no `}`"));
    editor.client.notify(
        "workspace/didChangeConfiguration",
        json!({ "settings": { "dxil-incr": { "flags": "-DK" } } }),
    );
    assert_eq!(editor.diagnostics(), "");
}

#[test]
fn positions_hold_in_any_encoding_and_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let source = format!(
            "#line 70 \"other\"{ending}/*😀*/ static int é;{ending}/*😀*/ static int b = $0é + c;"
        );
        let mut editor = Editor::new(&[("a.hlsl", &source)]);
        assert_eq!(editor.each("definition", json!({}), places), "a.hlsl:2:19\n");
        assert!(editor.diagnostics().starts_with("3:27 unknown name `c`"));
        for (encoding, column) in [("utf-8", 30), ("utf-32", 26)] {
            editor.client = Client::connect(&mut editor.project.command("lsp --stdio")).unwrap();
            let capabilities =
                json!({ "capabilities": { "general": { "positionEncodings": [encoding] } } });
            editor.client.request("initialize", capabilities).unwrap();
            editor.client.open(&editor.path, &editor.text);
            assert!(editor.diagnostics().starts_with(&format!("3:{column} ")), "{encoding}");
        }
    }
    // A header in UTF-16, and one in a code page.
    let mut editor =
        Editor::new(&[("a.hlsl", "#include \"b.h\"\n#include \"c.h\"\nstatic int a = $0b + $0c;")]);
    editor.project.write(
        "b.h",
        Vec::from_iter("\u{feff}static int b;".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    editor.project.write("c.h", b"/*\xe9*/ static int c;");
    editor.replace("a", "a");
    assert_eq!(editor.each("definition", json!({}), places), "b.h:1:12\nc.h:1:18\n");
}

#[test]
fn wrong_messages_cost_only_themselves() {
    let mut editor = Editor::new(&[("a.hlsl", MAIN)]);
    editor.client.write("{ not json");
    assert!(editor.message().contains("a message is ignored"));
    let elsewhere = editor.project.path("b.hlsl");
    let errors = [
        editor.client.request("dance", json!({})),
        editor.client.request("textDocument/hover", json!({})),
        editor.client.ask("hover", &elsewhere, &Value::Null, json!({})),
    ];
    assert_eq!(errors.map(|it| it.unwrap_err().0[..6].to_owned()), ["-32601", "-32602", "-32803"]);
    editor.marks = vec![json!({ "line": 900, "character": 900 })];
    assert_eq!(editor.each("hover", json!({}), places), "nothing\n");
    editor.client.request("shutdown", Value::Null).unwrap();
    editor.client.notify("exit", Value::Null);
    assert!(editor.client.server.wait().unwrap().success());
}
