mod fingerprint;
mod parse;
mod preprocess;
mod robustness;
mod root_signature;
mod sharing;

use std::sync::Arc;

use dxil_hlsl_syntax::ast::{Block, Decl, DeclKind};
use dxil_hlsl_syntax::{
    Answer, Diagnostic, Files, ItemId, ItemSpan, Location, Lookup, PreprocessOptions, Preprocessed,
    Question, SourceFile, Span, Unit,
};
use salsa::DatabaseImpl;

/// Paths and texts, on a system that wants a drive in an absolute path. The first is the main file.
struct Tree<'a>(&'a [(&'a str, &'a str)]);

/// The text of a file that can't be read.
const UNREADABLE: &str = "unreadable";

impl Files for Tree<'_> {
    fn look_up(&mut self, lookup: &Lookup, path: &str) -> Answer<Arc<SourceFile>> {
        let name = match lookup.question {
            Question::Text => match self.0.iter().find(|file| file.0 == path) {
                Some((_, UNREADABLE)) => return Answer::Error("it is locked".into()),
                Some((_, text)) => return Answer::Text(Arc::new(SourceFile::new(*text))),
                None => None,
            },
            Question::Spelling => {
                let (dir, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
                let mut names =
                    self.0.iter().filter_map(|it| it.0.strip_prefix(dir)?.split('/').next());
                names.find(|it| it.eq_ignore_ascii_case(name)).map(String::from)
            }
            Question::Absolute => None,
            question => question.guess(path),
        };
        name.map_or(Answer::Nothing, Answer::Name)
    }
}

fn preprocess_tree(files: &[(&str, &str)], options: &PreprocessOptions) -> Preprocessed {
    let (path, text) = files[0];
    let file = Arc::new(SourceFile::new(text));
    dxil_hlsl_syntax::preprocess(&DatabaseImpl::new(), path, file, options, &mut Tree(files))
}

fn preprocess(text: &str) -> Preprocessed {
    preprocess_tree(&[("a.hlsl", text)], &PreprocessOptions::default())
}

fn parse(text: &str) -> Unit {
    dxil_hlsl_syntax::parse(&DatabaseImpl::new(), Arc::new(preprocess(text)))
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
            let place = |span| ItemSpan { item: ItemId(index), span };
            diagnostics
                .extend(found.into_iter().filter_map(|it| unit.resolve(it.map_place(place))));
            blocks.push(block);
        }
    }
    (blocks, diagnostics)
}

fn render(diagnostics: &[Diagnostic<Location>]) -> String {
    let line = |diagnostic: &Diagnostic<Location>| {
        let at = diagnostic.place.as_ref().unwrap();
        format!(
            "{}:{}:{}: {:?}: {}\n",
            at.path, at.line, at.column, diagnostic.severity, diagnostic.message
        )
    };
    diagnostics.iter().map(line).collect()
}
