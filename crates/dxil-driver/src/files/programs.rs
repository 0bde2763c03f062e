//! Other programs that a compile runs. They are inputs like any other file.

use std::cmp::Reverse;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_EXTENSION, EXE_SUFFIX};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use super::{Aspect, Dependency, Files, NameAnswer};

/// A program as the user or the compiler names it.
pub struct Program<'a> {
    pub name: &'a Utf8Path,
    /// Absolute, unless it wasn't found.
    pub path: Utf8PathBuf,
    pub exists: bool,
    files: &'a Files,
}

impl Files {
    /// A name without a folder is sought on `PATH`.
    pub fn program<'a>(&'a self, name: &'a Utf8Path) -> Program<'a> {
        let found = self.name(&Aspect::Program, name).ok().flatten();
        let exists = found.is_some();
        Program {
            name,
            path: found.map_or_else(|| name.to_owned(), Into::into),
            exists,
            files: self,
        }
    }

    pub(super) fn find_program(&self, name: &Utf8Path) -> Option<String> {
        let file_at = |path: PathBuf| {
            let with_suffix = path.with_added_extension(EXE_EXTENSION);
            [with_suffix, path].into_iter().find(|path| is_program(path))
        };
        let found = if name.as_str().contains(path::is_separator) {
            file_at(name.into())?
        } else {
            let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
            let exact = folders.iter().find_map(|folder| file_at(folder.join(name)));
            exact.or_else(|| newest(&folders, name.as_str()))?
        };
        path::absolute(found).ok()?.into_os_string().into_string().ok()
    }

    pub(super) fn version(&self, program: &Utf8Path) -> NameAnswer {
        let output = self.command(program).arg("--version").output();
        Ok(Some(String::from_utf8_lossy(&output.map_err(|it| it.to_string())?.stdout).into_owned()))
    }

    fn command(&self, program: &Utf8Path) -> Command {
        let mut command = Command::new(program);
        // The program may be a copy of this one, which would hand the shader on for ever.
        command.env_remove("DXIL_INCR_FALLBACK_DXC");
        command.current_dir(self.base.join(".")).stdin(Stdio::null());
        command
    }
}

impl Program<'_> {
    /// It runs where the build's relative paths start.
    pub fn command(&self) -> Command {
        self.files.command(&self.path)
    }

    /// What changes when another program takes this one's place, or its `libraries` do. If the
    /// first of those isn't beside it, as for a script, only its version can tell.
    pub fn dependencies(&self, libraries: &[&str]) -> Vec<Dependency> {
        let on = |aspect, path: &Utf8Path| self.files.dependency(aspect, path.to_owned());
        let mut dependencies = vec![on(Aspect::Program, self.name)];
        let Ok(real) = self.path.canonicalize_utf8() else { return dependencies };
        dependencies.push(on(Aspect::Tool, &self.path));
        for (index, library) in libraries.iter().enumerate() {
            let places = ["", "../lib/"].map(|it| format!("{it}{DLL_PREFIX}{library}{DLL_SUFFIX}"));
            let places = places.map(|place| on(Aspect::Tool, &real.with_file_name(place)));
            if index == 0 && places.iter().all(|place| place.content.is_none()) {
                dependencies.push(on(Aspect::Version, &self.path));
            }
            dependencies.extend(places);
        }
        dependencies
    }
}

/// What another program has written at `path`, or in it if that is a folder for one file.
pub fn read_product(path: &Path) -> io::Result<Vec<u8>> {
    match fs::read_dir(path) {
        Ok(mut entries) => fs::read(entries.next().ok_or(io::ErrorKind::NotFound)??.path()),
        Err(_) => fs::read(path),
    }
}

/// `name-N` with the highest `N`, as Debian names LLVM's programs.
fn newest(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    let version = |path: &Path| -> Option<u32> {
        let stem = path.file_name()?.to_str()?.strip_suffix(EXE_SUFFIX)?;
        stem.strip_prefix(name)?.strip_prefix('-')?.parse().ok()
    };
    let files = folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let versions = files.filter_map(|path| Some((Reverse(version(&path)?), path)));
    versions.min_by_key(|(version, _)| *version).map(|(_, path)| path)
}

fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    let may_run = |file: &fs::Metadata| std::os::unix::fs::MetadataExt::mode(file) & 0o111 != 0;
    #[cfg(not(unix))]
    let may_run = |_: &fs::Metadata| true;
    fs::metadata(path).is_ok_and(|file| file.is_file() && may_run(&file))
}
