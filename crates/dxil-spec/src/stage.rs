//! Shader stages, and sets of them.

use std::fmt;

use crate::ShaderModel;

numbered! {
    /// A shader stage, numbered as in the container and named as in a triple or `[shader("...")]`.
    pub enum Stage {
        Pixel = 0 "pixel",
        Vertex = 1 "vertex",
        Geometry = 2 "geometry",
        Hull = 3 "hull",
        Domain = 4 "domain",
        Compute = 5 "compute",
        Library = 6 "library",
        RayGeneration = 7 "raygeneration",
        Intersection = 8 "intersection",
        AnyHit = 9 "anyhit",
        ClosestHit = 10 "closesthit",
        Miss = 11 "miss",
        Callable = 12 "callable",
        Mesh = 13 "mesh",
        Amplification = 14 "amplification",
        Node = 15 "node",
    }
}

impl Stage {
    /// The `cs` of `cs_6_0` and of `!dx.shaderModel`. Stages that only libraries hold have none.
    pub const fn profile_prefix(self) -> Option<&'static str> {
        Some(match self {
            Self::Pixel => "ps",
            Self::Vertex => "vs",
            Self::Geometry => "gs",
            Self::Hull => "hs",
            Self::Domain => "ds",
            Self::Compute => "cs",
            Self::Library => "lib",
            Self::Mesh => "ms",
            Self::Amplification => "as",
            _ => return None,
        })
    }

    pub fn from_profile_prefix(prefix: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|stage| stage.profile_prefix() == Some(prefix))
    }

    /// The Shader Model that introduced the stage.
    pub const fn first_model(self) -> ShaderModel {
        match self {
            Self::Node => ShaderModel::V6_8,
            Self::Mesh | Self::Amplification => ShaderModel::V6_5,
            Self::Library => ShaderModel::V6_3,
            _ if self.is_ray_tracing() => ShaderModel::V6_3,
            _ => ShaderModel::V6_0,
        }
    }

    pub const fn is_ray_tracing(self) -> bool {
        StageSet::RAY_TRACING.contains(self)
    }

    /// Whether threads run in groups, with `numthreads` and groupshared memory.
    pub const fn has_thread_groups(self) -> bool {
        StageSet::THREAD_GROUPS.contains(self)
    }
}

/// A set of stages: bit `n` stands for stage `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StageSet(u16);

impl StageSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u16::MAX);
    pub const THREAD_GROUPS: Self =
        Self::of(&[Stage::Compute, Stage::Mesh, Stage::Amplification, Stage::Node]);
    pub const RAY_TRACING: Self = Self::of(&[
        Stage::RayGeneration,
        Stage::Intersection,
        Stage::AnyHit,
        Stage::ClosestHit,
        Stage::Miss,
        Stage::Callable,
    ]);

    pub const fn of(stages: &[Stage]) -> Self {
        match stages {
            [] => Self::NONE,
            [first, rest @ ..] => Self::of(rest).with(*first),
        }
    }

    pub const fn with(self, stage: Stage) -> Self {
        Self(self.0 | 1 << stage as u16)
    }

    /// The stages numbered up to and including `last`.
    pub const fn up_to(last: Stage) -> Self {
        Self(u16::MAX >> (Stage::Node as u16 - last as u16))
    }

    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn contains(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u16 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn bits(self) -> u16 {
        self.0
    }

    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.iter().copied().filter(move |&stage| self.contains(stage))
    }
}

impl fmt::Display for StageSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ALL => f.pad("all"),
            Self::NONE => f.pad("none"),
            _ => f.pad(&self.iter().map(Stage::name).collect::<Vec<_>>().join(", ")),
        }
    }
}
