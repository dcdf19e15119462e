//! Which files are analysed. Each refusal is a reason that can be shown.

use std::path::Path;

use super::generated;
use crate::syntax::language::Language;
use crate::syntax::languages;
use crate::text::{is_utf16, listed};

/// The longest line in a file that is analysed.
pub const MAX_LINE_BYTES: usize = 1_000_000;

pub const NOT_CODE: &str = "not source code";

pub const EXCLUDED: &str = "excluded by config";
pub const VENDORED_REASON: &str = "vendored or built";
const VENDORED: &str = "vendor vendors node_modules bower_components third_party third-party thirdparty site-packages \
    .venv venv Pods .git dist .next .nuxt .svelte-kit __pycache__ __generated__ generated";

/// Secret files are never read, even when named.
pub fn secret(path: &Path) -> Option<&'static str> {
    crate::secrets::is_secret_file(path).then_some("may hold secrets")
}

/// Why a file that nobody named is left out, going by its path below the place where the search began.
pub fn by_path(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let has = |marks: &[&str]| marks.iter().any(|mark| name.contains(mark));
    if path.parent()?.iter().any(|folder| is_vendored(&folder.to_string_lossy())) {
        Some(VENDORED_REASON)
    } else if has(&[".min.", "-min.js", ".bundle.js"]) {
        Some("minified")
    } else {
        has(&[".pb.", "_pb2.", "_pb2_grpc.", ".generated.", "_generated.", ".gen.", ".g.cs", ".designer.cs"])
            .then_some("generated")
    }
}

pub fn is_vendored(folder: &str) -> bool {
    listed(VENDORED, folder)
}

/// Whether a file could be source code, going by its name. One without an extension may be a script.
pub fn may_be_code(path: &Path) -> bool {
    path.extension().is_none() || languages::by_extension(path).is_some()
}

/// Why a file's content is not analysed.
#[derive(Clone, Copy, Debug)]
pub struct Refusal {
    pub reason: &'static str,
    /// Whether it is of a kind that nobody wants analysed, rather than source that cannot be read.
    pub by_rule: bool,
}

/// The language to read a file in. A file that was `named` is spared only what cannot be read.
pub fn language(path: &Path, bytes: &[u8], named: bool) -> Result<&'static Language, Refusal> {
    let by_rule = |reason| Refusal { reason, by_rule: true };
    let unreadable = |reason| Refusal { reason, by_rule: false };
    let unknown = (named && !languages::is_data(path)).then_some(&languages::OTHER);
    let language = languages::detect(path, bytes).or(unknown).ok_or(by_rule(NOT_CODE))?;
    let head = &bytes[..bytes.len().min(8192)];
    let ends = memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]);
    let long_lines: Vec<_> =
        ends.scan(0, |start, end| Some(end - std::mem::replace(start, end))).filter(|&length| length > 1_000).collect();
    let is_wide = head.len() >= 8 && head.chunks_exact(2).take(4).all(|pair| (pair[0] == 0) != (pair[1] == 0));
    if is_utf16(bytes) || is_wide {
        Err(unreadable("saved as UTF-16; save it as UTF-8"))
    } else if head.contains(&0) {
        Err(by_rule("binary"))
    } else if head.trim_ascii_end().contains(&b'\r') && !bytes.contains(&b'\n') {
        Err(unreadable("its lines end in CR alone; save it with LF or CRLF"))
    } else if !named && long_lines.iter().sum::<usize>() * 2 > bytes.len() {
        Err(by_rule("minified"))
    } else if !named && generated::says_so(head) {
        Err(by_rule("generated"))
    } else if long_lines.iter().any(|&length| length > MAX_LINE_BYTES) {
        Err(unreadable("has a line longer than the limit of 1 MB"))
    } else {
        Ok(language)
    }
}
