//! Replacing a file so that readers, and whoever looks after a crash, find the old or the new.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

pub(crate) fn require_regular(metadata: &Metadata) -> io::Result<()> {
    match metadata {
        _ if metadata.is_file() => Ok(()),
        _ if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        _ => Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file")),
    }
}

pub(crate) fn replace(path: &Path, write: impl Fn(&File) -> io::Result<()>) -> io::Result<()> {
    let old = match fs::metadata(path) {
        // A rename would replace a device such as /dev/null with our file.
        Ok(old) => require_regular(&old).map(|()| Some(old))?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let path = std::path::absolute(follow_links(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let mut options = File::options();
    options.write(true);
    // A new file's mode is the umask's. A replacement starts private, since whoever opens it
    // before it has the old file's mode could read all that is written later.
    #[cfg(unix)]
    if old.is_some() {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let fill = |file: &File| {
        old.iter().try_for_each(|old| keep_access(file, &path, old))?;
        write(file).and_then(|()| file.sync_all())
    };
    written_in(folder, options, fill)?.persist(&path)?;
    // The new file is in place, so a folder that cannot be opened or synced is no failure.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Where the system allows, the file gets its name only once it is whole, so that a process that
/// is killed meanwhile leaves nothing behind.
fn written_in(
    folder: &Path,
    mut options: OpenOptions,
    fill: impl Fn(&File) -> io::Result<()>,
) -> io::Result<TempPath> {
    let mut names = tempfile::Builder::new();
    names.prefix(".bloomwire-");
    #[cfg(target_os = "linux")]
    if let Some((file, handle)) = nameless(folder, &options) {
        use rustix::fs::{AtFlags, CWD, linkat};

        fill(&file)?;
        let link = |name: &Path| Ok(linkat(CWD, &handle, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        // A security policy may allow such a file and still deny the link.
        if let Ok(linked) = names.make_in(folder, link) {
            return Ok(linked.into_temp_path());
        }
    }
    let named = names.make_in(folder, |name| options.create_new(true).open(name))?;
    fill(named.as_file()).map(|()| named.into_temp_path())
}

/// A file in `folder`, and the path by which it can be given a name.
#[cfg(target_os = "linux")]
fn nameless(folder: &Path, options: &OpenOptions) -> Option<(File, PathBuf)> {
    use std::os::{fd::AsRawFd, unix::fs::OpenOptionsExt};

    let file = options.clone().custom_flags(libc::O_TMPFILE).open(folder).ok()?;
    let handle = PathBuf::from(alloc::format!("/proc/self/fd/{}", file.as_raw_fd()));
    handle.exists().then_some((file, handle))
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    path
}

/// Gives `file` the permissions of the one at `path`, and its group and owner as far as this
/// process is allowed to. The owner comes last, since only an owner may change the rest.
fn keep_access(file: &File, _path: &Path, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::{MetadataExt, fchown};

    #[cfg(unix)]
    let _ = fchown(file, None, Some(old.gid()));
    #[cfg(target_os = "linux")]
    keep_acl(file, _path)?;
    file.set_permissions(old.permissions())?;
    #[cfg(unix)]
    let _ = fchown(file, Some(old.uid()), None);
    Ok(())
}

/// Without its ACL, a mode would give the group what was meant for those that the ACL names.
#[cfg(target_os = "linux")]
fn keep_acl(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};

    const NAME: &str = "system.posix_acl_access";
    let mut acl = alloc::vec![0; 1 << 16];
    match getxattr(path, NAME, &mut acl[..]) {
        Ok(len) => fsetxattr(file, NAME, &acl[..len], XattrFlags::empty())?,
        // It may have inherited one from the folder.
        Err(_) => _ = fremovexattr(file, NAME),
    }
    Ok(())
}
