mod cancel;
mod diagnostics;
mod hlsl_library;
mod hlsl_model;
mod manual;
mod model;
mod permutations;
mod reuse;
