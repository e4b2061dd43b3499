//! Each service's typed chain, for people.

use gateway_manifest::Service;

use crate::plan::{Arm, Plan};

impl Plan {
    pub fn explain(&self) -> String {
        let services = self.manifest.services.iter().zip(&self.chains);
        services.map(|(service, chain)| explain(service, &chain.arms)).collect::<Vec<_>>().join("\n")
    }
}

/// A line for each step, with a column for each type that the source may give.
fn explain(service: &Service, arms: &[Arm]) -> String {
    let row = |label: String, cell: &dyn Fn(&Arm) -> String| {
        std::iter::once(label).chain(arms.iter().map(cell)).collect()
    };
    let mut rows: Vec<Vec<String>> =
        vec![row(format!("from {}", service.source), &|arm| arm.input.to_string())];
    for (index, name) in service.converters.iter().enumerate() {
        let output = |arm: &Arm| {
            arm.steps.iter().rfind(|step| step.converter == Some(index)).map(|it| it.output.to_string())
        };
        rows.push(row(format!("  →  {name}"), &|arm| output(arm).unwrap_or_default()));
    }
    rows.push(row(format!("to   {}", service.sink), &|arm| arm.output().to_string()));

    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let mut text = format!("{}\n", service.name.escape_debug());
    for row in &rows {
        let cells = row
            .iter()
            .enumerate()
            .map(|(column, cell)| format!("  {cell}{}", " ".repeat(width(column) - cell.chars().count())));
        text += cells.collect::<String>().trim_end();
        text.push('\n');
    }
    text
}
