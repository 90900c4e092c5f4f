//! Opens the window, or says why it cannot be opened.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy_egui::{EguiGlobalSettings, EguiPlugin};
use defilade_formats::Error;

use super::camera::{Rig, Viewpoint};
use super::cutaway::Cutaway;
use super::loading::Loading;
use super::meter::{Meter, Report};
use super::render::Canvas;
use super::screens::Notices;
use super::settings::Settings;
use super::{Live, Options, Quality, Screen, screenshot};

const HEADLESS_REMEDY: &str = "`defilade trial`, `plan`, `run` and `replay --verify` need no display";

pub fn check_display() -> defilade_formats::Result<()> {
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none_or(|display| display.is_empty()) {
        return Err(no_display("DISPLAY is not set"));
    }
    Ok(())
}

/// Gives the report on the frames that it was asked to measure.
pub fn open(live: Live, options: Options) -> defilade_formats::Result<Option<Report>> {
    let (failure, report) = (Arc::new(OnceLock::new()), Arc::new(OnceLock::new()));
    report_start_up_panics(failure.clone());
    let ran = panic::catch_unwind(AssertUnwindSafe(|| run(live, options, failure.clone(), report.clone())));
    match (failure.get(), ran) {
        (Some(error), _) => Err(error.clone()),
        (None, Ok(AppExit::Success)) => Ok(report.get().cloned()),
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

fn run(mut live: Live, options: Options, failure: Arc<OnceLock<Error>>, report: Arc<OnceLock<Report>>) -> AppExit {
    let is_unattended = options.screenshot.is_some() || options.frames.is_some();
    live.is_still = is_unattended;
    let mut notices = Notices::default();
    // A picture or a measurement does not depend on who makes it.
    let mut settings = if is_unattended { Settings::default() } else { Settings::load(&mut notices) };
    settings.layers = options.layers.unwrap_or(settings.layers);
    settings.layers.shows_in_play = options.layers.is_some() && options.screen == Screen::Playing;
    let usual = match live.played {
        _ if matches!(options.screen, Screen::Menu | Screen::Options) => Viewpoint::Scenic,
        Some(_) => Viewpoint::Player,
        None => Viewpoint::Chase,
    };
    let (viewpoint, rig) = Rig::for_shot(&live.stage, options.shot.unwrap_or(usual.into()));
    let mut app = App::new();
    let window =
        Window { title: "Defilade".to_owned(), resolution: options.size.unwrap_or((1280, 720)).into(), ..default() };
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin { primary_window: Some(window), ..default() })
            .set(TaskPoolPlugin { task_pool_options: super::job::pool_options() })
            .set(LogPlugin { level: Level::ERROR, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: is_unattended, ..default() }),
    )
    .add_plugins(EguiPlugin::default())
    .insert_resource(EguiGlobalSettings { auto_create_primary_context: false, ..default() })
    .insert_resource(Cutaway::of(&live.stage, options.cut_z))
    .insert_resource(Canvas::new(options.quality.or(options.screenshot.as_ref().map(|_| Quality::High))))
    .insert_resource(Loading::of(options.recipe, &live))
    .insert_resource(Meter::new(
        options.frames,
        if options.is_animated { screenshot::TICKS_A_FRAME } else { 1 },
        report,
    ))
    .insert_state(options.screen)
    .insert_resource(viewpoint)
    .insert_resource(rig)
    .insert_resource(settings)
    .insert_resource(notices)
    .insert_resource(live)
    .add_plugins(super::plugin);
    let closing = failure.clone();
    let close = move |world: &mut World| {
        if let Some(Err(error)) = world.remove_resource::<Live>().map(|mut live| live.close()) {
            closing.get_or_init(|| error);
        }
    };
    app.add_systems(Last, close.after(bevy::window::ExitSystems).run_if(on_message::<AppExit>));
    match options.screenshot {
        Some(file) => screenshot::take_and_exit(&mut app, file, options.is_animated, failure),
        None => _ = app.add_systems(Update, super::meter::exit_once_done),
    }
    app.run()
}
