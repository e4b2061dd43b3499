//! A service's ends in a few words, as its pipeline names them.

use std::fmt;

use gateway_codec::template::{Target, Template};

use crate::{Service, Setting, Sink, Source};

impl Service {
    /// From the source, through the converters, to the sink.
    pub fn route(&self) -> String {
        [&[self.source.to_string()][..], &self.converters, &[self.sink.to_string()]].concat().join(" → ")
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Diffusion(source) if source.selector.is_none() => f.write_str("Diffusion on demand"),
            Self::Diffusion(source) => write!(f, "Diffusion {}", source.selector_text()),
            Self::File(source) => write!(f, "file {}", source.path.text()),
            Self::Http(source) => write!(f, "HTTP {}", source.listen.text()),
            Self::Kafka(source) => {
                write!(f, "Kafka {}", source.topics.iter().map(Setting::text).collect::<Vec<_>>().join(", "))
            }
            Self::Stdin => f.write_str("stdin"),
        }
    }
}

impl Sink {
    pub fn connector(&self) -> &'static str {
        match self {
            Self::Diffusion(_) => "Diffusion",
            Self::File(_) => "file",
            Self::Http(_) => "HTTP",
            Self::Kafka(_) => "Kafka",
            Self::Stdout => "stdout",
        }
    }

    /// The template that says where each message goes.
    pub fn destination(&self) -> Option<(&Template, Target)> {
        match self {
            Self::Diffusion(sink) => Some((&sink.topic, Target::DiffusionPath)),
            Self::File(sink) => Some((&sink.path, Target::FilePath)),
            Self::Http(sink) => Some((&sink.url, Target::Url)),
            Self::Kafka(sink) => Some((&sink.topic, Target::KafkaTopic)),
            Self::Stdout => None,
        }
    }
}

impl fmt::Display for Sink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.connector())?;
        self.destination().map_or(Ok(()), |(template, _)| write!(f, " {template}"))
    }
}
