//! The gateway against other people's clients. `tests/interop/run` installs them and runs this.

mod diffusion;
mod kafka;
mod main_job;
mod replication;
mod vendor_client;

use gateway_interop_tests::process;
