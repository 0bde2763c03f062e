mod cancel;
mod model;
mod permutations;
mod reuse;
