//! The parameters of the function or macro whose arguments are being typed.

use dxil_hlsl::ide::{Kind, Symbol};
use serde_json::{Value, json};

use super::{Cursor, macro_symbol};
use crate::workspace::Workspace;

pub fn help(workspace: &mut Workspace, cursor: &Cursor) -> Option<Value> {
    let analysis = workspace.analysis(&cursor.file)?;
    let file = analysis.file(&cursor.file)?;
    let (callee, argument) = file.file.call_at(cursor.offset)?;
    let mut overloads = match file.tokens_of(callee).first().copied() {
        Some(token) => analysis.session.overloads(token),
        None => vec![macro_symbol(&file.macro_at(callee)?)],
    };
    overloads.retain(|it| matches!(it.kind, Kind::Function | Kind::Method | Kind::Macro));
    let active = overloads.iter().position(|it| it.params.len() > argument).unwrap_or(0);
    let signature = |it: &Symbol| {
        let width = |end: usize| workspace.encoding.width(&it.label[..end]);
        let params =
            it.params.iter().map(|it| json!({ "label": [width(it.start), width(it.end)] }));
        json!({ "label": it.label, "parameters": Value::from_iter(params) })
    };
    let signatures = Value::from_iter(overloads.iter().map(signature));
    (!overloads.is_empty())
        .then(|| json!({ "signatures": signatures, "activeSignature": active, "activeParameter": argument }))
}
