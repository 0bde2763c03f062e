//! Taking a new version of a module that a front end has built.

use std::sync::Arc;

use dxil_hlsl::Module;
use dxil_ir::{Name, interface, text::Namespace};

use super::{Changes, Next, Store};
use crate::database::{Content, Database};

impl Store {
    pub(crate) fn set_module(&mut self, db: &mut Database, module: Module) -> Changes {
        let Module { target, globals, functions, resources, metadata, .. } = module;
        let mut version = Vec::new();
        let mut push = |namespace, name: Name, content| {
            version.push(match self.find(db, namespace, &name) {
                Some(id) if self.slots[id].content == content => {
                    // Next time, comparing addresses may be enough.
                    self.slots[id].content = content;
                    Next::Same(id)
                }
                Some(id) => Next::Changed(id, content),
                None => Next::Added(Some((namespace, name)), content),
            });
        };
        push(Namespace::Setting, "datalayout".into(), Content::Setting(Module::DATA_LAYOUT.into()));
        push(Namespace::Setting, "triple".into(), Content::Target(target));
        for global in globals {
            push(Namespace::Symbol, global.name.clone(), Content::Global(global));
        }
        for (function, entry) in functions {
            push(Namespace::Symbol, function.name().clone(), Content::Function(function, entry));
        }
        if let Some(table) = resources {
            let name = interface::resources::METADATA.into();
            push(Namespace::Metadata, name, Content::Resources(table));
        }
        for metadata in metadata {
            push(Namespace::Metadata, metadata.name.clone(), Content::Metadata(Arc::new(metadata)));
        }
        self.commit(db, version)
    }
}
