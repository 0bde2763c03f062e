//! The facts that no other crate's tests reach. Root signatures are tested under `testdata/rules`.

mod ops;
mod ops_page;
mod targets;
