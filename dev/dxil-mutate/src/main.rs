//! Feeds damaged copies of valid inputs to the program, and reduces those that break it.
//!
//! The inputs go to one long-lived `dxil-incr --persistent_worker`. So none costs a process, each
//! meets a compiler that is warm from the last, and a stack overflow ends only the worker.

#[cfg(unix)]
mod campaign;
#[cfg(unix)]
mod mutate;
#[cfg(unix)]
mod ops;
#[cfg(unix)]
mod program;
#[cfg(unix)]
mod reduce;
#[cfg(unix)]
mod seeds;
#[cfg(unix)]
mod targets;

#[cfg(unix)]
fn main() -> anyhow::Result<()> {
    campaign::Campaign::from_arguments()?.run()
}

#[cfg(not(unix))]
fn main() -> anyhow::Result<()> {
    anyhow::bail!("dxil-mutate needs Unix, as the judges of the tests do")
}
