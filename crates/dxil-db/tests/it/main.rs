mod cancel;
mod model;
mod reuse;
