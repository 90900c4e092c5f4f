//! Opens the window, or says why it cannot be opened.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy_egui::EguiPlugin;

use super::live::Live;
use super::panel::Overlay;
use super::{Options, Viewpoint, screenshot};
use crate::Error;

const HEADLESS_REMEDY: &str = "`defilade trial`, `plan`, `run` and `replay --verify` need no display";

pub fn check_display() -> crate::Result<()> {
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none_or(|display| display.is_empty()) {
        return Err(no_display("DISPLAY is not set"));
    }
    Ok(())
}

pub fn open(live: Live, options: Options) -> crate::Result<()> {
    let failure = Arc::new(OnceLock::new());
    report_start_up_panics(failure.clone());
    let ran = panic::catch_unwind(AssertUnwindSafe(|| run(live, options, failure.clone())));
    match (failure.get(), ran) {
        (Some(error), _) => Err(error.clone()),
        (None, Ok(AppExit::Success)) => Ok(()),
        (None, Ok(AppExit::Error(_))) => {
            Err(Error::new("the window", "it closed on the error shown above").with_remedy(HEADLESS_REMEDY))
        }
        (None, Err(payload)) => panic::resume_unwind(payload),
    }
}

fn no_display(why: &str) -> Error {
    Error::new("the window", format!("there is no display to open it on: {why}"))
        .with_remedy(format!("run it on a desktop or under xvfb-run; {HEADLESS_REMEDY}"))
}

/// Bevy and winit panic when the display, a system library or a graphics driver is missing,
/// and offer no way to ask first.
fn report_start_up_panics(failure: Arc<OnceLock<Error>>) {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let message = info.payload_as_str().unwrap_or_default();
        let error = if message.contains("Failed to build event loop") {
            no_display("it cannot be reached, or the X11 libraries are missing")
        } else if message.contains("Unable to find a GPU") || message.contains("Failed to create wgpu surface") {
            Error::new("the window", "no graphics driver was found")
                .with_remedy(format!("install a Vulkan driver, such as mesa-vulkan-drivers; {HEADLESS_REMEDY}"))
        } else if message.contains("libxkbcommon") {
            Error::new("the window", "the library libxkbcommon-x11 is missing")
                .with_remedy(format!("install libxkbcommon-x11-0; {HEADLESS_REMEDY}"))
        } else if failure.get().is_some() {
            return;
        } else {
            return usual(info);
        };
        failure.get_or_init(|| error);
    }));
}

fn run(mut live: Live, options: Options, failure: Arc<OnceLock<Error>>) -> AppExit {
    let title = format!("Defilade: {} on {}", live.cast.scenario, live.stage.level.name);
    let is_still = options.screenshot.is_some();
    live.is_still = is_still;
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin {
                primary_window: Some(Window { title, resolution: (1280, 720).into(), ..default() }),
                ..default()
            })
            .set(LogPlugin { level: Level::ERROR, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: is_still, ..default() }),
    )
    .add_plugins(EguiPlugin::default())
    .insert_resource(super::cutaway::Cutaway::of(&live.stage, options.cut_z))
    .insert_resource(options.viewpoint.unwrap_or(if live.is_played { Viewpoint::Player } else { Viewpoint::Chase }))
    .insert_resource(live)
    .insert_resource(Overlay { is_open: options.layers.any() })
    .insert_resource(if options.layers.any() {
        options.layers
    } else {
        super::Layers { exposure: false, ..super::Layers::ALL }
    })
    .add_plugins(super::plugin);
    let closing = failure.clone();
    let close = move |world: &mut World| {
        if let Some(Err(error)) = world.remove_resource::<Live>().map(Live::close) {
            closing.get_or_init(|| error);
        }
    };
    app.add_systems(Last, close.after(bevy::window::ExitSystems).run_if(on_message::<AppExit>));
    if let Some(file) = options.screenshot {
        screenshot::take_and_exit(&mut app, file, failure);
    }
    app.run()
}
