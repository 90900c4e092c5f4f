//! Saves one frame and exits.

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use bevy::image::ImageFormat;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use defilade_formats::Error;
use defilade_formats::files::Destination;

use super::meter::Meter;

pub fn take_and_exit(app: &mut App, file: Destination, failure: Arc<OnceLock<Error>>) {
    app.add_systems(Update, move |mut commands: Commands, meter: Res<Meter>, mut is_taken: Local<bool>| {
        if meter.is_done() && !std::mem::replace(&mut *is_taken, true) {
            let (file, failure) = (file.clone(), failure.clone());
            commands.spawn(Screenshot::primary_window()).observe(
                move |captured: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| {
                    if let Err(error) = save(&captured.image, &file) {
                        failure.get_or_init(|| error);
                    }
                    exit.write(AppExit::Success);
                },
            );
        }
    });
}

fn save(image: &Image, file: &Destination) -> defilade_formats::Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(file.path().display(), format!("the frame cannot be encoded: {cause}"))
    };
    let format = ImageFormat::Png.as_image_crate_format().ok_or_else(|| failed(&"no PNG encoder"))?;
    let mut png = Cursor::new(Vec::new());
    image
        .clone()
        .try_into_dynamic()
        .map_err(|error| failed(&error))?
        .to_rgb8()
        .write_to(&mut png, format)
        .map_err(|error| failed(&error))?;
    file.write(png.get_ref())
}
