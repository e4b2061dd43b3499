//! How long `gatewayc` takes, by the number of services.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::messages::SHAPES;
use crate::report::Report;
use crate::{Arguments, built};

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    if !report.wants_measures() {
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let time = |command: &[&str]| {
        let start = Instant::now();
        let status = Command::new(built("gatewayc")?)
            .args(command)
            .current_dir(&folder)
            .stderr(Stdio::null())
            .status()?;
        ensure!(status.success(), "gatewayc {command:?} has failed");
        Ok(start.elapsed())
    };
    for services in
        [1, 10, 100].into_iter().filter(|services| arguments.picks("tool", &format!("{services} services")))
    {
        // Each has a schema of its own, of the nested shape.
        let write = |topic: &str| {
            let mut pipeline = "kafka: {bootstrapServers: $KAFKA, configuration: {schema.registry.url: $REGISTRY}}\nservices:\n".to_owned();
            for number in 0..services {
                fs::write(
                    folder.path().join(format!("{number}.avsc")),
                    SHAPES[1].schema.replace("gift", &format!("gift{number}")),
                )?;
                pipeline += &format!(
                    "- {{serviceName: s{number}, from: {{kafka: {{topics: in{number}, valueType: JSON}}}}, to: {{kafka: {{topic: {topic}}}}},
                       payloadConverters: [{{name: $JSON_to_Avro, parameters: {{schemaFilePath: {number}.avsc}}}}]}}\n"
                );
            }
            fs::write(folder.path().join("gateway.yaml"), pipeline)
        };
        write("before")?;
        time(&["build", "--debug"])?;
        write("after")?;
        let (check, debug, release) = (time(&["check"])?, time(&["build", "--debug"])?, time(&["build"])?);
        let size = folder.path().join("gateway").metadata()?.len() as f64 / f64::from(1 << 20);
        let figure = format!(
            "`check` {check:.0?}; after an edit, `build --debug` {debug:.1?}; `build` {release:.0?}, {size:.1} MiB"
        );
        report.measure(format!("{services} × Kafka to Kafka"), figure);
    }
    Ok(())
}
