//! What a library's runtime data says of each function.

use dxil_spec::{Library, LibraryFunction, Requirements, ShaderFlags as F};
use rustc_hash::FxHashMap;

use super::Program;
use crate::{EntryPoint, Role, Summary};

impl Program {
    /// Lends `write` the description of a library whose definitions are these, in module order.
    pub fn with_library<T>(
        &self,
        functions: &[&Summary],
        subobjects: &[dxil_spec::Subobject],
        write: impl FnOnce(&Library<'_>) -> T,
    ) -> T {
        let imports: Vec<_> = self.imports.iter().map(|it| it.name.as_str()).collect();
        let indices = functions.iter().map(|it| {
            let position = |(name, _): &(dxil_ir::Name, _)| {
                imports.partition_point(|it| *it < name.as_str()) as u32
            };
            (
                self.resources.positions(&it.usage),
                it.usage.imports.keys().map(position).collect::<Vec<_>>(),
            )
        });
        let indices: Vec<_> = indices.collect();
        let described = functions.iter().zip(&indices).zip(self.requirements(functions));
        let described =
            described.map(|((summary, (resources, imports)), requirements)| LibraryFunction {
                name: &summary.symbol,
                entry: self.entry(summary).map(|it| &it.entry.properties),
                signatures: self.entry(summary).map(|it| &it.entry.signatures),
                resources,
                imports,
                requirements,
                group_shared_bytes: super::group_shared_bytes(&summary.usage) as u32,
            });
        let functions = &described.collect::<Vec<_>>();
        write(&Library {
            validator: self.config.validator,
            resources: self.resources.list(),
            imports: &imports,
            subobjects,
            functions,
        })
    }

    pub(crate) fn entry(&self, summary: &Summary) -> Option<&EntryPoint> {
        let search =
            || self.entries.binary_search_by(|it| it.entry.name.as_str().cmp(&summary.name)).ok();
        Some(&self.entries[(summary.role == Role::Entry).then(search)??])
    }

    fn requirements(&self, functions: &[&Summary]) -> Vec<Requirements> {
        let validator = self.config.validator;
        let own = functions.iter().map(|&summary| {
            let mut flags =
                summary.usage.flags | self.entry(summary).map_or(F::empty(), |it| it.flags);
            if !validator.at_least(1, 8) {
                flags -= F::USES_DERIVATIVES | F::REQUIRES_GROUP;
                flags |= self.flags & F::WRITABLE_MSAA_TEXTURES;
            }
            Requirements::of(flags, summary.uses.ops.iter().copied(), validator)
        });
        let mut all: Vec<_> = own.collect();
        if validator.at_least(1, 8) && functions.iter().any(|it| !it.uses.callees.is_empty()) {
            pass_to_callers(functions, &mut all);
        }
        all
    }
}

fn pass_to_callers(functions: &[&Summary], requirements: &mut [Requirements]) {
    let positions: FxHashMap<_, _> =
        functions.iter().enumerate().map(|(index, it)| (&it.name, index)).collect();
    let mut callers = vec![Vec::new(); functions.len()];
    for (caller, summary) in functions.iter().enumerate() {
        let callees = summary.uses.callees.iter().filter_map(|it| positions.get(it).copied());
        callees.for_each(|it| callers[it].push(caller));
    }
    let mut pending: Vec<_> = (0..functions.len()).collect();
    while let Some(callee) = pending.pop() {
        for &caller in &callers[callee] {
            let merged = requirements[caller].merge(requirements[callee]);
            if std::mem::replace(&mut requirements[caller], merged) != merged {
                pending.push(caller);
            }
        }
    }
}
