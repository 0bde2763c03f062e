//! Taking a new version of a module that a front end has built.

use std::sync::Arc;

use dxil_hlsl::SharedModule;
use dxil_ir::{Module, Name, text::Namespace};

use super::{Changes, Next, Store};
use crate::database::{Content, Database};

impl Store {
    pub(crate) fn set_module(&mut self, db: &mut Database, module: SharedModule) -> Changes {
        let SharedModule { globals, functions, rest } = module;
        let Module { source_filename, data_layout, triple, named_metadata, .. } = rest;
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
        for (name, value) in
            [("source_filename", source_filename), ("datalayout", data_layout), ("triple", triple)]
        {
            value
                .into_iter()
                .for_each(|it| push(Namespace::Setting, name.into(), Content::Setting(it)));
        }
        for global in globals {
            push(Namespace::Symbol, global.name.clone(), Content::Global(global));
        }
        for function in functions {
            push(Namespace::Symbol, function.name().clone(), Content::Function(function));
        }
        for metadata in named_metadata {
            push(Namespace::Metadata, metadata.name.clone(), Content::Metadata(Arc::new(metadata)));
        }
        self.commit(db, version)
    }
}
