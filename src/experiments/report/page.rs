//! The pieces of a page. The templates escape all text.

use defilade_formats::error::printable;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::replay::recording::SIMULATION_VERSION;

/// Okabe and Ito's colours, which people with any common colour blindness can tell apart, and a grey.
const COLOURS: [[u8; 3]; 8] = [
    [213, 94, 0],
    [230, 159, 0],
    [0, 114, 178],
    [0, 158, 115],
    [204, 121, 167],
    [86, 180, 233],
    [0, 0, 0],
    [130, 130, 130],
];

/// A whole page. `size` says how much was run.
pub fn page(title: &str, size: &str, command: &str, body: Markup) -> Vec<u8> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content="Defilade";
                meta name="viewport" content="width=device-width";
                title { (printable(title)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (printable(title)) }
                p { (size) ", Defilade " (SIMULATION_VERSION) ". To repeat it:" }
                pre { (printable(command)) }
                (body)
            }
        }
    };
    page.into_string().into_bytes()
}

pub fn colour(index: usize) -> [u8; 3] {
    COLOURS[index % COLOURS.len()]
}

pub fn hex(index: usize) -> String {
    crate::export::hex(colour(index))
}

/// One entry of a legend.
pub fn key(colour: usize, name: &str) -> Markup {
    html! { span.key { i style={ "background:" (hex(colour)) } {} (printable(name)) } }
}

pub fn figure(title: &str, picture: Markup, caption: Markup) -> Markup {
    html! { figure { b { (printable(title)) } (picture) figcaption { (caption) } } }
}

pub fn figures(all: impl IntoIterator<Item = Markup>) -> Markup {
    html! { div.figures { @for figure in all { (figure) } } }
}

/// The first `text_columns` are set left and the rest, which hold numbers, right.
pub fn table<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    text_columns: usize,
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
) -> Markup {
    let class = |column: usize| (column < text_columns).then_some("text");
    html! {
        div.table {
            table {
                tr { @for (column, name) in header.iter().enumerate() { th class=[class(column)] { (name) } } }
                @for row in rows {
                    tr { @for (column, cell) in row.iter().enumerate() { td class=[class(column)] { (printable(cell)) } } }
                }
            }
        }
    }
}
