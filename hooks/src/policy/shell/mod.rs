//! Reads a shell command from its syntax tree, following lists, pipes,
//! substitutions, `cd` and assignments, and collects what it would run and touch.

mod files;
mod find;
mod heredoc;
mod program;
mod script;
mod word;
mod wrapper;

use super::Places;
use super::facts::{Access, FETCHED, Facts, Touch, UNKNOWN};
use std::{cell::Cell, collections::HashMap, ops::ControlFlow, rc::Rc};
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

pub const COMMAND_BYTES: usize = 256 << 10;
const DEPTH: u32 = 64;
/// Bounds the work that one command can cause. A byte of text costs 1.
const FUEL: usize = 6 << 20;
const STEP_COST: usize = 1500;
const PIECE: usize = 64;
const PARSER_COST: usize = 20_000;
/// Recovering from a syntax error is far slower than parsing.
const RECOVERY_COST: usize = 60_000;
/// Valid Bash that the grammar refuses, and a spelling that is judged the same.
const RESPELLINGS: [(&str, &str); 4] = [(" ==", " ="), ("10#", ""), ("<>", ">"), ("-<<", "- <<")];

/// What a subshell inherits and cannot change for its parent.
#[derive(Clone, Default)]
struct Scope {
    cwd: String,
    previous: Option<String>,
    /// Where the shell really is, after a `cd` that will fail and that nothing checks.
    stranded: Option<String>,
    /// Each value that a variable may have.
    variables: Rc<HashMap<String, Vec<String>>>,
    machine: Machine,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Machine {
    #[default]
    Local,
    /// Only deletions matter there.
    Remote,
    /// Its files do not matter.
    Container,
}

struct Reader<'a> {
    places: &'a Places,
    wrappers: &'a [String],
    facts: Facts,
    scope: Scope,
    /// The files that the command has written so far, in case it goes on to run one.
    written: HashMap<String, Rc<str>>,
    depth: u32,
    fuel: usize,
}

/// `foreign` text is PowerShell or cmd, read as well as a Bash grammar can.
pub fn read(
    command: &str,
    cwd: String,
    places: &Places,
    wrappers: &[String],
    foreign: bool,
) -> Facts {
    let scope = Scope { cwd, ..Scope::default() };
    let mut reader = Reader {
        places,
        wrappers,
        facts: Facts::default(),
        scope,
        written: HashMap::new(),
        depth: 0,
        fuel: FUEL,
    };
    if command.len() > COMMAND_BYTES {
        reader.sign("too-large");
    } else {
        reader.source(command, &unknown(), foreign);
    }
    reader.facts.touches.sort();
    reader.facts.touches.dedup();
    reader.facts
}

fn unknown() -> String {
    UNKNOWN.to_string()
}

impl Reader<'_> {
    /// Reads a script, and returns what it prints.
    fn source(&mut self, text: &str, stdin: &str, lenient: bool) -> String {
        if text.contains(FETCHED) {
            self.sign("downloaded-code");
        }
        if !self.spend(text.len() + STEP_COST) {
            return unknown();
        }
        // The grammar takes a carriage return for a space, and then misses a heredoc's end.
        let mut text = heredoc::mend(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
        let Some(mut tree) = self.parse(&text) else { return unknown() };
        if tree.root_node().has_error() {
            let respelt =
                RESPELLINGS.iter().fold(text.clone(), |text, (from, to)| text.replace(from, to));
            let again = (respelt != text).then(|| self.parse(&heredoc::mend(&respelt))).flatten();
            if let Some(sound) = again.filter(|tree| !tree.root_node().has_error()) {
                (tree, text) = (sound, heredoc::mend(&respelt));
            }
        }
        if tree.root_node().has_error() && !lenient {
            self.sign("unparsed");
        }
        self.block(tree.root_node(), &text, stdin)
    }

    /// Some text makes the parser read the same bytes over and over, so it is fed in small pieces that each cost fuel.
    fn parse(&mut self, text: &str) -> Option<Tree> {
        let mut parser = Parser::new();
        parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .expect("the grammar suits this tree-sitter");
        let (fuel, spent) = (self.fuel, Cell::new(0));
        let affords = |cost| {
            spent.set(spent.get() + cost);
            spent.get() < fuel
        };
        let mut progress = |state: &ParseState| {
            if affords(if state.has_error() { RECOVERY_COST } else { PARSER_COST }) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let mut input = |at: usize, _| {
            text.as_bytes()
                .get(at..text.len().min(at + PIECE))
                .filter(|_| affords(PIECE * 2))
                .unwrap_or_default()
        };
        let tree = parser.parse_with_options(
            &mut input,
            None,
            Some(ParseOptions::new().progress_callback(&mut progress)),
        );
        self.spend(spent.get()).then_some(tree)?
    }

    fn sign(&mut self, rule: &'static str) {
        self.facts.acts = true;
        if !self.facts.signs.contains(&rule) {
            self.facts.signs.push(rule);
        }
    }

    /// Whether there was enough left.
    fn spend(&mut self, cost: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(cost);
        if self.fuel == 0 {
            self.sign("too-large");
        }
        self.fuel > 0
    }

    fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= DEPTH {
            self.sign("too-large");
            return T::default();
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn subshell<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = read(self);
        self.scope = outer;
        result
    }

    fn set(&mut self, name: &str, values: Vec<String>) {
        if self.spend(self.scope.variables.len() * 16) {
            Rc::make_mut(&mut self.scope.variables).insert(name.to_owned(), values);
        }
    }

    fn absolute(&self, path: &str) -> String {
        self.places.absolute(&self.scope.cwd, path)
    }

    fn touch(&mut self, access: Access, path: &str) {
        let counts = match self.scope.machine {
            Machine::Local => true,
            Machine::Remote => matches!(access, Access::Delete | Access::Erase),
            Machine::Container => false,
        };
        self.facts.acts |= access > Access::Read && !path.starts_with("/dev/");
        if counts
            && !path.is_empty()
            && self.spend(STEP_COST + (self.scope.cwd.len() + path.len()).min(4096).pow(2) / 16)
        {
            let deletes = matches!(access, Access::Delete | Access::Erase);
            for folder in self.scope.stranded.iter().filter(|_| deletes).chain([&self.scope.cwd]) {
                self.facts.touches.push(Touch { access, path: self.places.absolute(folder, path) });
            }
        }
    }

    fn write(&mut self, path: &str, content: &str) {
        self.touch(Access::Write, path);
        if self.spend(content.len()) {
            self.written.insert(self.absolute(path.trim_start_matches("./")), content.into());
        }
    }

    fn content(&self, path: &str) -> Option<Rc<str>> {
        self.written.get(&self.absolute(path.trim_start_matches("./"))).cloned()
    }
}
