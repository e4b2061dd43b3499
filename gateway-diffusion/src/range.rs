//! The ranges in a time series' specification.

/// Some of the latest events.
#[derive(Debug, Clone, Copy)]
pub struct EventRange {
    pub count: usize,
    pub milliseconds: u64,
}

impl EventRange {
    /// Reads `limit 5`, `last 10s`, or both.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let mut words = text.split_whitespace().peekable();
        words.peek()?;
        let mut range = Self { count: usize::MAX, milliseconds: u64::MAX };
        while let Some(word) = words.next() {
            let argument = words.next()?;
            match word {
                "limit" => range.count = argument.parse().ok()?,
                "last" => {
                    let number = argument.trim_end_matches(char::is_alphabetic);
                    let unit = match &argument[number.len()..] {
                        "ms" => 1,
                        "s" => 1000,
                        "h" => 3_600_000,
                        _ => return None,
                    };
                    range.milliseconds = number.parse::<u64>().ok()?.saturating_mul(unit);
                }
                _ => return None,
            }
        }
        Some(range)
    }
}
