//! Which files are analysed. A file is judged by its path before it is read, and then by its
//! content.

use std::fmt;
use std::path::Path;

use super::generated;
use crate::base::text::{is_utf16, listed};
use crate::secrets::is_secret_file;
use crate::syntax::language::Language;
use crate::syntax::languages;

/// The longest line in a file that is analysed.
const MAX_LINE_BYTES: usize = 1_000_000;
/// A file that is mostly lines longer than this is minified.
const LONG_LINE_BYTES: usize = 1_000;
/// Data past this size is not written by hand, and is read only when it is named.
const MAX_DATA_BYTES: usize = 1 << 20;
const HEAD_BYTES: usize = 8192;

const VENDORED: &str = "vendor vendors node_modules bower_components third_party third-party \
    thirdparty site-packages .venv venv Pods .git dist .next .nuxt .svelte-kit __pycache__ \
    __generated__ generated";
const MINIFIED_NAMES: [&str; 3] = [".min.", "-min.js", ".bundle.js"];
const GENERATED_NAMES: [&str; 8] =
    [".pb.", "_pb2.", "_pb2_grpc.", ".generated.", "_generated.", ".gen.", ".g.cs", ".designer.cs"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    Secret,
    Vendored,
    Minified,
    Generated,
    Excluded,
    Ignored,
    NotCode,
    Binary,
    Utf16,
    CarriageReturns,
    LongLine,
}

impl Refusal {
    /// Whether the file is source that cannot be read, rather than of a kind that nobody wants
    /// analysed.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Utf16 | Self::CarriageReturns | Self::LongLine)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Secret => "may hold secrets",
            Self::Vendored => "vendored or built",
            Self::Minified => "minified",
            Self::Generated => "generated",
            Self::Excluded => "excluded by config",
            Self::Ignored => "ignored by .gitignore or .ignore",
            Self::NotCode => "not source code",
            Self::Binary => "binary",
            Self::Utf16 => "saved as UTF-16; save it as UTF-8",
            Self::CarriageReturns => "its lines end in CR alone; save it with LF or CRLF",
            Self::LongLine => "has a line longer than the limit of 1 MB",
        })
    }
}

/// Judges a file that nobody named. `below` is its path from the place where the search began.
pub fn by_path(file: &Path, below: &Path) -> Result<(), Refusal> {
    let name = below.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let has = |marks: &[&str]| marks.iter().any(|mark| name.contains(mark));
    let mut folders = below.parent().into_iter().flatten();
    if is_secret_file(file) {
        Err(Refusal::Secret)
    } else if folders.any(|folder| is_vendored(&folder.to_string_lossy())) {
        Err(Refusal::Vendored)
    } else if has(&MINIFIED_NAMES) {
        Err(Refusal::Minified)
    } else if has(&GENERATED_NAMES) {
        Err(Refusal::Generated)
    } else if !may_be_code(below) {
        Err(Refusal::NotCode)
    } else {
        Ok(())
    }
}

pub fn is_vendored(folder: &str) -> bool {
    listed(VENDORED, folder)
}

/// Whether a file could be source code, going by its name. One without an extension may be a
/// script.
pub fn may_be_code(path: &Path) -> bool {
    path.extension().is_none() || languages::by_extension(path).is_some()
}

/// The language to read a file in. A file that `is_named` is refused only if it is secret or cannot
/// be read.
pub fn by_content(path: &Path, bytes: &[u8], is_named: bool) -> Result<&'static Language, Refusal> {
    if is_secret_file(path) {
        return Err(Refusal::Secret);
    }
    let unknown = (is_named && !languages::is_data(path)).then_some(&languages::OTHER);
    let language = languages::detect(path, bytes).or(unknown).ok_or(Refusal::NotCode)?;
    if !language.is_data() {
        return judge_content(bytes, is_named).map(|()| language);
    }
    if !is_named && bytes.len() > MAX_DATA_BYTES {
        return Err(Refusal::NotCode);
    }
    // Programs write data in every shape, which is nobody's fault. A linter may still want it.
    match judge_content(bytes, is_named) {
        Ok(()) | Err(Refusal::LongLine) => Ok(language),
        Err(refusal) if is_named && refusal.is_fault() => Err(refusal),
        Err(_) => Err(Refusal::NotCode),
    }
}

fn judge_content(bytes: &[u8], is_named: bool) -> Result<(), Refusal> {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let long_lines = long_lines(bytes);
    let is_wide = head.len() >= 8
        && head.as_chunks::<2>().0.iter().take(4).all(|pair| (pair[0] == 0) != (pair[1] == 0));
    if is_utf16(bytes) || is_wide {
        Err(Refusal::Utf16)
    } else if head.contains(&0) {
        Err(Refusal::Binary)
    } else if head.trim_ascii_end().contains(&b'\r') && !bytes.contains(&b'\n') {
        Err(Refusal::CarriageReturns)
    } else if !is_named && long_lines.iter().sum::<usize>() * 2 > bytes.len() {
        Err(Refusal::Minified)
    } else if !is_named && generated::says_so(head) {
        Err(Refusal::Generated)
    } else if long_lines.iter().any(|&length| length > MAX_LINE_BYTES) {
        Err(Refusal::LongLine)
    } else {
        Ok(())
    }
}

/// Their lengths.
fn long_lines(bytes: &[u8]) -> Vec<usize> {
    let (mut lengths, mut start) = (Vec::new(), 0);
    for end in memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]) {
        if end - start > LONG_LINE_BYTES {
            lengths.push(end - start);
        }
        start = end;
    }
    lengths
}
