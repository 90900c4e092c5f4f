//! A match's bodies, goals, props and obstacles as they now stand, written as a scenario.

use std::collections::BTreeSet;

use defilade_formats::document::{Node, is_same_name, key_text, point_text};
use defilade_formats::{Error, Result};
use defilade_nav::mesh::Obstacle;
use glam::DVec3;

use super::edits::STROLL_M;
use super::{Edit, Input};
use crate::ai::{Runner, Soldier};
use crate::physics::Props;
use crate::scenario::Scenario;
use crate::scenario::member::Member;
use crate::world::{Body, BodyId, Enlistment, Obstacles, Simulation, Team};

/// The keys that say how a member gets to its goal, or that it has none.
const WAY_KEYS: [&str; 5] = ["route", "path", "crouch_to", "pauses_s", "guard_m"];
const RUNNERS_KEYS: [&str; 6] = ["planner", "risk", "checkpoint_m", "grid_m", "refinements", "returns_fire"];

fn point(at: DVec3) -> String {
    format!("[{}]", point_text(at).replace(',', ", "))
}

fn text(key: &str, value: &str) -> String {
    Node::of_text(key, value).line()
}

fn table(heading: &str, lines: &[String]) -> String {
    format!("\n{heading}\n{}\n", lines.join("\n"))
}

struct Arrangement<'a> {
    scenario: &'a Scenario,
    simulation: &'a Simulation,
    edits: Vec<Edit>,
}

impl Arrangement<'_> {
    fn is_edited(&self, is_wanted: impl Fn(Edit) -> bool) -> bool {
        self.edits.iter().copied().any(is_wanted)
    }

    fn is_removed(&self, id: BodyId) -> bool {
        self.is_edited(|edit| edit == Edit::Remove(id) || edit == Edit::Dismiss(id))
    }

    fn kept_members(&self) -> impl Iterator<Item = &Member> {
        let members = (0..).map(BodyId).zip(&self.scenario.members);
        members.filter(|&(id, _)| !self.is_removed(id)).map(|(_, member)| member)
    }

    /// Its place and facing. One who has fallen is put back where it began.
    fn stand(&self, id: BodyId, body: &Body) -> (DVec3, f64) {
        let began = self.simulation.get::<Enlistment>(id).map(|it| (it.recruit.feet, it.recruit.yaw_rad));
        let now = self.simulation.stage().snap(body.motion.feet).filter(|_| body.is_alive());
        now.map(|place| (place.feet, body.aim.yaw_rad)).or(began).unwrap_or_default()
    }

    /// A newcomer's may be that of one who was saved before.
    fn name(&self, id: BodyId) -> Option<String> {
        let (mut name, members) =
            (self.simulation.get::<Enlistment>(id)?.recruit.name.to_string(), &self.scenario.members);
        while id.index() >= members.len() && members.iter().any(|member| member.is_called(&name)) {
            name.push('+');
        }
        Some(name)
    }

    /// A member is written whole, since a key left to its team would also reach those who were added.
    fn member(&self, id: BodyId, body: &Body, team: &Node) -> Option<Vec<String>> {
        let (soldier, runner) = (self.simulation.get::<Soldier>(id), self.simulation.get::<Runner>(id));
        let is_mate = |other| {
            other == id
                || soldier.zip(self.simulation.get::<Soldier>(other)).is_some_and(|(a, b)| a.squad() == b.squad())
        };
        let is_sent = self.is_edited(|edit| {
            matches!(edit, Edit::Goal(other, _) if is_mate(other))
                || matches!(edit, Edit::Move(other, ..) if other == id && runner.is_some())
        });
        let (feet, yaw_rad) = self.stand(id, body);
        let mut lines = vec![
            text("name", &self.name(id)?),
            format!("spawn = {}", point(feet)),
            format!("facing_deg = {:.0}", yaw_rad.to_degrees().rem_euclid(360.0)),
        ];
        let mut written = vec!["name", "spawn", "facing_deg", "count", "members", "objectives", "in_order"];
        let member = self.scenario.members.get(id.index());
        if is_sent || member.is_none() {
            written.extend(WAY_KEYS);
            lines.extend(self.simulation.goal_of(id).map(|goal| format!("route = [{}]", point(goal.feet))));
            if soldier.is_none() {
                written.extend(["brain"].into_iter().chain(RUNNERS_KEYS).chain(crate::scenario::training::KEYS));
                lines.push(text("brain", if runner.is_some() { "runner" } else { "sentry" }));
            } else if member.is_none_or(|it| it.training.as_ref().is_some_and(|it| it.squad.is_empty())) {
                lines.push(text("squad", &format!("squad-{}", soldier?.squad())));
            }
        }
        if let Some(Runner { briefing, returns_fire, .. }) = runner {
            written.extend(["planner", "risk", "returns_fire"]);
            lines.push(text("planner", &briefing.planner.to_string()));
            lines.push(format!("risk = {}\nreturns_fire = {returns_fire}", briefing.settings.risk_vs_time));
        }
        let Some(member) = member else {
            lines.extend(soldier.map(|_| "brain = \"soldier\"\nbriefing = \"nothing\"\ngait = \"run\"".to_owned()));
            return Some(lines);
        };
        written.extend(crate::scenario::training::KEYS.into_iter().filter(|_| member.training.is_none()));
        written.extend(RUNNERS_KEYS.into_iter().chain(["path", "crouch_to", "pauses_s"]).filter(|_| runner.is_none()));
        written.extend((!member.follows_a_route()).then_some("route"));
        let mut keys = team.clone();
        member.table.iter().for_each(|own| keys.replace_entries(own));
        Some([lines, keys.lines_but(&written)].concat())
    }

    /// `None` once all whom it is about have been removed.
    fn objective(&self, node: &Node, teams: &[&Node]) -> Option<Vec<String>> {
        let is_there = |name: &&Node| {
            let name = name.text().unwrap_or_default();
            teams.iter().any(|team| is_same_name(&team.key, &name)) || self.kept_members().any(|it| it.is_called(&name))
        };
        let mut lines = node.lines_but(&["target", "brings"]);
        for key in ["target", "brings"].into_iter().filter(|key| node.get(key).is_some()) {
            let names: Vec<String> = node.items_of(key).iter().filter(is_there).map(Node::to_string).collect();
            (key == "brings" || !names.is_empty()).then_some(())?;
            lines.push(format!("{key} = [{}]", names.join(", ")));
        }
        let has_enemy = teams.len() > 1 || !node.get("kind")?.text().is_ok_and(|it| is_same_name(&it, "eliminate"));
        (has_enemy && node.get("member").iter().all(is_there)).then_some(lines)
    }

    fn teams(&self, teams: &[Node]) -> String {
        let bodies =
            |team: Team| self.simulation.bodies().filter(move |(id, it)| it.team == team && !self.is_removed(*id));
        let manned: Vec<(Team, &Node)> = (0..).map(Team).zip(teams).filter(|(it, _)| bodies(*it).count() > 0).collect();
        let nodes: Vec<&Node> = manned.iter().map(|(_, node)| *node).collect();
        let mut written = String::new();
        for &(team, node) in &manned {
            let path = format!("teams.{}", key_text(&node.key));
            written += &table(&format!("[{path}]"), node.get("in_order").map(Node::line).as_slice());
            for lines in node.items_of("objectives").iter().filter_map(|it| self.objective(it, &nodes)) {
                written += &table(&format!("[[{path}.objectives]]"), &lines);
            }
            for lines in bodies(team).filter_map(|(id, body)| self.member(id, body, node)) {
                written += &table(&format!("[[{path}.members]]"), &lines);
            }
        }
        written
    }

    /// The scenario's own crowds are drawn anew by the seed; only those who were placed are saved one by one.
    fn crowds(&self, nodes: &[Node]) -> String {
        let is_moved = |id| self.is_edited(|edit| matches!(edit, Edit::Move(moved, ..) if moved == id));
        let (mut written, mut drawn) = (String::new(), BTreeSet::new());
        for (node, crowd) in nodes.iter().zip(&self.scenario.crowds) {
            let left: Vec<BodyId> = crowd.ids().filter(|&id| !self.is_removed(id) && !is_moved(id)).collect();
            if left.is_empty() {
                continue;
            }
            let leader = node.get("leader").and_then(|it| it.text().ok());
            let is_leaderless = leader.is_some_and(|name| !self.kept_members().any(|it| it.is_called(&name)));
            let lines = node.lines_but(if is_leaderless { &["count", "leader", "activity"] } else { &["count"] });
            written += &table("[[crowds]]", &[vec![format!("count = {}", left.len())], lines].concat());
            drawn.extend(left);
        }
        let civilians = self.simulation.bodies().filter(|(_, body)| body.team == Team::CIVILIAN);
        for (id, body) in civilians.filter(|&(id, _)| !drawn.contains(&id) && !self.is_removed(id)) {
            let near = point(self.stand(id, body).0);
            written += &table("[[crowds]]", &[format!("count = 1\nnear = {near}\nradius_m = {STROLL_M}")]);
        }
        written
    }

    fn things(&self, obstacles: &[Node]) -> String {
        let is_edited = |number: u32| self.is_edited(|edit| matches!(edit, Edit::Obstacle(own, _) if own == number));
        let own = (1..).zip(obstacles).filter(|&(number, _)| !is_edited(number)).map(|(_, it)| it.lines_but(&[]));
        let standing = self.simulation.world.resource::<Obstacles>().numbered();
        let ground = |at: DVec3| self.simulation.stage().snap(at).map(|place| point(place.feet));
        // One that is off the floor is left out, since no scenario can hold it.
        let placed = standing.filter(|&(number, _)| is_edited(number)).filter_map(|(_, obstacle)| {
            Some(match obstacle {
                Obstacle::Barricade([a, b]) => {
                    vec![text("kind", "barricade"), format!("at = [{}, {}]", ground(a)?, ground(b)?)]
                }
                Obstacle::Vehicle(at, yaw_rad) => {
                    let facing_deg = yaw_rad.to_degrees().rem_euclid(360.0);
                    vec![text("kind", "vehicle"), format!("at = {}\nfacing_deg = {facing_deg:.0}", ground(at)?)]
                }
                Obstacle::LockedDoor(at) => vec![text("kind", "locked_door"), format!("at = {}", ground(at)?)],
                _ => return None,
            })
        });
        let props = self.simulation.world.resource::<Props>().0.iter().filter_map(|prop| {
            let at = ground(prop.foot())?;
            Some(table("[[props]]", &[text("kind", prop.kind.name()), format!("at = {at}")]))
        });
        own.chain(placed).map(|lines| table("[[obstacles]]", &lines)).chain(props).collect()
    }
}

impl Scenario {
    /// A scenario that starts as a match of this one now stands, after these inputs. It names its map as `map`.
    pub(crate) fn arrangement<'a>(
        &'a self,
        simulation: &'a Simulation,
        inputs: impl Iterator<Item = &'a Input>,
        map: &str,
    ) -> Result<String> {
        const REWRITTEN: [&str; 12] = [
            "version",
            "map",
            "units_per_metre",
            "teams",
            "crowds",
            "obstacles",
            "props",
            "map_props",
            "difficulty",
            "difficulties",
            "weapons_file",
            "weapons",
        ];
        let edits = inputs.filter_map(|input| if let Input::Edit(edit) = input { Some(*edit) } else { None }).collect();
        let (document, arrangement) = (self.source.document()?, Arrangement { scenario: self, simulation, edits });
        let teams = arrangement.teams(document.require("teams")?.entries()?);
        if teams.is_empty() {
            return Err(Error::new(&self.rules.name, "a scenario needs a fighter").with_remedy("place one first"));
        }
        let scale = self.source.map.as_ref().and_then(|map| map.units_per_metre);
        let mut lines = vec![
            format!("version = {}", crate::scenario::load::FORMAT_VERSION),
            text("map", map),
            "map_props = false".to_owned(),
        ];
        lines.extend(scale.map(|scale| format!("units_per_metre = {scale}")));
        lines.extend(document.lines_but(&REWRITTEN));
        lines.extend(self.source.all_weapons(&document)?.map(|weapons| format!("weapons = {weapons}")));
        let (crowds, obstacles) = (document.items_of("crowds"), document.items_of("obstacles"));
        Ok(lines.join("\n") + "\n" + &teams + &arrangement.crowds(crowds) + &arrangement.things(obstacles))
    }
}
