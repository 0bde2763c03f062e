//! Compiles once for all the permutations of a build that preprocess to the same tokens.

use dxil_cache::{Cache, Config, Key};
use dxil_db::internal::ModuleKey;

use super::Products;
use crate::Shader;

/// It keeps the results in memory, and drops those unused for longest.
pub struct SharedCompiles(Cache);

impl Default for SharedCompiles {
    fn default() -> SharedCompiles {
        SharedCompiles(Cache::open(Config::default()))
    }
}

impl SharedCompiles {
    /// What a shader with these tokens and flags has made, or else `None` after calling `compile`, which returns
    /// what may be shared, encoded.
    pub(super) fn share(
        &self,
        shader: &Shader,
        tokens: ModuleKey,
        compile: impl FnOnce() -> Option<Vec<u8>>,
    ) -> Option<Products> {
        let key = key(shader, tokens);
        self.0.exclusively(key, || match self.0.get(key) {
            Some(shared) => Some(postcard::from_bytes(&shared).expect("this process wrote it")),
            None => {
                self.0.store(key, &[], &compile()?, &[]);
                None
            }
        })
    }
}

/// The tokens stand for the defines, the include folders and the files.
fn key(shader: &Shader, tokens: ModuleKey) -> Key {
    let mut key = Key::builder("tokens");
    key.add(tokens).add(crate::to_bytes(&shader.forms));
    let mut flags = shader.flags.iter();
    while let Some(flag) = flags.next() {
        if flag == "-D" { _ = flags.next() } else { _ = key.add(flag) }
    }
    key.finish()
}
