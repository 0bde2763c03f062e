//! Giving a loop back its own test, where LLVM merged that into a switch in its header.
//!
//! Drivers that turn DXIL into structured code, as dxil-spirv does, mistake such a loop.

use dxil_ir::{Body, Builder, IntPredicate, Op};

use super::Loop;
use crate::flow::terminator;

pub(crate) fn separate_exit_tests(body: &mut Body, loops: &[Loop]) -> bool {
    let separated = loops.iter().filter_map(|it| separate(body, it)).count();
    if separated > 0 {
        body.sort_blocks();
    }
    separated > 0
}

fn separate(body: &mut Body, it: &Loop) -> Option<()> {
    let header = it.header();
    let switch = terminator(body, header);
    let data = &mut body[switch];
    (data.op == Op::Switch).then_some(())?;
    let edge = (1..data.blocks.len()).find(|&edge| !it.contains(data.blocks[edge]))?;
    let exit = data.blocks[edge];
    (data.blocks.iter().filter(|&&target| target == exit).count() == 1).then_some(())?;
    data.blocks.remove(edge);
    let (selector, case, origin) = (data.args[0], data.args.remove(edge), data.origin);

    let rest = body.add_block();
    body[header].insts.pop();
    body[rest].insts.push(switch);
    for successor in body.successors(rest).to_vec() {
        body.rename_predecessor(successor, header, rest);
    }
    let mut b = Builder { origin, ..Builder::new(body, header) };
    let leaves = b.icmp(IntPredicate::Eq, selector, case);
    b.cond_br(leaves, exit, rest);
    Some(())
}
