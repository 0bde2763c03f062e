//! The buffers, the project, and the compile in which each buffer is seen.

use std::cell::OnceCell;
use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};
use dxil_db::Diagnostic;
use dxil_db::internal::SharedDatabase;
use rustc_hash::FxHashMap;

use crate::analysis::{Analysis, Reading};
use crate::buffers::{Buffers, FileId};
use crate::position::Encoding;
use crate::project::{Permutation, Project, covering};

#[derive(Default)]
pub struct Workspace {
    pub database: SharedDatabase,
    pub buffers: Buffers,
    pub project: Project,
    pub encoding: Encoding,
    /// The main file and the label of the permutation that the user chose for a buffer.
    chosen: FxHashMap<FileId, (Utf8PathBuf, String)>,
    /// For a header, the main file and the index of the first permutation that includes it.
    includers: FxHashMap<FileId, Option<(Utf8PathBuf, usize)>>,
    views: FxHashMap<FileId, Rc<View>>,
}

/// A buffer within one compile. It holds until a file of that compile changes.
pub struct View {
    pub exact: Rc<Analysis>,
    mended: OnceCell<Rc<Analysis>>,
    /// All those that either has read.
    files: std::cell::RefCell<Vec<FileId>>,
}

impl Workspace {
    /// The buffer has new text. Returns the buffers whose answers may have changed.
    pub fn edited(&mut self, file: &FileId, changes_directives: bool) -> Vec<FileId> {
        if changes_directives {
            return self.reset();
        }
        self.views.retain(|own, view| own != file && !view.files.borrow().contains(file));
        self.buffers.open.keys().filter(|it| !self.views.contains_key(it)).cloned().collect()
    }

    /// Anything may have changed. Returns all the buffers.
    pub fn reset(&mut self) -> Vec<FileId> {
        self.includers.clear();
        self.views.clear();
        self.buffers.open.keys().cloned().collect()
    }

    /// It holds for `file`, and for the main file with the headers that follow that.
    pub fn choose(&mut self, file: FileId, main: Utf8PathBuf, label: String) {
        self.chosen.insert(self.buffers.id(main.as_str()), (main.clone(), label.clone()));
        self.chosen.insert(file, (main, label));
    }

    /// For a file that is open.
    pub fn view(&mut self, file: &FileId) -> Result<Rc<View>, Box<Diagnostic>> {
        if let Some(known) = self.views.get(file) {
            return Ok(known.clone());
        }
        let permutation = self.permutation_for(file);
        let exact = Analysis::new(&self.database, &self.buffers, &permutation, Reading::Exact)?;
        let files = files_of(&exact).collect::<Vec<_>>().into();
        let view = Rc::new(View { exact: Rc::new(exact), mended: OnceCell::new(), files });
        self.views.insert(file.clone(), view.clone());
        Ok(view)
    }

    /// For navigation: one that has as much of the buffer as can be read.
    pub fn analysis(&mut self, file: &FileId) -> Option<Rc<Analysis>> {
        let view = self.view(file).ok()?;
        let mend = || match view.exact.unit.has_errors() {
            true => self.mended(&self.buffers, &view.exact.permutation).map(Rc::new),
            false => None,
        };
        let mended = view.mended.get_or_init(|| {
            let mended = mend().inspect(|it| view.files.borrow_mut().extend(files_of(it)));
            mended.unwrap_or_else(|| view.exact.clone())
        });
        Some(mended.clone())
    }

    pub fn mended(&self, buffers: &Buffers, permutation: &Permutation) -> Option<Analysis> {
        Analysis::new(&self.database, buffers, permutation, Reading::Mended).ok()
    }

    /// The user's choice, or else the first of the file's own, or else the first that includes it.
    pub fn permutation_for(&mut self, file: &FileId) -> Permutation {
        if let Some(known) = self.views.get(file) {
            return known.exact.permutation.clone();
        }
        let path = self.buffers.open[file].path.clone();
        let own =
            || self.project.permutations(&path, &self.buffers, &self.database).into_iter().next();
        if let Some(permutation) = self.choice(file).or_else(own) {
            return permutation;
        }
        if !self.includers.contains_key(file) {
            self.includers.insert(file.clone(), self.find_includer(file, &path));
        }
        let includer = self.includers[file].as_ref();
        let found = includer
            .and_then(|(main, index)| self.as_main(main, &self.buffers).into_iter().nth(*index));
        found.unwrap_or_else(|| self.project.alone(&path, &self.buffers))
    }

    /// The ways to compile a file that is taken for a shader. There is at least one.
    pub fn as_main(&self, path: &Utf8Path, buffers: &Buffers) -> Vec<Permutation> {
        let all = self.project.permutations(path, buffers, &self.database);
        if all.is_empty() { vec![self.project.alone(path, buffers)] } else { all }
    }

    fn choice(&self, file: &FileId) -> Option<Permutation> {
        let (main, label) = self.chosen.get(file)?;
        self.as_main(main, &self.buffers).into_iter().find(|it| it.label() == *label)
    }

    fn find_includer(&self, file: &FileId, path: &Utf8Path) -> Option<(Utf8PathBuf, usize)> {
        // A file without an entry may be a header itself, and then lacks what comes before it.
        let mut last_resort = None;
        for main in self.project.includers(path, &self.buffers) {
            let has_file = |it: &Permutation| {
                self.mended(&self.buffers, it).is_some_and(|it| it.file(file).is_some())
            };
            let all = self.project.permutations(&main, &self.buffers, &self.database);
            let chosen = self.choice(&self.buffers.id(main.as_str()));
            let chosen = all.iter().position(|it| Some(it) == chosen.as_ref());
            if let Some(index) =
                chosen.into_iter().chain(covering(&all)).find(|&it| has_file(&all[it]))
            {
                return Some((main, index));
            } else if all.is_empty()
                && last_resort.is_none()
                && has_file(&self.project.alone(&main, &self.buffers))
            {
                last_resort = Some((main, 0));
            }
        }
        last_resort
    }
}

fn files_of(analysis: &Analysis) -> impl Iterator<Item = FileId> {
    analysis.unit.source.opened.iter().map(|it| analysis.id(&it.path))
}

/// The lines that start with `#`. While they stay the same, so do the files that a shader includes.
pub fn directives(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'#', bytes).filter_map(|at| {
        let before = text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
        let line = || memchr::memchr2(b'\n', b'\r', &bytes[at..]).unwrap_or(text.len() - at);
        (before.is_empty() || before.ends_with(['\n', '\r'])).then(|| &text[at..at + line()])
    })
}
