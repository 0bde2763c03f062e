mod cancel;
mod diagnostics;
mod hlsl_library;
mod hlsl_model;
mod model;
mod permutations;
mod reuse;
