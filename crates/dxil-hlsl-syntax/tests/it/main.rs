mod footprint;
mod parse;
mod preprocess;
mod robustness;
mod root_signature;

use std::sync::Arc;

use dxil_hlsl_syntax::ast::{Block, Decl, DeclKind};
use dxil_hlsl_syntax::{
    Diagnostic, Files, ItemId, Location, Options, Place, Preprocessed, SourceFile, Span, Unit,
};

/// Paths and texts. The first is the main file.
struct Tree<'a>(&'a [(&'a str, &'a str)]);

impl Files for Tree<'_> {
    fn open(&mut self, path: &str) -> Option<Arc<SourceFile>> {
        self.0.iter().find(|file| file.0 == path).map(|file| Arc::new(SourceFile::new(file.1)))
    }

    fn entries(&mut self, dir: &str) -> Vec<String> {
        let prefix = if dir == "." { String::new() } else { format!("{dir}/") };
        let below = self.0.iter().filter_map(|file| file.0.strip_prefix(&prefix));
        below.filter_map(|rest| rest.split('/').next()).map(String::from).collect()
    }
}

fn preprocess_tree(files: &[(&str, &str)], options: &Options) -> Preprocessed {
    let (path, text) = files[0];
    dxil_hlsl_syntax::preprocess(path, Arc::new(SourceFile::new(text)), options, &mut Tree(files))
}

fn preprocess(text: &str) -> Preprocessed {
    preprocess_tree(&[("a.hlsl", text)], &Options::default())
}

fn parse(text: &str) -> Unit {
    dxil_hlsl_syntax::parse(Arc::new(preprocess(text)))
}

/// Every body of the unit, and all its diagnostics.
fn parse_bodies(unit: &Unit) -> (Vec<Block>, Vec<Diagnostic<Location>>) {
    fn bodies(decl: &Decl) -> Vec<Span> {
        match &decl.kind {
            DeclKind::Function(function) => function.body.into_iter().collect(),
            DeclKind::Struct(record) => record.members.iter().flatten().flat_map(bodies).collect(),
            _ => Vec::new(),
        }
    }
    let (mut blocks, mut diagnostics) = (Vec::new(), unit.diagnostics.clone());
    for (index, item) in (0..).zip(&unit.items) {
        for body in bodies(&item.decl) {
            let (block, found) = item.parse_body(body, unit);
            let place = |span| Place { item: ItemId(index), span };
            diagnostics
                .extend(found.into_iter().filter_map(|it| unit.resolve(it.map_place(place))));
            blocks.push(block);
        }
    }
    (blocks, diagnostics)
}

fn render(diagnostics: &[Diagnostic<Location>]) -> String {
    let line = |diagnostic: &Diagnostic<Location>| {
        let at = &diagnostic.place.as_ref().unwrap().excerpt;
        format!(
            "{}:{}:{}: {:?}: {}\n",
            at.path, at.line, at.column, diagnostic.severity, diagnostic.message
        )
    };
    diagnostics.iter().map(line).collect()
}
