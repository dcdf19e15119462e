//! Everything that depends on the operating system: Linux and macOS.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicI32, Ordering};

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

/// When a file's content, name or attributes last changed, in seconds since 1970. No program can
/// set it.
pub fn change_time(metadata: &Metadata) -> f64 {
    metadata.ctime() as f64 + metadata.ctime_nsec() as f64 / 1e9
}

/// A number that changes whenever a file does; 0 if there is none.
pub fn stamp(path: &Path) -> u64 {
    let Ok(metadata) = fs::metadata(path) else { return 0 };
    let mut hasher = DefaultHasher::new();
    (metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
    hasher.finish()
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Cuts this process loose from its parent: it keeps no inherited descriptor, leaves the parent's
/// process tree and session, and yields the CPU. Call it first, before any file or thread exists.
pub fn detach() {
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let inherited: Vec<i32> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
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

/// Gives a file the owner, group and extended attributes of another, where this user may. Access
/// lists are among those.
pub fn copy_attributes(from: &Path, metadata: &Metadata, to: &File) {
    let _ = std::os::unix::fs::fchown(to, Some(metadata.uid()), Some(metadata.gid()));
    for name in xattr::list(from).into_iter().flatten() {
        if let Ok(Some(value)) = xattr::get(from, &name) {
            let _ = xattr::FileExt::set_xattr(to, &name, &value);
        }
    }
}

pub fn has_other_names(metadata: &Metadata) -> bool {
    metadata.nlink() > 1
}

/// A path as another program printed it.
pub fn path_of(bytes: &[u8]) -> std::path::PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

/// A command in a process group of its own, so that [`Group::kill`] reaches its children too.
/// A terminal's signals no longer reach it there, so those that end this process are passed on to
/// it.
pub struct Group {
    pub child: Child,
    earlier_actions: [libc::sigaction; ENDING_SIGNALS.len()],
}

const ENDING_SIGNALS: [libc::c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
/// A process runs one group at a time.
static RUNNING_GROUP: AtomicI32 = AtomicI32::new(0);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let child = command.process_group(0).spawn()?;
        RUNNING_GROUP.store(child.id() as i32, Ordering::SeqCst);
        // SAFETY: zeroes are a valid action, and the handler makes only calls that are safe in one.
        let earlier_actions = ENDING_SIGNALS.map(|signal| unsafe {
            let mut earlier: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut earlier);
            if earlier.sa_sigaction == libc::SIG_DFL {
                libc::signal(signal, pass_on_and_end as *const () as libc::sighandler_t);
            }
            earlier
        });
        Ok(Self { child, earlier_actions })
    }

    pub fn kill(&mut self) -> io::Result<()> {
        // SAFETY: the child has not been waited for, so its id still names its group.
        unsafe { libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL) };
        self.child.wait().map(drop)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        for (signal, earlier) in ENDING_SIGNALS.into_iter().zip(&self.earlier_actions) {
            // SAFETY: the action is one that the system returned.
            unsafe { libc::sigaction(signal, earlier, std::ptr::null_mut()) };
        }
    }
}

extern "C" fn pass_on_and_end(signal: libc::c_int) {
    // SAFETY: all three are async-signal-safe.
    unsafe {
        libc::kill(-RUNNING_GROUP.load(Ordering::SeqCst), signal);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
