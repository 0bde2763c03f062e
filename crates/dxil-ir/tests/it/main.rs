mod dominators;
mod errors;
mod round_trip;
mod split;
mod structure;
