//! Finds the transcripts, and streams their rows through all cores in bounded memory.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::entry::{self, Entry, Fault};
use crate::agent::{self, transcript::Row};
use crate::state;

const BUFFER_BYTES: usize = 128 << 10;
/// A longer line is counted, and not read.
const MAX_LINE_BYTES: u64 = 16 << 20;
const SLICE_BYTES: u64 = 2 << 20;
/// How much is parsed before its entries are added up and let go.
const BATCH_BYTES: u64 = 32 << 20;
/// The client cuts a longer folder name short and adds a hash.
const MAX_NAME_CHARS: usize = 200;

pub struct Transcript {
    pub index: usize,
    path: PathBuf,
    folder_name: String,
    size: u64,
    pub session: String,
    /// `None` for the main agent.
    pub agent_type: Option<String>,
}

/// The transcripts of a project or of all, the oldest first, so that a resumed session's copies
/// count as copies.
pub fn find(project: Option<&Path>, since: Option<f64>) -> Vec<Transcript> {
    let folders = fs::read_dir(agent::config_folder().join("projects"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut found = Vec::new();
    for folder in folders {
        if project.is_some_and(|project| !name_of(&folder).starts_with(&folder_name(project))) {
            continue;
        }
        for file in ignore::WalkBuilder::new(&folder).standard_filters(false).build().flatten() {
            if !is_transcript(file.path())
                || project.is_some_and(|project| !belongs(file.path(), &folder, project))
            {
                continue;
            }
            let time = state::now() - state::age(file.path()).unwrap_or_default().as_secs_f64();
            let session = file
                .path()
                .strip_prefix(&folder)
                .ok()
                .and_then(|below| Path::new(below.iter().next()?).file_stem());
            let transcript = Transcript {
                index: 0,
                folder_name: name_of(&folder),
                size: file.metadata().map_or(0, |metadata| metadata.len()),
                session: session.unwrap_or_default().to_string_lossy().into_owned(),
                agent_type: (file.depth() > 1).then(|| agent_type(file.path())),
                path: file.into_path(),
            };
            if since.is_none_or(|since| time >= since) {
                found.push((time, transcript));
            }
        }
    }
    found.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    found
        .into_iter()
        .enumerate()
        .map(|(index, (_, transcript))| Transcript { index, ..transcript })
        .collect()
}

fn is_transcript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
        && !path.iter().any(|part| part == "tool-results")
        && path.is_file()
}

/// The client's name for the folder of a project's transcripts, without a hash. Projects can share
/// one.
fn folder_name(project: &Path) -> String {
    let dashed = |unit: u16| {
        u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from)
    };
    project.to_string_lossy().encode_utf16().take(MAX_NAME_CHARS).map(dashed).collect()
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().chars().take(MAX_NAME_CHARS).collect()
}

/// A subfolder's or a worktree's name starts like the project's, but so does a neighbour's: the
/// first row tells.
fn belongs(transcript: &Path, folder: &Path, project: &Path) -> bool {
    if name_of(folder) == folder_name(project) {
        return true;
    }
    let Ok(file) = File::open(transcript) else { return false };
    let mut lines = BufReader::new(file.take(SLICE_BYTES)).split(b'\n').map_while(Result::ok);
    lines
        .find_map(|line| Row::parse(&line)?.cwd)
        .is_some_and(|cwd| Path::new(&cwd).starts_with(project))
}

/// False in another project that shares the transcripts' folder. `None` elsewhere, where any agent
/// may have gone.
fn is_in_project(cwd: &Path, project: &Path, shared_name: &str) -> Option<bool> {
    if cwd.starts_with(project) {
        return Some(true);
    }
    if cwd.ancestors().any(|folder| folder_name(folder) == shared_name) {
        return Some(false);
    }
    None
}

fn agent_type(transcript: &Path) -> String {
    let meta: serde_json::Value = serde_json::from_slice(
        &crate::base::files::read(&transcript.with_extension("meta.json")).unwrap_or_default(),
    )
    .unwrap_or_default();
    meta["agentType"].as_str().unwrap_or("subagent").to_owned()
}

/// Passes on every entry, or those of one project, in the order of the transcripts and of their
/// rows.
pub fn stream(
    transcripts: &[Transcript],
    project: Option<&Path>,
    mut add: impl FnMut(&Transcript, Entry),
) {
    let slices = transcripts.iter().flat_map(|transcript| {
        (0..transcript.size).step_by(SLICE_BYTES as usize).map(move |start| (transcript, start))
    });
    let slices: Vec<_> = slices.collect();
    let mut bytes = 0;
    let is_full = |(transcript, start): &(&Transcript, u64)| {
        let before = bytes / BATCH_BYTES;
        bytes += (transcript.size - start).min(SLICE_BYTES);
        bytes / BATCH_BYTES > before
    };
    let mut is_own = true;
    for batch in slices.split_inclusive(is_full) {
        let parsed: Vec<_> = batch
            .par_iter()
            .map(|(transcript, start)| {
                read_slice(&transcript.path, *start)
                    .unwrap_or_else(|_| vec![Entry::Fault(Fault::Unreadable)])
            })
            .collect();
        for ((transcript, start), entries) in batch.iter().zip(parsed) {
            is_own |= *start == 0;
            for entry in entries {
                if let (Entry::Folder(cwd), Some(project)) = (&entry, project) {
                    is_own = is_in_project(Path::new(cwd), project, &transcript.folder_name)
                        .unwrap_or(is_own);
                }
                if is_own {
                    add(transcript, entry);
                }
            }
        }
    }
}

/// The entries of the lines that start in one slice of a file.
fn read_slice(path: &Path, start: u64) -> io::Result<Vec<Entry>> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    let mut position = reader.seek(SeekFrom::Start(start.saturating_sub(1)))?;
    if start > 0 {
        position += reader.by_ref().take(SLICE_BYTES + 1).skip_until(b'\n')? as u64;
    }
    let (mut entries, mut line, mut folder) = (Vec::new(), Vec::new(), None);
    while position < start + SLICE_BYTES {
        line.clear();
        let length = reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
        match length {
            0 => break,
            MAX_LINE_BYTES => entries.push(Entry::Fault(Fault::Oversized)),
            _ => entry::read(&line, &mut folder, &mut entries),
        }
        position += length;
    }
    Ok(entries)
}
