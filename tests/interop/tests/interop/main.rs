//! The gateway against other people's clients. `tests/interop/run` installs them and runs this.

mod diffusion;
mod main_job;
mod process;
mod vendor_client;
