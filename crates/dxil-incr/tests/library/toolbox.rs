//! The classes beside the compiler, against DXC's own.

use std::collections::HashSet;

use dxil_container::{Signing, assemble, read::Container};
use dxil_db::reflection::Reflection;
use dxil_host::{Edit, Library};
use dxil_testkit::{Tool, checkout, dxc, files};

const ROOT_SIGNATURE_ONLY: u32 = 2;
const SHADER: &str =
    "RWStructuredBuffer<float> Out : register(u0); cbuffer C : register(b0) { float k; };
    [numthreads(1, 1, 1)] void main() { float x = k; Out[0] = x; }";

pub fn ours() -> Library {
    Library::open(&crate::library()).unwrap()
}

pub fn theirs() -> Library {
    Library::open(&Tool::DxcHeader.path().with_file_name("libdxcompiler.so")).unwrap()
}

pub fn compile(library: Library, source: &str, flags: &str) -> dxil_host::Outcome {
    library.compile(source.as_bytes(), &Vec::from_iter(flags.split(' '))).unwrap()
}

fn root_signature(text: &str) -> Vec<u8> {
    compile(ours(), &format!("#define RS \"{text}\""), "-T rootsig_1_1 -E RS").container
}

fn unsigned(container: &[u8]) -> Vec<u8> {
    [&container[..4], &[0; 16], &container[20..]].concat()
}

#[dxil_testkit::test(DxcHeader, Dxv)]
fn every_method_answers_as_dxcs_does() {
    let (mut compared, ours, theirs) = (0, ours(), theirs());
    for folder in ["interfaces", "libraries", "pipelines"] {
        for path in files(&checkout().join("testdata").join(folder), "hlsl") {
            let source = std::fs::read(&path).unwrap();
            for profile in ["lib_6_6", "cs_6_6", "ps_6_0", "vs_6_0"] {
                let entry = if profile.starts_with("lib") { "" } else { "main" };
                let flags =
                    ["-T", profile, "-E", entry, "-Zi", "-Fd", "a.pdb", path.to_str().unwrap()];
                for made in [ours, theirs].iter().filter_map(|it| it.compile(&source, &flags).ok())
                {
                    for bytes in [dxc::sign(&made.container).unwrap(), made.pdb] {
                        assert_eq!(dxil_host::compare(ours, theirs, &bytes), None, "{flags:?}");
                    }
                    assert_eq!(ours.reflect(&made.reflection), theirs.reflect(&made.container));
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 40, "{compared}");
}

#[dxil_testkit::test(DxcHeader)]
fn a_negative_sample_count_is_reflected_as_dxc_wrote_it() {
    let source = "Texture2DMS<float, -1> t; float main() : SV_Target { return t.Load(0, 0); }";
    let container = compile(theirs(), source, "-T ps_6_0").container;
    assert_eq!(ours().reflect(&container).unwrap(), theirs().reflect(&container).unwrap());
}

/// Both compilers make the same instructions of it.
#[dxil_testkit::test(DxcHeader)]
fn instructions_are_counted_as_dxc_counts_them() {
    let source =
        "RWStructuredBuffer<uint> Out; Texture2D<float> t; SamplerState s; groupshared uint g[4];
[numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) {
g[i] = t.SampleLevel(s, i, 0) * 3;
GroupMemoryBarrierWithGroupSync();
[branch] if (i > 1) InterlockedAdd(Out[0], g[2] ^ i);
}";
    let [ours, theirs] = [ours(), theirs()].map(|it| {
        let made = compile(it, source, "-T cs_6_0");
        Reflection::read(&made.reflection).unwrap().shader.statistics
    });
    assert_eq!(ours, theirs);
    assert_eq!([ours.samples, ours.barriers, ours.atomics, ours.array_bytes], [1, 1, 1, 16]);
}

#[dxil_testkit::test(DxcHeader)]
fn dxc_reads_each_kind_of_pdb() {
    let has = |lines: &[String], text: &str| lines.iter().any(|line| line.contains(text));
    for (flags, is_full) in
        [("-Zi", 1), ("-Zs", 0), ("-Zi -Qsource_in_debug_module", 1), ("-Zs -Zss", 0)]
    {
        let made = compile(ours(), SHADER, &format!("-T cs_6_0 -D A=1 {flags}"));
        let read = theirs().read_pdb(&made.pdb).unwrap();
        assert_eq!(ours().read_pdb(&made.pdb).unwrap(), read);
        assert!(
            has(&read, "float x = k") && has(&read, "A=1") && has(&read, "dxil-incr"),
            "{read:#?}"
        );
        assert!(has(&read, &format!("full, reference [{is_full}, 0]")), "{read:#?}");
        assert_eq!(theirs().reflect(&made.pdb), theirs().reflect(&made.container));
    }
    let joined = compile(theirs(), SHADER, "-Tcs_6_0 /DA=1.5 -Idir -Zi -Qembed_debug").container;
    assert_eq!(ours().read_pdb(&joined), theirs().read_pdb(&joined));

    let private = compile(ours(), SHADER, "-T cs_6_0 -Zi -Qpdb_in_private");
    assert_eq!(dxc::part(&private.container, b"PRIV"), Some(&private.pdb[..]));

    let hashes = |flag| {
        let hash = |source: &str| {
            let made = compile(ours(), source, &format!("-T cs_6_0 -Zi {flag}"));
            dxc::part(&made.container, b"HASH").unwrap().to_vec()
        };
        hash(SHADER) == hash(&format!("// a comment\n{SHADER}"))
    };
    assert_eq!([hashes("-Zsb"), hashes("-Zss")], [true, false]);

    let first_release = std::fs::read(checkout().join("testdata/first-release/kept.pdb")).unwrap();
    assert!(has(&ours().read_pdb(&first_release).unwrap(), "kept.hlsl"));
}

#[dxil_testkit::test(Dxc, Dxv)]
fn the_validator_signs_only_what_was_checked_here() {
    let own = compile(ours(), SHADER, "-T cs_6_0").container;
    assert_eq!(ours().validate(&unsigned(&own), 0), Ok(own));
    let foreign = dxc::compile(SHADER, &["-T", "cs_6_0"]).unwrap();
    assert_eq!(ours().validate(&foreign, 0).as_ref(), Ok(&foreign));
    assert!(ours().validate(&unsigned(&foreign), 0).unwrap_err().contains("cannot judge"));
    let alone = root_signature("UAV(u0)");
    assert_eq!(ours().validate(&unsigned(&alone), ROOT_SIGNATURE_ONLY), Ok(alone));
}

/// Engines load both of DXC's libraries, and the archive's `dxil.dll` is a copy of the other.
#[cfg(windows)]
#[dxil_testkit::test(Dxc)]
fn dxil_dll_signs_what_dxcompiler_dll_compiled() {
    let copy = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("dxil.dll");
    std::fs::copy(crate::library(), &copy).unwrap();
    let dxil = Library::open(&copy).unwrap();
    let own = compile(ours(), SHADER, "-T cs_6_1").container;
    assert_eq!(dxil.validate(&own, 0).as_ref(), Ok(&own));
    assert_eq!(dxil.validate(&unsigned(&own), 0).as_ref(), Ok(&own));
    assert!(dxil.validate(&own[..own.len() - 8], 0).is_err());
    let foreign = dxc::compile(SHADER, &["-T", "cs_6_1"]).unwrap();
    assert!(dxil.validate(&unsigned(&foreign), 0).unwrap_err().contains("cannot judge"));
}

/// `DXIL_INCR_MUTANTS` says how many to try.
#[dxil_testkit::test(DxcHeader, Dxv)]
fn damage_is_an_error_and_is_never_signed() {
    let count = std::env::var("DXIL_INCR_MUTANTS").map_or(1000, |it| it.parse().unwrap());
    let signed = format!(
        "[RootSignature(\"CBV(b0), DescriptorTable(UAV(u0)), StaticSampler(s0)\")] {}",
        "[numthreads"
    );
    let made = [
        compile(ours(), &SHADER.replace("[numthreads", &signed), "-T cs_6_6"),
        compile(ours(), SHADER, "-T cs_6_0 -Zi -Qembed_debug -Qstrip_reflect"),
        compile(
            ours(),
            "Texture2D t; float4 main(float2 p : P) : SV_Target { return t[p]; }",
            "-T ps_6_0 -Zs",
        ),
        compile(
            ours(),
            "struct S { int a : 3; float2x2 m[2]; }; S s; export int f() { return s.a; }",
            "-T lib_6_8",
        ),
    ];
    let seeds: Vec<_> = made.iter().map(|it| &it.container).collect();
    let parts = |bytes| Container::parse(bytes).unwrap().copy_parts(|_| true);
    let all_parts = Vec::from_iter(seeds.iter().flat_map(|it| parts(it)));
    let mut rng = fastrand::Rng::with_seed(3);
    let mut rearrange = |bytes| {
        let mut own = parts(bytes);
        let (at, other) = (rng.usize(..own.len()), all_parts[rng.usize(..all_parts.len())].clone());
        match rng.u8(..5) {
            0 => _ = own.remove(at),
            1 => own[at].name = other.name,
            2 => {
                let size = rng.usize(..own[at].data.len() + 16) & !3;
                own[at].data.resize(size, 0);
            }
            3 => own.push(other),
            _ => {
                own = Vec::from_iter(
                    own.into_iter().filter(|it| it.name != other.name).chain([other.clone()]),
                )
            }
        }
        assemble(&own, Signing::Unsigned)
    };
    let (mut rng, mut signatures, library) = (fastrand::Rng::with_seed(1), HashSet::new(), ours());
    let mut damage = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        for _ in 0..rng.u8(1..4) {
            // The small parts come first.
            let end = rng.usize(21..=bytes.len());
            let at = rng.usize(20..end);
            bytes[at] = [bytes[at] ^ 1 << rng.u8(..8), rng.u8(..), 0, 0xFF][rng.usize(..4)];
        }
        bytes
    };
    for round in 0..count {
        let seed = seeds[round % seeds.len()];
        let mutant = if round % 5 == 0 { rearrange(seed) } else { unsigned(&damage(seed)) };
        let verdict = library.validate(&mutant, 0);
        if let Some(signed) = verdict.as_ref().ok().filter(|&it| signatures.insert(it.clone())) {
            theirs().validate(signed, 0).unwrap_or_else(|it| panic!("{round}: {it}"));
            dxc::validate_on_windows(signed).unwrap_or_else(|it| panic!("{round}: {it}"));
        }
        let pdb = damage(&made[1 + round % 2].pdb);
        let others =
            [library.reflect_parts(&mutant), library.reflect(&mutant), library.read_pdb(&pdb)];
        for error in others.into_iter().filter_map(Result::err).chain(verdict.err()) {
            assert!(!error.contains("0x8000ffff") && !error.contains("a bug"), "{round}: {error}");
        }
    }
    println!("{} of {count} were signed", signatures.len());
    assert!((1..count).contains(&signatures.len()));
}

#[dxil_testkit::test(DxcHeader, Dxv)]
fn the_builder_edits_as_dxcs_does() {
    let container = compile(ours(), SHADER, "-T cs_6_0").container;
    let [right, wrong] = ["CBV(b0), UAV(u0)", "CBV(b0)"].map(root_signature);
    let [right, wrong] = [&right, &wrong].map(|it| dxc::part(it, b"RTS0").unwrap());
    let (private, reflection) = (Edit::Add(b"PRIV", b"abc"), Edit::Remove(b"STAT"));
    for edits in [
        &[private, Edit::Add(b"RTS0", right), reflection][..],
        &[Edit::Add(b"RTS0", wrong)],
        &[private, private],
        &[reflection, reflection],
        &[Edit::Remove(b"DXIL")],
    ] {
        match [ours(), theirs()].map(|it| it.edit(&container, edits)) {
            [Ok(ours), Ok(theirs)] => {
                dxc::validate(&ours).unwrap();
                for name in [b"PRIV", b"RTS0", b"STAT", b"DXIL"] {
                    assert_eq!(dxc::part(&ours, name), dxc::part(&theirs, name));
                }
            }
            [ours, theirs] => assert_eq!(ours.unwrap_err()[..10], theirs.unwrap_err()[..10]),
        }
    }
}
