//! `-exports`: the names under which a library shows its functions.

use std::sync::Arc;

use dxil_hlsl_syntax::Diagnostic;
use dxil_ir::{self as ir, Linkage};
use rustc_hash::FxHashSet;

use crate::options::unmangled;
use crate::{Export, Loc, Module, Places};

/// A function that is renamed or left out stays for its callers, out of sight.
pub(super) fn rename(
    exports: &[Export],
    module: &mut Module,
    places: &mut Places,
) -> Result<(), Diagnostic<Loc>> {
    let (mut copies, mut found, mut taken) =
        (Vec::new(), FxHashSet::default(), FxHashSet::default());
    let mut hidden_entries = FxHashSet::default();
    for (function, entry) in
        module.functions.iter_mut().filter(|it| it.0.signature.linkage == Linkage::External)
    {
        let (symbol, mut is_kept) = (function.name().clone(), false);
        for export in
            exports.iter().filter(|it| [&*symbol, unmangled(&symbol)].contains(&&*it.function))
        {
            found.insert(&export.function);
            let name = export.show(&symbol, &mut taken).map_err(Diagnostic::unplaced)?;
            is_kept |= name == symbol;
            if name != symbol {
                let entry = entry
                    .as_deref()
                    .map(|it| Arc::new(dxil_spec::Entry { name: name.to_string(), ..it.clone() }));
                copies.push((symbol.clone(), name, function.clone(), entry));
            }
        }
        if !is_kept {
            hidden_entries.extend(entry.is_some().then_some(symbol));
            (Arc::make_mut(function).signature.linkage, *entry) = (Linkage::Internal, None);
        }
    }
    if let Some(missing) = exports.iter().find(|it| !found.contains(&it.function)) {
        return Err(Diagnostic::unplaced(missing.undefined()));
    }
    // Nothing calls an entry, so another can take its name.
    module
        .functions
        .retain(|it| !(hidden_entries.contains(it.0.name()) && taken.contains(it.0.name())));
    let old_places = places.functions.clone();
    for (symbol, name, function, entry) in copies {
        if module.functions.iter().any(|it| *it.0.name() == name) {
            let message = format!(
                "`-exports` renames a function to `{}`, which another has",
                unmangled(&name)
            );
            return Err(
                Diagnostic::unplaced(message).with_code(dxil_hlsl_syntax::Code::UNSUPPORTED)
            );
        }
        places.functions.insert(name.clone(), old_places[&symbol].clone());
        let signature = ir::Signature { name, ..function.signature.clone() };
        module
            .functions
            .push((Arc::new(ir::Function { signature, body: function.body.clone() }), entry));
    }
    Ok(())
}
