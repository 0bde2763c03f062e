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
            let name: Name = match symbol.split_once('@') {
                _ if export.name == export.function => symbol.clone(),
                Some((_, rest)) if unmangled(&export.name) == export.name => {
                    format!("\u{1}?{}@{rest}", export.name).into()
                }
                _ => export.name.as_str().into(),
            };
            if !taken.insert(name.clone()) {
                return Err(error(format!(
                    "`-exports` gives two functions the name `{}`",
                    export.name
                )));
            }
            chosen.push((name, symbol.clone()));
        }
        if chosen.len() == count {
            return Err(error(format!(
                "`-exports` names `{}`, which is not defined",
                export.function
            )));
        }
    }
    Ok(chosen)
}
