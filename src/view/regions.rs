//! The overlay's Quartz regions, with their tags and the zones as the followed body's team knows them.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use glam::{DVec2, DVec3};

use super::mesh::Polygons;
use super::panel::Overlay;
use super::{Frame, Layers, Live};
use crate::export::{TAG_COLOURS, painted};
use crate::planning::Tag;
use crate::sim::{Percepts, Team};

#[derive(Component, PartialEq)]
struct Drawn {
    level: u32,
    zones: Vec<Option<Tag>>,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, redraw.in_set(Frame::Draw));
}

pub fn tag_colour(tag: Tag) -> Color {
    let [red, green, blue] = TAG_COLOURS[tag as usize];
    Color::srgb_u8(red, green, blue)
}

/// A recording does not hold what anybody knew, so there only friends count.
fn zones(live: &Live) -> Vec<Option<Tag>> {
    let (team, mut friends, mut enemies) = (live.cast.bodies[live.followed.index()].1, Vec::new(), Vec::new());
    let soldiers =
        (0..).map(crate::BodyId).zip(live.scene.poses.iter().zip(&live.cast.bodies)).take(live.cast.soldiers());
    for (id, (pose, _)) in soldiers.filter(|(_, (pose, (_, own)))| *own == team && pose.health > 0) {
        friends.push(pose.feet);
        let known = live.simulation().and_then(|it| it.get::<Percepts>(id)).into_iter().flat_map(|it| &it.contacts);
        enemies
            .extend(known.filter(|it| ![team, Team::CIVILIAN].contains(&it.team) && it.is_in_play()).map(|it| it.feet));
    }
    let name = live.cast.teams.get(usize::from(team.0)).map_or("", String::as_str);
    live.stage.tags().zones(&live.stage, name, &friends, &enemies)
}

fn polygons(live: &Live, Drawn { level, zones }: &Drawn) -> Polygons {
    let (stage, mut polygons) = (&*live.stage, Polygons::default());
    for (area, _, [red, green, blue]) in painted(stage, *level) {
        let (own, zone) = (Color::srgb_u8(red, green, blue), zones[stage.ground().quartz.base_region(area).index()]);
        let colour = zone.map_or(own, |tag| own.mix(&tag_colour(tag), 0.75)).with_alpha(0.7);
        polygons.add(stage.nav.area(area).corners().map(|corner| corner + DVec3::Z * 0.04), DVec3::Z, colour);
    }
    for spot in &stage.tags().spots {
        let radius_m = if spot.tag == Tag::Cover { 0.25 } else { 0.6 };
        let corners =
            [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| spot.place.feet + (way * radius_m).extend(0.07));
        polygons.add(corners, DVec3::Z, tag_colour(spot.tag));
    }
    polygons
}

fn redraw(
    mut commands: Commands,
    (live, overlay, layers): (Res<Live>, Res<Overlay>, Res<Layers>),
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    drawn: Query<(Entity, &Drawn)>,
) {
    let wanted = (overlay.is_open && layers.regions).then(|| Drawn { level: layers.region_level, zones: zones(&live) });
    if drawn.single().ok().map(|(_, drawn)| drawn) != wanted.as_ref() {
        drawn.iter().for_each(|(entity, _)| commands.entity(entity).despawn());
        if let Some((mesh, wanted)) = wanted.and_then(|wanted| Some((polygons(&live, &wanted).into_mesh()?, wanted))) {
            let material = materials.add(StandardMaterial { unlit: true, alpha_mode: AlphaMode::Blend, ..default() });
            commands.spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(material), NotShadowCaster, wanted));
        }
    }
}
