//! Logs on standard error, with repeats left out.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fmt};

use tracing::callsite::Identifier;
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

/// Each statement may log this many lines for one service in a period.
const BURST: u64 = 5;
const PERIOD: Duration = Duration::from_secs(30);

pub fn init(level: LevelFilter, is_json: bool) {
    let (format, recent) = (tracing_subscriber::fmt::format().with_target(false), Mutex::default());
    let logger = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(io::stderr)
        .with_ansi(!is_json && io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none())
        .log_internal_errors(false);
    // A program that calls `main` may have a subscriber of its own, which then stays.
    let _ = match is_json {
        true => logger
            .event_format(RateLimited { format: format.json().flatten_event(true), is_json, recent })
            .try_init(),
        false => logger.event_format(RateLimited { format, is_json, recent }).try_init(),
    };
    // A panic's text may quote a payload.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(at = panic.location().map(tracing::field::display), "a thread panicked");
    }));
}

struct RateLimited<F> {
    format: F,
    is_json: bool,
    recent: Mutex<HashMap<(Identifier, String), Period>>,
}

struct Period {
    start: Instant,
    lines: u64,
}

impl Period {
    /// `None` if this line is to be left out; else how many were left out before it.
    fn admit(&mut self, now: Instant) -> Option<u64> {
        if now.duration_since(self.start) >= PERIOD {
            let left_out = self.lines.saturating_sub(BURST);
            *self = Self { start: now, lines: 1 };
            return Some(left_out);
        }
        self.lines += 1;
        (self.lines <= BURST).then_some(0)
    }
}

impl<S, N, F> FormatEvent<S, N> for RateLimited<F>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
    F: FormatEvent<S, N>,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut out: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        if *event.metadata().level() >= Level::DEBUG {
            return self.format.format_event(context, out, event);
        }
        let mut service = ServiceName::default();
        event.record(&mut service);
        let now = Instant::now();
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let period = recent.entry((event.metadata().callsite(), service.0));
        let Some(left_out) = period.or_insert(Period { start: now, lines: 0 }).admit(now) else {
            return Ok(());
        };
        drop(recent);
        if left_out == 0 {
            return self.format.format_event(context, out, event);
        }
        let mut line = String::new();
        self.format.format_event(context, Writer::new(&mut line), event)?;
        match line.trim_end().strip_suffix('}').filter(|_| self.is_json) {
            Some(members) => writeln!(out, "{members},\"left_out\":{left_out}}}"),
            None => writeln!(out, "{} left_out={left_out}", line.trim_end()),
        }
    }
}

#[derive(Default)]
struct ServiceName(String);

impl Visit for ServiceName {
    fn record_str(&mut self, field: &Field, value: &str) {
        if field.name() == "service" {
            value.clone_into(&mut self.0);
        }
    }

    fn record_debug(&mut self, _: &Field, _: &dyn fmt::Debug) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_are_left_out_and_then_counted() {
        let start = Instant::now();
        let mut period = Period { start, lines: 0 };
        assert_eq!((0..100).filter_map(|_| period.admit(start)).count() as u64, BURST);
        assert_eq!(period.admit(start + PERIOD), Some(100 - BURST));
        assert_eq!(period.admit(start + PERIOD), Some(0));
    }
}
