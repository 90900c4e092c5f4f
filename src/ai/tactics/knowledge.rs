//! All that a tactic may know.

use defilade_nav::clock::seconds;
use defilade_nav::collision::{Mask, Space};
use defilade_nav::mesh::{NavMesh, Place};
use glam::DVec3;

use super::{Ending, Notes, Stand};
use crate::ai::brains::soldier::Brief;
use crate::ai::squad::{Directive, Formation, RadioNet, Resolve, Squad, Status};
use crate::ai::{EnemyMemory, Foe, Goal, Intent, Mind, OccupancyMap};
use crate::combat::condition::Condition;
use crate::combat::perception::REACTION_S;
use crate::planning::{Approach, Dangers, PathCorridor, Planner, Positions, Risk, RiskSettings, Stage, Watcher};
use crate::world::{BodyId, SoundKind};

const MAX_WATCHERS: usize = 4;

/// What a soldier knows in one tick: its own body, the map, its friends' reports and its beliefs about the enemy.
#[derive(Clone, Copy)]
pub struct Knowledge<'a> {
    pub(crate) mind: Mind<'a>,
    pub(crate) brief: &'a Brief,
    pub(crate) memory: &'a EnemyMemory,
    pub(crate) net: &'a RadioNet,
    pub(crate) squad: &'a Squad,
    pub(crate) here: Place,
    pub(crate) directive: Directive,
    pub(crate) is_told_to_hold_fire: bool,
    pub(crate) formation: Formation,
    pub(crate) resolve: Resolve,
    /// Where it is to keep, and within what distance.
    pub(crate) leash: Option<(DVec3, f64)>,
    /// What its objectives ask for, and whether that is to seek out the enemy.
    pub(crate) goal: Option<Goal>,
    pub(crate) hunts: bool,
    /// The centre and radius of a place that it is to hold, while an enemy may be hiding there.
    pub(crate) unsecured: Option<(DVec3, f64)>,
    /// Where its quarry would first be seen.
    pub(crate) threshold: Option<DVec3>,
    /// It cannot get to where it last meant to.
    pub(crate) is_cut_off: bool,
    /// While tactics are being weighed and begun: the one that is running, its post, and the next points of its route.
    pub(crate) current_tactic: Option<&'a str>,
    pub(crate) current_stand: Option<&'a Stand>,
    pub(crate) path_ahead: &'a [DVec3],
    pub(crate) notes: Option<&'a Notes>,
}

impl<'a> Knowledge<'a> {
    /// The soldier's body.
    pub fn id(&self) -> BodyId {
        self.mind.id
    }

    /// The time, in sixtieths of a second.
    pub fn tick(&self) -> u64 {
        self.mind.clock.tick
    }

    /// The map.
    pub fn stage(&self) -> &'a Stage {
        self.mind.world_query.stage
    }

    /// Where it stands, or last did.
    pub fn here(&self) -> Place {
        self.here
    }

    /// Its health and nerves.
    pub fn condition(&self) -> Condition {
        self.mind.body.condition
    }

    /// Where its team's objectives would have it go.
    pub fn objective(&self) -> Option<Place> {
        self.goal.map(|goal| goal.place)
    }

    /// Where the others of its team say that they are.
    pub fn friends(&self) -> impl Iterator<Item = (BodyId, DVec3)> + use<'a> {
        self.mates().map(|status| (status.id, status.feet))
    }

    /// Those that it believes to be in the fight.
    pub fn enemies(&self) -> impl Iterator<Item = &'a Foe> + Clone + use<'a> {
        self.memory.foes.iter()
    }

    /// The enemy that matters most. To one with other work, only a near and recent one does, and none behind thick glass.
    pub fn quarry(&self) -> Option<&'a Foe> {
        let foe = self.foe(self.memory.quarry?)?;
        let is_pressing = !foe.is_briefed && self.since_s(foe.tick) < 10.0 && self.mind.range_m(foe.feet) < 35.0;
        let is_ordered = matches!(self.directive, Directive::BaseOfFire(_) | Directive::Flank(_));
        let can_be_fought =
            || if foe.is_in_view { self.has_line_of_fire(self.mind.body.eye(), foe.eye) } else { is_pressing };
        (self.hunts || is_ordered || self.is_under_fire() || can_be_fought()).then_some(foe)
    }

    /// Whether it has just been hit, or nearly.
    pub fn is_under_fire(&self) -> bool {
        self.condition().suppression > 0.1 || self.mind.percepts.hurt.is_some_and(|hurt| self.since_s(hurt.tick) < 2.0)
    }

    /// The same, by bullets and not by a blast.
    pub(crate) fn is_shot_at(&self) -> bool {
        let (percepts, is_fresh) = (self.mind.percepts, |tick| self.since_s(tick) < 2.0);
        percepts.hurt.is_some_and(|hurt| is_fresh(hurt.tick))
            || self.is_under_fire() && percepts.sounds.iter().any(|it| it.kind == SoundKind::Crack && is_fresh(it.tick))
    }

    /// The best place nearby that hides it from an enemy, and one beside it from which to fire.
    /// This is a search, so keep its answer.
    pub fn cover_from(&self, enemy: &Foe) -> Option<[Place; 2]> {
        let stand = super::cover::against(enemy, self)?;
        Some([stand.pair.hidden.place, stand.pair.firing.place])
    }

    /// One who is told to hold fire still answers it.
    pub(crate) fn holds_fire(&self) -> bool {
        self.is_told_to_hold_fire && !self.is_shot_at()
    }

    /// The last order that it was given.
    pub fn directive(&self) -> Directive {
        self.directive
    }

    /// The centre and radius within which it is to keep, if it guards a place, holds one or follows a leader.
    pub fn leash(&self) -> Option<(DVec3, f64)> {
        self.leash
    }

    /// When it last fired.
    pub fn fired_tick(&self) -> Option<u64> {
        self.mind.body.hands.fired_tick
    }

    /// In `appeal` and `begin`, the name of the tactic that is running.
    pub fn current_tactic(&self) -> Option<&'a str> {
        self.current_tactic
    }

    /// Gives `appeal` back, and keeps the reason for the inspector and for `run --explain`.
    pub fn because(&self, appeal: f64, reason: &'static str) -> f64 {
        self.notes.inspect(|notes| notes.reason.set(Some(reason)));
        appeal
    }

    /// Keeps some scored positions for the `positions` overlay.
    pub fn show<T: Copy + Into<Place>>(&self, positions: &Positions<T>) {
        self.notes.inspect(|notes| notes.positions.set(Some(positions.as_places())));
    }

    /// What `act` gives to end in a way that the soldier learns from.
    pub(crate) fn end(&self, ending: Ending) -> Option<Intent> {
        self.notes.inspect(|notes| notes.ending.set(ending));
        None
    }

    pub(crate) fn ending(&self) -> Ending {
        self.notes.map(|notes| notes.ending.get()).unwrap_or_default()
    }

    /// Whether it looks for enemies by its team's occupancy map when it knows of none.
    pub(crate) fn searches(&self) -> bool {
        self.hunts && self.brief.allows("search") || self.unsecured.is_some()
    }

    pub(crate) fn occupancy(&self) -> Option<&'a OccupancyMap> {
        self.net.occupancy.get(&self.mind.body.team.0)
    }

    pub(crate) fn is_outdoors(&self) -> bool {
        self.stage().building_of(self.here.area).is_none()
    }

    pub(crate) fn is_posted(&self) -> bool {
        self.current_stand.is_some_and(Stand::has_arrived)
    }

    pub(crate) fn foe(&self, key: u32) -> Option<&'a Foe> {
        self.enemies().find(|foe| foe.key == key)
    }

    /// The seconds that have passed since a tick.
    pub fn since_s(&self, tick: u64) -> f64 {
        seconds(self.tick().saturating_sub(tick))
    }

    /// Whether it has a weapon that can still hurt anybody.
    pub fn can_fight(&self) -> bool {
        crate::ai::fire_control::upkeep::can_fight(&self.mind.body.kit)
    }

    pub(crate) fn is_in_contact(&self) -> bool {
        self.memory.contact_tick.is_some_and(|tick| self.since_s(tick) < 6.0)
    }

    /// One who is taken by surprise goes on as it was for its reaction time.
    pub(crate) fn is_startled(&self) -> bool {
        let reaction_s = REACTION_S * self.brief.skill.reaction;
        self.memory.startled_tick.is_some_and(|tick| self.since_s(tick) < reaction_s)
    }

    /// Whether anybody has fired lately, so that there is no surprise left to keep.
    pub fn has_heard_fire(&self) -> bool {
        self.memory.gunfire_tick.is_some_and(|tick| self.since_s(tick) < 15.0)
    }

    /// Whether its senses are fresh in this tick.
    pub(crate) fn is_looking(&self) -> bool {
        self.memory.heeded_tick == self.tick()
    }

    /// Whether it is to keep a place, and not to keep up with a leader.
    pub(crate) fn is_holding(&self) -> bool {
        let follows =
            matches!(self.directive, Directive::Follow(_)) && !self.is_leader() && self.brief.guard_m.is_none();
        self.leash.is_some() && !follows && !matches!(self.directive, Directive::Move(_))
    }

    /// What each of the others of its team reports: where it is, what it has claimed, and when it fired.
    pub fn mates(&self) -> impl Iterator<Item = &'a Status> + Clone + use<'a> {
        let (id, team) = (self.mind.id, self.mind.body.team);
        self.net.statuses.iter().filter(move |status| status.team == team && status.id != id)
    }

    /// With its own.
    pub(crate) fn squad_statuses(&self) -> impl Iterator<Item = &'a Status> + use<'a> {
        let net = self.net;
        self.squad.members.iter().filter_map(move |&id| net.status(id))
    }

    pub(crate) fn is_leader(&self) -> bool {
        self.squad.rank(self.id()) == 0
    }

    pub(crate) fn nav(&self) -> &'a NavMesh {
        self.mind.world_query.nav()
    }

    /// All that gives cover now: the level, its shut doors, obstacles and resting props.
    pub(crate) fn space(&self) -> &'a Space {
        self.mind.world_query.cover()
    }

    /// Whether nothing that gives cover now is between two points: shut doors and obstacles count.
    pub fn has_line_of_sight(&self, from: DVec3, to: DVec3) -> bool {
        self.space().is_clear(from, to, Mask::SIGHT)
    }

    /// Whether one who stands at `feet` sees the floor at a place, or beside whatever stands on it.
    pub(crate) fn has_looked_at(&self, feet: DVec3, place: Place) -> bool {
        let free = self.nav().free_place(place).unwrap_or(place);
        self.has_line_of_sight(self.stage().eye_at(feet), free.feet + DVec3::Z * 0.4)
    }

    /// Whether no glass would stop a shot of its best weapon.
    pub(crate) fn has_line_of_fire(&self, from: DVec3, to: DVec3) -> bool {
        let arm = self.mind.body.kit.arms.iter().find(|arm| !arm.weapon.is_thrown);
        arm.is_none_or(|arm| self.mind.world_query.has_line_of_fire(&arm.weapon, from, to))
    }

    /// The exact shortest route takes many ticks' time across a town.
    pub(crate) fn planner_to(&self, goal: Place) -> Planner {
        const FAR_M: f64 = 12.0;
        let is_far = self.mind.range_m(goal.feet) > FAR_M;
        if is_far && self.brief.has_tactics() { Planner::Quartz } else { Planner::Shortest }
    }

    /// The first `max_m` of the way from one place to another, a point to each `step_m`.
    pub(crate) fn way(&self, [from, to]: [Place; 2], max_m: f64, step_m: f64) -> Option<Vec<DVec3>> {
        let risk = Risk::new(self.stage(), &[], RiskSettings::default()).on(self.mind.world_query.ground());
        let mut corridor = PathCorridor::begin(self.planner_to(to), &risk, from, to)?;
        while corridor.route().length_m() < max_m && !corridor.is_planned_to_goal() && corridor.extend(&risk) {}
        Some(corridor.route().samples(step_m).take((max_m / step_m) as usize).collect())
    }

    pub(crate) fn is_within_leash(&self, feet: DVec3) -> bool {
        self.leash.is_none_or(|(centre, radius_m)| centre.distance(feet) <= radius_m)
    }

    /// Whether no enemy that it knows of could see it as it stands.
    pub fn is_hidden(&self) -> bool {
        let (body, space) = (self.mind.body.silhouette(), self.space());
        self.enemies()
            .all(|foe| !foe.is_in_view && (foe.is_lost || body.points_in_view(foe.eye, space).next().is_none()))
    }

    /// The quarry, and the nearest of the others.
    pub fn watchers(&self) -> Vec<Watcher> {
        let is_quarry = |foe: &Foe| Some(foe.key) == self.memory.quarry;
        let mut foes: Vec<&Foe> = self.enemies().filter(|foe| is_quarry(foe) || !foe.is_lost).collect();
        foes.sort_by_key(|foe| (!is_quarry(foe), self.mind.range_m(foe.feet).to_bits()));
        foes.iter().take(MAX_WATCHERS).map(|foe| Watcher { eye: foe.eye, facing: None }).collect()
    }

    /// The same, with eyes to each side of a quarry who has yet to be seen, and may be a few steps from where it is said to be.
    pub(crate) fn wary_watchers(&self) -> Vec<Watcher> {
        const ASIDE_M: f64 = 1.5;
        let mut watchers = self.watchers();
        let rumour = self.quarry().filter(|foe| foe.is_briefed && foe.id.is_none());
        if let Some(place) = rumour.and_then(|foe| self.stage().snap(foe.feet)) {
            let left = (place.feet - self.here.feet).truncate().perp().normalize_or_zero() * ASIDE_M;
            let eyes = [left, -left].map(|step| self.stage().eye_at(self.nav().slide(place, step, |_| true).feet));
            watchers.extend(eyes.map(|eye| Watcher { eye, facing: None }));
        }
        watchers
    }

    /// Searches outwards from where it stands, and charges for each metre that `watchers` can see.
    ///
    /// It stops after entering areas `max_entries` times; a few hundred take about a millisecond. `left_m` is at least how
    /// far a point is from any that is of use, and draws the search that way.
    pub fn approach<'b>(
        &self,
        watchers: &'b [Watcher],
        max_entries: usize,
        left_m: impl Fn(DVec3) -> f64,
    ) -> Approach<'b>
    where
        'a: 'b,
    {
        let start = self.nav().free_place(self.here).unwrap_or(self.here);
        let dangers = Dangers { watchers, shunned: self.shunned().collect(), caution: self.caution() };
        Approach::new((self.nav(), self.space()), dangers, start, max_entries, left_m)
    }

    /// How far a place is from where any friend is, or means to be.
    pub fn room_m(&self, feet: DVec3) -> f64 {
        self.mates().map(|mate| mate.claim.unwrap_or(mate.feet).distance(feet)).fold(f64::MAX, f64::min)
    }

    /// The range within which its first volley should kill one who is unaware, if its weapon has such a range.
    pub(crate) fn burst_range_m(&self) -> Option<f64> {
        let arm = self.mind.body.kit.arms.iter().find(|arm| !arm.weapon.is_thrown)?;
        Some(0.9 * crate::ai::fire_control::automatic_range_m(&arm.weapon)?.min(self.ranges_m()[1]))
    }

    /// The nearest and the furthest from an enemy that suit its best weapon.
    pub fn ranges_m(&self) -> [f64; 2] {
        const SPREAD_M: f64 = 0.24;
        let arm = self.mind.body.kit.arms.iter().find(|arm| !arm.weapon.is_thrown);
        let far_m =
            arm.map_or(10.0, |arm| SPREAD_M / arm.weapon.spread_rad().max(arm.weapon.pellet_spread_mrad / 1000.0));
        let far_m = far_m.clamp(12.0, 80.0);
        [0.45 * far_m, far_m]
    }
}
