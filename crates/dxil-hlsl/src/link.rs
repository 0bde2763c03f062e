//! The linker: it asks the queries for what a unit's roots reach, and makes a module of the answers.
//!
//! All that depends on a whole program is here, and none of it is remembered.

mod exports;
pub(crate) mod ide;
mod messages;
mod module;
mod rays;
mod reach;
mod reflection;
mod resources;
mod root_signature;
mod roots;
mod symbols;

use dxil_hlsl_syntax::{Diagnostic, Digester, ItemId};

use self::reach::Walk;
use self::roots::Roots;
use crate::db::Context;
use crate::emit::watch::Watching;
use crate::symbols::Source;
use crate::{Dependencies, Key, Loc, Module, Output};

pub(crate) fn link(cx: Context, watching: Option<Watching>) -> Output {
    let _span = tracing::info_span!("link").entered();
    let mut output = Output::default();
    if cx.unit.is_cut_short() {
        return output;
    }
    let (roots, mut walk) = (Roots::find(cx), Walk::new(cx));
    let program = walk.program(&roots);
    let (reached, is_sound) =
        (walk.bodies.len(), !walk.has_errors() && !roots.has_errors() && !cx.unit.has_errors());
    let linked = is_sound.then(|| module::link(cx, &program, watching, &mut walk.diagnostics));
    let counts_buffers = linked.as_ref().is_some_and(|it| it.counts_buffers);
    let (program_items, all_items) = (roots.program_items(), roots.all_items());
    let module_key =
        digest(cx, &program_items, &walk.bodies[..reached], counts_buffers).unwrap_or_default();
    walk.check_rest(&roots);
    let digest = digest(cx, &all_items, &walk.bodies, counts_buffers).unwrap_or_default();
    if let Some(linked) = linked.filter(|_| !walk.has_errors()) {
        (output.module, output.places) = (Some(linked.module), linked.places);
        output.source = linked.source;
    }
    let diagnostics = messages::finish(cx, walk.diagnostics);
    let warnings = diagnostics.clone();
    Output {
        diagnostics,
        name_diagnostics: roots.diagnostics,
        locator: cx.keys.locator(),
        dependencies: Dependencies {
            module_key,
            warnings,
            bodies: walk.bodies,
            counts_buffers,
            digest,
        },
        ..output
    }
}

/// For a unit that has given a module.
pub(crate) fn watch(cx: Context) -> (Module, Source) {
    let program = Walk::new(cx).program(&Roots::find(cx));
    let linked = module::link(cx, &program, Some(Watching::Calls), &mut Vec::new());
    (linked.module, linked.source.unwrap_or_default())
}

pub(crate) fn verify(cx: Context, earlier: &Dependencies) -> Option<Output> {
    let roots = Some(Roots::find(cx)).filter(|it| !it.has_errors() && !cx.unit.has_errors())?;
    (digest(cx, &roots.all_items(), &earlier.bodies, earlier.counts_buffers)? == earlier.digest)
        .then(|| Output {
            name_diagnostics: roots.diagnostics,
            diagnostics: earlier.warnings.clone(),
            locator: cx.keys.locator(),
            dependencies: earlier.clone(),
            ..Output::default()
        })
}

/// `None` if nothing leads to one of the bodies.
fn digest(cx: Context, items: &[ItemId], bodies: &[Loc], counts_buffers: bool) -> Option<Key> {
    let mut digester = Digester::default();
    digester.text(&format!("{:?}", cx.options));
    items.iter().for_each(|&item| _ = digester.digest(cx.keys.item(item)));
    for &body in bodies {
        digester.text("").digest(cx.keys.body(body)?);
    }
    let mut buffers = cx.decls.file().constant_buffers.iter().filter(|_| counts_buffers).peekable();
    for item in cx.keys.covered() {
        let before = std::iter::from_fn(|| buffers.next_if(|(it, _)| *it < item)).count();
        digester.number(before as u32).digest(cx.keys.item(item));
    }
    Some(digester.finish().to_le_bytes())
}

fn has_errors<P>(diagnostics: &[Diagnostic<P>]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}
