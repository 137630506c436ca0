//! Where filters and text come from and go to. `-` is standard input or output.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use bloomwire::{BloomFilter, ErrorKind};
use clap::Args;
use same_file::Handle;

pub const STDOUT_FAILED: &str = "cannot write to standard output";

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call an input.
pub fn name(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.display().to_string() }
}

pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if is_standard(path) { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) })
}

/// The regular file that `path` names, where `-` stands for `standard`. Nothing else is opened,
/// since that would disturb a named pipe.
pub fn regular(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    if is_standard(path) {
        standard().ok().filter(|file| is_regular(file.as_file()))
    } else {
        path.is_file().then(|| Handle::from_path(path).ok())?
    }
}

/// Whether `file` is neither a pipe nor a device, which on Windows its metadata does not tell.
pub fn is_regular(file: &File) -> bool {
    #[cfg(windows)]
    return winapi_util::file::typ(file).is_ok_and(|kind| kind.is_disk());
    #[cfg(not(windows))]
    file.metadata().is_ok_and(|file| file.is_file())
}

/// The file that standard output is redirected to.
pub fn stdout_file() -> Option<Handle> {
    regular(Path::new("-"), Handle::stdout)
}

/// Writes to standard output at once, so that a reader never waits for a buffer to fill.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush()).context(STDOUT_FAILED)
}

/// Reads a filter and verifies its checksums.
pub fn load_filter(path: &Path) -> Result<BloomFilter> {
    let filter = if is_standard(path) || is_stream(path) {
        let mut bytes = Vec::new();
        let read = open(path).and_then(|mut stream| stream.read_to_end(&mut bytes));
        read.with_context(|| format!("cannot read {}", name(path)))?;
        BloomFilter::from_bytes(&bytes)
    } else {
        BloomFilter::load(path)
    };
    filter.map_err(|error| match error.kind() {
        ErrorKind::Io => error.into(),
        _ => anyhow!(error).context(name(path)),
    })
}

/// Whether `path` is a pipe or a device.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// Where a subcommand writes its filter.
#[derive(Args)]
pub struct Output {
    /// The file to write, which is replaced atomically, or - for standard output
    #[arg(short = 'o', long = "output", value_name = "FILTER")]
    pub path: PathBuf,
}

impl Output {
    /// Catches the usual mistakes before any long work.
    pub fn validate(&self) -> Result<()> {
        let path = &self.path;
        if is_standard(path) {
            ensure!(!io::stdout().is_terminal(), "a filter is binary: redirect it or use -o FILE");
            return Ok(());
        }
        ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
        let has_folder = std::path::absolute(path)?.parent().is_some_and(Path::is_dir);
        ensure!(has_folder, "cannot write {}: no such folder", path.display());
        Ok(())
    }

    /// Whether writing would replace something other than a filter.
    pub fn holds_other_data(&self) -> bool {
        !is_standard(&self.path)
            && fs::metadata(&self.path).is_ok_and(|file| file.is_file() && file.len() > 0)
            && BloomFilter::mmap(&self.path).is_err_and(|error| error.kind() == ErrorKind::Format)
    }

    pub fn write(&self, filter: &BloomFilter) -> Result<()> {
        if is_standard(&self.path) {
            let mut out = io::stdout().lock();
            filter.write_to(&mut out).and_then(|()| out.flush()).context(STDOUT_FAILED)
        } else if is_stream(&self.path) {
            let written = File::create(&self.path).and_then(|stream| filter.write_to(stream));
            // As text, so that a closed pipe fails. No shell reports that this reader died.
            written.map_err(|cause| anyhow!("cannot write {}: {cause}", self.path.display()))
        } else {
            Ok(filter.save(&self.path)?)
        }
    }
}
