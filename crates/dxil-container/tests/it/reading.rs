use dxil_container::read::{Container, Result};
use dxil_container::{PartName, write};
use dxil_spec::Stage;
use dxil_testkit::dxc;

const PIXEL: &str = r#"
    Texture2D image : register(t1, space2);
    SamplerState point_sampler : register(s0);
    [RootSignature("DescriptorTable(SRV(t1, space=2)), CBV(b3), StaticSampler(s0)")]
    float4 main(float2 uv : TEXCOORD3) : SV_Target { return image.Sample(point_sampler, uv); }
"#;

fn read_everything(bytes: &[u8]) -> Result<()> {
    let container = Container::parse(bytes)?;
    container.program(PartName::PROGRAM)?;
    container.signature(PartName::INPUT_SIGNATURE)?;
    container.features()?;
    container.hash()?;
    container.pipeline_state()?;
    container.root_signature()?;
    container.runtime_data().map(drop)
}

#[dxil_testkit::test(Dxc)]
fn reads_what_dxc_wrote() {
    let bytes = dxc::compile(PIXEL, &["-T", "ps_6_2"]).unwrap();
    let container = Container::parse(&bytes).unwrap();

    let program = container.program(PartName::PROGRAM).unwrap().unwrap();
    assert_eq!((program.stage, program.shader_model), (Stage::Pixel, (6, 2)));
    assert_eq!(container.hash().unwrap(), Some(write::ShaderHash::of(program.bitcode, false)));
    let target = dxil_spec::Target::from_profile("ps_6_2").unwrap();
    crate::assert_same_part(&bytes, &write::program(target, program.bitcode));

    let inputs = container.signature(PartName::INPUT_SIGNATURE).unwrap().unwrap();
    assert_eq!((inputs[0].name.as_str(), inputs[0].index, inputs[0].mask), ("TEXCOORD", 3, 0b11));
    let state = container.pipeline_state().unwrap().unwrap();
    assert_eq!(state.entry_name.as_deref(), Some("main"));
    assert_eq!((state.bindings[1].space, state.bindings[1].lower), (2, 1));

    let root_signature = container.root_signature().unwrap().unwrap();
    crate::assert_same_part(&bytes, &write::root_signature(&root_signature));
}

#[dxil_testkit::test(Dxc)]
fn damage_is_an_error_and_never_a_panic() {
    for (source, profile) in [(PIXEL, "ps_6_2"), (crate::libraries::SOURCE, "lib_6_3")] {
        let bytes = dxc::compile(source, &["-T", profile]).unwrap();
        read_everything(&bytes).unwrap();
        let mut errors = 0;
        for offset in (0..bytes.len()).step_by(4) {
            assert!(read_everything(&bytes[..offset]).is_err(), "cut at {offset}");
            for word in [0, 0x7FFF_FFF0, u32::MAX] {
                let mut damaged = bytes.clone();
                damaged[offset..][..4].copy_from_slice(&word.to_le_bytes());
                errors += usize::from(read_everything(&damaged).is_err());
            }
        }
        assert!(errors > 50, "only {errors} faults were noticed");
    }
}
