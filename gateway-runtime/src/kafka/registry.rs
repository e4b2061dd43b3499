//! A client for Confluent-compatible schema registries.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use gateway_codec::avro::Schema;
use gateway_codec::avro::schema::{Parsed, Strictness};
use percent_encoding::percent_decode_str;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Certificate, Client, Response, StatusCode, Url, redirect};
use serde::Deserialize;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(15);
const LONGEST_ANSWER: usize = 1 << 20;
const EXPLANATION_SHOWN: usize = 500;
const MOST_REFERENCES: usize = 1000;
const ABSENT: &str = "the registry has no such subject or schema";
const NO_ID: &str = "the answer holds no schema id";

/// A schema, or why the registry has none that can be used. An outage is neither.
pub type Stored = Result<Schema, String>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: Option<u32>,
    schema: Option<String>,
    schema_type: Option<String>,
    references: Option<Vec<Reference>>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
struct Reference {
    subject: String,
    version: i32,
}

pub struct Registry {
    client: Client,
    servers: Vec<Server>,
}

struct Server {
    /// Without user info, so that no error can quote that.
    url: Url,
    login: Option<(String, String)>,
}

impl Registry {
    pub fn new(settings: &gateway_manifest::Registry) -> anyhow::Result<Self> {
        let user_info = settings.user_info.as_ref().map(|info| info.text());
        let servers = (settings.url.text().split(',').map(str::trim).filter(|url| !url.is_empty()))
            .map(|url| Server::new(url, user_info.as_deref()))
            .collect::<anyhow::Result<Vec<_>>>()?;
        ensure!(!servers.is_empty(), "`schema.registry.url` is empty");

        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but needs no long C build")]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only if a provider is installed already.
        let _ = provider.install_default();
        let mut client = Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(TIMEOUT)
            .redirect(redirect::Policy::none())
            .no_proxy();
        client = crate::kafka::stores::registry_tls(client, settings)?;
        if let Some(path) = &settings.ca {
            client = client.tls_certs_only(authorities(&path.text())?);
        } else if servers.iter().all(|server| server.url.scheme() == "http") {
            // Plain HTTP must work on a system that has no certificates to load.
            client = client.tls_certs_only([]);
        }
        Ok(Self { client: client.build().context("cannot make the schema registry's client")?, servers })
    }

    /// The id of `schema` under `subject`, which gains it if it is new.
    pub async fn register(&self, subject: &str, schema: &str) -> anyhow::Result<u32> {
        let id = self.id_from(&["subjects", subject, "versions"], schema).await;
        id.with_context(|| format!("cannot register the schema as {subject:?}"))
    }

    /// The id of `schema`, which `subject` must have already.
    pub async fn look_up(&self, subject: &str, schema: &str) -> anyhow::Result<u32> {
        let id = self.id_from(&["subjects", subject], schema).await;
        id.with_context(|| {
            format!("cannot find the schema in {subject:?}, and `auto.register.schemas` is false")
        })
    }

    pub async fn schema(&self, id: u32) -> anyhow::Result<Stored> {
        let stored = async {
            match self.ask(&["schemas", "ids", &id.to_string()], None).await? {
                Some(entry) => self.resolve(entry).await,
                None => Ok(Err("the registry does not have it".to_owned())),
            }
        };
        stored.await.with_context(|| format!("cannot fetch the schema with id {id}"))
    }

    /// The id and the schema of the newest version of `subject`.
    pub async fn latest(&self, subject: &str) -> anyhow::Result<(u32, Stored)> {
        let latest = async {
            let entry =
                self.ask(&["subjects", subject, "versions", "latest"], None).await?.context(ABSENT)?;
            anyhow::Ok((entry.id.context(NO_ID)?, self.resolve(entry).await?))
        };
        latest.await.with_context(|| format!("cannot fetch the latest schema of {subject:?}"))
    }

    async fn id_from(&self, path: &[&str], schema: &str) -> anyhow::Result<u32> {
        self.ask(path, Some(schema)).await?.context(ABSENT)?.id.context(NO_ID)
    }

    /// Parses the entry's schema, with all that it refers to. Each reference is fetched once.
    async fn resolve(&self, root: Entry) -> anyhow::Result<Stored> {
        let (mut documents, mut seen) = (Vec::new(), HashSet::new());
        let mut waiting = VecDeque::from([root]);
        while let Some(entry) = waiting.pop_front() {
            if let Some(other) = entry.schema_type.filter(|found| found != "AVRO") {
                return Ok(Err(format!("its type is {other:?}, not AVRO")));
            }
            let Ok(document) = serde_json::from_str(&entry.schema.context("the answer holds no schema")?)
            else {
                return Ok(Err("it is not JSON".to_owned()));
            };
            documents.push(document);
            for reference in entry.references.unwrap_or_default() {
                if !seen.insert(reference.clone()) {
                    continue;
                }
                if seen.len() > MOST_REFERENCES {
                    return Ok(Err(format!("it has more than {MOST_REFERENCES} references")));
                }
                let Reference { subject, version } = reference;
                match self.ask(&["subjects", &subject, "versions", &version.to_string()], None).await? {
                    Some(entry) => waiting.push_back(entry),
                    None => {
                        return Ok(Err(format!(
                            "the registry lacks version {version} of {subject:?}, to which it refers"
                        )));
                    }
                }
            }
        }
        let Parsed { schema, errors, .. } = Schema::parse(&documents, Strictness::Tolerant);
        Ok(schema.ok_or_else(|| errors.into_iter().next().map(|first| first.message).unwrap_or_default()))
    }

    /// Gets `path`, or posts `schema` to it, at the first server that answers. `None` if there is no such thing.
    async fn ask(&self, path: &[&str], schema: Option<&str>) -> anyhow::Result<Option<Entry>> {
        let mut failures = Vec::new();
        for server in &self.servers {
            match self.ask_at(server, path, schema).await {
                Ok(entry) => return Ok(entry),
                Err(error) => failures.push(format!("{}: {error:#}", server.url.authority())),
            }
        }
        bail!("{}", failures.join("; "))
    }

    async fn ask_at(
        &self,
        server: &Server,
        path: &[&str],
        schema: Option<&str>,
    ) -> anyhow::Result<Option<Entry>> {
        let mut request = match schema {
            None => self.client.get(server.url_of(path)),
            Some(schema) => (self.client.post(server.url_of(path)))
                .header(CONTENT_TYPE, "application/vnd.schemaregistry.v1+json")
                .body(serde_json::json!({ "schema": schema }).to_string()),
        };
        if let Some((user, password)) = &server.login {
            request = request.basic_auth(user, Some(password));
        }
        let response = request.send().await.map_err(reqwest::Error::without_url)?;
        let (status, body) = (response.status(), read_body(response).await?);
        match status {
            _ if status.is_success() => {
                serde_json::from_slice(&body).map(Some).map_err(|_| anyhow!("its answer is not a registry's"))
            }
            StatusCode::NOT_FOUND if says_absent(&body) => Ok(None),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                bail!("it refused the credentials ({status})")
            }
            StatusCode::CONFLICT | StatusCode::UNPROCESSABLE_ENTITY if schema.is_some() => bail!(
                "it refused the schema ({status}): {:?}; change the subject's compatibility, or deploy a schema that fits",
                explanation(&body)
            ),
            _ => bail!("it answered {status}"),
        }
    }
}

impl Server {
    fn new(url: &str, user_info: Option<&str>) -> anyhow::Result<Self> {
        // An `@` in the path is the end of a password whose `/` was not encoded.
        let mut url = (Url::parse(url).ok())
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .filter(|url| !url.path().contains('@') && url.query().is_none() && url.fragment().is_none())
            .context("`schema.registry.url` must hold http:// or https:// URLs, with any user info percent-encoded")?;
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = match user_info {
            Some(info) => {
                let (user, password) =
                    info.split_once(':').context("`basic.auth.user.info` must be user:password")?;
                Some((user.to_owned(), password.to_owned()))
            }
            None if url.username().is_empty() && url.password().is_none() => None,
            None => Some((decode(url.username()), decode(url.password().unwrap_or_default()))),
        };
        url.set_username("").and(url.set_password(None)).expect("an HTTP URL has a host");
        Ok(Self { url, login })
    }

    fn url_of(&self, segments: &[&str]) -> Url {
        let mut url = self.url.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").pop_if_empty().extend(segments);
        url
    }
}

fn authorities(path: &str) -> anyhow::Result<Vec<Certificate>> {
    let failure = || format!("cannot read certificates from {path:?} (`schema.registry.ssl.ca.location`)");
    let pem = std::fs::read(path).with_context(failure)?;
    Certificate::from_pem_bundle(&pem).ok().filter(|found| !found.is_empty()).with_context(failure)
}

async fn read_body(mut response: Response) -> anyhow::Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        body.extend_from_slice(&chunk);
        ensure!(body.len() <= LONGEST_ANSWER, "its answer is longer than {LONGEST_ANSWER} bytes");
    }
    Ok(body)
}

/// Whether a 404 is about a subject, version or schema. Any other comes of a wrong URL or a proxy.
fn says_absent(body: &[u8]) -> bool {
    let answer: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    matches!(answer["error_code"].as_u64(), Some(40401..=40403))
}

fn explanation(body: &[u8]) -> String {
    let answer: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    answer["message"].as_str().unwrap_or_default().chars().take(EXPLANATION_SHOWN).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prefix_stays_and_the_subject_is_encoded() {
        for base in ["https://r.example/api/sr", "https://r.example/api/sr/"] {
            let url = Server::new(base, None).unwrap().url_of(&["subjects", "a/b c?"]);
            assert_eq!(url.as_str(), "https://r.example/api/sr/subjects/a%2Fb%20c%3F");
        }
    }

    #[test]
    fn a_password_may_hold_any_character_and_leaves_the_url() {
        let login = Some(("me".to_owned(), "p@ss:w/d".to_owned()));
        assert_eq!(Server::new("http://r.example", Some("me:p@ss:w/d")).unwrap().login, login);
        let server = Server::new("http://me:p%40ss%3Aw%2Fd@r.example", None).unwrap();
        assert_eq!((server.url.as_str(), server.login), ("http://r.example/", login));
    }

    #[test]
    fn a_bad_url_is_refused_and_not_quoted() {
        for url in
            ["r.example:8081/hunter2", "http://me:12/hunter2@r.example", "http://me:hunter2#@r.example"]
        {
            assert!(!format!("{:#}", Server::new(url, None).err().unwrap()).contains("hunter2"));
        }
    }
}
