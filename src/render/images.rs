//! The images of a mesh level, as square textures.

use glam::UVec4;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// Its width, and its pixels.
fn decode(bytes: &[u8]) -> Option<(usize, Vec<[u8; 4]>)> {
    if !bytes.starts_with(b"\x89PNG") {
        let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGBA);
        let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options);
        let pixels = decoder.decode().ok()?;
        return Some((decoder.dimensions()?.0, pixels.as_chunks().0.to_vec()));
    }
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size().filter(|&size| size <= 1 << 28)?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    let opaque =
        |pixel: &[u8]| if let [red, green, blue, ..] = *pixel { [red, green, blue, 255] } else { [pixel[0]; 4] };
    Some((frame.width as usize, pixels.chunks(frame.color_type.samples()).map(opaque).collect()))
}

/// A square image of this side, each of whose pixels is the mean of those that it covers.
fn resized((width, pixels): (usize, &[[u8; 4]]), side: usize) -> Vec<[u8; 4]> {
    let span = |at: usize, length: usize| at * length / side..((at + 1) * length / side).max(at * length / side + 1);
    let mean = |index: usize| {
        let rows = span(index / side, pixels.len() / width);
        let covered = rows.flat_map(|row| &pixels[row * width..][span(index % side, width)]);
        let (sum, count) =
            covered.fold((UVec4::ZERO, 0), |(sum, count), it| (sum + UVec4::from(it.map(u32::from)), count + 1));
        (sum / count).to_array().map(|part| part as u8)
    };
    (0..side * side).map(mean).collect()
}

/// A PNG or JPEG file as a square of this side. With no file, or one that cannot be read, it is white.
pub fn decoded(file: Option<&[u8]>, side: usize) -> Vec<[u8; 4]> {
    let decoded = file.and_then(decode).filter(|(width, pixels)| (1..=pixels.len()).contains(width));
    let (width, pixels) = decoded.unwrap_or((1, vec![[255; 4]]));
    resized((width, &pixels), side)
}

/// A square image, and then each half as wide, down to one pixel.
pub fn mipmaps(pixels: Vec<[u8; 4]>, side: usize) -> impl Iterator<Item = Vec<[u8; 4]>> {
    let halved = |(side, pixels): &(usize, Vec<_>)| (*side > 1).then(|| (side / 2, resized((*side, pixels), side / 2)));
    std::iter::successors(Some((side, pixels)), halved).map(|(_, pixels)| pixels)
}
