//! DXIL's facts as data.
//!
//! Versions, stages, the op table, resources, flags, signatures and root signatures, and the plain
//! descriptions of a compiled [`Shader`] or [`Library`] from which container parts are written.
//! Nothing here knows the IR or a byte format.

#![deny(clippy::disallowed_methods)]

/// Declares an enumeration whose numbers and names DXIL fixes.
macro_rules! numbered {
    ($(#[$meta:meta])* pub enum $ty:ident { $($variant:ident = $number:literal $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $ty { $($variant = $number,)* }

        impl $ty {
            /// Every value, by rising number.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub const fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The value with this name, in either case.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.name().eq_ignore_ascii_case(name))
            }

            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        impl std::fmt::Display for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

pub mod annotation;
mod flags;
mod library;
mod node;
pub mod op;
pub mod reflection;
mod resource;
pub mod root_signature;
mod shader;
mod signature;
mod stage;
mod subobject;
mod target;

pub use flags::{Features, ShaderFlags};
pub use library::{Library, LibraryFunction, Requirements, unmangled};
pub use node::{GridField, Node, NodeFlags, NodeId, NodeLaunch, NodePort, NodeRecord};
pub use op::{Op, OpUse, Overload, Scalar};
pub use resource::{
    Binding, Contents, ElementType, FeedbackType, Resource, ResourceClass, ResourceKind,
    ResourceType, SamplerMode,
};
pub use shader::{
    Entry, InputPrimitive, MeshTopology, OutputPrimitive, Partitioning, Shader, StageProperties,
    TessellatorDomain, Topology, WaveSize,
};
pub use signature::{
    DoesNotFit, Interpolation, Interpretation, Location, SemanticKind, SignatureElement,
    SignaturePoint, Signatures,
};
pub use stage::{Stage, StageSet};
pub use subobject::{Subobject, SubobjectField, SubobjectKind, SubobjectReader};
pub use target::{ShaderModel, Target, TargetError, ValidatorVersion};
