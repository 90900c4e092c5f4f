use super::*;
use crate::testing::{self, Sketch, at};
use crate::world::Items;

fn room_with(items: &str) -> Scenario {
    let sketch = Sketch::room(20.0).with([8.0, 8.0, 0.0], [12.0, 12.0, 3.0]);
    let text = format!(
        "limits.time_s = 60\n[teams.a]\nbrain = 'idle'\nweapons = []\nspawn = [1, 1, 0]\n\
         [[items]]\nkind = 'objective'\nname = 'gold'\nat = {items}"
    );
    testing::scenario(&sketch.stage(), &text)
}

#[test]
fn a_wall_follower_takes_what_lies_along_the_walls_of_a_room() {
    let scenario = room_with("[[10, 1, 0], [19, 10, 0], [10, 19, 0], [1, 10, 0]]");
    for agent in [Forager::Wall, Forager::Nearest, Forager::Trail] {
        let all = (1..=5).filter(|&seed| forage(&scenario, agent, seed, None).items == 4).count();
        assert!(all >= 4, "{agent:?} took all four with {all} of 5 seeds");
    }
}

#[test]
fn no_item_is_made_or_lost_and_drawing_a_map_changes_nothing() {
    let scenario = room_with("'random'\ncount = 30");
    for (_, agent) in Forager::ALL {
        let foray = foragers::live(agent, scenario.start(2), 2, None);
        let (carried, left) = (
            foray.quagent.inventory(&foray.simulation).len(),
            foray.simulation.world.resource::<Items>().lying().len(),
        );
        assert!(carried > 0 && carried + left == 30, "{agent:?} has {carried}, and {left} are left");
        let drawn = forage(&scenario, agent, 2, Some(&mut RayMap::blank(&scenario.stage)));
        assert_eq!(drawn.state_hash, format!("{:016x}", foray.simulation.state_hash()));
    }
}

#[test]
fn the_map_has_walls_where_the_room_has_them_and_nothing_inside_a_pillar() {
    let scenario = room_with("[10, 1, 0]");
    let (mut map, bounds) = (RayMap::blank(&scenario.stage), scenario.stage.level.space.bounds());
    forage(&scenario, Forager::Random, 1, Some(&mut map));
    let mut reader = png::Decoder::new(std::io::Cursor::new(map.png().unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let side = f64::from(reader.next_frame(&mut pixels).unwrap().width);
    let red_at = |point: glam::DVec3| {
        let px = ((point - bounds.centre()) / (1.02 * bounds.size().x) * at(1.0, -1.0, 0.0) + 0.5) * side;
        pixels[3 * (px.y as usize * side as usize + px.x as usize)]
    };
    let along = |y: f64, red: u8| (0..40).filter(|&x| red_at(at(8.2 + 0.09 * f64::from(x), y, 0.0)) == red).count();
    assert_eq!(along(10.0, 150), 40);
    assert!(along(8.0, 20) > 20 && along(6.0, 20) == 0 && along(6.0, 250) > 20);
}
