//! The rules on registers: no two entries overlap, and every resource of the shader has one.

use std::fmt;

use super::Objection::{BothReject, OnlyDxcRejects};
use super::{ParameterKind, Piece, Problem, RootSignature, Visibility, stage_access};
use crate::{Binding, Resource, ResourceClass, ResourceKind, Stage};

/// The registers that one range, root descriptor, set of constants or static sampler supplies.
#[derive(Clone, Copy)]
struct Supply {
    class: ResourceClass,
    binding: Binding,
    visibility: Visibility,
    piece: Piece,
}

impl RootSignature {
    /// Every overlap in the signature, and every resource of a `stage` shader that it doesn't serve.
    pub fn check_bindings(&self, stage: Stage, resources: &[Resource]) -> Vec<Problem> {
        let (viewer, deny_flag) = stage_access(stage);
        let supplies = self.supplies();
        let mut problems = overlaps(&supplies, viewer);
        problems.extend(resources.iter().filter_map(|used| coverage(&supplies, viewer, used)));
        if !resources.is_empty() && self.flags.intersects(deny_flag) {
            let message = "Shader has root bindings but root signature uses a DENY flag to \
                           disallow root binding access to the shader stage.";
            problems.push(Problem::new(BothReject, Piece::Flags, message.into()));
        }
        problems
    }

    /// Sorted by class, space and register. What `check_values` rejects is left out.
    fn supplies(&self) -> Vec<Supply> {
        let mut supplies = Vec::new();
        let mut add = |class, binding: Binding, visibility, piece| {
            let visibility = Visibility::from_number(visibility).filter(|_| binding.size != 0);
            supplies.extend(visibility.map(|visibility| Supply {
                class,
                binding,
                visibility,
                piece,
            }));
        };
        let one = |lower, space| Binding { space, lower, size: 1 };
        for (index, parameter) in self.parameters.iter().enumerate() {
            let (visibility, piece) = (parameter.visibility, Piece::Parameter(index));
            match parameter.kind {
                ParameterKind::Constants { register, space, .. } => {
                    add(ResourceClass::Cbv, one(register, space), visibility, piece);
                }
                ParameterKind::Descriptor { class, register, space, .. } => {
                    add(class, one(register, space), visibility, piece);
                }
                ParameterKind::Table(ref ranges) => {
                    for (position, range) in ranges.iter().enumerate() {
                        let piece = Piece::Range { parameter: index, range: position };
                        add(range.class, range.binding, visibility, piece);
                    }
                }
            }
        }
        for (index, sampler) in self.samplers.iter().enumerate() {
            let binding = one(sampler.register, sampler.space);
            add(ResourceClass::Sampler, binding, sampler.visibility, Piece::Sampler(index));
        }
        supplies.sort_by_key(|supply| (supply.class, supply.binding.space, supply.binding.lower));
        supplies
    }
}

impl Supply {
    fn is_visible_to(&self, viewer: Visibility) -> bool {
        self.visibility == Visibility::All || self.visibility == viewer
    }

    /// LLVM takes a static sampler to be visible everywhere.
    fn llvm_counts_for(&self, viewer: Visibility) -> bool {
        self.is_visible_to(viewer) || matches!(self.piece, Piece::Sampler(_))
    }

    fn clashes_with(&self, other: &Self) -> bool {
        self.class == other.class
            && self.binding.overlaps(other.binding)
            && (self.is_visible_to(other.visibility) || other.is_visible_to(self.visibility))
    }
}

impl fmt::Display for Supply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Binding { space, lower, .. } = self.binding;
        let upper = self.binding.upper();
        write!(f, "resource {} (space={space}, registers=[{lower}, {upper}])", self.class)
    }
}

/// One sweep, which remembers for each visibility the entry that reaches furthest.
fn overlaps(supplies: &[Supply], viewer: Visibility) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut furthest = [None::<&Supply>; Visibility::ALL.len()];
    let reach = |supply: &Supply| (supply.class, supply.binding.space, supply.binding.upper());
    for supply in supplies {
        for earlier in furthest.iter().flatten().filter(|earlier| earlier.clashes_with(supply)) {
            // To LLVM an unbounded range is its first register alone.
            let llvm_sees = earlier.llvm_counts_for(viewer)
                && supply.llvm_counts_for(viewer)
                && (!earlier.binding.is_unbounded()
                    || earlier.binding.lower == supply.binding.lower);
            let objection = if llvm_sees { BothReject } else { OnlyDxcRejects };
            let message = format!("{supply} overlaps with {earlier}");
            problems.push(Problem::new(objection, supply.piece, message));
        }
        let slot = &mut furthest[supply.visibility as usize];
        if slot.is_none_or(|earlier| reach(earlier) < reach(supply)) {
            *slot = Some(supply);
        }
    }
    problems
}

fn coverage(supplies: &[Supply], viewer: Visibility, used: &Resource) -> Option<Problem> {
    let (class, Binding { space, lower, .. }) = (used.ty.class, used.binding);
    // Of an array that runs to the end, only the first register needs an entry.
    let upper = Some(used.binding.upper()).filter(|&upper| upper != u32::MAX).unwrap_or(lower);
    let covering = || {
        supplies.iter().filter(|Supply { class: supplied, binding, .. }| {
            (*supplied, binding.space) == (class, space)
                && binding.lower <= lower
                && upper <= binding.upper()
        })
    };
    let name = &used.name;
    let Some(supply) = covering().find(|supply| supply.is_visible_to(viewer)) else {
        let llvm_accepts = covering().any(|supply| supply.llvm_counts_for(viewer));
        let message = format!(
            "{class} register {lower} in space {space} does not have a binding in the Root \
             Signature (resource `{name}`)"
        );
        let objection = if llvm_accepts { OnlyDxcRejects } else { BothReject };
        return Some(Problem::new(objection, Piece::Whole, message));
    };

    let kind = used.ty.kind;
    let is_address = kind.is_raw_or_structured()
        || kind == ResourceKind::AccelerationStructure
        || class == ResourceClass::Cbv;
    let (objection, what) = match supply.piece {
        Piece::Parameter(_) if !is_address => (BothReject, "a texture or typed buffer"),
        Piece::Parameter(_) if used.ty.has_counter => (OnlyDxcRejects, "a buffer with a counter"),
        _ => return None,
    };
    let message = format!(
        "{class} at register {lower} and space {space} is bound to {what}. {class} root \
         descriptors can only be Raw or Structured buffers. (resource `{name}`)"
    );
    Some(Problem::new(objection, supply.piece, message))
}
