//! Editors, hooks and senders at work while the hub's holder is killed again and again.
//! `SOAK_KILLS` and `SOAK_SEED` set its length and its choices.

use crate::machine::{Editor, Machine, until};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

const ROOMS: [&str; 4] = ["asks-0", "asks-1", "hooks-0", "hooks-1"];

#[derive(Default)]
struct Soak {
    calm: AtomicBool,
    done: AtomicBool,
    steps: AtomicUsize,
    accepted: Mutex<HashMap<&'static str, usize>>,
    received: Mutex<HashMap<&'static str, Vec<usize>>>,
    /// By command: whether the person chose to approve, and whether the hook let it run.
    chosen: Mutex<HashMap<String, bool>>,
    allowed: Mutex<HashMap<String, bool>>,
    /// Each outcome that the hub has reported for a request.
    outcomes: Mutex<HashMap<String, HashSet<String>>>,
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

impl Soak {
    fn receive(&self, room: &'static str, text: &str) {
        let numbers = text
            .split("message-")
            .skip(1)
            .map(|rest| rest.split('.').next().unwrap().parse::<usize>().unwrap());
        self.received.lock().unwrap().entry(room).or_default().extend(numbers);
        self.steps.fetch_add(1, SeqCst);
    }

    fn send(&self, machine: &Machine, room: &'static str) {
        for n in (0..).take_while(|_| !self.calm.load(SeqCst)) {
            let message = json!({ "id": format!("m{n}"), "text": format!("message-{n}.") });
            until("a message is accepted", || {
                machine
                    .try_api(&format!("POST /rooms/{room}/messages"), &message)
                    .filter(|(status, _)| *status == 200)
            });
            self.accepted.lock().unwrap().insert(room, n + 1);
        }
    }

    /// An editor that is killed is started again.
    fn ask(&self, machine: &Machine, room: &'static str) {
        while !self.done.load(SeqCst) {
            let Some(mut editor) = Editor::start(machine.command(&[])) else { continue };
            for id in (1..).take_while(|_| !self.done.load(SeqCst)) {
                let Some(text) = editor.ask(id, room).and_then(|()| editor.result()) else { break };
                self.receive(room, &text);
            }
        }
    }

    fn work(&self, machine: &Machine, room: &'static str) {
        for n in (0..).take_while(|_| !self.done.load(SeqCst)) {
            let command = format!("touch held-{room}-{n}");
            if n % 3 == 0 && !self.calm.load(SeqCst) {
                let reply = machine.hook("claude", &machine.event(room, "PreToolUse", &command));
                let decision = &reply["hookSpecificOutput"]["permissionDecision"];
                assert!(decision.is_string(), "a held call got no opinion");
                self.allowed.lock().unwrap().insert(command.clone(), decision == "allow");
            }
            self.receive(
                room,
                &machine.hook("claude", &machine.event(room, "PostToolUse", &command)).to_string(),
            );
        }
    }

    fn decide(&self, machine: &Machine, mut random: fastrand::Rng) {
        while !self.done.load(SeqCst) {
            let pending = until("the hub answers", || {
                machine.try_api("GET /requests?state=pending", &Value::Null)
            })
            .1;
            for request in pending["requests"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|request| request["kind"] == "approval")
            {
                let (id, command) = (
                    request["id"].as_str().unwrap(),
                    request["input"]["command"].as_str().unwrap(),
                );
                let approve = *self
                    .chosen
                    .lock()
                    .unwrap()
                    .entry(command.to_owned())
                    .or_insert_with(|| random.bool());
                if let Some((200, answered)) = machine.try_api(
                    &format!("POST /requests/{id}/answer"),
                    &json!({ "action": if approve { "approve" } else { "deny" } }),
                ) {
                    self.outcomes
                        .lock()
                        .unwrap()
                        .entry(id.to_owned())
                        .or_default()
                        .insert(format!("{} {}", answered["state"], answered["answer"]["action"]));
                }
            }
        }
    }

    fn is_all_received(&self) -> bool {
        let (accepted, received) = (self.accepted.lock().unwrap(), self.received.lock().unwrap());
        accepted.iter().all(|(room, count)| {
            received.get(room).is_some_and(|numbers| numbers.contains(&(count - 1)))
        })
    }
}

/// Lets the workers end even if the test fails first.
struct Finish<'a>(&'a Soak);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        self.0.calm.store(true, SeqCst);
        self.0.done.store(true, SeqCst);
    }
}

#[test]
fn killing_the_holder_loses_nothing_and_approves_nothing() {
    let settings = "max_reasks = 0\ntimeouts.question = 2\nwatch.action = [0, 0]\n[[rule]]\nname = 'held'\nverdict = 'ask'\ncommand = 'touch held*'";
    let (machine, soak, kills) =
        (&Machine::with_hub(settings), &Soak::default(), setting("SOAK_KILLS", 15));
    let mut random = fastrand::Rng::with_seed(setting("SOAK_SEED", 1));
    ROOMS.iter().for_each(|room| {
        drop(machine.hook("claude", &machine.event(room, "UserPromptSubmit", "")))
    });
    std::thread::scope(|threads| {
        let _finish = Finish(soak);
        let senders = ROOMS.map(|room| threads.spawn(move || soak.send(machine, room)));
        for room in ROOMS {
            threads.spawn(move || {
                if room.starts_with("asks") {
                    soak.ask(machine, room)
                } else {
                    soak.work(machine, room)
                }
            });
        }
        let persons = random.fork();
        threads.spawn(move || soak.decide(machine, persons));
        for _ in 0..kills {
            let goal = soak.steps.load(SeqCst) + random.usize(2..12);
            until("work goes on", || machine.hub().filter(|_| soak.steps.load(SeqCst) >= goal));
            machine.kill_hub();
        }
        soak.calm.store(true, SeqCst);
        senders.into_iter().for_each(|sender| sender.join().unwrap());
        until("the last messages arrive", || soak.is_all_received().then_some(()));
    });

    let (accepted, received) = (soak.accepted.lock().unwrap(), soak.received.lock().unwrap());
    for room in ROOMS {
        // A crash may repeat a message, so only each one's first arrival counts.
        let mut seen = HashSet::new();
        let firsts: Vec<_> = received[room].iter().copied().filter(|n| seen.insert(*n)).collect();
        assert_eq!(firsts, Vec::from_iter(0..accepted[room]), "{room}");
    }
    let (chosen, allowed) = (soak.chosen.lock().unwrap(), soak.allowed.lock().unwrap());
    assert!(
        allowed.iter().all(|(command, allowed)| !allowed || chosen.get(command) == Some(&true))
    );
    machine.run(&["url"]);
    for (id, reported) in soak.outcomes.lock().unwrap().iter() {
        let stored = machine.get(&format!("/requests/{id}"));
        assert_eq!(
            *reported,
            HashSet::from([format!("{} {}", stored["state"], stored["answer"]["action"])])
        );
    }
    let (messages, arrivals) =
        (accepted.values().sum::<usize>(), received.values().map(Vec::len).sum::<usize>());
    println!(
        "{kills} kills: {messages} messages, {} repeated; {} held calls, {} approved",
        arrivals - messages,
        allowed.len(),
        allowed.values().filter(|allowed| **allowed).count()
    );
}
