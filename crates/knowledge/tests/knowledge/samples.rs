//! Small Word and PDF files, written out by hand so that a test shows what is in them.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

pub(crate) fn word(body: &str) -> Vec<u8> {
    let styles =
        r#"<w:styles><w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style></w:styles>"#;
    let document =
        format!("<?xml version=\"1.0\"?><w:document><w:body>{body}</w:body></w:document>");
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [("word/styles.xml", styles), ("word/document.xml", &document)] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Page content that shows `text`.
pub(crate) fn showing(text: &str) -> String {
    format!("BT /F1 12 Tf 72 720 Td ({text}) Tj ET")
}

/// A PDF whose pages have these contents. Each may use the font `/F1`, and the form `/Loop`, which
/// draws itself.
pub(crate) fn pdf(pages: &[&str]) -> Vec<u8> {
    let resources = "/Resources << /Font << /F1 3 0 R >> /XObject << /Loop 4 0 R >> >>";
    let stream = |head: &str, data: &str| {
        format!("<< {head} /Length {} >>\nstream\n{data}\nendstream", data.len())
    };
    let kids: Vec<_> = (0..pages.len()).map(|page| format!("{} 0 R", 5 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{}] /Count {} >>", kids.join(" "), pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
        stream(&format!("/Type /XObject /Subtype /Form /BBox [0 0 9 9] {resources}"), "/Loop Do"),
    ];
    for content in pages {
        let page = "/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792]";
        objects.push(format!("<< {page} {resources} /Contents {} 0 R >>", objects.len() + 2));
        objects.push(stream("", content));
    }
    let (mut file, size) = ("%PDF-1.4\n".to_owned(), objects.len() + 1);
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let trailer =
        format!("trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len());
    (file + &table + &trailer).into_bytes()
}
