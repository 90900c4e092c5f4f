//! The options of a league.

use std::path::{Path, PathBuf};

use defilade_formats::error::{check_range, option};
use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};
use serde::Deserialize;

use super::{Design, Entrant, League, NamedMap, Policies, Programs};
use crate::ai::{Repertoire, tactics};
use crate::experiments::runner::conduct;
use crate::experiments::store::{Design as _, Record, Shard, checksum};
use crate::experiments::{Progress, TrialOutcome, TrialRequest, check_recording};
use crate::export::shell::{quoted, quoted_path};
use crate::planning::MapSource;
use crate::scenario::rules::MAX_TIME_LIMIT_S;
use crate::scenario::{ScenarioSource, arena};

const MAX_ENTRANTS: usize = 32;
const MAX_MAPS: usize = 200;

/// A round robin to run or resume. The fields are the flags of `defilade league`; see `docs/league.md`.
///
/// ```
/// let mut request = defilade::trial::LeagueRequest::default();
/// request.entrants = vec!["soldier".parse().unwrap(), "baseline".parse().unwrap()];
/// request.seeds = 1;
/// assert_eq!(request.run(&Default::default(), &())?.cases, [0]);
/// # Ok::<(), defilade::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LeagueRequest {
    /// Each plays every other.
    #[serde(deserialize_with = "Entrant::from_texts")]
    pub entrants: Vec<Entrant>,
    /// Map files, built-in names, or the towns `train` or `test`. With none, `harbour`, or for a task `test`.
    pub maps: Vec<PathBuf>,
    /// A task or scenario with two teams, to play in place of the league's own match.
    pub task: Option<PathBuf>,
    /// How many seeds on each map. A pair plays each seed twice, with the sides swapped.
    pub seeds: u64,
    /// The first seed; the others count up from it.
    pub seed: u64,
    /// A match that lasts this long is a draw. The default is 300, or a task's own.
    pub time_s: Option<f64>,
    /// Keys of every team, each as `KEY=VALUE`.
    pub set: Vec<String>,
    /// The first entrant also plays itself without each of these tactics. `all` stands for all that it has.
    pub ablate: Vec<String>,
    /// The folder that keeps the league. The same request resumes it.
    pub out: Option<PathBuf>,
    /// Plays again the matches that the folder holds, and sets aside any other study there.
    pub restart: bool,
    /// Replaces an output file even if it has been edited.
    pub force: bool,
    /// Plays only this share of the maps and seeds.
    pub shard: Option<Shard>,
    /// Plays only the match with this row number, and records it in this file.
    pub record: Option<(u64, PathBuf)>,
}

impl Default for LeagueRequest {
    fn default() -> Self {
        Self {
            entrants: Vec::new(),
            maps: Vec::new(),
            task: None,
            seeds: 25,
            seed: 1,
            time_s: None,
            set: Vec::new(),
            ablate: Vec::new(),
            out: None,
            restart: false,
            force: false,
            shard: None,
            record: None,
        }
    }
}

impl LeagueRequest {
    /// Enters outside programs, each given as `NAME=COMMAND`, and the default entrants if no brain is entered.
    /// A program drives the entrant of its name, or else a team of soldiers.
    pub fn with_programs(mut self, programs: &[String]) -> Result<Self> {
        let defaults: &[&str] = match (self.ablate.is_empty(), programs.len()) {
            _ if !self.entrants.is_empty() => &[],
            (true, 0) => &["soldier", "militia", "baseline"],
            (true, 2..) => &[],
            _ => &["soldier"],
        };
        self.entrants.extend(defaults.iter().filter_map(|name| name.parse().ok()));
        for given in programs {
            let malformed = || Error::new(option("program"), "give a name and a command, as in 'mine=python agent.py'");
            let (name, command) =
                given.split_once('=').filter(|(name, _)| !name.contains(char::is_whitespace)).ok_or_else(malformed)?;
            let program = Some(command.to_owned());
            match self.entrants.iter_mut().find(|entrant| entrant.name == name && entrant.program.is_none()) {
                Some(entrant) => entrant.program = program,
                None => {
                    let soldiers: Entrant = format!("{name}=soldier").parse().map_err(|_| malformed())?;
                    self.entrants.push(Entrant { program, ..soldiers });
                }
            }
        }
        Ok(self)
    }

    /// Enters a policy under each name. It drives the entrant of that name, or else a team that is briefed as soldiers are.
    pub fn with_policies<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        for name in names {
            if self.entrants.iter().all(|entrant| entrant.name != name) {
                let entrant = format!("{name}=soldier").parse().ok().filter(|it: &Entrant| it.name == name);
                self.entrants
                    .push(entrant.ok_or_else(|| Error::new(option("policies"), "a name is one word with no `=`"))?);
            }
            self.entrants
                .iter_mut()
                .filter(|entrant| entrant.name == name)
                .for_each(|entrant| entrant.is_policy = true);
        }
        Ok(self)
    }

    fn open_maps(&self) -> Result<Vec<MapSource>> {
        let default = [PathBuf::from(if self.task.is_some() { "test" } else { "harbour" })];
        let open =
            |map: &PathBuf| arena::towns(&map.to_string_lossy()).map_or_else(|| Ok(vec![MapSource::open(map)?]), Ok);
        Ok(if self.maps.is_empty() { &default[..] } else { &self.maps }
            .iter()
            .map(open)
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    /// Its source with the files that it names, and its teams.
    fn open_task(path: &Path) -> Result<(String, [String; 2])> {
        let mut source = ScenarioSource::open(path)?;
        let spec = source.spec()?;
        source.weapon_changes(&spec)?;
        let [first, second] = spec.teams.entries() else { return Err(spec.teams.error("must be two, for a league")) };
        let json = serde_json::to_string(&source).map_err(|error| Error::new(path.display(), error))?;
        Ok((json, [first, second].map(|team| team.origin.key.clone())))
    }

    fn check(&self) -> Result<()> {
        let refuse = |name, cause: &str| Err(Error::new(option(name), cause).with_remedy("leave it out"));
        check_range("seeds", self.seeds, 1..=100_000)?;
        self.time_s.map(|time_s| check_range("time_s", time_s, 0.1..=MAX_TIME_LIMIT_S)).transpose()?;
        let least = if self.ablate.is_empty() { 2 } else { 1 };
        let mut settings = self.set.iter().chain(self.entrants.iter().flat_map(|entrant| &entrant.settings));
        let is_twice =
            |(index, it): (usize, &Entrant)| self.entrants[..index].iter().any(|other| other.name == it.name);
        if !(least..=MAX_ENTRANTS).contains(&self.entrants.len()) {
            Err(Error::new("the entrants", format!("a league has from {least} to {MAX_ENTRANTS}")))
        } else if self.maps.len() > MAX_MAPS {
            Err(Error::new(option("maps"), format!("a league has from 1 to {MAX_MAPS} maps")))
        } else if let Some((_, twice)) = self.entrants.iter().enumerate().find(|&it| is_twice(it)) {
            Err(Error::new("the entrants", format!("two are called `{}`", twice.name))
                .with_remedy("name one, as in 'veterans=soldier skill=veteran'"))
        } else if (1..self.maps.len()).any(|index| self.maps[..index].contains(&self.maps[index])) {
            Err(Error::new(option("maps"), "a map is named twice, and its matches would be the same"))
        } else if settings.any(|setting| setting.split('=').next().is_some_and(|key| key.trim() == "brain")) {
            Err(Error::new("the key `brain`", "each entrant names its own brain").with_remedy("write NAME=BRAIN"))
        } else if self.entrants.iter().any(|it| it.is_policy) && self.entrants.iter().any(|it| it.program.is_some()) {
            Err(Error::new(option("programs"), "a league has either programs or policies"))
        } else if self.entrants.iter().any(|it| it.is_policy)
            && self.out.is_some()
            && !self.restart
            && self.out.as_ref().is_some_and(|it| it.join("league.json").exists())
        {
            Err(Error::new(option("out"), "it holds a league, and a policy may have changed since")
                .with_remedy(format!("give {} to play it again", option("restart"))))
        } else if self.record.is_some() && (self.out.is_some() || self.shard.is_some()) {
            refuse("record", "it plays one match, and so takes no folder and no shard")
        } else if self.restart && self.out.is_none() {
            refuse("restart", "there is no folder to restart")
        } else if self.force && self.out.is_none() && self.record.is_none() {
            refuse("force", "this command has no file to write")
        } else {
            Ok(())
        }
    }

    /// The first entrant without each tactic in turn.
    fn ablations(&self, league: &League<'_>) -> Result<Vec<(String, Entrant)>> {
        if self.ablate.is_empty() {
            return Ok(Vec::new());
        }
        let scenario = league.scenario(0, [0, 0], self.seed)?;
        let training = scenario.members[0]
            .training
            .as_ref()
            .filter(|_| self.entrants[0].program.is_none() && !self.entrants[0].is_policy);
        let own = training.iter().flat_map(|it| it.own_tactics.iter().map(|own| &*own.name));
        let had: Vec<&str> = training.iter().flat_map(|it| it.tactics.iter().copied()).chain(own).collect();
        if !had.iter().any(|name| tactics::optional_names().any(|built_in| built_in == *name)) {
            return Err(Error::new(option("ablate"), "the first entrant has no tactics to leave out"));
        } else if let Some(unknown) = self.ablate.iter().find(|name| *name != "all" && !had.contains(&name.as_str())) {
            return Err(Error::unknown(option("ablate"), "tactic", unknown, had.iter().copied()));
        }
        let left_out = had.iter().filter(|name| self.ablate.iter().any(|asked| asked == "all" || asked == *name));
        Ok(left_out.map(|&name| (name.to_owned(), self.entrants[0].without(name, &had))).collect())
    }

    fn command(&self) -> String {
        let flag = |name: &str, value: &str| format!(" --{name}={}", quoted(value));
        let entrants: String = self.entrants.iter().map(|it| format!(" {}", quoted(&it.text()))).collect();
        let maps: String = self.maps.iter().map(|map| format!(" --map {}", quoted_path(map))).collect();
        let programs = self
            .entrants
            .iter()
            .filter_map(|it| Some(flag("program", &format!("{}={}", it.name, it.program.as_ref()?))));
        let lists = self.set.iter().map(|it| flag("set", it)).chain(self.ablate.iter().map(|it| flag("ablate", it)));
        let task = self.task.iter().map(|task| format!(" --task {}", quoted_path(task)));
        let more: String = self
            .time_s
            .map(|it| format!(" --time-s {it}"))
            .into_iter()
            .chain(task)
            .chain(programs)
            .chain(lists)
            .collect();
        format!("defilade league{entrants}{maps} --seeds {} --seed {}{more}", self.seeds, self.seed)
    }

    /// Runs or resumes it. `programs` plays the matches that an outside program takes part in.
    pub(crate) fn run_with(
        &self,
        repertoire: &Repertoire,
        (programs, policies): (Programs, Policies),
        progress: &dyn Progress,
    ) -> Result<TrialOutcome> {
        self.check()?;
        let maps = self.open_maps()?;
        let design = Design {
            entrants: self.entrants.clone(),
            ablations: Vec::new(),
            maps: maps.iter().map(|map| NamedMap { name: map.name.clone(), checksum: checksum(&map.bytes) }).collect(),
            seeds: self.seeds,
            seed: self.seed,
            time_s: self.time_s,
            settings: self.set.clone(),
            task: self.task.as_deref().map(Self::open_task).transpose()?,
        };
        let stages = maps.iter().map(|map| progress.load(map)).collect::<Result<_>>()?;
        let mut league =
            League { design, maps, stages, repertoire: repertoire.clone(), programs: Some(programs), policies };
        league.design.ablations = self.ablations(&league)?;
        for (map, entrant) in (0..league.maps.len()).flat_map(|map| (0..self.entrants.len()).map(move |it| (map, it))) {
            league
                .scenario(map, [entrant; 2], self.seed)
                .map_err(|error| self.entrants[entrant].blame(league.design.teams()[0], &error))?;
        }
        if let Some((row, path)) = &self.record {
            check_range("row", *row, 0..=league.design.cases() * league.design.rows_a_case() - 1)?;
            let destination = Destination::new(path, "league").forced(self.force).with_inputs(&self.maps);
            check_recording(&destination, progress)?;
            let played = league.play(*row, Some(&destination))?;
            let text =
                format!("{} against {}: {}; saved {}", played.first, played.second, played.ending(), path.display());
            let results = serde_json::json!({ "match": played, "file": path.display().to_string() }).into();
            return Ok(TrialOutcome { results, cases: Vec::new(), text, saved: Ok(()) });
        }
        let record = Record::new(league.design.clone(), self.command(), &league.maps[0], None, &[]);
        let Self { out, restart, force, shard, .. } = self.clone();
        let keeping = TrialRequest {
            map: league.maps[0].name.clone().into(),
            out,
            restart,
            force,
            shard,
            ..TrialRequest::default()
        };
        conduct(&league, &record, &keeping, progress)
    }
}
