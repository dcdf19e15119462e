//! Reading, replacing and locking files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::base::platform;
use crate::base::text::{is_utf16, without_mark};

/// The largest file that is analysed.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// Reads a regular file of at most [`MAX_FILE_BYTES`].
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = platform::open_without_waiting(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::Unsupported, "not a regular file"));
    }
    read_limited(file, metadata.len() as usize, MAX_FILE_BYTES)
}

/// Reads to the end, unless there are more than `limit` bytes. `expected` is the size, if known.
pub fn read_limited(reader: impl Read, expected: usize, limit: usize) -> io::Result<Vec<u8>> {
    let too_large = || {
        io::Error::new(
            ErrorKind::FileTooLarge,
            format!("larger than the limit of {} MB", limit >> 20),
        )
    };
    if expected > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected + 1);
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Whether reading was refused for what the file is, rather than failed.
pub fn is_past_limits(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::FileTooLarge | ErrorKind::Unsupported)
}

/// An error in words, without the system's number for it.
pub fn cause(error: &dyn std::error::Error) -> String {
    let text = error.to_string();
    let words = text.split(" (os error").next().unwrap_or_default();
    if words.len() < text.len() { words.to_lowercase() } else { text }
}

/// Reads a file that people edit by hand, such as a config file or a prompt. `None` if it is
/// absent.
pub fn read_document(path: &Path) -> Result<Option<String>> {
    let bytes = match read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.with_context(|| format!("cannot read {}", path.display()))?,
    };
    if is_utf16(&bytes) {
        bail!("{}: the file is UTF-16; save it as UTF-8", path.display());
    }
    Ok(Some(String::from_utf8_lossy(without_mark(&bytes)).replace("\r\n", "\n")))
}

/// Replaces one of the user's files in a single step, through symlinks and keeping its mode.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = follow_links(path);
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    let mut file =
        builder.prefix(".codeanalyze-").make_in(folder, |path| File::create_new(path))?;
    if let Ok(metadata) = fs::metadata(&target) {
        if metadata.permissions().readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        platform::copy_attributes(&target, &metadata, file.as_file());
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(target)?;
    Ok(())
}

/// Where a chain of symlinks ends, even if nothing is there yet.
pub fn follow_links(path: &Path) -> std::path::PathBuf {
    let next = |link: &std::path::PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let first = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    std::iter::successors(Some(first), next).take(40).last().unwrap_or_default()
}

/// Takes the kernel's lock on an open file, if it is free. Closing the file releases it.
pub fn try_lock(file: &File) -> bool {
    fs2::FileExt::try_lock_exclusive(file).is_ok()
}

/// Takes the lock, giving up after `patience`: a stopped process can hold it for ever.
pub fn lock(file: &File, patience: Duration) -> io::Result<()> {
    let start = Instant::now();
    while !try_lock(file) {
        if start.elapsed() > patience {
            return Err(io::Error::new(
                ErrorKind::TimedOut,
                "another process does not release its lock",
            ));
        }
        std::thread::sleep(Duration::from_micros(500));
    }
    Ok(())
}

/// JSON that may have comments; `None` if it cannot be read. Saying why is left to its own tool.
pub fn read_jsonc(path: &Path) -> Option<serde_json::Value> {
    let text = read_document(path).ok()??;
    let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
    Some(parsed.ok()?.value?.into())
}
