//! The diagnostics of a whole build, with what is common to many shaders said once.

use dxil_db::internal::Style;
use dxil_db::{Diagnostic, Location, Note};
use rustc_hash::FxHashMap;

use super::manifest::ShaderMessages;
use crate::console::{abridged, count};

struct Group<'a> {
    first: &'a Diagnostic,
    shader: &'a ShaderMessages,
    others: Vec<String>,
}

/// `names_shaders` is for a build of several, where a place in HLSL doesn't tell the shader.
pub fn render(shaders: &[ShaderMessages], names_shaders: bool, style: Style) -> Vec<String> {
    let mut groups: Vec<Group> = Vec::new();
    let mut known = FxHashMap::default();
    for shader in shaders {
        // A shader's second use of the same words joins the other shaders' second use.
        let mut uses = FxHashMap::<_, usize>::default();
        for diagnostic in &shader.diagnostics {
            let location = diagnostic.place.as_ref();
            let shared =
                location.filter(|_| shader.is_hlsl).map(|it| (&it.path, it.line, it.column));
            let words = (diagnostic.severity, &diagnostic.message, shared);
            let ordinal = *uses.entry(words).and_modify(|uses| *uses += 1).or_default();
            let index = *known.entry((words, ordinal)).or_insert(groups.len());
            match groups.get_mut(index) {
                None => groups.push(Group { first: diagnostic, shader, others: Vec::new() }),
                Some(group) => group.others.push(match location.filter(|_| !shader.is_hlsl) {
                    Some(Location { path, line, column, .. }) => format!("{path}:{line}:{column}"),
                    None => shader.label.to_owned(),
                }),
            }
        }
    }
    groups.iter().map(|group| group.render(names_shaders, style)).collect()
}

impl Group<'_> {
    fn render(&self, names_shaders: bool, style: Style) -> String {
        let mut diagnostic = self.first.clone();
        let mut note = |message| diagnostic.notes.push(Note { message, place: None });
        let label = &self.shader.label;
        if names_shaders
            && (self.shader.is_hlsl || self.first.place.is_none())
            && !self.first.message.contains(label)
        {
            note(format!("in {label}"));
        }
        if !self.others.is_empty() {
            note(format!(
                "also in {}: {}",
                count(self.others.len(), "other shader"),
                abridged(&self.others)
            ));
        }
        diagnostic.render(style)
    }
}
