//! The shape of one buffer: its declarations, and the arms of `#if` that aren't taken.

use std::ops::Range;

use dxil_hlsl::ide::{Kind, Node, outline};
use dxil_hlsl_syntax::ide::FileView;
use serde_json::{Value, json};

use super::numbers;
use crate::analysis::Analysis;
use crate::buffers::FileId;
use crate::position::Lines;
use crate::workspace::Workspace;

pub fn symbols(workspace: &mut Workspace, id: &FileId) -> Option<Value> {
    let analysis = workspace.analysis(id)?;
    let file = analysis.file(id)?;
    let lines = workspace.encoding.lines(file.file.text());
    let declarations = outline(&analysis.unit, &analysis.items_in(&file));
    let mut all =
        Vec::from_iter(declarations.iter().filter_map(|it| node(&analysis, &file, &lines, it)));
    for it in analysis
        .unit
        .source
        .macros()
        .into_iter()
        .filter(|it| !it.is_given && analysis.id(&it.site().path) == *id)
    {
        all.push(symbol(&lines, it.name.as_str(), Kind::Macro, it.site().range, it.extent().range));
    }
    all.sort_by_key(|it| it["selectionRange"]["start"]["line"].as_u64());
    // A file may be included more than once.
    all.dedup();
    Some(all.into())
}

fn node(analysis: &Analysis, file: &FileView, lines: &Lines, own: &Node) -> Option<Value> {
    let source = &analysis.unit.source;
    let name = file.has(own.token).then(|| source.site(own.token, own.token).range)?;
    let within = |token: u32| if file.has(token) { token } else { own.token };
    let whole = source.site(within(*own.tokens.start()), within(*own.tokens.end())).range;
    let mut symbol = symbol(lines, own.name.as_str(), own.kind, name, whole);
    symbol["detail"] = own.detail.as_str().into();
    symbol["children"] =
        own.children.iter().filter_map(|it| node(analysis, file, lines, it)).collect();
    Some(symbol)
}

fn symbol(lines: &Lines, name: &str, kind: Kind, own: Range<usize>, whole: Range<usize>) -> Value {
    // A macro's arguments can come in any order.
    let whole = whole.start.min(own.start)..whole.end.max(own.end);
    json!({ "name": name, "kind": numbers(kind).1, "range": lines.extent(whole), "selectionRange": lines.extent(own) })
}

/// Semantic tokens of the first type: one for each line that the preprocessor skips.
pub fn skipped_lines(workspace: &mut Workspace, id: &FileId) -> Option<Value> {
    let analysis = workspace.analysis(id)?;
    let file = analysis.file(id)?;
    let lines = workspace.encoding.lines(file.file.text());
    let (mut data, mut previous) = (Vec::new(), 0);
    for arm in file.skipped().into_iter().map(|it| lines.extent(it)) {
        for line in arm.start.line..=arm.end.line {
            let width = lines.position(lines.line(line).end).character;
            if width > 0 && line >= previous {
                data.extend([line - std::mem::replace(&mut previous, line), 0, width, 0, 0]);
            }
        }
    }
    Some(json!({ "data": data }))
}
