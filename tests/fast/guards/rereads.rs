//! A re-read is refused only if the transcript shows the earlier result in the context.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::large_class;
use crate::support::{Agent, Said, Sandbox, assert_has};

const SOURCE: &str = "a = 1\n\nb = 2\n";
const SHOWN: &str = "1\ta = 1\n2\t\n3\tb = 2\n4\t";

/// Plays the client for one agent: sends the event, then writes the call and its result to the
/// transcript.
pub struct Client<'a> {
    pub agent: Agent<'a>,
    sandbox: &'a Sandbox,
    transcript: String,
    rows: Vec<Value>,
    /// The row that the next one follows.
    leaf: Value,
    context: u64,
}

impl<'a> Client<'a> {
    pub fn new(sandbox: &'a Sandbox, subagent: Option<&str>) -> Self {
        let mut agent = sandbox.agent("s");
        agent.fields["transcript_path"] = json!(sandbox.top.join("s.jsonl"));
        agent.fields["agent_id"] = json!(subagent);
        let transcript =
            subagent.map_or("../s.jsonl".into(), |id| format!("../s/subagents/agent-{id}.jsonl"));
        let mut client = Self {
            agent,
            sandbox,
            transcript,
            rows: Vec::new(),
            leaf: Value::Null,
            context: 20_000,
        };
        client.prompt();
        client
    }

    fn add(&mut self, mut row: Value) {
        row["uuid"] = format!("row{}", self.rows.len()).into();
        row["parentUuid"] = std::mem::replace(&mut self.leaf, row["uuid"].clone());
        self.rows.push(row);
        self.sandbox.write(
            &self.transcript,
            self.rows.iter().map(|row| format!("{row}\n")).collect::<String>(),
        );
    }

    fn prompt(&mut self) {
        self.add(json!({"type": "user", "message": {"content": "go"}}));
    }

    fn reply(&mut self, id: &str, block: Value) {
        let usage = json!({"input_tokens": self.context});
        self.add(
            json!({"type": "assistant", "message": {"id": id, "usage": usage, "content": [block]}}),
        );
    }

    fn result(&mut self, id: &str, content: &str, is_error: bool) {
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error});
        self.add(json!({"type": "user", "message": {"content": [block]}}));
    }

    fn ask(&self, id: &str, input: &Value) -> Said {
        self.agent.send(
            "PreToolUse",
            json!({"tool_name": "Read", "tool_use_id": id, "tool_input": input}),
        )
    }

    pub fn read(&mut self, input: &Value, result: Result<&str, &str>) -> Said {
        let id = format!("call{}", self.rows.len());
        let said = self.ask(&id, input);
        self.context += 100;
        self.reply(&id, json!({"type": "tool_use", "id": id, "name": "Read", "input": input}));
        match if said.denial.is_empty() { result } else { Err(&*said.denial) } {
            Ok(text) => self.result(&id, text, false),
            Err(text) => self.result(&id, text, true),
        }
        said
    }

    fn is_denied(&mut self, input: &Value) -> bool {
        !self.read(input, Ok(SHOWN)).denial.is_empty()
    }
}

fn whole(file: PathBuf) -> Value {
    json!({"file_path": file})
}

#[test]
fn a_re_read_is_refused_once_for_each_agent_and_context() {
    let sandbox = Sandbox::new();
    let (mut client, input) = (Client::new(&sandbox, None), whole(sandbox.write("a.py", SOURCE)));
    assert_eq!([(); 4].map(|()| client.is_denied(&input)), [false, true, false, false]);
    let mut subagent = Client::new(&sandbox, Some("a"));
    assert_eq!([(); 2].map(|()| subagent.is_denied(&input)), [false, true]);
    sandbox.write("a.py", "a = 1\n");
    assert!(!client.is_denied(&input));
    for (event, fields) in
        [("PostCompact", Value::Null), ("SessionStart", json!({"source": "clear"}))]
    {
        client.agent.send(event, fields);
        assert!(!client.is_denied(&input));
    }
}

#[test]
fn a_read_that_did_not_show_the_lines_is_no_earlier_read() {
    let results = [
        Err("The user doesn't want to proceed."),
        Err(SHOWN),
        Ok("1\ta = 1"),
        Ok("[Old tool result content cleared]"),
    ];
    for result in results {
        let sandbox = Sandbox::new();
        let (mut client, input) =
            (Client::new(&sandbox, None), whole(sandbox.write("a.py", SOURCE)));
        client.read(&input, result);
        assert_eq!([(); 2].map(|()| client.is_denied(&input)), [false, true], "{result:?}");
    }
}

#[test]
fn a_result_that_has_left_the_context_is_no_earlier_read() {
    let rewind: fn(&mut Client) = |client| client.leaf = "row0".into();
    let compact: fn(&mut Client) =
        |client| client.add(json!({"type": "system", "subtype": "compact_boundary"}));
    let clear: fn(&mut Client) = |client| {
        client.context /= 2;
        client.reply("smaller", json!({"type": "text", "text": "Well."}));
    };
    for lose in [rewind, compact, clear] {
        let sandbox = Sandbox::new();
        let (mut client, input) =
            (Client::new(&sandbox, None), whole(sandbox.write("a.py", SOURCE)));
        client.read(&input, Ok(SHOWN));
        lose(&mut client);
        client.prompt();
        assert_eq!([(); 2].map(|()| client.is_denied(&input)), [false, true]);
    }
}

#[test]
fn without_a_transcript_nothing_is_claimed() {
    let sandbox = Sandbox::new();
    let (client, input) = (Client::new(&sandbox, None), whole(sandbox.write("a.py", SOURCE)));
    assert_eq!(client.ask("1", &input).and(client.ask("2", &input)), Said::default());
}

#[test]
fn a_parallel_read_counts_though_it_is_on_a_side_branch_of_a_long_reply() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox, None);
    let inputs = ["a.py", "b.py"].map(|path| whole(sandbox.write(path, SOURCE)));
    for (id, input) in ["a", "b"].into_iter().zip(&inputs) {
        client.ask(id, input);
        client.reply("both", json!({"type": "text", "text": "word ".repeat(40_000)}));
        client.reply("both", json!({"type": "tool_use", "id": id, "name": "Read", "input": input}));
    }
    client.result("b", SHOWN, false);
    client.leaf = "row2".into();
    client.result("a", SHOWN, false);
    assert_has(&client.read(&inputs[1], Ok(SHOWN)).denial, "still in your context");
}

#[test]
fn refused_reads_cost_no_budget() {
    let sandbox = Sandbox::new();
    let (mut client, file) =
        (Client::new(&sandbox, None), sandbox.write("Big.php", large_class(200)));
    for index in 0..7 {
        let input = json!({"file_path": file, "offset": 1 + index * 400, "limit": 400});
        assert_eq!(client.read(&input, Err("Permission denied.")), Said::default());
    }
}
