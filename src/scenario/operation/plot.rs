//! An operation's story: its objectives in turn, who defends each, and who comes when it is met.

use std::ops::Range;

use defilade_formats::document::{Key, Points, to_centimetre};
use defilade_formats::{Error, Result};
use defilade_nav::agent::stance::Gait;
use defilade_nav::random;
use glam::{DVec2, DVec3};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::sites::{House, Post, Sites, misfit_m};
use super::{Operation, OperationSize, SquadKit};
use crate::planning::Stage;
use crate::scenario::spec::{
    CrowdSpec, GroupSpec, ItemKind, ItemSpec, List, ObjectiveKind, ObjectiveSpec, ScenarioSpec,
};

/// From one objective to the next: far enough to be a new fight, and too near for a long walk.
const LEG_M: Range<f64> = 42.0..60.0;
/// Reinforcements start this far from where they are bound.
const ARRIVAL_M: Range<f64> = 45.0..65.0;
const HOLD_S: f64 = 150.0;
const CHARGE: &str = "hostage";

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Clear,
    Ambush,
    Hold,
    Free,
    Escort,
}

/// A hostage who was led through more fights would not live, so freeing one comes last, or just before the escort.
fn goals(size: OperationSize, rng: &mut ChaCha8Rng) -> Vec<Goal> {
    let count = match size {
        OperationSize::Small => 2,
        OperationSize::Medium => rng.random_range(3..=4),
        OperationSize::Large => 4,
    };
    let endings: &[&[Goal]] = match count {
        ..4 => &[&[], &[Goal::Free]],
        _ => &[&[Goal::Free, Goal::Escort]],
    };
    let ending = endings.choose(rng).copied().unwrap_or_default();
    let mut fights = vec![Goal::Clear, Goal::Ambush];
    fights.shuffle(rng);
    // Holding ground is the peak of a longer operation, and so never opens one.
    fights.insert(rng.random_range(1..=(count - ending.len() - 1).max(1)), Goal::Hold);
    fights.truncate(count - ending.len());
    [&fights, ending].concat()
}

struct Plot<'a> {
    sites: &'a Sites<'a>,
    rng: ChaCha8Rng,
    /// How many more stand in each larger group than in a small operation.
    more: usize,
    /// The start, and each objective's place so far.
    visited: Vec<DVec3>,
    militia: Vec<GroupSpec>,
    charge: Option<DVec3>,
    objectives: Vec<ObjectiveSpec>,
}

fn facing_deg(from: DVec3, to: DVec3) -> Key<f64> {
    (to - from).truncate().to_angle().to_degrees().round().into()
}

impl<'a> Plot<'a> {
    fn last(&self) -> DVec3 {
        self.visited[self.visited.len() - 1]
    }

    /// From 0 beside a place that it has used, to 1 well away from all.
    fn novelty(&self) -> impl Fn(DVec3) -> f64 + use<> {
        let visited = self.visited.clone();
        move |feet| visited.iter().map(|other| other.distance(feet) / LEG_M.start).fold(1.0, f64::min)
    }

    fn next_house(&mut self) -> Result<&'a House> {
        let (novelty, last, mut houses) = (self.novelty(), self.last(), Vec::from_iter(&self.sites.houses));
        houses.shuffle(&mut self.rng);
        let cost_m = |house: &&House| {
            misfit_m(house.entrance, last, &LEG_M) + 2.0 * LEG_M.start * (1.0 - novelty(house.entrance))
        };
        houses.into_iter().min_by_key(|house| cost_m(house).to_bits()).ok_or_else(|| {
            Error::new("the operation", "its town has no house to fight over").with_remedy("try another seed")
        })
    }

    /// `openness` is the weight of open ground about it.
    fn next_street(&mut self, openness: f64) -> DVec3 {
        let (novelty, sites) = (self.novelty(), self.sites);
        sites.street(self.last(), LEG_M, &mut self.rng, |feet| 2.0 * novelty(feet) + openness * sites.openness(feet))
    }

    fn guards(&mut self, squad: &str, posts: Vec<Post>, weapon: &str, guard_m: f64) {
        self.militia.extend(posts.into_iter().map(|(feet, faced)| GroupSpec {
            squad: squad.into(),
            spawn: to_centimetre(feet).into(),
            facing_deg: facing_deg(feet, faced),
            weapons: [weapon].into_iter().collect(),
            guard_m: guard_m.into(),
            ..GroupSpec::default()
        }));
    }

    fn walkers(squad: &str, count: usize, stops: &[DVec3]) -> GroupSpec {
        GroupSpec {
            squad: squad.into(),
            count: (count as u32).into(),
            spawn: to_centimetre(stops[stops.len() - 1]).into(),
            route: Points::from_iter(stops.iter().copied().map(to_centimetre)).into(),
            ..GroupSpec::default()
        }
    }

    /// They come from one side, out of sight, after a delay. Gives their squad's name.
    fn arrivals(&mut self, count: usize, to: DVec3, side: DVec2, delay_s: f64) -> String {
        let (sites, last, squad) = (self.sites, self.last(), format!("wave-{}", self.militia.len()));
        let merit = |feet: DVec3| {
            let is_seen = [to, last].into_iter().any(|from| sites.is_in_view(from, feet) || from.distance(feet) < 30.0);
            side.dot((feet - to).truncate().normalize_or_zero()) - 3.0 * f64::from(is_seen)
        };
        let spawn = to_centimetre(sites.street(to, ARRIVAL_M, &mut self.rng, merit)).into();
        let wave = Self::walkers(&squad, count, &[to]);
        self.militia.push(GroupSpec { spawn, gait: Gait::Run.into(), delay_s: delay_s.into(), ..wave });
        squad
    }

    /// The delay counts from when the last objective is met.
    fn reinforce(&mut self, count: usize, to: DVec3, side: DVec2, delay_s: f64) {
        let squad = self.arrivals(count, to, side, delay_s);
        self.objectives.last_mut().into_iter().for_each(|objective| objective.brings.push(squad.clone()));
    }

    fn any_side(&mut self) -> DVec2 {
        DVec2::from_angle(self.rng.random_range(0.0..std::f64::consts::TAU))
    }

    /// Guards in its rooms, and a picket at its door. Gives the rooms' posts that are left over.
    fn garrison(&mut self, house: &House, squad: &str, count: usize, spare: usize) -> Vec<Post> {
        let mut posts = self.sites.posts_in(house, count + spare, &mut self.rng);
        let left = posts.drain(..spare).collect();
        self.guards(squad, posts, "old_smg", 4.0);
        let picket = self.sites.posts_about(house.entrance, self.last(), 2, &mut self.rng);
        self.guards(&format!("{squad}-picket"), picket, "old_rifle", 5.0);
        left
    }

    fn clear(&mut self) -> Result<(DVec3, ObjectiveSpec)> {
        let house = self.next_house()?;
        self.garrison(house, "garrison", 4 + self.more, 0);
        let objective = ObjectiveSpec {
            target: ["garrison"].into_iter().collect(),
            title: format!("Clear the {}", house.kind).into(),
            hint: "The militia hold its two lowest floors. Throw a stun grenade in before you go through a door."
                .into(),
            ..ObjectiveKind::Eliminate.into()
        };
        Ok((house.entrance, objective))
    }

    fn ambush(&mut self) -> (DVec3, ObjectiveSpec) {
        let (site, novelty) = (self.next_street(0.3), self.novelty());
        let second = self.sites.street(site, 18.0..28.0, &mut self.rng, &novelty);
        let third =
            self.sites.street(site, 18.0..28.0, &mut self.rng, |feet| novelty(feet) + feet.distance(second) / 40.0);
        // One that searched or retreated would end as a last man hidden somewhere in the town.
        let tactics = ["cover", "defend", "surrender", "dodge"].into_iter().collect();
        self.militia.push(GroupSpec { tactics, ..Self::walkers("patrol", 5 + self.more, &[second, third, site]) });
        let objective = ObjectiveSpec {
            target: ["patrol"].into_iter().collect(),
            title: "Ambush the patrol".into(),
            hint: "Its round is on your map. Post each pair beside it, and have them hold fire until it comes.".into(),
            ..ObjectiveKind::Eliminate.into()
        };
        (site, objective)
    }

    fn hold(&mut self) -> (DVec3, ObjectiveSpec) {
        const WAVES: [(usize, f64); 6] = [(2, 3.0), (2, 27.0), (3, 51.0), (3, 75.0), (4, 99.0), (4, 123.0)];
        const TURN_RAD: f64 = 2.4;
        let (site, mut side) = (self.next_street(3.0), self.any_side());
        let mut posts = self.sites.posts_about(site, self.last(), 3, &mut self.rng);
        self.guards("square", posts.split_off(posts.len().min(1)), "old_rifle", 6.0);
        self.guards("square", posts, "old_machine_gun", 3.0);
        let waves = WAVES.map(|(count, delay_s)| {
            side = side.rotate(DVec2::from_angle(TURN_RAD));
            self.arrivals(count + self.more / 2, site, side, delay_s)
        });
        let objective = ObjectiveSpec {
            waves: waves.into_iter().collect(),
            at: to_centimetre(site).into(),
            radius_m: 15.0.into(),
            time_s: HOLD_S.into(),
            title: "Take and hold the square".into(),
            hint: "They will come from several sides, and in greater numbers each time. Give each pair a side.".into(),
            ..ObjectiveKind::Hold.into()
        };
        (site, objective)
    }

    fn escort_to(site: DVec3, title: &str, hint: &str) -> ObjectiveSpec {
        ObjectiveSpec {
            member: CHARGE.into(),
            at: to_centimetre(site).into(),
            radius_m: 6.0.into(),
            title: title.into(),
            hint: hint.into(),
            ..ObjectiveKind::Escort.into()
        }
    }

    fn free(&mut self) -> Result<(DVec3, ObjectiveSpec)> {
        let (house, sites) = (self.next_house()?, self.sites);
        self.charge = self.garrison(house, "captors", 3 + self.more, 1).first().map(|&(feet, _)| feet);
        let street = sites.street(house.entrance, 9.0..14.0, &mut self.rng, |feet| sites.openness(feet));
        let title = format!("Free the hostage in the {}", house.kind);
        Ok((
            house.entrance,
            Self::escort_to(street, &title, "Bring her out to the street. Only stun grenades are safe in there."),
        ))
    }

    fn escort(&mut self) -> (DVec3, ObjectiveSpec) {
        let (novelty, last) = (self.novelty(), self.last());
        let site = self.sites.street(last, 65.0..90.0, &mut self.rng, novelty);
        let onward = (site - last).truncate().normalize_or_zero();
        let halfway = self.sites.street(last.midpoint(site), 0.0..8.0, &mut self.rng, |_| 0.0);
        self.reinforce(3 + self.more, halfway, onward, 1.0);
        self.reinforce(3, site, onward.perp(), 8.0);
        (site, Self::escort_to(site, "Get her out", "They will try to cut you off. Keep a pair in front of her."))
    }

    fn add(&mut self, goal: Goal) -> Result<()> {
        let (site, objective) = match goal {
            Goal::Clear => self.clear()?,
            Goal::Ambush => self.ambush(),
            Goal::Hold => self.hold(),
            Goal::Free => self.free()?,
            Goal::Escort => self.escort(),
        };
        let halfway = self.sites.street(self.last().midpoint(site), 0.0..10.0, &mut self.rng, |_| 0.0);
        // Somebody is always met on the way: at first a pair on its round, and later those who have heard the fight.
        if self.objectives.is_empty() {
            let near_site = self.sites.street(site, 10.0..18.0, &mut self.rng, |_| 0.0);
            self.militia.push(Self::walkers("sentries", 2, &[halfway, near_site]));
        } else if goal != Goal::Escort {
            let side = self.any_side();
            self.reinforce(2 + self.more, halfway, side, 1.0);
        }
        self.visited.push(site);
        self.objectives.push(objective);
        Ok(())
    }

    /// First aid, rounds and armour in the street by each objective.
    fn supplies(&mut self, weapon: &str) -> List<ItemSpec> {
        let (sites, rng) = (self.sites, &mut self.rng);
        let mut beside = || -> Key<Points> {
            let places =
                self.visited[1..].iter().map(|&site| to_centimetre(sites.street(site, 0.0..7.0, rng, |_| 0.0)));
            Points::from_iter(places).into()
        };
        let health = ItemSpec { kind: ItemKind::Health.into(), at: beside(), ..ItemSpec::default() };
        let ammo = ItemSpec {
            kind: ItemKind::Ammo.into(),
            name: weapon.into(),
            amount: 120.into(),
            at: beside(),
            ..ItemSpec::default()
        };
        let armour =
            ItemSpec { kind: ItemKind::Armour.into(), amount: 100.into(), at: beside(), ..ItemSpec::default() };
        [health, ammo, armour].into_iter().collect()
    }
}

/// The squad's main weapon, and its members: the player first, then alpha and bravo.
fn squad(kit: SquadKit) -> (&'static str, Vec<GroupSpec>) {
    let (main, stun_grenades) = if kit == SquadKit::Entry { ("smg", 4) } else { ("rifle", 2) };
    let armed = |first: &[&'static str]| GroupSpec {
        weapons: first.iter().copied().chain(["pistol", "frag_grenade", "stun_grenade", "smoke_grenade"]).collect(),
        ammo: first
            .iter()
            .map(|&name| (name, if name == "sniper" { 40 } else { 360 }))
            .chain([("stun_grenade", stun_grenades)])
            .collect(),
        ..GroupSpec::default()
    };
    let (own, gunner) =
        if kit == SquadKit::Support { (&["rifle", "sniper"][..], "machine_gun") } else { (&[main][..], main) };
    let you = GroupSpec { name: "you".into(), vital: true.into(), medkits: 3.into(), ..armed(own) };
    (main, vec![you, armed(&[gunner]), GroupSpec { count: 3.into(), ..armed(&[main]) }])
}

fn code_name(rng: &mut ChaCha8Rng) -> String {
    const FIRST: [&str; 10] =
        ["Amber", "Broken", "Copper", "Early", "Hollow", "Iron", "Long", "Quiet", "Salt", "Winter"];
    const SECOND: [&str; 10] =
        ["Anvil", "Bell", "Gate", "Harvest", "Heron", "Ladder", "Lantern", "Orchard", "Thorn", "Well"];
    format!("Operation {} {}", FIRST[rng.random_range(0..FIRST.len())], SECOND[rng.random_range(0..SECOND.len())])
}

/// Fills in `shared`, whose two teams are the squad and the militia.
pub fn draw(operation: &Operation, stage: &Stage, mut shared: ScenarioSpec) -> Result<ScenarioSpec> {
    let mut rng = random::stream(operation.seed, "operation", [1, operation.size as u64]);
    let name = code_name(&mut rng);
    let start = stage.place(if rng.random_bool(0.5) { "south-west" } else { "north-east" }, "the operation")?;
    let (sites, goals) = (Sites::of(stage, start), goals(operation.size, &mut rng));
    let (more, visited) = (operation.size as usize, vec![start.feet]);
    let mut plot =
        Plot { sites: &sites, rng, more, visited, militia: Vec::new(), charge: None, objectives: Vec::new() };
    goals.into_iter().try_for_each(|goal| plot.add(goal))?;

    let (weapon, mut members) = squad(operation.kit);
    members.extend(plot.charge.map(|feet| GroupSpec {
        name: CHARGE.into(),
        captive: true.into(),
        tactics: ["retreat", "dodge"].into_iter().collect(),
        weapons: Vec::new().into(),
        spawn: to_centimetre(feet).into(),
        ..GroupSpec::default()
    }));
    let items = plot.supplies(weapon);
    if let [own, militia] = shared.teams_mut() {
        own.value.spawn = to_centimetre(start.feet).into();
        // Some way along the route, since its first corner may be that of the nearest house.
        let route = stage.snap(plot.visited[1]).and_then(|goal| stage.nav.shortest_route(start, goal));
        let ahead = route
            .and_then(|route| route.samples(1.0).take(16).filter(|&feet| sites.is_in_view(start.feet, feet)).last());
        own.value.facing_deg = facing_deg(start.feet, ahead.unwrap_or(plot.visited[1]));
        own.value.members = members.into_iter().collect();
        own.value.objectives = plot.objectives.into_iter().collect();
        militia.value.members = plot.militia.into_iter().collect();
    }
    let size = OperationSize::ALL[operation.size as usize].0;
    let about = "The militia hold this town, and you have four soldiers. Townspeople are still about: mind your fire.";
    Ok(ScenarioSpec {
        name: name.into(),
        description: format!("{about} To share this operation, give its seed and size: {}, {size}.", operation.seed)
            .into(),
        crowds: [CrowdSpec { count: (10 + 5 * more as u32).into(), ..CrowdSpec::default() }].into_iter().collect(),
        items,
        ..shared
    })
}
