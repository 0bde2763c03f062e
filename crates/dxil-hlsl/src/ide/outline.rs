//! What a unit's syntax alone tells: the tree of its declarations, and its likely entry points.

use std::ops::RangeInclusive;

use dxil_hlsl_syntax::ast::{self, DeclKind, Modifiers};
use dxil_hlsl_syntax::{Item, ItemId, ItemSpan, Name, Span, Unit};
use dxil_spec::Stage;

use super::Kind;
use crate::check::find_attribute;

/// A declaration, with those within it.
#[derive(Debug)]
pub struct Node {
    pub name: Name,
    pub kind: Kind,
    /// Its type, or its parameters.
    pub detail: String,
    /// That of its name.
    pub token: u32,
    pub tokens: RangeInclusive<u32>,
    pub children: Vec<Node>,
}

/// The declarations of some items, within their namespaces.
pub fn outline(unit: &Unit, items: &[ItemId]) -> Vec<Node> {
    let mut top = Vec::new();
    for &id in items {
        let item = &unit.items[id.0 as usize];
        let start = unit.token_at(ItemSpan { item: id, span: Span::default() });
        let end = start + item.decl.span.end.saturating_sub(1);
        let mut level: &mut Vec<Node> = &mut top;
        for &name in &item.namespace {
            if level.last().is_none_or(|it| (it.kind, it.name) != (Kind::Namespace, name)) {
                let before = unit.source.tokens()[..start as usize].iter().enumerate().rev();
                let mut opening = before.filter(|(_, it)| it.text == name).map(|it| it.0 as u32);
                let token = opening.find(|&it| unit.place_of(it).is_none()).unwrap_or(start);
                let (kind, detail, children) = (Kind::Namespace, String::new(), Vec::new());
                level.push(Node { name, kind, detail, token, tokens: token..=end, children });
            }
            let namespace = level.last_mut().expect("it was pushed");
            namespace.tokens = *namespace.tokens.start()..=end;
            level = &mut namespace.children;
        }
        Outliner { item, start }.decl(&item.decl, false, level);
    }
    top
}

struct Outliner<'a> {
    item: &'a Item,
    start: u32,
}

impl Outliner<'_> {
    fn decl(&self, decl: &ast::Decl, is_member: bool, out: &mut Vec<Node>) {
        match &decl.kind {
            DeclKind::Variables(it) | DeclKind::Typedef(it) => {
                let detail = match &it.ty.kind {
                    ast::TypeKind::Struct(record) => self.record(record, out),
                    ast::TypeKind::Enum(enumeration) => self.enumeration(enumeration, out),
                    _ => self.item.spell(it.ty.span),
                };
                let kind = match decl.kind {
                    DeclKind::Typedef(_) => Kind::Type,
                    _ if it.ty.modifiers.contains(Modifiers::CONST) => Kind::Constant,
                    _ if is_member => Kind::Field,
                    _ => Kind::Variable,
                };
                let node = |it: &ast::Declarator| self.node(it.ident, kind, decl.span, &detail);
                out.extend(it.declarators.iter().filter_map(node));
            }
            DeclKind::Function(it) => {
                let kind = if is_member { Kind::Method } else { Kind::Function };
                let types = Vec::from_iter(it.params.iter().map(|it| self.item.spell(it.ty.span)));
                let detail = format!("{} ({})", self.item.spell(it.result.span), types.join(", "));
                out.extend(self.node(it.path.last.ident, kind, decl.span, &detail));
            }
            DeclKind::Struct(it) => _ = self.record(it, out),
            DeclKind::Enum(it) => _ = self.enumeration(it, out),
            DeclKind::Buffer(it) => {
                let node = self.node(it.ident, Kind::Buffer, decl.span, "");
                out.extend(node.map(|node| Node { children: self.members(&it.members), ..node }));
            }
            DeclKind::Namespace(_, members) => out.extend(self.members(members)),
            _ => {}
        }
    }

    fn members(&self, members: &[ast::Decl]) -> Vec<Node> {
        let mut nodes = Vec::new();
        members.iter().for_each(|it| self.decl(it, true, &mut nodes));
        nodes
    }

    /// Returns the word for such a type.
    fn record(&self, record: &ast::Struct, out: &mut Vec<Node>) -> String {
        let children = self.members(record.members.as_deref().unwrap_or_default());
        let ident = record.path.as_ref().map(|it| it.last.ident);
        match ident.and_then(|it| self.node(it, Kind::Type, record.span, "")) {
            Some(node) => out.push(Node { children, ..node }),
            None => out.extend(children),
        }
        "struct".to_owned()
    }

    fn enumeration(&self, enumeration: &ast::Enum, out: &mut Vec<Node>) -> String {
        let variant = |it: &ast::Variant| self.node(it.ident, Kind::Variant, it.ident.span, "");
        let children = enumeration.variants.iter().filter_map(variant).collect();
        match enumeration.ident.and_then(|it| self.node(it, Kind::Enum, enumeration.span, "")) {
            Some(node) => out.push(Node { children, ..node }),
            None => out.extend(children),
        }
        "enum".to_owned()
    }

    fn node(&self, ident: ast::Ident, kind: Kind, span: Span, detail: &str) -> Option<Node> {
        (!ident.name.as_str().is_empty()).then(|| Node {
            name: ident.name,
            kind,
            detail: detail.to_owned(),
            token: self.start + ident.span.start,
            tokens: self.start + span.start..=self.start + span.end - 1,
            children: Vec::new(),
        })
    }
}

/// The functions that look like the entry of one stage, for a file that comes with no flags. Those of
/// the main file come first. One with `[shader(...)]` is left to a library.
pub fn entries(unit: &Unit) -> Vec<(Name, Stage)> {
    let functions = (0..).zip(&unit.items).filter_map(|(id, item)| match &item.decl.kind {
        DeclKind::Function(it) if it.body.is_some() && item.namespace.is_empty() => Some((
            !unit.is_in_main_file(ItemId(id)),
            it.path.as_ident()?.name,
            stage(unit, item, it)?,
        )),
        _ => None,
    });
    let mut found = Vec::from_iter(functions);
    found.sort_by_key(|it| it.0);
    found.into_iter().map(|(_, name, stage)| (name, stage)).collect()
}

fn stage(unit: &Unit, item: &Item, function: &ast::Function) -> Option<Stage> {
    let has = |name| find_attribute(&item.decl.attributes, name).is_some();
    let results = semantics(unit, &function.result, function.semantic);
    let outputs = function.params.iter().filter(|it| it.ty.modifiers.contains(Modifiers::OUT));
    let outputs =
        outputs.flat_map(|it| semantics(unit, &it.ty, it.declarator.annotations.semantic));
    let written = Vec::from_iter(results.into_iter().chain(outputs));
    let writes = |prefix| written.iter().any(|it| it.starts_with(prefix));
    Some(match () {
        _ if has("shader") || !item.decl.templates.is_empty() => return None,
        _ if has("numthreads") && has("outputtopology") => Stage::Mesh,
        _ if has("numthreads")
            && item.tokens.iter().any(|it| it.text.as_str() == "DispatchMesh") =>
        {
            Stage::Amplification
        }
        _ if has("numthreads") => Stage::Compute,
        _ if has("maxvertexcount") => Stage::Geometry,
        _ if has("patchconstantfunc") => Stage::Hull,
        _ if has("domain") => Stage::Domain,
        // A helper may return a stage's struct too, but its parameters have no semantics.
        _ if !function
            .params
            .iter()
            .all(|it| !semantics(unit, &it.ty, it.declarator.annotations.semantic).is_empty()) =>
        {
            return None;
        }
        _ if writes("sv_target") || writes("sv_depth") || has("earlydepthstencil") => Stage::Pixel,
        _ if writes("sv_position") && !function.params.is_empty() => Stage::Vertex,
        _ => return None,
    })
}

/// In lower case: the one that is written, or else those of the fields of the struct that `ty` names.
fn semantics(unit: &Unit, ty: &ast::Type, written: Option<ast::Ident>) -> Vec<String> {
    let is_named = |record: &ast::Struct| match (&ty.kind, &record.path) {
        (ast::TypeKind::Named(used), Some(own)) => used.last.ident.name == own.last.ident.name,
        _ => false,
    };
    let members =
        unit.items.iter().filter(|_| written.is_none()).filter_map(|it| match &it.decl.kind {
            DeclKind::Struct(record) if is_named(record) => record.members.as_ref(),
            _ => None,
        });
    let fields = members.flatten().filter_map(|it| match &it.kind {
        DeclKind::Variables(it) => it.declarators.first()?.annotations.semantic,
        _ => None,
    });
    written.into_iter().chain(fields).map(|it| it.name.as_str().to_lowercase()).collect()
}
