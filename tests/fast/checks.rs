//! What the parser finds and, as carefully, what it leaves alone.

use std::path::Path;

use codeanalyze::internals::{self, Change, Check, Config, Finding, Text, detect_language};

use crate::support::{CART, Sandbox};

fn analyze(path: &str, before: Option<&str>, now: &[u8]) -> Vec<Finding> {
    let language = detect_language(Path::new(path), now).unwrap();
    let change =
        Change { path: path.into(), language, before: before.map(Text::new), now: Text::new(now) };
    internals::analyze(change, &Config::default().policy(Path::new(path)), &|_| None, None)
        .unwrap()
        .findings
}

/// Each row is an extension, a source, and the lines on which the check fires.
#[track_caller]
fn expect(check: Check, rows: &[(&str, &str, &[usize])]) {
    let lines = |extension: &str, source: &str| {
        let source = if extension == "php" { format!("<?php {source}") } else { source.to_owned() };
        let findings = analyze(&format!("a.{extension}"), None, source.as_bytes());
        assert!(
            check == Check::Syntax || findings.iter().all(|it| it.rule.check != Check::Syntax),
            "{source}"
        );
        findings.iter().filter(|it| it.rule.check == check).map(|it| it.line).collect::<Vec<_>>()
    };
    let wrong = rows
        .iter()
        .map(|(extension, source, expected)| (source, lines(extension, source), expected))
        .filter(|(_, found, expected)| found != *expected);
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "(source, found, expected): {wrong:#?}");
}

#[test]
fn broken_code_is_found_in_every_language() {
    expect(
        Check::Syntax,
        &[
            ("php", "function f() {\n  return 1 +;\n}\n", &[2]),
            ("php", "$a = 1\n$b = 2;\n", &[1]),
            ("py", "def f(:\n    pass\n", &[1]),
            ("py", "x = 1\nif x\n    pass\n", &[2]),
            ("ts", "function f() {\n  if (a) {\n    b();\n}\n", &[2]),
            ("tsx", "const a = f(1;\n", &[1]),
            ("js", "const a = ;\n", &[1]),
            ("js", "go(a b);\n", &[1]),
            ("ts", "const a = {\n  b: 1\n  c: 2,\n};\n", &[3]),
            ("ts", "const a = {\n  b: 'c'\n  d: go(),\n};\n", &[3]),
            ("ts", "const a = [1 2];\n", &[1]),
            ("ts", "import { a b } from 'c';\n", &[1]),
            ("ts", "let a = = 1;\n", &[1]),
            ("ts", "if (a) {} else else {}\n", &[1]),
            ("java", "class A { void f() { g(1 2); } }\n", &[1]),
            ("rs", "fn f() { g(1 2); }\n", &[1]),
            ("svelte", "<!-- {#each -->\n{#if a}\n<p>b</p>\n", &[2]),
            ("svelte", "<script>\nlet a = (1;\n</script>\n", &[2]),
            ("vue", "<script setup>\nconst a = [1;\n</script>\n", &[2]),
            ("rs", "fn f() {\n    let a = (1;\n}\n", &[2]),
            ("go", "package a\nfunc f() {\n", &[2]),
            ("java", "class A {\n  int a = ;\n}\n", &[2]),
            ("cs", "class A {\n  void F() { G(1; }\n}\n", &[2]),
            ("rb", "def f\n  g(1\nend\n", &[2]),
        ],
    );
}

#[test]
fn new_syntax_is_not_accused() {
    expect(
        Check::Syntax,
        &[
            (
                "php",
                "class A { public private(set) int $a { get => 1; } const int B = 1; }\nnew A()->f();",
                &[],
            ),
            ("php", "function readonly($a) { return $a |> trim(...); }", &[]),
            ("py", "type A[T = int] = list[T]\nb = t'{a}'\nc = f'{d['e']}'\n", &[]),
            ("py", "try:\n    pass\nexcept A, B:\n    raise\n", &[]),
            (
                "ts",
                "export type * as a from 'a';\nimport defer * as b from 'b';\ninterface C<in out T> {}\n",
                &[],
            ),
            ("js", "// @flow\nfunction f(a: number): ?string { return (a: any); }\n", &[]),
            (
                "rs",
                "unsafe extern \"C\" { pub safe fn f(); }\nfn g() -> impl Sized + use<> { try { 1 } }\n",
                &[],
            ),
            (
                "svelte",
                "{#snippet a(b = {})}{@const c = b}{/snippet}<p {@attach d}>{await e}</p>\n",
                &[],
            ),
        ],
    );
}

#[test]
fn public_declarations_need_documentation() {
    expect(
        Check::Docstring,
        &[
            (
                "php",
                "class A {\n#[Route]\npublic function run() { go(); }\nprivate function b() { go(); }\nfunction __construct() {}\nfunction getC() { return $this->c; }\n}",
                &[1, 3],
            ),
            (
                "py",
                "def a():\n    'Doc.'\ndef _b(): pass\n@cache\ndef c(): pass\ndef test_d(): pass\n",
                &[5],
            ),
            (
                "ts",
                "export const a = () => 1;\nfunction b() {}\n/** Doc. */\nexport class C {\n  override d() {}\n  e() { f(); }\n}\n",
                &[1, 6],
            ),
            ("svelte", "<script>\nfunction a() {}\nexport function b() {}\n</script>\n", &[3]),
            (
                "rs",
                "pub fn a() {}\nfn b() {}\n/// Doc.\n#[derive(Clone)]\npub struct C;\nimpl D for C { fn e() {} }\n",
                &[1],
            ),
            ("go", "package a\n\nfunc A() {}\nfunc b() {}\n\n// C does.\nfunc C() {}\n", &[3]),
            (
                "java",
                "/** Doc. */\npublic class A {\n  @Override public void b() { c(); }\n  public void d() { c(); }\n}\n",
                &[4],
            ),
            (
                "cs",
                "/// <summary>Doc.</summary>\npublic class A {\n  public void B() { C(); }\n  void C() { }\n}\n",
                &[3],
            ),
            (
                "rb",
                "# Doc.\nclass A\n  def b\n    c(1)\n  end\n  private\n  def d\n    c(1)\n  end\nend\n",
                &[3],
            ),
        ],
    );
}

#[test]
fn names_follow_the_file_or_else_the_language() {
    expect(
        Check::Naming,
        &[
            (
                "php",
                "class A { function add_one() {} function add_two() {} function add_six() {} function add_ten() {} }",
                &[],
            ),
            ("php", "class A { function Calc_Total() {}\nfunction __toString() {} }", &[1]),
            (
                "php",
                "\n// codeanalyze: ignore[naming]\n/** Doc. */\nclass bad_name {}\nclass worse_name {}",
                &[5],
            ),
            ("php", "class WP_Thing extends WP_Widget {}", &[]),
            (
                "py",
                "def calcTotal(): pass\nclass A(B):\n    def setUp(self): pass\n    def visit_Name(self): pass\n",
                &[1],
            ),
            (
                "py",
                "class aa_b(V): pass\nclass cc_d(V): pass\nclass ee_f(V): pass\nclass gg_h(V): pass\nclass SomeKind(Enum): pass\n",
                &[],
            ),
            ("tsx", "function UserCard() {}\nfunction load_user() {}\nconst MAX_SIZE = 1;\n", &[2]),
            ("go", "package a\nfunc ServeURL() {}\nfunc read_all() {}\n", &[3]),
            ("rs", "struct http_client;\nfn parseAll() {}\n", &[1, 2]),
            ("java", "class A { void Do_it() {} }", &[1]),
            ("cs", "class A { void loadAll() {} }", &[1]),
            ("rb", "def isEmpty?\nend\n", &[1]),
        ],
    );
}

#[test]
fn the_style_of_the_neighbours_and_then_config_decide() {
    let sandbox = Sandbox::new();
    for name in ["a", "b", "c"] {
        sandbox.write(
            &format!("{name}.py"),
            format!("def {name}First(): pass\ndef {name}Second(): pass\n"),
        );
    }
    sandbox.write("new.py", "def loadAll(): pass\ndef save_all(): pass\n");
    assert_eq!(sandbox.findings("--no-model --only naming new.py"), ["new.py:2 naming"]);
    sandbox.config("[naming]\nfunctions = \"snake_case\"\n");
    assert_eq!(sandbox.findings("--no-model --only naming new.py"), ["new.py:1 naming"]);
}

#[test]
fn only_foreign_prose_is_for_translation() {
    expect(
        Check::Translate,
        &[
            ("js", "// Calcul du total\n// avec la remise\nf();\n// Compute the total\n", &[1]),
            ("php", "/**\n * @param int $id identifiant de l'utilisateur\n */", &[2]),
            (
                "py",
                "def f():\n    \"\"\"Renvoie le prix.\"\"\"\n    return 'Bonjour tout le monde'\n",
                &[2],
            ),
            ("svelte", "<!--\n@component\nAffiche la liste des produits.\n-->\n", &[3]),
            ("svelte", "<!-- Affiche le panier -->\n<p>Bonjour tout le monde</p>\n", &[1]),
            (
                "js",
                "// const message = 'Bonjour tout le monde';\n\n// https://exemple.fr/la-page-des-prix\n\n// @author Jean-Luc de la Tour\n",
                &[],
            ),
            (
                "js",
                "// Copyright 2020. Tous droits réservés.\n\n// eslint-disable-next-line\n\n// A non-negative integer.\n\n// Post password cookie.\n",
                &[],
            ),
        ],
    );
}

#[test]
fn documentation_counts_across_preprocessor_lines() {
    let methods = "/// Doc.\n#if DEBUG\n[Obsolete]\n#endif\npublic void A() { Go(); }\n\
        /// Doc.\n#pragma warning disable X\npublic void B() { Go(); }\n#if DEBUG\npublic void C() { \
        Go(); }\n#endif\n";
    expect(
        Check::Docstring,
        &[("cs", &format!("/// Doc.\npublic class D {{\n{methods}}}\n"), &[12])],
    );
}

#[test]
fn a_latin_1_name_is_a_name() {
    let findings = analyze(
        "a.php",
        None,
        b"<?php\n$quantit\xE9 = 1;\nfunction r\xE9sum\xE9() { go(\"\\\xE9\"); }\n",
    );
    assert_eq!(
        findings.iter().map(|it| (it.line, it.rule.check)).collect::<Vec<_>>(),
        [(3, Check::Docstring)]
    );
}

#[test]
fn sure_bugs_are_found_and_their_idioms_spared() {
    expect(
        Check::Review,
        &[
            ("php", "if ($a = 1) {}\nwhile ($row = next($rows)) {}\nif ($b = f()) {}", &[1]),
            (
                "js",
                "for (let i = 0; i <= a.length; i++) f(a[i]);\nfor (let i = 1; i <= a.length; i++) f(a[i - 1]);",
                &[1],
            ),
            (
                "py",
                "def f(db, a, t):\n    db.execute(f'SELECT * FROM b WHERE c = {a}')\n    db.execute(f'SELECT * FROM {t} WHERE c = ?', a)\n",
                &[2],
            ),
            (
                "php",
                "function f($a) { exec('ls ' . $a);\nexec('ls ' . escapeshellarg($a)); }",
                &[1],
            ),
            (
                "py",
                "try:\n    f()\nexcept Exception:\n    pass\n\n\ntry:\n    f()\nexcept KeyError:\n    pass\n",
                &[3],
            ),
            ("py", "try:\n    f()\nexcept chosen:\n    pass\n", &[]),
            ("rb", "begin\n  f\nrescue *chosen\nend\n", &[]),
            ("py", "def f(a=[]):\n    a.append(1)\ndef g(a=[]):\n    return len(a)\n", &[1]),
            (
                "php",
                "new PDO($dsn, 'root', 'k8Zq3vLw');\nnew PDO('sqlite:k8Zq3vLw', 'k8Zq3vLw', $password);",
                &[1],
            ),
            (
                "js",
                "get('password', 'k8Zq3vLw');\nlogin('me', 'oauth2-provider');\na = {password: 'required|min:8|max:64'};",
                &[],
            ),
            ("php", "define('DB_PASSWORD', 'k8Zq3vLw');\ndefine('DB_NAME', 'k8Zq3vLw');", &[1]),
            (
                "py",
                "a = 'amqp://me:k8Zq3vLw@mq/'\nb = 'amqp://me:password@mq/'\nc = f'amqp://me:{k8Zq3vLw}@mq/'",
                &[1],
            ),
            (
                "java",
                "class A { void f() { setPassword(\"k8Zq3vLw\");\nhashPassword(\"k8Zq3vLw\"); } }",
                &[1],
            ),
            (
                "py",
                "async def f(): pass\nasync def g():\n    f()\n    await f()\n    start(f())\n",
                &[3],
            ),
            (
                "js",
                "const apiKey = 'k8Zq3vLw0pXn5tRb';\nconst password = 'your-password1x';\nconst a = {'1Password': '1password'};",
                &[1],
            ),
            (
                "ts",
                "interface Store { has(a: string): Promise<boolean> }\nasync function f(store: Store, set: Set<string>) {\n  const a = store.has('a');\n  if (a) go();\n  const b = set.has('b');\n  if (b) go();\n  const c = store.has('c');\n  return c;\n}\n",
                &[3],
            ),
            ("js", "<<<<<<< HEAD\na();\n=======\nb();\n>>>>>>> other\n", &[1]),
            (
                "js",
                "function f() {\n  // ... rest of the code unchanged\n}\n// Other methods\n",
                &[2],
            ),
            (
                "js",
                "// codeanalyze: ignore[review]\nif (a = 1) {}\nif (a = 2) {} // codeanalyze: ignore[naming]\n",
                &[3],
            ),
        ],
    );
}

#[test]
fn an_edit_is_answerable_only_for_what_it_introduced() {
    let now = CART.replace(
        "    /** Adds",
        "    public function clear(): void { reset($this->lines); }\n\n    /** Adds",
    );
    let found = analyze("Cart.php", Some(CART), now.as_bytes());
    assert_eq!(
        found.iter().map(|it| &*it.message).collect::<Vec<_>>(),
        ["`clear` has no docstring"]
    );
}

#[test]
fn a_file_gives_the_same_findings_however_it_was_saved() {
    let summary = |path: &str, bytes: &[u8]| {
        analyze(path, None, bytes).iter().map(|it| (it.line, it.rule.check)).collect::<Vec<_>>()
    };
    let source = CART.replace("avant la taxe", "déjà prévue");
    let clean = summary("a.php", source.as_bytes());
    assert_eq!(clean.len(), 4);
    let latin1: Vec<u8> = source.chars().map(|c| c as u8).collect();
    let saved = [
        source.replace('\n', "\r\n"),
        format!("\u{FEFF}{source}"),
        source.trim_end().into(),
        source.replace("    ", "\t"),
        format!("<p>Été</p>{source}?><b>"),
    ];
    for bytes in saved.map(String::into_bytes).into_iter().chain([latin1]) {
        assert_eq!(summary("A.PHP", &bytes), clean);
    }
}

#[test]
fn nine_in_ten_short_french_comments_are_found_even_alone() {
    let comments: Vec<_> = include_str!("french-comments.txt").lines().collect();
    let missed: Vec<_> = comments
        .iter()
        .filter(|comment| analyze("a.js", None, format!("// {comment}\n").as_bytes()).is_empty())
        .collect();
    println!("{} of {} missed: {missed:?}", missed.len(), comments.len());
    assert!(missed.len() * 10 <= comments.len());
}
