//! Taking a new version of a module that a front end has built.

use std::sync::Arc;

use dxil_ir::{Module, Name, text::Namespace};

use super::{Changes, Next, Store};
use crate::database::{Content, Database};

impl Store {
    pub(crate) fn set_module(&mut self, db: &mut Database, module: Module) -> Changes {
        let Module {
            source_filename, data_layout, triple, globals, functions, named_metadata, ..
        } = module;
        let mut version = Vec::new();
        let mut push = |namespace, name: Name, content| {
            version.push(match self.find(db, namespace, &name) {
                Some(id) => self.compare(id, content),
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
            push(Namespace::Symbol, global.name.clone(), Content::Global(Arc::new(global)));
        }
        for mut function in functions {
            function.body.compact();
            push(Namespace::Symbol, function.name().clone(), Content::Function(Arc::new(function)));
        }
        for metadata in named_metadata {
            push(Namespace::Metadata, metadata.name.clone(), Content::Metadata(Arc::new(metadata)));
        }
        self.commit(db, version)
    }
}
