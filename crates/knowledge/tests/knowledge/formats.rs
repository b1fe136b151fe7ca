//! What comes out of each format, as people really save it.

use std::process::Command;

use kernel::ports::Knowledge;

use crate::{samples::*, scene::*};

async fn text_of(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let folder = Folder::with(&[]);
    folder.write(&format!("docs/{name}"), bytes);
    let library = folder.indexed().await;
    assert_eq!(library.progress().warnings, [""; 0]);
    library.read(&format!("docs/{name}"), &[]).await.unwrap().text
}

async fn best(name: &str, bytes: impl AsRef<[u8]>, query: &str) -> [String; 2] {
    let folder = Folder::with(&[]);
    folder.write(&format!("docs/{name}"), bytes);
    let passage = folder.indexed().await.search(query, 1, &[]).await.unwrap().remove(0);
    [passage.title, passage.text]
}

#[tokio::test]
async fn a_passage_carries_the_headings_above_it() {
    let text = "# Shop\n\n## Returns\n\n### `Soft` goods\n\n```sh\n# no heading\n```\n\nForty days.\n\n\
                ## Hours\n\nUntil dusk.\n\n## Closed on Sundays\n";
    let code = "```sh\n# no heading\n```\n\nForty days.";
    assert_eq!(best("a.md", text, "forty").await, ["Shop › Returns › Soft goods", code]);
    assert_eq!(best("a.md", text, "hours").await, ["Shop › Hours", "Until dusk."]);
    assert_eq!(
        best("a.md", text, "sunday").await,
        ["Shop › Closed on Sundays", "## Closed on Sundays"]
    );

    let front_matter = "---\ntitle: \"Care guide\"\n---\nUse vinegar.";
    assert_eq!(best("a.md", front_matter, "care").await, ["Care guide", "Use vinegar."]);
    assert_eq!(
        best("lamp-care.txt", "# Use vinegar.", "lamp").await,
        ["lamp-care", "# Use vinegar."]
    );
}

#[tokio::test]
async fn a_long_text_is_cut_into_passages_and_loses_nothing() {
    let sentences: Vec<_> = (0..3000).map(|n| format!("Støv marker w{n} here.")).collect();
    let folder = Folder::with(&[("docs/long.md", &sentences.join(" "))]);
    let passages = folder.indexed().await.search("marker", 1000, &[]).await.unwrap();
    assert!(passages.iter().all(|passage| passage.text.chars().count() <= 1000));
    assert_eq!(passages.iter().map(|p| p.text.matches("marker").count()).sum::<usize>(), 3000);
}

#[tokio::test]
async fn encodings_line_ends_and_letter_case_change_nothing() {
    let clean = "# Café\n\nOpen at nine.\n";
    let utf16: Vec<_> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(text_of("A.MD", "\u{feff}# Café\r\n\r\nOpen at nine.\r\n").await, clean);
    assert_eq!(text_of("a.md", clean.replace('\n', "\r")).await, clean);
    assert_eq!(text_of("a.md", utf16).await, clean);
}

#[tokio::test]
async fn html_gives_what_a_reader_sees() {
    let html = "<title>Hours &amp; more</title><style>p{}</style><nav>Home</nav>\
                <h2>Showroom</h2><p>Closes at <b>dusk</b>.<script>track()</script><img src=x.png>";
    assert_eq!(
        best("a.html", html, "dusk").await,
        ["Hours & more › Showroom", "Closes at **dusk**."]
    );
    assert_eq!(text_of("a.htm", html).await, "## Showroom\n\nCloses at **dusk**.");
    let literal =
        r"<p>AT&amp;T: max_size is 2*3 [beta] in C:\tmp</p><p># 1</p><pre><code>a\*b</code></pre>";
    assert_eq!(
        text_of("b.html", literal).await,
        "AT&T: max_size is 2*3 [beta] in C:\\tmp\n\n\\# 1\n\n```\na\\*b\n```"
    );
}

#[tokio::test]
async fn every_value_of_a_table_keeps_its_column() {
    let rows = "- product: lamp, tall; price: 1,50\n- product: birdhouse; finish: verdigris\n";
    let spellings = [
        "product,finish,price\n\"lamp, tall\",,\"1,50\"\nbirdhouse,verdigris,\n",
        "\u{feff}product;finish;price\r\n;;\r\nlamp, tall;;1,50\r\n\r\n birdhouse ;verdigris\r\n",
        "product\tfinish\tprice\n\"lamp,\ntall\"\t\t1,50\nbirdhouse\tverdigris\t",
        "sep=|\nproduct|finish|price\nlamp, tall||1,50\nbirdhouse|verdigris|\n",
    ];
    for csv in spellings {
        assert_eq!(text_of("a.csv", csv).await, rows, "{csv:?}");
    }
    let titled = format!("Price list,,\n,,\n{}", spellings[0]);
    assert_eq!(text_of("a.csv", titled).await, format!("Price list\n\n{rows}"));
    assert_eq!(
        text_of("a.csv", "Year,2027\nx,y,z\n1,2,3\n").await,
        "Year; 2027\n\n- x: 1; y: 2; z: 3\n"
    );
    assert_eq!(
        text_of("a.csv", ",price\nlamp,9\nbench,7\n").await,
        "- lamp; price: 9\n- bench; price: 7\n"
    );
    assert_eq!(text_of("a.csv", "name\nlamp\n").await, "- name: lamp\n");
}

#[tokio::test]
async fn word_keeps_its_structure_and_drops_deleted_text() {
    let cell = |text: &str| format!("<w:tc><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>");
    let body = format!(
        r#"<w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr><w:r><w:t>Warranty</w:t></w:r></w:p>
           <w:p><w:r><w:t>Nuts &amp; bo</w:t></w:r><w:r><w:t xml:space="preserve">lts: </w:t></w:r>
             <w:del><w:r><w:delText>one year</w:delText></w:r></w:del>
             <w:ins><w:r><w:t>two&#160;years</w:t></w:r></w:ins></w:p><w:p/>
           <w:p><w:pPr><w:numPr/></w:pPr><w:r><w:t>Keep</w:t><w:tab/><w:t>it</w:t></w:r></w:p>
           <w:tbl><w:tr>{}{}</w:tr><w:tr>{}{}</w:tr></w:tbl>"#,
        cell("Part"),
        cell("Years"),
        cell("Hinge"),
        cell("5"),
    );
    let expected = "# Warranty\n\nNuts & bolts: two\u{a0}years\n\n- Keep it\n\n\
                    | Part | Years |\n| --- | --- |\n| Hinge | 5 |\n\n";
    assert_eq!(text_of("a.docx", word(&body)).await, expected);
}

#[tokio::test]
async fn a_passage_of_a_pdf_names_its_page() {
    let file = pdf(&[&showing("Unfold the frame."), &showing("Tighten the bolts.")]);
    assert_eq!(best("manual.pdf", file, "bolt").await, ["manual › page 2", "Tighten the bolts."]);
}

#[tokio::test]
async fn what_cannot_be_read_is_named_and_the_rest_go_on() {
    let folder = Folder::with(&[
        ("docs/broken.pdf", "%PDF-1.7\nThis is not a document."),
        ("docs/broken.docx", "Not a zip."),
        ("docs/binary.txt", "lamp\0\0"),
        ("docs/deep.html", &"<div>".repeat(600)),
        ("docs/old.doc", "lamp"),
        ("docs/empty.md", ""),
        ("docs/~$open.docx", "A lock."),
        ("docs/logo.png", "lamp"),
    ]);
    folder.write("docs/latin.txt", b"Caf\xe9 lamp");
    folder.write("docs/latin.csv", b"item,price\nlamp,\x8012\n");
    folder.write("docs/scan.pdf", pdf(&[""]));
    folder.write("docs/torn.pdf", pdf(&["BT /Missing 12 Tf (x) Tj ET", &showing("A tall lamp.")]));
    let library = folder.indexed().await;

    let expected = [
        "docs/binary.txt: it is not text",
        "docs/broken.docx: it is damaged",
        "docs/broken.pdf: it is not a valid PDF",
        "docs/deep.html: ",
        "docs/latin.csv: it is not text in UTF-8, so it is left out; save it as UTF-8",
        "docs/latin.txt: it is not text in UTF-8, so it is left out; save it as UTF-8",
        "docs/old.doc: its format is not read; save it as .docx",
        "docs/scan.pdf: it holds no text",
        "docs/torn.pdf: 1 of its 2 pages could not be read",
    ];
    let warnings = library.progress().warnings;
    assert_eq!(warnings.len(), expected.len(), "{warnings:#?}");
    assert!(
        warnings.iter().zip(expected).all(|(w, opening)| w.starts_with(opening)),
        "{warnings:#?}"
    );
    assert_eq!(find(&library, "lamp").await, ["docs/torn.pdf"]);
}

/// The `search` example, which `cargo test` builds, is a program that asks for isolation.
#[test]
fn a_pdf_that_overflows_the_stack_takes_down_only_its_own_reader() {
    let folder = Folder::with(&[]);
    folder.write("docs/loop.pdf", pdf(&["/Loop Do"]));
    folder.write("docs/manual.pdf", pdf(&[&showing("Tighten the bolts.")]));
    let tests = std::env::current_exe().unwrap();
    let example = tests.ancestors().nth(2).unwrap().join("examples/search");
    let output = Command::new(example).arg(folder.path("docs")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "Tighten the bolts.");
    let warning = "docs/loop.pdf: its reader crashed on it or ran out of time\n";
    assert_eq!(String::from_utf8_lossy(&output.stderr), warning);
}
