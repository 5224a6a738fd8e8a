//! One simple command: what it changes in the shell, what it prints, and whether it only looks.

use super::files::Arguments;
use super::word::ansi_c;
use super::{Access, Machine, Reader, unknown};
use crate::call::patched_files;
use crate::policy::facts::{ENTRY, FETCHED, is_unknown};
use std::path::Path;

const LOOKERS: &str = ": [ ag awk basename bat cat cd cmp column comm cut date df diff dirname du echo egrep env false fd fgrep file \
    grep head hexdump id jq less ls md5sum more nl od popd printenv printf ps pushd pwd read readlink realpath rev rg sed set sha256sum sleep sort \
    stat strings tac tail test tr tree true type uname uniq wc which whoami xxd yq";
const GIT_LOOKERS: &str = "blame cat-file describe diff grep log ls-files ls-tree rev-list rev-parse shortlog show status";
const FILTERS: &str = "cat egrep grep head rg sort tac tail tee uniq";
const DATABASES: &str = "clickhouse-client cockroach cqlsh duckdb mariadb mongo mongosh mysql pgcli psql redis-cli sqlcmd sqlite3 sqlplus valkey-cli";

/// What a bare `ls` prints.
const EVERYTHING: &str = "*\n";

pub fn among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

impl Reader<'_> {
    /// Reads a command, and returns what it prints.
    pub(super) fn run(&mut self, words: &[String], stdin: &str) -> String {
        let Some((path, rest)) = words.split_first() else { return String::new() };
        if !self.spend(words.iter().map(|word| word.len() + 32).sum::<usize>() + stdin.len()) {
            return unknown();
        }
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
        let program = name.split(['@', '=']).next().unwrap_or(&name).trim_end_matches(".exe");
        self.facts
            .commands
            .push(std::iter::once(program.to_owned()).chain(rest.iter().cloned()).collect());
        if path.contains(FETCHED) {
            self.sign("downloaded-code");
        } else if is_unknown(program) && Arguments(rest).has("-r") && Arguments(rest).has("-f") {
            self.sign("unknown-target");
        } else if path.contains('/') && self.content(path).is_some() {
            return self.subshell(|reader| reader.run_file(path, stdin));
        }
        if let Some(printed) = self.unwrap(program, rest, stdin) {
            return printed;
        }
        let arguments = Arguments(rest);
        let git_looks = program == "git"
            && arguments.operands("-C -c").first().is_some_and(|verb| among(GIT_LOOKERS, verb));
        self.facts.acts |= !git_looks && !among(LOOKERS, program);
        if among(DATABASES, program)
            && rest.iter().map(String::as_str).chain([stdin]).any(destroys_data)
        {
            self.sign("destroy-database");
        }
        self.built_in(program, arguments, stdin);
        self.files(program, arguments, stdin);
        self.prints(program, arguments, stdin)
    }

    fn built_in(&mut self, program: &str, arguments: Arguments<'_>, stdin: &str) {
        match program {
            "cd" | "pushd" | "popd" => {
                let target = match arguments.operands("").first() {
                    None if program == "cd" => self.places.home.clone(),
                    None | Some(&"-") => self.scope.previous.clone().unwrap_or_else(unknown),
                    Some(folder) => self.absolute(folder),
                };
                self.touch(Access::List, &target);
                let target = if target.len() > 4096 { unknown() } else { target };
                let here = self.scope.stranded.take().unwrap_or_else(|| self.scope.cwd.clone());
                self.scope.stranded = self.cannot_enter(&target, &here).then_some(here);
                self.scope.previous = Some(std::mem::replace(&mut self.scope.cwd, target));
            }
            "read" => {
                let lines: Vec<_> = stdin.lines().take(64).map(str::to_owned).collect();
                for name in arguments.operands("-d -p -n -t -u") {
                    self.set(name, if lines.is_empty() { vec![unknown()] } else { lines.clone() });
                }
            }
            "apply_patch" => {
                for (path, gone) in
                    arguments.0.iter().map(String::as_str).chain([stdin]).flat_map(patched_files)
                {
                    self.touch(if gone { Access::Delete } else { Access::Write }, path);
                }
            }
            _ => {}
        }
    }

    /// Only when that is certain: the folder is named in full, and nothing so far could have made it.
    fn cannot_enter(&self, folder: &str, from: &str) -> bool {
        self.scope.machine == Machine::Local
            && !self.facts.acts
            && !folder.contains(['*', '?', '[', ENTRY])
            && !is_unknown(folder)
            && !Path::new(folder).is_dir()
            && Path::new(from).is_dir()
    }

    fn prints(&mut self, program: &str, arguments: Arguments<'_>, stdin: &str) -> String {
        let operands = arguments.operands("");
        let entries = |folders: &[&str]| match folders {
            [] => ENTRY.to_string(),
            _ => folders.iter().map(|folder| format!("{folder}/{ENTRY}\n")).collect(),
        };
        match (program, operands.as_slice()) {
            ("echo", _) => {
                let text = arguments
                    .0
                    .iter()
                    .skip_while(|word| among("-e -n -E -ne -en", word))
                    .cloned()
                    .collect::<Vec<_>>()
                    .join(" ");
                (if arguments.has("-e") { ansi_c(&text) } else { text }) + "\n"
            }
            ("printf", [format, values @ ..]) if values.len() == 1 || format.starts_with("%s") => {
                values
                    .iter()
                    .take(64)
                    .map(|value| {
                        ansi_c(format.get(..256).unwrap_or(format)).replacen("%s", value, 1)
                    })
                    .collect()
            }
            ("printf", [format]) => ansi_c(format),
            ("pwd", _) => self.scope.cwd.clone(),
            ("whoami", _) => self.places.home.rsplit('/').next().unwrap_or_default().to_owned(),
            ("date" | "seq" | "uuidgen" | "uname", _) => "0".to_owned(),
            ("which", [name]) | ("realpath" | "readlink", [name]) => (*name).to_owned(),
            ("dirname", [path]) => format!("{path}/.."),
            ("basename", _) => ENTRY.to_string(),
            ("mktemp", _) => format!("{}/{ENTRY}", self.places.temp),
            ("git", ["rev-parse"]) if arguments.has("--show-toplevel") => {
                self.places.project.clone()
            }
            ("git", ["ls-files" | "diff" | "grep", ..]) => entries(&[]),
            ("ls", []) => EVERYTHING.to_owned(),
            ("ls", folders) => entries(folders),
            ("grep" | "rg", [_, folders @ ..]) if arguments.has("-l -L") => entries(folders),
            ("curl" | "wget" | "http" | "https" | "fetch" | "nc" | "iwr" | "irm", _) => {
                FETCHED.to_string()
            }
            ("base64" | "xxd" | "openssl", _) if arguments.has("-d -D -r --decode") => {
                FETCHED.to_string()
            }
            ("cat", [_, ..]) if operands != ["-"] => operands
                .iter()
                .take(16)
                .map(|file| self.content(file).as_deref().map_or_else(unknown, str::to_owned))
                .collect(),
            ("cd" | "pushd" | "popd" | "true" | ":" | "set" | "read", _) => String::new(),
            _ if among("egrep grep head rg tail", program) && stdin == EVERYTHING => entries(&[]),
            _ if among(FILTERS, program) || stdin.contains(FETCHED) => stdin.to_owned(),
            _ => unknown(),
        }
    }
}

/// Whether a statement drops or empties something. Quoted SQL strings inside it are data.
fn destroys_data(text: &str) -> bool {
    let text = text.to_lowercase();
    let text = text.strip_prefix("-e").or(text.strip_prefix("-c")).unwrap_or(&text);
    let lines: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("-- ")).collect();
    let code: String = lines.join("\n").split('\'').step_by(2).collect();
    let destroys = |statement: &str| {
        let statement = statement
            .split_once('=')
            .filter(|(flag, _)| flag.starts_with("--") && !flag.contains(' '))
            .map_or(statement, |(_, value)| value);
        let words: Vec<_> = statement
            .lines()
            .filter(|line| !line.trim_start().starts_with("--"))
            .flat_map(str::split_whitespace)
            .collect();
        match words.as_slice() {
            ["drop" | "truncate", _, ..] | ["flushall" | "flushdb", ..] => true,
            ["delete", "from", rest @ ..] | ["update", _, "set", rest @ ..] => {
                !rest.contains(&"where")
            }
            ["alter", "table", rest @ ..] => {
                rest.windows(2).any(|pair| pair[0] == "drop" && !among("not default", pair[1]))
            }
            _ => [".drop(", ".dropdatabase(", ".deletemany({})", ".remove({})"]
                .iter()
                .any(|call| statement.contains(call)),
        }
    };
    code.split(';').any(destroys)
}
