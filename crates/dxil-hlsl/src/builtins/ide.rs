//! The intrinsics and methods, as an editor shows them.

use super::pattern::Class;
use super::resolve::{describe_slot, pattern_for};
use super::{Request, rows};
use crate::ide::{Kind, Symbol};

/// One for each form of the function or method that `request` names. Its arguments don't count.
pub(crate) fn forms(request: &Request) -> Vec<Symbol> {
    let kind = if request.object.is_some() { Kind::Method } else { Kind::Function };
    let form = |row: &'static super::Row| {
        let pattern = pattern_for(row, request.object);
        let param = |slot| describe_slot(request, slot);
        let params = pattern.params.iter().map(|slot| match slot.is_optional {
            true => format!("[{}]", param(slot)),
            false => param(slot),
        });
        let head = format!("{} {}", param(&pattern.result), row.name);
        let mut symbol = Symbol::function(request.name, kind, &head, params);
        let class = (row.class != Class::Plain).then(|| row.class.describe());
        symbol.facts.extend(class.map(|it| format!("`T` is {it}")));
        symbol
    };
    rows(request.object, request.name.as_str()).map(form).collect()
}
