//! Avro: the schema model, and the rules that convert JSON to Avro and back.

mod options;
pub mod schema;
mod wire;

pub use options::Options;
pub use schema::Schema;
