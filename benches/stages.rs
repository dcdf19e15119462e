//! The stages of one analysis, on a file of 10 to 1,000 classes.

use std::path::Path;

use codeanalyze::internals::{
    self, Analysis, Change, Changes, Config, HumanLanguage, Language, Model, Outline, State, Text,
    by_extension, foreignness,
};
use divan::Bencher;

const CLASSES: [usize; 3] = [10, 100, 1_000];
const PATH: &str = "Cart.php";

fn main() {
    divan::main();
}

fn source(classes: usize) -> String {
    let (head, class) = include_str!("../examples/Cart.php").split_once("namespace Shop;").unwrap();
    (0..classes).fold(head.to_owned(), |source, index| {
        source + &class.replace("Cart", &format!("Cart{index}"))
    })
}

fn edited(source: &str) -> String {
    source.replacen("* 120", "* 121", 1)
}

fn php() -> &'static Language {
    by_extension(Path::new(PATH)).unwrap()
}

fn outline(source: &str) -> Outline {
    Outline::new(Path::new(PATH), Text::new(source), php()).unwrap()
}

fn analyze(before: Option<&str>, now: &str, model: Option<&Model>) -> Analysis {
    let change = Change {
        path: PATH.into(),
        language: php(),
        before: before.map(Text::new),
        now: Text::new(now),
    };
    internals::analyze(change, &Config::default().policy(Path::new(PATH)), &|_| None, model)
        .unwrap()
}

#[divan::bench(args = CLASSES, max_time = 2)]
fn parse(bencher: Bencher, classes: usize) {
    let source = source(classes);
    bencher.bench(|| outline(&source));
}

#[divan::bench(args = CLASSES, max_time = 2)]
fn compare(bencher: Bencher, classes: usize) {
    let (before, now) = (outline(&source(classes)), outline(&edited(&source(classes))));
    bencher.bench_local(|| Changes::between(Some(&before), &now));
}

#[divan::bench(args = CLASSES, max_time = 2)]
fn parse_and_check(bencher: Bencher, classes: usize) {
    let source = source(classes);
    bencher.bench(|| analyze(None, &source, None));
}

#[divan::bench(args = CLASSES, max_time = 2)]
fn one_edit_up_to_its_prompt(bencher: Bencher, classes: usize) {
    let model = Model::new(&Config::default(), Path::new(""), &State::locate().unwrap()).unwrap();
    let (before, now) = (source(classes), edited(&source(classes)));
    bencher.bench_local(|| analyze(Some(&before), &now, Some(&model)));
}

#[divan::bench(args = ["Apply the discount before the tax", "Appliquer la remise avant la taxe"])]
fn weigh_a_comment(comment: &str) -> f64 {
    foreignness(comment, HumanLanguage::English)
}
