//! The figures, as tables or as lines of JSON.

use std::collections::BTreeSet;

use serde_json::{Value, json};

/// CPU nanoseconds per message, and whose they are. Ours comes first, and a peer's name starts with its language.
pub type Times = Vec<(f64, &'static str)>;

struct Row {
    suite: &'static str,
    case: String,
    times: Times,
    remark: String,
}

pub struct Report {
    is_json: bool,
    rows: Vec<Row>,
    /// What is not a time for each message.
    measures: Vec<(String, String)>,
}

fn language(peer: &'static str) -> &'static str {
    peer.split('-').next().unwrap_or(peer)
}

impl Row {
    fn best(&self, wanted: &str) -> Option<(f64, &'static str)> {
        self.times[1..]
            .iter()
            .copied()
            .filter(|(_, name)| language(name) == wanted)
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn ratio(&self, language: &str) -> Option<f64> {
        Some(self.best(language)?.0 / self.times[0].0)
    }
}

impl Report {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, rows: Vec::new(), measures: Vec::new() }
    }

    pub fn wants_measures(&self) -> bool {
        !self.is_json
    }

    pub fn add(&mut self, suite: &'static str, case: &str, times: Times, remark: String) {
        let rounded = |time: f64| (time * 10.0).round() / 10.0;
        let peers: Value = times[1..].iter().map(|(time, name)| (*name, rounded(*time))).collect();
        let line = json!({ "suite": suite, "case": case, "ours": rounded(times[0].0), "peers": peers });
        if self.is_json {
            println!("{line}")
        } else {
            eprintln!("{line}")
        }
        self.rows.push(Row { suite, case: case.to_owned(), times, remark });
    }

    pub fn measure(&mut self, what: impl Into<String>, figure: String) {
        self.measures.push((what.into(), figure));
    }

    pub fn print(&self) {
        if self.is_json {
            return;
        }
        let mut seen = BTreeSet::new();
        for suite in self.rows.iter().map(|row| row.suite).filter(|suite| seen.insert(*suite)) {
            print_suite(suite, &self.rows.iter().filter(|row| row.suite == suite).collect::<Vec<_>>());
        }
        if !self.measures.is_empty() {
            println!("\n| Measure | Figure |\n|---|---|");
            self.measures.iter().for_each(|(what, figure)| println!("| {what} | {figure} |"));
        }
    }
}

fn print_suite(suite: &str, rows: &[&Row]) {
    let languages: BTreeSet<_> =
        rows.iter().flat_map(|row| &row.times[1..]).map(|(_, name)| language(name)).collect();
    let columns =
        |cell: &dyn Fn(&str) -> String| languages.iter().rev().map(|it| cell(it)).collect::<String>();
    println!("\n| `{suite}` | Ours |{} |", columns(&|language| format!(" Best in {language} | ÷ ours |")));
    println!("|---|--:|{}---|", columns(&|_| "---|--:|".into()));
    for row in rows {
        let peer = |language: &str| match row.best(language).zip(row.ratio(language)) {
            Some(((time, name), ratio)) => {
                format!(" {time:.0}, {} | {ratio:.1} |", &name[language.len() + 1..])
            }
            None => " | |".into(),
        };
        println!("| {} | {:.0} |{} {} |", row.case, row.times[0].0, columns(&peer), row.remark);
    }
    let mean = |language: &str| {
        let logarithms: Vec<f64> = rows.iter().filter_map(|row| row.ratio(language)).map(f64::ln).collect();
        format!(" | **{:.1}** |", (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
    };
    if !languages.is_empty() {
        println!("| **Geometric mean** | |{} |", columns(&mean));
    }
}
