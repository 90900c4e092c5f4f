//! Changes that the sandbox makes to a scenario, since a running match has no edit for them.

use defilade_formats::document::{Entries, Key, Located, Point, Points, to_centimetre};
use glam::DVec3;

use crate::game::Live;
use crate::scenario::spec::{GroupSpec, ItemKind, ItemSpec, ObjectiveKind, ObjectiveSpec, ScenarioSpec};
use crate::world::Team;

/// A click this near an item or the middle of an objective means it.
const NEAR_M: f64 = 1.5;
const HOLD_S: f64 = 60.0;

pub type Revision = Box<dyn FnOnce(&mut ScenarioSpec)>;

fn members(spec: &mut ScenarioSpec) -> impl Iterator<Item = &mut GroupSpec> {
    let lists = spec.teams_mut().iter_mut().flat_map(|team| &mut team.value.members.value);
    lists.flatten().map(|member| &mut member.value)
}

pub fn is_soldier(keys: &GroupSpec) -> bool {
    keys.brain.get().is_some_and(|brain| ["soldier", "militia"].iter().any(|it| brain.eq_ignore_ascii_case(it)))
}

/// Drops the keys that the new brain has no use for, and gives it its own skill and tactics.
pub fn set_brain(keys: &mut GroupSpec, brain: &str) {
    keys.brain = brain.into();
    keys.take_runner_keys();
    if !keys.captive.or_default() {
        (keys.skill, keys.tactics) = Default::default();
    }
    if !is_soldier(keys) {
        keys.take_soldier_keys();
        keys.route = Key::default();
    }
}

/// Replaces the keys of the member of that name. Its squad shares its route.
pub fn set_keys(keys: GroupSpec) -> Revision {
    Box::new(move |spec| {
        let is_rerouted = members(spec).any(|member| member.name == keys.name && member.route != keys.route);
        for member in members(spec) {
            if member.name == keys.name {
                *member = keys.clone();
            } else if is_rerouted && keys.squad.get().is_some() && member.squad == keys.squad {
                (member.route, member.guard_m) = (keys.route.clone(), Key::default());
            }
        }
    })
}

/// Adds a stop to the selected fighter's round, which begins where it stands.
pub fn add_stop(live: &Live, at: DVec3) -> Option<Revision> {
    let mut keys = live.keys_of(live.followed, &live.arrangement().ok()?)?;
    if !is_soldier(&keys) {
        set_brain(&mut keys, "soldier");
    }
    let Points(mut stops) = keys.route.get().or(keys.spawn.get())?.clone();
    stops.push(Located::new(Point::At(to_centimetre(at))));
    Some(set_keys(GroupSpec { route: Points(stops).into(), guard_m: Key::default(), ..keys }))
}

/// A team with nobody on it is not in the arrangement, and is added.
fn of_team(live: &Live, team: Team, change: impl FnOnce(&mut GroupSpec) + 'static) -> Option<Revision> {
    let name = live.cast.teams.get(usize::from(team.0))?.clone();
    Some(Box::new(move |spec| {
        if spec.teams.entries().iter().all(|own| own.origin.key != name) {
            let new: Key<Entries<GroupSpec>> = [(&name, GroupSpec::default())].into_iter().collect();
            spec.teams.value.get_or_insert_with(|| Entries(Vec::new())).0.extend(new.entries().iter().cloned());
        }
        if let Some(own) = spec.teams_mut().iter_mut().find(|own| own.origin.key == name) {
            change(&mut own.value);
        }
    }))
}

/// Objectives count in the order in which they are placed.
pub fn add_objective(live: &Live, team: Team, kind: ObjectiveKind, at: DVec3) -> Option<Revision> {
    let time_s = Located::new((kind == ObjectiveKind::Hold).then_some(HOLD_S));
    let objective = ObjectiveSpec { at: to_centimetre(at).into(), radius_m: 5.0.into(), time_s, ..kind.into() };
    of_team(live, team, |team| {
        team.in_order = true.into();
        team.objectives.push(objective);
    })
}

/// With the objective of bringing it to where its team's first fighter stands.
pub fn add_captive(live: &Live, team: Team, at: DVec3) -> Option<Revision> {
    let (.., rescuer) = live.fighters().find(|(_, own, pose)| *own == team && !pose.has_surrendered)?;
    let name =
        (1..).map(|number| format!("hostage{number}")).find(|name| live.ids().all(|id| live.cast.name(id) != name))?;
    let captive = GroupSpec {
        name: name.clone().into(),
        brain: "soldier".into(),
        captive: true.into(),
        tactics: Vec::new().into(),
        weapons: Vec::new().into(),
        spawn: to_centimetre(at).into(),
        ..GroupSpec::default()
    };
    let home = to_centimetre(live.stage.snap(rescuer.feet)?.feet).into();
    let escort = ObjectiveSpec { member: name.into(), at: home, radius_m: 5.0.into(), ..ObjectiveKind::Escort.into() };
    of_team(live, team, |team| {
        team.in_order = true.into();
        team.members.push(captive);
        team.objectives.push(escort);
    })
}

pub fn add_item(kind: ItemKind, at: DVec3) -> Revision {
    let name = Located::new(matches!(kind, ItemKind::Ammo | ItemKind::Weapon).then(|| "rifle".to_owned()));
    Box::new(move |spec| {
        spec.items.push(ItemSpec { kind: kind.into(), name, at: to_centimetre(at).into(), ..ItemSpec::default() })
    })
}

/// Removes the objectives and items that lie at a point; `None` if none does.
pub fn remove_at(live: &Live, at: DVec3) -> Option<Revision> {
    let (stage, spec) = (live.stage.clone(), live.arrangement().ok()?);
    let is_here = move |point: &Point| {
        stage.read_place(&point.clone().into()).is_ok_and(|place| place.feet.distance(at) < NEAR_M)
    };
    let objectives =
        spec.teams.entries().iter().flat_map(|team| team.value.objectives.items()).filter_map(|it| it.value.at.get());
    let items =
        spec.items.items().iter().filter_map(|it| it.value.at.get()).flat_map(|points| &points.0).map(|it| &it.value);
    objectives.chain(items).any(&is_here).then_some(())?;
    Some(Box::new(move |spec| {
        for objectives in spec.teams_mut().iter_mut().flat_map(|team| &mut team.value.objectives.value) {
            objectives.retain(|objective| !objective.value.at.get().is_some_and(&is_here));
        }
        spec.items.value.get_or_insert_default().retain_mut(|item| {
            let Points(points) = item.value.at.value.get_or_insert_default();
            points.retain(|point| !is_here(&point.value));
            !points.is_empty()
        });
    }))
}
