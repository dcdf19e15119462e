//! A serious finding stays open until it is fixed or silenced, and ends in front of the agent or
//! the user.

use std::sync::{Arc, Mutex, mpsc};

use serde_json::{Value, json};

use crate::support::server::Reply;
use crate::support::{Agent, BINARY, Said, Sandbox, assert_has, finish, undocumented, wait_for};

const BUG: &str = "if (a = 1) { go(); }\n";
const SAYS_BUG: &str = "review: `a = 1` assigns where a comparison is meant";

fn function(name: &str, body: &str) -> String {
    format!("function {name}(a) {{\n{body}}}\n")
}

fn injection(number: usize) -> String {
    format!(
        "def _find_{number}(db, name):\n    db.execute(\"SELECT * FROM t{number} WHERE a = '\" + name + \"'\")\n"
    )
}

fn with_commit(path: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(path, text);
    sandbox.commit("Start");
    sandbox
}

/// Makes each call wait until the returned sender is used or dropped.
fn hold_calls(sandbox: &Sandbox, answers: Vec<(&'static str, Value)>) -> mpsc::Sender<()> {
    let (sender, receiver) = mpsc::channel();
    let receiver = Arc::new(Mutex::new(receiver));
    sandbox.server.behave(move |call| {
        let _ = receiver.lock().unwrap().recv();
        Reply::Answer(call.answer(&answers), 0.99)
    });
    sender
}

fn model_bug() -> Vec<(&'static str, Value)> {
    vec![("bug", json!("return total(a) - 1;")), ("fix", json!("return total(a);"))]
}

fn suspect_total(sandbox: &Sandbox) {
    sandbox.server.behave(|call| Reply::Answer(call.answer(&model_bug()), 0.99));
}

fn idle_rounds(agent: &Agent) -> Said {
    agent.round().and(agent.round()).and(agent.round())
}

#[test]
fn the_findings_that_a_summary_has_no_room_for_arrive_next() {
    for fixes_the_first in [true, false] {
        let sandbox = Sandbox::new();
        let mut agent = sandbox.agent("s");
        agent.flags.push("--wait");
        let first = agent.edit("a.py", &(0..8).map(injection).collect::<String>()).agent;
        assert!(first.matches(" review: ").count() == 5 && first.ends_with("+3 more"), "{first}");
        let next = match fixes_the_first {
            true => agent.edit(
                "a.py",
                &("# Fixed.\n".repeat(10) + &(5..8).map(injection).collect::<String>()),
            ),
            false => agent.round(),
        };
        let lines: Vec<_> =
            next.agent.lines().skip(1).filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(lines, ["12", "14", "16"]);
        assert_eq!(agent.settle(), Said::default());
    }
}

#[test]
fn a_flood_is_bounded_for_agent_and_user_and_stats_has_all_of_it() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.edit("a.py", &(0..80).map(injection).collect::<String>());
    let said = (0..20).fold(agent.settle(), |said, _| said.and(agent.round()));
    assert_eq!(said.agent.matches(" review: ").count(), 50);
    let list = agent.stop().user;
    assert!(
        list.chars().count() < 1_700
            && list.contains("80 findings")
            && list.contains("a.py:102 review"),
        "{list}"
    );
    assert_has(&list, "more; `codeanalyze stats` lists them.");
    assert_eq!(sandbox.run("stats").stdout.matches("a.py:").count(), 80);
}

#[test]
fn what_the_agent_was_told_and_left_is_shown_to_the_user_once() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    for (path, text) in [("left.js", "go(1;\n"), ("fixed.js", BUG), ("silenced.js", BUG)] {
        agent.edit(path, text);
    }
    assert_eq!(agent.settle().agent.matches(".js").count(), 3);
    agent.edit("fixed.js", "go();\n");
    agent.edit("silenced.js", &format!("// codeanalyze: ignore[review]\n{BUG}"));
    agent.edit("left.js", "\n\ngo(1;\n");
    let expected = "codeanalyze: 1 finding in left.js (syntax) is still open:\nleft.js:3 syntax: `(` is never closed";
    let silencing = "1 shortcut: `codeanalyze: ignore` is new, and gives no reason";
    let user = format!(
        "{expected}\n1 finding in silenced.js (shortcut) is left in:\nsilenced.js:{silencing}"
    );
    assert_eq!(agent.stop(), Said { user, ..Said::default() });
    let said = agent.send("UserPromptSubmit", Value::Null).and(agent.stop());
    assert_eq!(
        said,
        Said { agent: format!("codeanalyze silenced.js\n{silencing}"), ..Said::default() }
    );

    let stats = sandbox.run("stats --format json").json();
    let described = |list: &str| -> Vec<_> {
        let mut all: Vec<_> = stats[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{} {}", it["path"], it["status"]))
            .collect();
        all.sort();
        all
    };
    assert_eq!(described("open"), [r#""left.js" "open""#]);
    assert_eq!(
        described("recent"),
        [r#""fixed.js" "fixed""#, r#""silenced.js" "fixed""#, r#""silenced.js" "open""#]
    );
    assert_has(&sandbox.run("stats").stdout, "Open in this project\nleft.js:3 syntax");
    let elsewhere =
        finish(sandbox.command(BINARY).arg("stats").current_dir(sandbox.top.join("home")), b"");
    assert!(!elsewhere.stdout.contains("left.js"));
    sandbox.write("left.js", "go(1);\n");
    assert_has(&sandbox.run("stats").stdout, "No serious finding is open");
}

#[test]
fn a_certain_bug_arrives_by_the_next_round_and_what_is_left_unattended_is_shown_in_full() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.round();
    agent.edit("a.js", BUG);
    assert_eq!(agent.round().and(agent.round()).agent, format!("codeanalyze a.js\n1 {SAYS_BUG}"));
    agent.edit("b.js", BUG);
    agent.edit("c.py", &undocumented("run"));
    let said = agent.stop();
    for part in [&format!("a.js:1 {SAYS_BUG}"), &format!("b.js:1 {SAYS_BUG}"), "c.py:1 docstring"] {
        assert_has(&said.user, part);
    }
    assert!(said.agent.is_empty() && !said.user.contains("next prompt"), "{said:?}");
}

#[test]
fn a_bug_arrives_while_its_file_is_edited_in_every_round() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.round();
    let round = |lines: usize| {
        agent.edit("a.js", &format!("{BUG}{}", "go();\n".repeat(lines))).and(agent.round())
    };
    assert_has(&round(0).and(round(1)).agent, SAYS_BUG);
    assert_eq!(round(2).and(round(3)).and(agent.settle()), Said::default());
}

#[test]
fn a_finding_follows_its_file_to_a_new_name() {
    let old = function("old", "go(2);\n");
    for (moves, new_name) in [("mv src/a.js src/b.ts", "src/b.ts"), ("mv src lib", "lib/a.js")] {
        let sandbox = with_commit("src/a.js", &old);
        let agent = sandbox.agent("s");
        agent.round();
        agent.edit("src/a.js", &format!("{old}{BUG}"));
        sandbox.git(&moves.split(' ').collect::<Vec<_>>());
        sandbox.commit("Move");
        let said = agent.edit(new_name, &format!("go(3);\n{old}{BUG}")).and(agent.settle());
        assert_eq!(said.agent, format!("codeanalyze {new_name}\n5 {SAYS_BUG}"));
        assert_has(&sandbox.server.seen(), "\ngo(3);");
    }
}

#[test]
fn a_finding_follows_a_file_that_is_renamed_while_the_model_answers() {
    let sandbox = with_commit("a.js", "");
    let release = hold_calls(&sandbox, model_bug());
    let agent = sandbox.agent("s");
    agent.edit("a.js", &function("sum", "return total(a) - 1;\n"));
    idle_rounds(&agent);
    wait_for("the call", || sandbox.server.calls().len() == 1);
    sandbox.git(&["mv", "a.js", "b.js"]);
    drop(release);
    assert_has(&agent.settle().agent, "b.js\n2 review: `return total(a) - 1;` looks wrong");
}

#[test]
fn a_stash_loses_no_finding_and_repeats_none() {
    let sandbox = with_commit("a.js", "go();\n");
    suspect_total(&sandbox);
    let agent = sandbox.agent("s");
    agent.round();
    agent.edit("a.js", &format!("go();\n{BUG}{}", function("sum", "return total(a) - 1;\n")));
    assert_eq!(agent.git("stash -q").and(agent.settle()).and(agent.stop()), Said::default());
    assert_eq!(sandbox.server.calls().len(), 0);
    let said = agent.git("stash pop -q").and(agent.settle());
    assert!(
        said.agent.contains(&format!("2 {SAYS_BUG}")) && said.agent.contains("4 review: `return"),
        "{said:?}"
    );
    let again = agent
        .git("stash -q")
        .and(agent.settle())
        .and(agent.git("stash pop -q"))
        .and(agent.settle());
    assert_eq!(again, Said::default());
    assert_has(&agent.stop().user, "2 findings in a.js");
}

#[test]
fn another_branchs_bug_is_not_the_agents_even_if_it_reads_the_same() {
    for with_diff in [false, true] {
        let sandbox = with_commit("a.js", "go();\n");
        sandbox.user_config("[checks]\ndocstring = false\n");
        sandbox.git(&["checkout", "-q", "-b", "other"]);
        let file = sandbox.write("a.js", format!("go();\n{}", function("theirs", BUG)));
        sandbox.commit("Theirs");
        sandbox.git(&["checkout", "-q", "main"]);
        let agent = sandbox.agent("s");
        agent.round();
        agent.edit("a.js", &format!("go();\n{}", function("mine", BUG)));
        sandbox.commit("Mine");
        sandbox.git(&["checkout", "-q", "other"]);
        let lines =
            ["-function mine(a) {", "-go();", "+function theirs(a) {", &format!("+{}", BUG.trim())];
        let diff =
            json!({"files": [{"filePath": file, "hunks": [{"newStart": 2, "lines": lines}]}]});
        let response = if with_diff { json!({"bashEditDiff": diff}) } else { json!({}) };
        let event = json!({"tool_name": "Bash", "tool_input": {"command": "git checkout other"}, "tool_response": response});
        assert_eq!(
            agent.send("PostToolUse", event).and(agent.settle()).and(agent.stop()),
            Said::default()
        );
        assert_eq!(
            agent.git("checkout -q main").and(agent.settle()).agent,
            format!("codeanalyze a.js\n3 {SAYS_BUG}")
        );
    }
}

#[test]
fn a_finding_that_is_mended_does_not_move_to_its_namesake() {
    let class = |name: &str, doc: &str| {
        format!(
            "class _{name}:\n    pass\nclass {name}:\n    \"\"\"Doc.\"\"\"\n    def run(self):\n{doc}        go(1)\n"
        )
    };
    for is_by_agent in [true, false] {
        let sandbox = with_commit("a.py", &class("A", ""));
        let agent = sandbox.agent("s");
        agent.edit("a.py", &(class("A", "") + &class("B", "")));
        assert_has(&agent.stop().user, "a.py:11 docstring");
        let documented = class("A", "") + &class("B", "        \"\"\"Doc.\"\"\"\n");
        match is_by_agent {
            true => _ = agent.edit("a.py", &documented),
            false => _ = sandbox.write("a.py", documented),
        }
        assert_eq!(
            agent.send("UserPromptSubmit", Value::Null).and(agent.settle()),
            Said::default()
        );
    }
}

#[test]
fn a_finding_stays_one_through_a_formatter_a_rename_of_its_function_and_a_syntax_error() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[checks]\ndocstring = false\n");
    suspect_total(&sandbox);
    let agent = sandbox.agent("s");
    agent.edit("a.js", &function("sum", &format!("{BUG}return total(a) - 1;\n")));
    let formatted =
        "function sum(a) {\n  if (a = 1) {\n    go();\n  }\n  return total(\n    a,\n  ) - 1\n}\n";
    assert_eq!(agent.settle().agent.matches(" review: ").count(), 2);
    sandbox.write("a.js", formatted);
    let renamed = formatted.replace("sum", "add");
    let said = agent.edit("a.js", &renamed).and(agent.edit("a.js", &format!("{renamed}go(;\n")));
    assert_eq!(said.and(agent.edit("a.js", &renamed)).and(agent.settle()), Said::default());
    let list = agent.stop().user;
    assert!(list.contains("a.js:2 review") && list.contains("a.js:5 review"), "{list}");
}

#[test]
fn a_bug_beside_a_syntax_error_arrives_whoever_mends_that() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.edit("a.py", &format!("def _broken(:\n{}", injection(1)));
    let said = agent.settle();
    sandbox.write("a.py", format!("def _broken():\n    pass\n{}", injection(1)));
    assert_eq!(said.and(agent.settle()).agent.matches(" review: ").count(), 1);
    assert_has(&agent.stop().user, "1 finding in a.py (review)");
}

#[test]
fn sessions_take_turns_and_a_bulk_file_has_a_budget() {
    let sandbox = Sandbox::new();
    let release = hold_calls(&sandbox, Vec::new());
    let (bulk, small) = (sandbox.agent("bulk"), sandbox.agent("small"));
    let statement =
        |number: usize| format!("UPDATE table_{number} SET total = total + column_{number};\n");
    for name in ["a.sql", "b.sql"] {
        bulk.edit(
            name,
            &(0..5_000).map(statement).collect::<String>().replace("total", &name[..1]),
        );
    }
    idle_rounds(&bulk);
    wait_for("the first call", || sandbox.server.calls().len() == 1);
    small.edit("c.py", "_total = compute(1)\n");
    // Its stop returns with the work queued, since the model is held.
    small.stop();
    drop(release);
    let said = bulk.settle();
    assert_has(sandbox.server.calls()[1].prompt(), "compute(1)");
    assert_eq!(
        (sandbox.server.calls().len(), said.user.matches("at most 4 calls").count()),
        (9, 2)
    );
}

#[test]
fn rows_of_data_are_not_reviewed() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    let rows: String = (0..5_000)
        .map(|number| format!("INSERT INTO towns VALUES ({number}, 'Town {number}');\n"))
        .collect();
    agent.edit("seed.sql", &format!("DELETE FROM towns WHERE id = id;\n{rows}"));
    assert_eq!((agent.settle(), sandbox.server.calls().len()), (Said::default(), 1));
    assert!(sandbox.server.seen().contains("\nDELETE FROM") && sandbox.server.seen().len() < 300);
}

#[test]
fn a_slow_models_translation_arrives() {
    for stops_meanwhile in [false, true] {
        let sandbox = Sandbox::new();
        let release = hold_calls(&sandbox, Vec::new());
        let agent = sandbox.agent("s");
        agent.edit("a.js", "// Calcule le prix de la commande\n");
        assert_eq!(idle_rounds(&agent).and(idle_rounds(&agent)), Said::default());
        if stops_meanwhile {
            agent.stop();
            assert_has(
                &agent.send("UserPromptSubmit", Value::Null).agent,
                "1 translate: the comment is not in English",
            );
        }
        drop(release);
        assert_eq!(
            agent.settle().agent,
            "codeanalyze a.js\n1 translate: \"This is what the comment says\""
        );
    }
}

#[test]
fn a_file_that_is_slow_to_parse_is_left_to_the_worker() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.edit("a.py", &injection(1));
    agent.stop();
    sandbox
        .write("a.py", format!("x = 1\n{}{}", "# a line of comment\n".repeat(4_000), injection(1)));
    // Had the hook parsed it, the finding would be in this answer.
    assert_eq!(agent.send("UserPromptSubmit", Value::Null), Said::default());
    assert_has(&agent.settle().agent, "a.py\n4003 review");
}

#[test]
fn a_file_that_speaks_of_generated_files_is_analysed() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.edit(
        "a.py",
        &format!("\"\"\"Parse the log file generated by nginx.\"\"\"\n{}", injection(1)),
    );
    agent.edit("b.py", &format!("# Generated by Django 5.0\n{}", injection(1)));
    let said = agent.settle().agent;
    assert!(said.contains("a.py\n3 review") && !said.contains("b.py"), "{said}");
}

#[test]
fn the_user_hears_once_that_edits_in_an_added_folder_are_not_analysed() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    assert_eq!(agent.edit("../home/plan.md", "Plan"), Said::default());
    let said =
        agent.edit("../added/a.js", BUG).and(agent.edit("../added/b.js", BUG)).and(agent.stop());
    assert_eq!(
        (said.user.matches("outside the project").count(), sandbox.server.calls().len()),
        (1, 0)
    );
}

#[test]
fn without_the_earlier_text_the_patch_tells_the_agents_lines_from_the_users() {
    let sandbox = with_commit("a.js", "go();\n");
    sandbox.user_config("[checks]\ndocstring = false\n");
    let agent = sandbox.agent("s");
    let file = sandbox
        .write("a.js", format!("go();\n{}{}", function("users", BUG), function("mine", BUG)));
    let lines = [" }", "-stop();", "+function mine(a) {", &format!("+{}", BUG.trim()), "+}"];
    let response = json!({"type": "update", "originalFile": null, "structuredPatch": [{"newStart": 4, "lines": lines}]});
    agent.send(
        "PostToolUse",
        json!({"tool_name": "Write", "tool_input": {"file_path": file}, "tool_response": response}),
    );
    assert_eq!(agent.settle().agent, format!("codeanalyze a.js\n6 {SAYS_BUG}"));
}

#[test]
fn what_a_subagent_was_told_and_left_goes_to_the_user_alone() {
    let sandbox = Sandbox::new();
    let main = sandbox.agent("s");
    let subagent = main.subagent("one");
    subagent.edit("a.js", BUG);
    assert_has(&subagent.settle().agent, SAYS_BUG);
    assert_eq!(main.send("Stop", json!({"background_tasks": [{}]})), Said::default());
    subagent.send("SubagentStop", Value::Null);
    let said = main.settle().and(main.stop());
    assert!(said.agent.is_empty() && said.user.contains(&format!("a.js:1 {SAYS_BUG}")), "{said:?}");
}

#[test]
fn a_finding_is_followed_out_of_a_worktree_that_is_merged_and_removed() {
    let sandbox = with_commit("a.js", "go();\n");
    sandbox.git(&["worktree", "add", "-q", "../tree"]);
    let main = sandbox.agent("s");
    let subagent = main.subagent("one");
    subagent.edit("../tree/a.js", &format!("go();\n{BUG}"));
    assert_has(&subagent.settle().agent, SAYS_BUG);
    subagent.send("SubagentStop", Value::Null);
    for command in ["-C ../tree commit -q -a -m Work", "worktree remove ../tree", "merge -q tree"] {
        assert_eq!(main.git(command), Said::default());
    }
    assert_has(&main.stop().user, &format!("\na.js:2 {SAYS_BUG}"));
}

#[test]
fn a_file_that_one_command_moves_and_edits_is_answerable_only_for_the_edit() {
    let sandbox = with_commit("a.js", &format!("{BUG}go();\n"));
    let agent = sandbox.agent("s");
    sandbox.git(&["mv", "a.js", "b.js"]);
    sandbox.write("b.js", format!("{BUG}go();\nif (b = 2) {{}}\n"));
    let (removed, added) = (format!("-{BUG}-go();"), format!("+{BUG}+go();\n+if (b = 2) {{}}"));
    agent.changed_by(
        "git mv a.js b.js && sed -i '$a…' b.js",
        &[("a.js", &removed), ("b.js", &added)],
    );
    assert_eq!(
        agent.settle().agent,
        "codeanalyze b.js\n3 review: `b = 2` assigns where a comparison is meant"
    );
}

#[test]
fn a_comment_after_a_faulty_line_is_no_fix() {
    let sandbox = Sandbox::new();
    suspect_total(&sandbox);
    let agent = sandbox.agent("s");
    agent.edit("a.js", &function("sum", "return total(a) - 1;\n"));
    assert_has(&agent.settle().agent, "2 review");
    agent.edit("a.js", &function("sum", "return total(a) - 1; // Net.\n"));
    assert_has(&agent.stop().user, "a.js:2 review");
}
