//! Which functions a container holds, and under what names.

use dxil_ir::{Body, Diagnostic, Linkage, Name, Op, Place, Signature, Type, Visibility};

use crate::Config;

/// Why a function is emitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Entry,
    /// A hull shader's second function.
    PatchConstants,
    Export,
    /// It gives a library's statics their first values.
    Constructor,
}

/// Whether a definition that has no other role is an export.
pub fn is_exported(signature: &Signature, config: &Config) -> bool {
    let is_visible = signature.visibility != Visibility::Hidden
        && matches!(signature.linkage, Linkage::External | Linkage::Weak | Linkage::WeakOdr);
    is_visible && config.target.is_library()
}

/// Whether calls to this definition stay calls. All others are inlined.
pub fn keeps_calls(callee: &Signature, config: &Config) -> bool {
    let ty = callee.function_type();
    let is_value = |ty: Type| ty == Type::VOID || ty.bits().is_some();
    is_exported(callee, config)
        && callee.attributes.has("noinline")
        && ty.params.iter().copied().chain([ty.ret]).all(is_value)
}

/// What an entry calls, if it has just one call. Front ends put a shader's whole code there.
pub fn wrapped_function(entry: &Body) -> Option<&Name> {
    let mut callees = entry.insts().filter_map(|inst| match entry[inst].op {
        Op::Call(callee) => Some(&entry[callee].name),
        _ => None,
    });
    callees.next().filter(|_| callees.next().is_none())
}

/// The symbol of an export or import.
///
/// Direct3D finds a function by the part of its symbol between `\x01?` and the first `@`, so a name
/// that clang has mangled in the Itanium way gets that part put in front.
pub(crate) fn symbol(name: &Name) -> Name {
    match unmangled(name) {
        Some(plain) => ["\x01?", plain, "@@", name].concat().into(),
        None => name.clone(),
    }
}

/// The last component of the name in an Itanium symbol.
fn unmangled(symbol: &str) -> Option<&str> {
    let rest = symbol.strip_prefix("_Z")?;
    let Some(nested) = rest.strip_prefix('N') else { return Some(source_name(rest)?.0) };
    let first = source_name(nested.trim_start_matches('K'));
    Some(std::iter::successors(first, |(_, rest)| source_name(rest)).last()?.0)
}

/// Splits off a name that follows its length.
fn source_name(text: &str) -> Option<(&str, &str)> {
    let (length, rest) = text.split_at(text.find(|it: char| !it.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}

/// The definitions that `roots` reach, each after those that it calls. `callees` gives `None` for a
/// function that the module only declares. DXIL has no stack, so recursion is an error.
pub fn callees_first(
    roots: impl IntoIterator<Item = Name>,
    callees: impl FnMut(&Name) -> Option<Vec<Name>>,
) -> Result<Vec<Name>, Diagnostic> {
    dxil_ir::postorder(Vec::from_iter(roots), callees).map_err(|cycle| {
        let names = Vec::from_iter(cycle.iter().map(|it| format!("`{it}`")));
        Diagnostic::error(Place::Symbol(cycle[0].clone()), "Recursion is not permitted")
            .with_note(None, format!("the cycle is {}", names.join(" -> ")))
    })
}
