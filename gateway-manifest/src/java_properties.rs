//! Values as Java's Kafka clients write them. The compiler reads a literal one, and the runtime
//! one that a look-up gave. No error quotes a value.

use std::iter::Peekable;
use std::str::Chars;

pub const JAAS: &str = "sasl.jaas.config";
pub const USERNAME: &str = "sasl.username";
pub const PASSWORD: &str = "sasl.password";
pub const MECHANISM: &str = "sasl.mechanism";

/// The name and value under which librdkafka takes a property. Its own spelling stays as it is.
pub fn translate<'a>(name: &'a str, value: &str) -> Result<(&'a str, String), &'static str> {
    let value = match (name, value.trim()) {
        ("buffer.memory", bytes) => {
            let bytes: u64 = bytes.parse().map_err(|_| "expected a number of bytes")?;
            let kibibytes = bytes.div_ceil(1024).clamp(1, i32::MAX as u64);
            return Ok(("queue.buffering.max.kbytes", kibibytes.to_string()));
        }
        ("socket.send.buffer.bytes" | "socket.receive.buffer.bytes" | "connections.max.idle.ms", "-1") => "0",
        ("batch.size", "0") => "1",
        ("ssl.endpoint.identification.algorithm", "") => "none",
        ("partitioner", class) => partitioner(class)?,
        ("partition.assignment.strategy", classes) => return Ok((name, assignors(classes)?)),
        (MECHANISM, given) => ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(given))
            .ok_or("the mechanisms are PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512: use one, or mutual TLS")?,
        _ => value,
    };
    Ok((name, value.to_owned()))
}

/// A class's name without its package.
pub fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class).trim()
}

fn partitioner(class: &str) -> Result<&str, &'static str> {
    match simple_name(class) {
        "DefaultPartitioner" => Ok("murmur2_random"),
        "RoundRobinPartitioner" | "UniformStickyPartitioner" => Ok("random"),
        _ if class.contains('.') => Err("a Java partitioner cannot run here: steer records with `key`"),
        own => Ok(own),
    }
}

fn assignors(classes: &str) -> Result<String, &'static str> {
    const COOPERATIVE: &str = "cooperative-sticky";
    let assignor = |class| match simple_name(class) {
        "RangeAssignor" | "range" => Ok("range"),
        "RoundRobinAssignor" | "roundrobin" => Ok("roundrobin"),
        "CooperativeStickyAssignor" | COOPERATIVE => Ok(COOPERATIVE),
        _ => Err("expected `RangeAssignor`, `RoundRobinAssignor` or `CooperativeStickyAssignor`"),
    };
    let mut names = classes.split(',').map(assignor).collect::<Result<Vec<_>, _>>()?;
    // librdkafka cannot mix the two ways to rebalance, so the preferred assignor decides.
    let is_cooperative = names.first() == Some(&COOPERATIVE);
    names.retain(|name| (*name == COOPERATIVE) == is_cooperative);
    Ok(names.join(","))
}

/// The login in a `sasl.jaas.config`.
pub struct Login {
    pub username: String,
    pub password: String,
}

const MALFORMED: &str = "expected `MODULE required username=\"NAME\" password=\"PASSWORD\";`";

impl Login {
    pub fn from_jaas(text: &str) -> Result<Self, &'static str> {
        let mut rest = text.chars().peekable();
        if !matches!(simple_name(&word(&mut rest)?), "PlainLoginModule" | "ScramLoginModule") {
            return Err(
                "the login modules are `PlainLoginModule` and `ScramLoginModule`: use one, or mutual TLS",
            );
        }
        if !["required", "requisite", "sufficient", "optional"].contains(&&*word(&mut rest)?.to_lowercase()) {
            return Err(MALFORMED);
        }
        let (mut username, mut password) = (None, None);
        while skip_blanks(&mut rest).is_some_and(|next| next != ';') {
            let option = word(&mut rest)?;
            skip_blanks(&mut rest);
            rest.next_if_eq(&'=').ok_or(MALFORMED)?;
            let value = word(&mut rest)?;
            match option.as_str() {
                "username" => username = Some(value),
                "password" => password = Some(value),
                "tokenauth" if value.eq_ignore_ascii_case("true") => {
                    return Err("delegation tokens are not supported: log in as a SCRAM user");
                }
                _ => {}
            }
        }
        rest.next();
        if skip_blanks(&mut rest).is_some() {
            return Err("expected one login module, and nothing after its `;`");
        }
        Ok(Self { username: username.ok_or(MALFORMED)?, password: password.ok_or(MALFORMED)? })
    }
}

/// Gives the next character. A backslash is what continued the line in a `.properties` file.
fn skip_blanks(rest: &mut Peekable<Chars<'_>>) -> Option<char> {
    while rest.next_if(|&c| c.is_whitespace() || c == '\\').is_some() {}
    rest.peek().copied()
}

/// A bare or quoted word.
fn word(rest: &mut Peekable<Chars<'_>>) -> Result<String, &'static str> {
    skip_blanks(rest);
    let Some(quote) = rest.next_if(|c| ['"', '\''].contains(c)) else {
        let is_in_word = |c: &char| !c.is_whitespace() && !['=', ';', '\\'].contains(c);
        let word: String = std::iter::from_fn(|| rest.next_if(is_in_word)).collect();
        return if word.is_empty() { Err(MALFORMED) } else { Ok(word) };
    };
    let mut word = String::new();
    loop {
        word.push(match rest.next().ok_or(MALFORMED)? {
            c if c == quote => return Ok(word),
            '\\' => match rest.next().ok_or(MALFORMED)? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            },
            c => c,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str = "org.apache.kafka.common.security.plain.PlainLoginModule";

    #[test]
    fn a_login_is_read_however_it_is_laid_out() {
        for (options, password) in [
            (r#"required username="me" password="a b;c=";"#, "a b;c="),
            ("Required \\\r\n  password = 'a\"b' \\\r\n  username=me ;\n", "a\"b"),
            (r#"required username="me" serviceName=kafka password="a\"b\\""#, "a\"b\\"),
        ] {
            let login = Login::from_jaas(&format!("{PLAIN} {options}")).unwrap();
            assert_eq!((&*login.username, &*login.password), ("me", password));
        }
    }

    #[test]
    fn a_broken_login_is_refused() {
        for options in [
            "",
            "username=a password=b;",
            "required username=a;",
            "required username=a password=\"b;",
            "required username=a password=b; Other required;",
            "required username=a password=b tokenauth=true;",
        ] {
            assert!(Login::from_jaas(&format!("{PLAIN} {options}")).is_err(), "{options}");
        }
    }
}
