//! A scratch project with its own home, state and model server, and the real binary run in it.

#![allow(dead_code, reason = "each test binary uses a part")]

pub mod server;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use server::Server;

pub const BINARY: &str = env!("CARGO_BIN_EXE_codeanalyze");
pub const CART: &str = include_str!("../../examples/Cart.php");

pub struct Sandbox {
    pub top: PathBuf,
    pub project: PathBuf,
    pub server: Server,
    pub environment: Vec<(&'static str, String)>,
    _folder: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// What a hook said, and to whom.
#[derive(Debug, Default, PartialEq)]
pub struct Said {
    pub agent: String,
    pub user: String,
    pub denial: String,
}

impl Said {
    pub fn and(self, other: Self) -> Self {
        let join = |a: String, b: String| {
            if a.is_empty() || b.is_empty() { a + &b } else { format!("{a}\n{b}") }
        };
        Self {
            agent: join(self.agent, other.agent),
            user: join(self.user, other.user),
            denial: self.denial + &other.denial,
        }
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let (project, server) = (top.join("my projét"), Server::start());
        let place = |name: &str| top.join(name).to_string_lossy().into_owned();
        let environment = vec![
            ("PATH", format!("{}:{}", place("bin"), std::env::var("PATH").unwrap())),
            ("HOME", place("home")),
            ("TMPDIR", place("tmp")),
            ("CODEANALYZE_STATE_DIR", place("state")),
            ("CODEANALYZE_MANAGED_DIR", place("managed")),
            ("OLLAMA_HOST", server.address.clone()),
            ("CODEANALYZE_MODEL", "test".to_owned()),
        ];
        [&project, &top.join("home"), &top.join("tmp")]
            .into_iter()
            .for_each(|folder| fs::create_dir(folder).unwrap());
        let sandbox = Self { top, project, server, environment, _folder: folder };
        // No test may start a client that happens to be installed.
        sandbox.script("../bin/claude", "exit 1");
        sandbox.git(&["init", "-q", "-b", "main"]);
        sandbox
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn script(&self, path: &str, body: &str) {
        // Written by another process, since a file that this one has open cannot be run.
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"cat >"$0" && chmod +x "$0""#]).arg(path);
        assert_eq!(finish(&mut shell, format!("#!/bin/sh\n{body}\n").as_bytes()).status, 0);
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.project.join(path)).unwrap_or_default()).into_owned()
    }

    pub fn config(&self, text: &str) {
        self.write(".codeanalyze/config.toml", text);
    }

    pub fn user_config(&self, text: &str) {
        self.write("../home/.config/codeanalyze/config.toml", text);
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.project).env_clear().envs(self.environment.iter().cloned());
        command
    }

    pub fn git(&self, arguments: &[&str]) {
        let output = finish(
            self.command("git")
                .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
                .args(arguments),
            b"",
        );
        assert_eq!(output.status, 0, "{output:?}");
    }

    pub fn commit(&self, subject: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", subject]);
    }

    /// Runs the binary with blank-separated arguments.
    pub fn run(&self, arguments: &str) -> Output {
        self.run_with(arguments, b"")
    }

    pub fn run_with(&self, arguments: &str, input: &[u8]) -> Output {
        finish(self.command(BINARY).args(arguments.split(' ')), input)
    }

    /// The findings of a run, each as `path:line check`.
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        let report = self.run(&format!("--format json {arguments}")).json();
        let describe = |it: &Value| {
            format!(
                "{}:{} {}",
                it["path"].as_str().unwrap(),
                it["line"],
                it["check"].as_str().unwrap()
            )
        };
        report["findings"].as_array().unwrap().iter().map(describe).collect()
    }

    pub fn agent(&self, session: &str) -> Agent<'_> {
        Agent {
            sandbox: self,
            fields: json!({"session_id": session, "cwd": self.project}),
            environment: Vec::new(),
            flags: Vec::new(),
        }
    }

    /// The ids of the workers that serve this sandbox.
    pub fn workers(&self) -> Vec<i32> {
        let mark = format!("CODEANALYZE_STATE_DIR={}", self.top.display());
        let listing = finish(Command::new("ps").args(["axeww", "-o", "pid=,command="]), b"").stdout;
        let ours = listing.lines().filter(|line| line.contains(" worker ") && line.contains(&mark));
        ours.filter_map(|line| line.split_whitespace().next()?.parse().ok()).collect()
    }

    pub fn signal_workers(&self, signal: i32) {
        // SAFETY: it only sends a signal, to a process that this sandbox started.
        self.workers().into_iter().for_each(|id| _ = unsafe { libc::kill(id, signal) });
    }

    /// Stops the workers at a moment when they hold no session's lock, which would shut the hook out.
    pub fn pause_workers(&self) {
        let sessions = fs::read_dir(self.top.join("state/sessions-1")).unwrap();
        let folders: Vec<_> =
            sessions.map(|it| fs::File::open(it.unwrap().path()).unwrap()).collect();
        for folder in &folders {
            folder.lock().unwrap();
        }
        self.signal_workers(libc::SIGSTOP);
        // A signal takes a moment to reach every thread.
        std::thread::sleep(Duration::from_millis(100));
    }

    pub fn wait_until_idle(&self) {
        // A worker that has just been started is between its two forks for a moment.
        wait_for("the worker to end", || self.workers().is_empty() && self.workers().is_empty());
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if self.top.join("state/lanes").exists() {
            self.signal_workers(libc::SIGKILL);
        }
    }
}

/// Sends the events that the client would for one agent.
pub struct Agent<'a> {
    sandbox: &'a Sandbox,
    pub fields: Value,
    pub environment: Vec<(&'static str, String)>,
    pub flags: Vec<&'static str>,
}

impl Agent<'_> {
    pub fn subagent(&self, id: &str) -> Self {
        let mut agent = self.sandbox.agent(self.fields["session_id"].as_str().unwrap());
        agent.fields["agent_id"] = id.into();
        agent
    }

    pub fn send(&self, name: &str, more: Value) -> Said {
        let mut event = self.fields.clone();
        event["hook_event_name"] = name.into();
        event.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        let mut hook = self.sandbox.command(BINARY);
        hook.arg("hook")
            .args(&self.flags)
            .env("CLAUDE_PROJECT_DIR", &self.sandbox.project)
            .envs(self.environment.iter().cloned());
        let output = finish(&mut hook, event.to_string().as_bytes());
        assert_eq!((output.status, &*output.stderr), (0, ""));
        let reply = if output.stdout.is_empty() { Value::Null } else { output.json() };
        let specific = &reply["hookSpecificOutput"];
        assert!(
            specific.is_null()
                || (specific["hookEventName"] == name
                    && specific.get("permissionDecision").is_none_or(|it| it == "deny"))
        );
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Said {
            agent: text(&specific["additionalContext"]),
            user: text(&reply["systemMessage"]),
            denial: text(&specific["permissionDecisionReason"]),
        }
    }

    pub fn edit(&self, path: &str, text: &str) -> Said {
        let before = self.sandbox.read(path).replace("\r\n", "\n");
        let file = self.sandbox.write(path, text);
        self.send(
            "PostToolUse",
            json!({"tool_name": "Edit", "tool_input": {"file_path": file}, "tool_response": {"originalFile": before}}),
        )
    }

    /// Reports a shell command that has run.
    pub fn ran(&self, command: &str) -> Said {
        self.send(
            "PostToolUse",
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {}}),
        )
    }

    /// Reports a shell command with each file that it changed, and the lines of that file's one
    /// hunk.
    pub fn changed_by(&self, command: &str, files: &[(&str, &str)]) -> Said {
        let diff = |(path, lines): &(&str, &str)| json!({"filePath": self.sandbox.project.join(path), "hunks": [{"newStart": 1, "lines": Vec::from_iter(lines.lines())}]});
        let response = json!({"bashEditDiff": {"files": Vec::from_iter(files.iter().map(diff))}});
        self.send(
            "PostToolUse",
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": response}),
        )
    }

    /// Runs git in a round of its own.
    pub fn git(&self, arguments: &str) -> Said {
        self.sandbox.git(&arguments.split(' ').collect::<Vec<_>>());
        self.ran(&format!("git {arguments}")).and(self.round())
    }

    pub fn round(&self) -> Said {
        self.send("PostToolBatch", Value::Null)
    }

    pub fn stop(&self) -> Said {
        self.send("Stop", Value::Null)
    }

    /// Lets the edits settle and the worker finish, and returns all that was said meanwhile.
    pub fn settle(&self) -> Said {
        let said = self.round().and(self.round()).and(self.round());
        self.sandbox.wait_until_idle();
        said.and(self.round())
    }

    pub fn tool(&self, name: &str, input: Value) -> Said {
        self.send("PreToolUse", json!({"tool_name": name, "tool_input": input}))
    }
}

pub fn finish(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Output { status: output.status.code().unwrap_or(-1), stdout, stderr }
}

pub fn wait_for(what: &str, mut is_there: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_there() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A Python function with no docstring, which is one finding and one question for the model.
pub fn undocumented(name: &str) -> String {
    format!("def {name}(value):\n    return value + {}\n", name.len())
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
