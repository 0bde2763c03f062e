//! Random pixel shader inputs get the registers that DXC gives them.

use dxil_container::PartName;
use dxil_container::read::Container;
use dxil_spec::{ElementType, Interpolation, SemanticKind, SignatureElement, SignaturePoint};
use dxil_testkit::dxc;
use fastrand::Rng;

fn random_inputs(random: &mut Rng) -> Vec<SignatureElement> {
    use ElementType::*;
    use Interpolation::*;
    let mut choices = vec![
        ("SV_Position", 0, F32, LinearNoPerspective, 1, 4),
        ("SV_PrimitiveID", 0, U32, Constant, 1, 1),
        ("SV_ViewportArrayIndex", 0, U32, Constant, 1, 1),
        ("SV_ClipDistance", 0, F32, Linear, random.u32(1..=2), random.u8(1..=3)),
        ("SV_CullDistance", 0, F32, Linear, 1, random.u8(1..=3)),
        ("SV_CullDistance", 1, F32, Linear, 1, 1),
    ];
    choices.extend((0..8).map(|index| {
        let (element, mode) =
            random.choice([(F32, Linear), (F16, Linear), (U32, Constant)]).unwrap();
        ("DATA", 4 * index, element, mode, random.choice([1, 1, 2, 3]).unwrap(), random.u8(1..=4))
    }));
    random.shuffle(&mut choices);
    let describe =
        |(name, first, element, interpolation, rows, columns): (&str, u32, _, _, u32, _)| {
            SignatureElement {
                name: name.into(),
                kind: SemanticKind::of_semantic(name).unwrap(),
                indices: (first..first + rows).collect(),
                element,
                interpolation,
                columns,
                location: None,
                stream: 0,
                usage_mask: 0,
                dynamic_mask: 0,
            }
        };
    choices.into_iter().take(10).map(describe).collect()
}

fn parameter((position, input): (usize, &SignatureElement)) -> String {
    let scalar = match input.element {
        ElementType::F16 => "half",
        ElementType::F32 => "float",
        _ => "uint",
    };
    let array = if input.rows() > 1 { format!("[{}]", input.rows()) } else { String::new() };
    format!("{scalar}{} p{position}{array} : {}{}", input.columns, input.name, input.indices[0])
}

#[dxil_testkit::test(Dxc)]
fn both_ways_of_packing_are_dxc_s() {
    let mut random = Rng::with_seed(3);
    for _ in 0..40 {
        let mut inputs = random_inputs(&mut random);
        let parameters: Vec<String> = inputs.iter().enumerate().map(parameter).collect();
        let source = format!("void main({}) {{}}", parameters.join(", "));
        for flag in ["-pack-prefix-stable", "-pack-optimized"] {
            let packed = match flag {
                "-pack-optimized" => SignaturePoint::PixelIn.pack_optimized(&mut inputs, true),
                _ => SignaturePoint::PixelIn.pack(&mut inputs, true),
            };
            let theirs = dxc::compile(&source, &["-T", "ps_6_2", "-enable-16bit-types", flag]);
            assert_eq!(packed.is_ok(), theirs.is_ok(), "{flag} {source} {:?}", theirs.err());
            let Ok(theirs) = theirs else { continue };
            let rows = Container::parse(&theirs).unwrap().signature(PartName::INPUT_SIGNATURE);
            let rows = rows.unwrap().unwrap();
            for input in &inputs {
                let row =
                    rows.iter().find(|it| it.name == input.name && it.index == input.indices[0]);
                let ours = (input.location.map(|it| it.row), input.mask());
                assert_eq!(row.map(|it| (it.register, it.mask)), Some(ours), "{flag} {source}");
            }
        }
    }
}
