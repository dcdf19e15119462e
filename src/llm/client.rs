//! HTTP to the one server that the user chose: no proxy, no redirect, no cloud unless allowed.

use std::io;
use std::sync::OnceLock;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use reqwest::{RequestBuilder, Response, StatusCode};
use serde_json::Value;
use tokio::time::timeout;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use super::answer::Answer;
use super::failure::{Cause, Failure};
use super::ollama::Residence;
use super::{Prompt, ollama, openai, wire};
use crate::config::environment;
use crate::config::server::{Api, Server};

const CONNECT_TIME: Duration = Duration::from_secs(4);
/// For a question that needs no model.
const QUICK_TIME: Duration = Duration::from_secs(10);
const TIME_BETWEEN_TOKENS: Duration = Duration::from_secs(60);
/// The last line of Ollama's stream lists every token of the prompt.
const MAX_LINE_BYTES: usize = 4 << 20;

pub struct Client {
    pub server: Server,
    model: String,
    /// Built at the first call, since most runs make none.
    http: OnceLock<reqwest::Client>,
    /// The name to send, once the server has shown that the model is local.
    vetted_name: OnceLock<String>,
}

/// Runs a future to its end on this thread.
pub fn block_on<F: Future>(future: F) -> io::Result<F::Output> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let output = runtime.block_on(future);
    // A name lookup cannot be cancelled, and must not hold up the caller.
    runtime.shutdown_background();
    Ok(output)
}

impl Client {
    pub fn new(server: Server, model: &str) -> Self {
        Self {
            server,
            model: model.to_owned(),
            http: OnceLock::new(),
            vetted_name: OnceLock::new(),
        }
    }

    /// The route and the body of a call, given Ollama's list of loaded models.
    pub fn call(&self, model: &str, prompt: &Prompt, loaded: &Value) -> (String, Value) {
        match self.server.api {
            Api::Ollama => {
                let residence = Residence::new(&self.server, model, loaded);
                (ollama::ROUTE.to_owned(), ollama::body(model, &residence, prompt))
            }
            Api::OpenAi => {
                (openai::route(&self.server, "chat/completions"), openai::body(model, prompt))
            }
        }
    }

    async fn loaded(&self) -> Value {
        if !self.server.api.is_ollama() {
            return Value::Null;
        }
        // A proxy may offer only the routes that generate.
        self.get(ollama::LOADED_ROUTE).await.unwrap_or_default()
    }

    /// Reads an answer until it is complete or `is_settled`, and then closes the connection, which
    /// stops the model.
    pub async fn generate(
        &self,
        prompt: &Prompt,
        is_settled: impl Fn(&Answer) -> bool,
    ) -> Result<Answer, Failure> {
        let (route, body) = self.call(&self.vetted_name().await?, prompt, &self.loaded().await);
        // Some servers send the whole answer as the model's thinking.
        let (mut said, mut thought) = (Answer::default(), Answer::default());
        let response = self.post(&route, &body).await?;
        let bytes = StreamReader::new(response.bytes_stream().map_err(io::Error::other));
        let mut lines = FramedRead::new(bytes, LinesCodec::new_with_max_length(MAX_LINE_BYTES));
        let mut patience = self.patience();
        let start = std::time::Instant::now();
        while let Some(Ok(line)) =
            timeout(patience, lines.next()).await.map_err(|_| self.too_slow(patience))?
        {
            if start.elapsed() > 4 * self.patience() {
                return Err(self.too_slow(start.elapsed()));
            } else if line.trim().is_empty() {
                continue;
            }
            let chunk = if self.server.api.is_ollama() {
                ollama::chunk(&line)
            } else {
                openai::chunk(&line)
            };
            let chunk = chunk.ok_or_else(|| {
                self.unavailable("sent something that is not a model's answer; check the address")
            })?;
            if let Some(error) = chunk.error {
                return Err(
                    self.unavailable(&format!("failed while answering ({error}); see its log"))
                );
            }
            if chunk.tokens.iter().any(|token| !token.text.is_empty()) {
                patience = patience.min(TIME_BETWEEN_TOKENS);
            }
            for token in chunk.tokens {
                let answer = if token.is_thought { &mut thought } else { &mut said };
                answer.push(token);
                if is_settled(answer) {
                    answer.close();
                }
                if thought.is_complete() {
                    return Ok(thought);
                }
                if said.is_over() {
                    return Ok(said);
                }
            }
            if chunk.done {
                break;
            }
        }
        Ok(said)
    }

    /// Has Ollama load the model. Hanging up would abort the load, so this waits for it.
    pub async fn warm(&self) -> Result<(), Failure> {
        if self.server.api.is_ollama() {
            let name = self.vetted_name().await?;
            let body = ollama::load_body(
                &name,
                &Residence::new(&self.server, &name, &self.loaded().await),
            );
            self.post(ollama::ROUTE, &body).await?;
        }
        Ok(())
    }

    /// Ollama's version, or the kind of another server once it has answered.
    pub async fn version(&self) -> Result<String, Failure> {
        match self.server.api {
            Api::Ollama => Ok(format!(
                "Ollama {}",
                self.get("api/version").await?["version"]
                    .as_str()
                    .unwrap_or("of an unknown version")
            )),
            Api::OpenAi => self
                .get(&openai::route(&self.server, "models"))
                .await
                .map(|_| "an OpenAI-compatible server".to_owned()),
        }
    }

    /// Whether Ollama lists the model.
    pub async fn has_model(&self) -> Result<bool, Failure> {
        let listed = timeout(QUICK_TIME, self.ollama().list_local_models())
            .await
            .map_err(|_| self.too_slow(QUICK_TIME))?;
        let models = listed
            .map_err(|error| self.unavailable(&format!("cannot list its models ({error})")))?;
        Ok(models.iter().any(|model| ollama::same_model(&model.name, &self.model)))
    }

    /// Downloads the model, reporting the bytes done and due of each layer.
    pub async fn pull(&self, mut progress: impl FnMut(u64, u64)) -> Result<(), Failure> {
        let failed = |error: &dyn std::fmt::Display| {
            self.unavailable(&format!("could not download {} ({error})", self.model))
        };
        let mut statuses = self
            .ollama()
            .pull_model_stream(self.model.clone(), false)
            .await
            .map_err(|error| failed(&error))?;
        while let Some(status) = statuses.next().await {
            let status = status.map_err(|error| failed(&error))?;
            if status.message == "success" {
                return Ok(());
            }
            progress(status.completed.unwrap_or(0), status.total.unwrap_or(0));
        }
        Err(failed(&"the download broke off"))
    }

    /// The model's name as it is sent, unless using it would send code to Ollama's cloud.
    pub async fn vetted_name(&self) -> Result<String, Failure> {
        if let Some(name) =
            self.vetted_name.get().or(self.server.allow_cloud.then_some(&self.model))
        {
            return Ok(name.clone());
        }
        let in_cloud = || {
            let advice = "choose a local model, or set server.allow_cloud in your own config.toml";
            Failure::new(
                Cause::Unavailable,
                format!("{} runs in Ollama's cloud; {advice}", self.model),
            )
        };
        if ollama::is_cloud_name(&self.model) {
            return Err(in_cloud());
        }
        let mut name = self.model.clone();
        if self.server.api.is_ollama() {
            let is_stub = |entry: &Value| {
                entry["remote_host"].is_string()
                    && ollama::same_model(entry["name"].as_str().unwrap_or_default(), &self.model)
            };
            if self.get("api/tags").await?["models"]
                .as_array()
                .is_some_and(|models| models.iter().any(is_stub))
            {
                return Err(in_cloud());
            }
            if ollama::understands_local(&self.version().await?) && !name.ends_with(":local") {
                name.push_str(":local");
            }
        }
        Ok(self.vetted_name.get_or_init(|| name).clone())
    }

    /// A small JSON document; `null` from a server that has no such route.
    async fn get(&self, route: &str) -> Result<Value, Failure> {
        let patience = QUICK_TIME.min(self.patience());
        let response = self
            .respond(self.http().get(self.server.url.join(route)).timeout(patience), patience)
            .await?;
        if matches!(
            response.status(),
            StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED | StatusCode::NOT_IMPLEMENTED
        ) {
            return Ok(Value::Null);
        }
        Ok(self.successful(response).await?.json().await.unwrap_or_default())
    }

    async fn post(&self, route: &str, body: &Value) -> Result<Response, Failure> {
        self.successful(
            self.respond(self.http().post(self.server.url.join(route)).json(body), self.patience())
                .await?,
        )
        .await
    }

    async fn respond(
        &self,
        request: RequestBuilder,
        patience: Duration,
    ) -> Result<Response, Failure> {
        match timeout(patience, request.send()).await {
            Ok(Ok(response)) => Ok(response),
            Ok(Err(error)) if error.is_connect() => Err(self.unreachable(&error)),
            Ok(Err(error)) if !error.is_timeout() => {
                Err(self.unavailable("closed the connection; see its log"))
            }
            _ => Err(self.too_slow(patience)),
        }
    }

    async fn successful(&self, response: Response) -> Result<Response, Failure> {
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = timeout(QUICK_TIME, response.text())
            .await
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default();
        let said = format!("answered {status} ({})", wire::error_message(&body)).replace(" ()", "");
        Err(match status {
            StatusCode::NOT_FOUND
                if self.server.api.is_ollama() && self.server.url.0.path().ends_with("/v1/") =>
            {
                self.unavailable(&format!(
                    "{said}; take `/v1` off the address, or set server.api = \"openai\""
                ))
            }
            StatusCode::NOT_FOUND if self.server.api.is_ollama() => Failure::new(
                Cause::MissingModel,
                format!("Ollama has no model {0}; run `ollama pull {0}`", self.model),
            ),
            StatusCode::NOT_FOUND => {
                self.unavailable(&format!("{said}; check server.url and the model's name"))
            }
            StatusCode::BAD_REQUEST => {
                let is_too_long = ["context", "too long"].iter().any(|it| said.contains(it));
                let advice =
                    if is_too_long { "check server.context_tokens" } else { "see its log" };
                let failure = self.unavailable(&format!("{said}; {advice}"));
                Failure::new(Cause::BadAnswer, failure.to_string())
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                self.unavailable(&format!("{said}; check the address and CODEANALYZE_API_KEY"))
            }
            _ if status.is_redirection() => self.unavailable(&format!(
                "{said}, and redirects are not followed; give the final address"
            )),
            _ => self.unavailable(&format!("{said}; see its log")),
        })
    }

    fn http(&self) -> &reqwest::Client {
        self.http.get_or_init(|| {
            let builder = || {
                let key = environment::variable("CODEANALYZE_API_KEY")
                    .and_then(|key| format!("Bearer {key}").parse().ok());
                let header = key.map(|key| (reqwest::header::AUTHORIZATION, key));
                reqwest::Client::builder()
                    .no_proxy()
                    .redirect(reqwest::redirect::Policy::none())
                    .connect_timeout(CONNECT_TIME)
                    // A kept connection would outlive the runtime that drives it.
                    .pool_max_idle_per_host(0)
                    .default_headers(header.into_iter().collect())
            };
            // Reading the system's certificates takes milliseconds, and fails if none is valid.
            let is_https = self.server.url.0.scheme() == "https";
            builder()
                .tls_built_in_native_certs(is_https)
                .build()
                .or_else(|_| builder().tls_built_in_native_certs(false).build())
                .expect("a client with built-in roots and no proxy always builds")
        })
    }

    fn ollama(&self) -> ollama_rs::Ollama {
        ollama_rs::Ollama::builder()
            .url(self.server.url.0.clone())
            .reqwest_client(self.http().clone())
            .build()
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(self.server.timeout_seconds.get().into())
    }

    fn unavailable(&self, what: &str) -> Failure {
        Failure::new(Cause::Unavailable, format!("the model server at {} {what}", self.server.url))
    }

    fn unreachable(&self, error: &reqwest::Error) -> Failure {
        let causes =
            std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
        let cause = causes.last().map(crate::base::files::cause).unwrap_or_default();
        let advice = if cause.contains("certificate") {
            "add its authority to the system's certificates, or name its file in SSL_CERT_FILE"
        } else if self.server.api.is_ollama() {
            "start Ollama with `ollama serve`, or get it from https://ollama.com"
        } else {
            "start it, or check server.url"
        };
        self.unavailable(&format!("cannot be reached ({cause}); {advice}"))
    }

    fn too_slow(&self, waited: Duration) -> Failure {
        self.unavailable(&format!(
            "gave no answer in {} s; restart it, use a smaller model or raise \
             server.timeout_seconds",
            waited.as_secs()
        ))
    }
}
