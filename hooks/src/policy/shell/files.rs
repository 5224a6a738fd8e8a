//! Which files the common programs read, write and delete.

use super::program::among;
use super::{Access, Reader};
use crate::policy::facts::{ENTRY, FETCHED};
use crate::policy::pattern::has_short_flag;

/// They never open what their arguments name.
const TALKERS: &str =
    ": basename dirname echo export printf cd pushd read sleep true false which type";
/// They look at names, or use a key without showing it.
const LISTERS: &str = "[ df du fd file ls readlink realpath ssh-add ssh-copy-id ssh-keygen stat test tree wc kubectl helm docker";
const READERS: &str = "7z base32 base64 bat cat code cut diff emacs gpg gzip head hexdump less more nano nc nl nvim od open openssl \
    paste pbcopy rev sort strings tac tail uniq vi view vim xclip xxd zip";

#[derive(Clone, Copy)]
pub struct Arguments<'w>(pub &'w [String]);

impl<'w> Arguments<'w> {
    /// Whether any of the flags is there.
    pub fn has(self, flags: &str) -> bool {
        self.0.iter().take_while(|word| *word != "--").any(|word| {
            flags.split(' ').any(|flag| match flag.as_bytes() {
                [b'-', letter] => has_short_flag(word, char::from(*letter)),
                _ => word.split('=').next() == Some(flag),
            })
        })
    }

    /// The value of the first of the flags, as `-o x`, `-sLo x`, `-ox` or `--out=x`.
    pub fn value(self, flags: &str) -> Option<&'w str> {
        self.0.iter().enumerate().find_map(|(at, word)| {
            flags.split(' ').find_map(|flag| {
                let ends_cluster = flag.len() == 2
                    && word.ends_with(&flag[1..])
                    && has_short_flag(word, char::from(flag.as_bytes()[1]));
                if word == flag || ends_cluster {
                    return self.0.get(at + 1).map(String::as_str);
                }
                word.strip_prefix(flag).and_then(|rest| {
                    if flag.len() == 2 { Some(rest) } else { rest.strip_prefix('=') }
                })
            })
        })
    }

    /// The words that are neither flags nor the values of the `valued` ones.
    pub fn operands(self, valued: &str) -> Vec<&'w str> {
        let mut operands = Vec::new();
        let mut words = self.0.iter().map(String::as_str);
        while let Some(word) = words.next() {
            match word {
                "--" => operands.extend(words.by_ref()),
                _ if word.len() < 2 || !word.starts_with('-') => operands.push(word),
                _ if among(valued, word) => drop(words.next()),
                _ => {}
            }
        }
        operands
    }
}

impl Reader<'_> {
    fn all(&mut self, access: Access, paths: &[&str]) {
        paths.iter().for_each(|path| self.touch(access, path));
    }

    pub(super) fn files(&mut self, program: &str, arguments: Arguments<'_>, stdin: &str) {
        let operands = arguments.operands("");
        let rest = |operands: &[&'_ str], scripted| {
            usize::from(!arguments.has(scripted)).min(operands.len())
        };
        match program {
            "rm" | "grm" | "srm" => self.all(
                if arguments.has("-r -R --recursive") { Access::Erase } else { Access::Delete },
                &operands,
            ),
            "rimraf" | "trash" | "trash-put" => self.all(Access::Erase, &operands),
            "rmdir" | "unlink" => self.all(Access::Delete, &operands),
            "shred" | "truncate" => {
                let files = arguments.operands("-n -s -r");
                self.all(Access::Write, &files);
                self.all(Access::Delete, &files);
            }
            "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => self.copy(program, arguments),
            // An empty folder changes no setting, whatever its name.
            "mkdir" => arguments
                .operands("-m")
                .iter()
                .for_each(|folder| self.touch(Access::Create, &format!("{folder}/{ENTRY}"))),
            "touch" | "mkfifo" => self.all(Access::Create, &arguments.operands("-m -t -d -r")),
            "chmod" | "chown" | "chgrp" | "chattr" => {
                let modes = usize::from(!arguments.0.iter().any(|word| {
                    among("-x -w -r -rwx -i", word) || word.starts_with("--reference")
                }));
                // Taking back one's own home folder is a common repair.
                let repairs = matches!(operands[..], [owner, folder] if program == "chown"
                    && folder.trim_end_matches('/') == self.places.home
                    && owner.split(':').next() == self.places.home.rsplit('/').next());
                self.all(
                    if arguments.has("-R --recursive") && !repairs {
                        Access::Spoil
                    } else {
                        Access::Create
                    },
                    operands.get(modes..).unwrap_or_default(),
                );
            }
            "tee" => operands.iter().for_each(|file| self.write(file, stdin)),
            "dd" => {
                for (key, path) in operands.iter().filter_map(|operand| operand.split_once('=')) {
                    let access = [("if", Access::Read), ("of", Access::Write)]
                        .into_iter()
                        .find(|(name, _)| *name == key);
                    access.into_iter().for_each(|(_, access)| {
                        self.touch(access, &self.places.expand_tilde(path))
                    });
                }
            }
            "sed" | "gsed" | "perl" => {
                let files = arguments.operands("-e -f -pe -ne -pie --expression");
                let files: Vec<_> = files.into_iter().filter(|file| !file.is_empty()).collect();
                let switches: Vec<_> = arguments
                    .0
                    .iter()
                    .filter(|word| !word.starts_with("-I") && !word.starts_with("-M"))
                    .cloned()
                    .collect();
                let in_place = Arguments(&switches).has("-i --in-place")
                    || arguments
                        .0
                        .iter()
                        .any(|word| word.starts_with("-i.") || word.starts_with("-pi"));
                let scripted =
                    arguments.0.iter().any(|word| among("-e -f -pe -ne -pie --expression", word));
                self.all(
                    if in_place { Access::Write } else { Access::Read },
                    files.get(usize::from(!scripted)..).unwrap_or_default(),
                );
            }
            "grep" | "egrep" | "fgrep" | "rg" | "ag" | "awk" | "gawk" | "jq" | "yq" => {
                let valued = "-e -f -A -B -C -m -g --type --glob --include --exclude --exclude-dir";
                let files = arguments
                    .operands(&format!("{valued}{}", if program == "rg" { " -t" } else { "" }));
                self.all(Access::Read, &files[rest(&files, "-e -f")..]);
            }
            "curl" | "wget" => self.download(program, arguments),
            "tar" | "unzip" => {
                let extracts = program == "unzip"
                    || arguments.has("-x --extract")
                    || operands.first().is_some_and(|mode| mode.starts_with('x') && mode.len() < 6);
                self.all(Access::Read, &arguments.operands("--exclude -C -d"));
                if extracts && !arguments.has("-l") {
                    self.touch(Access::Create, arguments.value("-C -d --directory").unwrap_or("."));
                }
            }
            "git" => {
                let words = arguments.operands("-C -c -m --message");
                let shows = words.first().is_some_and(|verb| among("add diff show", verb));
                self.all(
                    if shows { Access::Read } else { Access::List },
                    words.get(1..).unwrap_or_default(),
                );
            }
            "fdisk" | "sfdisk" | "sgdisk" | "gdisk" | "parted"
                if arguments.has("-l -p -d --list --print --dump")
                    || operands.contains(&"print") => {}
            "wipefs" if !arguments.has("-a -o --all --offset") => {}
            _ if program.starts_with("mkfs")
                || program.starts_with("newfs")
                || among(
                    "mke2fs mkswap mkntfs wipefs blkdiscard fdisk sfdisk sgdisk gdisk parted",
                    program,
                ) =>
            {
                self.all(Access::Write, &operands);
            }
            _ if among(TALKERS, program) => {}
            _ if among(READERS, program) => self.all(Access::Read, &operands),
            _ => {
                let access = if among(LISTERS, program) { Access::List } else { Access::Mention };
                for word in arguments
                    .0
                    .iter()
                    .filter(|word| word.contains(['/', '.']) && !word.contains('\n'))
                {
                    self.touch(access, word.rsplit(['=', '@']).next().unwrap_or(word));
                }
            }
        }
    }

    fn copy(&mut self, program: &str, arguments: Arguments<'_>) {
        let valued = match program {
            "rsync" => "-e --exclude --include --filter --rsh --exclude-from --files-from",
            "scp" => "-i -P -o -F -J",
            _ => "-t -m -o -g -S --target-directory",
        };
        let mut sources = arguments.operands(valued);
        let named = arguments.value("-t --target-directory").filter(|_| valued.starts_with("-t"));
        let Some(target) = named.or_else(|| if sources.len() > 1 { sources.pop() } else { None })
        else {
            return;
        };
        let is_remote = |path: &str| {
            path.split('/').next().is_some_and(|host| host.len() > 2 && host.contains(':'))
        };
        sources.retain(|source| !is_remote(source));
        self.all(if program == "ln" { Access::Mention } else { Access::Read }, &sources);
        if program == "mv" {
            // Moving a folder away empties its place as deleting does, but a move within the project loses nothing.
            let stays = |path: &&str| {
                !path.starts_with('/')
                    && !path.contains("..")
                    && !path.contains(".git")
                    && self.scope.cwd.starts_with(&self.places.project)
            };
            let (moved, gone): (Vec<_>, Vec<_>) = sources.iter().copied().partition(stays);
            self.all(Access::Write, &moved);
            self.all(Access::Erase, &gone);
        }
        if is_remote(target) || (program == "rsync" && arguments.has("-n --dry-run")) {
            return;
        }
        // A copy of a template is how a secrets file is normally begun.
        let from_template = sources.iter().any(|source| source.contains(".env."));
        self.touch(if from_template { Access::Create } else { Access::Write }, target);
        for name in sources
            .iter()
            .filter(|_| target.ends_with('/') || named.is_some() || target == ".")
            .filter_map(|source| source.rsplit('/').next())
        {
            self.touch(Access::Create, &format!("{target}/{name}"));
        }
        if arguments.0.iter().any(|word| word.starts_with("--delete")) {
            let whole = (target.trim_end_matches('/') == "."
                && self.scope.cwd == self.places.project
                || !self.absolute(target).starts_with(&self.places.project))
                && sources.iter().all(|source| source.ends_with('/'));
            self.touch(Access::Erase, &format!("{target}/{}", if whole { '*' } else { ENTRY }));
        }
    }

    fn download(&mut self, program: &str, arguments: Arguments<'_>) {
        let uploads = arguments.0.iter().filter_map(|word| {
            word.split_once('@')
                .filter(|(name, _)| name.is_empty() || name.ends_with('=') || name == &"-d")
        });
        for file in uploads
            .map(|(_, file)| file)
            .chain(arguments.value("-T --upload-file --post-file --body-file"))
        {
            self.touch(
                Access::Read,
                &self.places.expand_tilde(file.split(';').next().unwrap_or(file)),
            );
        }
        for file in arguments.0.iter().filter_map(|word| word.strip_prefix("file://")) {
            self.touch(Access::Read, file);
        }
        let named =
            arguments.value(if program == "curl" { "-o --output" } else { "-O --output-document" });
        let to_stdout =
            arguments.0.iter().any(|word| word.starts_with('-') && word.ends_with("O-"));
        let from_url = arguments
            .0
            .iter()
            .find(|word| word.contains("://"))
            .and_then(|url| url.rsplit('/').next());
        let saves = if program == "curl" {
            arguments.has("-O --remote-name")
        } else {
            !to_stdout && !arguments.has("--spider")
        };
        if let Some(file) = named.or(from_url.filter(|_| saves)).filter(|file| *file != "-") {
            self.write(file, &FETCHED.to_string());
        }
    }
}
