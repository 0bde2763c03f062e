//! Which of a linked library's functions show, and under what names.

use dxil_ir::{Linkage, Name};
use rustc_hash::FxHashSet;

use crate::library::Definition;
use crate::{Request, Result, error, unmangled};

/// Each export's name, with the symbol of its definition.
pub fn choose<'a>(
    definitions: impl Iterator<Item = &'a Definition> + Clone,
    request: &Request,
) -> Result<Vec<(Name, Name)>> {
    let visible = definitions.filter(|it| {
        it.entry.is_some()
            || it.function.signature.linkage == Linkage::External && !request.exports_shaders_only
    });
    let visible = visible.map(|it| it.function.name());
    let mut chosen = Vec::new();
    if request.exports.is_empty() {
        chosen.extend(visible.clone().map(|it| (it.clone(), it.clone())));
    }
    let mut taken = FxHashSet::default();
    for export in request.exports {
        let count = chosen.len();
        for symbol in visible.clone().filter(|it| [it, unmangled(it)].contains(&&*export.function))
        {
            chosen.push((export.show(symbol, &mut taken).map_err(error)?, symbol.clone()));
        }
        if chosen.len() == count {
            return Err(error(export.undefined()));
        }
    }
    Ok(chosen)
}
