//! Letting the user choose the compile that a buffer is seen in. Code actions need no plug-in.

use serde_json::{Value, json};

use crate::buffers::FileId;
use crate::project::{Permutation, covering};
use crate::workspace::Workspace;

/// It takes the buffer's URI, the main file's path and the permutation's label.
pub const CHOOSE: &str = "dxil-incr.choosePermutation";

pub const ACTION_KIND: &str = "source";

const MAX_OFFERED: usize = 100;

/// The other permutations of the main file, and for a header, the other shaders that may include it.
pub fn actions(workspace: &mut Workspace, file: &FileId) -> Value {
    let (current, buffers) = (workspace.permutation_for(file), &workspace.buffers);
    let main = &current.shader.input;
    let mut all = workspace.as_main(main, buffers);
    if covering(&all).len() < all.len() {
        // From among very many, each is a few choices away.
        let own = Vec::from_iter(current.choices());
        all.sort_by_cached_key(|it| it.choices().filter(|it| !own.contains(it)).count());
    }
    all.truncate(MAX_OFFERED);
    if buffers.id(main.as_str()) != *file {
        let others = workspace.project.includers(&buffers.open[file].path, buffers).into_iter();
        let has_file = |it: &Permutation| {
            workspace.mended(buffers, it).is_some_and(|it| it.file(file).is_some())
        };
        let others = others.filter(|it| it != main).take(MAX_OFFERED);
        all.extend(
            others.filter_map(|it| {
                workspace.as_main(&it, buffers).into_iter().next().filter(has_file)
            }),
        );
    }
    let action = |it: &Permutation| {
        let title = format!("Check as {}", it.label());
        let arguments = json!([buffers.open[file].uri, it.shader.input, it.label()]);
        let command = json!({ "title": title, "command": CHOOSE, "arguments": arguments });
        json!({ "title": title, "kind": ACTION_KIND, "command": command })
    };
    all.iter().filter(|it| it.label() != current.label()).map(action).collect()
}
