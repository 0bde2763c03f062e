//! The tables of the `RDAT` part that describe the nodes of work graphs.

use dxil_spec::{Node, NodeId, NodePort};

use super::Bytes;
use super::runtime_data::{Pools, Table};

/// An attribute is a kind and a value.
#[derive(Default)]
pub(super) struct NodeTables {
    ids: Table,
    node_attributes: Table,
    port_attributes: Table,
    ports: Table,
    nodes: Table,
}

impl NodeTables {
    /// Returns the node's row.
    pub fn add<'a>(
        &mut self,
        node: &'a Node,
        group_shared_bytes: u32,
        pools: &mut Pools<'a>,
    ) -> u32 {
        let attributes = [
            (1, Some(self.id(&node.id, pools))),
            (2, Some(pools.array(node.threads.into()))),
            (6, node.local_root_table),
            (3, node.shares_input_of.as_ref().map(|it| self.id(it, pools))),
            (4, node.grid.map(|it| pools.array(it.into()))),
            (5, Some(node.max_recursion_depth).filter(|&it| it > 0)),
            (7, node.max_grid.map(|it| pools.array(it.into()))),
        ];
        let attributes = pools.array(add_present(&mut self.node_attributes, &attributes));
        let [inputs, outputs] = [node.input.as_slice(), &node.outputs].map(|ports| {
            let rows = ports.iter().map(|it| self.port(it, pools)).collect();
            pools.any_array(rows)
        });
        self.nodes.add(&[node.launch as u32, group_shared_bytes, attributes, outputs, inputs])
    }

    fn id<'a>(&mut self, id: &'a NodeId, pools: &mut Pools<'a>) -> u32 {
        self.ids.add(&[pools.string(&id.name), id.index])
    }

    fn port<'a>(&mut self, port: &'a NodePort, pools: &mut Pools<'a>) -> u32 {
        let grid = port.record.and_then(|it| it.grid);
        let attributes = [
            (1, port.target.as_ref().map(|it| self.id(it, pools))),
            (6, port.target.as_ref().map(|_| port.array_size)),
            (2, Some(port.max_records).filter(|&it| it > 0)),
            (3, port.shares_records_with.filter(|_| port.max_records == 0)),
            (7, port.allows_sparse_nodes.then_some(1)),
            (4, port.record.map(|it| it.size)),
            (5, grid.map(|it| it.offset & 0xFFFF | it.count << 16 | (it.element as u32) << 18)),
            (8, port.record.map(|it| it.alignment).filter(|&it| it > 0)),
        ];
        let attributes = pools.any_array(add_present(&mut self.port_attributes, &attributes));
        self.ports.add(&[port.flags.bits(), attributes])
    }

    /// With their numbers as sub-parts, in DXC's order.
    pub fn finish(self) -> [(u32, Bytes); 5] {
        [
            (7, self.ids.finish()),
            (9, self.node_attributes.finish()),
            (8, self.port_attributes.finish()),
            (10, self.ports.finish()),
            (11, self.nodes.finish()),
        ]
    }
}

fn add_present(table: &mut Table, attributes: &[(u32, Option<u32>)]) -> Vec<u32> {
    attributes.iter().filter_map(|&(kind, value)| Some(table.add(&[kind, value?]))).collect()
}
