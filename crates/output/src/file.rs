//! Replacing a file only once its new content is whole.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use rkbs_kernel::{Error, Result};

/// Writes a file so that a failure or an interruption leaves an existing one untouched.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let attempt = || {
        let mut draft = Draft::new(path)?;
        let mut out = BufWriter::new(&mut draft.content);
        write(&mut out)?;
        out.into_inner().map_err(|error| error.into_error())?;
        Ok(draft.commit()?)
    };
    attempt().map_err(|error: Error| error.context(format_args!("cannot write {path:?}")))
}

/// The next content of a file.
pub struct Draft {
    /// It has no name, so nothing is left of it however the process ends.
    pub content: File,
    /// The file to replace, with links followed.
    pub target: PathBuf,
}

impl Draft {
    /// An empty draft, if the file can be written.
    pub fn new(path: &Path) -> io::Result<Self> {
        if is_special(path) {
            return Ok(Self { content: tempfile::tempfile()?, target: path.into() });
        }
        let target = follow_links(path)?;
        let content = match tempfile::tempfile_in(folder_of(&target)) {
            Err(cause) if forbids_replacing(&cause) && target.exists() => {
                File::options().write(true).open(&target).and_then(|_| tempfile::tempfile())?
            }
            content => content?,
        };
        Ok(Self { content, target })
    }

    /// Puts the content in the file's place, with the file's owner and mode. Where that is not
    /// allowed, the file is written over.
    pub fn commit(mut self) -> io::Result<()> {
        if !is_special(&self.target) {
            match self.replace() {
                Err(cause) if forbids_replacing(&cause) && self.target.exists() => {}
                outcome => return outcome,
            }
        }
        self.copy_to(&mut File::create(&self.target)?)
    }

    fn replace(&mut self) -> io::Result<()> {
        let mut copy = tempfile::Builder::new()
            .prefix(".rkbs-")
            .make_in(folder_of(&self.target), |path| File::create_new(path))?;
        if let Ok(existing) = fs::metadata(&self.target) {
            keep_access(copy.as_file(), &existing)?;
        }
        self.copy_to(copy.as_file_mut())?;
        copy.as_file().sync_all()?;
        Ok(copy.persist(&self.target).map(drop)?)
    }

    fn copy_to(&mut self, file: &mut File) -> io::Result<()> {
        self.content.rewind()?;
        io::copy(&mut self.content, file).map(drop)
    }
}

/// Whether it is a device, a pipe or anything else that a new file must not replace.
fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file())
}

/// The errors of a closed folder, of another user's file, and of a file that is mounted by itself.
fn forbids_replacing(cause: &io::Error) -> bool {
    use ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(cause.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy)
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The one true name of a file that need not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.file_name()) {
        (Err(cause), Some(name)) if cause.kind() == ErrorKind::NotFound => {
            let folder = folder_of(&path);
            if !folder.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
                return Err(io::Error::new(ErrorKind::NotFound, "its folder does not exist"));
            }
            match fs::read_link(&path) {
                Ok(next) => follow_links(&folder.join(next)),
                Err(_) => Ok(folder.canonicalize()?.join(name)),
            }
        }
        (found, _) => found,
    }
}

fn keep_access(file: &File, existing: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let owner = |found: &Metadata| (found.uid(), found.gid());
        if owner(&file.metadata()?) != owner(existing) {
            fchown(file, Some(existing.uid()), Some(existing.gid()))?;
        }
    }
    file.set_permissions(existing.permissions())
}
