//! A client for Confluent-compatible schema registries.

use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use percent_encoding::percent_decode_str;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Certificate, Client, Response, StatusCode, Url, redirect};
use serde::Deserialize;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(15);
const LONGEST_ANSWER: usize = 1 << 20;
const EXPLANATION_SHOWN: usize = 500;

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
        if let Some(path) = &settings.ca {
            client = client.tls_certs_only(authorities(&path.text())?);
        } else if servers.iter().all(|server| server.url.scheme() == "http") {
            // Plain HTTP must work on a system that has no certificates to load.
            client = client.tls_certs_only([]);
        }
        Ok(Self { client: client.build().context("cannot make the schema registry's client")?, servers })
    }

    /// The id of `schema` under `subject`, from the first server that gives one.
    pub async fn register(&self, subject: &str, schema: &str) -> anyhow::Result<u32> {
        let mut failures = Vec::new();
        for server in &self.servers {
            match self.register_at(server, subject, schema).await {
                Ok(id) => return Ok(id),
                Err(error) => failures.push(format!("{}: {error:#}", server.url.authority())),
            }
        }
        bail!("cannot register the schema as {subject:?}: {}", failures.join("; "))
    }

    async fn register_at(&self, server: &Server, subject: &str, schema: &str) -> anyhow::Result<u32> {
        #[derive(Deserialize)]
        struct Registered {
            id: u32,
        }
        let mut request = (self.client.post(server.url_of(&["subjects", subject, "versions"])))
            .header(CONTENT_TYPE, "application/vnd.schemaregistry.v1+json")
            .body(serde_json::json!({ "schema": schema }).to_string());
        if let Some((user, password)) = &server.login {
            request = request.basic_auth(user, Some(password));
        }
        let response = request.send().await.map_err(reqwest::Error::without_url)?;
        let (status, body) = (response.status(), read_body(response).await?);
        match status {
            _ if status.is_success() => serde_json::from_slice(&body)
                .map(|Registered { id }| id)
                .map_err(|_| anyhow!("its answer holds no schema id")),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                bail!("it refused the credentials ({status})")
            }
            StatusCode::CONFLICT | StatusCode::UNPROCESSABLE_ENTITY => bail!(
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
