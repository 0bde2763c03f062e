use dxil_ir::{Block, Body, Builder, Dominators, Op};

fn body_with_edges(edges: &[Vec<usize>]) -> Body {
    let mut body = Body::new(&[]);
    let blocks: Vec<_> = edges.iter().map(|_| body.add_block()).collect();
    for (&block, targets) in blocks.iter().zip(edges) {
        let targets: Vec<_> = targets.iter().map(|&target| blocks[target]).collect();
        Builder::new(&mut body, block).terminate(Op::Switch, &[], &targets);
    }
    body
}

/// The blocks that the entry reaches without passing `avoided`.
fn reachable(body: &Body, avoided: Option<Block>) -> Vec<Block> {
    let (mut seen, mut stack) = (Vec::new(), vec![body.entry()]);
    while let Some(block) = stack.pop() {
        if Some(block) != avoided && !seen.contains(&block) {
            seen.push(block);
            stack.extend(body.successors(block));
        }
    }
    seen
}

#[test]
fn agrees_with_the_definition_on_random_graphs() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let count = rng.usize(2..14);
        let mut targets = |_| (0..rng.usize(..4)).map(|_| rng.usize(1..count)).collect();
        let edges: Vec<_> = (0..count).map(&mut targets).collect();
        let body = body_with_edges(&edges);
        let tree = Dominators::new(&body, &body.predecessors());
        let all = reachable(&body, None);
        for &dominator in &body.layout {
            let without = reachable(&body, Some(dominator));
            for block in &body.layout {
                let expected = all.contains(block) && !without.contains(block);
                assert_eq!(tree.dominates(dominator, *block), expected, "{edges:?}");
            }
        }
    }
}

#[test]
fn a_long_chain_needs_no_stack() {
    let mut edges: Vec<_> = (1..100_000).map(|next| vec![next, 1]).collect();
    edges.push(Vec::new());
    let body = body_with_edges(&edges);
    let tree = Dominators::new(&body, &body.predecessors());
    assert_eq!(tree.immediate_dominator(body.layout[99_999]), Some(body.layout[99_998]));
    assert_eq!(tree.preorder(), body.reverse_postorder());
}
