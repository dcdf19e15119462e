//! Plays random edits, renames, stashes, checkouts, rounds and stops against the hook.
//!
//! Every bug reads the same and differs only in its function, and each is identified by looking up
//! the reported file and line in the work tree. `SEEDS=200` plays more games, and `SEED=7` only
//! that one.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{Agent, Said, Sandbox, finish};

const MOVES: usize = 70;
const BUG: &str = "if (a = 1) { go(); }";
const MENDED: &str = "if (a == 1) { go(); }";

/// The main agents of two sessions, and a subagent of the first.
const AGENTS: usize = 3;
const SUBAGENT: usize = 2;

#[test]
fn no_serious_finding_is_lost_repeated_or_blamed_on_the_wrong_agent() {
    let number = |name: &str| std::env::var(name).ok().and_then(|value| value.parse::<u64>().ok());
    let seeds = number("SEED").map_or(0..number("SEEDS").unwrap_or(8), |seed| seed..seed + 1);
    let (mut told, mut shown) = (0, 0);
    for seed in seeds {
        let sandbox = Sandbox::new();
        let mut game = Game::new(&sandbox, seed);
        (0..MOVES).for_each(|_| game.play());
        game.end();
        told += game.told.len();
        shown += game.shown.len();
    }
    println!("{told} findings told to agents, {shown} shown to users");
    assert!(told > 0 && shown > 0);
}

struct Game<'a> {
    sandbox: &'a Sandbox,
    rng: fastrand::Rng,
    agents: [Agent<'a>; AGENTS],
    /// The agent that wrote each faulty function. The user's are in no list.
    authors: BTreeMap<String, usize>,
    /// The functions whose subagent has left them to the main agent.
    inherited: BTreeSet<String>,
    told: BTreeSet<String>,
    shown: BTreeSet<String>,
    last_number: usize,
    /// The moves so far, for the message of a failure.
    story: Vec<String>,
}

impl<'a> Game<'a> {
    fn new(sandbox: &'a Sandbox, seed: u64) -> Self {
        let mut first = sandbox.agent("first");
        first.environment.push(("CLAUDE_CODE_SESSION_ATTENDED", "1".into()));
        let mut game = Self {
            sandbox,
            rng: fastrand::Rng::with_seed(seed),
            agents: [first, sandbox.agent("second"), sandbox.agent("first").subagent("helper")],
            authors: BTreeMap::new(),
            inherited: BTreeSet::new(),
            told: BTreeSet::new(),
            shown: BTreeSet::new(),
            last_number: 0,
            story: vec![format!("seed {seed}")],
        };
        for branch in ["main", "left", "right"] {
            game.git(&["checkout", "-q", "-B", branch]);
            (0..3).for_each(|_| game.add_function(None));
            sandbox.commit(branch);
        }
        game
    }

    fn play(&mut self) {
        let agent = self.rng.usize(..AGENTS);
        let writer = (self.rng.usize(..4) > 0).then_some(agent);
        match self.rng.usize(..20) {
            0..=5 => self.add_function(writer),
            6 => self.mend(writer),
            7 => self.reformat(),
            8..=13 => {
                self.use_git();
                if writer.is_some() {
                    self.hear(agent, self.agents[agent].ran("git"));
                }
            }
            14..=17 => {
                self.story.push(format!("round of {agent}"));
                self.hear(agent, self.agents[agent].round());
            }
            _ => self.stop(agent),
        }
    }

    /// Visits every branch and stash, in which nothing may be left unseen either.
    fn end(&mut self) {
        self.stop(SUBAGENT);
        for place in ["HEAD", "main", "left", "right", "stash@{0}"] {
            self.sandbox.commit("Work");
            self.git(&["checkout", "-q", "--detach", place]);
            (0..SUBAGENT).for_each(|agent| self.stop(agent));
        }
    }

    fn files(&self) -> Vec<String> {
        let entries = ignore::Walk::new(&self.sandbox.project)
            .flatten()
            .filter(|entry| entry.path().is_file());
        let name = |entry: ignore::DirEntry| {
            entry.path().strip_prefix(&self.sandbox.project).unwrap().display().to_string()
        };
        entries.map(name).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn new_name(&mut self) -> String {
        self.last_number += 1;
        format!("{}/file{}.js", self.rng.choice(["src", "lib"]).unwrap(), self.last_number)
    }

    fn some_file(&mut self) -> String {
        let files = self.files();
        if files.is_empty() || self.rng.usize(..6) == 0 {
            self.new_name()
        } else {
            self.rng.choice(files).unwrap()
        }
    }

    fn write(&mut self, writer: Option<usize>, path: &str, text: &str) {
        match writer {
            Some(agent) => self.hear(agent, self.agents[agent].edit(path, text)),
            None => _ = self.sandbox.write(path, text),
        }
    }

    fn add_function(&mut self, writer: Option<usize>) {
        let path = self.some_file();
        self.last_number += 1;
        let (name, is_faulty) = (format!("step{}", self.last_number), self.rng.usize(..4) > 0);
        let old = self.sandbox.read(&path);
        let mut functions: Vec<_> = old.split_inclusive("// End.\n").collect();
        let function = format!(
            "function {name}(a) {{\n  {}\n}} // End.\n",
            if is_faulty { BUG } else { MENDED }
        );
        functions.insert(self.rng.usize(..=functions.len()), &function);
        self.story.push(format!("{writer:?} adds {name} to {path}, faulty: {is_faulty}"));
        self.authors.extend(writer.filter(|_| is_faulty).map(|agent| (name, agent)));
        self.write(writer, &path, &functions.concat());
    }

    fn mend(&mut self, writer: Option<usize>) {
        let bugs = self.bugs();
        let Some(((path, line), name)) = self.rng.choice(bugs) else { return };
        let mut lines: Vec<_> =
            self.sandbox.read(&path).split_inclusive('\n').map(str::to_owned).collect();
        lines[line - 1] = lines[line - 1].replace("a = 1", "a == 1");
        self.story.push(format!("{writer:?} mends {name} in {path}"));
        self.write(writer, &path, &lines.concat());
    }

    fn reformat(&mut self) {
        let Some(path) = self.rng.choice(self.files()) else { return };
        let (tight, loose, text) = ("{ go(); }", "{\n    go()\n  }", self.sandbox.read(&path));
        self.story.push(format!("{path} is reformatted"));
        self.sandbox.write(
            &path,
            if text.contains(tight) {
                text.replace(tight, loose)
            } else {
                text.replace(loose, tight)
            },
        );
    }

    fn use_git(&mut self) {
        match self.rng.usize(..7) {
            0 => self.commit(),
            1 => _ = self.git(&["stash", "-q"]),
            2 => _ = self.git(&["stash", "-q", "--include-untracked"]),
            3 | 4 => {
                self.commit();
                if !self.git(&["stash", "pop", "-q"]) {
                    self.git(&["reset", "-q", "--hard"]);
                    self.git(&["clean", "-q", "-f", "-d"]);
                }
            }
            5 => {
                let branch = self.rng.choice(["main", "left", "right"]).unwrap();
                if !self.git(&["checkout", "-q", branch]) {
                    self.commit();
                    self.git(&["checkout", "-q", branch]);
                }
            }
            _ => {
                let Some(old) = self.rng.choice(self.files()) else { return };
                let new = self.new_name();
                std::fs::create_dir_all(self.sandbox.project.join(&new).parent().unwrap()).unwrap();
                self.git(&["add", &old]);
                self.git(&["mv", &old, &new]);
            }
        }
    }

    fn commit(&mut self) {
        self.story.push("commit".into());
        self.sandbox.commit("Work");
    }

    fn git(&mut self, arguments: &[&str]) -> bool {
        let mut git = self.sandbox.command("git");
        let status = finish(
            git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(arguments),
            b"",
        )
        .status;
        self.story.push(format!("git {}: {status}", arguments.join(" ")));
        status == 0
    }

    fn stop(&mut self, agent: usize) {
        self.story.push(format!("stop of {agent}"));
        if agent == SUBAGENT {
            self.hear(agent, self.agents[agent].send("SubagentStop", Value::Null));
            let left = self.authors.iter().filter(|(_, author)| **author == SUBAGENT);
            self.inherited.extend(left.map(|(name, _)| name.clone()));
            return;
        }
        let mut said = self.agents[agent].stop();
        // An agent that is spoken to stops again, and a list that is cut short goes on at the next
        // stop.
        while !said.agent.is_empty() || said.user.contains("more; ") {
            self.hear(agent, said);
            said = self.agents[agent].send("Stop", json!({"stop_hook_active": true}));
        }
        self.hear(agent, said);
        for name in self.bugs().into_values() {
            let is_ours =
                self.authors.get(&name).is_some_and(|author| session_of(*author) == agent);
            self.expect(
                !is_ours || self.shown.contains(&name),
                &format!("the user has not seen {name}"),
            );
        }
        self.hear(agent, self.agents[agent].send("UserPromptSubmit", Value::Null));
    }

    /// The faulty functions in the work tree, by file and line.
    fn bugs(&self) -> BTreeMap<(String, usize), String> {
        let mut bugs = BTreeMap::new();
        for path in self.files() {
            let text = self.sandbox.read(&path);
            let lines: Vec<_> = text.lines().collect();
            for (index, pair) in
                lines.windows(2).enumerate().filter(|(_, pair)| pair[1].contains("a = 1"))
            {
                bugs.insert(
                    (path.clone(), index + 2),
                    pair[0].split([' ', '(']).nth(1).unwrap().to_owned(),
                );
            }
        }
        bugs
    }

    fn hear(&mut self, agent: usize, said: Said) {
        let mut path = "";
        for line in said.agent.trim_start_matches("codeanalyze ").lines() {
            match line.split_once(" review: ") {
                Some((number, _)) => {
                    let name = self.bug_at(path, number, &format!("{agent} is told of"));
                    let heir = if self.inherited.contains(&name) { 0 } else { self.authors[&name] };
                    self.expect(heir == agent, &format!("{name} is blamed on {agent}"));
                    let is_news = self.told.insert(name);
                    self.expect(is_news, "it is said twice");
                }
                None => path = line.trim_end_matches(" (edited by a subagent)"),
            }
        }
        for (path, number) in
            said.user.lines().filter_map(|line| line.split_once(" review: ")?.0.split_once(':'))
        {
            let name = self.bug_at(path, number, &format!("the user of {agent} is shown"));
            self.expect(session_of(self.authors[&name]) == agent, "it is another session's");
            let is_news = self.shown.insert(name);
            self.expect(is_news, "it is shown twice");
        }
    }

    fn bug_at(&mut self, path: &str, line: &str, what: &str) -> String {
        let name = self
            .bugs()
            .remove(&(path.to_owned(), line.parse().unwrap()))
            .unwrap_or("no bug".into());
        self.story.push(format!("  {what} {name} at {path}:{line}"));
        self.expect(self.authors.contains_key(&name), "no agent wrote that");
        name
    }

    #[track_caller]
    fn expect(&self, holds: bool, fault: &str) {
        assert!(holds, "{}\n{fault}", self.story.join("\n"));
    }
}

fn session_of(agent: usize) -> usize {
    if agent == SUBAGENT { 0 } else { agent }
}
