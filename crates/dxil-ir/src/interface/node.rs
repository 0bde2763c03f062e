//! A work graph's [`Node`] as DXIL's metadata has it: a list of tags, each before its value.

use dxil_spec::{
    ElementType, GridField, Node, NodeFlags, NodeId, NodeLaunch, NodePort, NodeRecord, WaveSize,
};

use super::properties::{THREADS, WAVE_SIZE_RANGE};
use super::tags::{Tags, flag, positive, tagged};
use crate::{Md, MdNode};

const LAUNCH: u32 = 13;
const IS_PROGRAM_ENTRY: u32 = 14;
const ID: u32 = 15;
const LOCAL_ROOT_TABLE: u32 = 16;
const SHARES_INPUT_OF: u32 = 17;
const GRID: u32 = 18;
const MAX_RECURSION_DEPTH: u32 = 19;
const INPUTS: u32 = 20;
const OUTPUTS: u32 = 21;
const MAX_GRID: u32 = 22;

mod port {
    pub const TARGET: u32 = 0;
    pub const FLAGS: u32 = 1;
    pub const RECORD: u32 = 2;
    pub const MAX_RECORDS: u32 = 3;
    pub const SHARES_RECORDS_WITH: u32 = 4;
    pub const ARRAY_SIZE: u32 = 5;
    pub const ALLOWS_SPARSE_NODES: u32 = 6;
}

mod record {
    pub const SIZE: u32 = 0;
    pub const GRID: u32 = 1;
    pub const ALIGNMENT: u32 = 2;
}

pub fn write(node: &Node) -> Vec<Md> {
    let ports =
        |ports: &[NodePort]| (!ports.is_empty()).then(|| Md::tuple(ports.iter().map(write_port)));
    tagged([
        (LAUNCH, Some(Md::i32(node.launch as u32))),
        (WAVE_SIZE_RANGE, node.wave_size.map(|it| Md::numbers(it.numbers()))),
        (IS_PROGRAM_ENTRY, flag(node.is_program_entry)),
        (ID, Some(write_id(&node.id))),
        (LOCAL_ROOT_TABLE, Some(Md::i32(node.local_root_table.unwrap_or(u32::MAX)))),
        (SHARES_INPUT_OF, node.shares_input_of.as_ref().map(write_id)),
        (GRID, node.grid.map(Md::numbers)),
        (MAX_GRID, node.max_grid.map(Md::numbers)),
        (MAX_RECURSION_DEPTH, positive(node.max_recursion_depth)),
        (INPUTS, ports(node.input.as_slice())),
        (OUTPUTS, ports(&node.outputs)),
        (THREADS, Some(Md::numbers(node.threads))),
    ])
}

fn write_port(it: &NodePort) -> Md {
    let record = it.record.map(|it| {
        Md::tuple(tagged([
            (record::SIZE, Some(Md::i32(it.size))),
            (record::GRID, it.grid.map(|it| Md::numbers([it.offset, it.element as u32, it.count]))),
            (record::ALIGNMENT, positive(it.alignment)),
        ]))
    });
    Md::tuple(tagged([
        (port::FLAGS, Some(Md::i32(it.flags.bits()))),
        (port::RECORD, record),
        (
            port::MAX_RECORDS,
            (it.max_records > 0 || it.target.is_some()).then(|| Md::i32(it.max_records)),
        ),
        (port::ARRAY_SIZE, positive(it.array_size)),
        (port::SHARES_RECORDS_WITH, it.shares_records_with.map(Md::i32)),
        (port::ALLOWS_SPARSE_NODES, flag(it.allows_sparse_nodes)),
        (port::TARGET, it.target.as_ref().map(write_id)),
    ]))
}

fn write_id(id: &NodeId) -> Md {
    Md::tuple([Md::string(&id.name), Md::i32(id.index)])
}

/// `None` if it lacks what every node has. It passes over tags that aren't a node's.
pub fn read(tags: &Tags) -> Option<Node> {
    let ports = |tag| match tags.node(tag) {
        Some(list) => list.operands().map(|it| read_port(Tags::new(Some(it)))).collect(),
        None => Some(Vec::new()),
    };
    Some(Node {
        launch: NodeLaunch::from_number(tags.number(LAUNCH)?)?,
        threads: read_triple(tags, THREADS)?,
        wave_size: read_triple(tags, WAVE_SIZE_RANGE).map(WaveSize::new),
        id: tags.node(ID).and_then(read_id)?,
        is_program_entry: tags.number(IS_PROGRAM_ENTRY) > Some(0),
        shares_input_of: tags.node(SHARES_INPUT_OF).and_then(read_id),
        local_root_table: tags.number(LOCAL_ROOT_TABLE).filter(|&it| it != u32::MAX),
        grid: read_triple(tags, GRID),
        max_grid: read_triple(tags, MAX_GRID),
        max_recursion_depth: tags.number(MAX_RECURSION_DEPTH).unwrap_or(0),
        input: ports(INPUTS)?.pop(),
        outputs: ports(OUTPUTS)?,
    })
}

fn read_port(tags: Tags) -> Option<NodePort> {
    let record = tags.node(port::RECORD).map(|node| {
        let tags = Tags::new(Some(Md::Node(node)));
        let grid = read_triple(&tags, record::GRID).and_then(|[offset, element, count]| {
            Some(GridField { offset, element: ElementType::from_number(element)?, count })
        });
        let [size, alignment] =
            [record::SIZE, record::ALIGNMENT].map(|it| tags.number(it).unwrap_or(0));
        NodeRecord { size, alignment, grid }
    });
    Some(NodePort {
        flags: NodeFlags::from_bits(tags.number(port::FLAGS)?)?,
        record,
        max_records: tags.number(port::MAX_RECORDS).unwrap_or(0),
        shares_records_with: tags.number(port::SHARES_RECORDS_WITH),
        array_size: tags.number(port::ARRAY_SIZE).unwrap_or(0),
        allows_sparse_nodes: tags.number(port::ALLOWS_SPARSE_NODES) > Some(0),
        target: tags.node(port::TARGET).and_then(read_id),
    })
}

fn read_triple(tags: &Tags, tag: u32) -> Option<[u32; 3]> {
    tags.node(tag)?.numbers()?.try_into().ok()
}

fn read_id(node: MdNode) -> Option<NodeId> {
    Some(NodeId { name: node.str(0)?.to_owned(), index: node.number(1)? })
}
