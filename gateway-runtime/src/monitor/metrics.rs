//! The counters in Prometheus's text format.

use std::fmt::{Display, Write};
use std::sync::Arc;

use super::health::Health;
use crate::spine::{Counter, Counters, Part, Service};

type Pick = fn(&Counters) -> &Counter;

const COUNTERS: [(&str, &str, Pick); 13] = [
    ("received_messages", "Messages taken from the source", |all| &all.received),
    ("received_bytes", "The bytes of their keys, headers and values", |all| &all.received_bytes),
    ("delivered_messages", "Messages that the sink has confirmed", |all| &all.delivered),
    ("delivered_bytes", "The bytes of their values", |all| &all.delivered_bytes),
    ("filtered_messages", "Left out by a converter, or by `onNull: SKIP`", |all| &all.filtered),
    ("skipped_messages", "Failures dropped by `onError: SKIP`", |all| &all.skipped),
    ("refused_messages", "Failures that their sender was told of", |all| &all.refused),
    ("dead_letters", "Dead letters written", |all| &all.dead_letters),
    ("undelivered_messages", "Not confirmed when the service ended", |all| &all.undelivered),
    ("retries", "Attempts made again in an outage", |all| &all.retries),
    ("declined_topics", "Diffusion topics of a type that the service does not take", |all| {
        &all.declined_topics
    }),
    ("gaps", "Times that messages may have been missed", |all| &all.gaps),
    ("lost_messages", "Received, and neither delivered nor saved", |all| &all.lost),
];

pub fn render(services: &[Arc<Service>]) -> String {
    let mut page = Page { text: String::new(), services };
    for (name, help, pick) in COUNTERS {
        page.family(&format!("{name}_total"), "counter", help, |service, line| {
            line("", "", &pick(&service.counters).get());
        });
    }
    page.family(
        "lag_messages",
        "gauge",
        "Messages that wait, in Kafka, the queue or memory",
        |service, line| {
            line("", "", &service.counters.lag());
        },
    );
    page.family("up", "gauge", "0 while the `part` has an outage", |service, line| {
        for part in Part::ALL {
            line("", &format!(",part=\"{}\"", part.name()), &u8::from(service.outages.of(part).is_none()));
        }
    });
    page.family("state", "gauge", "1 for the service's `state`", |service, line| {
        let health = Health::of(service);
        for state in Health::ALL {
            line("", &format!(",state=\"{}\"", state.name()), &u8::from(state == health));
        }
    });
    page.family(
        "latency_seconds",
        "histogram",
        "From the source until confirmed or kept",
        |service, line| {
            let latency = &service.counters.latency;
            let mut count = 0;
            for (bound, within) in latency.within() {
                line("_bucket", &format!(",le=\"{bound}\"").replace("inf", "+Inf"), &within);
                count = within;
            }
            line("_sum", "", &latency.total_seconds());
            line("_count", "", &count);
        },
    );
    page.text
}

struct Page<'a> {
    text: String,
    services: &'a [Arc<Service>],
}

/// Takes the name's suffix, further labels, and the value.
type Line<'a> = &'a mut dyn FnMut(&str, &str, &dyn Display);

impl Page<'_> {
    fn family(&mut self, name: &str, kind: &str, help: &str, lines: impl Fn(&Service, Line<'_>)) {
        let _ = writeln!(self.text, "# HELP gateway_{name} {help}\n# TYPE gateway_{name} {kind}");
        for service in self.services {
            let label = service.name().replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            lines(service, &mut |suffix, labels, value| {
                let _ = writeln!(self.text, "gateway_{name}{suffix}{{service=\"{label}\"{labels}}} {value}");
            });
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_metric() {
        let manual = include_str!("../../../docs/monitoring.md");
        for line in super::render(&[]).lines().filter_map(|line| line.strip_prefix("# HELP ")) {
            let (name, help) = line.split_once(' ').unwrap();
            assert!(manual.contains(&format!("| `{name}` | {help}")), "| `{name}` | {help} |");
        }
    }
}
