use dxil_spec::op::{History, Unavailable};
use dxil_spec::{Op, OpUse, Overload, Scalar, ShaderModel, Stage};

#[test]
fn every_list_starts_with_the_op_and_rises() {
    fn is_ordered<T>(op: Op, history: History<T>) -> bool {
        history[0].0 == op.first_model() && history.is_sorted_by(|a, b| a.0 < b.0)
    }
    for &op in Op::ALL {
        let row = op.row();
        assert!(is_ordered(op, row.overloads), "{op}");
        assert!(is_ordered(op, row.stages), "{op}");
        assert!(is_ordered(op, row.attributes), "{op}");
    }
}

#[test]
fn the_newest_entry_not_above_the_target_applies() {
    let verdicts = |used: OpUse| -> Vec<_> {
        ShaderModel::all().map(|model| used.check(Stage::Compute, model).err()).collect()
    };
    let wide_load = verdicts(OpUse::new(Op::RawBufferLoad, Scalar::F64.into()));
    assert_eq!(wide_load[1..4], [Some(Unavailable::TooOld), Some(Unavailable::Overload), None]);
    assert_eq!(wide_load[9], None);

    let old_handle = verdicts(OpUse::new(Op::CreateHandle, Overload::Void));
    assert_eq!(old_handle[5..7], [None, Some(Unavailable::Removed)]);

    let vector_sine = verdicts(OpUse::new(Op::Sin, Overload::Vector(Scalar::F32, 7)));
    assert_eq!(vector_sine[8..], [Some(Unavailable::Overload), None]);
}

#[test]
fn the_lowest_model_has_the_stage_too() {
    let thread_id = OpUse::new(Op::ThreadId, Scalar::I32.into());
    assert_eq!(thread_id.lowest_model(Stage::Compute), Some(ShaderModel::V6_0));
    assert_eq!(thread_id.lowest_model(Stage::Mesh), Some(ShaderModel::V6_5));
    assert_eq!(thread_id.lowest_model(Stage::Pixel), None);
}
