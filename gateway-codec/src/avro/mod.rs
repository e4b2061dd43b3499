//! Avro: the schema model, and the rules that convert JSON to Avro and back.

pub mod container;
pub mod decode;
pub mod encode;
mod leaf;
mod logical;
pub mod native;
mod options;
mod plan;
mod resolve;
pub mod schema;
pub(crate) mod wire;

pub use leaf::{Base, Leaf};
pub use options::Options;
pub use plan::{first_length, to_json};
pub use resolve::Resolution;
pub use schema::{Schema, Strictness};
pub use wire::Datum;
