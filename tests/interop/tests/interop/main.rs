//! The gateway against other people's clients. `tests/interop/run` installs them and runs this.

mod diffusion;
mod process;
mod vendor_client;
