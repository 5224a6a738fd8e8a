//! `find`: what it would list, delete and run.

use super::program::among;
use super::{Access, Reader};
use crate::policy::facts::ENTRY;

impl Reader<'_> {
    pub(super) fn find(&mut self, words: &[String]) -> String {
        let words = &words[words
            .iter()
            .take_while(|word| ["-H", "-L", "-P", "-E", "-x"].contains(&word.as_str()))
            .count()..];
        let (roots, mut tests) = words.split_at(
            words.iter().position(|word| word.starts_with(['-', '(', '!'])).unwrap_or(words.len()),
        );
        let (mut narrowed, mut repositories, mut commands, mut deletes) =
            (false, false, Vec::new(), false);
        while let Some((test, rest)) = tests.split_first() {
            tests = rest;
            match test.as_str() {
                "-delete" => deletes = true,
                // The tests before it named what is spared.
                "-prune" if rest.first().is_some_and(|next| next == "-o") => {
                    (narrowed, tests) = (false, &rest[1..])
                }
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let (command, rest) = rest.split_at(
                        rest.iter()
                            .position(|word| word == ";" || word == "+")
                            .unwrap_or(rest.len()),
                    );
                    commands.push(command);
                    tests = rest;
                }
                // All but a few is as good as all.
                "!" | "-not"
                    if rest.first().is_some_and(|next| {
                        among("-name -iname -path -ipath -regex -iregex -type", next)
                    }) =>
                {
                    tests = &rest[1..]
                }
                "-name"
                    if rest.first().is_some_and(|name| name == ".git")
                        && !words.iter().any(|word| word == "-prune" || word == "-o") =>
                {
                    (narrowed, repositories) = (true, true)
                }
                "-type" if rest.first().is_some_and(|kind| kind == "l") => narrowed = true,
                "-type" | "-mindepth" | "-maxdepth" | "-depth" | "-xdev" | "-mount" | "-print"
                | "-print0" => {}
                _ => {
                    narrowed |= !deletes
                        && test.starts_with('-')
                        && rest.first().is_none_or(|value| value != "*")
                }
            }
        }
        let here = [".".to_owned()];
        let roots = if roots.is_empty() { &here } else { roots };
        let name = if repositories {
            ".git".to_owned()
        } else {
            (if narrowed { ENTRY } else { '*' }).to_string()
        };
        let found: Vec<_> =
            roots.iter().map(|root| format!("{}/{name}", root.trim_end_matches('/'))).collect();
        roots.iter().for_each(|root| self.touch(Access::List, root));
        // Every file below a folder, one by one, is the folder.
        if deletes
            || commands.iter().any(|command| {
                command.first().is_some_and(|program| {
                    among("rm grm srm shred unlink", program.rsplit('/').next().unwrap_or(program))
                })
            }) && !narrowed
        {
            found.iter().for_each(|path| self.touch(Access::Erase, path));
        }
        for command in commands {
            self.each(command, Some("{}"), &found);
        }
        found.join("\n")
    }
}
