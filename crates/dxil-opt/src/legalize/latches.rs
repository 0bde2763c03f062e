//! Gives each loop one way in and one back edge, as DXC does. Drivers take several back edges for
//! nested loops, and go wrong where one loop's exit is another's way in or back.

use dxil_ir::{Block, Body, Builder, Value};
use la_arena::ArenaMap;

/// The blocks that branch to a block, each once.
#[derive(Default)]
struct Edges {
    forward: Vec<Block>,
    back: Vec<Block>,
}

/// The layout must be in reverse postorder.
pub(super) fn merge(body: &mut Body) -> bool {
    if body.layout.len() < 3 {
        return false;
    }
    let positions: ArenaMap<Block, usize> = body.layout.iter().copied().zip(0..).collect();
    let jumps_back =
        |block: Block| body.successors(block).iter().any(|&to| positions[to] <= positions[block]);
    if !body.layout.iter().copied().any(jumps_back) {
        return false;
    }
    let edges = edges(body, &positions);
    let innermost = innermost_headers(body, &edges, &positions);
    let mut changed = false;
    for (header, Edges { forward, back }) in edges.iter().filter(|(_, it)| !it.back.is_empty()) {
        let forks = |block| body.successors(block).len() > 1;
        let needs_entry = !matches!(forward[..], [only] if !forks(only));
        let needs_latch = !matches!(back[..], [only] if !forks(only) || innermost[only] == header);
        if needs_entry && !forward.is_empty() {
            gather(body, header, forward);
        }
        if needs_latch {
            let jump = gather(body, header, back);
            // The hint on an inner loop's own latch is that loop's.
            let is_own = |&&block: &&Block| {
                let inner = innermost[block];
                inner == header || !edges[inner].back.contains(&block)
            };
            back.iter().filter(is_own).for_each(|&block| move_hint(body, block, jump));
        }
        changed |= needs_entry || needs_latch;
    }
    if changed {
        body.sort_blocks();
    }
    changed
}

fn edges(body: &Body, positions: &ArenaMap<Block, usize>) -> ArenaMap<Block, Edges> {
    let mut edges = ArenaMap::<Block, Edges>::with_capacity(body.block_count());
    for &from in &body.layout {
        for &to in body.successors(from) {
            let Edges { forward, back } = edges.entry(to).or_default();
            let known = if positions[from] < positions[to] { forward } else { back };
            known.extend((known.last() != Some(&from)).then_some(from));
        }
    }
    edges
}

/// For each block that lies between a header and its last latch, the nearest such header.
fn innermost_headers(
    body: &Body,
    edges: &ArenaMap<Block, Edges>,
    positions: &ArenaMap<Block, usize>,
) -> ArenaMap<Block, Block> {
    let (mut innermost, mut open) = (ArenaMap::new(), Vec::new());
    for (position, &block) in body.layout.iter().enumerate() {
        while open.pop_if(|&mut (_, end)| end < position).is_some() {}
        let last_latch = edges.get(block).and_then(|it| it.back.last());
        open.extend(last_latch.map(|&latch| (block, positions[latch])));
        innermost.extend(open.last().map(|&(header, _)| (block, header)));
    }
    innermost
}

/// Leads the edges from `old` to `header` through a new block, and returns that block's branch.
fn gather(body: &mut Body, header: Block, old: &[Block]) -> Value {
    let is_old: ArenaMap<Block, ()> = old.iter().map(|&block| (block, ())).collect();
    let phis: Vec<Value> = body.phis(header).collect();
    let between = body.add_block();
    let mut b = Builder::new(body, between);
    for phi in phis {
        let incoming: Vec<_> =
            b.body[phi].incoming().filter(|it| is_old.contains_idx(it.0)).collect();
        let first = incoming[0].1;
        let is_same = incoming.iter().all(|it| it.1 == first);
        let value = if is_same { first } else { b.phi(b.ty(phi), incoming) };
        b.body[phi].retain_incoming(|block| !is_old.contains_idx(block));
        b.body[phi].add_incoming(between, value);
    }
    let jump = b.br(header);
    for &block in old {
        let branch = body.terminator(block).expect("it branches to the header");
        body[branch].blocks.iter_mut().filter(|it| **it == header).for_each(|it| *it = between);
        body[jump].origin = body[branch].origin;
    }
    jump
}

fn move_hint(body: &mut Body, latch: Block, jump: Value) {
    let branch = body.terminator(latch).expect("a latch has a terminator");
    if let Some(index) = body[branch].attachments.iter().position(|it| it.kind == "llvm.loop") {
        body[jump].attachments = [body[branch].attachments.remove(index)].into();
    }
}
