//! A container's module, and what its metadata says.

use anyhow::{Context, Result};
use dxil_ir::{ConstExpr, ConstKind, Constant, Function, Linkage, Md, Module, Name, Type};
use dxil_testkit::dxc;
use dxil_testkit::job::Class;

use crate::layout::{self, Layout};
use crate::space::{Space, Table};
use crate::trace::Marks;

pub struct Shader {
    pub module: Module,
    pub layout: Layout,
    pub resources: Vec<Range>,
    /// A hull shader's two functions are two of these, and so is each function that a library exports.
    pub entries: Vec<Entry>,
}

/// A resource, or an array of them.
#[derive(Clone)]
pub struct Range {
    pub class: Class,
    pub id: u32,
    /// The variable that a library loads it from.
    pub global: Option<Name>,
    pub name: Name,
    pub space: u32,
    pub first_register: u32,
    pub properties: Properties,
}

#[derive(Clone, Copy)]
pub struct Properties {
    pub kind: u8,
    /// The bytes of a structured buffer's element, or of a constant buffer.
    pub extent: u32,
    /// The words of a texel.
    pub components: u8,
    pub marks: Marks,
}

/// DXIL's numbers for the kinds of resource that are addressed in their own way.
pub mod kind {
    pub const RAW_BUFFER: u8 = 11;
    pub const STRUCTURED_BUFFER: u8 = 12;
    pub const CONSTANT_BUFFER: u8 = 13;
    pub const SAMPLER: u8 = 14;
}

#[derive(Clone, Default)]
pub struct Entry {
    /// The same in every compiler's container.
    pub name: String,
    pub function: Name,
    pub stage: Stage,
    pub threads: Option<[u32; 3]>,
    pub wave_size: Option<u32>,
    /// For each table, for each element, its rows.
    pub signatures: [Vec<Vec<Space>>; 3],
}

/// The stages that run in a way of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    Pixel,
    Geometry,
    /// Any hit or closest hit.
    Hit,
    #[default]
    Other,
}

impl Shader {
    pub fn read(container: &[u8]) -> Result<Shader> {
        const PROGRAM_HEADER: usize = 24;
        let bitcode = dxc::part(container, b"DXIL").and_then(|part| part.get(PROGRAM_HEADER..));
        let module = dxil_bitcode::read_module(bitcode.context("the container has no program")?)?;
        let named = |name| -> Vec<Md> {
            let nodes = module.named_metadata(name).into_iter().flat_map(|it| &it.nodes);
            nodes.cloned().map(Md::Node).collect()
        };
        let profile =
            named("dx.shaderModel").first().map(|it| text(&at(it, 0))).unwrap_or_default();
        let lists = named("dx.resources").into_iter().flat_map(|it| items(&it));
        let classes = lists.zip([Class::Srv, Class::Uav, Class::Cbv, Class::Sampler]);
        let ranges = |(list, class)| items(&list).into_iter().map(move |it| range(class, &it));
        let entry_points = named("dx.entryPoints");
        let mut entries = Vec::from_iter(entry_points.iter().flat_map(|it| entries(it, &profile)));
        if profile == "lib" {
            let is_export = |it: &&Function| {
                it.signature.linkage == Linkage::External
                    && entries.iter().all(|entry| entry.function != *it.name())
            };
            let export = |it: &Function| Entry {
                name: it.name().to_string(),
                function: it.name().clone(),
                ..Entry::default()
            };
            entries.extend(Vec::from_iter(module.functions.iter().filter(is_export).map(export)));
        }
        let native_16_bit = module.data_layout.as_ref().is_some_and(|it| it.contains("f16:16"));
        let resources = classes.flat_map(ranges).collect();
        Ok(Shader { layout: Layout { native_16_bit }, resources, entries, module })
    }
}

fn range(class: Class, record: &Md) -> Range {
    const STRIDE: u32 = 1;
    const REORDER_COHERENT: u32 = 4;
    let (field, variable) = (|index| number(&at(record, index)), at(record, 1));
    let tags = items(record).pop().unwrap_or(Md::Null);
    let kind = match class {
        Class::Cbv => kind::CONSTANT_BUFFER,
        Class::Sampler => kind::SAMPLER,
        _ => field(6) as u8,
    };
    let mut marks = Marks::empty();
    if class == Class::Uav {
        marks.set(Marks::GLOBALLY_COHERENT, field(7) != 0);
        marks.set(Marks::REORDER_COHERENT, number(&tagged(&tags, REORDER_COHERENT)) != 0);
    }
    let extent = match kind {
        kind::STRUCTURED_BUFFER => number(&tagged(&tags, STRIDE)),
        kind::CONSTANT_BUFFER => field(6),
        _ => 0,
    };
    let components = variable.as_constant().and_then(|it| texel_words(it.ty)).unwrap_or(4);
    Range {
        class,
        id: field(0),
        global: variable.as_constant().and_then(global),
        name: text(&at(record, 2)).into(),
        space: field(3),
        first_register: field(4),
        properties: Properties { kind, extent, components, marks },
    }
}

/// From the type of a resource's variable, whose struct starts with a texel.
fn texel_words(pointer: Type) -> Option<u8> {
    let mut ty = layout::pointee(pointer)?;
    while ty.as_struct().is_none() {
        ty = ty.member(0)?;
    }
    Some((Layout { native_16_bit: false }.size(ty.member(0)?) / 4).min(4) as u8)
}

fn entries(record: &Md, profile: &str) -> Vec<Entry> {
    const HULL: u32 = 3;
    const THREADS: u32 = 4;
    const STAGE: u32 = 8;
    const MESH: u32 = 9;
    const AMPLIFICATION: u32 = 10;
    const WAVE_SIZES: [u32; 2] = [11, 23];
    let Some(function) = at(record, 0).as_constant().and_then(global) else { return Vec::new() };
    let properties = at(record, 4);
    let property = |tag| tagged(&properties, tag);
    let stage = match (profile, property(STAGE).as_u32()) {
        ("ps", _) | (_, Some(0)) => Stage::Pixel,
        ("gs", _) | (_, Some(2)) => Stage::Geometry,
        (_, Some(9 | 10)) => Stage::Hit,
        _ => Stage::Other,
    };
    let sizes = [property(THREADS), at(&property(MESH), 0), at(&property(AMPLIFICATION), 0)];
    let signature = |table| items(&at(&at(record, 2), table as usize));
    let entry = Entry {
        name: if profile == "lib" { function.to_string() } else { "the entry point".into() },
        function,
        stage,
        threads: sizes
            .iter()
            .find(|it| **it != Md::Null)
            .map(|it| [0, 1, 2].map(|n| number(&at(it, n)))),
        wave_size: WAVE_SIZES.into_iter().find_map(|tag| at(&property(tag), 0).as_u32()),
        signatures: [Table::Input, Table::Output, Table::Patch]
            .map(|table| signature(table).iter().map(|element| rows(table, element)).collect()),
    };
    let constants = at(&property(HULL), 0).as_constant().and_then(global).map(|function| Entry {
        name: format!("the patch constants of {}", entry.name),
        function,
        ..entry.clone()
    });
    [entry].into_iter().chain(constants).collect()
}

fn rows(table: Table, element: &Md) -> Vec<Space> {
    const STREAM: u32 = 0;
    let semantic = text(&at(element, 1)).to_uppercase();
    let stream = number(&tagged(&at(element, 10), STREAM));
    let row = |index| Space::Signature { table, semantic: semantic.clone(), index, stream };
    items(&at(element, 4)).iter().map(number).map(row).collect()
}

/// The global that a constant points into.
pub fn global(constant: &Constant) -> Option<Name> {
    match &constant.kind {
        ConstKind::Global(name) => Some(name.clone()),
        ConstKind::Expr(expr) => match &**expr {
            ConstExpr::Gep { base, .. } | ConstExpr::Cast(_, base) => global(base),
        },
        _ => None,
    }
}

fn items(list: &Md) -> Vec<Md> {
    list.as_node().into_iter().flat_map(|node| node.operands()).collect()
}

fn at(list: &Md, index: usize) -> Md {
    list.as_node().and_then(|node| node.operand(index)).unwrap_or(Md::Null)
}

fn tagged(list: &Md, tag: u32) -> Md {
    let items = items(list);
    let pair = items.as_chunks().0.iter().find(|[key, _]| key.as_u32() == Some(tag));
    pair.map_or(Md::Null, |[_, value]| value.clone())
}

fn number(item: &Md) -> u32 {
    item.as_u32().unwrap_or(0)
}

fn text(item: &Md) -> String {
    item.as_str().unwrap_or_default().into()
}
