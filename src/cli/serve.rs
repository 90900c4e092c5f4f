//! `defilade serve`.

use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, value_parser};
use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};
use defilade_nav::clock::seconds;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::Answer;
use super::flags::{Changes, Force, Scale, between, check_recording};
use super::output::{self, Failure, Output, note};
use crate::experiments;
use crate::replay::Relay;
use crate::scenario::Scenario;
use crate::server::{self, Access, Addresses, Host, Listener, QuagentConfig, Report, ServerConfig};
use crate::world::Team;

const DEFAULT_CONFIG: &str = "quagent.config";
const SHORTEST_TOKEN: usize = 8;
const DEFAULT_QUAGENT_PORT: u16 = 33333;

#[derive(Args)]
pub struct Flags {
    /// A .toml file or a built-in scenario, such as `skirmish` or `forage`; or a map, for a skirmish on it
    #[arg(required_unless_present = "schema")]
    scenario: Option<PathBuf>,
    /// For agents that speak JSON lines; 0 picks a free one
    #[arg(long, default_value_t = 33334)]
    port: u16,
    /// For Quagent clients, always on loopback; 0 picks a free one [default: 33333; but with a token, --team or
    /// --lockstep it is closed unless a --quagent flag is given]
    #[arg(long, value_name = "PORT")]
    quagent_port: Option<u16>,
    /// Also take agents by shared memory, through this folder, such as /dev/shm/defilade
    #[arg(long, value_name = "PATH")]
    shm: Option<PathBuf>,
    /// The address that --port is on. Any but loopback needs a token
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// What agents must give to join [default: the variable DEFILADE_TOKEN]
    #[arg(long)]
    token: Option<String>,
    /// Open only this team to agents, with its own token; repeat for more [default token: the variable
    /// DEFILADE_TOKEN_NAME, or else that of --token]
    #[arg(long, value_name = "NAME[=TOKEN]")]
    team: Vec<String>,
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
    force: Force,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    scale: Scale,
}

impl Flags {
    fn access(&self, scenario: &Scenario) -> Result<Access> {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let shared = self.token.clone().or_else(|| variable("DEFILADE_TOKEN"));
        let mut teams: Vec<(Team, Option<String>)> = Vec::new();
        for given in &self.team {
            let (name, token) =
                given.split_once('=').map_or((&**given, None), |(name, token)| (name, Some(token.to_owned())));
            let is_civilian = defilade_formats::document::is_same_name(name, Team::CIVILIAN_NAME);
            let team = if is_civilian { Team::CIVILIAN } else { scenario.team(name, "--team")? };
            if teams.iter().any(|(open, _)| *open == team) {
                return Err(Error::new("--team", format!("`{name}` is named twice")));
            }
            let own = || variable(&format!("DEFILADE_TOKEN_{}", name.to_uppercase().replace(['-', ' '], "_")));
            teams.push((team, token.or_else(own).or_else(|| shared.clone())));
        }
        let unguarded = self.team.iter().zip(&teams).find(|(_, (_, token))| token.is_none());
        if let Some((name, _)) = unguarded.filter(|_| teams.iter().any(|(_, token)| token.is_some())) {
            return Err(Error::new("--team", format!("`{name}` has no token, and another team has one"))
                .with_remedy("give each team a token, or none"));
        } else if !teams.is_empty()
            && self.quagent_team.is_none()
            && (self.quagent_port.is_some() || self.quagent_config.is_some())
        {
            return Err(Error::new("--team", "Quagents give no token, and would join the first team")
                .with_remedy("name their team with --quagent-team"));
        }
        let access = if teams.is_empty() { Access::All(shared) } else { Access::Teams(teams) };
        for token in access.tokens() {
            match token {
                None if !self.host.is_loopback() => {
                    return Err(Error::new("--host", "other machines could join, and there is no token")
                        .with_remedy("set DEFILADE_TOKEN, or give --token, or a token with each --team"));
                }
                Some(token) if token.len() < SHORTEST_TOKEN => {
                    let flag =
                        if self.token.as_ref() == Some(token) || self.team.is_empty() { "--token" } else { "--team" };
                    return Err(Error::new(flag, format!("a token has at least {SHORTEST_TOKEN} characters")));
                }
                _ => {}
            }
        }
        Ok(access)
    }

    /// A Quagent gives no token, and changes a match just by connecting, so a guarded or repeatable match has none unasked.
    fn quagent_port(&self, access: &Access) -> Option<u16> {
        let is_asked = self.quagent_config.is_some() || self.quagent_team.is_some();
        let is_casual = matches!(access, Access::All(None)) && !self.lockstep;
        self.quagent_port.or((is_asked || is_casual).then_some(DEFAULT_QUAGENT_PORT))
    }

    fn scenario(&self, what: &Path) -> Result<(Scenario, QuagentConfig)> {
        let scenario = self.changes.load(what, &self.scale, false, self.seed)?;
        let usual = Some(Path::new(DEFAULT_CONFIG)).filter(|path| path.is_file());
        let Some(path) = self.quagent_config.as_deref().or(usual) else { return Ok((scenario, Default::default())) };
        let config = QuagentConfig::read(path, &scenario.stage)?;
        let items = config.items();
        if items.is_empty() {
            return Ok((scenario, config));
        }
        note(format_args!("the items are those of {}", path.display()));
        let laid = scenario.with_value("items", items);
        Ok((laid.map_err(|error| Error::new(path.display(), format!("with its items, {}", error.told())))?, config))
    }

    fn server_config(&self, access: Access, scenario: &Scenario, quagents: QuagentConfig) -> Result<ServerConfig> {
        let quorum = self.agents.unwrap_or((!self.window).into());
        if quorum > self.max_clients {
            return Err(Error::new("--agents", "it is more than --max-clients").with_remedy("raise --max-clients"));
        }
        let team = self.quagent_team.as_deref().map(|name| scenario.team(name, "--quagent-team")).transpose()?;
        Ok(ServerConfig {
            is_lockstep: self.lockstep,
            every_ticks: self.every_ticks,
            timeout: Duration::from_secs_f64(self.timeout_s),
            speed: self.speed,
            quorum: quorum.into(),
            max_clients: self.max_clients.into(),
            access,
            quagent_team: team.unwrap_or(Team(0)),
            quagents,
        })
    }
}

fn tell(report: &Report, output: &mut Output) -> std::io::Result<()> {
    let Report { seed, ticks, outcome, state_hash, late, .. } = report;
    let late =
        late.iter().filter(|(_, count)| **count > 0).map(|(name, count)| format!("; {name} was late {count} times"));
    let left = report.left.iter().map(|it| {
        format!("; {} left at {:.1} s ({}), and its built-in brain took over", it.name, seconds(it.tick), it.reason)
    });
    let text = format!("seed {seed}: {outcome} after {:.1} s; state hash {state_hash}", seconds(*ticks));
    output.show(report, || text + &left.chain(late).collect::<String>())?;
    output.flush()
}

fn announce(addresses: &Addresses, output: &mut Output) -> std::io::Result<()> {
    let shm = addresses.shm.as_ref().map(|path| format!("; shared memory through {path}")).unwrap_or_default();
    let quagent = addresses.quagent.map(|address| format!("; Quagents on {address}")).unwrap_or_default();
    output.show(addresses, || format!("agents on {}{quagent}{shm}", addresses.agents))?;
    output.flush()
}

/// The match runs on a thread of its own, so that a slow frame holds up no agent.
fn serve_with_window(
    mut host: Host,
    scenario: Arc<Scenario>,
    flags: &Flags,
    record: Option<&Destination>,
) -> Result<Option<Report>> {
    let played = flags.member.as_deref().map(|name| scenario.body(name)).transpose()?;
    let (Relay { host: near, window }, stop) = (Relay::default(), host.stop.clone());
    host.window = Some((near, played));
    std::thread::scope(|scope| {
        let served = scope.spawn(|| {
            let report = host.play(flags.seed, record, true);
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
        let schema = server::schema();
        output.show(&schema, || format!("{schema:#}"))?;
        return Ok(Answer::Yes);
    };
    flags.force.check_use(flags.record.is_some())?;
    let (scenario, config) = flags.scenario(what)?;
    let access = flags.access(&scenario)?;
    let quagent_port = flags.quagent_port(&access);
    let runs = flags.runs.or(flags.record.is_some().then_some(1));
    let record = flags.record.as_ref().map(|path| {
        let inputs = scenario.source.inputs().into_iter().chain(flags.quagent_config.clone());
        Destination::irreplaceable(path).forced(flags.force.force).with_inputs(inputs)
    });
    flags.member.iter().try_for_each(|name| scenario.body(name).map(drop))?;
    flags.window.then(super::window::check).transpose()?;
    let (server_config, scenario) = (flags.server_config(access, &scenario, config)?, Arc::new(scenario));
    let listener = Listener::open(flags.host, flags.port, quagent_port, flags.shm.as_deref())?;
    let addresses = listener.addresses.clone();
    let mut host = Host::new(scenario.clone(), server_config, listener)?;
    host.log = |news| output::note(news);
    if flags.window {
        record.iter().try_for_each(check_recording)?;
        announce(&addresses, output)?;
        serve_with_window(host, scenario, &flags, record.as_ref())?
            .iter()
            .try_for_each(|report| tell(report, output))?;
        return Ok(Answer::Yes);
    }
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, host.stop.clone()).map_err(|error| Error::new("serve", error))?;
    }
    announce(&addresses, output)?;
    for seed in (0..runs.unwrap_or(u64::MAX)).map(|run| flags.seed.wrapping_add(run)) {
        let record = record.as_ref().map(|record| experiments::recording_of(record, seed, runs.unwrap_or(1)));
        record.iter().try_for_each(check_recording)?;
        let report = host.play(seed, record.as_ref(), flags.runs.is_none())?;
        // Whoever read only the first line and closed the pipe still wants the server.
        report.inspect(|report| _ = tell(report, output));
        if host.is_stopped() {
            break;
        }
    }
    host.close();
    Ok(Answer::Yes)
}
