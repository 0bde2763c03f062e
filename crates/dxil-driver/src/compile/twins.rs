//! Compiles once for all the permutations of a build that preprocess to the same tokens.

use dashmap::DashMap;
use dxil_cache::{Cache, Config, Key};
use dxil_db::Reach;

use super::Products;
use crate::Shader;

pub struct Twins {
    products: Cache,
    reaches: DashMap<Key, Reach>,
}

impl Twins {
    pub fn new() -> Twins {
        Twins { products: Cache::open(Config::default()), reaches: DashMap::new() }
    }

    /// What a twin of `shader` has made, or else `None` after calling `compile`, which returns
    /// what may be shared.
    pub(super) fn share(
        &self,
        shader: &Shader,
        tokens: [u8; 32],
        compile: impl FnOnce() -> Option<(Vec<u8>, Reach)>,
    ) -> Option<(Products, Reach)> {
        let key = key(shader, tokens);
        self.products.exclusively(key, || {
            if let Some(hit) = self.products.lookup(key, &[], |_| None) {
                let products = postcard::from_bytes(&hit.result).expect("this process wrote them");
                return Some((products, self.reaches.get(&key).expect("stored together").clone()));
            }
            let (products, reach) = compile()?;
            self.reaches.insert(key, reach);
            self.products.store(key, &[], &products, &[]);
            None
        })
    }
}

/// The tokens stand for the defines, the include folders and the files.
fn key(shader: &Shader, tokens: [u8; 32]) -> Key {
    let mut key = Key::builder("twins");
    key.add(tokens).add(crate::to_bytes(&shader.forms));
    let mut flags = shader.flags.iter();
    while let Some(flag) = flags.next() {
        if flag == "-D" { _ = flags.next() } else { _ = key.add(flag) }
    }
    key.finish()
}
