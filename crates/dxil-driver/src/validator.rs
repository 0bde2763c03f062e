//! Stands in for DXC's validator, for a host that validates what it has compiled.
//!
//! Our checks of a program run as it is lowered. So a signed container is taken on its digest, and
//! an unsigned one is signed only if its program is one that this process has signed before.

use std::sync::Mutex;

use dxil_cache::Key;
use dxil_container::PartName;
use dxil_container::read::{Container, DigestState};
use dxil_reflect::validate::{self, REMOVABLE_PARTS};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Validator {
    /// The [`keys`] of the containers that have passed every check.
    checked: Mutex<FxHashSet<Key>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    /// With the digest that signs it.
    Valid([u8; 16]),
    /// Its root signature is right, which was all that was asked. It stays unsigned.
    RootSignatureValid,
    Invalid(String),
    /// Nothing is known to be wrong, and not all could be checked.
    Unknown(&'static str),
}

const FOREIGN_PROGRAM: &str = "the container is not signed, and its program was not compiled \
    by this process: dxil-incr checks a program as it compiles it, and cannot judge another's";
const ODD_ROOT_SIGNATURE: &str = "the container is not signed, and its root signature is laid \
    out in a way that dxil-incr cannot judge";

impl Validator {
    /// Notes a container that the compiler has just made.
    pub fn note(&self, container: &[u8]) {
        let Ok(container) = Container::parse(container) else { return };
        if container.digest() != [0; 16] {
            let keys = keys(&container);
            self.checked.lock().unwrap().extend(keys);
        }
    }

    pub fn judge(&self, bytes: &[u8], only_root_signature: bool) -> Judgement {
        let checked = Container::parse(bytes).map_err(Into::into).and_then(|container| {
            match only_root_signature {
                true => validate::check_framing(&container)
                    .and_then(|()| validate::check_root_signature(&container)),
                false => validate::check_whole(&container),
            }
            .map(|()| container)
        });
        let container = match checked {
            Ok(container) => container,
            Err(error) => return Judgement::Invalid(error.to_string()),
        };
        let is_known = |key: &Key| self.checked.lock().unwrap().contains(key);
        let is_root_signature = matches!(container.parts(), [(PartName::ROOT_SIGNATURE, _)]);
        let doubt = if container.digest_state() == DigestState::Valid {
            None
        } else if !is_root_signature && !keys(&container).iter().all(is_known) {
            Some(FOREIGN_PROGRAM)
        } else {
            (!validate::has_plain_root_signature(&container)).then_some(ODD_ROOT_SIGNATURE)
        };
        match doubt {
            None => Judgement::Valid(container.right_digest()),
            Some(_) if only_root_signature => Judgement::RootSignatureValid,
            Some(doubt) => Judgement::Unknown(doubt),
        }
    }
}

/// One for the parts that cannot be removed, and one for those with the debug program.
fn keys(container: &Container<'_>) -> Vec<Key> {
    let mut key = Key::builder("checked parts");
    for (name, data) in container.parts().iter().filter(|it| !REMOVABLE_PARTS.contains(&it.0)) {
        key.add(name.0).add(data);
    }
    let program = key.finish();
    let with_debug = |data| Key::builder("debug program").add(program).add(data).finish();
    [program].into_iter().chain(container.part(PartName::DEBUG_PROGRAM).map(with_debug)).collect()
}
