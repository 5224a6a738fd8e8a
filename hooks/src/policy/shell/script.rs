//! Statements: the order in which commands run, and what flows between them.

use super::{Access, Reader, STEP_COST, unknown};
use tree_sitter::Node;

/// One command of a list or pipeline.
#[derive(Default)]
struct Step<'t> {
    node: Option<Node<'t>>,
    redirects: Vec<Node<'t>>,
    piped: bool,
    /// Whether what follows depends on its success.
    checked: bool,
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

pub fn field<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

pub fn text<'s>(node: Node<'_>, source: &'s str) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}

/// Puts a block's commands in order. The grammar nests `a && b && c` to the left, hangs a
/// redirection on the whole list, and hides whatever follows `<<EOF` inside the heredoc.
fn steps(block: Node<'_>) -> Vec<Step<'_>> {
    let mut steps: Vec<Step> = Vec::new();
    let mut piped = false;
    let mut stack: Vec<_> = children(block).into_iter().rev().collect();
    while let Some(node) = stack.pop() {
        match node.kind() {
            "|" | "|&" => piped = true,
            "&&" | "||" | "then" => {
                steps.last_mut().into_iter().for_each(|step| step.checked = true)
            }
            "redirected_statement" if node.child_by_field_name("body").is_none() => {
                steps.push(Step::default());
                stack.extend(children(node).into_iter().rev());
            }
            "list"
            | "pipeline"
            | "negated_command"
            | "redirected_statement"
            | "variable_assignments" => {
                stack.extend(children(node).into_iter().rev());
            }
            "file_redirect" | "herestring_redirect" | "heredoc_redirect" => {
                if steps.is_empty() {
                    steps.push(Step::default());
                }
                steps.last_mut().into_iter().for_each(|step| step.redirects.push(node));
                if node.kind() == "heredoc_redirect" {
                    stack.extend(field(node, "right").into_iter().filter(Node::is_named));
                    let rest = children(node).into_iter().filter(|child| {
                        child.kind() == "pipeline" || child.kind().ends_with("_redirect")
                    });
                    stack.extend(rest.rev());
                }
            }
            _ if node.is_named() && node.kind() != "comment" => {
                steps.push(Step {
                    node: Some(node),
                    piped: std::mem::take(&mut piped),
                    ..Step::default()
                });
            }
            _ => {}
        }
    }
    steps
}

impl Reader<'_> {
    /// Reads everything in a node, and returns what it prints.
    pub(super) fn block(&mut self, node: Node<'_>, source: &str, stdin: &str) -> String {
        self.nested(|reader| {
            let (mut printed, mut pipe) = (String::new(), String::new());
            let mut steps = steps(node).into_iter().peekable();
            while let Some(step) = steps.next().filter(|_| reader.spend(STEP_COST)) {
                let feeds = steps.peek().is_some_and(|next| next.piped);
                let input = if step.piped { &pipe } else { stdin };
                let stranded = step.checked.then(|| reader.scope.stranded.clone());
                let output = match feeds || step.piped {
                    true => reader.subshell(|reader| reader.step(&step, source, input)),
                    false => reader.step(&step, source, input),
                };
                if let Some(stranded) = stranded {
                    reader.scope.stranded = stranded;
                }
                reader.spend(output.len());
                if feeds { pipe = output } else { printed += &output }
            }
            printed
        })
    }

    fn step(&mut self, step: &Step<'_>, source: &str, stdin: &str) -> String {
        let (mut input, mut targets, mut stray) = (None, Vec::new(), Vec::new());
        let command = step.node.filter(|node| node.kind() == "command");
        let own = command.map(|node| field(node, "redirect")).unwrap_or_default();
        for &redirect in own.iter().chain(&step.redirects) {
            match redirect.kind() {
                "heredoc_redirect" => {
                    stray.extend(self.words(&field(redirect, "argument"), source));
                    input = Some(self.heredoc(redirect, source));
                }
                "herestring_redirect" => {
                    input = Some(self.words(&children(redirect)[1..], source).join(" "))
                }
                _ => {
                    // The grammar takes arguments after a redirection for more of its target.
                    let destinations = field(redirect, "destination");
                    let Some((first, rest)) = destinations.split_first() else { continue };
                    stray.extend(self.words(rest, source));
                    let operator = children(redirect)
                        .into_iter()
                        .find(|child| !child.is_named())
                        .map_or("", |child| child.kind());
                    for path in self.words(&[*first], source) {
                        if operator == "<" {
                            self.touch(Access::Read, &path);
                            input = Some(if first.kind() == "process_substitution" {
                                path
                            } else {
                                self.content(&path).as_deref().map_or_else(unknown, str::to_owned)
                            });
                        } else if first.kind() != "process_substitution"
                            && !(operator.ends_with('&')
                                && (first.kind() == "number" || path == "-"))
                        {
                            targets.push((path, !text(redirect, source).starts_with('2')));
                        }
                    }
                }
            }
        }
        let stdin = input.as_deref().unwrap_or(stdin);
        let mut output = match (command, step.node) {
            (Some(command), _) => self.command(command, stray, source, stdin),
            (_, Some(node)) => self.compound(node, source, stdin),
            _ => String::new(),
        };
        for (path, takes_output) in targets {
            self.write(&path, &if takes_output { std::mem::take(&mut output) } else { unknown() });
        }
        output
    }

    fn command(&mut self, node: Node<'_>, stray: Vec<String>, source: &str, stdin: &str) -> String {
        let mut parts = field(node, "name");
        parts.extend(field(node, "argument"));
        let mut words = self.words(&parts, source);
        words.extend(stray);
        let inner: Vec<_> = children(node)
            .into_iter()
            .filter(|child| ["variable_assignment", "subshell", "ERROR"].contains(&child.kind()))
            .collect();
        if inner.is_empty() {
            return self.run(&words, stdin);
        }
        // `NAME=value program` lasts for that program alone, though a `cd` or a `read` there still counts.
        let variables = self.scope.variables.clone();
        for child in inner {
            self.compound(child, source, stdin);
        }
        let output = self.run(&words, stdin);
        if words.first().is_none_or(|program| program != "read") {
            self.scope.variables = variables;
        }
        output
    }

    fn compound(&mut self, node: Node<'_>, source: &str, stdin: &str) -> String {
        let name = |field| node.child_by_field_name(field).map_or("", |name| text(name, source));
        match node.kind() {
            "variable_assignment" => {
                let values = node
                    .child_by_field_name("value")
                    .map_or(vec![String::new()], |value| self.word(value, source));
                let appends = children(node).iter().any(|child| child.kind() == "+=");
                self.set(name("name"), if appends { vec![unknown()] } else { values });
                String::new()
            }
            "for_statement" => {
                let values = self.words(&field(node, "value"), source);
                self.set(
                    name("variable"),
                    if values.is_empty() { vec![unknown()] } else { values },
                );
                field(node, "body")
                    .into_iter()
                    .map(|body| self.block(body, source, stdin))
                    .collect()
            }
            "function_definition" => {
                let before = self.facts.commands.len();
                self.subshell(|reader| reader.block(node, source, &unknown()));
                let recursions = self.facts.commands[before..]
                    .iter()
                    .filter(|command| command[0].eq_ignore_ascii_case(name("name")))
                    .count();
                if recursions >= 2 && recursions == self.facts.commands.len() - before {
                    self.sign("fork-bomb");
                }
                String::new()
            }
            "subshell" | "command_substitution" | "process_substitution" => {
                self.subshell(|reader| reader.block(node, source, stdin))
            }
            "unset_command" => {
                for name in children(node).into_iter().filter(Node::is_named) {
                    self.set(text(name, source), vec![unknown()]);
                }
                self.block(node, source, stdin)
            }
            _ if node.named_child_count() == 0 => String::new(),
            _ => self.block(node, source, stdin),
        }
    }
}
