//! Runs the embedded servers until stopped, after printing their addresses as one line of JSON.

use gateway_dev::kafka::Kafka;
use gateway_dev::{diffusion, registry};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let kafka = Kafka::start()?;
    let registry = registry::Registry::start(registry::Options::default()).await?;
    let local = diffusion::Server::start(diffusion::Options::default()).await?;
    let remote = diffusion::Server::start(diffusion::Options::default()).await?;
    let addresses = serde_json::json!({
        "kafka": kafka.address(),
        "registry": registry.url(),
        "diffusion": local.url(),
        "remoteDiffusion": remote.url(),
    });
    println!("{addresses}");
    std::future::pending().await
}
