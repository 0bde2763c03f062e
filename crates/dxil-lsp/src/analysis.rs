//! One permutation of one shader, preprocessed and parsed.

use std::sync::Arc;

use dxil_db::internal::{Answer, Question, Roots, SharedDatabase};
use dxil_db::{Code, Diagnostic, Source};
use dxil_driver::ParsedFlags;
use dxil_hlsl::Session;
use dxil_hlsl_syntax::ide::{FileView, Site};
use dxil_hlsl_syntax::{ItemId, ItemSpan, Preprocessed, Span, Unit};

use crate::buffers::{Buffers, FileId, disk};
use crate::project::Permutation;

/// Each costs another run of the preprocessor.
const MAX_MISSING_FILES: usize = 16;

pub struct Analysis {
    pub permutation: Permutation,
    pub buffers: Buffers,
    pub unit: Arc<Unit>,
    pub session: Session,
    flags: ParsedFlags,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// As a compile reads it.
    Exact,
    /// For navigation: errors don't end it, and a header that is missing counts as empty.
    Mended,
}

impl Analysis {
    /// Fails if the flags are wrong, or the main file is gone.
    pub fn new(
        database: &SharedDatabase,
        buffers: &Buffers,
        permutation: &Permutation,
        reading: Reading,
    ) -> Result<Analysis, Box<Diagnostic>> {
        let (flags, path) = (permutation.flags()?, &permutation.shader.input);
        let text =
            buffers.text(path).ok_or_else(|| Code::FILE.error(format!("cannot read {path}")))?;
        let (files, source) = (disk(), Source::hlsl(path.as_str(), &text));
        let mut overlay = buffers.overlay(&files, permutation);
        let roots = Roots { input: path.as_str(), include_dirs: &flags.options.hlsl.include_dirs };
        let (preprocessed, options, mut session) = loop {
            let (preprocessed, options, session) =
                database.preprocess(&source, &flags.options, &mut overlay)?;
            match missing_file(&preprocessed, roots) {
                _ if reading == Reading::Exact => break (preprocessed, options, session),
                Some(path) if overlay.assumed.len() < MAX_MISSING_FILES => {
                    overlay.assumed.push(path)
                }
                _ => break (preprocessed.mended(), options, session),
            }
        };
        let unit = Arc::new(dxil_hlsl_syntax::parse(&session, Arc::new(preprocessed)));
        session.add_weight(unit.weight);
        session.open(unit.clone(), &options);
        Ok(Analysis {
            permutation: permutation.clone(),
            buffers: buffers.clone(),
            unit,
            session,
            flags,
        })
    }

    /// `path` is as the unit spells it.
    pub fn id(&self, path: &str) -> FileId {
        self.buffers.id(&self.permutation.real_path(path))
    }

    /// The same site, with a path that leads to its file.
    pub fn real(&self, site: Site) -> Site {
        Site { path: self.permutation.real_path(&site.path).into(), ..site }
    }

    pub fn file(&self, id: &FileId) -> Option<FileView<'_>> {
        self.unit.source.file(|path| self.id(path) == *id)
    }

    /// Where a token is spelled, or else the macro that makes it.
    pub fn site(&self, token: u32) -> Site {
        let source = &self.unit.source;
        self.real(source.spelling(token).unwrap_or_else(|| source.site(token, token)))
    }

    /// Those that start in `file`.
    pub fn items_in(&self, file: &FileView) -> Vec<ItemId> {
        let start = |item| self.unit.token_at(ItemSpan { item, span: Span::default() });
        (0..self.unit.items.len() as u32).map(ItemId).filter(|&it| file.has(start(it))).collect()
    }

    /// What the front end says about the program and about `items`.
    pub fn check(&self, items: &[ItemId]) -> Vec<Diagnostic> {
        self.session
            .check(items)
            .into_iter()
            .filter_map(|it| self.flags.warnings.apply(it))
            .collect()
    }
}

/// The last path that was tried for the `#include` that stopped the preprocessor.
fn missing_file(preprocessed: &Preprocessed, roots: Roots) -> Option<String> {
    preprocessed.diagnostics.last().filter(|it| it.code == Code::FILE)?;
    let (lookup, answer) =
        preprocessed.lookups.iter().rfind(|it| it.0.question == Question::Text)?;
    (!matches!(answer, Answer::Text(_))).then(|| roots.spell(&lookup.path))
}
