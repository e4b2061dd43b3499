//! Blanks out secrets before a file is shown in an excerpt.
//!
//! It works on the text, since it must also cover a file that does not parse, and comments.

use std::ops::Range;

/// Whether a key of this name holds a secret, even if it is misspelt.
pub fn looks_secret(key: &str) -> bool {
    const WORDS: [&str; 12] = [
        "passw",
        "passphrase",
        "pwd",
        "secret",
        "token",
        "userinfo",
        "jaas",
        "authorization",
        "cookie",
        "apikey",
        "keypem",
        "keystorekey",
    ];
    let simple: String = key.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    let tail = &simple[simple.len().saturating_sub("password".len())..];
    let names_a_place = ["url", "source", "location", "path"].iter().any(|end| simple.ends_with(end));
    !names_a_place
        && (WORDS.iter().any(|word| simple.contains(word)) || strsim::osa_distance(tail, "password") <= 2)
}

/// The same text, byte for byte in length, with stars for each secret.
pub fn mask(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    // A secret may go on over the lines that are indented further than its key.
    let mut secret_indent = None;
    for line in text.split_inclusive('\n') {
        let content = line.trim_end_matches(['\r', '\n']);
        let indent = content.len() - content.trim_start().len();
        let mut line = line.to_owned();
        if secret_indent.is_some_and(|outer| indent > outer || content.trim().is_empty()) {
            star(&mut line, indent..content.len());
        } else {
            secret_indent = None;
            for (key_start, value) in secret_values(content) {
                if value.end == content.len() {
                    secret_indent = Some(key_start);
                }
                if !is_lookup(&content[value.clone()]) {
                    star(&mut line, value);
                }
            }
            user_infos(content).for_each(|range| star(&mut line, range));
        }
        masked.push_str(&line);
    }
    masked
}

pub fn star(line: &mut String, range: Range<usize>) {
    line.replace_range(range.clone(), &"*".repeat(range.len()));
}

fn is_lookup(value: &str) -> bool {
    let Some(name) = value.trim().strip_prefix('$') else { return false };
    match name.strip_prefix('{') {
        Some(inside) => inside.find('}').is_some_and(|end| end + 1 == inside.len()),
        None => name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_'),
    }
}

fn is_in_key(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-')
}

/// Where each secret key starts, and what follows it. The colon may have been forgotten.
fn secret_values(line: &str) -> Vec<(usize, Range<usize>)> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(skipped) = line[at..].find(is_in_key) {
        let key_start = at + skipped;
        at = line[key_start..].find(|c| !is_in_key(c)).map_or(line.len(), |length| key_start + length);
        let before = line[..key_start].trim_end_matches(['"', '\'']);
        let after = line[at..].strip_prefix(['"', '\'']).unwrap_or(&line[at..]).trim_start();
        let is_key =
            after.starts_with([':', '=']) || before.trim_start_matches([' ', '\t', '-', '#']).is_empty();
        if is_key && looks_secret(&line[key_start..at]) {
            let value = after.strip_prefix([':', '=']).unwrap_or(after).trim_start();
            let range = value_range(line, line.len() - value.len());
            at = range.end;
            found.push((before.len(), range));
        }
    }
    found
}

/// The inside of a well-closed quoted value, or else the rest of the line.
fn value_range(line: &str, start: usize) -> Range<usize> {
    if let Some(inside) = line[start..].strip_prefix('"') {
        let mut is_escaped = false;
        let end = inside.find(|c| {
            let closes = c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            closes
        });
        let is_followed_well =
            |end: &usize| inside[end + 1..].trim_start().chars().next().is_none_or(|c| ",}".contains(c));
        if let Some(end) = end.filter(is_followed_well) {
            return start + 1..start + 1 + end;
        }
    }
    start..line.len()
}

/// What stands between `://` and the last `@` of the same word.
fn user_infos(line: &str) -> impl Iterator<Item = Range<usize>> {
    line.match_indices("://").filter_map(|(scheme_end, separator)| {
        let start = scheme_end + separator.len();
        let url = line[start..].split([' ', '"']).next()?;
        Some(start..start + url.rfind('@')?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_starred_however_they_are_written() {
        for text in [
            "password: hunter2",
            "  pasword: 'hunter2' # typo",
            "password hunter2",
            "# password: hunter2",
            "password: \"a\\\"hunter2\"",
            "password: \"a\"hunter2",
            "password: \"hunter2",
            "password: $hunter2",
            "{\"a\": 1, \"basic.auth.user.info\": \"k:hunter2\", \"b\": 2}",
            "diffusion: {url: x, password: hunter2}",
            "sasl.jaas.config: >\r\n  Login required\r\n\r\n  x=\"hunter2é\";\r\nb: 1",
            "url: https://me:p@ss/hunter2@host/a",
            "url: ws://host?password=hunter2",
            "Authorization: Bearer hunter2",
        ] {
            let masked = mask(text);
            assert!(!masked.contains("hunter2"), "{masked}");
            assert_eq!(masked.len(), text.len());
        }
    }

    #[test]
    fn all_else_stays_readable() {
        let text = "a:\n  password: ${env:PW}\n  url: ws://host:1/a\n  serviceName: tokens\n\"password\": \"$PW\",\n";
        assert_eq!(mask(text), text);
        assert_eq!(mask("{\"password\": \"abc\", \"b\": 2}"), "{\"password\": \"***\", \"b\": 2}");
    }
}
