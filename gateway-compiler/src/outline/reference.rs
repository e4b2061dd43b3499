//! Keeps `docs/reference.md` equal to what the compiler takes.

use std::collections::VecDeque;
use std::fs;

use super::{Keys, Outline};
use crate::syntax::cases::TestCase;
use crate::syntax::{Deployment, Section};

const HEAD: &str = "# Key reference

Every key of a [pipeline file](pipelines.md) and of a [test](testing.md). Words in capitals may be written in any case.

<!-- Made from the compiler's own types: UPDATE_DOCS=1 cargo test -p gateway-compiler reference -->
";

#[derive(Default)]
struct Page<'a> {
    text: String,
    seen: Vec<&'a str>,
    waiting: VecDeque<&'a Keys>,
}

impl<'a> Page<'a> {
    fn link(&mut self, keys: &'a Keys) -> String {
        let name = keys.name();
        assert!(!name.is_empty(), "a section has no doc comment");
        if !self.seen.contains(&name) {
            self.seen.push(name);
            self.waiting.push_back(keys);
        }
        let anchor = name.to_lowercase().replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "");
        format!("[{name}](#{})", anchor.replace(' ', "-"))
    }

    fn value(&mut self, outline: &'a Outline) -> String {
        match outline {
            Outline::Any => "anything".into(),
            Outline::Text => "text".into(),
            Outline::Number => "whole number".into(),
            Outline::Flag => "`true`, `false`".into(),
            Outline::Words(words) => quoted(words, ", "),
            Outline::List(item) => format!("list of {}", self.value(item)),
            Outline::Map(value) => format!("map to {}", self.value(value)),
            Outline::Keys(keys) => self.link(keys),
            Outline::OneKey(keys) => {
                let keys: Vec<_> =
                    keys.iter().map(|(key, value)| format!("`{key}`: {}", self.value(value))).collect();
                format!("one of<br>{}", keys.join("<br>"))
            }
            Outline::Either(all) => all.iter().map(|it| self.value(it)).collect::<Vec<_>>().join(" or "),
        }
    }

    fn section(&mut self, keys: &'a Keys) {
        let mut lines = vec![format!("\n## {}", keys.name())];
        if !keys.own.is_empty() {
            lines.push("\n| Key | Value | Meaning |\n|---|---|---|".into());
        }
        for key in &keys.own {
            assert!(!key.meaning.is_empty(), "`{}` of {} has no doc comment", key.spellings[0], keys.name());
            let (value, meaning) = (self.value(&key.value), key.meaning.trim().trim_end_matches('.'));
            lines.push(format!("| {} | {value} | {meaning} |", quoted(key.spellings, " or ")));
        }
        if !keys.parts.is_empty() {
            let parts: Vec<_> = keys.parts.iter().map(|part| self.link(part)).collect();
            lines.push(format!("\nAlso the keys of: {}.", parts.join(", ")));
        }
        if !keys.ignored.is_empty() {
            lines.push(format!("\nAccepted, with no effect: {}.", quoted(keys.ignored, ", ")));
        }
        if let Some(first) = keys.cases.first() {
            lines.push(format!("\n| `{}` | Key | Value |\n|---|---|---|", first.when.0));
        }
        for case in &keys.cases {
            lines.push(format!(
                "| `{}` | `{}` | {} |",
                case.when.1,
                case.path.join("."),
                self.value(&case.value)
            ));
        }
        self.text += &(lines.join("\n") + "\n");
    }
}

fn quoted(words: &[&str], separator: &str) -> String {
    words.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(separator)
}

#[test]
fn the_manual_has_every_key() {
    let roots = [Deployment::keys(), TestCase::keys()];
    let mut page = Page { text: HEAD.into(), ..Page::default() };
    for root in &roots {
        page.link(root);
        while let Some(keys) = page.waiting.pop_front() {
            page.section(keys);
        }
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reference.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, &page.text).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == page.text,
        "{path} is out of date: run this with UPDATE_DOCS=1"
    );
}
