//! Libraries: exports, imports, entries, and the runtime data that lists them.

use dxil_container::read::{Container, RuntimeData};
use dxil_testkit::{clang, dxc};

use crate::{expand, listing, refused, valid};

fn library(model: &str, items: &str) -> String {
    expand(&format!("target triple = \"dxil-pc-shadermodel{model}-library\"\n{items}"))
}

fn runtime_data(container: &[u8]) -> RuntimeData {
    Container::parse(container).unwrap().runtime_data().unwrap().unwrap()
}

/// A line for each function and resource, which says nothing of order or mangling.
fn describe(container: &[u8]) -> Vec<String> {
    let RuntimeData { resources, functions, .. } = runtime_data(container);
    let functions = functions.iter().filter(|it| !it.name.starts_with("_GLOBAL__")).map(|it| {
        let mut used: Vec<_> = it.resources.iter().map(|&index| &resources[index].name).collect();
        used.sort();
        format!("{} {} {used:?} {} imports", it.stage, it.unmangled_name, it.imports.len())
    });
    let mut lines: Vec<_> = functions.chain(resources.iter().map(|it| format!("{it:?}"))).collect();
    lines.sort();
    lines
}

#[dxil_testkit::test(Dxv, Clang)]
fn runtime_data_lists_what_dxc_lists() {
    let files = dxil_testkit::files(&dxil_testkit::checkout().join("testdata/libraries"), "hlsl");
    assert!(files.len() >= 10);
    let forms =
        [(clang::Form::O3, "lib_6_3"), (clang::Form::O0, "lib_6_6"), (clang::Form::Raw, "lib_6_8")];
    for (index, file) in files.iter().enumerate() {
        let source = std::fs::read_to_string(file).unwrap();
        for (form, profile) in [forms[0], forms[1 + index % 2]] {
            let ours = valid(&clang::compile(&source, &["-T", profile], form).unwrap());
            let theirs = dxc::compile(&source, &["-T", profile]).unwrap();
            assert_eq!(describe(&ours), describe(&theirs), "{} as {form:?}", file.display());
        }
    }
}

#[dxil_testkit::test(Dxv)]
fn calls_stay_only_where_they_are_asked_to() {
    let items = r#"define float @lanes(float %x) noinline {
          %v = call float @llvm.dx.wave.reduce.sum.f32(float %x)
          ret float %v
        }
        define float @small(float %x) {
          %v = fmul float %x, %x
          ret float %v
        }
        define <2 x float> @_ZN5outer4bothEf(float %x) {
          %a = call float @lanes(float %x)
          %b = call float @small(float %a)
          %c = call <2 x float> @elsewhere(float %b)
          ret <2 x float> %c
        }
        declare <2 x float> @elsewhere(float)"#;
    let container = valid(&library("6.6", items));
    let listing = listing(&container);
    assert!(
        listing.contains("call float @lanes") && !listing.contains("call float @small"),
        "{listing}"
    );
    let functions = runtime_data(&container).functions;
    let find = |name: &str| functions.iter().find(|it| it.unmangled_name == name).unwrap();
    assert_eq!(find("both").imports, ["elsewhere"]);
    assert_eq!(find("both").features, find("lanes").features);
    assert_ne!(find("both").features, find("small").features);
}

#[dxil_testkit::test(Dxv)]
fn pointer_parameters_get_types() {
    let items = r#"%S = type { <3 x float>, [4 x i32] }
        define void @declared(ptr sret(%S) %to, ptr byval(%S) %from, i32 %i) {
          call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 32, i1 false)
          %array = getelementptr i8, ptr %to, i32 16
          %p = getelementptr [4 x i8], ptr %array, i32 %i
          store float 1.0, ptr %p
          ret void
        }
        define void @inferred(ptr dereferenceable(16) %vector, ptr dereferenceable(16) %mixed) {
          %v = load <4 x float>, ptr %vector
          %x = extractelement <4 x float> %v, i32 3
          store float %x, ptr %mixed
          %p = getelementptr i8, ptr %mixed, i32 8
          store double 1.0, ptr %p
          ret void
        }
        define i32 @passes(i32 %i, ptr elementtype(i32) %on) {
          %local = alloca %S
          call void @fill(ptr %local, ptr %on)
          %p = getelementptr %S, ptr %local, i32 0, i32 1, i32 %i
          %v = load i32, ptr %p
          ret i32 %v
        }
        declare void @fill(ptr, ptr)"#;
    let listing = listing(&valid(&library("6.3", items)));
    for wanted in [
        "@declared(%S*, %S*, i32)",
        "@inferred(<4 x float>*, <{ float, [1 x i32], double }>*)",
        "@fill(%S*, i32*)",
    ] {
        assert!(listing.contains(wanted), "{wanted}\n{listing}");
    }
}

#[dxil_testkit::test(Dxv)]
fn flags_follow_the_validator_through_arrays_of_resources() {
    let items = r#"define <2 x i32> @f(i32 %i) {
          %n = call i32 @resource.nonuniformindex(i32 %i)
          %t = call target("dx.TypedBuffer", <2 x i32>, 1, 0, 0) @bind.t(i32 0, i32 0, i32 COUNT, i32 %n, ptr null)
          %p = call ptr @pointer.t(target("dx.TypedBuffer", <2 x i32>, 1, 0, 0) %t, i32 0)
          %v = load <2 x i32>, ptr %p
          ret <2 x i32> %v
        }"#;
    let atomic = r#"define i64 @g(i32 %i) {
          %b = call $out @bind.b(i32 1, i32 0, i32 COUNT, i32 %i, ptr null)
          %p = call ptr @pointer.b($out %b, i32 0)
          %v = atomicrmw add ptr %p, i64 1 monotonic
          ret i64 %v
        }"#;
    for count in ["1", "4", "0"] {
        valid(&library("6.3", &items.replace("COUNT", count)));
        valid(&library("6.7", &format!("{items}\n{atomic}").replace("COUNT", count)));
    }
}

#[dxil_testkit::test(Dxv)]
fn older_validators_get_their_own_runtime_data() {
    let items = r#"@g = addrspace(3) global i32 undef
        define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
          %out = call $out @bind.out(i32 0, i32 0, i32 1, i32 0, ptr null)
          call void @llvm.dx.group.memory.barrier.with.group.sync()
          %v = load i32, ptr addrspace(3) @g
          %n = call i32 @llvm.dx.wave.reduce.sum.i32(i32 %v)
          %p = call ptr @pointer.out($out %out, i32 0)
          store i32 %n, ptr %p
          ret void
        }
        !dx.valver = !{!0}"#;
    for minor in 3..=8 {
        valid(&library("6.3", &format!("{items}\n!0 = !{{i32 1, i32 {minor}}}")));
    }
}

#[test]
fn what_cannot_cross_a_library_boundary() {
    refused(
        &library("6.6", "define void @f($out %b) {\nret void\n}"),
        "a resource cannot be passed",
    );
    let in_local = "declare void @g(ptr)
        define void @f() {\n%local = alloca { $out }\ncall void @g(ptr %local)\nret void\n}";
    refused(&library("6.6", in_local), "a resource cannot be passed");
    refused(&library("6.6", "define void @f({i32} %s) {\nret void\n}"), "only through a pointer");
    refused(&library("6.6", "define void @f(i7 %n) {\nret void\n}"), "no type `i7`");
    let view = "define i32 @f() {\n%v = call i32 @dx.ext.op.pure(i32 138)\nret i32 %v\n}";
    refused(&library("6.6", view), "only in an entry");
    refused(&library("6.6", "define void @dx.f() {\nret void\n}"), "reserved");
}
