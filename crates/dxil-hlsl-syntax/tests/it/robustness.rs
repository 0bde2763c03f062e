//! No input panics, hangs or exhausts the stack.

use crate::{parse, parse_bodies, preprocess, render};

fn messages(source: String) -> String {
    let work = move || render(&parse_bodies(&parse(&source)).1);
    std::thread::Builder::new().stack_size(16 << 20).spawn(work).unwrap().join().unwrap()
}

#[test]
fn depth_is_limited() {
    let body = |head: &str, tail: &str| {
        format!("void f() {{ {} x {}; }}", head.repeat(3000), tail.repeat(3000))
    };
    for (source, message) in [
        (body("(", ")"), "nests over"),
        (body("-", ""), "nests over"),
        (body("if (a) ", ""), "nests over"),
        (body("{", ";}"), "nests over"),
        (body("a = ", ""), "nests over"),
        (body("a + ", ""), "chain is over"),
        (body("", ".x"), "chain is over"),
        (body("if (a) b; else ", ""), "chain is over"),
        (body("(vector<int, ", ">)"), "Error"),
        ("struct S {".repeat(3000), "nests over"),
        ("namespace n {".repeat(3000), "nest over"),
        (format!("#if {}1\n#endif", "(!".repeat(3000)), "nests over"),
        (format!("#define f(x) x\n{}{}", "f(".repeat(300), ")".repeat(300)), "nest over"),
        ("#include \"a.hlsl\"\n#include \"a.hlsl\"".into(), "nests over"),
    ] {
        let found = messages(source);
        assert!(found.contains(message), "{found}");
    }
}

#[test]
fn long_chains_within_the_limit_parse() {
    assert_eq!(messages(format!("void f() {{ {} x; }}", "if (a) b; else ".repeat(900))), "");
    assert_eq!(messages(format!("int a[] = {{ {} }};", "1 + 2, ".repeat(5000))), "");
    assert_eq!(messages(format!("void f() {{ {} }}", "a = b.x + 1;".repeat(5000))), "");
    assert_eq!(messages(format!("struct S {{ {} }};", "int a[2];".repeat(5000))), "");
    assert_eq!(messages(format!("cbuffer C {{ int a[2] {}; }}", ", b[2]".repeat(5000))), "");
}

#[test]
fn expansion_is_limited() {
    let source =
        format!("#define s(x) #x\n#define t(x) s(x x)\n{}a{}", "t(".repeat(60), ")".repeat(60));
    assert!(render(&preprocess(&source).diagnostics).contains("expand to more than"));
}

#[test]
fn damaged_sources_give_messages_with_places() {
    const SOURCE: &str = r#"#define M(a, ...) a ## _x #a __VA_ARGS__
        #if defined(M) && (1 << 2) > 'c'
        #elif __has_include("b.h")
        #else
        #line 7 "é.h"
        #endif
        namespace n { template <typename T = int, int N = 2> struct S : B { T v[N] : 3; T operator[](int i) const { return v[i]; } }; }
        enum class E : uint { A = 1, B, }; using U = vector<float, 2>; typedef struct { int a; } P;
        cbuffer C : register(b0, space1) { float4 c : packoffset(c1.y); } sampler s = sampler_state { F = 1; };
        [numthreads(1, 1, 1)] [[vk::x]] void main(inout uint3 id : SV_X) {
            [unroll] for (int i = 0; i < 4; ++i) { if (int k = (int)c.x) continue; else do { id.x >>= 1.5f; } while (0); }
            switch (id.y) { case 1: default: break; } n::S<U, 3> v = { {1, 2}, sizeof(U), static_cast<int>(1) };
        }"#;
    let mut rng = fastrand::Rng::with_seed(1);
    let pieces: Vec<_> = SOURCE.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    assert!(!parse_bodies(&parse(SOURCE)).1.iter().any(|it| it.is_error()));
    for _ in 0..1500 {
        let mut damaged = pieces.clone();
        for _ in 0..rng.usize(1..4) {
            let (at, other) = (rng.usize(..damaged.len()), pieces[rng.usize(..pieces.len())]);
            match rng.u8(..8) {
                0 => damaged.truncate(at + 1),
                1..4 => damaged[at] = "",
                _ => damaged.insert(at, other),
            }
        }
        for diagnostic in parse_bodies(&parse(&damaged.concat())).1 {
            let at = diagnostic.place.expect("a place");
            let start = at.column as usize - 1;
            assert!(at.line_text.get(start..start + at.len as usize).is_some(), "{at:?}");
        }
    }
}
