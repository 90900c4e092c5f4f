//! Draws copies of small meshes, asked for anew each frame. All copies of one mesh are one draw call.

use bevy::light::NotShadowCaster;
use bevy::mesh::MeshTag;
use bevy::prelude::*;
use defilade_formats::textures::Pattern;
use rustc_hash::FxHashMap;

use super::character_meshes::{self, Outfit, Still};
use super::shapes::Dye;
use super::skeleton::Bone;
use super::{Coat, Finish, Paints, Rgb, Shapes, things, weapons};
use crate::game::Frame;
use crate::replay::recording::Thing;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Model {
    Part(Outfit, Bone),
    /// A whole figure in one piece, for those who are far off.
    Figure(Outfit, Still),
    Weapon(weapons::Kind),
    /// The same, and a forearm, as the player holds them.
    Held(weapons::Kind),
    OwnArm,
    Thing(Thing),
    /// These have a radius of 1.
    Puff,
    Fireball,
    Halo,
    Flash,
    /// From the origin to 1 along Z.
    Streak,
    Chip,
}

impl Model {
    fn make(self) -> (Shapes, Finish) {
        let (mut shapes, tint) = (Shapes::default(), Coat::dyed(Dye::Tint, 255));
        match self {
            Self::Part(outfit, bone) => shapes = character_meshes::part(outfit, bone),
            Self::Figure(outfit, still) => shapes = character_meshes::whole(outfit, still),
            Self::Weapon(kind) | Self::Held(kind) => shapes = kind.shapes(),
            Self::OwnArm => shapes = character_meshes::own_arm(),
            Self::Thing(thing) => shapes = things::shapes(thing),
            Self::Puff | Self::Fireball => shapes.billboard(tint.patterned(Pattern::Billows)),
            Self::Halo => shapes.halo(tint),
            Self::Flash => shapes = super::effects::flash(tint),
            Self::Streak => shapes.lathe(3, &[[0.0, 0.0, 0.1, 0.1], [0.9, 0.0, 1.0, 1.0], [1.0, 0.0, 0.1, 0.1]], tint),
            Self::Chip => shapes.block([0.0; 3], [2.0; 3], tint),
        }
        let finish = match self {
            Self::Puff => Finish::Smoke,
            Self::Fireball => Finish::Flame,
            Self::Halo | Self::Flash | Self::Streak => Finish::Glow,
            _ => Finish::Plain,
        };
        (shapes, finish)
    }
}

#[derive(Default)]
struct Pool {
    wanted: Vec<(Transform, u32)>,
    look: Option<(Handle<Mesh>, Finish)>,
    /// The first `shown` of them are visible.
    entities: Vec<Entity>,
    shown: usize,
}

#[derive(Resource, Default)]
pub struct Models(FxHashMap<Model, Pool>);

impl Models {
    pub fn put(&mut self, model: Model, transform: Transform, tint: Rgb) {
        self.put_faint(model, transform, tint, 1.0);
    }

    pub fn put_faint(&mut self, model: Model, transform: Transform, [red, green, blue]: Rgb, opacity: f32) {
        let tag = u32::from_le_bytes([red, green, blue, (255.0 - 255.0 * opacity) as u8]);
        self.0.entry(model).or_default().wanted.push((transform, tag));
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Models>().add_systems(Update, place.in_set(Frame::Show));
}

fn place(
    mut commands: Commands,
    (mut models, paints, mut meshes): (ResMut<Models>, Res<Paints>, ResMut<Assets<Mesh>>),
    mut placed: Query<(&mut Transform, &mut MeshTag, &mut Visibility)>,
) {
    for (&model, Pool { wanted, look, entities, shown }) in &mut models.0 {
        let (mesh, finish) = look.get_or_insert_with(|| {
            let (shapes, finish) = model.make();
            (shapes.into_mesh().map(|mesh| meshes.add(mesh)).unwrap_or_default(), finish)
        });
        for &spare in entities.get(wanted.len()..*shown).unwrap_or_default() {
            placed.get_mut(spare).into_iter().for_each(|(.., mut visibility)| *visibility = Visibility::Hidden);
        }
        *shown = wanted.len();
        for (index, (transform, tag)) in wanted.drain(..).enumerate() {
            if let Some(mut parts) = entities.get(index).and_then(|&entity| placed.get_mut(entity).ok()) {
                parts.0.set_if_neq(transform);
                parts.1.set_if_neq(MeshTag(tag));
                parts.2.set_if_neq(Visibility::Inherited);
            } else {
                let casts_shadows = finish.casts_shadows() && !matches!(model, Model::Held(_) | Model::OwnArm);
                let mut entity = commands.spawn((Mesh3d(mesh.clone()), paints.of(*finish), transform, MeshTag(tag)));
                entities.push(entity.insert_if(NotShadowCaster, || !casts_shadows).id());
            }
        }
    }
}
