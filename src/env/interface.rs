//! A scenario's `[task]` table: what its learners observe, how they act and what they are paid for.

use std::collections::BTreeMap;

use defilade_formats::document::{Entries, Key, Located, Node, Origin, is_same_name};
use defilade_formats::{Error, Result};
use serde::{Deserialize, Serialize};

use super::actions::{ActionKind, Actions};
use super::controls::Control;
use super::observations::Output;
use super::parts::Part;
use super::terms::{TERMS, Term};
use crate::scenario::spec::List;
use crate::world::Speech;

const MAX_SLOTS: u32 = 256;
const MAX_PIXELS_A_SIDE: u32 = 1024;
const MAX_PHRASES: usize = 64;
const MAX_FRAME_SKIP: u32 = 600;
const DEFAULT_FRAME_SKIP: u32 = 6;
const DEFAULT_IMAGE: [usize; 2] = [84, 84];

#[derive(Debug, Deserialize)]
struct TaskSpec {
    agents: List<String>,
    observe: List<String>,
    vector: List<String>,
    slots: Key<Entries<u32>>,
    rays: Key<u32>,
    image: List<u32>,
    flat_images: Key<bool>,
    actions: Key<ActionKind>,
    controls: List<String>,
    human_limits: Key<bool>,
    frame_skip: Key<u32>,
    radio: List<String>,
    reward: Key<Entries<f64>>,
    team_reward: Key<f64>,
}

/// A `[task]` table that has been checked.
#[derive(Debug, Clone)]
pub struct Interface {
    /// Members or teams.
    pub agents: Vec<Located<String>>,
    pub outputs: Vec<Output>,
    pub vector: Vec<Part>,
    /// How many rows each part has.
    pub rows: [usize; Part::ALL.len()],
    pub image: [usize; 2],
    /// Its images have no channel axis, as in the `-v1` tasks.
    has_flat_images: bool,
    pub actions: Actions,
    pub weights: [f64; TERMS.len()],
    team_reward: f64,
    pub guides: Guides,
}

/// The routes that a learner keeps up. They cost time, so it keeps only those that are used.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Guides {
    pub to_enemy: bool,
    pub safe_route: bool,
}

/// A task's spaces, for a binding to build its own from.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Description {
    /// Each array of an observation: its name, its shape, and whether it holds bytes.
    outputs: Vec<(&'static str, Vec<usize>, bool)>,
    has_flat_images: bool,
    /// The parts of `vector`: each one's name, rows and columns.
    vector: Vec<(&'static str, usize, &'static [&'static str])>,
    action_kind: ActionKind,
    action_names: Vec<String>,
    /// How many choices each number of a discrete action has.
    action_sizes: Vec<usize>,
    /// The least and most of each number of a continuous one.
    action_bounds: Vec<[f64; 2]>,
    phrases: Vec<String>,
    frame_skip: u64,
    weights: BTreeMap<&'static str, f64>,
    team_reward: f64,
}

/// Each name at most once.
fn read_names<T: Copy + PartialEq>(key: &List<String>, what: &str, known: &[(&str, T)]) -> Result<Option<Vec<T>>> {
    key.read(|names, origin| {
        let mut chosen = Vec::new();
        for name in names {
            let choice = name.origin.choice(&name.value, what, known)?;
            if chosen.contains(&choice) {
                return Err(name.error(format!("lists `{}` twice", name.value)));
            }
            chosen.push(choice);
        }
        if chosen.is_empty() { Err(origin.error(format!("must name at least one {what}"))) } else { Ok(chosen) }
    })
}

impl TaskSpec {
    fn actions(&self) -> Result<Actions> {
        if let Some(extra) = self.radio.items().get(MAX_PHRASES) {
            return Err(extra.error(format!("has more than the limit of {MAX_PHRASES} phrases")));
        }
        let radio =
            self.radio.items().iter().map(|phrase| Ok(super::controls::on_radio(phrase.origin.name(&phrase.value)?)));
        let phrases: Vec<Speech> = radio.collect::<Result<_>>()?;
        if let Some(index) = (1..phrases.len()).find(|&index| phrases[..index].contains(&phrases[index])) {
            return Err(self.radio.error(format!("lists `{}` twice", phrases[index].phrase)));
        }
        let known = Control::ALL.map(|control| (control.name(), control));
        let is_usable = |control: &Control| *control != Control::Radio || !phrases.is_empty();
        let controls = read_names(&self.controls, "control", &known)?;
        if !controls.iter().flatten().all(is_usable) {
            return Err(self
                .controls
                .error("has `radio`, but the task has no phrases")
                .with_remedy("list them as `radio`"));
        }
        Ok(Actions {
            kind: self.actions.value.unwrap_or(ActionKind::Continuous),
            controls: controls.unwrap_or_else(|| Control::ALL.into_iter().filter(is_usable).collect()),
            has_human_limits: self.human_limits.value.unwrap_or(true),
            frame_skip: self.frame_skip.within(1..=MAX_FRAME_SKIP)?.unwrap_or(DEFAULT_FRAME_SKIP).into(),
            phrases,
        })
    }

    fn rows(&self) -> Result<[usize; Part::ALL.len()]> {
        let mut rows = Part::ALL.map(|part| part.default_slots().unwrap_or(1));
        let slotted =
            Vec::from_iter(Part::ALL.into_iter().filter(|it| it.default_slots().is_some()).map(|it| (it.name(), it)));
        for Located { value: count, origin } in self.slots.entries() {
            rows[origin.choice(&origin.key, "part with slots", &slotted)? as usize] =
                origin.within(*count, 1..=MAX_SLOTS)? as usize;
        }
        rows[Part::Rays as usize] = self.rays.within(0..=MAX_SLOTS)?.unwrap_or(16) as usize;
        Ok(rows)
    }

    fn image(&self) -> Result<Option<[usize; 2]>> {
        self.image.read(|sides, origin| match &sides[..] {
            [width, height] => {
                let side = |side: &Located<u32>| origin.within(side.value, 1..=MAX_PIXELS_A_SIDE).map(|it| it as usize);
                Ok([side(width)?, side(height)?])
            }
            _ => Err(origin.error("must be a width and a height")),
        })
    }

    fn weights(&self) -> Result<[f64; TERMS.len()]> {
        let (mut weights, terms) = ([0.0; TERMS.len()], Vec::from_iter(TERMS.into_iter().zip(0..)));
        if self.reward.get().is_none() {
            (weights[Term::Won as usize], weights[Term::Lost as usize]) = (1.0, -1.0);
        }
        for Located { value: weight, origin } in self.reward.entries() {
            weights[origin.choice::<usize>(&origin.key, "term", &terms)?] = origin.within(*weight, -1e9..=1e9)?;
        }
        Ok(weights)
    }
}

impl Interface {
    /// `is_changed` tells whether the user has overridden a key. With `needs_all_terms`, no weight says which are used.
    pub fn read(table: &Node, is_changed: &dyn Fn(&str) -> bool, needs_all_terms: bool) -> Result<Self> {
        let spec: TaskSpec = table.deserialize()?;
        let outputs = read_names(&spec.observe, "part", &Vec::from_iter(Output::all().map(|it| (it.name(), it))))?;
        let (image, actions, weights) = (spec.image()?, spec.actions()?, spec.weights()?);
        let adds_images = outputs.is_none() && image.is_some();
        let has_flat_images = adds_images && spec.flat_images.or_default();
        let outputs = outputs.unwrap_or_else(|| match (adds_images, has_flat_images) {
            (_, true) => vec![Output::Vector, Output::Range, Output::Labels],
            (true, _) => vec![Output::Vector, Output::Rgb, Output::Depth, Output::Labels],
            _ => vec![Output::Vector],
        });
        let vector = read_names(&spec.vector, "part", &Part::ALL.map(|part| (part.name(), part)))?;
        let vector = vector.unwrap_or_else(|| Part::DEFAULT.into());
        let is_observed =
            |part| outputs.contains(&Output::Part(part)) || outputs.contains(&Output::Vector) && vector.contains(&part);
        let is_paid = |term: Term| needs_all_terms || weights[term as usize] != 0.0;
        let (is_macro, mut rows) = (actions.kind == ActionKind::Macro, spec.rows()?);
        rows[Part::Messages as usize] = if is_macro { 0 } else { actions.phrases.len() };

        // A key of the file may be left idle by a setting, but not by the file itself.
        let refuse_idle = |key: Option<&Origin>, is_idle: bool, causes: &[&str], why: &str| -> Result<()> {
            let key = key.filter(|key| is_idle && (is_changed(&key.key) || !causes.iter().any(|it| is_changed(it))));
            key.map_or(Ok(()), |key| Err::<(), Error>(key.error(format!("has no effect, since {why}"))))
        };
        let seeing = ["observe", "vector"];
        refuse_idle(spec.image.given(), !outputs.iter().any(|it| it.is_image()), &seeing, "no image is observed")?;
        refuse_idle(spec.rays.given(), !is_observed(Part::Rays), &seeing, "they are not observed")?;
        refuse_idle(spec.vector.given(), !outputs.contains(&Output::Vector), &seeing, "it is not observed")?;
        refuse_idle(
            spec.controls.given().or(spec.human_limits.given()),
            is_macro,
            &["actions"],
            "the actions are macros",
        )?;
        for Located { origin, .. } in spec.slots.entries() {
            let is_used = Part::ALL.into_iter().any(|part| is_same_name(part.name(), &origin.key) && is_observed(part));
            let is_idle = !is_used && (is_changed("slots") || !seeing.into_iter().any(is_changed));
            refuse_idle(Some(origin), is_idle, &[], "it is not observed")?;
        }
        if outputs.contains(&Output::Part(Part::Messages)) && rows[Part::Messages as usize] == 0 {
            return Err(spec.observe.error("has `messages`, but these actions say no phrases"));
        } else if actions.kind == ActionKind::Commands {
            return Err(spec.actions.error("can be `commands` only for a recording, which chooses that itself"));
        }
        Ok(Self {
            agents: spec.agents.items().to_vec(),
            guides: Guides {
                to_enemy: is_observed(Part::Compass) || is_paid(Term::Approach) || is_macro,
                safe_route: is_observed(Part::SafeRoute) || is_paid(Term::WaryProgress),
            },
            rows,
            image: image.unwrap_or(DEFAULT_IMAGE),
            team_reward: spec.team_reward.within(0.0..=1.0)?.unwrap_or(0.0),
            outputs,
            vector,
            has_flat_images,
            actions,
            weights,
        })
    }

    pub fn size_of(&self, part: Part) -> usize {
        self.rows[part as usize] * part.columns().len()
    }

    pub fn describe(&self) -> Description {
        Description {
            outputs: self.outputs.iter().map(|it| (it.name(), it.shape(self), it.holds_bytes())).collect(),
            has_flat_images: self.has_flat_images,
            vector: self.vector.iter().map(|&part| (part.name(), self.rows[part as usize], part.columns())).collect(),
            action_kind: self.actions.kind,
            action_names: self.actions.names(),
            action_sizes: self.actions.sizes(),
            action_bounds: self.actions.bounds(),
            phrases: self.actions.phrases.iter().map(|speech| speech.phrase.to_string()).collect(),
            frame_skip: self.actions.frame_skip,
            weights: TERMS.into_iter().zip(self.weights).filter(|&(_, weight)| weight != 0.0).collect(),
            team_reward: self.team_reward,
        }
    }
}
