//! The positions that a file of IR has in its own debug info.

use dxil_ir::{Attachment, Function, Md, MdNode, Name, Place};
use rustc_hash::FxHashMap;

use super::Position;

#[derive(Default)]
pub(crate) struct IrPositions {
    functions: FxHashMap<Name, Position>,
    instructions: FxHashMap<(Name, u32), Position>,
    sources: Vec<(String, String)>,
}

impl IrPositions {
    /// The queries drop debug info as they read, so this reads the text again. If it doesn't parse
    /// as a whole, which is possible where nothing reaches, there are no positions.
    pub fn new(text: &str) -> IrPositions {
        let mut positions = IrPositions::default();
        let Ok(module) = dxil_ir::parse_module(text) else { return positions };
        module.functions.iter().for_each(|function| positions.add(function));
        let source = |it: &MdNode| Some((it.str(0)?.to_owned(), it.str(1)?.to_owned()));
        positions.sources = module.nodes("dx.source.contents").iter().filter_map(source).collect();
        positions
    }

    /// An entry that clang wraps has no description of its own, so its first location stands in.
    fn add(&mut self, function: &Function) {
        let (name, body) = (function.name(), &function.body);
        let mut start = position(&body.attachments);
        for inst in body.insts() {
            let (Some(ordinal), Some(found)) =
                (body[inst].origin.ordinal(), position(&body[inst].attachments))
            else {
                continue;
            };
            start.get_or_insert_with(|| found.clone());
            self.instructions.insert((name.clone(), ordinal), found);
        }
        self.functions.extend(start.map(|start| (name.clone(), start)));
    }
    pub fn find(&self, place: &Place) -> Option<Position> {
        match place {
            Place::Symbol(name) => self.functions.get(name).cloned(),
            Place::Instruction { function, ordinal } => {
                self.instructions.get(&(function.clone(), *ordinal)).cloned()
            }
            Place::Module | Place::Metadata { .. } => None,
        }
    }

    pub fn sources(&self) -> Vec<(&str, &str)> {
        self.sources.iter().map(|(path, text)| (&**path, &**text)).collect()
    }
}

/// From a `DILocation`, whose scope names the file, or from a `DISubprogram`.
fn position(attachments: &[Attachment]) -> Option<Position> {
    let node = &attachments.iter().find(|it| it.kind == "dbg")?.node;
    let file = node.field("file").or_else(|| node.field("scope")?.as_node()?.field("file"))?;
    let number = |name| match node.field(name) {
        Some(Md::Word(word)) => word.parse().unwrap_or(0),
        _ => 0,
    };
    let path = file.as_node()?.field("filename")?.as_str()?.into();
    Some(Position { path, line: number("line"), column: number("column") })
}
