//! Saves one frame and exits.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bevy::diagnostic::FrameCount;
use bevy::image::ImageFormat;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};

use crate::{Error, files};

/// By this frame the meshes and shadows are on the GPU and egui has laid itself out.
const SETTLED_FRAME: u32 = 8;

pub fn take_and_exit(app: &mut App, file: PathBuf, failure: Arc<OnceLock<Error>>) {
    app.add_systems(Update, move |mut commands: Commands, frame: Res<FrameCount>| {
        if frame.0 == SETTLED_FRAME {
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

fn save(image: &Image, file: &Path) -> crate::Result<()> {
    let failed =
        |cause: &dyn std::fmt::Display| Error::new(file.display(), format!("the frame cannot be encoded: {cause}"));
    let format = ImageFormat::Png.as_image_crate_format().ok_or_else(|| failed(&"no PNG encoder"))?;
    let mut png = Cursor::new(Vec::new());
    image
        .clone()
        .try_into_dynamic()
        .map_err(|error| failed(&error))?
        .to_rgb8()
        .write_to(&mut png, format)
        .map_err(|error| failed(&error))?;
    files::write(file, png.get_ref())
}
