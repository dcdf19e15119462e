//! A stand-in for a model server, for faults and fast tests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Map, Value, json};

pub enum Reply {
    /// A streamed answer whose every token has this probability.
    Answer(Value, f64),
    /// The same from a server that reports no probabilities.
    Unrated(Value),
    /// A status and a body, as they are.
    Raw(u16, String),
    Hang,
}

type Behaviour = Arc<dyn Fn(&Call) -> Reply + Send + Sync>;

#[derive(Clone)]
pub struct Call {
    pub body: Value,
    pub headers: String,
}

impl Call {
    pub fn prompt(&self) -> &str {
        self.body["prompt"]
            .as_str()
            .or(self.body["messages"][1]["content"].as_str())
            .unwrap_or_default()
    }

    fn fields(&self) -> &Map<String, Value> {
        let nested = &self.body["response_format"]["json_schema"]["schema"];
        self.body.get("format").unwrap_or(nested)["properties"].as_object().unwrap()
    }

    /// An answer with a value for each slot: the given one for a stem, or else a harmless one.
    ///
    /// A model that is given a `fix` also prefers it when it is asked to choose.
    pub fn answer(&self, given: &[(&str, Value)]) -> Value {
        let fix = given.iter().find(|(stem, _)| *stem == "fix").and_then(|(_, it)| it.as_str());
        let is_second = fix.is_some_and(|fix| self.prompt().ends_with(&format!("\nB: {fix}")));
        let choice = match (self.prompt().contains("\nA: "), is_second) {
            (true, true) => "B",
            (true, false) => "A",
            (false, _) => "no",
        };
        let harmless = [
            ("translation", json!("This is what the comment says")),
            ("docstring", json!("Does the work that is asked for.")),
            // What `--fix` asks in order to check a translation.
            ("text", json!("This is what a second translation says")),
            ("same", json!(true)),
            ("naming", json!({"misleads": false})),
            ("answer", json!(choice)),
        ];
        let mut answer = Map::new();
        for key in self.fields().keys() {
            let known = given.iter().chain(&harmless).find(|(stem, _)| key.starts_with(stem));
            let value = match known {
                Some((_, value)) => value.clone(),
                None if key == "line" => json!(fix),
                // A harmless review copies the first line that it may quote.
                None => self.open_lines(&key[3..])[0].into(),
            };
            answer.insert(key.clone(), value);
        }
        Value::Object(answer)
    }

    /// The lines that the review of this number may correct.
    pub fn open_lines(&self, number: &str) -> Vec<&str> {
        if let Some(field) = self.fields().get(&format!("bug{number}")) {
            return field["enum"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
        }
        let above = self.prompt().split_once(&format!("\nWrite the corrected line (fix{number})"));
        Vec::from_iter(above.and_then(|(it, _)| Some(it.rsplit_once("in this line: ")?.1)))
    }
}

pub struct Server {
    pub address: String,
    shared: Arc<Shared>,
}

struct Shared {
    behaviour: Mutex<Behaviour>,
    calls: Mutex<Vec<Call>>,
    loaded: Mutex<Value>,
    loads: AtomicUsize,
    in_flight: AtomicUsize,
    most_in_flight: AtomicUsize,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new(Shared {
            behaviour: Mutex::new(Arc::new(|call| Reply::Answer(call.answer(&[]), 0.99))),
            calls: Mutex::default(),
            loaded: Mutex::default(),
            loads: 0.into(),
            in_flight: 0.into(),
            most_in_flight: 0.into(),
        });
        let server =
            Self { address: listener.local_addr().unwrap().to_string(), shared: shared.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || serve(stream, &shared));
            }
        });
        server
    }

    pub fn behave(&self, behaviour: impl Fn(&Call) -> Reply + Send + Sync + 'static) {
        *self.shared.behaviour.lock().unwrap() = Arc::new(behaviour);
    }

    pub fn answer(&self, stem: &'static str, value: Value, probability: f64) {
        self.behave(move |call| Reply::Answer(call.answer(&[(stem, value.clone())]), probability));
    }

    /// Proposes a correction and prefers it, each with this probability.
    pub fn correct(&self, line: &str, fix: &str, probability: f64) {
        let given = [("bug", json!(line)), ("fix", json!(fix))];
        self.behave(move |call| Reply::Answer(call.answer(&given), probability));
    }

    /// Sets the list of loaded models.
    pub fn hold(&self, models: Value) {
        *self.shared.loaded.lock().unwrap() = models;
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared.calls.lock().unwrap().clone()
    }

    /// The prompts of all calls.
    pub fn seen(&self) -> String {
        self.calls().iter().map(Call::prompt).collect::<Vec<_>>().join("\n")
    }

    pub fn loads(&self) -> usize {
        self.shared.loads.load(SeqCst)
    }

    pub fn most_in_flight(&self) -> usize {
        self.shared.most_in_flight.load(SeqCst)
    }
}

fn serve(mut stream: TcpStream, shared: &Shared) -> Option<()> {
    let mut reader = BufReader::new(stream.try_clone().ok()?);
    let headers: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers
        .iter()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
        .unwrap_or(0);
    let mut body = vec![0; length];
    reader.read_exact(&mut body).ok()?;
    let call = Call {
        body: serde_json::from_slice(&body).unwrap_or_default(),
        headers: headers.join("\n"),
    };
    let route = headers.first()?.split(' ').nth(1)?;
    let model = |name: &str| json!({"name": name, "modified_at": "", "size": 1});
    let reply = match route {
        "/api/version" => Reply::Raw(200, json!({"version": "0.24.0"}).to_string()),
        "/api/ps" => Reply::Raw(200, json!({"models": *shared.loaded.lock().unwrap()}).to_string()),
        "/api/tags" => {
            let stub = json!({"name": "stub:latest", "modified_at": "", "size": 1, "remote_host": "https://ollama.com"});
            Reply::Raw(200, json!({"models": [model("test:latest"), stub]}).to_string())
        }
        _ if call.prompt().is_empty() => {
            Reply::Raw(200, shared.loads.fetch_add(1, SeqCst).to_string())
        }
        _ => {
            shared.calls.lock().unwrap().push(call.clone());
            shared.most_in_flight.fetch_max(shared.in_flight.fetch_add(1, SeqCst) + 1, SeqCst);
            let behaviour = shared.behaviour.lock().unwrap().clone();
            let reply = behaviour(&call);
            shared.in_flight.fetch_sub(1, SeqCst);
            reply
        }
    };
    let (status, body) = match reply {
        Reply::Answer(answer, probability) => {
            (200, stream_of(&answer, Some(probability), route.starts_with("/v1")))
        }
        Reply::Unrated(answer) => (200, stream_of(&answer, None, route.starts_with("/v1"))),
        Reply::Raw(status, body) => (status, body),
        Reply::Hang => {
            return stream
                .set_read_timeout(Some(Duration::from_secs(60)))
                .and_then(|()| reader.read(&mut [0]))
                .ok()
                .map(drop);
        }
    };
    write!(
        stream,
        "HTTP/1.1 {status} Status\r\nLocation: /elsewhere\r\nConnection: close\r\n\r\n{body}"
    )
    .ok()
}

fn stream_of(answer: &Value, probability: Option<f64>, is_openai: bool) -> String {
    let line = |token: &str| {
        let logprobs = probability.map(|it| json!([{"token": token, "logprob": it.ln()}]));
        match is_openai {
            true => format!(
                "data: {}\n\n",
                json!({"choices": [{"delta": {"content": token}, "logprobs": {"content": logprobs}}]})
            ),
            false => {
                format!("{}\n", json!({"response": token, "logprobs": logprobs, "done": false}))
            }
        }
    };
    answer.to_string().split_inclusive([':', ' ', ',']).map(line).collect()
}
