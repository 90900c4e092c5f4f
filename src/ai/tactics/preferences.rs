//! What a soldier brings to every choice of a route or a post: its caution, the map's tags, and where friends fell.

use defilade_nav::clock::seconds;
use defilade_nav::mesh::Place;
use glam::DVec3;

use crate::ai::Knowledge;
use crate::ai::squad::{Casualty, Directive, Resolve};
use crate::planning::{Approach, Post, Tag};

/// Ground within this of where a friend fell is shunned.
const FALLEN_M: f64 = 3.0;
/// Caution falls away over the last of the time that its team has.
const LAST_S: f64 = 90.0;
/// A hunter grows careless once it has met nobody for this long.
const LULL_S: f64 = 60.0;
/// The weight of [`Knowledge::preference`] in a position query. A mapper's word outweighs any one other criterion.
pub const PREFERENCE_WEIGHT: f64 = 12.0;

impl<'a> Knowledge<'a> {
    /// What its morale inclines it to do.
    pub fn resolve(&self) -> Resolve {
        self.resolve
    }

    /// The factor on RiskVsTime that its orders, its morale and the time left call for.
    pub fn caution(&self) -> f64 {
        let by_order = match self.directive {
            Directive::Flank(_) => 1.5,
            Directive::Move(_) => 0.6,
            _ => 1.0,
        };
        by_order * self.resolve.caution() * self.patience()
    }

    /// From 0.2 to 1: it falls in a long lull, and as the time runs out unless its team wins by that.
    pub(crate) fn patience(&self) -> f64 {
        let left_s = self.brief.deadline_tick.map_or(LAST_S, |it| seconds(it.saturating_sub(self.tick())));
        (left_s / LAST_S).min(if self.hunts { LULL_S / self.lull_s() } else { 1.0 }).clamp(0.2, 1.0)
    }

    /// How long it has gone with no sign of an enemy.
    pub(crate) fn lull_s(&self) -> f64 {
        self.since_s(self.memory.contact_tick.unwrap_or(0))
    }

    pub(crate) fn casualties(&self) -> impl Iterator<Item = &'a Casualty> + use<'a> {
        let team = self.mind.body.team;
        self.net.casualties.iter().filter(move |casualty| casualty.team == team)
    }

    /// The centres and radii of the map's enemy zones.
    pub(crate) fn enemy_zones(&self) -> impl Iterator<Item = (DVec3, f64)> + use<'a> {
        let team = &self.brief.team;
        self.stage().rulings.iter().filter_map(|ruling| ruling.enemy_zone(team))
    }

    /// Those, and the ground where friends fell.
    pub(crate) fn shunned(&self) -> impl Iterator<Item = (DVec3, f64)> + use<'a> {
        self.casualties().map(|casualty| (casualty.feet, FALLEN_M)).chain(self.enemy_zones())
    }

    /// From 0 to 1, and a half for ground of which nothing is known: how far the map's `info_tactical` entities and its
    /// team's losses speak for a place with this use.
    pub(crate) fn preference(&self, tag: Tag, feet: DVec3) -> f64 {
        let verdict = |tag| -> f64 {
            let mut verdicts = self.stage().rulings.iter().filter_map(|it| it.verdict(tag, feet, &self.brief.team));
            verdicts.next_back().map_or(0.0, |is_given| if is_given { 1.0 } else { -1.0 })
        };
        let is_shunned = self.shunned().any(|(centre, radius_m)| centre.distance(feet) < radius_m);
        0.5 + 0.5 * verdict(tag) + 0.2 * verdict(Tag::Friendly).max(0.0) - 0.2 * f64::from(is_shunned)
    }

    /// The posts at the places to which the mapper has given a tag.
    pub(crate) fn tagged_posts(&self, tag: Tag, mark: DVec3, approach: &Approach) -> Vec<Post> {
        let spots = self.stage().rulings.iter().filter_map(|ruling| ruling.spot(tag));
        spots
            .filter(|place| self.is_within_leash(place.feet))
            .filter_map(|place| approach.post_at(place, mark))
            .collect()
    }

    /// Whether somebody who must not be hurt may be in the same building as a place, unseen.
    pub(crate) fn may_hide_bystanders(&self, place: Place) -> bool {
        let stage = self.stage();
        let Some(building) = stage.building_of(place.area) else { return false };
        self.brief.has_bystanders
            || self.brief.captives.iter().any(|held| stage.building_of(held.area) == Some(building))
    }
}
