//! The shaders of `testdata/hlsl` compute what they do when DXC compiles them.

use dxil_testkit::job::{Binding, Class, Format, HEAP, Job, Resource, Scalar, Texture, words};
use dxil_testkit::{Case, dxc};

const WORDS: u32 = 256;

/// What `check.hlsli` describes, then two textures and an element of the descriptor heap.
fn bindings() -> Vec<Binding> {
    let floats: Vec<_> = (1..=WORDS).map(|number| (number as f32).to_bits()).collect();
    let texture = |mip_levels, texels: usize| {
        let bytes = floats[..4 * texels].iter().flat_map(|word| word.to_le_bytes()).collect();
        let format = Format { scalar: Scalar::F32, channels: 4 };
        Resource::Texture(Texture { bytes, format, size: [4, 4, 1], mip_levels })
    };
    let buffer =
        |class, register, words: &[u32]| Binding::new(class, 0, register, Resource::words(words));
    vec![
        buffer(Class::Uav, 0, &[0; WORDS as usize]),
        buffer(Class::Uav, 1, &[0; WORDS as usize]),
        buffer(Class::Srv, 0, &Vec::from_iter(0..WORDS)),
        buffer(Class::Srv, 1, &floats),
        buffer(Class::Srv, 2, &floats),
        buffer(Class::Cbv, 0, &floats),
        buffer(Class::Cbv, 1, &floats),
        Binding::new(Class::Srv, 0, 3, texture(2, 16 + 4)),
        Binding::new(Class::Uav, 0, 2, texture(1, 16)),
        Binding::new(Class::Srv, HEAP, 1, Resource::words(&floats)),
    ]
}

fn run(container: &[u8]) -> Vec<u32> {
    let outcome = dxil_testkit::run(&Job::dispatch(container, [1; 3], bindings())).unwrap();
    outcome.bindings[..2].iter().flat_map(|buffer| words(&buffer.bytes)).collect()
}

fn check(name: &str) {
    let path = crate::shaders().join(name.replace('_', "-")).with_extension("hlsl");
    let source = std::fs::read_to_string(&path).unwrap();
    let variants: Vec<_> =
        Case::comments(&source).filter_map(|line| line.trim().strip_prefix("Flags:")).collect();
    assert!(!variants.is_empty());
    for flags in variants {
        let expected =
            run(&dxc::compile_file(&path, &Vec::from_iter(flags.split_whitespace())).unwrap());
        assert!(expected.iter().any(|&word| word != 0));
        for level in ["-O3", "-Od"] {
            let actual = run(&crate::container(&source, &format!("{flags} {level}")));
            let pairs = actual.iter().zip(&expected).enumerate();
            let differences: Vec<_> = pairs.filter(|(_, (ours, theirs))| ours != theirs).collect();
            assert!(
                differences.is_empty(),
                "with `{flags} {level}`, (word, (ours, DXC's)): {differences:x?}"
            );
        }
    }
}

#[dxil_testkit::test(Dxc, Dxv)]
fn a_view_of_constants_is_not_copied() {
    let source = std::fs::read_to_string(crate::shaders().join("views.hlsl")).unwrap();
    let arrays = |source: &str| {
        let listing = dxc::disassemble(&crate::container(source, "-T cs_6_0")).unwrap();
        listing.matches(" alloca ").count()
    };
    assert_eq!((arrays(&source), arrays(&source.replace("change(one);", ""))), (1, 0));
}

macro_rules! shaders {
    ($($name:ident)*) => {$(
        #[dxil_testkit::test(Dxc, Dxv, Runner)]
        fn $name() {
            check(stringify!($name));
        }
    )*};
}

shaders!(bindless buffers calls cbuffers flow handles literals matrix_packing min_precision rare_scalars rounding shapes specialisations structs targets templates textures views wrappers);
