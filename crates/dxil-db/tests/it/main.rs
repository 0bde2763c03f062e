mod cancel;
mod hlsl_model;
mod model;
mod permutations;
mod reuse;
