//! Words: quoting and expansion. A word comes out as each text that it may stand for.

use super::heredoc::KEEPER;
use super::script::{children, text};
use super::{Reader, unknown};
use tree_sitter::Node;

/// Past this many, the rest of a word's values count as unknown.
const VALUES: usize = 64;

impl Reader<'_> {
    /// A command's arguments. An unquoted expansion is split at spaces.
    pub(super) fn words(&mut self, nodes: &[Node<'_>], source: &str) -> Vec<String> {
        let mut words = Vec::new();
        for &node in nodes {
            let node =
                node.named_child(0).filter(|_| node.kind() == "command_name").unwrap_or(node);
            let values = self.word(node, source);
            if is_expansion(node) {
                words.extend(
                    values.iter().flat_map(|value| value.split_whitespace()).map(str::to_owned),
                );
            } else {
                words.extend(values);
            }
        }
        words
    }

    pub(super) fn word(&mut self, node: Node<'_>, source: &str) -> Vec<String> {
        let raw = text(node, source);
        let mut values = self.part(node, source);
        if node.kind() == "concatenation"
            && children(node)
                .iter()
                .any(|part| part.kind() == "word" && text(*part, source).contains('{'))
        {
            values = values.iter().flat_map(|value| braces(value)).take(VALUES).collect();
        }
        if raw.starts_with(['~', '{']) {
            values = values.iter().map(|value| self.places.expand_tilde(value)).collect();
        }
        values
    }

    fn part(&mut self, node: Node<'_>, source: &str) -> Vec<String> {
        let raw = text(node, source);
        let inner = |open: usize| raw.get(open..raw.len().saturating_sub(1)).unwrap_or_default();
        if !self.spend(raw.len().min(64) + 32) {
            return vec![unknown()];
        }
        match node.kind() {
            "raw_string" => vec![inner(1).to_owned()],
            "ansi_c_string" => vec![ansi_c(inner(2))],
            "string" => self.interpolate(
                node,
                source,
                (node.start_byte() + 1, node.end_byte().saturating_sub(1)),
                false,
            ),
            "concatenation" | "translated_string" => {
                children(node).into_iter().fold(vec![String::new()], |so_far, part| {
                    let next = self.nested(|reader| reader.part(part, source));
                    self.join(so_far, &next)
                })
            }
            "array" => self.nested(|reader| {
                reader.words(
                    &children(node).into_iter().filter(Node::is_named).collect::<Vec<_>>(),
                    source,
                )
            }),
            "simple_expansion" | "expansion" => self.variable(node, source),
            "command_substitution" | "process_substitution" => {
                let printed = self.subshell(|reader| reader.block(node, source, &unknown()));
                vec![printed.trim_end_matches('\n').to_owned()]
            }
            "arithmetic_expansion" | "brace_expression" => {
                self.block(node, source, "");
                vec!["0".to_owned()]
            }
            _ => vec![unescape(raw, |_| true)],
        }
    }

    fn join(&mut self, mut heads: Vec<String>, tails: &[String]) -> Vec<String> {
        if let [tail] = tails {
            let affordable = self.spend(tail.len() * heads.len());
            heads.iter_mut().for_each(|head| head.push_str(if affordable { tail } else { "" }));
            return heads;
        }
        let pairs = heads.iter().flat_map(|head| tails.iter().map(move |tail| (head, tail)));
        let mut joined: Vec<_> = pairs
            .take(VALUES)
            .map_while(|(head, tail)| {
                self.spend(head.len() + tail.len() + 32).then(|| format!("{head}{tail}"))
            })
            .collect();
        if joined.len() < heads.len() * tails.len() {
            joined.push(unknown());
        }
        joined
    }

    /// Double-quoted text, or the body of a heredoc.
    fn interpolate(
        &mut self,
        node: Node<'_>,
        source: &str,
        (mut at, end): (usize, usize),
        heredoc: bool,
    ) -> Vec<String> {
        let mut values = vec![String::new()];
        let expansions = children(node)
            .into_iter()
            .filter(|child| is_expansion(*child) || child.kind() == "arithmetic_expansion");
        for expansion in expansions.map(Some).chain([None]) {
            // The grammar counts the spaces before an expansion as part of it.
            let start = expansion
                .map_or(end, |node| node.end_byte() - text(node, source).trim_start().len());
            let plain = source.get(at..start).unwrap_or_default();
            if heredoc {
                // The grammar does not see backticks here, but the shell does.
                for script in plain.replace("\\`", "").split('`').skip(1).step_by(2) {
                    self.subshell(|reader| reader.source(script, "", true));
                }
            }
            values = self
                .join(values, &[unescape(plain, |c| "$`\\".contains(c) || (c == '"' && !heredoc))]);
            if let Some(expansion) = expansion {
                let next = self.nested(|reader| reader.part(expansion, source));
                values = self.join(values, &next);
                at = expansion.end_byte();
            }
        }
        values
    }

    pub(super) fn heredoc(&mut self, redirect: Node<'_>, source: &str) -> String {
        let parts = children(redirect);
        let find = |kind| parts.iter().copied().find(|part| part.kind() == kind);
        let Some(body) = find("heredoc_body") else { return String::new() };
        if find("heredoc_start")
            .is_some_and(|start| text(start, source).contains(['\'', '"', '\\']))
        {
            return text(body, source).replace(KEEPER, "");
        }
        self.interpolate(body, source, (body.start_byte(), body.end_byte()), true)
            .join("\n")
            .replace(KEEPER, "")
    }

    fn variable(&mut self, node: Node<'_>, source: &str) -> Vec<String> {
        let raw =
            text(node, source).trim_start().trim_start_matches(['$', '{']).trim_end_matches('}');
        let (name, operation) = raw.split_at(
            raw.find(|c: char| !c.is_alphanumeric() && !"_@".contains(c)).unwrap_or(raw.len()),
        );
        let operands: Vec<_> = children(node).into_iter().filter(Node::is_named).skip(1).collect();
        let operands = self.nested(|reader| reader.words(&operands, source));
        let known = self.scope.variables.get(name).cloned().or_else(|| {
            Some(vec![match name {
                "HOME" => self.places.home.clone(),
                "PWD" => self.scope.cwd.clone(),
                "OLDPWD" => self.scope.previous.clone()?,
                "TMPDIR" | "TMP" | "TEMP" => self.places.temp.clone(),
                "USER" | "LOGNAME" => self.places.home.rsplit('/').next()?.to_owned(),
                "YOURCALL_HOME" | "GL_FEEDBACK_HOME" => self.places.own_home().to_owned(),
                "CLAUDE_PROJECT_DIR" | "GEMINI_PROJECT_DIR" => self.places.project.clone(),
                "IFS" => " ".to_owned(),
                "SHELL" => "sh".to_owned(),
                "RANDOM" | "UID" | "" => "0".to_owned(),
                _ => return None,
            }])
        });
        let keeps_value = operation.is_empty()
            || ["[", "%", "?", ":?", ":-", ":="].iter().any(|sign| operation.starts_with(sign));
        let values = match known {
            Some(values) if operation == "%/*" => {
                values.iter().map(|value| format!("{value}/..")).collect()
            }
            Some(values)
                if values == [""] && operation.starts_with(":-") && !operands.is_empty() =>
            {
                operands
            }
            Some(values) if keeps_value => values,
            None if operation.starts_with(":-") => {
                operands.into_iter().chain([unknown()]).collect()
            }
            _ => vec![unknown()],
        };
        if self.spend(values.iter().map(|value| value.len() + 32).sum()) {
            values
        } else {
            vec![unknown()]
        }
    }
}

fn is_expansion(node: Node<'_>) -> bool {
    ["simple_expansion", "expansion", "command_substitution"].contains(&node.kind())
}

fn unescape(raw: &str, escapable: impl Fn(char) -> bool) -> String {
    let mut plain = String::with_capacity(raw.len());
    let mut chars = raw.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|&next| c == '\\' && (next == '\n' || escapable(next))) {
            Some('\n') => {}
            escaped => plain.push(escaped.unwrap_or(c)),
        }
    }
    plain
}

/// The text of `$'…'`, and of what `printf` and `echo -e` print.
pub fn ansi_c(raw: &str) -> String {
    let mut parts = raw.split('\\');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let code = |digits: std::ops::Range<usize>, radix| {
            Some((u8::from_str_radix(part.get(digits)?, radix).ok()?.into(), 3))
        };
        let (c, length) = match part.as_bytes().first() {
            Some(b'n') => Some(('\n', 1)),
            Some(b't') => Some(('\t', 1)),
            Some(b'x') => code(1..3, 16),
            Some(b'\'') => Some(('\'', 1)),
            _ => code(0..3, 8),
        }
        .unwrap_or(('\\', 0));
        plain.push(c);
        plain.push_str(&part[length..]);
    }
    plain
}

/// Expands `a{b,c}`.
fn braces(word: &str) -> Vec<String> {
    let (mut done, mut open) = (Vec::new(), vec![word.to_owned()]);
    while let Some(word) = open.pop().filter(|_| done.len() < VALUES) {
        let group = word.find('}').and_then(|end| Some((word[..end].rfind('{')?, end)));
        match group.filter(|&(start, end)| word.len() < 1024 && word[start..end].contains(',')) {
            Some((start, end)) => open.extend(
                word[start + 1..end]
                    .rsplit(',')
                    .map(|choice| format!("{}{choice}{}", &word[..start], &word[end + 1..])),
            ),
            None => done.push(word),
        }
    }
    done
}
