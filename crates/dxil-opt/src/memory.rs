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

use dxil_ir::{Body, Op};
use rustc_hash::FxHasher;

pub(crate) use dead_stores::remove_dead_stores;
pub(crate) use demote::{demote_escaping_values, demote_undominated_values};
pub(crate) use globals::localize_globals;
pub(crate) use interleave::interleave_copies;
pub(crate) use promote::promote;
pub(crate) use split::split_allocas;
pub(crate) use tables::extract_tables;

/// Of all instructions that have to do with pointers, and their blocks. While it stays the same, no
/// pass of this module finds new work.
pub(crate) fn fingerprint(body: &Body) -> u64 {
    let mut hasher = FxHasher::default();
    for &block in &body.layout {
        for &inst in &body[block].insts {
            let data = &body[inst];
            match data.op {
                Op::Binary(_) | Op::FCmp(_) | Op::ExtractValue(_) | Op::ExtractElement => {}
                Op::Load { .. } | Op::Alloca { .. } => {
                    (block, inst, data.args.first()).hash(&mut hasher)
                }
                Op::Store { .. } => (block, inst, data.args[1]).hash(&mut hasher),
                _ if data.args.iter().any(|&it| body.ty(it).is_ptr()) => {
                    (block, inst, &data.args[..]).hash(&mut hasher);
                }
                _ => {}
            }
        }
    }
    hasher.finish()
}
