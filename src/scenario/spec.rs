//! A scenario as typed data. Files are read into it, and programs that make scenarios fill it in.
//!
//! `docs/scenarios.md` gives the meaning, default and range of each key. Nothing here is checked against a map.

use defilade_formats::document::{Entries, Key, Located, Origin, Point, Points, is_same_name};
use defilade_nav::agent::stance::{Gait, Posture};
use serde::{Deserialize, Serialize};

use crate::ai::squad::Formation;
use crate::planning::{Planner, RiskSettings};

pub type List<T> = Key<Vec<Located<T>>>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ScenarioSpec {
    pub version: Key<u32>,
    pub name: Key<String>,
    pub description: Key<String>,
    pub map: Key<String>,
    /// In place of `map`: each match draws one of these.
    pub maps: List<String>,
    /// Each match draws these anew, and any point may name one.
    pub places: Key<Entries<PlaceSpec>>,
    pub units_per_metre: Key<f64>,
    pub up: Key<defilade_formats::mesh::Up>,
    pub map_props: Key<bool>,
    pub difficulty: Key<String>,
    /// Each is a table of any of these keys, which the source has already merged in.
    pub difficulties: Key<Entries<toml::Table>>,
    pub limits: Key<LimitsSpec>,
    pub teams: Key<Entries<GroupSpec>>,
    pub items: List<ItemSpec>,
    pub crowds: List<CrowdSpec>,
    pub obstacles: List<ObstacleSpec>,
    pub props: List<PropSpec>,
    pub weapons_file: Key<String>,
    /// Changes, which the armoury merges into its own tables.
    pub weapons: Key<toml::Table>,
    /// How learners see and act, which only an environment reads.
    pub task: Key<toml::Table>,
    pub written_at: WrittenAt,
}

/// How a place is drawn. Each name is that of an earlier place.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PlaceSpec {
    pub count: Key<u32>,
    pub indoors: Key<bool>,
    pub building_of: Key<String>,
    pub from: Key<String>,
    pub distance_m: List<f64>,
    pub walk_m: List<f64>,
    pub in_view_of: List<String>,
    pub hidden_from: List<String>,
    pub overlooks: List<String>,
}

/// In a generated table, the place that its errors name. The source takes it out before the table is read.
pub type WrittenAt = Key<String>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LimitsSpec {
    pub time_s: Key<f64>,
    pub winner_on_time: Key<String>,
    pub leader_wins_on_time: Key<bool>,
    pub kills: Key<u32>,
}

/// A team, or some of its members.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct GroupSpec {
    /// Only members have one.
    pub name: Key<String>,
    pub count: Key<u32>,
    pub brain: Key<String>,
    pub spawn: Key<Points>,
    pub facing_deg: Key<f64>,
    pub faces: Key<Point>,
    pub facing_spread_deg: Key<f64>,
    pub delay_s: Key<f64>,
    pub respawn_s: Key<f64>,
    pub respawns_away: Key<bool>,
    pub captive: Key<bool>,
    pub vital: Key<bool>,
    pub weapons: List<String>,
    pub ammo: Key<Entries<u32>>,
    pub endless_ammo: Key<bool>,
    pub health: Key<f64>,
    pub armour: Key<f64>,
    pub bandages: Key<u32>,
    pub medkits: Key<u32>,
    pub field_of_view_deg: Key<f64>,
    pub sight_range_m: Key<f64>,
    pub posture: Key<Posture>,
    pub gait: Key<Gait>,
    pub route: Key<Points>,

    // For the runner brain.
    pub planner: Key<Planner>,
    pub risk: Key<f64>,
    pub checkpoint_m: Key<f64>,
    pub grid_m: Key<f64>,
    pub refinements: Key<u32>,
    pub returns_fire: Key<bool>,
    pub path: Key<Points>,
    pub crouch_to: List<u32>,
    pub pauses_s: List<f64>,

    // For the soldier and militia brains.
    pub skill: Key<String>,
    pub tactics: List<String>,
    pub squad: Key<String>,
    pub formation: Key<Formation>,
    pub guard_m: Key<f64>,
    pub briefing: Key<BriefingLevel>,

    // Only a team has these.
    pub in_order: Key<bool>,
    pub objectives: List<ObjectiveSpec>,
    pub members: List<GroupSpec>,

    pub written_at: WrittenAt,
}

/// What a soldier is told of the enemy before a match.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename = "briefing", rename_all = "snake_case")]
pub enum BriefingLevel {
    Nothing,
    /// Roughly where each group starts, as the baseline is.
    Starts,
    /// Where each one stands and faces, and the route that it is to take.
    Everything,
}

impl GroupSpec {
    /// These members with each key that they take from their team.
    pub fn inheriting(&self, team: &Self) -> Self {
        Self {
            name: self.name.clone(),
            count: self.count.clone(),
            brain: self.brain.or(&team.brain),
            spawn: self.spawn.or(&team.spawn),
            facing_deg: self.facing_deg.or(&team.facing_deg),
            faces: self.faces.or(&team.faces),
            facing_spread_deg: self.facing_spread_deg.or(&team.facing_spread_deg),
            delay_s: self.delay_s.or(&team.delay_s),
            respawn_s: self.respawn_s.or(&team.respawn_s),
            respawns_away: self.respawns_away.or(&team.respawns_away),
            captive: self.captive.or(&team.captive),
            vital: self.vital.or(&team.vital),
            weapons: self.weapons.or(&team.weapons),
            ammo: self.ammo.or(&team.ammo),
            endless_ammo: self.endless_ammo.or(&team.endless_ammo),
            health: self.health.or(&team.health),
            armour: self.armour.or(&team.armour),
            bandages: self.bandages.or(&team.bandages),
            medkits: self.medkits.or(&team.medkits),
            field_of_view_deg: self.field_of_view_deg.or(&team.field_of_view_deg),
            sight_range_m: self.sight_range_m.or(&team.sight_range_m),
            posture: self.posture.or(&team.posture),
            gait: self.gait.or(&team.gait),
            route: self.route.or(&team.route),
            planner: self.planner.or(&team.planner),
            risk: self.risk.or(&team.risk),
            checkpoint_m: self.checkpoint_m.or(&team.checkpoint_m),
            grid_m: self.grid_m.or(&team.grid_m),
            refinements: self.refinements.or(&team.refinements),
            returns_fire: self.returns_fire.or(&team.returns_fire),
            path: self.path.or(&team.path),
            crouch_to: self.crouch_to.or(&team.crouch_to),
            pauses_s: self.pauses_s.or(&team.pauses_s),
            skill: self.skill.or(&team.skill),
            tactics: self.tactics.or(&team.tactics),
            squad: self.squad.or(&team.squad),
            formation: self.formation.or(&team.formation),
            guard_m: self.guard_m.or(&team.guard_m),
            briefing: self.briefing.or(&team.briefing),
            in_order: Key::default(),
            objectives: Key::default(),
            members: Key::default(),
            written_at: Key::default(),
        }
    }

    pub fn with_risk_settings(self, settings: RiskSettings) -> Self {
        Self {
            risk: settings.risk_vs_time.into(),
            checkpoint_m: settings.checkpoint_m.into(),
            grid_m: settings.grid_m.into(),
            refinements: settings.refinements.into(),
            ..self
        }
    }

    /// Removes the keys that only a runner uses, and gives the first that was there.
    pub fn take_runner_keys(&mut self) -> Option<Origin> {
        let Self { planner, risk, checkpoint_m, grid_m, refinements, returns_fire, .. } = self;
        let taken =
            [take(planner), take(risk), take(checkpoint_m), take(grid_m), take(refinements), take(returns_fire)];
        taken.into_iter().flatten().next().or(self.take_path_keys())
    }

    /// Removes the file's keys that its brain has no use for. A setting stays, to be refused.
    pub fn drop_keys_of_other_brains(&mut self) {
        let (mut kept, is) = (self.clone(), |name| self.brain.get().is_some_and(|brain| is_same_name(brain, name)));
        let dropped = [
            (!is("runner")).then(|| kept.take_runner_keys()),
            ["baseline", "patrol", "sentry", "runner", "idle"].into_iter().any(is).then(|| kept.take_soldier_keys()),
            ["baseline", "sentry", "idle"].into_iter().any(is).then(|| take(&mut kept.route)),
        ];
        if !dropped.iter().flatten().flatten().any(Origin::is_setting) {
            *self = kept;
        }
    }

    /// The same for a runner's fixed path.
    pub fn take_path_keys(&mut self) -> Option<Origin> {
        take(&mut self.path).or(take(&mut self.crouch_to)).or(take(&mut self.pauses_s))
    }

    /// The same for a soldier's keys.
    pub fn take_soldier_keys(&mut self) -> Option<Origin> {
        let Self { skill, tactics, squad, formation, guard_m, briefing, .. } = self;
        let taken = [take(skill), take(tactics), take(squad), take(formation), take(guard_m), take(briefing)];
        taken.into_iter().flatten().next()
    }
}

fn take<T>(key: &mut Key<T>) -> Option<Origin> {
    key.value.take().map(|_| key.origin.clone())
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename = "kind of objective", rename_all = "snake_case")]
pub enum ObjectiveKind {
    Eliminate,
    Reach,
    Hold,
    Escort,
    Collect,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ObjectiveSpec {
    pub kind: Key<ObjectiveKind>,
    pub title: Key<String>,
    pub hint: Key<String>,
    pub brings: List<String>,
    pub waves: List<String>,
    pub target: List<String>,
    pub at: Key<Point>,
    pub radius_m: Key<f64>,
    pub count: Key<u32>,
    pub time_s: Key<f64>,
    pub member: Key<String>,
    pub item: Key<String>,
    pub written_at: WrittenAt,
}

impl From<ObjectiveKind> for ObjectiveSpec {
    fn from(kind: ObjectiveKind) -> Self {
        Self { kind: kind.into(), ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename = "kind of item", rename_all = "snake_case")]
pub enum ItemKind {
    Weapon,
    Ammo,
    Health,
    Bandage,
    Armour,
    Objective,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ItemSpec {
    pub kind: Key<ItemKind>,
    pub name: Key<String>,
    pub amount: Key<u32>,
    pub at: Key<Points>,
    pub count: Key<u32>,
    pub seed: Key<u32>,
    pub respawn_s: Key<f64>,
    pub written_at: WrittenAt,
}

impl ItemSpec {
    pub fn objective(name: &str, at: impl Into<Point>) -> Self {
        let at = Points::from_iter([at]).into();
        Self { kind: ItemKind::Objective.into(), name: name.into(), at, ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename = "activity", rename_all = "snake_case")]
pub enum ActivityKind {
    Errands,
    Wander,
    Flock,
    Follow,
    Travel,
    Stand,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CrowdSpec {
    pub count: Key<u32>,
    pub near: Key<Point>,
    pub radius_m: Key<f64>,
    pub activity: Key<ActivityKind>,
    pub to: Key<Point>,
    pub leader: Key<String>,
    pub pace_mps: Key<f64>,
    pub planner: Key<Planner>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename = "kind of obstacle", rename_all = "snake_case")]
pub enum ObstacleKind {
    Barricade,
    Vehicle,
    LockedDoor,
    Sandbags,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ObstacleSpec {
    pub kind: Key<ObstacleKind>,
    pub at: Key<Points>,
    pub facing_deg: Key<f64>,
    pub from_s: Key<f64>,
    pub until_s: Key<f64>,
    pub every_s: Key<f64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PropSpec {
    pub kind: Key<String>,
    pub at: Key<Points>,
}

impl ScenarioSpec {
    pub fn of_teams<'a>(teams: impl IntoIterator<Item = (&'a str, GroupSpec)>) -> Self {
        Self { teams: teams.into_iter().collect(), ..Self::default() }
    }

    /// Whether each match has a map or places of its own.
    pub fn is_random(&self) -> bool {
        self.maps.get().is_some() || self.places.get().is_some()
    }

    pub fn teams_mut(&mut self) -> &mut [Located<GroupSpec>] {
        self.teams.value.as_mut().map_or(&mut [], |teams| &mut teams.0)
    }

    /// As a file would hold it.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a spec holds only what TOML can")
    }

    pub fn with_time_limit(mut self, time_s: f64) -> Self {
        self.limits.value.get_or_insert_default().time_s = time_s.into();
        self
    }
}

/// Whether some points are the one word `random`.
pub fn is_random(points: &Points) -> bool {
    matches!(&points.0[..], [Located { value: Point::Named(name), .. }] if name.eq_ignore_ascii_case("random"))
}
