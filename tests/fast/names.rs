//! Names that are not their author's choice: none is to be renamed, and some need no docstring.

use std::path::Path;

use codeanalyze::internals::{self, Change, Check, Config, Text, by_extension};

use crate::support::Sandbox;

/// Each row is a path, a source, and the blank-separated names that the check reports.
#[track_caller]
fn expect(check: Check, rows: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for &(path, source, expected) in rows {
        let path = Path::new(path);
        let language = by_extension(path).unwrap();
        let opening = if language.name == "PHP" { "<?php\n" } else { "" };
        let now = Text::new(format!("{opening}{source}\n"));
        let change = Change { path: path.into(), language, before: None, now };
        let policy = Config::default().policy(path);
        let findings = internals::analyze(change, &policy, &|_| None, None).unwrap().findings;
        assert!(findings.iter().all(|it| it.rule.check != Check::Syntax), "{source}");
        let reported = findings.iter().filter(|it| it.rule.check == check);
        let names: Vec<_> = reported.map(|it| it.message.split('`').nth(1).unwrap()).collect();
        if names.join(" ") != expected {
            wrong.push(format!("{source}\n=> {names:?}, not {expected:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_method_keeps_a_name_that_an_unseen_parent_could_dictate() {
    expect(
        Check::Naming,
        &[
            (
                "a.py",
                "class A(wx.Frame):\n  def OnPaint(s): pass\n  def __drawAll(s): pass",
                "__drawAll",
            ),
            ("a.py", "class A(Handler): pass\nclass B(A):\n  def startElement(s): pass", ""),
            ("a.py", "class Frame: pass\nclass B(wx.Frame):\n  def OnPaint(s): pass", ""),
            ("a.py", "class Frame(Frame):\n  def OnPaint(s): pass", ""),
            ("a.py", "class DragMixin:\n  def dropEvent(s): pass", ""),
            ("a.py", "@implementer(IProducer)\nclass A:\n  def stopProducing(s): pass", ""),
            ("a.php", "class A implements \\Lib\\Sink { function on_data() {} }", ""),
            ("a.php", "class A { use Hooks; protected function on_save() {} }", ""),
            ("a.php", "class A extends B { private function load_all() {} }", "load_all"),
            ("a.php", "interface A extends B { function on_save(); }", ""),
            ("a.js", "class A extends lib.B { on_open() {} #load_all() {} }", "#load_all"),
            ("a.ts", "class A implements B<C> { on_open() {} private load_all() {} }", "load_all"),
            ("a.ts", "class A extends mix(B) { on_open = () => {} }", ""),
            ("a.java", "class A implements B<C> { public void on_open() {} }", ""),
            (
                "a.java",
                "class A extends B { void on_open() {} static void load_all() {} }",
                "load_all",
            ),
            ("a.java", "interface A extends Library { int gl_init(); }", ""),
            ("a.cs", "class A : IB { public void on_open() {} void load_all() {} }", "load_all"),
            ("a.cs", "partial class A { public void on_open() {} }", ""),
            ("a.rb", "class A < Qt::Widget\n  def paintEvent(e); end\nend", ""),
            ("a.rb", "class A\n  include Listener\n  def keyPressed(e); end\nend", ""),
            ("a.go", "package a\ntype S struct{ pb.Base }\nfunc (s *S) List_All() {}", ""),
            ("a.go", "package a\ntype S int\nvar _ pb.I = S(0)\nfunc (s S) List_All() {}", ""),
        ],
    );
}

#[test]
fn a_method_is_judged_where_all_its_parents_are_seen() {
    expect(
        Check::Naming,
        &[
            (
                "a.py",
                "class A(ABC): pass\nclass B(A, Generic[T]):\n  def loadAll(s): pass",
                "loadAll",
            ),
            ("a.py", "class A(B):\n  def f(s):\n    rowCount = 1", "rowCount"),
            (
                "a.php",
                "trait T {} interface I {} class A implements I { use T; function load_all() {} }",
                "load_all",
            ),
            ("a.ts", "class A<T> {}\nclass B extends A<C> { load_all() {} }", "load_all"),
            ("a.java", "class A implements Serializable { public void load_all() {} }", "load_all"),
            ("a.cs", "interface I {} class A : I { public void load_all() {} }", "load_all"),
            ("a.rb", "class A; end\nclass B < A\n  def loadAll; end\nend", "loadAll"),
            ("a.go", "package a\ntype S struct{ n int }\nfunc (s *S) List_All() {}", "List_All"),
            ("a.rs", "struct A;\nimpl A { pub fn loadAll(&self) {} }", "loadAll"),
        ],
    );
}

#[test]
fn a_name_that_something_else_looks_up_stays() {
    expect(
        Check::Naming,
        &[
            ("a.go", "package a\n//export on_load\nfunc on_load() { row_count := 1 }", "row_count"),
            (
                "a.go",
                "package a\n//go:linkname os_args os.args\n//go:nosplit\nfunc os_args() {}",
                "",
            ),
            ("a.go", "package a\n//go:noinline\nfunc read_all() {}", "read_all"),
            (
                "a.cs",
                "class A { [LibraryImport(\"z\")] static partial int z_open(int in_fd); }",
                "",
            ),
            ("a.cs", "class A { [UnmanagedCallersOnly] static void on_load() {} }", ""),
            ("a.cs", "[ComImport] interface IA { void get_Name(); }", ""),
            (
                "a.cs",
                "class A { void Find([FromQuery] int page_size, int row_count) {} }",
                "row_count",
            ),
            ("a.java", "class A { native void z_open(); private void on_done() {} }", ""),
            ("a.java", "class A { @JavascriptInterface public void show_toast() {} }", ""),
            ("a.java", "class A { void find(@RequestParam int page_size) {} }", ""),
            ("a.rs", "#[wasm_bindgen]\nimpl A { pub fn toJson(&self) {} }", ""),
            ("a.rs", "#[pyfunction]\nfn loadAll() {}\n#[unsafe(no_mangle)]\nfn onLoad() {}", ""),
            (
                "a.py",
                "@ffi.def_extern()\ndef onEvent(): pass\n@cache\ndef loadAll(): pass",
                "loadAll",
            ),
            ("a.pyi", "def glBegin() -> None: ...", ""),
            ("a.php", "if (!function_exists('mb_Trim')) { function mb_Trim() {} }", ""),
        ],
    );
}

#[test]
fn the_model_is_asked_only_about_names_that_can_change() {
    let sandbox = Sandbox::new();
    let calls_after = |name: &str, source: &str| {
        sandbox.write(name, source);
        sandbox.findings(&format!("--only misleading-name {name}"));
        sandbox.server.calls().len()
    };
    let method = "    def emit(self, record):\n        send(record)\n";
    assert_eq!(calls_after("a.py", &format!("class MailLogHandler(Handler):\n{method}")), 0);
    assert_eq!(
        calls_after("a.go", "package a\nfunc main() { run() }\nfunc (s S) Scan() { run() }"),
        0
    );
    assert_eq!(calls_after("b.py", &format!("class MailLogHandler:\n{method}")), 1);
}

#[test]
fn ruby_hides_in_many_ways() {
    let rows = [
        ("def a; end\ndef b; end\ndef c; end\nprivate :a, 'b'", "c"),
        ("def a; end\ndef b; end\nprotected(*%i[a b])", ""),
        ("private\ndef a; end\ndef b; end\npublic :b", "b"),
        ("private :x\ndef a; end", "a"),
        ("private\ndef self.a; end\nmemoize def b; end\nif x\ndef c; end\nend", "a"),
        ("private memoize def a; end\nprofile def b; end", "b"),
        ("private_class_method def self.a; end\ndef b; end", "b"),
        ("def self.a; end\ndef self.b; end\nprivate_class_method :a\nprivate :b", "b"),
        ("class << self\ndef a; end\nprivate\ndef b; end\nend\ndef c; end", "a c"),
        ("class << self\ndef a; end\nend\nprivate_class_method :a", ""),
        ("def self.a; end\nclass << self\nprivate :a\nend", ""),
        ("class B\ndef a; end\nend\nmodule C\ndef b; end\nend\nprivate_constant :B, :C", ""),
        ("x = 1\n# Doc.\nmodule_function def a; end\n# Doc.\npublic memoize def b; end", ""),
        ("def a # :nodoc:\nend\n# :nodoc:\ndef b; end", ""),
    ];
    for (members, expected) in rows {
        let source = format!("# Doc.\nclass A\n{members}\nend");
        expect(Check::Docstring, &[("a.rb", &source, expected)]);
    }
}

#[test]
fn a_directive_is_not_documentation() {
    expect(
        Check::Docstring,
        &[
            ("a.rb", "#!/usr/bin/env ruby\n# encoding: utf-8\n# typed: strict\nclass A; end", "A"),
            ("a.php", "/** @ignore */\nfunction a() {}", ""),
            ("a.rb", "# Doc.\n# rubocop:disable Style\nclass A; end", ""),
            ("a.rb", "# Doc.\n\n# :reek:TooManyMethods\nclass A; end", "A"),
            ("a.rb", "# global settings of the shop\nclass A; end", ""),
            (
                "a.go",
                "package a\n//go:noinline\n//nolint:all // old\nfunc A() {}\n//export B\n\
                 func B() {}",
                "A B",
            ),
            ("a.go", "package a\n// A runs.\n//\n//go:noinline\nfunc A() {}", ""),
            ("a.go", "package a\n// +kubebuilder:object:root=true\ntype A struct{}", "A"),
            ("a.ts", "/// <reference types=\"node\" />\nexport function a() {}", "a"),
            (
                "a.ts",
                "/** @ts-ignore */\nexport function a() {}\n/** @returns One. */\n\
                 export function b() {}",
                "a",
            ),
            (
                "a.php",
                "/** @phpstan-ignore-next-line */\nfunction a() {}\n/** @psalm-return int */\n\
                 function b() {}",
                "a",
            ),
        ],
    );
}

#[test]
fn a_framework_documents_its_own_names() {
    expect(
        Check::Docstring,
        &[
            (
                "a.php",
                "class A extends FormRequest { function rules() {} function authorize() {} \
                 function total() {} }",
                "A total",
            ),
            ("a.php", "class A extends B { function rules() {} }", "A rules"),
            ("Middleware/A.php", "class A { function handle() {} }", "A"),
            (
                "a.py",
                "class A(generic.ListView):\n  def get_queryset(s): pass\n  def total(s): pass",
                "A total",
            ),
            ("a.py", "class A(models.Model):\n  class Meta: pass", "A"),
            ("a.py", "import django\nclass Command(BaseCommand):\n  def handle(s): pass", ""),
            (
                "+page.server.ts",
                "export const load = async () => {};\nexport function _total() {}",
                "_total",
            ),
            ("cart.ts", "export function load() {}\nexport function action() {}", "load action"),
            ("app/route.ts", "export async function GET() {}", ""),
            (
                "app/page.tsx",
                "export function generateMetadata() {}\nexport default function Shop() {}",
                "",
            ),
            ("routes/cart.tsx", "export function loader() {}\nexport function total() {}", "total"),
            ("a.rb", "class A < ActiveRecord::Migration[8.0]\n  def change; end\nend", "A"),
        ],
    );
}

#[test]
fn a_docstring_is_not_written_above_a_line_that_must_come_first() {
    let sandbox = Sandbox::new();
    sandbox.server.answer("docstring", serde_json::json!("Runs the shop."), 0.9);
    for opening in ["#!/usr/bin/env ruby\n", "# encoding: iso-8859-1\n"] {
        sandbox.write("a.rb", format!("{opening}def run\n  go(1)\nend\n"));
        sandbox.run("--fix a.rb");
        assert!(sandbox.read("a.rb").starts_with(opening), "{}", sandbox.read("a.rb"));
    }
}
