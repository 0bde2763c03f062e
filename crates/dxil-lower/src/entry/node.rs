//! Holding a work graph's node to its limits.

use dxil_spec::{Node, NodeFlags, NodeLaunch, NodePort};

const MAX_GRID_AXIS: u32 = 65535;
const MAX_GRID: u64 = (1 << 24) - 1;
const MAX_RECURSION_DEPTH: u32 = 32;

pub(super) fn check(node: &Node) -> Result<(), String> {
    let (launch, input) = (node.launch, node.input.as_ref());
    let has_grid_field = input.and_then(|it| it.record?.grid).is_some();
    let is_too_large = |grid: [u32; 3]| {
        grid.iter().any(|it| !(1..=MAX_GRID_AXIS).contains(it))
            || grid.iter().map(|&it| u64::from(it)).product::<u64>() > MAX_GRID
    };
    let is_empty = |it: &NodePort| {
        !it.flags.contains(NodeFlags::EMPTY) && it.record.is_none_or(|it| it.size == 0)
    };
    let shares_wrongly = |(index, it): (u32, &NodePort)| {
        it.shares_records_with
            .is_some_and(|other| other == index || other as usize >= node.outputs.len())
    };
    Err(match (launch, node.grid, node.max_grid) {
        (NodeLaunch::Broadcasting, None, None) => {
            "a broadcasting node needs `NodeDispatchGrid` or `NodeMaxDispatchGrid`".into()
        }
        (_, Some(_), Some(_)) => {
            "a node has `NodeDispatchGrid` or `NodeMaxDispatchGrid`, and not both".into()
        }
        (NodeLaunch::Coalescing | NodeLaunch::Thread, Some(_), _)
        | (NodeLaunch::Coalescing | NodeLaunch::Thread, _, Some(_)) => {
            format!("a node with a {launch} launch has no dispatch grid")
        }
        (_, Some(grid), _) | (_, _, Some(grid)) if is_too_large(grid) => {
            format!(
                "a dispatch grid has from 1 to {MAX_GRID_AXIS} groups along an axis, and at most {MAX_GRID} in all"
            )
        }
        (_, _, Some(_)) if !has_grid_field => {
            "`NodeMaxDispatchGrid` needs an input record with an `SV_DispatchGrid`".into()
        }
        (NodeLaunch::Thread, ..) if node.threads != [1; 3] => {
            "a node with a thread launch has one thread".into()
        }
        _ if input.is_some_and(|it| it.flags.launch() != launch) => {
            format!("a node with a {launch} launch takes another kind of input")
        }
        _ if input.into_iter().chain(&node.outputs).any(is_empty) => {
            "a record cannot be empty".into()
        }
        _ if node.max_recursion_depth > MAX_RECURSION_DEPTH => {
            format!("`NodeMaxRecursionDepth` is at most {MAX_RECURSION_DEPTH}")
        }
        _ if (0..).zip(&node.outputs).any(shares_wrongly) => {
            "`MaxRecordsSharedWith` must name another output".into()
        }
        _ => return Ok(()),
    })
}
