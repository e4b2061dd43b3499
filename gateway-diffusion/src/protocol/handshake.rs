//! Opening a session: the parameters of the WebSocket upgrade, and the server's first message.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::encoding::{Malformed, Reader, Writer};

pub const OLDEST_VERSION: u8 = 25;
pub const NEWEST_VERSION: u8 = 29;

const NO_CREDENTIALS: u8 = 0;
const PASSWORD: u8 = 1;
const RESPONSE_MARK: u8 = 0x23;
const CONNECTED: u8 = 100;
const RECOVERED: u8 = 105;
const RECOVERED_WITH_LOSS: u8 = 106;
const TOKEN_SIZE: usize = 24;

/// Has no `Debug`, so that the password cannot reach a log.
#[derive(Clone, PartialEq, Eq)]
pub struct Login {
    pub principal: String,
    pub password: Option<Vec<u8>>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct ConnectionRequest {
    pub version: u8,
    /// `None` is an anonymous session.
    pub login: Option<Login>,
    /// The client wants an earlier session back.
    pub is_recovery: bool,
}

impl ConnectionRequest {
    /// The query that opens a new session, without compression or recovery. It holds the password.
    pub fn query(version: u8, login: Option<&Login>, properties: &BTreeMap<String, String>) -> String {
        let mut query = format!("ty=WB&v={version}&ca=8&r=0");
        let mut add = |name: &str, value: &str| {
            query.extend(["&", name, "="]);
            query.extend(utf8_percent_encode(value, NON_ALPHANUMERIC));
        };
        if !properties.is_empty() {
            add("sp", &serde_json::Value::from_iter(properties.clone()).to_string());
        }
        if let Some(Login { principal, password }) = login {
            let mut credentials = Writer::default();
            credentials.put(if password.is_some() { &PASSWORD } else { &NO_CREDENTIALS });
            credentials.put(&password.as_deref().unwrap_or_default());
            add("username", principal);
            add("password", &STANDARD.encode(credentials.0));
        }
        query
    }

    /// Some clients send the parameters as the query, and others as headers.
    pub fn decode<'a>(query: &str, header: impl Fn(&str) -> Option<&'a [u8]>) -> Result<Self, Malformed> {
        let parameter = |name: &str| {
            let found = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
            let in_query = found.map(|value| percent_decode_str(value).decode_utf8_lossy());
            in_query.or_else(|| header(name).map(String::from_utf8_lossy))
        };
        let version = parameter("v").and_then(|version| version.parse().ok());
        let password = parameter("password").map(|encoded| decode_password(&encoded)).transpose()?.flatten();
        Ok(Self {
            version: version.ok_or(Malformed("the request names no protocol version"))?,
            login: parameter("username").map(|principal| Login { principal: principal.into(), password }),
            is_recovery: parameter("c").is_some(),
        })
    }
}

fn decode_password(encoded: &str) -> Result<Option<Vec<u8>>, Malformed> {
    let credentials = STANDARD.decode(encoded).map_err(|_| Malformed("the credentials are not base64"))?;
    let mut reader = Reader(&credentials);
    let (kind, password): (u8, &[u8]) = (reader.read()?, reader.read()?);
    Ok((kind != NO_CREDENTIALS).then(|| password.to_vec()))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ConnectionResponse {
    /// The version in force, which an older server lowers.
    pub version: u8,
    pub outcome: Result<SessionInfo, Refusal>,
}

/// Sessions are never recovered, so the secret token for that is neither kept nor issued.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SessionInfo {
    pub id: u128,
    /// Zero if the server sends no pings.
    pub ping_period: Duration,
    pub max_message_size: Option<u32>,
}

impl ConnectionResponse {
    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        let [RESPONSE_MARK, version, code] = reader.array()? else {
            return Err(Malformed("the first message is not a connection response"));
        };
        if !matches!(code, CONNECTED | RECOVERED | RECOVERED_WITH_LOSS) {
            return Ok(Self { version, outcome: Err(Refusal(code)) });
        }
        let id = u128::from_be_bytes(reader.array()?);
        reader.array::<TOKEN_SIZE>()?;
        let ping_period = Duration::from_millis(u64::from_be_bytes(reader.array()?));
        let max_message_size = reader.array().ok().filter(|_| code == CONNECTED).map(u32::from_be_bytes);
        Ok(Self { version, outcome: Ok(SessionInfo { id, ping_period, max_message_size }) })
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut writer = Writer(vec![RESPONSE_MARK, self.version]);
        match self.outcome {
            Err(Refusal(code)) => writer.put(&code),
            Ok(session) => writer
                .put(&CONNECTED)
                .raw(&session.id.to_be_bytes())
                .raw(&[b'0'; TOKEN_SIZE])
                .raw(&(session.ping_period.as_millis() as u64).to_be_bytes())
                .raw(&session.max_message_size.unwrap_or(i32::MAX as u32).to_be_bytes()),
        };
        writer.0
    }
}

/// The code with which a server turns a connection down.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Refusal(pub u8);

impl Refusal {
    pub const VERSION: Self = Self(102);
    pub const LICENCE_LIMIT: Self = Self(113);
    pub const NO_RECOVERY: Self = Self(114);
    pub const PROTOCOL_ERROR: Self = Self(115);
    pub const AUTHENTICATION: Self = Self(116);
    pub const STARTING: Self = Self(119);
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match *self {
            Self::VERSION => "it speaks none of our protocol versions",
            Self::LICENCE_LIMIT => "its licence allows no more sessions",
            Self::NO_RECOVERY => "it does not recover sessions",
            Self::PROTOCOL_ERROR => "it did not understand the request",
            Self::AUTHENTICATION => "authentication failed; check the principal and the password",
            Self::STARTING => "it is still starting",
            _ => "the reason is unknown",
        };
        write!(formatter, "{cause} (code {})", self.0)
    }
}
