//! The interpreter against lavapipe and known results, and the comparison against planted faults.
//! DXC compiles every shader, so no fault of ours can hide one here.

mod comparing;
mod running;
