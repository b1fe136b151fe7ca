//! Word documents, as Markdown with their headings, lists, tables and notes.

use std::{
    collections::HashMap,
    error::Error,
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};
use zip::{ZipArchive, result::ZipError};

use super::{LARGEST, TOO_LARGE};
use crate::{document::Content, passages};

type Outcome<T> = Result<T, Box<dyn Error>>;
type Archive = ZipArchive<BufReader<File>>;

pub(super) fn read(path: &Path) -> Result<Content, String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    let mut archive = ZipArchive::new(BufReader::new(file))
        .map_err(|_| "it is damaged, protected by a password, or not a .docx file")?;
    markdown(&mut archive).map(passages::markdown).map_err(|error| error.to_string())
}

fn markdown(archive: &mut Archive) -> Outcome<String> {
    let styles = part(archive, "word/styles.xml")?.unwrap_or_default();
    let mut writer = Writer { style_names: style_names(&styles)?, ..Writer::default() };
    writer.write(&part(archive, "word/document.xml")?.ok_or("it holds no Word document")?)?;
    for notes in ["word/footnotes.xml", "word/endnotes.xml"] {
        writer.write(&part(archive, notes)?.unwrap_or_default())?;
    }
    Ok(writer.out)
}

fn part(archive: &mut Archive, name: &str) -> Outcome<Option<String>> {
    let entry = match archive.by_name(name) {
        Err(ZipError::FileNotFound) => return Ok(None),
        entry => entry?,
    };
    let mut bytes = Vec::new();
    if entry.take(LARGEST as u64 + 1).read_to_end(&mut bytes)? > LARGEST {
        return Err(TOO_LARGE.into());
    }
    Ok(Some(files::text(&bytes)?))
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found =
        element.attributes().flatten().find(|found| found.key.local_name().as_ref() == name);
    Some(found?.value.into_owned())
}

/// A style's id is in the author's language, but its name is always English.
fn style_names(xml: &str) -> Outcome<HashMap<String, String>> {
    let (mut names, mut id) = (HashMap::new(), None);
    let mut reader = Reader::from_str(xml);
    loop {
        match reader.read_event()? {
            Event::Start(element) | Event::Empty(element) => match element.local_name().as_ref() {
                "style" => id = attribute(&element, "styleId"),
                "name" => names.extend(id.take().zip(attribute(&element, "val"))),
                _ => {}
            },
            Event::Eof => return Ok(names),
            _ => {}
        }
    }
}

#[derive(Default)]
struct Writer {
    style_names: HashMap<String, String>,
    out: String,
    /// A text box nests a paragraph inside another.
    paragraphs: Vec<Paragraph>,
    /// The cells of the open row of each open table.
    rows: Vec<Vec<String>>,
    /// The open table has had no row yet.
    needs_rule: bool,
    in_text: bool,
}

#[derive(Default)]
struct Paragraph {
    marker: String,
    text: String,
}

impl Writer {
    fn write(&mut self, xml: &str) -> Outcome<()> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        loop {
            match reader.read_event()? {
                Event::Start(element) => match element.local_name().as_ref() {
                    // A second copy for older programs, and what tracked changes have removed.
                    "Fallback" | "del" | "moveFrom" | "pPrChange" | "tabs" => {
                        reader.read_to_end(element.name())?;
                    }
                    _ => self.open(&element),
                },
                Event::End(element) => self.close(element.local_name().as_ref()),
                Event::Text(text) if self.in_text => self.push(&text),
                Event::CData(text) if self.in_text => self.push(&text),
                Event::GeneralRef(name) if self.in_text => {
                    self.push(&unescape(&format!("&{};", &*name))?)
                }
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn push(&mut self, text: &str) {
        if let Some(paragraph) = self.paragraphs.last_mut() {
            paragraph.text.push_str(text);
        }
    }

    fn open(&mut self, element: &BytesStart) {
        match (element.local_name().as_ref(), self.paragraphs.last_mut()) {
            ("p", _) => self.paragraphs.push(Paragraph::default()),
            ("t", _) => self.in_text = true,
            ("tab" | "br" | "cr", _) => self.push(" "),
            ("noBreakHyphen", _) => self.push("-"),
            ("pStyle", Some(paragraph)) => {
                let id = attribute(element, "val").unwrap_or_default();
                paragraph.marker = marker(self.style_names.get(&id).unwrap_or(&id));
            }
            ("numPr", Some(paragraph)) if paragraph.marker.is_empty() => {
                paragraph.marker = "- ".into()
            }
            ("tbl", _) => self.needs_rule |= self.rows.is_empty(),
            ("tr", _) => self.rows.push(Vec::new()),
            ("tc", _) => self.rows.last_mut().into_iter().for_each(|row| row.push(String::new())),
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "t" => self.in_text = false,
            "p" => {
                let Paragraph { marker, text } = self.paragraphs.pop().unwrap_or_default();
                let text = text.trim();
                if !text.is_empty() && !self.add_to_cell(text) {
                    let escape = if marker.is_empty() && text.starts_with('#') { "\\" } else { "" };
                    self.out.extend([&marker, escape, text, "\n\n"]);
                }
            }
            "tr" => {
                let cells = self.rows.pop().unwrap_or_default();
                if !self.add_to_cell(&cells.join("; ")) {
                    self.out += &format!("| {} |\n", cells.join(" | "));
                    if std::mem::take(&mut self.needs_rule) {
                        self.out += &format!("|{}\n", " --- |".repeat(cells.len()));
                    }
                }
            }
            "tbl" if self.rows.is_empty() => self.out.push('\n'),
            _ => {}
        }
    }

    /// False when no cell is open.
    fn add_to_cell(&mut self, text: &str) -> bool {
        let Some(cell) = self.rows.last_mut().and_then(|row| row.last_mut()) else { return false };
        let gap = if cell.is_empty() { "" } else { " " };
        cell.extend([gap, text]);
        true
    }
}

fn marker(style: &str) -> String {
    let style = style.to_lowercase();
    match style.strip_prefix("heading").and_then(|level| level.trim().parse::<usize>().ok()) {
        Some(level) => format!("{} ", "#".repeat(level.clamp(1, 6))),
        None if style == "title" => "# ".into(),
        None if style.starts_with("list ") => "- ".into(),
        None => String::new(),
    }
}
