//! The arrays of an observation, and filling them.

use std::cell::RefCell;

use glam::DVec3;
use wide::f32x4;

use super::Task;
use super::interface::Interface;
use super::learner::Learner;
use super::parts::{self, Part};
use crate::render::{self, Canvas, Scenery};
use crate::world::Simulation;

/// `depth` is 255 at this distance, and `range` is 1 at the next.
const DEPTH_M: f32 = 100.0;
const RANGE_M: f32 = 50.0;

thread_local! {
    /// One for each thread and not for each episode, so that it stays in the processor's cache.
    pub static CANVAS: RefCell<Canvas> = RefCell::default();
}

/// One array of an observation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Output {
    Vector,
    Rgb,
    Depth,
    Range,
    Labels,
    TopDown,
    Part(Part),
}

impl Output {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Vector, Self::Rgb, Self::Depth, Self::Range, Self::Labels, Self::TopDown]
            .into_iter()
            .chain(Part::ALL.map(Self::Part))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Vector => "vector",
            Self::Rgb => "rgb",
            Self::Depth => "depth",
            Self::Range => "range",
            Self::Labels => "labels",
            Self::TopDown => "top_down",
            Self::Part(part) => part.name(),
        }
    }

    pub fn is_image(self) -> bool {
        !matches!(self, Self::Vector | Self::Part(_))
    }

    pub fn holds_bytes(self) -> bool {
        self.is_image() && self != Self::Range
    }

    pub fn shape(self, interface: &Interface) -> Vec<usize> {
        let [width, height] = interface.image;
        match self {
            Self::Vector => vec![interface.vector.iter().map(|&part| interface.size_of(part)).sum()],
            Self::Rgb | Self::TopDown => vec![height, width, 3],
            Self::Depth | Self::Range | Self::Labels => vec![height, width, 1],
            Self::Part(part) if part.has_rows() => vec![interface.rows[part as usize], part.columns().len()],
            Self::Part(part) => vec![interface.size_of(part)],
        }
    }
}

/// The numbers of one output, for one agent after another.
#[derive(Debug, Clone, PartialEq)]
pub enum Array {
    /// From -1 to 1.
    Floats(Vec<f32>),
    /// Pixels, or the mask of actions.
    Bytes(Vec<u8>),
}

/// One agent's share of an [`Array`].
pub enum Cells<'a> {
    /// Of [`Array::Floats`].
    Floats(&'a mut [f32]),
    /// Of [`Array::Bytes`].
    Bytes(&'a mut [u8]),
}

/// An array for each output of a task, and last one for the mask of actions.
#[derive(Debug, Clone, PartialEq)]
pub struct Observations {
    /// They are all 0 until they are written.
    pub arrays: Vec<Array>,
    agents: usize,
}

impl Observations {
    /// With room for so many agents, of one episode or of several.
    pub fn new(task: &Task, agents: usize) -> Self {
        let interface = &task.interface;
        let array = |output: &Output| {
            let count = agents * output.shape(interface).iter().product::<usize>();
            if output.holds_bytes() { Array::Bytes(vec![0; count]) } else { Array::Floats(vec![0.0; count]) }
        };
        let mask = Array::Bytes(vec![0; agents * interface.actions.mask_size()]);
        Self { arrays: interface.outputs.iter().map(array).chain([mask]).collect(), agents }
    }

    /// Each agent's share of each array.
    pub fn rows(&mut self) -> Vec<Vec<Cells<'_>>> {
        fn shares<T>(mut all: &mut [T], count: usize) -> impl Iterator<Item = &mut [T]> {
            let size = all.len() / count.max(1);
            std::iter::from_fn(move || all.split_off_mut(..size))
        }
        let (agents, outputs) = (self.agents, self.arrays.len());
        let mut rows: Vec<Vec<Cells>> = (0..agents).map(|_| Vec::with_capacity(outputs)).collect();
        for array in &mut self.arrays {
            match array {
                Array::Floats(all) => {
                    rows.iter_mut().zip(shares(all, agents)).for_each(|(row, it)| row.push(Cells::Floats(it)))
                }
                Array::Bytes(all) => {
                    rows.iter_mut().zip(shares(all, agents)).for_each(|(row, it)| row.push(Cells::Bytes(it)))
                }
            }
        }
        rows
    }
}

/// A match at the end of a step.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub simulation: &'a Simulation,
    /// When the step began.
    pub since_tick: u64,
    pub blasts: &'a [(DVec3, f64)],
}

impl<'a> Moment<'a> {
    pub fn view(self, learner: &Learner, scenery: &'a Scenery, size: [usize; 2]) -> render::View<'a> {
        let Self { simulation, since_tick, blasts } = self;
        render::View { simulation, scenery, viewer: learner.body, size, since_tick, blasts }
    }

    fn write_images(self, learner: &Learner, interface: &Interface, row: &mut [Cells], canvas: &mut Canvas) {
        let (scenery, mut is_drawn) = (Scenery::of(self.simulation.stage()), false);
        let view = self.view(learner, &scenery, interface.image);
        for (&output, cells) in interface.outputs.iter().zip(row).filter(|(output, _)| output.is_image()) {
            if output == Output::TopDown {
                view.draw_from_above(false, canvas);
            } else if !is_drawn {
                view.draw(canvas);
            }
            is_drawn = output != Output::TopDown;
            match (output, cells) {
                (Output::Depth, Cells::Bytes(pixels)) => canvas.write_ranges(pixels, |range_m| {
                    let share = (range_m * (1.0 / DEPTH_M)).fast_min(f32x4::ONE).sqrt();
                    let [a, b, c, d] = (share * 255.0).fast_round_int().to_array();
                    [a as u8, b as u8, c as u8, d as u8]
                }),
                (Output::Labels, Cells::Bytes(pixels)) => canvas.write_labels(pixels),
                (_, Cells::Bytes(pixels)) => canvas.write_colours(&scenery, pixels),
                (_, Cells::Floats(pixels)) => {
                    canvas.write_ranges(pixels, |range_m| (range_m / RANGE_M).fast_min(f32x4::ONE).to_array());
                }
            }
        }
    }

    /// Fills one of [`Observations::rows`].
    pub fn observe(self, learner: &Learner, interface: &Interface, row: &mut [Cells]) {
        let Self { simulation, since_tick, .. } = self;
        let Some((body, percepts)) = simulation.get(learner.body).zip(simulation.get(learner.body)) else { return };
        let view = parts::View { simulation, body, percepts, learner, phrases: &interface.actions.phrases, since_tick };
        for (output, cells) in interface.outputs.iter().zip(&mut *row) {
            match (output, cells) {
                (Output::Part(part), Cells::Floats(cells)) => view.write(*part, cells),
                (Output::Vector, Cells::Floats(cells)) => {
                    interface.vector.iter().fold(0, |start, &part| {
                        let end = start + interface.size_of(part);
                        view.write(part, &mut cells[start..end]);
                        end
                    });
                }
                _ => {}
            }
        }
        if interface.outputs.iter().any(|output| output.is_image()) {
            CANVAS.with_borrow_mut(|canvas| self.write_images(learner, interface, row, canvas));
        }
        if let Some(Cells::Bytes(mask)) = row.last_mut() {
            interface.actions.write_mask(learner, body, simulation, mask);
        }
    }
}
