//! Programs that run another command: `env`, `sudo`, `xargs`, `sh -c`, `find -exec`, `ssh`.

use super::files::Arguments;
use super::program::among;
use super::{Access, Machine, Reader, unknown};
use crate::policy::facts::FETCHED;
use crate::policy::pattern::has_short_flag;

/// A wrapper's words, its flags that take a value, and how many operands come before the command.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("sudo", "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --chdir --prompt", 0),
    ("doas", "-u -C", 0),
    ("pkexec", "--user", 0),
    ("run0", "-u --user", 0),
    ("env", "-u -C --unset --chdir", 0),
    ("command", "", 0),
    ("builtin", "", 0),
    ("exec", "-a", 0),
    ("coproc", "", 0),
    ("time", "-f -o --format --output", 0),
    ("nice", "-n --adjustment", 0),
    ("ionice", "-c -n --class --classdata", 0),
    ("nohup", "", 0),
    ("setsid", "", 0),
    ("stdbuf", "-i -o -e", 0),
    ("unbuffer", "", 0),
    ("caffeinate", "-t -w", 0),
    ("busybox", "", 0),
    ("toybox", "", 0),
    ("fakeroot", "", 0),
    ("strace", "-o -e -s -p", 0),
    ("timeout", "-s -k --signal --kill-after", 1),
    ("gtimeout", "-s -k", 1),
    ("flock", "-w -E --timeout", 1),
    ("taskset", "", 1),
    ("chrt", "", 1),
    ("chroot", "", 1),
    ("npx", "-p --package", 0),
    ("bunx", "", 0),
    ("uvx", "--from --with -p --python", 0),
    ("uv run", "--with -p --python --project --directory --extra --group --env-file", 0),
    ("uv tool run", "--from --with -p --python", 0),
    ("cross-env", "", 0),
    ("git submodule foreach", "", 0),
    ("pipx run", "--spec", 0),
    ("poetry run", "", 0),
    ("pipenv run", "", 0),
    ("conda run", "-n -p --name", 0),
    ("bundle exec", "", 0),
    ("npm exec", "", 0),
    ("pnpm exec", "", 0),
    ("pnpm dlx", "", 0),
    ("yarn dlx", "", 0),
    ("direnv exec", "", 1),
    ("python -m", "", 0),
    ("wsl", "-d -u --distribution --user", 0),
];
const CONTAINERS: &[(&str, &str, usize)] = &[
    ("docker exec", "-u -w -e --user --workdir --env", 1),
    ("podman exec", "-u -w -e --user --workdir --env", 1),
    ("docker compose exec", COMPOSE_FLAGS, 1),
    ("docker compose run", COMPOSE_FLAGS, 1),
    ("docker-compose exec", COMPOSE_FLAGS, 1),
    ("docker-compose run", COMPOSE_FLAGS, 1),
    ("kubectl exec", "-n -c --namespace --container --context", 1),
    ("heroku run", "-a --app", 0),
];
const COMPOSE_FLAGS: &str = "-f -p -u -v -w -e --file --profile --env-file --user --workdir --env";
/// They run what follows `--`.
const LAUNCHERS: &str = "aws-vault doppler dotenv dotenvx infisical mise op";
const SHELLS: [&str; 10] =
    ["sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh", "mksh"];
const INTERPRETERS: [&str; 8] = ["python", "node", "ruby", "perl", "php", "deno", "bun", "lua"];

/// What follows the leading flags and that many operands.
fn after_options<'w>(mut words: &'w [String], valued: &str, mut operands: usize) -> &'w [String] {
    while let Some((word, rest)) = words.split_first() {
        let last_letter = || format!("-{}", word.chars().last().unwrap_or_default());
        let is_valued = |flag: &str| valued.split(' ').any(|known| known == flag);
        words = match word.as_str() {
            _ if is_valued(word)
                || (word.len() == 3
                    && word.starts_with('-')
                    && !is_valued(word.get(..2).unwrap_or("?"))
                    && is_valued(&last_letter())) =>
            {
                rest.get(1..).unwrap_or_default()
            }
            _ if word.starts_with('-') => rest,
            _ if operands > 0 => {
                operands -= 1;
                rest
            }
            _ => break,
        };
    }
    words
}

/// `python3.12` is `python`.
fn unversioned(program: &str) -> &str {
    let bare = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if INTERPRETERS.contains(&bare) { bare } else { program }
}

fn unwrap<'w>(
    table: &[(&str, &str, usize)],
    program: &str,
    arguments: &'w [String],
) -> Option<&'w [String]> {
    table.iter().find_map(|(name, valued, operands)| {
        let mut name = name.split(' ');
        let mut rest = (name.next() == Some(unversioned(program))).then_some(arguments)?;
        for word in name {
            if !word.starts_with('-') {
                rest = after_options(rest, valued, 0);
            }
            rest = rest.split_first().filter(|(first, _)| *first == word)?.1;
        }
        Some(after_options(rest, valued, *operands))
    })
}

impl Reader<'_> {
    /// If the program runs something else, reads that and returns what it prints.
    pub(super) fn unwrap(
        &mut self,
        program: &str,
        words: &[String],
        stdin: &str,
    ) -> Option<String> {
        let arguments = Arguments(words);
        let script = |reader: &mut Self, text: &str| {
            reader.subshell(|reader| reader.source(text, stdin, false))
        };
        Some(match program {
            "command" if arguments.has("-v -V") => unknown(),
            "env" if let Some(line) = arguments.value("-S --split-string") => script(self, line),
            "su" | "runuser" | "flock" | "script" | "npx" | "nix-shell"
                if let Some(line) = arguments
                    .value("-c --command --run")
                    .filter(|_| !words.iter().any(|word| SHELLS.contains(&word.as_str()))) =>
            {
                script(self, line)
            }
            "eval" => self.source(&words.join(" "), stdin, false),
            "trap" => script(self, after_options(words, "", 0).first()?),
            "watch" => script(self, &after_options(words, "-n --interval", 0).join(" ")),
            "source" | "." => self.run_file(words.first()?, stdin),
            "xargs" | "parallel" => self.xargs(words, stdin),
            "find" | "gfind" => self.find(words),
            "powershell" | "pwsh" | "cmd" => {
                let line = words
                    .iter()
                    .skip_while(|word| {
                        !["-c", "-command", "/c", "/k"].contains(&word.to_lowercase().as_str())
                    })
                    .skip(1);
                self.facts.acts = true;
                self.subshell(|reader| {
                    reader.source(
                        &line.cloned().collect::<Vec<_>>().join(" ").replace('\\', "/"),
                        stdin,
                        true,
                    )
                })
            }
            "ssh" => self.subshell(|reader| {
                let line = after_options(
                    words,
                    "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W",
                    1,
                )
                .join(" ");
                (reader.scope.machine, reader.scope.cwd, reader.facts.acts) =
                    (Machine::Remote, reader.places.home.clone(), true);
                reader.source(if line.is_empty() { stdin } else { &line }, stdin, true)
            }),
            _ if SHELLS.contains(&program) => self.subshell(|reader| reader.shell(words, stdin)),
            _ if let Some(inner) = unwrap(CONTAINERS, program, words) => self.subshell(|reader| {
                reader.scope.machine = Machine::Container;
                reader.wrapped(inner, stdin)
            }),
            "command" | "builtin" | "time" => {
                self.wrapped(unwrap(WRAPPERS, program, words)?, stdin)
            }
            _ if let Some(inner) = unwrap(WRAPPERS, program, words) => self.subshell(|reader| {
                let own = Arguments(&words[..words.len() - inner.len()]);
                if let Some(folder) = own.value("-C -D --chdir --directory") {
                    reader.scope.cwd = reader.absolute(folder);
                }
                // `sudo -s` and `sudo -i` start a shell.
                if inner.is_empty() && program == "sudo" {
                    reader.source(stdin, "", true)
                } else {
                    reader.wrapped(inner, stdin)
                }
            }),
            _ if among(LAUNCHERS, program) => {
                let inner = &words[words.iter().position(|word| word == "--")? + 1..];
                self.subshell(|reader| reader.wrapped(inner, stdin))
            }
            // `pnpm prisma …` runs that package's program, unless the word is one of pnpm's own.
            "pnpm" | "yarn" | "bun" if !words.is_empty() => {
                self.facts.commands.push(words.to_vec());
                self.interpreter(program, words, stdin);
                return None;
            }
            _ if self.wrappers.iter().any(|name| name.eq_ignore_ascii_case(program)) => {
                // Its own arguments are not known, so the command may start at any of the first few.
                for at in (0..words.len().min(8)).filter(|&at| !words[at].starts_with('-')) {
                    self.subshell(|reader| reader.wrapped(&words[at..], stdin));
                }
                return None;
            }
            _ => {
                self.interpreter(program, words, stdin);
                return None;
            }
        })
    }

    fn wrapped(&mut self, mut words: &[String], stdin: &str) -> String {
        while let Some((name, value)) = words
            .first()
            .and_then(|word| word.split_once('='))
            .filter(|(name, _)| !name.contains('/'))
        {
            self.set(name, vec![value.to_owned()]);
            words = &words[1..];
        }
        self.nested(|reader| reader.run(words, stdin))
    }

    fn shell(&mut self, words: &[String], stdin: &str) -> String {
        let operands = after_options(words, "-o -O +o --rcfile --init-file", 0);
        let flag = |letter| {
            words[..words.len() - operands.len()].iter().any(|word| has_short_flag(word, letter))
        };
        match operands.split_first() {
            _ if flag('n') => String::new(),
            Some((script, parameters)) if flag('c') => {
                for (position, value) in parameters.iter().enumerate().take(10) {
                    self.set(&position.to_string(), vec![value.clone()]);
                }
                if parameters.len() > 1 {
                    self.set("@", parameters[1..].to_vec());
                }
                self.source(script, stdin, false)
            }
            Some((file, _)) if !flag('s') && file != "/dev/stdin" => self.run_file(file, stdin),
            _ => self.source(stdin, "", false),
        }
    }

    /// Only a file that this same command wrote, or a `<(…)`, can be looked into.
    pub(super) fn run_file(&mut self, file: &str, stdin: &str) -> String {
        self.facts.acts = true;
        self.touch(Access::List, file);
        match self.content(file) {
            Some(script)
                if script.starts_with("#!")
                    && !script.lines().next().is_some_and(|line| line.contains("sh")) =>
            {
                unknown()
            }
            Some(script) => self.source(&script, stdin, true),
            None if file == "/dev/stdin" => self.source(stdin, "", true),
            None if file.contains([FETCHED, ' ']) => self.source(file, stdin, true),
            None => unknown(),
        }
    }

    fn interpreter(&mut self, program: &str, words: &[String], stdin: &str) {
        if !INTERPRETERS.contains(&unversioned(program)) {
            return;
        }
        let fetched = match words
            .iter()
            .find(|word| *word == "-" || !word.starts_with('-') || word.starts_with("-m"))
            .map(String::as_str)
        {
            None | Some("-") => stdin.contains(FETCHED),
            Some(code) => {
                code.contains(FETCHED)
                    || self.content(code).is_some_and(|text| text.contains(FETCHED))
            }
        };
        if fetched {
            self.sign("downloaded-code");
        }
    }

    fn xargs(&mut self, words: &[String], stdin: &str) -> String {
        let (words, given) =
            words.split_at(words.iter().position(|word| word == ":::").unwrap_or(words.len()));
        let command = after_options(
            words,
            "-I -J -n -P -L -d -E -s -a -j --max-args --max-procs --delimiter",
            0,
        );
        let own = Arguments(&words[..words.len() - command.len()]);
        let mut items: Vec<_> = given
            .get(1..)
            .map_or_else(|| stdin.split_whitespace().map(str::to_owned).collect(), <[_]>::to_vec);
        if items.is_empty() || own.has("-a") {
            items = vec![unknown()];
        }
        let mark = own
            .value("-I -J --replace")
            .or(command.iter().any(|word| word.contains("{}")).then_some("{}"));
        self.each(command, mark, &items)
    }

    /// Runs a command on items, in place of a mark or else at its end.
    pub(super) fn each(
        &mut self,
        command: &[String],
        mark: Option<&str>,
        items: &[String],
    ) -> String {
        let run = |reader: &mut Self, words: Vec<String>| {
            reader.subshell(|reader| reader.nested(|reader| reader.run(&words, "")))
        };
        match mark.filter(|mark| !mark.is_empty()) {
            _ if command.is_empty() => items.join(" "),
            Some(mark) => {
                let size = command.iter().map(|word| word.len() + 32).sum::<usize>();
                let marks = command.iter().map(|word| word.matches(mark).count()).sum::<usize>();
                let filled =
                    |item: &String| command.iter().map(|word| word.replace(mark, item)).collect();
                items
                    .iter()
                    .map_while(|item| {
                        self.spend(size + marks * item.len()).then(|| run(self, filled(item)))
                    })
                    .collect()
            }
            None => run(self, [command, items].concat()),
        }
    }
}
