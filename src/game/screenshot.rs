//! Saves one frame, or an animated PNG of many, and exits.

use std::sync::{Arc, Mutex, OnceLock};

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use defilade_formats::Error;
use defilade_formats::files::Destination;
use defilade_nav::clock::TICKS_PER_S;

use super::meter::Meter;

pub const TICKS_A_FRAME: u32 = 4;

/// In the order in which they were asked for; `None` until one has come back from the GPU.
type Frames = Arc<Mutex<Vec<Option<Image>>>>;

pub fn take_and_exit(app: &mut App, file: Destination, is_animated: bool, failure: Arc<OnceLock<Error>>) {
    let (frames, mut has_last) = (Frames::default(), false);
    app.add_systems(Update, move |mut commands: Commands, meter: Res<Meter>, mut exit: MessageWriter<AppExit>| {
        let Ok(mut taken) = frames.lock() else { return };
        if !has_last && (meter.is_done() || is_animated && meter.wants_a_tick()) {
            let (frames, index) = (frames.clone(), taken.len());
            taken.push(None);
            has_last = meter.is_done();
            commands.spawn(Screenshot::primary_window()).observe(move |captured: On<ScreenshotCaptured>| {
                frames.lock().into_iter().for_each(|mut frames| frames[index] = Some(captured.image.clone()));
            });
        } else if has_last && !taken.is_empty() && taken.iter().all(Option::is_some) {
            let png = encode(taken.drain(..).flatten().collect());
            let png =
                png.map_err(|cause| Error::new(file.path().display(), format!("the frame cannot be encoded: {cause}")));
            png.and_then(|png| file.write(&png)).unwrap_or_else(|error| _ = failure.set(error));
            exit.write(AppExit::Success);
        }
    });
}

/// After the first frame a pixel that has hardly changed is left transparent, so that a still camera costs little.
fn encode(frames: Vec<Image>) -> Result<Vec<u8>> {
    const UNSEEN: u8 = 6;
    let (size, is_animated, mut png) = (frames[0].size(), frames.len() > 1, Vec::new());
    let mut encoder = png::Encoder::new(&mut png, size.x, size.y);
    encoder.set_color(if is_animated { png::ColorType::Rgba } else { png::ColorType::Rgb });
    if is_animated {
        encoder.set_filter(png::Filter::NoFilter);
        encoder.set_animated(frames.len() as u32, 0)?;
        encoder.set_frame_delay(TICKS_A_FRAME as u16, TICKS_PER_S as u16)?;
        encoder.set_blend_op(png::BlendOp::Over)?;
    }
    let (mut writer, mut shown) = (encoder.write_header()?, vec![None::<[u8; 3]>; size.element_product() as usize]);
    for frame in frames {
        let pixels = frame.try_into_dynamic()?.to_rgb8();
        let changes = pixels.pixels().zip(&mut shown).flat_map(|(pixel, shown)| {
            if shown.is_some_and(|shown| (0..3).all(|part| shown[part].abs_diff(pixel.0[part]) <= UNSEEN)) {
                return [0; 4];
            }
            let [red, green, blue] = *shown.insert(pixel.0);
            [red, green, blue, 255]
        });
        let data: Vec<u8> = if is_animated { changes.collect() } else { pixels.to_vec() };
        writer.write_image_data(&data)?;
    }
    writer.finish()?;
    Ok(png)
}
