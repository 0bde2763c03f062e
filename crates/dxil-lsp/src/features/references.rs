//! References and renaming, over all the shaders and permutations that see a name.
//!
//! Each compile links the words that are spelled as the name to the declarations that they mean.
//! All the words that are connected to the cursor's are one thing: so a use in a macro, in a template
//! or after an `#if` ties together the several declarations that it may mean.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use dxil_hlsl_syntax::Name;
use dxil_hlsl_syntax::ide::{Site, is_identifier};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};

use super::{Cursor, name_and_line};
use crate::analysis::Analysis;
use crate::buffers::FileId;
use crate::project::{Permutation, covering};
use crate::server::Refusal;
use crate::workspace::Workspace;

/// Tells whether the request should be given up.
pub type Interrupt<'a> = &'a dyn Fn() -> Result<(), Refusal>;

/// A file, and an offset in it.
type Key = (FileId, usize);

#[derive(Default)]
struct Graph {
    sites: BTreeMap<Key, Site>,
    links: FxHashMap<Key, FxHashSet<Key>>,
    declarations: FxHashSet<Key>,
    /// What cannot be renamed, and why.
    fixed: BTreeMap<Key, &'static str>,
    /// Every word of this spelling in the files that were read, whether it means something or not.
    words: BTreeMap<Key, Site>,
}

pub fn highlights(workspace: &mut Workspace, cursor: &Cursor) -> Option<Value> {
    let (name, key) = word_at(workspace, cursor)?;
    let mut graph = Graph::default();
    graph.add(&*workspace.analysis(&cursor.file)?, name);
    let lines = workspace.encoding.lines(&workspace.buffers.open[&cursor.file].text);
    let own = graph.connected(&key).into_iter().filter(|it| it.0 == cursor.file);
    Some(own.map(|it| json!({ "range": lines.extent(graph.sites[&it].range.clone()) })).collect())
}

pub fn references(
    workspace: &mut Workspace,
    cursor: &Cursor,
    with_declarations: bool,
    interrupt: Interrupt,
) -> Result<Value, Refusal> {
    let Some((name, key)) = word_at(workspace, cursor) else { return Ok(Value::Null) };
    let own = workspace.permutation_for(&cursor.file);
    let (graph, _) = search(workspace, own, name, &key, interrupt)?;
    let mut found = graph.connected(&key);
    found.retain(|it| with_declarations || !graph.declarations.contains(it));
    let by_file = extents(workspace, &graph, &found).into_iter();
    let locations = by_file
        .flat_map(|(uri, all)| all.into_iter().map(move |it| json!({ "uri": uri, "range": it })));
    Ok(locations.collect())
}

pub fn prepare_rename(workspace: &mut Workspace, cursor: &Cursor) -> Result<Value, Refusal> {
    let (name, key) = word_at(workspace, cursor).ok_or_else(nothing_here)?;
    let mut graph = Graph::default();
    let analysis = workspace.analysis(&cursor.file).ok_or_else(nothing_here)?;
    graph.add(&analysis, name);
    if !analysis
        .file(&cursor.file)
        .is_some_and(|it| it.skipped().iter().any(|arm| arm.contains(&key.1)))
    {
        graph.renamed(&key, name)?;
    }
    let lines = workspace.encoding.lines(&workspace.buffers.open[&cursor.file].text);
    Ok(json!(lines.extent(key.1..key.1 + name.as_str().len())))
}

/// Also returns a warning about words that may need the new name too.
pub fn rename(
    workspace: &mut Workspace,
    cursor: &Cursor,
    new: &str,
    interrupt: Interrupt,
) -> Result<(Value, Option<String>), Refusal> {
    let (name, key) = word_at(workspace, cursor).ok_or_else(nothing_here)?;
    if !is_identifier(new) {
        return Err(Refusal::failed(format!("`{new}` cannot be a name in HLSL")));
    }
    let own = workspace.permutation_for(&cursor.file);
    let (graph, compiles) = search(workspace, own, name, &key, interrupt)?;
    let found = graph.renamed(&key, name)?;
    verify(workspace, &graph, &found, &compiles, (name, Name::new(new)), interrupt)?;

    let edit = |range| json!({ "range": range, "newText": new });
    let by_file = extents(workspace, &graph, &found).into_iter();
    let changes =
        Map::from_iter(by_file.map(|(uri, all)| (uri, all.into_iter().map(edit).collect())));
    let unread = graph.words.iter().filter(|(key, _)| !graph.sites.contains_key(key));
    let places = Vec::from_iter(unread.take(10).map(|(_, site)| name_and_line(site)));
    let warning = format!("`{name}` is left where its meaning is unknown: {}", places.join(", "));
    Ok((json!({ "changes": changes }), (!places.is_empty()).then_some(warning)))
}

fn nothing_here() -> Refusal {
    Refusal::failed("there is nothing to rename here")
}

fn word_at(workspace: &mut Workspace, cursor: &Cursor) -> Option<(Name, Key)> {
    let word = workspace.analysis(&cursor.file)?.file(&cursor.file)?.file.word_at(cursor.offset)?;
    Some((word.name, (cursor.file.clone(), word.offset)))
}

/// Adds the shaders that may read a file with a connected word, until there are no more. Also returns
/// their compiles.
fn search(
    workspace: &Workspace,
    own: Permutation,
    name: Name,
    key: &Key,
    interrupt: Interrupt,
) -> Result<(Graph, Vec<Permutation>), Refusal> {
    let buffers = &workspace.buffers;
    let (mut graph, mut compiles) = (Graph::default(), Vec::new());
    let (mut files, mut mains, mut queue) =
        (FxHashSet::default(), FxHashSet::default(), vec![own.clone()]);
    while !queue.is_empty() {
        for permutation in std::mem::take(&mut queue) {
            interrupt()?;
            workspace.mended(buffers, &permutation).inspect(|it| graph.add(it, name));
            compiles.push(permutation);
        }
        // The cursor may be in an arm that only another permutation takes.
        let found =
            graph.connected(key).into_iter().map(|it| Utf8PathBuf::from(&*graph.sites[&it].path));
        let paths = Vec::from_iter(found.chain([buffers.open[&key.0].path.clone()]));
        for path in paths.into_iter().filter(|it| files.insert(buffers.id(it.as_str()))) {
            let includers = workspace.project.includers(&path, buffers);
            for main in includers
                .into_iter()
                .chain([path])
                .filter(|it| mains.insert(buffers.id(it.as_str())))
            {
                interrupt()?;
                // A header alone would see other things than its shaders do.
                let all = workspace.project.permutations(&main, buffers, &workspace.database);
                queue.extend(
                    covering(&all).into_iter().map(|it| all[it].clone()).filter(|it| *it != own),
                );
            }
        }
    }
    Ok((graph, compiles))
}

/// Tries the edit: the same words must be connected after it, and no compile may have more errors.
fn verify(
    workspace: &Workspace,
    graph: &Graph,
    found: &BTreeSet<Key>,
    compiles: &[Permutation],
    (old, new): (Name, Name),
    interrupt: Interrupt,
) -> Result<(), Refusal> {
    let (mut buffers, mut moved) = (workspace.buffers.clone(), BTreeSet::new());
    for keys in Vec::from_iter(found).chunk_by(|a, b| a.0 == b.0) {
        let Site { path, file, .. } = &graph.sites[keys[0]];
        let (mut text, mut copied) = (String::new(), 0);
        for (id, offset) in keys {
            text += &file.text()[copied..*offset];
            moved.insert((id.clone(), text.len()));
            text += new.as_str();
            copied = graph.sites[&(id.clone(), *offset)].range.end;
        }
        buffers = buffers.with_text(path, text + &file.text()[copied..]);
    }
    let mut after = Graph::default();
    for permutation in compiles {
        interrupt()?;
        let [before, renamed] =
            [&workspace.buffers, &buffers].map(|it| workspace.mended(it, permutation));
        let (Some(before), Some(renamed)) = (before, renamed) else { continue };
        after.add(&renamed, new);
        let errors =
            |it: &Analysis| Vec::from_iter(it.check(&[]).into_iter().filter(|it| it.is_error()));
        let (known, errors) = (errors(&before), errors(&renamed));
        let is_new =
            |it: &&dxil_db::Diagnostic| known.iter().all(|known| known.message != it.message);
        // An entry whose name was only guessed is guessed again.
        let is_guessed_entry =
            !workspace.project.is_configured(&before.id(permutation.shader.input.as_str()))
                && permutation.choices().any(|it| it[0] == "-E" && it[1] == old.as_str());
        if let Some(error) =
            errors.iter().find(is_new).filter(|_| errors.len() > known.len() && !is_guessed_entry)
        {
            return Err(Refusal::failed(format!(
                "{} would no longer compile: {}",
                permutation.label(),
                error.message
            )));
        }
    }
    match moved.first().is_some_and(|it| after.connected(it) == moved) {
        true => Ok(()),
        false => {
            Err(Refusal::failed(format!("`{new}` already means something where `{old}` is used")))
        }
    }
}

fn extents(
    workspace: &Workspace,
    graph: &Graph,
    found: &BTreeSet<Key>,
) -> Vec<(String, Vec<crate::position::Extent>)> {
    let in_file = |keys: &[&Key]| {
        let Site { path, file, .. } = &graph.sites[keys[0]];
        let lines = workspace.encoding.lines(file.text());
        (
            workspace.buffers.uri(path),
            keys.iter().map(|it| lines.extent(graph.sites[*it].range.clone())).collect(),
        )
    };
    Vec::from_iter(found).chunk_by(|a, b| a.0 == b.0).map(in_file).collect()
}

impl Graph {
    fn add(&mut self, analysis: &Analysis, name: Name) {
        let source = &analysis.unit.source;
        let key = |site: &Site| (analysis.buffers.id(&site.path), site.range.start);
        let (mut builtin, mut parsed) = (None, FxHashSet::default());
        for mention in analysis.session.mentions(name) {
            let [own, declared] = [Some(mention.token), mention.symbol.declaration].map(|token| {
                let site = analysis.site(token?);
                if source.spelling(token?).is_none() {
                    self.fixed.insert(key(&site), "a macro puts it together");
                }
                Some(self.insert(key(&site), site))
            });
            let own = own.expect("a mention has a token");
            if declared.is_none() {
                self.fixed.insert(own.clone(), "it is built in");
            }
            self.declarations.extend(declared.clone());
            self.declarations.extend(mention.symbol.definition.map(|it| key(&analysis.site(it))));
            self.link(
                &own,
                &declared.unwrap_or_else(|| builtin.get_or_insert(own.clone()).clone()),
            );
        }
        let tokens = (0..).zip(source.tokens()).filter(|(_, it)| it.text == name);
        parsed.extend(tokens.map(|(token, _)| key(&analysis.site(token))));

        let definitions = Vec::from_iter(source.macros().into_iter().filter(|it| it.name == name));
        let mut first_use = None;
        for include in &source.opened {
            let site = |range| {
                analysis.real(Site {
                    path: include.path.clone(),
                    file: include.file.clone(),
                    range,
                })
            };
            for word in include.file.words(name) {
                let own = key(&site(word.range()));
                let directive = include.file.directive_of(word).map(|it| it.name.as_str());
                if matches!(directive, Some("include" | "pragma" | "error" | "warning")) {
                    continue;
                }
                self.words.insert(own.clone(), site(word.range()));
                if let Some(uses) = include.file.macro_parameter(word) {
                    let first = self.insert(key(&site(uses[0].range())), site(uses[0].range()));
                    self.insert(own.clone(), site(word.range()));
                    self.link(&own, &first);
                    self.declarations.insert(first);
                } else if !definitions.is_empty() && !parsed.contains(&own) {
                    // A macro has no scope, so this holds in the arms that aren't taken too.
                    self.insert(own.clone(), site(word.range()));
                    self.link(&own, first_use.get_or_insert(own.clone()));
                }
            }
        }
        for definition in definitions {
            match (definition.is_given, &first_use) {
                (false, _) => _ = self.declarations.insert(key(&analysis.real(definition.site()))),
                (true, Some(first)) => {
                    _ = self.fixed.insert(first.clone(), "the compiler or a flag defines it")
                }
                (true, None) => {}
            }
        }
    }

    fn insert(&mut self, key: Key, site: Site) -> Key {
        self.sites.entry(key.clone()).or_insert(site);
        key
    }

    fn link(&mut self, a: &Key, b: &Key) {
        for (from, to) in [(a, b), (b, a)] {
            self.links.entry(from.clone()).or_default().insert(to.clone());
        }
    }

    /// Empty if the word means nothing.
    fn connected(&self, start: &Key) -> BTreeSet<Key> {
        let (mut found, mut queue) = (BTreeSet::new(), vec![start]);
        while let Some(key) = queue.pop() {
            queue.extend(
                self.links.get(key).into_iter().flatten().filter(|&it| found.insert(it.clone())),
            );
        }
        found
    }

    /// The words to change with the one at `start`.
    fn renamed(&self, start: &Key, name: Name) -> Result<BTreeSet<Key>, Refusal> {
        let found = self.connected(start);
        match self.fixed.iter().find(|(key, _)| found.contains(key)) {
            Some((key, why)) => Err(Refusal::failed(format!(
                "`{name}` cannot be renamed: {why}, at {}",
                name_and_line(&self.sites[key])
            ))),
            None if found.is_empty() => Err(nothing_here()),
            None => Ok(found),
        }
    }
}
