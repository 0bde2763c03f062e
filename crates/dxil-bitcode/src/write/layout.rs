//! The module-wide numbers that function blocks refer to.

use dxil_ir::{Callee, Constant, Global, MdNode, Name, NamedMetadata, Signature, Type, TypeTable};
use rustc_hash::FxHashMap;

use super::debug_info::{DebugInfo, DebugNumbers};
use super::{Needs, constants::ConstantPool, metadata::MetadataTable, module, stream};

/// Everything of a module but its function bodies.
#[derive(Clone, Copy)]
pub struct Outline<'a> {
    pub triple: &'a str,
    pub data_layout: &'a str,
    pub globals: &'a [Global],
    /// In the order in which their blocks will follow.
    pub definitions: &'a [&'a Signature],
    /// Of all the definitions' bodies.
    pub needs: &'a Needs,
    pub named_metadata: &'a [NamedMetadata],
}

#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    /// The module's bytes up to its first function block.
    prefix: Vec<u8>,
    pub(super) types: TypeTable,
    /// The value numbers of globals and functions.
    symbols: FxHashMap<Name, u32>,
    /// How many values the module has. A function's own are numbered after them.
    pub(super) value_count: u32,
    pub(super) metadata: MetadataTable,
    pub(super) debug: DebugNumbers,
}

impl Layout {
    pub fn new(outline: &Outline<'_>) -> Layout {
        Layout::with_debug_info(outline, &DebugInfo::default())
    }

    pub(super) fn with_debug_info(outline: &Outline<'_>, debug_info: &DebugInfo<'_>) -> Layout {
        let declarations = declarations(outline);
        let functions = || outline.definitions.iter().copied().chain(&declarations);
        let names = outline.globals.iter().map(|it| &it.name).chain(functions().map(|it| &it.name));
        let symbols: FxHashMap<_, _> = names.cloned().zip(0..).collect();
        let metadata = MetadataTable::new(&outline.needs.attachments, outline.named_metadata);
        let initializers = outline.globals.iter().filter_map(|it| it.initializer.as_ref());
        let roots: Vec<&Constant> =
            initializers.chain(metadata.constants()).chain(debug_info.constants()).collect();

        let mut types = TypeTable::default();
        // An alloca's size is an `i32`, whether or not its function has another.
        types.insert(Type::I32);
        outline.needs.types.iter().for_each(|&ty| types.insert(ty));
        for global in outline.globals {
            types.insert(Type::typed_ptr(global.ty, global.address_space));
        }
        functions().for_each(|it| types.insert(Type::typed_ptr(it.ty, 0)));
        roots.iter().for_each(|constant| types.insert_constant(constant));
        types.insert(Type::METADATA);

        let value_count = symbols.len() as u32;
        let (prefix, empty) = Default::default();
        let debug = debug_info.numbers(metadata.len());
        let mut layout = Layout { prefix, types, symbols, value_count, metadata: empty, debug };
        let constants = ConstantPool::new(roots, value_count, &layout);
        layout.prefix =
            module::prefix(outline, &declarations, &constants, (&metadata, debug_info), &layout);
        layout.value_count = constants.end();
        Layout { metadata, ..layout }
    }

    /// The whole module. `blocks` hold every definition's [encoding](Self::encode), in order.
    pub fn module(&self, blocks: &[&[u8]]) -> Vec<u8> {
        let size = self.prefix.len() + blocks.iter().map(|it| it.len()).sum::<usize>() + 4;
        let mut bytes = Vec::with_capacity(size);
        bytes.extend_from_slice(&self.prefix);
        blocks.iter().for_each(|block| bytes.extend_from_slice(block));
        stream::end_module(&mut bytes);
        bytes
    }

    #[inline]
    pub(super) fn ty(&self, ty: Type) -> u64 {
        self.types.number(ty).unwrap_or_else(|| panic!("the layout lacks the type `{ty}`")).into()
    }

    pub(super) fn symbol(&self, name: &Name) -> u32 {
        *self.symbols.get(name).unwrap_or_else(|| panic!("the module lacks `@{name}`"))
    }

    pub(super) fn node(&self, node: &MdNode) -> u64 {
        self.metadata.node(node)
    }
}

/// The callees that the module doesn't define, by name, which is the order that RDAT expects.
fn declarations(outline: &Outline<'_>) -> Vec<Signature> {
    // The first call of a name decides its type.
    let mut undefined: FxHashMap<_, _> =
        outline.needs.callees.iter().rev().map(|it| (&it.name, it)).collect();
    outline.definitions.iter().for_each(|definition| _ = undefined.remove(&definition.name));
    let declare = |Callee { name, ty, attributes, .. }: &Callee| Signature {
        attributes: attributes.clone(),
        ..Signature::new(name.clone(), *ty)
    };
    let mut declarations: Vec<_> = undefined.into_values().map(declare).collect();
    declarations.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    declarations
}
