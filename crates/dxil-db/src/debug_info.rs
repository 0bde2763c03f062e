//! `-Zi`: a second copy of the program, with its lines, variables, call stacks and sources.
//!
//! The program is lowered as always. For the variables it is lowered again, with a watch after each
//! assignment. Under `-Od` that second version becomes the copy; otherwise its watches are
//! [moved](transfer) to the program itself. Positions stay out of all that: a [`Debuggable`] has
//! none, and [`describe`] gives it those of the source at hand.

mod debuggable;
mod from_ir;
mod nodes;
pub(crate) mod parts;
mod sites;
mod transfer;
mod types;

use std::sync::Arc;

use dxil_container::{PartName, read::Container};
use dxil_ir::{Md, MdNode, Module, NamedMetadata};

pub(crate) use self::debuggable::Debuggable;
pub(crate) use self::from_ir::IrPositions;
pub(crate) use self::nodes::describe;
pub(crate) use self::sites::Sites;
use crate::{DebugInfo, Options};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub path: Arc<str>,
    pub line: u32,
    pub column: u32,
}

pub(crate) fn has_program(container: &[u8]) -> bool {
    Container::parse(container).is_ok_and(|it| it.part(PartName::PROGRAM).is_some())
}

/// The metadata from which DXC's library, and so PIX, reads sources and options.
pub(crate) fn add_sources(
    module: &mut Module,
    sources: &[(&str, &str)],
    options: &Options,
    wanted: &DebugInfo,
) {
    let strings = |texts: &[&str]| MdNode::tuple(texts.iter().map(|text| Md::string(text)));
    let Some((main, _)) = sources.first() else { return };
    let defines: Vec<_> =
        options.hlsl.defines.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let list = |words: &[String]| vec![strings(&Vec::from_iter(words.iter().map(String::as_str)))];
    let contents = sources.iter().map(|(path, text)| strings(&[path, text])).collect();
    add_named(module, "dx.source.contents", contents);
    add_named(module, "dx.source.defines", list(&defines));
    add_named(module, "dx.source.mainFileName", vec![strings(&[main])]);
    add_named(module, "dx.source.args", list(&wanted.arguments));
}

/// A module flag replaces an older one of its name.
fn add_named(module: &mut Module, name: &str, nodes: Vec<MdNode>) {
    match module.named_metadata.iter_mut().find(|it| it.name == name) {
        Some(named) => {
            named.nodes.retain(|old| nodes.iter().all(|new| new.operand(1) != old.operand(1)));
            named.nodes.extend(nodes);
        }
        None => module.named_metadata.push(NamedMetadata { name: name.into(), nodes }),
    }
}
