//! Which queries an edit runs again, and that their answers are those of a new database.

use std::collections::BTreeMap;

use dxil_hlsl::{Database, Output};

use crate::{render, with_session};

const HEADER: &str = "
cbuffer Settings { float gain; };
RWStructuredBuffer<float> Sums;
static const int COUNT = 3;
struct Pair { float a, b; float sum() { return a + b; } float gap() { return a - b; } };
struct Spare { int unread; };
template <class T> T twice(T x) { return x + x; }
float helper(float x) { return twice(x) * gain; }
float unreached() { return 7; }
";
const LIBRARY: &str = "#include \"header.h\"
export float first(uint i) { float table[COUNT] = (float[COUNT])1; return helper(table[i]); }
export void second(uint i) { Pair pair = { i, 2 }; Sums[i] = pair.sum(); }
export float local(float x) { struct Own { float y; float get() { return y; } }; Own own = { x }; return own.get(); }
export float beside(float x) { static float last = x; return last + 1; }
";

/// Also returns how often each query ran.
pub fn compile(
    database: &Database,
    files: (&str, &str),
    flags: &str,
) -> (Output, BTreeMap<String, u64>) {
    let run = |database| {
        with_session(database, files, flags, |session| {
            (session.compile(), BTreeMap::from_iter(session.take_executed()))
        })
    };
    let ((unit, (output, executed)), (_, (clean, _))) = (run(database), run(&Database::default()));
    assert_eq!(render(&unit, &output), render(&unit, &clean));
    assert_eq!(output.module.is_none(), render(&unit, &output).contains("error: "));
    assert_eq!((&output.module, &output.places), (&clean.module, &clean.places));
    assert_eq!(output.dependencies, clean.dependencies);
    (output, executed)
}

/// The queries that run after an edit, as `check_body 1, emit_function 1`, and whether the record of
/// the first compile holds without them.
fn after(source: &str, flags: &str, (old, new): (&str, &str)) -> (String, bool) {
    assert!(source.contains(old) || HEADER.contains(old));
    let database = Database::default();
    let (first, _) = compile(&database, (source, HEADER), flags);
    assert!(first.module.is_some());
    let edited = (&*source.replace(old, new), &*HEADER.replace(old, new));
    let verify = |session: &dxil_hlsl::Session| session.verify(&first.dependencies);
    let holds = with_session(&Database::default(), edited, flags, verify).1.is_some();
    let (second, executed) = compile(&database, edited, flags);
    assert!(!holds || first.module == second.module);
    assert!(
        first.dependencies.module_key != second.dependencies.module_key
            || first.module == second.module
    );
    (
        Vec::from_iter(executed.iter().map(|(query, count)| format!("{query} {count}"))).join(", "),
        holds,
    )
}

fn in_library(old: &str, new: &str) -> (String, bool) {
    after(LIBRARY, "-T lib_6_6", (old, new))
}

#[test]
fn what_nothing_uses_runs_nothing() {
    let additions = [
        "// A comment.\n",
        "static const float UNUSED = 1;",
        "struct Other { int x; };",
        "float other() { return 2; }",
        "#define OTHER 3\n",
        "Texture2D Other;",
        "cbuffer Other { float more; };",
        "namespace other { enum Kind { ONE }; }",
    ];
    for addition in additions {
        let edit = ("cbuffer Settings", &*format!("\n{addition} cbuffer Settings"));
        assert_eq!(in_library(edit.0, edit.1), (String::new(), true), "{addition}");
    }
    assert_eq!(in_library("int unread;", "int unread, more;"), (String::new(), true));
    assert_eq!(in_library("return 7", "return 8"), (String::new(), true));
    assert_eq!(in_library("a - b", "b - a"), (String::new(), true));
}

#[test]
fn a_body_is_checked_alone() {
    for (old, new) in
        [("* gain", "/ gain"), ("a + b", "a * b"), ("x + x", "2 * x"), ("last + 1", "last + 2")]
    {
        assert_eq!(in_library(old, new), ("check_body 1, emit_function 1".into(), false), "{new}");
    }
    assert_eq!(in_library("{ x }", "{ -x }").0, "check_body 2, emit_function 2");
}

#[test]
fn a_declaration_reaches_only_what_names_it() {
    assert_eq!(
        in_library("COUNT = 3", "COUNT = 4"),
        ("check_body 1, emit_function 1, global_def 1".into(), false)
    );
    let expected = "check_body 2, emit_function 2, signature 1, struct_def 1";
    assert_eq!(in_library("float a, b;", "float b, a;"), (expected.into(), false));
}

#[test]
fn a_name_that_was_looked_up_in_vain_counts() {
    let source =
        "#include \"header.h\"\n[numthreads(1, 1, 1)] void main() { Sums[0] = helper(abs(1)); }";
    for new in [
        "float helper(int x) { return 0; }",
        "static const int abs_ = 1; int abs(Pair p) { return 1; }",
    ] {
        assert!(
            !after(source, "", ("float unreached()", &format!("{new} float unreached()"))).1,
            "{new}"
        );
    }
}

#[test]
fn shaders_of_any_stage_share_a_header() {
    let database = Database::default();
    let compute =
        "#include \"header.h\"\n[numthreads(1, 1, 1)] void main() { Sums[0] = helper(1); }";
    let pixel = "struct First { int x; };\n#include \"header.h\"\nfloat main() : SV_Target { return helper(2); }";
    let (_, first) = compile(&database, (compute, HEADER), "-T cs_6_6");
    let (_, second) = compile(&database, (pixel, HEADER), "-T ps_6_6");
    assert_eq!((first["check_body"], second["check_body"]), (3, 1));
    assert_eq!(second.get("cbuffer_layout"), None);
}

#[test]
fn hull_and_geometry_shaders_reuse_as_others_do() {
    let source = "#include \"header.h\"
        struct Point { float4 at : SV_Position; };
        struct Factors { float edges[2] : SV_TessFactor; };
        Factors factors() { Factors all; float2 out1;
            ProcessIsolineTessFactors(1, helper(2), all.edges[0], all.edges[1]); return all; }
        [domain(\"isoline\")] [partitioning(\"integer\")] [outputtopology(\"line\")] [outputcontrolpoints(1)]
        [patchconstantfunc(\"factors\")] Point hull(InputPatch<Point, 1> all) { return all[0]; }
        void send(inout PointStream<Point> to, Point one) { one.at.x = helper(1); to.Append(one); }
        [maxvertexcount(1)] void geometry(point Point all[1], inout PointStream<Point> to) { send(to, all[0]); }";
    for flags in ["-T hs_6_0 -E hull", "-T gs_6_0 -E geometry"] {
        assert_eq!(after(source, flags, ("* gain", "/ gain")).0, "check_body 1, emit_function 1");
    }
}
