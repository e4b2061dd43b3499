//! An embedded Diffusion server.
