//! The module's resources: registers for those that have none, ids, counters and sampler modes.

use std::collections::BTreeMap;

use dxil_ir::{Diagnostic, Name, Place};
use dxil_spec::{
    Binding, Contents, Resource, ResourceClass, ResourceKind, ResourceType, SamplerMode,
    ShaderModel, Stage, reflection::ResourceTable,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Config, Lowered, Usage,
    summary::{Accesses, Declaration, Register},
};

/// The space and register of a library's resource that is left for the linker to place.
const UNASSIGNED: u32 = u32::MAX;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// By class, and then by id.
    list: Vec<Resource>,
    /// The name that each one's handles give it.
    pub(crate) keys: Vec<Name>,
    /// The global that stands for each resource in a library.
    pub(crate) symbols: Vec<Name>,
    positions: FxHashMap<Declaration, u32>,
}

/// What one function's handles stand for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bindings(pub(crate) Vec<Bound>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bound {
    pub(crate) ty: ResourceType,
    pub(crate) source: Source,
}

/// Only what the code needs, so that a new resource changes few functions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Range { id: u32, binding: Binding },
    Global { symbol: Name, count: u32 },
    Heap,
}

impl Resources {
    /// Those that `table` doesn't list come after the others, by register.
    pub fn new(
        usage: &Usage,
        table: Option<&ResourceTable>,
        config: &Config,
    ) -> Result<Resources, Vec<Diagnostic>> {
        let (mut errors, mut registers) = (Vec::new(), Registers::default());
        table.iter().flat_map(|it| &it.reserved).for_each(|&(class, it)| registers.take(class, it));
        let listed = table.iter().flat_map(|it| &it.resources).enumerate();
        let listed: FxHashMap<_, _> =
            listed.map(|(position, it)| (it.key.as_str(), (position, it.register))).collect();
        let placed = usage.resources.iter().map(|(declaration, accesses)| {
            let (position, late) =
                listed.get(declaration.name.as_str()).unwrap_or(&(usize::MAX, None));
            let register = match (declaration.register, *late) {
                (Register::Implicit { space, .. }, Some(lower)) => {
                    Register::Explicit { space, lower }
                }
                (register, _) => register,
            };
            (register, *position, declaration, *accesses)
        });
        let mut placed: Vec<_> = placed.collect();
        // Written registers are taken first.
        placed.sort_by_key(|&(register, position, ..)| (register, position));
        let mut found = Vec::with_capacity(placed.len());
        for (register, position, declaration, accesses) in placed {
            let described = final_type(declaration, accesses, config).and_then(|ty| {
                let name = declaration.shown_name().to_owned();
                let binding = registers.bind(declaration, register, config)?;
                let used_by_atomic64 = accesses.contains(Accesses::ATOMIC_64);
                Ok(Resource { name, id: 0, binding, ty, used_by_atomic64 })
            });
            match described {
                Ok(resource) => found.push((position, declaration, resource)),
                Err(message) => errors.push(message),
            }
        }
        found.sort_by_key(|(.., it)| (it.ty.class, it.binding.space, it.binding.lower));
        errors.extend(overlaps(found.iter().map(|(.., it)| it)));
        found.sort_by_key(|(position, _, it)| (it.ty.class, *position));
        let mut resources = Resources::default();
        let mut symbols = FxHashSet::default();
        for (_, declaration, resource) in found {
            resources.push(declaration, resource, &mut symbols);
        }
        match errors.is_empty() {
            true => Ok(resources),
            false => {
                Err(errors.into_iter().map(|it| Diagnostic::error(Place::Module, it)).collect())
            }
        }
    }

    fn push(
        &mut self,
        declaration: &Declaration,
        mut resource: Resource,
        taken: &mut FxHashSet<Name>,
    ) {
        let previous = self.list.last().filter(|it| it.ty.class == resource.ty.class);
        resource.id = previous.map_or(0, |it| it.id + 1);
        let mut symbol = Name::from(format!("\x01?{}@@resource", resource.name));
        if !taken.insert(symbol.clone()) {
            symbol = format!("{symbol}.{}", self.list.len()).into();
        }
        self.positions.insert(declaration.clone(), self.list.len() as u32);
        self.keys.push(declaration.name.clone());
        self.symbols.push(symbol);
        self.list.push(resource);
    }

    pub fn list(&self) -> &[Resource] {
        &self.list
    }

    /// The positions in [`list`](Self::list) of what a function uses.
    pub(crate) fn positions(&self, usage: &Usage) -> Vec<u32> {
        usage.resources.iter().map(|(it, _)| self.positions[it]).collect()
    }

    /// `lowered` must be among the functions whose usage these resources were made from.
    pub fn bindings(&self, lowered: &Lowered, config: &Config) -> Bindings {
        let bound = lowered.handles.iter().map(|(declaration, accesses)| {
            if let Register::Heap(_) = declaration.register {
                let ty = final_type(declaration, *accesses, config).expect("lowering checked it");
                return Bound { ty, source: Source::Heap };
            }
            let position = self.positions[declaration] as usize;
            let Resource { id, binding, ty, .. } = self.list[position];
            let source = match config.target.is_library() {
                true => {
                    Source::Global { symbol: self.symbols[position].clone(), count: binding.size }
                }
                false => Source::Range { id, binding },
            };
            Bound { ty, source }
        });
        Bindings(bound.collect())
    }
}

/// The declared type, with what the uses add to it.
pub(crate) fn final_type(
    declaration: &Declaration,
    accesses: Accesses,
    config: &Config,
) -> Result<ResourceType, String> {
    let (&Declaration { mut ty, register, .. }, name) = (declaration, declaration.shown_name());
    let is_bound = !matches!(register, Register::Heap(_));
    ty.has_counter = accesses.intersects(Accesses::INCREMENT | Accesses::DECREMENT);
    if accesses.contains(Accesses::COMPARE) {
        ty.contents = Contents::Sampler(SamplerMode::Comparison);
    }
    let compares = ty.contents == Contents::Sampler(SamplerMode::Comparison);
    let measures =
        accesses.contains(Accesses::LEVEL_OF_DETAIL) && !config.at_least(ShaderModel::V6_8);
    let problem = match ty.contents {
        _ if is_bound && accesses.contains(Accesses::INCREMENT | Accesses::DECREMENT) => {
            "RWStructuredBuffers may increment or decrement their counters, but not both."
        }
        _ if is_bound && ty.has_counter && ty.globally_coherent => {
            "a buffer with a counter cannot be globally coherent"
        }
        _ if ty.reorder_coherent && !config.at_least(ShaderModel::V6_9) => {
            "a `reordercoherent` resource needs Shader Model 6.9"
        }
        _ if is_bound && ty.has_counter && ty.reorder_coherent => {
            "a buffer with a counter cannot be `reordercoherent`"
        }
        _ if is_bound
            && ty.rasterizer_ordered
            && !matches!(config.target.stage, Stage::Pixel | Stage::Library) =>
        {
            "only a pixel shader can use a rasterizer-ordered resource"
        }
        _ if compares && (accesses.contains(Accesses::SAMPLE) || measures) => {
            "a comparison sampler can be used only to compare"
        }
        Contents::Sampler(SamplerMode::Mono) => "no op can use a mono sampler",
        Contents::Structured { stride, .. }
            if !stride.is_multiple_of(4) && !config.has_native_low_precision() =>
        {
            "without native 16-bit types, a structured buffer's stride must be a multiple of 4"
        }
        _ if ty.kind.is_multisampled()
            && ty.class == ResourceClass::Uav
            && !config.at_least(ShaderModel::V6_7) =>
        {
            "a writable multisampled texture needs Shader Model 6.7 or later"
        }
        _ if ty.kind == ResourceKind::AccelerationStructure
            && !config.at_least(ShaderModel::V6_3) =>
        {
            "an acceleration structure needs Shader Model 6.3 or later"
        }
        _ => return Ok(ty),
    };
    Err(if name.is_empty() { problem.into() } else { format!("resource {name}: {problem}") })
}

/// The registers taken so far.
#[derive(Default)]
struct Registers {
    /// In each class and space, the last register of each run by its first.
    taken: FxHashMap<(ResourceClass, u32), BTreeMap<u32, u32>>,
}

impl Registers {
    fn bind(
        &mut self,
        declaration: &Declaration,
        register: Register,
        config: &Config,
    ) -> Result<Binding, String> {
        let (Declaration { count: size, ty, .. }, name) = (declaration, declaration.shown_name());
        let binding = match register {
            Register::Explicit { space, lower } => Binding { space, lower, size: *size },
            Register::Implicit { space, .. }
                if config.target.is_library() && !config.binds_libraries =>
            {
                // The input cannot tell space 0 from none. DXC gives a space only to loose constants.
                let space = if space == 0 && name != "$Globals" { UNASSIGNED } else { space };
                return Ok(Binding { space, lower: UNASSIGNED, size: *size });
            }
            Register::Implicit { space, .. } => {
                let lower = self.first_gap(ty.class, space, *size);
                let lower = lower.ok_or_else(|| {
                    format!("resource cannot be allocated: no registers are left for {name}")
                })?;
                Binding { space, lower, size: *size }
            }
            Register::Heap(_) => unreachable!("a heap is no resource of the module"),
        };
        if binding.lower == UNASSIGNED
            || !(binding.is_unbounded() || binding.lower.checked_add(size - 1).is_some())
        {
            return Err(format!("resource {name} reaches beyond the last register"));
        }
        self.take(ty.class, binding);
        Ok(binding)
    }

    fn take(&mut self, class: ResourceClass, binding: Binding) {
        let runs = self.taken.entry((class, binding.space)).or_default();
        let touching = runs
            .range(..=binding.lower)
            .next_back()
            .filter(|&(_, last)| last.saturating_add(1) >= binding.lower);
        let last = runs.entry(touching.map_or(binding.lower, |(&first, _)| first)).or_default();
        *last = binding.upper().max(*last);
    }

    fn first_gap(&self, class: ResourceClass, space: u32, size: u32) -> Option<u32> {
        let mut free = 0u32;
        for (&first, &last) in self.taken.get(&(class, space)).into_iter().flatten() {
            if size != Binding::UNBOUNDED && first.saturating_sub(free) >= size {
                break;
            }
            free = free.max(last.checked_add(1)?);
        }
        Some(free)
    }
}

/// One message for each resource that starts inside an earlier one.
fn overlaps<'a>(sorted: impl Iterator<Item = &'a Resource>) -> impl Iterator<Item = String> {
    let mut furthest: Option<&Resource> = None;
    sorted.filter(|it| it.binding.lower != UNASSIGNED).filter_map(move |next| {
        let earlier = furthest.filter(|it| it.ty.class == next.ty.class && it.binding.overlaps(next.binding));
        furthest = earlier.filter(|it| it.binding.upper() >= next.binding.upper()).or(Some(next));
        let (Resource { name, binding, .. }, space) = (earlier?, next.binding.space);
        Some(format!(
            "resource {name} at register {} overlaps with resource {} at register {} in space {space}",
            binding.lower, next.name, next.binding.lower
        ))
    })
}
