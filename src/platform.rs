//! Everything that depends on the operating system: Linux and macOS.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

/// Creates a folder, and its parents, that only this user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Options for a file that only this user can read.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// Opens a file to read without waiting for a writer, should it turn out to be a pipe.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

/// What a file keeps when it is renamed.
pub fn file_identity(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// Cuts this process loose from its parent: it keeps no inherited descriptor, leaves the parent's
/// process tree and session, and yields the CPU. Call it first, before any file or thread exists.
pub fn detach() {
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let inherited: Vec<i32> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // SAFETY: there is one thread, and nothing owns a descriptor above the standard three.
    unsafe {
        for descriptor in inherited.into_iter().filter(|&descriptor| descriptor > 2) {
            libc::close(descriptor);
        }
        if libc::fork() > 0 {
            libc::_exit(0);
        }
        libc::setsid();
        libc::nice(10);
    }
}

/// Gives a file the owner and group of another, where this user may.
pub fn copy_owner(from: &Metadata, to: &File) {
    let _ = std::os::unix::fs::fchown(to, Some(from.uid()), Some(from.gid()));
}

/// A path as another program printed it.
pub fn path_of(bytes: &[u8]) -> std::path::PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

/// Starts a command in a process group of its own, so that [`kill_group`] reaches its children too.
pub fn spawn_group(command: &mut std::process::Command) -> io::Result<std::process::Child> {
    std::os::unix::process::CommandExt::process_group(command, 0).spawn()
}

pub fn kill_group(child: &std::process::Child) {
    // SAFETY: the child has not been waited for, so its id still names its group.
    unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
}

/// Places where a note can be left when the state folder cannot be written.
pub fn scratch_folders() -> [std::path::PathBuf; 3] {
    [std::env::temp_dir(), "/tmp".into(), "/dev/shm".into()]
}
