//! Checking for an editor: the linker's walk, with no module at its end.

use dxil_hlsl_syntax::{Diagnostic, ItemId, ItemSpan};

use super::messages;
use super::reach::Walk;
use super::roots::Roots;
use crate::db::Context;
use crate::hir::FunctionId;

/// Checks what a compile would, and `items` too. Also returns the functions that it came across.
pub(crate) fn check(cx: Context, items: &[ItemId]) -> (Vec<Diagnostic<ItemSpan>>, Vec<FunctionId>) {
    let (mut roots, mut walk) = (Roots::find(cx), Walk::new(cx));
    roots.checked.extend(items);
    roots.checked.sort_unstable();
    roots.checked.dedup();
    walk.program(&roots);
    walk.check_rest(&roots);
    let found = messages::finish(cx, walk.diagnostics).into_iter();
    roots.diagnostics.extend(found.map(|it| it.map_place(|loc| cx.keys.place(loc))));
    (roots.diagnostics, walk.seen.into_iter().collect())
}
