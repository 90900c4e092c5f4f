//! Plays a league's match with outside programs: it serves the match on a private port, and starts them.

use std::net::Ipv4Addr;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};
use rand::TryRng;

use super::{Access, Host, Listener, QuagentConfig, ServerConfig};
use crate::ai::Repertoire;
use crate::combat::perception::LOOK_EVERY_TICKS;
use crate::experiments::league::{Ending, LeagueRequest, Policies};
use crate::experiments::{Progress, TrialOutcome};
use crate::scenario::Scenario;
use crate::world::Team;

/// How long a program has to join, to answer its percepts, and to exit after the match.
const JOINING: Duration = Duration::from_secs(60);
const ANSWERING: Duration = Duration::from_secs(30);
const EXITING: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(5);

/// A program that is stopped when this is dropped.
struct Running<'a>(Child, &'a str);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn start<'a>(command: &'a str, address: &str, token: &str) -> Result<Running<'a>> {
    let words = shlex::split(command).unwrap_or_default();
    let (program, arguments) =
        words.split_first().ok_or_else(|| Error::new(format!("the program `{command}`"), "this is no command"))?;
    let mut process = Command::new(program);
    // In a group of its own, so that Ctrl-C stops the league and is not blamed on the program.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut process, 0);
    process.args(arguments).arg(address).env("DEFILADE_TOKEN", token).stdin(Stdio::null()).stdout(Stdio::null());
    Ok(Running(
        process.spawn().map_err(|error| Error::new(command, format!("it cannot be started: {error}")))?,
        command,
    ))
}

/// Waits for the match to end, and stops one that cannot begin. Gives the command that was at fault, and the cause.
fn watch<'a>(running: &mut [Running<'a>], [has_begun, is_over, stop]: [&AtomicBool; 3]) -> Option<(&'a str, String)> {
    let started = Instant::now();
    while !has_begun.load(Ordering::Relaxed) && !is_over.load(Ordering::Relaxed) {
        let exited = running
            .iter_mut()
            .find_map(|it| Some((it.1, format!("it ended before the match began ({})", it.0.try_wait().ok()??))));
        let is_late = started.elapsed() > JOINING;
        let late = || {
            Some((running.first()?.1, format!("it, or the other side, did not join within {} s", JOINING.as_secs())))
        };
        if let Some(fault) = exited.or_else(|| is_late.then(late)?).filter(|_| !has_begun.load(Ordering::Relaxed)) {
            stop.store(true, Ordering::Relaxed);
            return Some(fault);
        }
        std::thread::sleep(POLL);
    }
    None
}

fn play(scenario: Scenario, seed: u64, commands: [Option<&str>; 2], record: Option<&Destination>) -> Result<Ending> {
    let listener = Listener::open(Ipv4Addr::LOCALHOST.into(), 0, None, None)?;
    let (address, mut tokens, mut running) = (listener.addresses.agents.to_string(), Vec::new(), Vec::new());
    for (team, command) in (0..).map(Team).zip(commands).filter_map(|(team, command)| Some((team, command?))) {
        let secret = rand::rngs::SysRng.try_next_u64().map_err(|error| Error::new("a token", error))?;
        let token = format!("{secret:016x}");
        for _ in scenario.members.iter().filter(|member| member.body_spec.team == team) {
            running.push(start(command, &address, &token)?);
        }
        tokens.push((team, Some(token)));
    }
    let config = ServerConfig {
        is_lockstep: true,
        every_ticks: LOOK_EVERY_TICKS,
        timeout: ANSWERING,
        speed: 1.0,
        quorum: running.len(),
        max_clients: running.len(),
        access: Access::Teams(tokens),
        quagent_team: Team(0),
        quagents: QuagentConfig::default(),
    };
    let teams = scenario.rules.teams.iter().map(|side| side.name.clone()).collect::<Vec<_>>();
    let mut host = Host::new(Arc::new(scenario), config, listener)?;
    let (has_begun, is_over, stop) = (host.has_begun.clone(), AtomicBool::new(false), host.stop.clone());
    let (report, fault) = std::thread::scope(|scope| {
        let watcher = scope.spawn(|| watch(&mut running, [&has_begun, &is_over, &stop]));
        let report = host.play(seed, record, false);
        is_over.store(true, Ordering::Relaxed);
        (report, watcher.join().ok().flatten())
    });
    host.close();
    let closed = Instant::now();
    while closed.elapsed() < EXITING && running.iter_mut().any(|it| matches!(it.0.try_wait(), Ok(None))) {
        std::thread::sleep(POLL);
    }
    if let Some((command, cause)) = fault {
        return Err(Error::new(command, cause));
    }
    let report = report?.ok_or_else(|| Error::new("the league", "a match was stopped"))?;
    // The built-in brain would take over, and the result would be credited to the program.
    if let Some(left) = report.left.iter().find(|left| !left.was_finished) {
        let command = teams.iter().zip(commands).find(|(name, _)| **name == left.team).and_then(|(_, command)| command);
        return Err(Error::new(
            command.unwrap_or_default(),
            format!("it left the match with seed {seed} at tick {}: {}", left.tick, left.reason),
        ));
    }
    Ok((report.outcome, report.ticks))
}

impl LeagueRequest {
    /// Runs or resumes the league. `repertoire` holds the brains and tactics of your own that the entrants name.
    pub fn run(&self, repertoire: &Repertoire, progress: &dyn Progress) -> Result<TrialOutcome> {
        self.run_with(repertoire, (play, &[]), progress)
    }

    /// The same with the policies that [`Self::with_policies`] has entered.
    pub fn run_policies(&self, policies: Policies, progress: &dyn Progress) -> Result<TrialOutcome> {
        self.run_with(&Repertoire::default(), (play, policies), progress)
    }
}
