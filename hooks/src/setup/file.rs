//! Reading a host's file, and replacing it safely.

use super::{Mode, Plan, is_legacy_hook};
use std::path::{Path, PathBuf};
use std::{fs, io, io::Write};

#[derive(Debug, thiserror::Error)]
#[error("{} was left alone: {cause}", path.display())]
pub struct Error {
    path: PathBuf,
    cause: String,
}

/// A file's text before and after a plan.
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: String,
    /// What the person should know about the file.
    pub notes: Vec<&'static str>,
}

impl Plan {
    pub fn change(&self, mode: Mode) -> Result<Change, Error> {
        let fail = |cause: String| Error { path: self.path.clone(), cause };
        let before = match fs::read_to_string(&self.path) {
            Ok(text) => Some(text),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(fail(error.to_string())),
        };
        let original = before.as_deref().unwrap_or_default();
        let body = original.trim_start_matches('\u{feff}');
        let edit = if self.path.extension().is_some_and(|kind| kind == "toml") {
            super::toml::edit
        } else {
            super::json::edit
        };
        let mut notes = Vec::new();
        let after = match edit(body, &self.edits, mode, &mut notes).map_err(fail)? {
            Some(edited) if body.contains("\r\n") => {
                edited.replace("\r\n", "\n").replace('\n', "\r\n")
            }
            Some(edited) => edited,
            None => body.to_owned(),
        };
        let after = format!("{}{after}", &original[..original.len() - body.len()]);
        Ok(Change { path: self.path.clone(), before, after, notes })
    }
}

impl Change {
    pub fn is_needed(&self) -> bool {
        self.before.as_deref().unwrap_or_default() != self.after
    }

    /// Whether gl-mcp-feedback's hooks would still be there.
    pub fn leaves_legacy_hooks(&self) -> bool {
        self.after.split('"').any(is_legacy_hook) || self.after.contains("gl-feedback.py\\\" ")
    }

    /// Whether it also starts gl-mcp-feedback, whose tool has the same name as ours.
    pub fn leaves_legacy_server(&self) -> bool {
        ["\"gl-mcp-feedback", "\"mcp-feedback-enhanced"]
            .iter()
            .any(|name| self.after.contains(name))
    }

    /// Copies the old file to `NAME.bak`, then writes the new one.
    pub fn apply(&self) -> Result<(), Error> {
        let write = || {
            if self.before.is_some() {
                if self.path.metadata()?.permissions().readonly() {
                    return Err(io::Error::other("it is read-only"));
                }
                let backup = self.path.with_added_extension("bak");
                let _ = fs::remove_file(&backup);
                fs::copy(&self.path, backup)?;
            }
            save(&self.path, self.after.as_bytes())
        };
        write().map_err(|error| Error { path: self.path.clone(), cause: error.to_string() })
    }
}

/// Replaces a file at one stroke, keeping its permissions and any link to it. A new file is private.
pub fn save(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder_of = |path: &Path| path.parent().unwrap_or(Path::new(".")).to_owned();
    let target = path
        .canonicalize()
        .or_else(|_| fs::read_link(path).map(|target| folder_of(path).join(target)))
        .unwrap_or_else(|_| path.to_owned());
    fs::create_dir_all(folder_of(&target))?;
    let mut file = tempfile::NamedTempFile::new_in(folder_of(&target))?;
    file.write_all(content)?;
    if let Ok(old) = fs::metadata(&target) {
        file.as_file().set_permissions(old.permissions())?;
        // Under `sudo`, the file stays its owner's.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
    }
    file.as_file().sync_all()?;
    file.persist(&target).map(drop).map_err(|error| error.error)
}
