//! Names, imports and calls that point at nothing, and all that only looks so.

use std::path::Path;

use codeanalyze::internals::{Check, LANGUAGES, RULES, by_extension};
use serde_json::Value;

use crate::support::{Said, Sandbox, assert_has};

pub type Files<'a> = &'a [(&'a str, &'a str)];

/// What `--diff` says of one check, each as `path:line rule: message`. An edit is a path, a text in
/// it and that text's replacement; with no text to replace, it writes the file or deletes it.
pub fn after_edits(check: &str, files: Files, edits: &[(&str, &str, &str)]) -> Vec<String> {
    let sandbox = project(files);
    for (path, old, new) in edits {
        assert_has(&sandbox.read(path), old);
        match (*old, *new) {
            ("", "") => std::fs::remove_file(sandbox.project.join(path)).unwrap(),
            ("", _) => _ = sandbox.write(path, new),
            _ => _ = sandbox.write(path, sandbox.read(path).replacen(old, new, 1)),
        }
    }
    described(&sandbox, &format!("--diff --only syntax,{check}"))
}

fn described(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let report = sandbox.run(&format!("--no-model --format json {arguments}")).json();
    let describe = |it: &Value| {
        let [path, rule, message] =
            ["path", "rule", "message"].map(|key| it[key].as_str().unwrap());
        format!("{path}:{} {rule}: {message}", it["line"])
    };
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

pub fn project(files: Files) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("README", "a");
    for (path, text) in files {
        sandbox.write(path, text);
    }
    sandbox.commit("start");
    sandbox
}

/// Each row is an edit and a part of its one finding, or nothing for none.
#[track_caller]
fn expect(files: Files, rows: &[(&str, &str, &str, &str)]) {
    assert_eq!(described(&project(files), "--only syntax,reference ."), [""; 0]);
    let mut wrong = Vec::new();
    for &(path, old, new, expected) in rows {
        let found = after_edits("reference,unawaited-call", files, &[(path, old, new)]);
        if found.len() != usize::from(!expected.is_empty()) || !found.concat().contains(expected) {
            wrong.push(format!("{path}: {old} -> {new}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const CART: &str = r"<?php
namespace App;

class Cart extends Base
{
    public const LIMIT = 9;
    /** @var Tax */
    private $tax;

    public function __construct(int $size) {}
    public function total(int $rate) { return $this->tax->apply($rate) + $this->fee(); }
    public static function empty(): self { return new self(0); }
}
";
const PAGE: &str = r"<?php
namespace App\Web;

use App\Cart;
use Vendor\Model;

class Page extends Model
{
    public function show(Cart $cart, $other)
    {
        $made = Cart::empty();
        return $made->total(rate: 20) + Cart::LIMIT + money(1) + VERSION; // end
    }
}
";
const PHP: Files = &[
    ("composer.json", r#"{"autoload": {"psr-4": {"App\\": "src/"}}}"#),
    ("src/Cart.php", CART),
    ("src/Base.php", "<?php\nnamespace App;\nclass Base { protected function fee() {} }\n"),
    ("src/Tax.php", "<?php\nnamespace App;\nclass Tax { public function apply($rate) {} }\n"),
    ("src/Gift.php", "<?php\nnamespace App;\nclass Gift extends Cart { function wrap() {} }\n"),
    ("src/Web/Page.php", PAGE),
    ("helpers.php", "<?php\nconst VERSION = 1;\nfunction money($cents) {}\n"),
];

#[test]
fn php_definitions_are_followed_through_parents_types_and_docblocks() {
    let (cart, page) = ("src/Cart.php", "src/Web/Page.php");
    expect(
        PHP,
        &[
            (cart, "n total", "n sum", "Page.php:12 missing-definition: `Cart::total` no longer"),
            (cart, "n total", "n TOTAL", ""),
            (cart, "public function total", "private function total", "`Cart::total` is private"),
            (cart, "LIMIT", "MOST", "`Cart::LIMIT` no longer exists"),
            (cart, "int $size", "int $size, $owner", "is called without `$owner`"),
            (cart, "int $size", "int $size, $owner = null", ""),
            (cart, " extends Base", "", "`Cart::fee` no longer exists"),
            (page, "rate:", "vat:", "`Cart::total` has no parameter `$vat`"),
            ("src/Base.php", "fee", "charge", "`Cart::fee` no longer exists"),
            ("src/Base.php", "protected function fee()", "function __call($a, $b)", ""),
            ("src/Tax.php", "apply", "add", "Cart.php:11 missing-definition: `Tax::apply`"),
            ("src/Base.php", "", "", "`App\\Base` no longer exists"),
            ("src/Gift.php", "class Gift", "class Present", "PSR-4 expects `App\\Gift`"),
            ("helpers.php", "money", "euros", "`money` no longer exists"),
            ("helpers.php", "$cents", "", "`money` takes 0 arguments and is called with 1"),
            ("helpers.php", "VERSION", "RELEASE", "`VERSION` no longer exists"),
            (page, "use App\\Cart;", "", "`Cart` is neither defined nor imported (3 places; also"),
            (page, "use Vendor\\Model;", "", "`Model` is neither defined nor imported"),
            // A file that does not parse says nothing of what it defines.
            (cart, "n total(", "n sum((", "syntax-error"),
        ],
    );
}

#[test]
fn a_route_or_a_hook_that_names_its_function_in_a_string_uses_it() {
    let routes = "<?php\nget('/', [A::class, 'show']);\nadd_action('start', 'boot');\n$a = [A::class, 'data'];\n";
    let files = [
        ("routes.php", routes),
        ("a.php", "<?php\nclass A { function show() {} }\nfunction boot() {}\n"),
    ];
    expect(
        &files,
        &[
            ("a.php", "show", "view", "`A::show` no longer"),
            ("a.php", "boot", "run", "`boot` no longer"),
        ],
    );
}

#[test]
fn new_php_is_judged_only_where_all_can_be_seen() {
    let rows = [
        ("$cart->count();", "`Cart::count` does not exist"),
        ("new \\App\\Billing\\Rate();", "`App\\Billing\\Rate` does not exist"),
        ("echo $missing + 1;", "`$missing` is not defined"),
        ("$cart->total();", "is called without `$rate`"),
        ("$cart->total(...$other);", ""),
        ("$cart->wrap();", ""),
        ("$this->anything(); $other->anything(); Model::anything(); anything();", ""),
        ("\\Illuminate\\Support\\Facades\\DB::anything();", ""),
        ("if (method_exists($cart, 'count')) { $cart->count(); }", ""),
        ("if ($cart instanceof \\Countable) { $cart->count(); }", ""),
        ("if (class_exists(Extra::class)) { new Extra(); }", ""),
        ("$cart->expects($other); $cart->shouldReceive('a');", ""),
        ("extract($other); echo $missing;", ""),
        ("preg_match('/a/', 'a', $found); echo $found[0], $maybe ?? 1, \"$_GET[a]\";", ""),
        ("foreach ($other as $k => [$a, $b]) { $f = fn($c) => $a + $b + $c + $k; }", ""),
        ("$f = function () { return $cart; };", "`$cart` is not defined"),
        ("$cart->count(); // codeanalyze: ignore[reference]", ""),
    ];
    let written = rows.map(|(code, _)| format!("\n{code}"));
    let rows =
        rows.iter().zip(&written).map(|(row, new)| ("src/Web/Page.php", "// end", &**new, row.1));
    expect(PHP, &rows.collect::<Vec<_>>());
}

const PYTHON: Files = &[
    ("shop/__init__.py", "from .cart import Cart\nfrom .rates import *\n"),
    ("shop/rates.py", "VAT = 20\n\nasync def fetch(day):\n    return day\n"),
    (
        "shop/cart.py",
        "import json\n\nclass Cart:\n    def __init__(self, size):\n        self.size = size\n\n    def total(self, rate):\n        return json.dumps(self.size)\n",
    ),
    (
        "main.py",
        "import shop\nfrom shop import Cart, rates\n\nasync def run(cart: Cart):\n    await rates.fetch(shop.VAT)\n    return Cart(1).total(rate=2)  # end\n",
    ),
];

#[test]
fn python_is_followed_through_packages_stars_and_annotations() {
    let (cart, end) = ("shop/cart.py", "# end");
    expect(
        PYTHON,
        &[
            (cart, "import json", "", "cart.py:8 undefined-name: `json` is neither"),
            (cart, "def total", "def sum", "main.py:6 missing-definition: `Cart.total` no longer"),
            (cart, "class Cart", "class Basket", "shop/cart.py no longer offers `Cart`"),
            (cart, "self, size", "self, size, *, owner", "is called without `owner`"),
            (cart, "self, rate", "self, **options", ""),
            (cart, "", "", "__init__.py:1 missing-module: `.cart` no longer exists"),
            ("shop/rates.py", "VAT", "TAX", "shop/__init__.py no longer offers `VAT`"),
            ("shop/rates.py", "VAT = 20", "globals()['VAT'] = 20", ""),
            ("shop/rates.py", "VAT = 20", "exec(code := '')", "no longer offers `VAT`"),
            ("shop/rates.py", "VAT = 20", "def __getattr__(name): ...", ""),
            ("main.py", "await ", "", "`fetch` is async and not awaited, so it never runs"),
            ("main.py", end, "+ cart.count()", "`Cart.count` does not exist"),
            ("main.py", end, "+ Cart.total(cart, 1) + cart.extra", ""),
            ("main.py", end, "\nimport shop.taxes", "`shop.taxes` does not exist"),
            ("main.py", end, "\nimport requests.models, shop._speedups", ""),
            (
                "main.py",
                end,
                "\ntry:\n    from shop import extra\nexcept ImportError:\n    pass",
                "",
            ),
            ("main.py", end, "\nfrom os import *\ngetcwd()", ""),
            (
                "main.py",
                end,
                "\nclass A:\n    a = b\n    def b(self): ...\n    c = b",
                "main.py:8 undefined-name",
            ),
            (
                "main.py",
                end,
                "\ntry:\n    unknown\nexcept AttributeError:\n    pass",
                "`unknown` is",
            ),
            ("main.py", end, "+ unknown  # type: ignore", ""),
            (
                "main.py",
                end,
                "\ndef f[T](a: T):\n    global G\n    G = [b for b in a]\nprint(G)",
                "",
            ),
        ],
    );
}

const SCRIPTS: Files = &[
    ("package.json", "{}"),
    (".gitignore", "built/\n"),
    ("tsconfig.json", "{\"extends\": \"./base\", // Aliases.\n}"),
    ("base.json", r#"{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}"#),
    ("src/env.d.ts", "declare const appVersion: string;\n"),
    ("src/lib/index.ts", "export * from './cart.js';\nexport { default as net } from './net';\n"),
    ("src/lib/net.ts", "export default function net(cents: number) {}\n"),
    (
        "src/lib/cart.ts",
        "export class Cart {\n  total(rate: number) {}\n}\nexport const LIMIT = 9;\n",
    ),
    (
        "src/main.ts",
        "import { Cart, net } from '@/lib';\nimport * as all from './lib/cart';\nexport function run(cart: Cart) {\n  net(all.LIMIT);\n  cart.total(1); // end\n}\n",
    ),
    ("old/tax.js", "function tax(a) {}\nmodule.exports = { tax };\n"),
    ("old/use.js", "const { tax } = require('./tax');\ntax();\n"),
];

#[test]
fn scripts_are_followed_through_aliases_and_re_exports() {
    let (cart, main, end) = ("src/lib/cart.ts", "src/main.ts", "// end");
    expect(
        SCRIPTS,
        &[
            (cart, "class Cart", "class Basket", "src/lib/index.ts no longer offers `Cart`"),
            (cart, "export const", "const", "main.ts:4 missing-definition"),
            (cart, "total", "sum", "`Cart.total` no longer exists"),
            (cart, "total", "private total", "`Cart.total` is private"),
            (cart, "rate: number", "rate: number, day: Date", "is called without `day`"),
            (cart, "rate: number", "rate: number, day?: Date", ""),
            (cart, "{\n  total(rate: number", "<T> {\n  total(rate: number, day: T", ""),
            ("src/lib/net.ts", "cents: number", "", "`net` takes 0 arguments"),
            ("src/lib/net.ts", "", "", "`./net` no longer exists"),
            (main, "Cart, net", "Cart", "`net` is neither defined nor imported"),
            (main, end, "import('@/lib/tax');", "`@/lib/tax` does not exist"),
            (main, end, "import('../built/api'); import('./a.svg?raw'); import('left-pad');", ""),
            (main, end, "cart.wrap(); interface Gift { wrap(): void }", ""),
            (main, end, "cart.wrap();", "`Cart.wrap` does not exist"),
            (main, end, "calculateTax();", "`calculateTax` is neither"),
            (main, end, "appVersion; Stripe; gtag(); structuredClone(typeof someGlobal);", ""),
            ("old/tax.js", "{ tax }", "{ vat: tax }", "old/tax.js no longer offers `tax`"),
            ("old/tax.js", "{ tax }", "{ ...more() }", ""),
            ("old/tax.js", "(a)", "(a, b)", ""),
        ],
    );
}

#[test]
fn markup_uses_the_names_of_its_script() {
    let import = "import { price } from '$lib/price';";
    let svelte = format!(
        "<script>\n{import}\n</script>\n{{#each [] as Row}}<Row />{{/each}}<p>{{price(1)}}</p>\n"
    );
    let vue = format!(
        "<script setup>\n{import}\n</script>\n<template><p :a=\"price(1)\" /></template>\n"
    );
    let files = [
        ("package.json", "{}"),
        ("src/lib/price.js", "export function price() {}\n"),
        ("src/A.svelte", &svelte),
        ("src/B.vue", &vue),
    ];
    expect(
        &files,
        &[
            ("src/A.svelte", import, "", "A.svelte:4 undefined-name: `price`"),
            ("src/B.vue", import, "", "B.vue:4 undefined-name: `price`"),
            ("src/A.svelte", "<p>", "<Badge /><p>", "`Badge` is neither"),
            ("src/B.vue", "<p ", "<RouterLink /><p ", ""),
            ("src/lib/price.js", "n price", "n cost", "(2 places; also src/B.vue:2)"),
        ],
    );
}

#[test]
fn a_framework_that_imports_by_itself_needs_no_imports() {
    let files = [("package.json", r#"{"dependencies": {"nuxt": "4"}}"#), ("a.ts", "export {};\n")];
    expect(&files, &[("a.ts", "export {};", "export const a = useFetch();", "")]);
}

#[test]
fn each_rule_fires_in_each_language_that_it_claims() {
    let script =
        "import { f } from './lib';\n/** @param {number} b */\nfunction g(a, b) {}\nf(1);\n";
    let python = "from .lib import f\ndef g(a, b):\n    \"\"\":param b: So.\"\"\"\nf(1)\n";
    let php = "<?php\nnamespace App;\nclass A {\n/** @param int $b */\nfunction g($a, $b) {}\nfunction f($a) { self::f(1); }\n}\n";
    for extension in ["js", "ts", "tsx", "svelte", "vue", "py", "php"] {
        let (code, more) = match extension {
            "py" => (python, "f()\nunknown\nfrom .lib import x\nfrom .gone import y"),
            "php" => (php, "self::f(); self::x(); $unknown + 1"),
            _ => (script, "f(); unknownName(); import { x } from './lib'; import './gone'"),
        };
        let is_component = ["svelte", "vue"].contains(&extension);
        let code = if is_component { format!("<script>\n{code}</script>\n") } else { code.into() };
        let path = format!("A.{extension}");
        let files = [
            ("composer.json", r#"{"autoload": {"psr-4": {"App\\": ""}}}"#),
            ("__init__.py", "\n"),
            ("lib.py", "def f(a): ...\n"),
            ("lib.ts", "export function f(a: number) {}\n"),
            (&path, &code),
        ];
        let edited = code.replace("self::f(1)", "f(1)").replace("f(1)", more);
        let edited = edited.replace("a, b", "a").replace(", $b", "").replace("class A", "class B");
        let found = after_edits("reference", &files, &[(&path, "", &edited)]).concat();
        let language = by_extension(Path::new(&path)).unwrap();
        for rule in RULES.iter().filter(|rule| rule.check == Check::Reference) {
            assert_eq!(found.contains(rule.id), rule.reads(language), "{rule:?}: {found}");
        }
    }
    let is_read =
        |it: &&&_| RULES.iter().any(|rule| rule.check == Check::Reference && rule.reads(it));
    assert_eq!(LANGUAGES.iter().filter(is_read).count(), 7);
}

#[test]
fn old_faults_are_no_changes_doing_even_when_their_file_moves() {
    let broken = "def f():\n    return unknown\n\ndef g():\n    return 1\n";
    let files = [("a.py", broken)];
    expect(&[("b.py", "B = 1\n")], &[("b.py", "1", "unknown", "undefined-name")]);
    assert_eq!(after_edits("reference", &files, &[("a.py", "return 1", "return 2")]), [""; 0]);
    assert_eq!(
        after_edits("reference", &files, &[("a.py", "", ""), ("b.py", "", broken)]),
        [""; 0]
    );
}

#[test]
fn a_byte_order_mark_crlf_and_latin_1_change_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("a.php", b"\xef\xbb\xbf<?php\r\n$a = '\xe9';\r\nfunction f() { return $b; }\r\n");
    sandbox.write("b.py", b"\xef\xbb\xbfA = 1\r\nB = c\r\n");
    sandbox.write("c.svelte", b"\xef\xbb\xbf<script>\r\n</script>\r\n\xe9\xe9\xe9\r\n<D\r\n/>\r\n");
    let expected = ["a.php:3 reference", "b.py:2 reference", "c.svelte:4 reference"];
    assert_eq!(sandbox.findings("--no-model --only reference ."), expected);
}

#[test]
fn a_class_is_found_whatever_its_comment_ends_in() {
    let class = "<?php\nnamespace Shop;\n/** All is public\n */\nclass Tax {}\n";
    expect(&[("Shop/Tax.php", class), ("Shop/a.php", "<?php\nnamespace Shop;\nnew Tax();\n")], &[]);
}

#[test]
fn circles_of_imports_and_parents_end() {
    let files = [
        ("a.ts", "export * from './b';\nexport { x } from './b';\n"),
        ("b.ts", "export * from './a';\nexport { x } from './a';\n"),
        ("c.ts", "import { x } from './a';\nx();\n"),
        (
            "d.php",
            "<?php\nclass A extends B { function f() { $this->g(); } }\nclass B extends A {}\n",
        ),
    ];
    expect(&files, &[("c.ts", "{ x }", "{ x, y }", "a.ts does not offer `y`")]);
}

const RATE: &str = "def _rate():\n    return 1\n";

fn caller(name: &str) -> String {
    format!("from rate import {name}\n\n{name}()\n")
}

fn with_callers() -> Sandbox {
    project(&[("rate.py", RATE), ("a.py", &caller("_rate")), ("b.py", &caller("_rate"))])
}

#[test]
fn a_rename_whose_callers_are_mended_in_three_rounds_costs_nothing() {
    let sandbox = with_callers();
    sandbox.config("[hook]\nquiet_seconds = 0.01");
    let agent = sandbox.agent("s");
    let mut said = agent.round().and(agent.edit("rate.py", &RATE.replace("_rate", "_tax")));
    for _ in 0..3 {
        said = said.and(agent.round());
        sandbox.wait_until_idle();
    }
    said = said.and(agent.edit("a.py", &caller("_tax"))).and(agent.edit("b.py", &caller("_tax")));
    assert_eq!(said.and(agent.settle()).and(agent.stop()), Said::default());
}

#[test]
fn a_caller_that_is_left_stays_open_until_the_last_one_is_mended() {
    let sandbox = with_callers();
    let agent = sandbox.agent("s");
    let said = agent.edit("rate.py", &RATE.replace("_rate", "_tax")).and(agent.settle());
    let message = "1 reference: rate.py no longer offers `_rate`";
    assert_eq!(said.agent, format!("codeanalyze a.py\n{message} (2 places; also b.py:1)"));
    agent.send("UserPromptSubmit", Value::Null);
    let said = agent.edit("a.py", &caller("_tax")).and(agent.settle()).and(agent.stop());
    assert_eq!(said.agent, "");
    assert_has(&said.user, &format!("b.py:{message}"));
    agent.edit("b.py", &caller("_tax")).and(agent.settle());
    assert_eq!(sandbox.run("stats --format json").json()["open"], serde_json::json!([]));
}

#[test]
fn the_stop_tells_the_agent_unless_the_user_has_mended_it() {
    for is_mended in [false, true] {
        let mut sandbox = with_callers();
        sandbox.environment.push(("CLAUDE_CODE_SESSION_ATTENDED", "1".into()));
        let agent = sandbox.agent("s");
        agent.edit("rate.py", &RATE.replace("_rate", "_tax"));
        for file in ["a.py", "b.py"].into_iter().filter(|_| is_mended) {
            sandbox.write(file, caller("_tax"));
        }
        assert_eq!(agent.stop().agent.contains("no longer offers `_rate`"), !is_mended);
    }
}

#[test]
fn the_drop_in_alone_tells_with_a_later_edit() {
    let sandbox = with_callers();
    sandbox.config("[hook]\nquiet_seconds = 0.01");
    let agent = sandbox.agent("s");
    agent.edit("rate.py", &RATE.replace("_rate", "_tax"));
    sandbox.wait_until_idle();
    let said = agent.edit("a.py", &caller("_tax"));
    sandbox.wait_until_idle();
    let said = said.and(agent.edit("c.py", "_C = 1\n"));
    assert_eq!(said.agent, "codeanalyze b.py\n1 reference: rate.py no longer offers `_rate`");
}

#[test]
fn what_a_linter_also_says_is_said_once() {
    let sandbox = project(&[("a.py", "_A = 1\n")]);
    sandbox.script("check.sh", "! grep -Hn -e unknown -e _B \"$@\"");
    sandbox.config(
        "[[linter]]\nname = 'check'\ncommand = ['./check.sh', '{files}']\nfiles = ['*.py']",
    );
    sandbox.run("trust");
    let agent = sandbox.agent("s");
    let said = agent.edit("a.py", "_A = unknown\n_B = 2\n").and(agent.settle()).agent;
    assert!(
        said.contains("1 reference") && said.contains("2 lint") && !said.contains("1 lint"),
        "{said}"
    );
    assert_eq!(sandbox.findings("--no-model a.py"), ["a.py:1 reference", "a.py:2 lint"]);
}

/// The cases are model-written and model-labelled.
#[test]
fn the_shops_mistakes_are_found_through_both_doors() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let mut sandbox = Sandbox::new();
    sandbox.environment.push(("CODEANALYZE_MODEL", "none".into()));
    sandbox.command("cp").arg("-r").arg(tests.join("shop/.")).arg(".").status().unwrap();
    sandbox.commit("start");
    let (mut missed_by_diff, mut missed_by_hook) = (Vec::new(), Vec::new());
    for line in std::fs::read_to_string(tests.join("shop-mistakes.jsonl")).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let [name, file, old, new, check] =
            ["name", "file", "old", "new", "check"].map(|key| case[key].as_str().unwrap());
        let (original, agent) = (sandbox.read(file), sandbox.agent(name));
        let said = agent.edit(file, &original.replacen(old, new, 1)).and(agent.stop());
        let said = said.and(agent.send("UserPromptSubmit", Value::Null));
        if !said.agent.contains(&format!(" {check}: ")) {
            missed_by_hook.push(name.to_owned());
        }
        if !sandbox.findings("--diff").iter().any(|finding| finding.ends_with(check)) {
            missed_by_diff.push(name.to_owned());
        }
        sandbox.write(file, original);
    }
    assert_eq!(missed_by_diff, ["svelte missing </div>", "svelte broken expr"]);
    assert_eq!(missed_by_hook, missed_by_diff);
}
