//! What a node of a work graph declares.

use crate::{ElementType, WaveSize};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub launch: NodeLaunch,
    pub threads: [u32; 3],
    pub wave_size: Option<WaveSize>,
    pub id: NodeId,
    pub is_program_entry: bool,
    pub shares_input_of: Option<NodeId>,
    pub local_root_table: Option<u32>,
    pub grid: Option<[u32; 3]>,
    pub max_grid: Option<[u32; 3]>,
    pub max_recursion_depth: u32,
    pub input: Option<NodePort>,
    pub outputs: Vec<NodePort>,
}

numbered! {
    pub enum NodeLaunch {
        Broadcasting = 1 "broadcasting",
        Coalescing = 2 "coalescing",
        Thread = 3 "thread",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeId {
    pub name: String,
    pub index: u32,
}

/// An input or an output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodePort {
    pub flags: NodeFlags,
    pub record: Option<NodeRecord>,
    pub max_records: u32,
    /// The index of the output whose budget it uses.
    pub shares_records_with: Option<u32>,
    /// 0 if it is no array, and `u32::MAX` if it is unbounded.
    pub array_size: u32,
    pub allows_sparse_nodes: bool,
    /// Of an output.
    pub target: Option<NodeId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeRecord {
    pub size: u32,
    pub alignment: u32,
    pub grid: Option<GridField>,
}

/// A record's `SV_DispatchGrid`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GridField {
    pub offset: u32,
    pub element: ElementType,
    pub count: u32,
}

bitflags::bitflags! {
    /// The kind of an input, an output, or the records taken from one.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct NodeFlags: u32 {
        const INPUT = 1;
        const OUTPUT = 2;
        const WRITABLE = 4;
        const EMPTY = 8;
        const ARRAY = 0x10;
        const THREAD = 0x20;
        const GROUP = 0x40;
        /// The two bits above are a number, and this is its third value.
        const DISPATCH = 0x60;
        const TRACKS_SHARING = 0x100;
        const GLOBALLY_COHERENT = 0x200;
    }
}

impl NodeFlags {
    /// The launch whose nodes take this input.
    pub fn launch(self) -> NodeLaunch {
        match self & NodeFlags::DISPATCH {
            NodeFlags::DISPATCH => NodeLaunch::Broadcasting,
            NodeFlags::THREAD => NodeLaunch::Thread,
            _ => NodeLaunch::Coalescing,
        }
    }
}
