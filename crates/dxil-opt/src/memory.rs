//! Passes over a thread's own memory, and what they know of pointers.

pub(crate) mod address;
mod dead_stores;
mod demote;
mod globals;
mod interleave;
mod promote;
pub(crate) mod shape;
mod split;
mod tables;

use std::hash::{Hash, Hasher};

use dxil_ir::{Body, Op, Value};
use rustc_hash::FxHasher;

pub(crate) use dead_stores::remove_dead_stores;
pub(crate) use demote::{demote_escaping_values, demote_undominated_values};
pub(crate) use globals::localize_globals;
pub(crate) use interleave::interleave_copies;
pub(crate) use promote::promote;
pub(crate) use split::split_allocas;
pub(crate) use tables::extract_tables;

/// Of all instructions that have to do with pointers to writable memory, and of which stores share a
/// block. While it stays the same, no pass of this module finds new work.
pub(crate) fn fingerprint(body: &Body) -> u64 {
    let mut hasher = FxHasher::default();
    let is_writable = |&it: &Value| body.ty(it).address_space().is_some_and(|it| it != 2);
    for &block in &body.layout {
        let mut stores = 0u32;
        for &inst in &body[block].insts {
            let data = &body[inst];
            match data.op {
                Op::Binary(_) | Op::FCmp(_) | Op::ExtractValue(_) | Op::ExtractElement => {}
                Op::Alloca { .. } => inst.hash(&mut hasher),
                Op::Store { .. } => {
                    stores += 1;
                    (stores, inst, data.args[1]).hash(&mut hasher)
                }
                _ if data.args.iter().any(is_writable) => (inst, &data.args[..]).hash(&mut hasher),
                _ => {}
            }
        }
    }
    hasher.finish()
}
