//! One self-contained page. It has no script, and the template escapes every value.

use anyhow::Result;
use minijinja::{Environment, value::Serde};

use super::Audit;

pub fn render(audit: &Audit) -> Result<String> {
    let mut templates = Environment::new();
    templates.add_filter("brief", super::brief);
    // The name's ending is what turns escaping on.
    Ok(templates.render_named_str("page.html", include_str!("page.html"), Serde(audit))?)
}
