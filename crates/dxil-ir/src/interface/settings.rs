//! What a front end tells the back end of its options: module flags, and the validator's version.

use crate::op::keywords;
use crate::{Md, MdNode, NamedMetadata};

pub const FLAGS: &str = "llvm.module.flags";
pub const VALIDATOR: &str = "dx.valver";

keywords!(ModuleFlag {
    NativeLowPrecision = "dx.nativelowprec", MinimumPrecision = "dx.minprecision",
    DisableOptimizations = "dx.disable_optimizations", AutoBinding = "dx.autobinding",
    ResourcesMayAlias = "dx.resmayalias", PackOptimized = "dx.packoptimized",
    AllResourcesBound = "dx.allresourcesbound",
});

impl ModuleFlag {
    pub fn is_set(self, flags: Option<&NamedMetadata>) -> bool {
        let mut nodes = flags.iter().flat_map(|it| &it.nodes);
        nodes.any(|it| it.str(1) == Some(self.keyword()) && it.number(2) > Some(0))
    }
}

/// The `given` lists and then the settings, without what is empty.
pub fn write(
    given: impl IntoIterator<Item = (&'static str, Vec<MdNode>)>,
    flags: impl IntoIterator<Item = (ModuleFlag, bool)>,
    validator: Option<(u32, u32)>,
) -> Vec<NamedMetadata> {
    let flag = |(it, is_set): (ModuleFlag, bool)| {
        is_set.then(|| MdNode::tuple([Md::i32(1), Md::string(it.keyword()), Md::i32(1)]))
    };
    let version = validator.map(|(major, minor)| MdNode::tuple([major, minor].map(Md::i32)));
    let own = [
        (FLAGS, flags.into_iter().filter_map(flag).collect()),
        (VALIDATOR, Vec::from_iter(version)),
    ];
    let filled = given.into_iter().chain(own).filter(|(_, nodes)| !nodes.is_empty());
    filled.map(|(name, nodes)| NamedMetadata { name: name.into(), nodes }).collect()
}
