//! Mutated input for each reader. A seeded moment by default; `FUZZ_SECONDS` makes it longer and
//! unseeded.

use std::path::Path;
use std::time::{Duration, Instant};

use codeanalyze::internals::{self, Change, Config, Model, State, Text};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::server::Reply;
use crate::support::{CART, Sandbox};

const PIECES: [&str; 24] = [
    "\"",
    "'",
    "`",
    "\\",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "\n",
    "\r",
    " ",
    "é",
    "漢",
    "/*",
    "//",
    "#",
    "null",
    "true",
    "-1",
    "18446744073709551615",
    "1e999",
    "<<A\n",
];

fn fuzz(rounds: usize, mut attempt: impl FnMut(&mut Rng)) {
    let seconds = std::env::var("FUZZ_SECONDS")
        .ok()
        .map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let (start, seed) = (Instant::now(), seconds.map_or(1, |_| fastrand::u64(..)));
    println!("seed {seed}");
    let rng = &mut Rng::with_seed(seed);
    let done = (0..)
        .take_while(|round| seconds.map_or(*round < rounds, |limit| start.elapsed() < limit))
        .map(|_| attempt(rng))
        .count();
    println!("{done} rounds");
}

fn mutated(rng: &mut Rng, text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let end = (start + rng.usize(..12)).min(bytes.len());
        let replacement = match rng.usize(..4) {
            0 => vec![rng.u8(..)],
            1 => bytes[rng.usize(..=start)..start].iter().take(40).copied().collect(),
            _ => rng.choice(PIECES).unwrap().into(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Changes one value and keeps the rest well formed, which gets past the JSON parser.
fn mutate_value(rng: &mut Rng, value: &mut Value) {
    let children: Vec<_> = match value {
        Value::Object(members) => members.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        Value::String(text) if rng.bool() => {
            return *text = String::from_utf8_lossy(&mutated(rng, text)).into();
        }
        _ => {
            return *value = rng
                .choice([
                    json!(null),
                    json!(0),
                    json!(-1),
                    json!(u64::MAX),
                    json!(u32::MAX),
                    json!(1e300),
                    json!(""),
                    json!([]),
                    json!({}),
                ])
                .unwrap();
        }
    };
    rng.choice(children).into_iter().for_each(|child| mutate_value(rng, child));
}

#[test]
fn events() {
    let sandbox = Sandbox::new();
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/payloads"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut payloads: Vec<_> = files
        .map(|path| {
            std::fs::read_to_string(path)
                .unwrap()
                .replace("/project", &sandbox.project.to_string_lossy())
        })
        .collect();
    payloads.sort();
    let events: Vec<Value> =
        payloads.iter().filter_map(|payload| serde_json::from_str(payload).ok()).collect();
    ["calc.py", "new.py", "old.py", "crlf.py", "sub.py", "rename.py", "tabs.go"]
        .iter()
        .for_each(|path| _ = sandbox.write(path, "def a(b):\n    return b\n"));
    fuzz(200, |rng| {
        let mut event = rng.choice(&events).unwrap().clone();
        (0..rng.usize(..4)).for_each(|_| mutate_value(rng, &mut event));
        let output = sandbox.run_with(
            "hook",
            &if rng.usize(..5) == 0 {
                mutated(rng, &event.to_string())
            } else {
                event.to_string().into()
            },
        );
        assert!(
            output.status == 0
                && output.stderr.is_empty()
                && (output.stdout.is_empty() || output.json().is_object()),
            "{event}: {output:?}"
        );
    });
}

#[test]
fn model_streams() {
    let sandbox = Sandbox::new();
    sandbox.write("Cart.php", CART);
    let mut round = 0;
    fuzz(60, |rng| {
        let seed = rng.u64(..);
        sandbox.server.behave(move |call| {
            let rng = &mut Rng::with_seed(seed);
            let mut answer = call.answer(&[
                ("bug", json!("$total = 0;")),
                ("fix", json!("$total = 1;")),
                ("naming", json!({"misleads": true, "better": "other"})),
            ]);
            mutate_value(rng, &mut answer);
            let line = |piece: &[u8]| {
                format!(
                    "{}\n",
                    json!({"response": String::from_utf8_lossy(piece), "logprobs": [{"token": "", "logprob": -0.01}]})
                )
            };
            match rng.usize(..3) {
                0 => Reply::Answer(answer, 0.9),
                1 => Reply::Raw(200, mutated(rng, &answer.to_string()).chunks(5).map(line).collect()),
                _ => {
                    Reply::Raw(200, String::from_utf8_lossy(&mutated(rng, &line(answer.to_string().as_bytes()))).into())
                }
            }
        });
        round += 1;
        let output = sandbox.run(&format!("--model m{round} Cart.php"));
        assert!(
            matches!(output.status, 1 | 2)
                && output.stdout.lines().count() >= 4
                && !output.stderr.contains("panicked"),
            "{seed}: {output:?}"
        );
    });
}

#[test]
fn transcripts() {
    let sandbox = Sandbox::new();
    let rows: Vec<Value> = include_str!("../payloads/transcript-sample.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    fuzz(10, |rng| {
        let mut transcript = Vec::new();
        for (index, row) in rows.iter().cycle().take(500).enumerate() {
            let mut row = serde_json::from_str(
                &row.to_string().replace("d\":\"", &format!("d\":\"{}", index / rows.len())),
            )
            .unwrap();
            (0..rng.usize(..3)).for_each(|_| mutate_value(rng, &mut row));
            transcript.extend(if rng.usize(..9) == 0 {
                mutated(rng, &row.to_string())
            } else {
                row.to_string().into()
            });
            transcript.push(b'\n');
        }
        sandbox.write("../home/.claude/projects/a/a.jsonl", transcript);
        let output = sandbox.run("audit --all --html ../page.html");
        assert_eq!((output.status, &*output.stderr), (0, ""));
    });
}

#[test]
fn commands() {
    let sandbox = Sandbox::new();
    let commands: Vec<_> =
        include_str!("ordinary-commands.txt").lines().map(|line| line.replace('⏎', "\n")).collect();
    let agent = sandbox.agent("s");
    fuzz(150, |rng| {
        let command = rng.choice(&commands).unwrap();
        let input = json!({"command": String::from_utf8_lossy(&mutated(rng, command))});
        assert!(
            agent.tool("Bash", input.clone()).denial.is_empty()
                || agent.tool("Bash", input).denial.is_empty()
        );
    });
}

#[test]
fn sources() {
    let (cases, config) = (codeanalyze::internals::bundled_cases().unwrap(), Config::default());
    let model = Model::new(&config, Path::new(""), &State::at(Path::new("/nonexistent"))).unwrap();
    fuzz(3_000, |rng| {
        let case = rng.choice(&cases).unwrap();
        let (now, language) = (
            mutated(rng, case.bad.as_ref().unwrap()),
            codeanalyze::internals::by_extension(&case.file).unwrap(),
        );
        let change = Change {
            path: case.file.clone(),
            language,
            before: rng.bool().then(|| Text::new(&*case.good)),
            now: Text::new(&*now),
        };
        let analysis =
            internals::analyze(change, &config.policy(&case.file), &|_| None, Some(&model));
        let findings = analysis
            .unwrap_or_else(|error| {
                panic!("{error}: {}: {}", case.file.display(), now.escape_ascii())
            })
            .findings;
        findings.iter().for_each(|finding| _ = codeanalyze::internals::diagnostic("a", finding));
    });
}
