//! Which values the variables of the source get.
//!
//! A [`DebugValue`] is no instruction and no use, so it cannot change what a pass does. It follows its
//! value through replacements, and goes when that does. So a pass must not change an instruction in
//! place to yield something else, and one that copies instructions must tell their debug values.

use super::{Body, Origin, Value};
use crate::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugValue {
    /// Its ordinal is the front end's number for an assignment in that function.
    pub assignment: Origin,
    pub value: Assigned,
    pub validity: Validity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assigned {
    Value(Value),
    /// Of a constant, the low half first.
    Bits([u32; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    Always,
    /// In one trip of an unrolled loop, which is known only while the value keeps this origin.
    OneTrip(Origin),
    /// The value was copied, and this is the copy that reaches an instruction of this origin.
    SeenBy(Origin),
}

impl DebugValue {
    /// What it is in another body, or after renumbering, given what its value became. `None` if the
    /// value is gone. `body` is its own.
    pub fn moved(self, body: &Body, new: impl Fn(Value) -> Option<Value>) -> Option<DebugValue> {
        let Assigned::Value(old) = self.value else { return Some(self) };
        let value = body.resolve(old);
        let value = match (body[value].op, self.validity) {
            // An older value may be of another trip.
            (_, Validity::OneTrip(origin)) if value < old || body[value].origin != origin => {
                return None;
            }
            (Op::Const(id), _) => {
                let bits = body[id].as_bits()? as u64;
                Assigned::Bits([bits as u32, (bits >> 32) as u32])
            }
            _ => Assigned::Value(new(value)?),
        };
        Some(DebugValue { value, ..self })
    }
}
