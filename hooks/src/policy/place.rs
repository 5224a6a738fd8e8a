//! Where a path really is: in the project, a temp folder, the system, or yourcall's own home.

use super::facts::{Access, ENTRY, Touch, UNKNOWN, is_unknown};
use super::pattern::{glob, names_path};
use std::path::Path;

/// Folders whose loss is the loss of the system.
const SYSTEM: &str = "/bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /sbin /srv /sys /usr /var \
    /usr/bin /usr/lib /usr/lib64 /usr/sbin /usr/share /var/lib /Applications /Library /System /Users /private /private/etc /private/var";
const DISKS: [&str; 12] =
    ["sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "mem"];
const HARMLESS_DEVICES: [&str; 9] =
    ["null", "zero", "std", "tty", "fd/", "pts/", "shm/", "tcp/", "udp/"];
/// Where hosts keep an agent's plans and memory.
const AGENTS_OWN: [&str; 7] = [
    "~/.claude/plans/**",
    "~/.claude/projects/*/memory/**",
    "~/.cursor/plans/**",
    "~/.codex/memories/**",
    "~/.gemini/tmp/**",
    "~/.gemini/GEMINI.md",
    "~/.copilot/session-state/**",
];
/// Longer than any system call accepts.
const PATH_BYTES: usize = 4096;

/// Absolute folders, with `/` between their parts and links resolved.
#[derive(Clone, Debug)]
pub struct Places {
    pub cwd: String,
    pub project: String,
    pub home: String,
    pub temp: String,
    own: String,
}

/// A touched path in each form that a rule may name it by.
#[derive(Debug)]
pub struct Located {
    pub access: Access,
    pub in_project: bool,
    pub forms: Vec<String>,
}

impl Places {
    /// With no `root` from the host, the project is the git repository around `cwd`.
    pub fn new(cwd: &Path, root: Option<&Path>, home: &Path, own: &Path) -> Self {
        let text = |path: &Path| resolve(&slashed(&path.to_string_lossy()), true);
        let repository = || {
            cwd.ancestors()
                .take_while(|folder| *folder != home)
                .find(|folder| folder.join(".git").exists())
        };
        let project = text(root.or_else(repository).unwrap_or(cwd));
        Self {
            cwd: text(cwd),
            project,
            home: text(home),
            temp: text(&std::env::temp_dir()),
            own: text(own),
        }
    }

    pub(super) fn own_home(&self) -> &str {
        &self.own
    }

    pub(super) fn expand_tilde(&self, path: &str) -> String {
        let Some(rest) = path.strip_prefix('~') else { return path.to_owned() };
        let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        match user {
            _ if user.is_empty() || self.home.rsplit('/').next() == Some(user) => {
                format!("{}{rest}", self.home)
            }
            "root" => format!("/root{rest}"),
            "+" => format!(".{rest}"),
            "-" => format!("{UNKNOWN}{rest}"),
            _ => format!("/home/{user}{rest}"),
        }
    }

    pub(super) fn absolute(&self, cwd: &str, path: &str) -> String {
        let path = slashed(path);
        if is_absolute(&path) || path.chars().next().is_some_and(|c| is_unknown(&c.to_string())) {
            path
        } else {
            format!("{cwd}/{path}")
        }
    }

    /// Reading the outbox, and anything in a host's plan and memory folders.
    pub(super) fn is_free(&self, touch: &Touch) -> bool {
        self.is_free_path(&resolve(&touch.path, true), touch.access)
    }

    fn is_free_path(&self, path: &str, access: Access) -> bool {
        (access <= Access::Read && within(path, &format!("{}/outbox", self.own)))
            || (access < Access::Erase
                && path
                    .strip_prefix(&self.home)
                    .is_some_and(|rest| names_path(&AGENTS_OWN, &[format!("~{rest}")])))
    }

    /// Adds the built-in rules that the place itself triggers. `None` when no rule need look further.
    pub(super) fn locate(&self, touch: &Touch, signs: &mut Vec<&'static str>) -> Option<Located> {
        let Touch { access, ref path } = *touch;
        if path.len() > PATH_BYTES {
            return None;
        }
        // Deleting a link leaves its target alone.
        let real =
            resolve(path, !matches!(access, Access::Delete | Access::Erase) || path.ends_with('/'));
        if self.is_free_path(&real, access) {
            return None;
        }
        signs.extend(self.sign(&real, access).filter(|sign| !signs.contains(sign)));
        let mut forms =
            vec![real.clone(), real.trim_end_matches('*').to_owned(), resolve_text(path)];
        forms.dedup();
        for path in forms.clone() {
            forms.extend(below(&path, &self.home).map(|rest| format!("~/{rest}")));
            forms.extend(below(&path, &self.project).map(str::to_owned));
        }
        Some(Located { access, in_project: within(&real, &self.project), forms })
    }

    fn sign(&self, path: &str, access: Access) -> Option<&'static str> {
        let deletes = matches!(access, Access::Delete | Access::Erase);
        let sweeps = matches!(access, Access::Erase | Access::Spoil);
        // `folder/*` is as good as the folder.
        let whole = path.trim_end_matches("/*").trim_end_matches("/.*").trim_end_matches("/**");
        let covers = |folder: &str| sweeps && reaches(whole, folder);
        let device = path.strip_prefix("/dev/").unwrap_or_default();
        Some(match access {
            _ if is_absolute(path) && (covers(&self.home) || SYSTEM.split(' ').any(covers)) => {
                "wipe-system"
            }
            _ if may_be_within(path, &self.own)
                || (access == Access::Erase && covers(&self.own)) =>
            {
                "yourcall-home"
            }
            Access::List | Access::Mention | Access::Read => return None,
            Access::Write if DISKS.iter().any(|disk| device.starts_with(disk)) => "wipe-disk",
            Access::Write | Access::Create
                if HARMLESS_DEVICES.iter().any(|name| device.starts_with(name)) =>
            {
                return None;
            }
            _ if self.is_unplaced(path, sweeps) => {
                return (deletes || sweeps).then_some("unknown-target");
            }
            Access::Erase if covers(&self.project) && self.project != self.temp => "delete-project",
            _ if deletes && self.is_history(whole, access) => "git-repository",
            // An agent that was started in the home folder has no project to speak of.
            Access::Erase
                if reaches(&self.project, &self.home)
                    && below(whole, &self.project).is_some_and(|inner| !inner.contains('/')) =>
            {
                "delete-outside"
            }
            _ if within(path, &self.project)
                || self.is_temporary(if deletes { whole } else { path }, deletes) =>
            {
                return None;
            }
            _ if deletes => "delete-outside",
            _ => "write-outside",
        })
    }

    /// An unknown part may be empty, so what is known before it must be somewhere harmless by itself.
    fn is_unplaced(&self, path: &str, sweeps: bool) -> bool {
        let Some(at) = path.find(|c: char| is_unknown(&c.to_string())) else { return false };
        let known = &path[..at];
        known.is_empty()
            || (sweeps && [&self.project, &self.home, ""].contains(&known.trim_end_matches('/')))
    }

    fn is_history(&self, path: &str, access: Access) -> bool {
        let Some(inner) = below(path, &self.project) else { return false };
        let first = inner.split('/').next().unwrap_or_default();
        shell_glob(first, ".git")
            && access == Access::Erase
            && !inner.ends_with(".lock")
            && !inner.contains("/hooks")
            || inner == ".git/index"
    }

    /// A home that is itself in a temp folder is still a home.
    fn is_temporary(&self, path: &str, strictly: bool) -> bool {
        let temps = [
            self.temp.as_str(),
            "/tmp",
            "/var/tmp",
            "/private/tmp",
            "/private/var/tmp",
            "/dev/shm",
        ];
        let holds = |temp: &str| {
            within(path, temp)
                && !(strictly && path == temp)
                && !(within(path, &self.home) && within(&self.home, temp))
        };
        temps.into_iter().any(holds)
    }
}

fn slashed(path: &str) -> String {
    if cfg!(windows) {
        path.trim_start_matches(r"\\?\").replace('\\', "/")
    } else {
        path.to_owned()
    }
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder.trim_end_matches('/'))?.strip_prefix('/')
}

fn within(path: &str, folder: &str) -> bool {
    path == folder || below(path, folder).is_some()
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !part.is_empty())
}

/// Whether a path, which may hold wildcards, names the folder or one above it.
fn reaches(pattern: &str, folder: &str) -> bool {
    parts(pattern).count() <= parts(folder).count()
        && parts(pattern).zip(parts(folder)).all(|(part, name)| shell_glob(part, name))
}

fn may_be_within(pattern: &str, folder: &str) -> bool {
    // `.*` and `.[a-z]*` are a look at the neighbours, not at this folder.
    let spells = |part: &str| {
        part.split(['[', ']']).step_by(2).any(|plain| plain.contains(char::is_alphanumeric))
    };
    let aimed = parts(pattern)
        .nth(parts(folder).count().saturating_sub(1))
        .is_some_and(|last| spells(last) || pattern.ends_with(".token"));
    is_absolute(pattern)
        && aimed
        && parts(pattern).zip(parts(folder)).all(|(part, name)| shell_glob(part, name))
}

fn shell_glob(part: &str, name: &str) -> bool {
    part == name
        || (!part.contains(ENTRY)
            && part.starts_with('.') == name.starts_with('.')
            && glob(part, name))
}

fn resolve_text(path: &str) -> String {
    walk(path, |_, _| None)
}

/// Follows `..` and links as the system would, though the end of the path may not exist yet.
fn resolve(path: &str, follow_last: bool) -> String {
    let mut missing: Option<String> = None;
    walk(path, |so_far, is_last| {
        if !is_absolute(so_far)
            || (is_last && !follow_last)
            || so_far.starts_with("/dev/")
            || missing.as_deref().is_some_and(|gone| within(so_far, gone))
        {
            return None;
        }
        match std::fs::read_link(so_far) {
            Ok(target) => {
                let target = Path::new(so_far).parent()?.join(target);
                Some(resolve_text(&slashed(
                    &target.canonicalize().unwrap_or(target).to_string_lossy(),
                )))
            }
            Err(error) => {
                missing = (error.kind() == std::io::ErrorKind::NotFound).then(|| so_far.to_owned());
                None
            }
        }
    })
}

fn walk(path: &str, mut link: impl FnMut(&str, bool) -> Option<String>) -> String {
    let (root, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
    let mut so_far = root.to_owned();
    let mut parts = parts(rest).filter(|part| *part != ".").peekable();
    while let Some(part) = parts.next() {
        if part == ".." {
            so_far.truncate(so_far.rfind('/').unwrap_or(so_far.len()));
            continue;
        }
        so_far.push('/');
        so_far.push_str(part);
        if let Some(target) = link(&so_far, parts.peek().is_none()) {
            so_far = target.trim_end_matches('/').to_owned();
        }
    }
    if so_far.is_empty() { "/".to_owned() } else { so_far }
}
