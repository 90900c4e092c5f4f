//! The plugin as a game uses it, in a headless app with a fixed frame time.

mod crowds;
mod levels;
mod routes;
mod sight;

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use defilade_bevy_nav::*;

const FRAME_S: f32 = 1.0 / 60.0;

struct Game(App);

impl Game {
    /// With no level.
    fn empty() -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, NavPlugin));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(FRAME_S)));
        Self(app)
    }

    /// A floor from -20 to 20 m each way, at height 0.
    fn yard() -> Self {
        let mut game = Self::empty();
        game.block([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]);
        game
    }

    /// The yard, divided along Z by a wall with a gap of each width at each Z.
    fn walled(gaps: &[(f32, f32)]) -> Self {
        let (mut game, mut from) = (Self::yard(), -20.0);
        for &(z, width_m) in gaps.iter().chain([&(20.0, 0.0)]) {
            game.block([-0.2, 0.0, from], [0.2, 3.0, z - width_m / 2.0]);
            from = z + width_m / 2.0;
        }
        game
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.0.world_mut().spawn(bundle).id()
    }

    fn block(&mut self, min: [f32; 3], max: [f32; 3]) -> Entity {
        let [min, max] = [min, max].map(Vec3::from);
        self.spawn((NavLevel, NavTriangles::cuboid(max - min), Transform::from_translation(min.midpoint(max))))
    }

    fn walker(&mut self, agent: NavAgent, from: Vec3, to: Vec3) -> Entity {
        self.spawn((agent, NavWalker, Transform::from_translation(from), NavTarget::Point(to)))
    }

    fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.0.world_mut().entity_mut(entity).insert(bundle);
    }

    fn navigation(&self) -> &Navigation {
        self.0.world().resource()
    }

    fn at(&self, entity: Entity) -> Vec3 {
        self.0.world().get::<Transform>(entity).unwrap().translation
    }

    fn status(&self, entity: Entity) -> NavStatus {
        *self.0.world().get(entity).unwrap()
    }

    fn is_busy(&mut self) -> bool {
        let mut routes = self.0.world_mut().query::<&NavRoute>();
        !self.navigation().is_ready() || routes.iter(self.0.world()).any(NavRoute::is_searching)
    }

    /// One frame. Time stands still until its builds and searches are done, so that no result depends on the machine's speed.
    fn frame(&mut self) {
        self.0.update();
        self.0.world_mut().resource_mut::<Time<Virtual>>().pause();
        for wait in 0.. {
            assert!(wait < 100_000, "a build or a search never ends");
            if !self.is_busy() {
                break;
            }
            std::thread::sleep(Duration::from_micros(300));
            self.0.update();
        }
        self.0.world_mut().resource_mut::<Time<Virtual>>().unpause();
    }

    /// Runs until all the agents have stopped, and returns the first one's trail.
    fn run(&mut self, agents: &[Entity], limit_s: f32, mut on_frame: impl FnMut(&mut Self)) -> Vec<Vec3> {
        let mut trail = vec![self.at(agents[0])];
        for frame in 0..(limit_s / FRAME_S) as u32 {
            self.frame();
            on_frame(self);
            trail.push(self.at(agents[0]));
            if frame > 3 && agents.iter().all(|&it| matches!(self.status(it), NavStatus::Arrived | NavStatus::Blocked))
            {
                return trail;
            }
        }
        panic!("still going: {:?}", agents.iter().map(|&it| (self.status(it), self.at(it))).collect::<Vec<_>>());
    }

    fn trail(&mut self, agent: Entity) -> Vec<Vec3> {
        self.run(&[agent], 60.0, |_| {})
    }

    /// The queries for the default agent, once all is built.
    fn queries(&mut self) -> NavQueries<'_> {
        self.0.world_mut().resource_mut::<Navigation>().prepare(&NavAgent::default()).unwrap();
        (0..3).for_each(|_| self.frame());
        self.navigation().for_agent(&NavAgent::default()).unwrap()
    }
}

fn ground(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

fn length_m(trail: &[Vec3]) -> f32 {
    trail.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// The Z at which a trail first passes X = 0.
fn crossing_z(trail: &[Vec3]) -> f32 {
    trail.windows(2).find(|pair| pair[0].x * pair[1].x <= 0.0).unwrap()[0].z
}
