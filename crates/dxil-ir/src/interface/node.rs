//! A work graph's [`Node`] as DXIL's metadata has it: a list of tags, each before its value.

use dxil_spec::{
    ElementType, GridField, Node, NodeFlags, NodeId, NodeLaunch, NodePort, NodeRecord, WaveSize,
};

use crate::{Constant, Md, MdNode};

const THREADS: u32 = 4;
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
const WAVE_SIZE_RANGE: u32 = 23;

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
        (WAVE_SIZE_RANGE, node.wave_size.map(|it| triple([it.min, it.max, it.preferred]))),
        (IS_PROGRAM_ENTRY, flag(node.is_program_entry)),
        (ID, Some(write_id(&node.id))),
        (LOCAL_ROOT_TABLE, Some(Md::i32(node.local_root_table.unwrap_or(u32::MAX)))),
        (SHARES_INPUT_OF, node.shares_input_of.as_ref().map(write_id)),
        (GRID, node.grid.map(triple)),
        (MAX_GRID, node.max_grid.map(triple)),
        (MAX_RECURSION_DEPTH, positive(node.max_recursion_depth)),
        (INPUTS, ports(node.input.as_slice())),
        (OUTPUTS, ports(&node.outputs)),
        (THREADS, Some(triple(node.threads))),
    ])
}

fn write_port(it: &NodePort) -> Md {
    let record = it.record.map(|it| {
        Md::tuple(tagged([
            (record::SIZE, Some(Md::i32(it.size))),
            (record::GRID, it.grid.map(|it| triple([it.offset, it.element as u32, it.count]))),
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

fn tagged<const N: usize>(pairs: [(u32, Option<Md>); N]) -> Vec<Md> {
    pairs.into_iter().filter_map(|(tag, value)| Some([Md::i32(tag), value?])).flatten().collect()
}

fn triple(numbers: [u32; 3]) -> Md {
    Md::tuple(numbers.map(Md::i32))
}

fn positive(number: u32) -> Option<Md> {
    (number > 0).then(|| Md::i32(number))
}

fn flag(is_set: bool) -> Option<Md> {
    is_set.then(|| Md::Value(Constant::bool(true)))
}

/// `None` if it lacks what every node has. It passes over tags that aren't a node's.
pub fn read(properties: &MdNode) -> Option<Node> {
    let tags = Tags(properties);
    let ports = |tag| match tags.node(tag) {
        Some(list) => list.operands().map(|it| read_port(it.as_node()?)).collect(),
        None => Some(Vec::new()),
    };
    Some(Node {
        launch: NodeLaunch::from_number(tags.number(LAUNCH)?)?,
        threads: tags.triple(THREADS)?,
        wave_size: tags.triple(WAVE_SIZE_RANGE).map(|[min, max, preferred]| WaveSize {
            min,
            max,
            preferred,
        }),
        id: tags.id(ID)?,
        is_program_entry: tags.number(IS_PROGRAM_ENTRY) > Some(0),
        shares_input_of: tags.id(SHARES_INPUT_OF),
        local_root_table: tags.number(LOCAL_ROOT_TABLE).filter(|&it| it != u32::MAX),
        grid: tags.triple(GRID),
        max_grid: tags.triple(MAX_GRID),
        max_recursion_depth: tags.number(MAX_RECURSION_DEPTH).unwrap_or(0),
        input: ports(INPUTS)?.pop(),
        outputs: ports(OUTPUTS)?,
    })
}

fn read_port(node: &MdNode) -> Option<NodePort> {
    let tags = Tags(node);
    let record = tags.node(port::RECORD).map(|node| {
        let tags = Tags(&node);
        let grid = tags.triple(record::GRID).and_then(|[offset, element, count]| {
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
        target: tags.id(port::TARGET),
    })
}

struct Tags<'a>(&'a MdNode);

impl Tags<'_> {
    fn get(&self, tag: u32) -> Option<Md> {
        let is_tag = |&at: &usize| self.0.operand(at).and_then(|it| it.as_u32()) == Some(tag);
        self.0.operand((0..self.0.len()).step_by(2).find(is_tag)? + 1)
    }

    fn number(&self, tag: u32) -> Option<u32> {
        self.get(tag)?.as_u32()
    }

    fn node(&self, tag: u32) -> Option<MdNode> {
        self.get(tag)?.as_node().cloned()
    }

    fn triple(&self, tag: u32) -> Option<[u32; 3]> {
        self.node(tag)?
            .operands()
            .map(|it| it.as_u32())
            .collect::<Option<Vec<_>>>()?
            .try_into()
            .ok()
    }

    fn id(&self, tag: u32) -> Option<NodeId> {
        let node = self.node(tag)?;
        Some(NodeId {
            name: node.operand(0)?.as_str()?.to_owned(),
            index: node.operand(1)?.as_u32()?,
        })
    }
}
