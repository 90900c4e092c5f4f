//! The pieces of a page. Every name passes through [`text`] on its way in.

use std::fmt::Write;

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

const OPENING: &str =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"generator\" content=\"Defilade\">";
pub const CLOSING: &str = "</body></html>\n";

/// The page up to its first section. `terms` says how much was run.
pub fn opening(title: &str, terms: &str, command: &str) -> String {
    let [title, terms, command, version] =
        [title, terms, command, crate::replay::recording::SIMULATION_VERSION].map(text);
    format!(
        "{OPENING}<meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}</title><style>\n{}</style></head><body>\n<h1>{title}</h1>\n\
         <p>{terms}, Defilade {version}. To repeat it:</p>\n<pre>{command}</pre>\n",
        include_str!("style.css"),
    )
}

pub fn colour(index: usize) -> [u8; 3] {
    COLOURS[index % COLOURS.len()]
}

pub fn hex(index: usize) -> String {
    crate::export::hex(colour(index))
}

pub fn text(name: &str) -> String {
    quick_xml::escape::escape(defilade_formats::error::printable(name)).into_owned()
}

pub fn key(colour: usize, name: &str) -> String {
    format!("<span class=\"key\"><i style=\"background:{}\"></i>{}</span>", hex(colour), text(name))
}

/// `caption` is markup.
pub fn figure(title: &str, svg: &str, caption: &str) -> String {
    format!("<figure><b>{}</b>\n{svg}<figcaption>{caption}</figcaption></figure>\n", text(title))
}

pub fn figures(all: impl IntoIterator<Item = String>) -> String {
    format!("<div class=\"figures\">\n{}</div>\n", all.into_iter().collect::<String>())
}

/// The first `text_columns` are set left and the rest, which hold numbers, right.
pub fn table<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    text_columns: usize,
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
) -> String {
    let mut html = "<div class=\"table\"><table>\n".to_owned();
    for (tag, row) in [("th", header.map(str::to_owned))].into_iter().chain(rows.into_iter().map(|row| ("td", row))) {
        html += "<tr>";
        for (column, cell) in row.iter().enumerate() {
            let _ = write!(
                html,
                "<{tag}{}>{}</{tag}>",
                if column < text_columns { " class=\"text\"" } else { "" },
                text(cell)
            );
        }
        html += "</tr>\n";
    }
    html + "</table></div>\n"
}
