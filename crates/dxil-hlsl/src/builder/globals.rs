//! The globals that a function names.

use std::sync::{Arc, OnceLock};

use dxil_ir::{self as ir, Linkage, Value};
use rustc_hash::FxHashMap;

use super::{Builder, Memory, Storage};
use crate::types::Type;

#[derive(Default)]
pub(crate) struct Globals {
    /// In the order of their first use.
    pub list: Vec<Arc<ir::Global>>,
    addresses: FxHashMap<ir::Name, ir::Constant>,
}

impl Builder<'_> {
    fn address_of(&mut self, name: &str, make: impl FnOnce(&mut Self) -> Arc<ir::Global>) -> Value {
        let address = self.globals.addresses.get(name).cloned().unwrap_or_else(|| {
            let global = make(self);
            let address = global.address();
            self.globals.addresses.insert(global.name.clone(), address.clone());
            self.globals.list.push(global);
            address
        });
        self.constant(address)
    }

    /// The address of a resource's name.
    pub(super) fn string(&mut self, text: &str) -> Value {
        let name = format!("{text}.str");
        self.address_of(&name, |_| {
            let bytes = ir::Constant::bytes(&[text.as_bytes(), &[0]].concat());
            let global = ir::Global::new(name.as_str().into(), bytes.ty);
            let (linkage, initializer) = (Linkage::Private, Some(bytes));
            Arc::new(ir::Global {
                linkage,
                initializer,
                is_constant: true,
                unnamed_addr: true,
                ..global
            })
        })
    }

    /// Without a value it starts as zero. All the functions that give one `shared` get one global.
    pub fn variable(
        &mut self,
        name: &str,
        ty: Type,
        storage: Storage,
        value: Option<&[u64]>,
        shared: Option<&OnceLock<Arc<ir::Global>>>,
    ) -> Memory {
        let base = self.address_of(name, |b| {
            let mut global = ir::Global::new(name.into(), b.stored_type(ty, storage, true));
            let make = || {
                global.address_space = storage.address_space();
                global.is_constant = storage == Storage::Constant;
                if storage.address_space() == 0 {
                    let value = value.map(|mut leaves| b.initializer(ty, &mut leaves));
                    global.initializer = value.or_else(|| Some(ir::Constant::zero(global.ty)));
                    global.linkage = Linkage::Internal;
                }
                Arc::new(global)
            };
            shared.unwrap_or(&OnceLock::new()).get_or_init(make).clone()
        });
        self.memory(base, ty, storage, true)
    }
}
