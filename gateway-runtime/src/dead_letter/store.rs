//! Where a service's letters go: its topic if it has one, and otherwise its file.

use std::sync::Arc;

use super::{DeadLetterFile, Letter};
use crate::spine::{Outage, Part, Phase, Service};

pub struct DeadLetters {
    pub file: DeadLetterFile,
    /// A file of this size is full, and holds the service.
    pub most_bytes: u64,
    #[cfg(feature = "kafka")]
    pub topic: Option<crate::kafka::LetterTopic>,
}

impl DeadLetters {
    pub fn in_file(file: DeadLetterFile, most_bytes: u64) -> Self {
        Self {
            file,
            most_bytes,
            #[cfg(feature = "kafka")]
            topic: None,
        }
    }
}

/// Returns once the letters are safe. It gives up, and fails the service, only when that is out of time.
pub async fn keep(service: &Arc<Service>, letters: Vec<Letter>) -> bool {
    let count = letters.len();
    // What the topic cannot take goes to the file.
    #[cfg(feature = "kafka")]
    let letters = match &service.dead_letters.topic {
        Some(topic) => topic.send(service, letters).await,
        None => letters,
    };
    let is_kept = letters.is_empty() || keep_in_file(service, Arc::new(Letter::lines(&letters))).await;
    if is_kept {
        service.counters.dead_letters.add(count);
    }
    is_kept
}

async fn keep_in_file(service: &Arc<Service>, lines: Arc<Vec<u8>>) -> bool {
    let mut outage = Outage::new(service, Part::Storage);
    loop {
        let is_last_try = service.phase() >= Phase::Saving;
        let most_bytes = if is_last_try { u64::MAX } else { service.dead_letters.most_bytes };
        let (file, lines) = (service.dead_letters.file.clone(), lines.clone());
        let written = tokio::task::spawn_blocking(move || file.append(&lines, most_bytes)).await;
        let Err(error) = written.unwrap_or_else(|_| Err(anyhow::anyhow!("the writer panicked"))) else {
            return true;
        };
        if is_last_try {
            service.fail(error);
            return false;
        }
        tokio::select! {
            () = outage.retry(error) => {}
            () = service.reached(Phase::Saving) => {}
        }
    }
}
