//! A scenario's `[[items]]` and `[[props]]`.

use defilade_formats::document::Located;
use defilade_formats::{Error, Result};
use defilade_nav::level::{PropKind, limits};
use defilade_nav::mesh::{Place, Sampler};

use super::spec::{ItemKind, ItemSpec, ScenarioSpec, is_random};
use crate::combat::Armoury;
use crate::combat::kit::Arm;
use crate::physics::Props;
use crate::planning::Stage;
use crate::world::{Goods, Simulation};

const MAX_ITEMS: usize = 10_000;

pub fn place_props(spec: &ScenarioSpec, simulation: &mut Simulation) -> Result<()> {
    let stage = simulation.stage().clone();
    let count = |simulation: &Simulation| simulation.world.resource::<Props>().0.len();
    if spec.map_props.value == Some(false) {
        (0..count(simulation)).rev().for_each(|index| _ = simulation.replace_prop(index, None));
    }
    for Located { value: prop, origin } in spec.props.items() {
        let kinds = [PropKind::Crate, PropKind::Barrel].map(|kind| (kind.name(), kind));
        let kind = prop.kind.origin.choice(prop.kind.require()?, "kind of prop", &kinds)?;
        for place in stage.read_places(&prop.at)? {
            if count(simulation) >= limits::PROPS {
                return Err(origin.error(format!("is past the limit of {} props", limits::PROPS)));
            }
            if !simulation.replace_prop(usize::MAX, Some((kind, place.feet))) {
                return Err(origin.error("has no room, since other props fill the floor around it"));
            }
        }
    }
    Ok(())
}

pub struct PlacedItem {
    pub goods: Goods,
    pub place: Place,
    pub respawn_s: Option<f64>,
}

/// Random ones are on the largest part of the navmesh that is connected by walking alone.
fn item_places(item: &ItemSpec, index: u64, stage: &Stage) -> Result<Vec<Place>> {
    if !is_random(item.at.require()?) {
        return match item.count.given().or(item.seed.given()) {
            Some(key) => Err(key.error("applies only with at = \"random\"")),
            None => stage.read_places(&item.at),
        };
    }
    let count = item.count.within(1..=MAX_ITEMS as u32)?.unwrap_or(1);
    let nav = &stage.pedestrian_mesh().nav;
    if nav.largest_component().next().is_none() {
        return Err(item.at.error("needs floor on which a body can walk upright"));
    }
    let mut rng = defilade_nav::random::stream(item.seed.value.unwrap_or(1).into(), "items", [index, 0]);
    let ground = Sampler::new(nav, nav.largest_component());
    Ok((0..count).map(|_| ground.draw(&mut rng)).collect())
}

fn read_goods(item: &ItemSpec, armoury: &Armoury) -> Result<Goods> {
    let amount = |default| item.amount.within(1..=100_000).map(|amount| amount.unwrap_or(default));
    Ok(match item.kind.require()? {
        ItemKind::Weapon => {
            let weapon = armoury.get(item.name.require()?, item.name.place())?;
            let spare_rounds = item.amount.within(0..=100_000)?.unwrap_or(weapon.spare_rounds);
            Goods::Weapon { spare_rounds, arm: Arm::loaded(weapon) }
        }
        ItemKind::Ammo => {
            Goods::Ammo { kind: armoury.ammo(item.name.require()?, item.name.place())?, rounds: amount(30)? }
        }
        ItemKind::Health => Goods::Medkits(amount(1)?),
        ItemKind::Bandage => Goods::Bandages(amount(1)?),
        ItemKind::Armour => Goods::Armour(amount(50)?),
        ItemKind::Objective => {
            let unused = item.amount.refuse("does not apply to an objective item");
            unused.map_err(|error| error.with_remedy("give `at` a point for each"))?;
            Goods::Trophy(item.name.origin.name(item.name.require()?)?.into())
        }
    })
}

pub fn read_items(specs: &[Located<ItemSpec>], stage: &Stage, armoury: &Armoury) -> Result<Vec<PlacedItem>> {
    let mut items = Vec::new();
    for (index, Located { value: item, origin }) in (0..).zip(specs) {
        let goods = read_goods(item, armoury)?;
        let respawn_s = item.respawn_s.within(0.0..=86_400.0)?;
        let places = item_places(item, index, stage)?;
        items.extend(places.into_iter().map(|place| PlacedItem { goods: goods.clone(), place, respawn_s }));
        if items.len() > MAX_ITEMS {
            return Err(Error::new(
                &origin.place,
                format!("the scenario has more than the limit of {MAX_ITEMS} items"),
            ));
        }
    }
    Ok(items)
}
