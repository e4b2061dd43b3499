//! A service must not feed its own source, and two must not take each other's messages.

use gateway_codec::message::Message;
use gateway_codec::template::{Part, Target, Template};
use gateway_diffusion::{Selector, is_in_branch, trim_slashes};
use gateway_manifest::{
    DiffusionSink, DiffusionSource, FileSource, HttpSource, KafkaSink, KafkaSource, Sink, Source,
};

use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::kafka::BOOTSTRAP_SERVERS;
use crate::lower::kafka_source::reads_topic;
use crate::lower::stream::is_same_path;
use crate::plan::DraftService;

pub fn check(service: &DraftService, diagnostics: &mut Diagnostics) {
    let (Some(source), Some(sink)) = (&service.source, &service.sink) else { return };
    let is_loop = match (&source.manifest, &sink.manifest) {
        (Some(Source::File(from)), Some(Sink::File(to))) => reads_file(from, &to.path),
        (Some(Source::Http(from)), Some(Sink::Http(to))) => is_listener(from, &to.url),
        (Some(Source::Kafka(from)), Some(Sink::Kafka(to))) => reads_own_topic(from, to),
        (Some(Source::Diffusion(from)), Some(Sink::Diffusion(to))) => selects_own_topic(from, to),
        _ => false,
    };
    if is_loop {
        let error = Diagnostic::error("this service feeds its own source: that is a loop");
        diagnostics.push(
            error.label(sink.span, "what is written here").label(source.span, "is read again by this source"),
        );
    }
}

fn reads_file(source: &FileSource, written: &Template) -> bool {
    let (read, path) = (source.path.text(), written.to_string());
    let (folder, name) = path.rsplit_once('/').unwrap_or((".", &path));
    let any_case = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    let matches_name = |pattern: String| {
        // `${topic}` is the name of a file that the pattern has matched.
        let name = name.replace(&Part::Topic.to_string(), &pattern.replace(['*', '?'], "x"));
        glob::Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches_with(&name, any_case))
    };
    is_same_path(&read, &path)
        || is_same_path(&read, folder)
            && source.pattern.as_ref().is_none_or(|pattern| matches_name(pattern.text()))
}

fn is_listener(source: &HttpSource, url: &Template) -> bool {
    let url = url.to_string();
    let target =
        url.split('/').nth(2).and_then(HttpSource::address).filter(|target| target.ip().is_loopback());
    target
        .zip(HttpSource::address(&source.listen.text()))
        .is_some_and(|(target, own)| target.port() == own.port())
}

/// Names that the source may read. For a pattern they are guesses, which `reads_topic` sifts.
fn example_topics(source: &KafkaSource) -> Vec<String> {
    let examples = |topic: String| match source.topic_is_pattern {
        true => ["a", "1", ""].map(|fill| simplest_match(&topic, fill)).to_vec(),
        false => vec![topic],
    };
    source
        .topics
        .iter()
        .flat_map(|topic| examples(topic.text()))
        .filter(|name| reads_topic(source, name))
        .collect()
}

/// The pattern's literal characters, with `fill` for each class.
fn simplest_match(pattern: &str, fill: &str) -> String {
    let (mut name, mut rest) = (String::new(), pattern.chars());
    while let Some(character) = rest.next() {
        match character {
            '\\' => name
                .extend(rest.next().map(|it| if it.is_alphabetic() { fill.to_owned() } else { it.into() })),
            '[' => name.extend(rest.find(|it| *it == ']').map(|_| fill)),
            '{' => drop(rest.find(|it| *it == '}')),
            '.' => name.push_str(fill),
            '^' | '$' | '*' | '+' | '?' | '(' | ')' => {}
            literal => name.push(literal),
        }
    }
    name
}

fn reads_own_topic(source: &KafkaSource, sink: &KafkaSink) -> bool {
    let written_for = |read: &str| -> String {
        let part = |part: &Part| match part {
            Part::Text(text) => text.replace('/', "."),
            Part::Lookup(_) => part.to_string(),
            Part::Topic | Part::Path { .. } => read.to_owned(),
            _ => "1".to_owned(),
        };
        sink.topic.parts.iter().map(part).collect()
    };
    let is_own_name = sink.topic == Template::of(Part::Topic);
    let is_read = |name: &str| reads_topic(source, &written_for(name));
    is_same_cluster(&source.connection, &sink.connection)
        && (is_own_name || is_read("?") || example_topics(source).iter().any(|name| is_read(name)))
}

/// Tries paths that the source may read, at several depths.
fn selects_own_topic(source: &DiffusionSource, sink: &DiffusionSink) -> bool {
    let Some(text) = source.selector.as_ref().or(source.trigger.as_ref()).map(|it| it.text()) else {
        return false;
    };
    let selector = Selector::parse(&text).ok().filter(|_| source.selector.is_some());
    let is_read =
        |path: &str| selector.as_ref().map_or(is_in_branch(path, trim_slashes(&text)), |it| it.matches(path));
    let parts = sink.topic.parts.iter().map(|part| match part {
        Part::Text(_) | Part::Topic | Part::Path { .. } | Part::Key => part.clone(),
        Part::Lookup(_) => Part::Text(part.to_string()),
        _ => Part::Text("1".into()),
    });
    let mapping = Template { parts: parts.collect() };
    let is_read_again = |topic: &str| {
        let (message, mut path) =
            (Message { topic, key: Some(topic.as_bytes()), ..Message::default() }, Vec::new());
        let written = mapping.render(&message, Default::default(), Target::DiffusionPath, &mut path);
        written.is_ok() && is_read(&String::from_utf8_lossy(&path))
    };
    let roots = text.split("////").flat_map(|member| {
        let member = member.trim_start_matches(['#', '>', '?', '*']).trim_matches('/');
        [member.to_owned(), simplest_match(member, "a"), simplest_match(member, "1")]
    });
    let mut examples =
        roots.flat_map(|root| (0..6).map(move |depth| format!("{root}{}", "/a".repeat(depth))));
    let is_own_path = matches!(sink.topic.parts[..], [Part::Topic | Part::Path { start: 0, length: 0 }]);
    source.connection.url == sink.connection.url
        && (is_own_path || examples.any(|path| is_read(&path) && is_read_again(&path)))
}

fn is_same_cluster(a: &gateway_manifest::KafkaConnection, b: &gateway_manifest::KafkaConnection) -> bool {
    a.properties.get(BOOTSTRAP_SERVERS) == b.properties.get(BOOTSTRAP_SERVERS)
}

/// Members of one group share a topic's partitions, so each service would get only a part of it.
pub fn check_groups(services: &[DraftService], diagnostics: &mut Diagnostics) {
    let listeners = services.iter().filter_map(|service| match service.source.as_ref()? {
        end @ crate::plan::SourceEnd { manifest: Some(Source::Kafka(source)), .. } => {
            Some((end.span, source))
        }
        _ => None,
    });
    let listeners: Vec<_> = listeners.collect();
    let reads_any_of =
        |a: &KafkaSource, b: &KafkaSource| example_topics(b).iter().any(|name| reads_topic(a, name));
    for (index, (span, later)) in listeners.iter().enumerate() {
        let rival = listeners[..index].iter().find(|(_, first)| {
            first.consumer_group == later.consumer_group
                && is_same_cluster(&first.connection, &later.connection)
                && (first.topics == later.topics || reads_any_of(first, later) || reads_any_of(later, first))
        });
        if let Some((first, _)) = rival {
            let error = Diagnostic::error(
                "two services share a consumer group and a topic, so each would get only part of it",
            );
            diagnostics.push(
                error
                    .label(*span, "this source")
                    .label(*first, "and this one")
                    .help("give each its own `consumerGroup`"),
            );
        }
    }
}
