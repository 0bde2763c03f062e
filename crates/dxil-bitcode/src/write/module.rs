//! Writing what comes before the function blocks.

use dxil_ir::{Global, Signature, Type, TypeKind};

use super::{
    Layout, Outline,
    attributes::AttributeTable,
    constants::{self, ConstantPool},
    debug_info::DebugInfo,
    function,
    metadata::{self, MetadataTable},
    stream::{Abbreviation, BlockKind, Field::*, Stream, alignment},
};
use crate::codes::{self, block, module as code, symbol, ty};

const TYPES: BlockKind = BlockKind {
    id: block::TYPES,
    abbreviations: &[
        Abbreviation(ty::POINTER, &[Vbr(6), Literal(0)]),
        Abbreviation(ty::FUNCTION, &[Fixed(1), Array, Vbr(6)]),
        Abbreviation(ty::NAME, &[Array, Char6]),
        Abbreviation(ty::NAME, &[Array, Fixed(8)]),
        Abbreviation(ty::NAMED_STRUCT, &[Fixed(1), Array, Vbr(6)]),
    ],
};

const SYMBOLS: BlockKind = BlockKind {
    id: block::SYMBOLS,
    abbreviations: &[
        Abbreviation(symbol::ENTRY, &[Vbr(8), Array, Char6]),
        Abbreviation(symbol::ENTRY, &[Vbr(8), Array, Fixed(8)]),
    ],
};

/// Relative operands, and names in symbol tables.
const VERSION: u64 = 1;

pub(super) fn prefix(
    outline: &Outline<'_>,
    declarations: &[Signature],
    constants: &ConstantPool<'_>,
    (metadata, debug_info): (&MetadataTable, &DebugInfo<'_>),
    layout: &Layout,
) -> Vec<u8> {
    let functions = || outline.definitions.iter().copied().chain(declarations);
    let mut attributes = AttributeTable::default();
    let lists: Vec<_> = functions().map(|signature| attributes.insert(signature)).collect();

    let mut bytes = Vec::new();
    let stream = &mut Stream::begin_module(&mut bytes);
    stream.record(code::VERSION, &[VERSION]);
    stream.info_block(&[&TYPES, &constants::BLOCK, &metadata::BLOCK, &SYMBOLS, &function::BLOCK]);
    attributes.write(stream);
    stream.block(&TYPES, |stream| {
        stream.record(ty::COUNT, &[layout.types.types().len() as u64]);
        layout.types.types().iter().for_each(|&ty| write_type(stream, ty, layout));
    });
    stream.text_record(code::TRIPLE, &[], outline.triple.as_bytes());
    stream.text_record(code::DATA_LAYOUT, &[], outline.data_layout.as_bytes());
    outline.globals.iter().for_each(|global| write_global(stream, global, constants, layout));
    for (index, (signature, list)) in functions().zip(lists).enumerate() {
        let is_declaration = index >= outline.definitions.len();
        // After the attribute list: alignment, section, visibility and seven more, all default.
        let mut record = [0; 15];
        let linkage = codes::linkage(signature.linkage);
        record[..5].copy_from_slice(&[
            layout.ty(signature.ty),
            0,
            is_declaration.into(),
            linkage,
            list,
        ]);
        stream.record(code::FUNCTION, &record);
    }
    constants.write(stream, layout);
    metadata.write(stream, outline.named_metadata, debug_info, constants, layout);
    stream.block(&SYMBOLS, |stream| {
        let names = outline.globals.iter().map(|it| &it.name).chain(functions().map(|it| &it.name));
        for (number, name) in (0..).zip(names) {
            stream.text_record(symbol::ENTRY, &[number], name.as_bytes());
        }
    });
    bytes
}

fn write_global(
    stream: &mut Stream<'_>,
    global: &Global,
    constants: &ConstantPool<'_>,
    layout: &Layout,
) {
    const EXPLICIT_TYPE: u64 = 2;
    let mut record = vec![
        layout.ty(global.ty),
        u64::from(global.address_space) << 2 | EXPLICIT_TYPE | u64::from(global.is_constant),
        global.initializer.as_ref().map_or(0, |it| u64::from(constants.number(it, layout)) + 1),
        codes::linkage(global.linkage),
        alignment(global.align),
        0,
    ];
    if global.unnamed_addr {
        // It follows the visibility and the thread-local mode.
        record.extend([0, 0, 1]);
    }
    stream.record(code::GLOBAL, &record);
}

fn write_type(stream: &mut Stream<'_>, ty: Type, layout: &Layout) {
    let flag_and_children = |flag: bool| {
        std::iter::once(flag.into()).chain(ty.children().map(|it| layout.ty(it))).collect()
    };
    if let Some(name) = layout.types.name(ty) {
        stream.text_record(ty::NAME, &[], name.as_bytes());
    }
    let (code, operands) = match ty.kind() {
        TypeKind::Void => (ty::VOID, vec![]),
        TypeKind::Label => (ty::LABEL, vec![]),
        TypeKind::Metadata => (ty::METADATA, vec![]),
        TypeKind::Half => (ty::HALF, vec![]),
        TypeKind::Float => (ty::FLOAT, vec![]),
        TypeKind::Double => (ty::DOUBLE, vec![]),
        TypeKind::Int(bits) => (ty::INTEGER, vec![bits.into()]),
        TypeKind::TypedPtr(pointee, space) => (ty::POINTER, vec![layout.ty(pointee), space.into()]),
        TypeKind::Vector(element, lanes) => (ty::VECTOR, vec![lanes.into(), layout.ty(element)]),
        TypeKind::Array(element, len) => (ty::ARRAY, vec![len, layout.ty(element)]),
        TypeKind::Struct(it) if it.name.is_some() => {
            (ty::NAMED_STRUCT, flag_and_children(it.packed))
        }
        TypeKind::Struct(it) => (ty::LITERAL_STRUCT, flag_and_children(it.packed)),
        TypeKind::Opaque(_) => (ty::OPAQUE, vec![0]),
        TypeKind::Function(it) => (ty::FUNCTION, flag_and_children(it.variadic)),
        TypeKind::Token | TypeKind::Ptr(_) | TypeKind::Target(_) => {
            panic!("LLVM 3.7 has no `{ty}`")
        }
    };
    stream.record(code, &operands);
}
