//! The intrinsics and methods, as an editor shows them.

use super::pattern::Class;
use super::resolve::{describe_slot, pattern_for};
use super::{Request, rows};

/// Each form of the function or method that `request` names: what stands before the parentheses,
/// the parameters, and what `T` is. The arguments don't count.
pub(crate) fn forms(request: &Request) -> Vec<(String, Vec<String>, Option<String>)> {
    let form = |row: &'static super::Row| {
        let pattern = pattern_for(row, request.object);
        let param = |slot| describe_slot(request, slot);
        let params = pattern.params.iter().map(|slot| match slot.is_optional {
            true => format!("[{}]", param(slot)),
            false => param(slot),
        });
        let head = format!("{} {}", param(&pattern.result), row.name);
        let class = (row.class != Class::Plain).then(|| row.class.describe());
        (head, params.collect(), class.map(|it| format!("`T` is {it}")))
    };
    rows(request.object, request.name.as_str()).map(form).collect()
}
