//! Request data that is printed into a page as it came.

use std::sync::LazyLock;

use regex::Regex;

use super::injection;
use super::rule::{Check, Context, Fault, Finder, Rule, Severity, quoted};
use crate::syntax::idioms::Danger;

pub static RULE: Rule = Rule {
    id: "html-injection",
    check: Check::Review,
    severity: Severity::Serious,
    languages: "PHP",
    page: include_str!("../../docs/rules/html-injection.md"),
    finder: Finder::Parser(find),
};

/// What a Blade template reads request data with, where that is all that it prints.
static REQUEST_DATA: LazyLock<Regex> = LazyLock::new(|| {
    let reader = r"request|old|(request\(\)->|\$request->|Request::)(input|get|query|post)";
    Regex::new(&format!(r"^(({reader})\([^()]+\)|\$_(GET|POST|REQUEST)\[[^\]]+\])$"))
        .expect("it is valid")
});

fn find(context: &Context) -> Vec<Fault> {
    const HARM: &str = "prints it without escaping";
    let outline = context.outline;
    let mut faults = injection::of_request_data(outline, Danger::Html, HARM);
    for span in &outline.reading.raw_echoes {
        let code = outline.text().slice(span.clone());
        if REQUEST_DATA.is_match(&code) {
            let shown = quoted(outline, span.clone());
            let message = format!("{shown} comes from the request, and `{{!!` {HARM}");
            faults.push(Fault::new(span.clone(), &code, message));
        }
    }
    faults
}
