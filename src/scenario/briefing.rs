//! What a soldier is told before a match.

use defilade_nav::agent::body::RUN_MPS;
use defilade_nav::agent::stance::Stance;
use defilade_nav::mesh::Place;

use super::Scenario;
use super::member::{BrainKind, Member, Spawn};
use super::rules::Objective;
use super::spawn::Start;
use super::spec::BriefingLevel;
use crate::ai::{Brief, Foe, Itinerary};
use crate::world::BodyId;

/// Those that have been planned, by their start and stops, since a whole team is told the same.
pub type Itineraries = Vec<((Place, Vec<Place>, f64), Option<Itinerary>)>;

impl Scenario {
    /// Each side knows what the other must do to win, and so where it is bound.
    fn errand_of(&self, enemy: &Member, own_home: Place, told: BriefingLevel) -> Option<(Vec<Place>, f64)> {
        if !enemy.route.is_empty() {
            return (told == BriefingLevel::Everything).then(|| (enemy.route.clone(), enemy.gait.speed_mps()));
        }
        let keeps_place = matches!(enemy.brain, BrainKind::Sentry | BrainKind::Idle)
            || enemy.training.as_ref().is_some_and(|training| training.guard_m.is_some());
        let goal =
            match self.rules.teams[usize::from(enemy.body_spec.team.0)].objectives.first().filter(|_| !keeps_place)? {
                Objective::Eliminate { .. } => own_home,
                _ => self.objective_of(enemy.body_spec.team)?,
            };
        Some(([goal].into(), RUN_MPS.min(enemy.gait.speed_mps())))
    }

    fn foes(&self, id: BodyId, told: BriefingLevel, starts: &[Start], known: &mut Itineraries) -> Vec<Foe> {
        let (team, mut foes) = (self.members[id.index()].body_spec.team, Vec::<Foe>::new());
        let enemies = (0..)
            .map(BodyId)
            .zip(self.members.iter().zip(starts))
            .filter(|&(other, _)| self.starts_against(other, team));
        for (enemy_id, (enemy, &Start { place, home, yaw_rad, .. })) in enemies {
            let eye =
                self.stage.eye_at(place.feet).min(place.feet + Stance::of(enemy.body_spec.posture).eye_offset(yaw_rad));
            let mut foe = match told {
                BriefingLevel::Everything => Foe::briefed(enemy_id, place.feet, eye, yaw_rad),
                BriefingLevel::Starts if foes.iter().all(|foe| foe.feet != home.feet) => Foe::rumoured(home.feet),
                _ => continue,
            };
            foe.itinerary = self.errand_of(enemy, starts[id.index()].home, told).and_then(|(stops, pace_mps)| {
                let errand = (place, stops, pace_mps);
                if known.iter().all(|(other, _)| *other != errand) {
                    known.push((errand.clone(), Itinerary::by(&self.stage, place, &errand.1, pace_mps)));
                }
                known.iter().find(|(other, _)| *other == errand)?.1.clone()
            });
            foes.push(foe);
        }
        foes
    }

    /// `None` for the brains that take none.
    pub(super) fn brief(&self, id: BodyId, starts: &[Start], known: &mut Itineraries) -> Option<Brief> {
        let (member, start) = (&self.members[id.index()], &starts[id.index()]);
        let training = member.training.clone()?;
        // Unless a squad is named, those with different work are in different ones.
        let is_of_squad = |other: &Member| {
            other.training.as_ref().is_some_and(|it| {
                let has_same_work = other.route == member.route && it.guard_m.is_some() == training.guard_m.is_some();
                other.body_spec.team == member.body_spec.team
                    && it.squad == training.squad
                    && (has_same_work || !it.squad.is_empty())
            })
        };
        let (team, captives) = (member.body_spec.team, || self.members.iter().filter(|other| other.is_captive));
        let side = &self.rules.teams[usize::from(team.0)];
        let held_at = |captive: &Member| if let Spawn::At(place) = captive.spawn { Some(place) } else { None };
        let targets = |objective: &Objective| match objective {
            Objective::Eliminate { targets: Some(ids) } if side.is_in_order => {
                ids.iter().map(|id| starts[id.index()].home).collect()
            }
            _ => Vec::new(),
        };
        Some(Brief {
            targets: side.objectives.iter().map(targets).collect(),
            are_duties_in_order: side.is_in_order,
            team: side.name.clone(),
            deadline_tick: (self.rules.winner_on_time != Some(team)).then_some(self.rules.time_limit_ticks),
            has_bystanders: !self.crowds.is_empty() || captives().any(|captive| held_at(captive).is_none()),
            captives: captives().filter_map(held_at).collect(),
            squad: self.members.iter().position(is_of_squad)?,
            foes: self.foes(id, training.briefing, starts, known),
            enemy_homes: if training.briefing == BriefingLevel::Nothing {
                Vec::new()
            } else {
                start.enemy_homes.clone()
            },
            assignment: None,
            skill: training.skill,
            tactics: training.tactics,
            own_tactics: training.own_tactics,
            gait: member.gait,
            formation: training.formation,
            home: (start.place, start.yaw_rad),
            guard_m: training.guard_m,
            duties: self.duties(id, member),
        })
    }
}
