//! Keeping [debug values](DebugValue) true where instructions are copied.

use dxil_ir::{Assigned, Body, DebugValue, Op, Origin, Validity, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// One user in each stretch of a variable's life would do, and a value may have thousands.
const MAX_USERS: u32 = 8;

/// The debug values of instructions that are about to be copied. They are out of the body, since no
/// one copy has the value at all times.
#[derive(Default)]
pub(crate) struct Detached(FxHashMap<Value, (SmallVec<[DebugValue; 2]>, u32)>);

impl Detached {
    pub(crate) fn new(body: &mut Body, is_copied: impl Fn(Value) -> bool) -> Detached {
        let (mut all, mut detached) = (std::mem::take(&mut body.debug_values), Detached::default());
        all.retain(|it| {
            let Assigned::Value(value) = it.value else { return true };
            let value = body.resolve(value);
            if is_copied(value) {
                detached.0.entry(value).or_default().0.extend(it.moved(body, Some));
            }
            !is_copied(value)
        });
        body.debug_values = all;
        detached
    }

    /// `user` reads `reload` in place of `value`.
    pub(crate) fn reloaded(&mut self, body: &mut Body, value: Value, reload: Value, user: Value) {
        let Some((own, users @ ..MAX_USERS)) = self.0.get_mut(&value) else { return };
        // A phi's origin says little of where it stands.
        if body[user].op != Op::Phi {
            *users += 1;
            let own = own.iter().filter(|it| it.validity == Validity::Always);
            add(body, own, reload, Validity::SeenBy(body[user].origin));
        }
    }

    /// `copy` is `inst` in one trip of an unrolled loop.
    pub(crate) fn unrolled(&self, body: &mut Body, inst: Value, copy: Value) {
        let Some((own, _)) = self.0.get(&inst) else { return };
        let origin = body[copy].origin;
        if body[copy].op != Op::Phi && origin != Origin::default() {
            let own = own.iter().filter(|it| !matches!(it.validity, Validity::SeenBy(_)));
            add(body, own, copy, Validity::OneTrip(origin));
        }
    }
}

fn add<'a>(
    body: &mut Body,
    originals: impl Iterator<Item = &'a DebugValue>,
    value: Value,
    validity: Validity,
) {
    let value = Assigned::Value(value);
    body.debug_values.extend(originals.map(|&it| DebugValue { value, validity, ..it }));
}
