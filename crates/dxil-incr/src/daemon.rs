//! A process that keeps compilers warm for short-lived clients.
//!
//! It only compiles. The cache, the jobserver, the outputs and the environment stay with the
//! client, so a daemon that dies or hangs can leave nothing half done.

mod client;
mod protocol;
mod server;
mod socket;

use std::time::Duration;

use bytesize::ByteSize;
use dxil_driver::{Exit, Failure};

pub use self::client::Client;
use self::protocol::{Command, Reply};
use crate::console::{Console, count};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Start the daemon, unless it is running
    Start(Limits),
    /// Say whether it is running; the exit status is 1 if not
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Stop it
    Stop,
    /// Be the daemon, in the foreground
    Run(Limits),
}

#[derive(clap::Args)]
pub struct Limits {
    /// Exit after so long without a request
    #[arg(long, value_name = "SECONDS", env = "DXIL_INCR_DAEMON_IDLE", default_value_t = 1800)]
    idle: u64,
    /// Drop the compilers unused for longest beyond this
    #[arg(long, value_name = "SIZE", env = "DXIL_INCR_DAEMON_MEMORY", default_value = "2GiB")]
    memory: ByteSize,
}

pub fn command(console: &Console, action: Action) -> Result<Exit, Failure> {
    let address = socket::Address::from_environment();
    let failed = |doing| {
        let address = &address;
        move |error| Failure::error(format!("cannot {doing} the daemon at {address}: {error}"))
    };
    match action {
        Action::Run(Limits { idle, memory }) => {
            server::run(&address, Duration::from_secs(idle), memory.as_u64())
                .map_err(failed("run"))?;
        }
        Action::Start(Limits { idle, memory }) => {
            let limits = [format!("--idle={idle}"), format!("--memory={}", memory.as_u64())];
            client::connect_or_start(&address, &limits).map_err(failed("start"))?;
        }
        Action::Stop => _ = client::ask(&address, Command::Stop).map_err(failed("stop"))?,
        Action::Status { json } => {
            let Some(Reply::Status(status)) =
                client::ask(&address, Command::Status).map_err(failed("reach"))?
            else {
                console.print(if json { "null\n" } else { "not running\n" })?;
                return Ok(Exit::Errors);
            };
            console.print(if json {
                crate::json_line(&status)
            } else {
                describe(&address, &status)
            })?;
        }
    }
    Ok(Exit::Success)
}

fn describe(address: &socket::Address, status: &protocol::Status) -> String {
    format!(
        "running as process {} at {address}, version {}\n{} served, {} warm in about {} of {}\n",
        status.pid,
        status.identity,
        count(status.compiles, "compile"),
        count(status.warm, "shader"),
        ByteSize(status.memory),
        ByteSize(status.memory_limit),
    )
}
