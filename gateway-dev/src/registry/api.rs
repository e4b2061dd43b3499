//! The registry's routes, and the schemas behind them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const NO_SUBJECT: Refusal = Refusal(40401, "Subject not found");
const NO_VERSION: Refusal = Refusal(40402, "Version not found");
const NO_SCHEMA: Refusal = Refusal(40403, "Schema not found");
const INVALID_SCHEMA: Refusal = Refusal(42201, "Invalid schema");

#[derive(Clone)]
pub struct Shared(Arc<Mutex<Store>>);

#[derive(Default)]
pub struct Store {
    /// A schema's id is its place here, from 1.
    schemas: Vec<Entry>,
    /// The id of each version, from 1.
    pub subjects: BTreeMap<String, Vec<u32>>,
    authorization: Option<String>,
    pub fault: Option<u16>,
    pub requests: usize,
}

/// A schema as a client posts it.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub schema: String,
    /// AVRO if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema_type: Option<String>,
    /// Objects with `name`, `subject` and `version`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Value>,
}

impl Entry {
    /// Without the spaces that would make two schemas of one. `None` if Avro is not JSON.
    pub fn normalised(mut self) -> Option<Self> {
        self.schema_type.take_if(|named| named == "AVRO");
        if self.schema_type.is_none() {
            self.schema = serde_json::from_str::<Value>(&self.schema).ok()?.to_string();
        }
        Some(self)
    }
}

impl Shared {
    pub fn new(user_info: Option<&str>) -> Self {
        let authorization = user_info.map(|info| format!("Basic {}", BASE64_STANDARD.encode(info)));
        Self(Arc::new(Mutex::new(Store { authorization, ..Store::default() })))
    }

    pub fn lock(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store {
    pub fn entry(&self, id: u32) -> Option<&Entry> {
        self.schemas.get((id as usize).checked_sub(1)?)
    }

    pub fn add(&mut self, subject: &str, entry: &Entry) -> u32 {
        let id = self.id_of(entry).unwrap_or_else(|| {
            self.schemas.push(entry.clone());
            self.schemas.len() as u32
        });
        let versions = self.subjects.entry(subject.to_owned()).or_default();
        if !versions.contains(&id) {
            versions.push(id);
        }
        id
    }

    fn id_of(&self, entry: &Entry) -> Option<u32> {
        self.schemas.iter().position(|known| known == entry).map(|place| place as u32 + 1)
    }

    fn versions(&self, subject: &str) -> Result<&[u32], Refusal> {
        self.subjects.get(subject).map(Vec::as_slice).ok_or(NO_SUBJECT)
    }

    fn describe(&self, subject: &str, version: usize) -> Answer {
        let id = *self.versions(subject)?.get(version.wrapping_sub(1)).ok_or(NO_VERSION)?;
        let mut answer = json!(self.entry(id));
        (answer["subject"], answer["version"], answer["id"]) = (json!(subject), json!(version), json!(id));
        Ok(Json(answer))
    }

    fn describe_schema(&self, subject: &str, schema: &Entry) -> Answer {
        let id = self.id_of(schema);
        let place = self.versions(subject)?.iter().position(|known| Some(*known) == id).ok_or(NO_SCHEMA)?;
        self.describe(subject, place + 1)
    }
}

/// Confluent's error code, whose first three digits are the HTTP status, and a message.
struct Refusal(u32, &'static str);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(code, message) = self;
        let status = StatusCode::from_u16((code / 100) as u16).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, Json(json!({ "error_code": code, "message": message }))).into_response()
    }
}

type Answer = Result<Json<Value>, Refusal>;

pub fn routes(state: &Shared) -> Router {
    Router::new()
        .route("/schemas/ids/{id}", get(schema_by_id))
        .route("/subjects", get(subjects))
        .route("/subjects/{subject}", post(look_up))
        .route("/subjects/{subject}/versions", get(versions).post(register))
        .route("/subjects/{subject}/versions/{version}", get(version))
        .fallback(async || Refusal(40400, "HTTP 404 Not Found"))
        .layer(middleware::from_fn_with_state(state.clone(), guard))
        .with_state(state.clone())
}

async fn guard(State(state): State<Shared>, request: Request, next: Next) -> Result<Response, Refusal> {
    {
        let mut store = state.lock();
        store.requests += 1;
        let given = request.headers().get(header::AUTHORIZATION);
        if store.authorization.as_ref().is_some_and(|wanted| given.is_none_or(|given| given != wanted)) {
            return Err(Refusal(40101, "Unauthorized"));
        }
        if let Some(status) = store.fault {
            return Err(Refusal(u32::from(status) * 100, "A fault that a test switched on"));
        }
    }
    Ok(next.run(request).await)
}

async fn schema_by_id(State(state): State<Shared>, Path(id): Path<u32>) -> Answer {
    Ok(Json(json!(state.lock().entry(id).ok_or(NO_SCHEMA)?)))
}

async fn subjects(State(state): State<Shared>) -> Json<Vec<String>> {
    Json(state.lock().subjects.keys().cloned().collect())
}

async fn versions(State(state): State<Shared>, Path(subject): Path<String>) -> Answer {
    Ok(Json((1..=state.lock().versions(&subject)?.len()).collect()))
}

async fn version(State(state): State<Shared>, Path((subject, version)): Path<(String, String)>) -> Answer {
    let store = state.lock();
    let version = match version.as_str() {
        "latest" | "-1" => store.versions(&subject)?.len(),
        number => number.parse().map_err(|_| NO_VERSION)?,
    };
    store.describe(&subject, version)
}

async fn look_up(State(state): State<Shared>, Path(subject): Path<String>, body: Bytes) -> Answer {
    state.lock().describe_schema(&subject, &schema_in(&body).ok_or(INVALID_SCHEMA)?)
}

async fn register(State(state): State<Shared>, Path(subject): Path<String>, body: Bytes) -> Answer {
    let schema = schema_in(&body).ok_or(INVALID_SCHEMA)?;
    let mut store = state.lock();
    store.add(&subject, &schema);
    store.describe_schema(&subject, &schema)
}

fn schema_in(body: &[u8]) -> Option<Entry> {
    serde_json::from_slice::<Entry>(body).ok()?.normalised()
}
