use dxil_spec::{ShaderModel, Stage, Target, TargetError};

#[test]
fn triples_and_profiles_name_the_same_targets() {
    let target = Target { stage: Stage::Mesh, model: ShaderModel::V6_5 };
    for triple in [&target.triple(), "dxil-pc-shadermodel6.5-mesh", "dxil--shadermodel6.5-mesh"] {
        assert_eq!(Target::from_triple(triple), Ok(target), "{triple}");
    }
    assert_eq!(Target::from_profile("ms_6_5"), Ok(target));
    assert_eq!(target.to_string(), "ms_6_5");
}

#[test]
fn what_is_no_target_says_why() {
    use TargetError::*;
    let triple = |text| Target::from_triple(text).unwrap_err();
    assert!(matches!(triple("x86_64-pc-linux-gnu"), NotDxil(_)));
    assert!(matches!(triple("dxil-ms-dx"), NoShaderModel(_)));
    assert!(matches!(triple("dxil-pc-shadermodel5.1-pixel"), UnknownShaderModel(_)));
    assert!(matches!(triple("dxil-pc-shadermodel6.10-pixel"), UnknownShaderModel(_)));
    assert!(matches!(triple("dxilv1.2-pc-shadermodel6.3-pixel"), DxilMismatch(..)));
    assert!(matches!(triple("dxil-pc-shadermodel6.3"), UnknownStage(..)));
    assert_eq!(Target::from_profile("ms_6_4"), Err(StageTooNew(Stage::Mesh)));
    assert!(matches!(Target::from_profile("fx_6_0"), Err(UnknownProfile(_))));
}
