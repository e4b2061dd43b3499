//! Java's key and trust stores, read into PEM in memory. A store's format is told from its content.

use std::io::Read;
use std::sync::LazyLock;

use anyhow::{Context, anyhow, bail, ensure};
use openssl::pkcs12::{ParsedPkcs12_2, Pkcs12};
use openssl::pkey::{PKey, Private};
use openssl::provider::Provider;
use openssl::x509::X509;
use reqwest::{Certificate, ClientBuilder};

/// Far above the store of all public authorities.
const LARGEST_STORE: u64 = 16 << 20;
const WRONG_PASSWORD: &str = "its password is wrong or missing, or the file is damaged";

/// The properties that [`Stores::read`] stands in for.
pub const PROPERTIES: [&str; 7] = [
    "ssl.truststore.location",
    "ssl.truststore.password",
    "ssl.truststore.certificates",
    "ssl.keystore.location",
    "ssl.keystore.password",
    "ssl.keystore.key",
    "ssl.keystore.certificate.chain",
];

pub struct Stores {
    pub authorities: Option<String>,
    pub identity: Option<Identity>,
}

pub struct Identity {
    /// Not encrypted.
    pub key: String,
    pub chain: String,
}

impl Stores {
    /// Reads the stores that the properties `{prefix}ssl.*` name.
    pub fn read(prefix: &str, property: impl Fn(&str) -> Option<String>) -> anyhow::Result<Self> {
        let get = |name: &str| property(&format!("{prefix}ssl.{name}"));
        let in_file = |name: &str, path: &str| format!("cannot use {path:?} (`{prefix}ssl.{name}.location`)");
        let in_text = |name: &str| format!("cannot use `{prefix}ssl.{name}`");

        let authorities = match (get("truststore.location"), get("truststore.certificates")) {
            (Some(path), _) => Some(
                (read_file(&path)
                    .and_then(|store| authorities(&store, get("truststore.password").as_deref())))
                .with_context(|| in_file("truststore", &path))?,
            ),
            (None, Some(text)) => {
                Some(authorities(&refold(&text), None).with_context(|| in_text("truststore.certificates"))?)
            }
            (None, None) => None,
        };
        let password = get("keystore.password").unwrap_or_default();
        let key_password = get("key.password").unwrap_or_else(|| password.clone());
        let texts: String =
            ["keystore.key", "keystore.certificate.chain"].into_iter().filter_map(get).collect();
        let identity = match get("keystore.location") {
            Some(path) => Some(
                (read_file(&path).and_then(|store| identity(&store, &password, &key_password)))
                    .with_context(|| in_file("keystore", &path))?,
            ),
            None if texts.is_empty() => None,
            None => {
                Some(identity(&refold(&texts), "", &key_password).with_context(|| in_text("keystore.key"))?)
            }
        };
        Ok(Self { authorities, identity })
    }
}

/// Gives the registry's client the stores that `schema.registry.ssl.*` name.
pub fn registry_tls(
    mut client: ClientBuilder,
    settings: &gateway_manifest::Registry,
) -> anyhow::Result<ClientBuilder> {
    let stores = Stores::read("schema.registry.", |name| Some(settings.properties.get(name)?.text()))?;
    if let Some(pem) = stores.authorities {
        client = client.tls_certs_only(Certificate::from_pem_bundle(pem.as_bytes())?);
    }
    if let Some(Identity { key, chain }) = stores.identity {
        client = client.identity(reqwest::Identity::from_pem((key + &chain).as_bytes())?);
    }
    Ok(client)
}

fn read_file(path: &str) -> anyhow::Result<Vec<u8>> {
    let mut store = Vec::new();
    std::fs::File::open(path)?.take(LARGEST_STORE + 1).read_to_end(&mut store)?;
    ensure!(store.len() as u64 <= LARGEST_STORE, "it is larger than {} MiB", LARGEST_STORE >> 20);
    Ok(store)
}

/// Gives back the line breaks that PEM loses in a `.properties` file or a variable.
fn refold(pem: &str) -> Vec<u8> {
    let pem = pem.replace("\\n", " ");
    let mut lines = Vec::new();
    for piece in pem.split("-----") {
        if piece.starts_with("BEGIN ") || piece.starts_with("END ") {
            lines.push(format!("-----{piece}-----").into_bytes());
        } else {
            let base64: Vec<u8> = piece.bytes().filter(|&byte| byte > b' ' && byte != b'\\').collect();
            lines.extend(base64.chunks(64).map(<[u8]>::to_vec));
        }
    }
    lines.join(&b'\n')
}

enum Format {
    Jks,
    Pkcs12(Pkcs12),
    Pem,
}

fn format_of(store: &[u8]) -> anyhow::Result<Format> {
    if store.starts_with(&jks::common::MAGIC.to_be_bytes()) {
        Ok(Format::Jks)
    } else if let Ok(archive) = Pkcs12::from_der(store) {
        Ok(Format::Pkcs12(archive))
    } else if memchr::memmem::find(store, b"-----BEGIN ").is_some() {
        Ok(Format::Pem)
    } else {
        bail!("it is not JKS, PKCS#12 or PEM; `keytool -importkeystore` converts other stores")
    }
}

fn authorities(store: &[u8], password: Option<&str>) -> anyhow::Result<String> {
    let certificates = match format_of(store)? {
        Format::Jks => {
            let store = open_jks(store, password)?;
            // As in Java, a key's own certificate is trusted too.
            let certificate = |alias: &String| match store.get_trusted_certificate_entry(alias) {
                Ok(entry) => Some(entry.certificate),
                Err(_) => store.get_private_key_entry_certificate_chain(alias).ok()?.into_iter().next(),
            };
            from_jks(store.aliases().iter().filter_map(certificate))?
        }
        Format::Pkcs12(archive) => certificates_of(open_pkcs12(&archive, password.unwrap_or_default())?),
        Format::Pem => from_pem(store)?,
    };
    to_pem(&certificates)
}

fn identity(store: &[u8], password: &str, key_password: &str) -> anyhow::Result<Identity> {
    const NO_KEY: &str = "it holds no private key";
    const WRONG_KEY_PASSWORD: &str = "the private key's password is wrong or missing, or the key is damaged";
    let (key, chain): (PKey<Private>, _) = match format_of(store)? {
        Format::Jks => {
            let store = open_jks(store, Some(password))?;
            let mut aliases = store.aliases();
            aliases.retain(|alias| store.is_private_key_entry(alias));
            ensure!(aliases.len() < 2, "it holds several private keys: keep only the gateway's");
            let entry =
                (store.get_private_key_entry(aliases.first().context(NO_KEY)?, &utf16(key_password)).ok())
                    .context(WRONG_KEY_PASSWORD)?;
            let key = PKey::private_key_from_der(&entry.private_key).ok().context(WRONG_KEY_PASSWORD)?;
            (key, from_jks(entry.certificate_chain)?)
        }
        Format::Pkcs12(archive) => {
            let mut content = open_pkcs12(&archive, password)?;
            (content.pkey.take().context(NO_KEY)?, certificates_of(content))
        }
        Format::Pem => {
            ensure!(memchr::memmem::find(store, b"PRIVATE KEY-----").is_some(), NO_KEY);
            ensure!(!key_password.contains('\0'), WRONG_KEY_PASSWORD);
            let key = PKey::private_key_from_pem_passphrase(store, key_password.as_bytes());
            (key.ok().context(WRONG_KEY_PASSWORD)?, from_pem(store)?)
        }
    };
    Ok(Identity { key: String::from_utf8(key.private_key_to_pem_pkcs8()?)?, chain: to_pem(&chain)? })
}

/// As in Java, a store's certificates can be read without its password.
fn open_jks(store: &[u8], password: Option<&str>) -> anyhow::Result<jks::KeyStore> {
    // The library checks the digest only after it has trusted every length, and only for ASCII.
    if let Some(password) = password {
        let (content, digest) = store.split_last_chunk().context(WRONG_PASSWORD)?;
        let signed = [&utf16(password), jks::common::WHITENER_MESSAGE, content].concat();
        ensure!(openssl::sha::sha1(&signed) == *digest, WRONG_PASSWORD);
    }
    check_jks_lengths(store).context("the file is damaged")?;
    let options = jks::KeyStoreOptions {
        case_exact_aliases: true,
        password_bytes: <[u8]>::to_vec,
        ..Default::default()
    };
    let mut opened = jks::KeyStore::with_options(options);
    match opened.load(store, &[]) {
        Ok(()) | Err(jks::KeyStoreError::InvalidDigest) => Ok(opened),
        Err(_) => bail!("the file is damaged"),
    }
}

/// The library allocates whatever a count or a length says, which ends the process where that is huge.
fn check_jks_lengths(mut rest: &[u8]) -> Option<()> {
    const KEY_ENTRY: usize = 1;
    let number = |rest: &mut &[u8], width| {
        Some(rest.split_off(..width)?.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte)))
    };
    let skip_field =
        |rest: &mut &[u8], width| number(rest, width).and_then(|length| rest.split_off(..length).map(drop));
    let rest = &mut rest;
    let (_magic, version, entries) = (number(rest, 4)?, number(rest, 4)?, number(rest, 4)?);
    for _ in 0..entries {
        let (tag, _alias, _date) = (number(rest, 4)?, skip_field(rest, 2)?, number(rest, 8)?);
        let certificates =
            if tag == KEY_ENTRY { skip_field(rest, 4).and_then(|()| number(rest, 4))? } else { 1 };
        for _ in 0..certificates {
            if version > 1 {
                skip_field(rest, 2)?;
            }
            skip_field(rest, 4)?;
        }
    }
    Some(())
}

fn utf16(password: &str) -> Vec<u8> {
    password.encode_utf16().flat_map(u16::to_be_bytes).collect()
}

fn open_pkcs12(archive: &Pkcs12, password: &str) -> anyhow::Result<ParsedPkcs12_2> {
    // Older Java encrypts certificates with RC2. TLS itself gains no cipher from this provider.
    static LEGACY: LazyLock<Option<Provider>> =
        LazyLock::new(|| Provider::try_load(None, "legacy", true).ok());
    LazyLock::force(&LEGACY);
    ensure!(!password.contains('\0'), WRONG_PASSWORD);
    archive.parse2(password).map_err(|_| anyhow!(WRONG_PASSWORD))
}

fn certificates_of(content: ParsedPkcs12_2) -> Vec<X509> {
    content.cert.into_iter().chain(content.ca.into_iter().flatten()).collect()
}

fn from_jks(certificates: impl IntoIterator<Item = jks::Certificate>) -> anyhow::Result<Vec<X509>> {
    let read = |certificate: jks::Certificate| X509::from_der(&certificate.content).ok();
    certificates.into_iter().map(read).collect::<Option<_>>().context("a certificate is damaged")
}

fn from_pem(store: &[u8]) -> anyhow::Result<Vec<X509>> {
    X509::stack_from_pem(store).ok().context("a certificate is damaged")
}

fn to_pem(certificates: &[X509]) -> anyhow::Result<String> {
    ensure!(!certificates.is_empty(), "it holds no certificate");
    certificates.iter().map(|certificate| Ok(String::from_utf8(certificate.to_pem()?)?)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_store_that_claims_billions_of_certificates_is_damaged() {
        let head = b"\xfe\xed\xfe\xed\0\0\0\x02\0\0\0\x01\0\0\0\x01\0\x01a";
        let store = [&head[..], &[0; 12], &[0xff; 4]].concat();
        assert_eq!(super::authorities(&store, None).unwrap_err().to_string(), "the file is damaged");
    }
}
