//! What the rest of a module says about a global: its place in a constant buffer, or the handles
//! that a constructor stores in it.

use std::sync::Arc;

use dxil_ir::interface::handle::{ExplicitLayout, Handle};
use dxil_ir::{
    Body, Constant, DataLayout, Diagnostic, Dx, Function, Name, NamedMetadata, Op, Place, Symbols,
    Type, Value,
};
use rustc_hash::FxHashMap;

use crate::offset::Offset;

/// How one function's lowering sees the module. Each call is a dependency of that function.
pub trait Context: Symbols {
    fn fact(&self, global: &Name) -> Option<Arc<Fact>>;
    /// Whether the module has a body for this function.
    fn defines(&self, function: &Name) -> bool;
    /// If the module is lowered only for its watches, the resources that the program itself binds.
    fn watched_resources(&self) -> Option<&[Name]> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact(pub(crate) FactKind);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FactKind {
    Member {
        /// The global that holds the buffer's handle.
        buffer: Name,
        offset: u32,
        /// The member's type lacks the padding that it has in the buffer.
        unpadded: bool,
    },
    /// Each with its offset in the global.
    Handles(Vec<(u32, Creation)>),
}

/// A call that creates a handle from constants alone, and so can be repeated anywhere.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Creation {
    pub(crate) op: Op,
    pub(crate) ty: Type,
    pub(crate) args: Vec<Constant>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts(FxHashMap<Name, Arc<Fact>>);

impl Facts {
    pub const CBUFFER_METADATA: &str = "hlsl.cbs";

    /// Takes the named metadata above, and a library's constructors with their callees inlined.
    pub fn new<'a>(
        cbuffers: Option<&NamedMetadata>,
        constructors: impl IntoIterator<Item = &'a Function>,
        symbols: &dyn Symbols,
    ) -> Result<Facts, Diagnostic> {
        let mut facts = FxHashMap::default();
        for constructor in constructors {
            for (global, offset, creation) in stored_handles(&constructor.body, symbols) {
                let fact = facts.entry(global).or_insert(FactKind::Handles(Vec::new()));
                if let FactKind::Handles(handles) = fact {
                    handles.push((offset, creation));
                }
            }
        }
        for (index, node) in (0..).zip(cbuffers.iter().flat_map(|it| &it.nodes)) {
            let mut globals = node.operands().map(|it| it.as_constant()?.as_global().cloned());
            let Some(buffer) = globals.next().flatten() else { continue };
            let (offsets, unpadded) = member_offsets(&buffer, symbols)
                .filter(|(offsets, _)| offsets.len() >= globals.len())
                .ok_or_else(|| {
                    let name = Facts::CBUFFER_METADATA.into();
                    let message = format!("`@{buffer}` is no constant buffer with these members");
                    Diagnostic::error(Place::Metadata { name, path: vec![index] }, message)
                })?;
            for (member, offset) in globals.zip(offsets) {
                let fact = FactKind::Member { buffer: buffer.clone(), offset, unpadded };
                facts.extend(member.map(|member| (member, fact)));
            }
        }
        Ok(Facts(facts.into_iter().map(|(name, kind)| (name, Arc::new(Fact(kind)))).collect()))
    }

    pub fn get(&self, global: &Name) -> Option<Arc<Fact>> {
        self.0.get(global).cloned()
    }
}

/// The offsets of a constant buffer's members, and whether its layout is clang 21's.
fn member_offsets(buffer: &Name, symbols: &dyn Symbols) -> Option<(Vec<u32>, bool)> {
    let Handle::CBuffer { contents } = Handle::of(symbols.global(buffer)?.ty)? else { return None };
    if let Some(layout) = ExplicitLayout::of(contents) {
        return Some((layout.offsets.to_vec(), true));
    }
    let members = symbols.data_layout().fields(contents).filter(|&(_, ty)| !ty.is_padding());
    Some((members.map(|(offset, _)| offset as u32).collect(), false))
}

/// Whether a value of this type is or contains a handle.
pub(crate) fn holds_handle(ty: Type) -> bool {
    has_leaf(ty, Type::is_aggregate, |it| it.is_handle())
}

/// Whether `test` holds for a type in `ty` that isn't one to `open`.
pub(crate) fn has_leaf(ty: Type, open: impl Fn(Type) -> bool, test: impl Fn(Type) -> bool) -> bool {
    // Structs can share members, so a plain recursion could take exponential time.
    let (mut pending, mut seen) = (smallvec::SmallVec::from_buf([ty]), Vec::new());
    while let Some(ty) = pending.pop() {
        if !open(ty) {
            if test(ty) {
                return true;
            }
        } else if !seen.contains(&ty) {
            seen.push(ty);
            pending.extend(ty.children());
        }
    }
    false
}

/// The repeatable handles that `body` stores into globals, each with its offset there.
pub(crate) fn stored_handles(body: &Body, symbols: &dyn Symbols) -> Vec<(Name, u32, Creation)> {
    let layout = symbols.data_layout();
    let mut stored: Vec<(Name, u32, Creation)> = Vec::new();
    for inst in body.insts() {
        let (Op::Store { .. }, &[value, pointer]) = (body[inst].op, &body[inst].args[..]) else {
            continue;
        };
        if !body.ty(value).is_handle() {
            continue;
        }
        let Some((global, offset)) = global_place(body, layout, pointer) else { continue };
        let creation = creation(body, value).or_else(|| {
            let is_load = matches!(body[value].op, Op::Load { .. });
            let source =
                global_place(body, layout, *body[value].args.first().filter(|_| is_load)?)?;
            let earlier = stored.iter().rfind(|(name, at, _)| (name, *at) == (&source.0, source.1));
            Some(earlier?.2.clone())
        });
        stored.extend(creation.map(|creation| (global, offset, creation)));
    }
    stored
}

fn creation(body: &Body, value: Value) -> Option<Creation> {
    let data = &body[value];
    let Op::Dx(Dx::HandleFromBinding | Dx::HandleFromImplicitBinding | Dx::HandleFromHeap) =
        data.op
    else {
        return None;
    };
    let args = data.call_args().iter().map(|&arg| body.as_constant(arg).cloned());
    Some(Creation { op: data.op, ty: data.ty, args: args.collect::<Option<_>>()? })
}

/// The global that `pointer` points into, and the offset if that is constant.
pub(crate) fn global_place(body: &Body, layout: DataLayout, pointer: Value) -> Option<(Name, u32)> {
    let (root, offset) = Offset::trace(body, layout, pointer);
    let (root, inner) = layout.strip_geps(body.as_constant(root)?)?;
    Some((root.as_global()?.clone(), offset.plus(inner as u32).as_constant()?))
}
