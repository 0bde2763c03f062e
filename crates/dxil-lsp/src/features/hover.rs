//! A declaration, its comment, and what the compiler has worked out about it.

use dxil_hlsl_syntax::ide::Site;
use dxil_spec::Resource;
use serde_json::{Value, json};

use super::{Cursor, Meaning};
use crate::workspace::Workspace;

/// How many meanings of one word are shown, and how many bytes of a macro.
const MAX_SYMBOLS: usize = 4;
const MAX_CODE: usize = 2000;

pub struct Hover {
    paragraphs: Vec<String>,
    /// The resource whose register only the back end knows, and where that goes.
    unbound: Option<(String, usize)>,
    range: crate::position::Extent,
}

impl Hover {
    pub fn at(workspace: &mut Workspace, cursor: &Cursor) -> Option<Hover> {
        let analysis = workspace.analysis(&cursor.file)?;
        let file = analysis.file(&cursor.file)?;
        let word = file.file.word_at(cursor.offset)?;
        let (mut paragraphs, mut unbound) = (Vec::new(), None);
        match Meaning::of(&analysis, &file, word)? {
            Meaning::MacroParameter(_) => {
                paragraphs.push(format!("`{}` is a parameter of this macro", word.name))
            }
            Meaning::Macro(definition) => {
                let whole = definition.extent();
                paragraphs.push(code(&whole.file.text()[whole.range.clone()]));
                let expansion = file.expansion(word, definition.parameters().is_some());
                paragraphs.extend(expansion.map(|it| format!("Expands to\n{}", code(&it))));
                paragraphs.extend(match definition.is_given {
                    true => Some("Defined by the compiler or by `-D`".to_owned()),
                    false => comment(&whole),
                });
            }
            Meaning::Symbols(symbols) => {
                for symbol in symbols.into_iter().take(MAX_SYMBOLS) {
                    paragraphs.push(code(&symbol.label));
                    paragraphs.extend(symbol.facts);
                    unbound = unbound.or(symbol.unbound.map(|it| (it, paragraphs.len())));
                    paragraphs
                        .extend(symbol.declaration.and_then(|it| comment(&analysis.site(it))));
                }
            }
        }
        let range = workspace.encoding.lines(file.file.text()).extent(word.range());
        Some(Hover { paragraphs, unbound, range })
    }

    pub fn needs_back_end(&self) -> bool {
        self.unbound.is_some()
    }

    /// `resources` are those of the program, if there is one.
    pub fn finish(mut self, resources: Option<&[Resource]>) -> Value {
        if let Some((name, at)) = self.unbound {
            let register = match resources.map(|all| all.iter().find(|it| it.name == name)) {
                Some(Some(it)) => format!(
                    "`register({}{}, space{})`, chosen by the compiler",
                    it.ty.class.register_letter(),
                    it.binding.lower,
                    it.binding.space
                ),
                Some(None) => "It has no register in this program".to_owned(),
                None => "It gets a register when the shader compiles".to_owned(),
            };
            self.paragraphs.insert(at, register);
        }
        json!({ "contents": { "kind": "markdown", "value": self.paragraphs.join("\n\n") }, "range": self.range })
    }
}

fn code(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(MAX_CODE)];
    format!("```hlsl\n{shown}{}\n```", if shown.len() < text.len() { " ..." } else { "" })
}

/// The `//` lines above a declaration, or else the one at the end of its line. It stays plain text.
fn comment(site: &Site) -> Option<String> {
    let (before, after) = site.file.text().split_at(site.range.start);
    let above = before[..before.rfind('\n').unwrap_or(0)].lines().rev().map(str::trim);
    let above = above
        .skip_while(|it| it.starts_with('[') && it.ends_with(']') || it.starts_with("template"));
    let mut lines = Vec::from_iter(above.map_while(|it| it.strip_prefix("//")));
    if lines.is_empty() {
        lines.push(after.lines().next()?.split_once("//")?.1);
    }
    let lines = lines.iter().rev().map(|it| it.trim_start_matches('/').trim());
    let text = Vec::from_iter(lines.filter(|it| it.contains(char::is_alphanumeric))).join("\n");
    let escape = |it: char| "\\`*_[]<>#!".contains(it).then_some('\\').into_iter().chain([it]);
    Some(text.chars().flat_map(escape).collect()).filter(|it: &String| !it.is_empty())
}
