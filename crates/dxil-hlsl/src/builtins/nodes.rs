//! The methods of a work graph's inputs, outputs and records.

use dxil_ir::{Type, Value};
use dxil_spec::{NodeFlags as F, Op};
use smallvec::smallvec;

use super::How::Whole;
use super::ops::Ops;
use super::pattern::Class::Plain;
use super::{Call, Row};
use crate::builder::{Builder, Lanes, Memory, Storage};
use crate::types::{Object, Packing};

macro_rules! table {
    ($($name:literal $on:ident $pattern:literal $emit:expr;)*) => {
        &[$(Row {
            name: $name,
            on: Some(|it: Object| it.node_flags().is_some_and($on)),
            pattern: $pattern,
            class: Plain,
            how: Whole($emit),
        },)*]
    };
}

pub(crate) const SUBSCRIPT: &str = "operator[]";

pub(super) const METHODS: &[Row] = table! {
    "Count" is_counted "uint()" |c| c.forward(Op::GetInputRecordCount);
    "FinishedCrossGroupSharing" is_shared "bool()" |c| c.forward(Op::FinishedCrossGroupSharing);
    "GetGroupNodeOutputRecords" takes_records "group_records(uint count)" |c| allocate(c, false);
    "GetThreadNodeOutputRecords" takes_records "thread_records(uint count)" |c| allocate(c, true);
    "GroupIncrementOutputCount" takes_counts "void(uint count)" |c| increment(c, false);
    "ThreadIncrementOutputCount" takes_counts "void(uint count)" |c| increment(c, true);
    "IsValid" is_output "bool()" |c| c.forward(Op::NodeOutputIsValid);
    "OutputComplete" are_new_records "void()" |c| c.forward(Op::OutputComplete);
    "operator[]" is_array "output(uint index)" element;
};

fn is_counted(flags: F) -> bool {
    flags.contains(F::INPUT) && flags.launch() == dxil_spec::NodeLaunch::Coalescing
}

fn is_shared(flags: F) -> bool {
    flags.contains(F::INPUT | F::WRITABLE | F::DISPATCH)
}

fn is_output(flags: F) -> bool {
    flags.contains(F::OUTPUT) && !flags.intersects(F::ARRAY | F::DISPATCH)
}

fn takes_records(flags: F) -> bool {
    is_output(flags) && !flags.contains(F::EMPTY)
}

fn takes_counts(flags: F) -> bool {
    is_output(flags) && flags.contains(F::EMPTY)
}

fn are_new_records(flags: F) -> bool {
    flags.contains(F::OUTPUT) && flags.intersects(F::DISPATCH)
}

fn is_array(flags: F) -> bool {
    flags.contains(F::ARRAY)
}

/// The handle of the input, or of the output with this index.
pub(crate) fn port_handle(b: &mut Builder, object: Object, index: u32, extra: F) -> Value {
    let op = if object.is_node_records() {
        Op::CreateNodeInputRecordHandle
    } else {
        Op::CreateNodeOutputHandle
    };
    let index = b.i32(index);
    annotated(b, object, extra, op, &[index])
}

/// The record at `index`.
pub(crate) fn record(b: &mut Builder, object: Object, handle: Value, index: Value) -> Memory {
    let storage = if object.is_writable() { Storage::Record } else { Storage::ReadOnlyRecord };
    let operands = [handle, index, b.carrier(object.element, storage)];
    let base = b.dxil(Op::GetNodeRecordPtr, Type::ptr(storage.address_space()), &operands);
    b.memory(base, object.element, storage, false)
}

fn annotated(b: &mut Builder, object: Object, extra: F, op: Op, operands: &[Value]) -> Value {
    let ty = b.object_type(object);
    let flags = b.types.node_flags(object) | extra;
    let size = b.types.size(object.element, false, Packing::Natural);
    let operands = [b.dxil(op, ty, operands), b.i32(flags.bits()), b.i32(size)];
    let op = if object.is_node_records() {
        Op::AnnotateNodeRecordHandle
    } else {
        Op::AnnotateNodeHandle
    };
    b.dxil(op, ty, &operands)
}

fn counted(call: &mut Call, is_per_thread: bool) -> [Value; 3] {
    [call.this().1, call.arg(0)[0], call.b.int(Type::I1, is_per_thread.into())]
}

fn allocate(call: &mut Call, is_per_thread: bool) -> Lanes {
    let records = call.b.types.as_object(call.signature.result).expect("the row yields records");
    let operands = counted(call, is_per_thread);
    smallvec![annotated(call.b, records, F::empty(), Op::AllocateNodeOutputRecords, &operands)]
}

fn increment(call: &mut Call, is_per_thread: bool) -> Lanes {
    let operands = counted(call, is_per_thread);
    call.dxil_for_result(Op::IncrementOutputCount, &operands)
}

fn element(call: &mut Call) -> Lanes {
    let ((array, handle), index) = (call.this(), call.arg(0)[0]);
    smallvec![annotated(call.b, array, F::empty(), Op::IndexNodeHandle, &[handle, index])]
}
