//! `defilade serve`.

use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, value_parser};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::Answer;
use super::flags::{Changes, Scale, between};
use super::output::{self, Failure, Output, note};
use crate::link::{self, Addresses, Doors, Host, QuagentConfig, Report, Terms};
use crate::scenario::{Relay, Scenario};
use crate::soldier::seconds;
use crate::{Error, Result, Team, study};

const USUAL_CONFIG: &str = "quagent.config";
const SHORTEST_TOKEN: usize = 8;

#[derive(Args)]
pub struct Flags {
    /// A .toml file or a built-in scenario, such as `skirmish` or `forage`; or a map, for a skirmish on it
    #[arg(required_unless_present = "schema")]
    scenario: Option<PathBuf>,
    /// For agents that speak JSON lines; 0 picks a free one
    #[arg(long, default_value_t = 33334)]
    port: u16,
    /// For Quagent clients, always on loopback; 0 picks a free one
    #[arg(long, value_name = "PORT", default_value_t = 33333)]
    quagent_port: u16,
    /// Also take agents by shared memory, through this folder, such as /dev/shm/defilade
    #[arg(long, value_name = "PATH")]
    shm: Option<PathBuf>,
    /// The address that --port is on. Any but loopback needs a token
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// What agents must give to join [default: the variable DEFILADE_TOKEN]
    #[arg(long)]
    token: Option<String>,
    /// Wait for every agent's answer, and not for the clock
    #[arg(long)]
    lockstep: bool,
    /// In lockstep, an agent that takes longer than this is sent away
    #[arg(long, value_name = "SECONDS", default_value_t = 5.0, value_parser = between(0.01, 86_400.0))]
    timeout_s: f64,
    /// The ticks, of a sixtieth of a second, from one decision to the next
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = value_parser!(u64).range(1..=3600))]
    every_ticks: u64,
    /// Run the clock this many times as fast
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = between(0.01, 1000.0))]
    speed: f64,
    /// Begin each match once so many clients have joined [default: 1, or 0 with --window]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=1000))]
    agents: Option<u16>,
    /// Refuse any more connections than this
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u16).range(1..=1000))]
    max_clients: u16,
    /// Stop after so many matches [default: 1 with --record or --window, else go on until Ctrl-C]
    #[arg(long, value_parser = value_parser!(u64).range(1..), conflicts_with = "window")]
    runs: Option<u64>,
    /// The seed of the first match; later ones count up
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Record the match; with several runs, each file gets its seed before the extension
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Show the match
    #[arg(long)]
    window: bool,
    /// Play this member in the window
    #[arg(long = "as", value_name = "NAME", requires = "window")]
    member: Option<String>,
    /// Items and Quagents [default: quagent.config, if there is one here]
    #[arg(long, value_name = "FILE")]
    quagent_config: Option<PathBuf>,
    /// The team that Quagents join [default: the first]
    #[arg(long, value_name = "NAME")]
    quagent_team: Option<String>,
    /// Print the JSON Schema of the agents' protocol, and serve nothing
    #[arg(long, conflicts_with = "scenario")]
    schema: bool,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    scale: Scale,
}

impl Flags {
    fn token(&self) -> Result<Option<String>> {
        let token = self.token.clone().or_else(|| std::env::var("DEFILADE_TOKEN").ok().filter(|it| !it.is_empty()));
        match &token {
            None if !self.host.is_loopback() => {
                Err(Error::new("--host", "other machines could join, and there is no token")
                    .with_remedy("set DEFILADE_TOKEN, or give --token"))
            }
            Some(token) if token.len() < SHORTEST_TOKEN => {
                Err(Error::new("--token", format!("a token has at least {SHORTEST_TOKEN} characters")))
            }
            _ => Ok(token),
        }
    }

    fn scenario(&self, what: &Path) -> Result<(Scenario, QuagentConfig)> {
        let scenario = self.changes.load(what, &self.scale, false)?;
        let usual = Some(Path::new(USUAL_CONFIG)).filter(|path| path.is_file());
        let Some(path) = self.quagent_config.as_deref().or(usual) else { return Ok((scenario, Default::default())) };
        let config = QuagentConfig::read(path, &scenario.stage)?;
        let Some(setting) = config.items_setting() else { return Ok((scenario, config)) };
        note(format_args!("the items are those of {}", path.display()));
        let laid = Scenario::load_with(scenario.source.with_setting(setting), |_| Ok(scenario.stage));
        Ok((laid.map_err(|error| Error::new(path.display(), format!("with its items, {}", error.told())))?, config))
    }

    fn terms(&self, token: Option<String>, scenario: &Scenario, quagents: QuagentConfig) -> Result<Terms> {
        let quorum = self.agents.unwrap_or((!self.window).into());
        if quorum > self.max_clients {
            return Err(Error::new("--agents", "it is more than --max-clients").with_remedy("raise --max-clients"));
        }
        let team = self.quagent_team.as_deref().map(|name| scenario.team(name, "--quagent-team")).transpose()?;
        Ok(Terms {
            is_lockstep: self.lockstep,
            every_ticks: self.every_ticks,
            timeout: Duration::from_secs_f64(self.timeout_s),
            speed: self.speed,
            quorum: quorum.into(),
            most_clients: self.max_clients.into(),
            token,
            quagent_team: team.unwrap_or(Team(0)),
            quagents,
        })
    }
}

fn tell(report: &Report, output: &mut Output) -> std::io::Result<()> {
    let Report { seed, ticks, outcome, state_hash, late, .. } = report;
    let late =
        late.iter().filter(|(_, count)| **count > 0).map(|(name, count)| format!("; {name} was late {count} times"));
    let text = format!("seed {seed}: {outcome} after {:.1} s; state hash {state_hash}", seconds(*ticks));
    output.show(report, || text + &late.collect::<String>())?;
    output.flush()
}

fn announce(addresses: &Addresses, output: &mut Output) -> std::io::Result<()> {
    let shm = addresses.shm.as_ref().map(|path| format!("; shared memory through {path}")).unwrap_or_default();
    output.show(addresses, || format!("agents on {}; Quagents on {}{shm}", addresses.agents, addresses.quagent))?;
    output.flush()
}

/// The match runs on a thread of its own, so that a slow frame holds up no agent.
fn serve_with_window(mut host: Host, scenario: Arc<Scenario>, flags: &Flags) -> Result<Option<Report>> {
    let played = flags.member.as_deref().map(|name| scenario.body(name)).transpose()?;
    let (Relay { host: near, window }, stop) = (Relay::default(), host.stop.clone());
    host.window = Some((near, played));
    std::thread::scope(|scope| {
        let served = scope.spawn(|| {
            let report = host.play(flags.seed, flags.record.as_deref(), true);
            host.close();
            report
        });
        let shown = super::window::follow(scenario, flags.seed, played, window);
        stop.store(true, std::sync::atomic::Ordering::Relaxed);
        shown.and(served.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

pub fn run(flags: Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let Some(what) = &flags.scenario else {
        let schema = link::schema();
        output.show(&schema, || format!("{schema:#}"))?;
        return Ok(Answer::Yes);
    };
    let token = flags.token()?;
    let (scenario, config) = flags.scenario(what)?;
    flags.member.iter().try_for_each(|name| scenario.body(name).map(drop))?;
    flags.window.then(super::window::check).transpose()?;
    let (terms, scenario) = (flags.terms(token, &scenario, config)?, Arc::new(scenario));
    let doors = Doors::open(flags.host, [flags.port, flags.quagent_port], flags.shm.as_deref())?;
    let addresses = doors.addresses.clone();
    let mut host = Host::new(scenario.clone(), terms, doors)?;
    host.log = |news| output::note(news);
    if flags.window {
        announce(&addresses, output)?;
        serve_with_window(host, scenario, &flags)?.iter().try_for_each(|report| tell(report, output))?;
        return Ok(Answer::Yes);
    }
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, host.stop.clone()).map_err(|error| Error::new("serve", error))?;
    }
    announce(&addresses, output)?;
    let runs = flags.runs.or(flags.record.is_some().then_some(1));
    for seed in (0..runs.unwrap_or(u64::MAX)).map(|run| flags.seed.wrapping_add(run)) {
        let record = flags.record.as_deref().map(|path| study::recording_path(path, seed, runs.unwrap_or(1)));
        let report = host.play(seed, record.as_deref(), flags.runs.is_none())?;
        // Whoever read only the first line and closed the pipe still wants the server.
        report.inspect(|report| _ = tell(report, output));
        if host.is_stopped() {
            break;
        }
    }
    host.close();
    Ok(Answer::Yes)
}
