//! Branches and switches that have fewer outcomes than they list.

use dxil_ir::{Block, Body, Builder, IntPredicate, Op, Value};

use super::{LOOP_HINTS, incoming, make_jump, phis, terminator};

pub(crate) fn simplify_branches(body: &mut Body) -> bool {
    edit_branches(body, |body, block, it| avoid_unreachable(body, it) | shrink(body, block, it))
}

pub(crate) fn skip_empty_arms(body: &mut Body) -> bool {
    edit_branches(body, skip_arms)
}

fn edit_branches(body: &mut Body, edit: impl Fn(&mut Body, Block, Value) -> bool) -> bool {
    let mut changed = false;
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        let branch = terminator(body, block);
        if matches!(body[branch].op, Op::CondBr | Op::Switch) {
            changed |= edit(body, block, branch);
        }
    }
    if changed {
        body.sort_blocks();
    }
    changed
}

/// An edge that is never taken may as well go where another goes.
fn avoid_unreachable(body: &mut Body, branch: Value) -> bool {
    let is_dead_end = |body: &Body, block: Block| body[body[block].insts[0]].op == Op::Unreachable;
    let Some(&other) = body[branch].blocks.iter().rfind(|&&it| !is_dead_end(body, it)) else {
        return false;
    };
    let mut changed = false;
    for edge in 0..body[branch].blocks.len() {
        if is_dead_end(body, body[branch].blocks[edge]) {
            body[branch].blocks[edge] = other;
            changed = true;
        }
    }
    changed
}

/// A branch decides nothing if its arms are empty and give the phis after them the same values.
fn skip_arms(body: &mut Body, block: Block, branch: Value) -> bool {
    // Where an edge leads in the end, and from which block.
    let follow = |arm: Block| match body[arm].insts[..] {
        [jump] if body[jump].op == Op::Br && body[jump].attachments.is_empty() => {
            (body[jump].blocks[0], arm)
        }
        _ => (arm, block),
    };
    let data = &body[branch];
    let Some(&kept) = data.blocks.iter().find(|&&arm| follow(arm).1 == arm) else { return false };
    let join = follow(kept).0;
    let agrees = |(to, from)| {
        to == join
            && body.phis(join).all(|phi| incoming(body, phi, from) == incoming(body, phi, kept))
    };
    if data.attachment(LOOP_HINTS).is_some()
        || !data.blocks.iter().map(|&arm| follow(arm)).all(agrees)
    {
        return false;
    }
    phis(body, join).into_iter().for_each(|phi| body[phi].retain_incoming(|from| from != block));
    make_jump(body, branch, kept);
    true
}

fn shrink(body: &mut Body, block: Block, branch: Value) -> bool {
    let data = &mut body[branch];
    let (default, edges) = (data.blocks[0], data.blocks.len());
    if data.blocks.iter().all(|&it| it == default) {
        make_jump(body, branch, default);
        return true;
    }
    if data.op != Op::Switch {
        return false;
    }
    let cases: Vec<_> = data.incoming().skip(1).filter(|&(target, _)| target != default).collect();
    data.args.truncate(1);
    data.blocks.truncate(1);
    let &[(target, case)] = &cases[..] else {
        cases.into_iter().for_each(|(target, case)| data.add_incoming(target, case));
        return data.blocks.len() != edges;
    };
    let (selector, origin) = (data.args[0], data.origin);
    body[block].insts.pop();
    let mut b = Builder { origin, ..Builder::new(body, block) };
    let matches = b.icmp(IntPredicate::Eq, selector, case);
    b.append(branch);
    let data = &mut body[branch];
    (data.op, data.args[0]) = (Op::CondBr, matches);
    data.blocks.insert(0, target);
    true
}
