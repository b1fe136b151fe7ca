//! PDF, page by page, and where the program allows it in a process of its own.
//!
//! A malformed file can make the parser panic, loop or overflow its stack. Only the first of these
//! can be caught inside a process.

use std::{
    env,
    io::{self, Read},
    panic::{self, AssertUnwindSafe},
    path::Path,
    process::{self, Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use pdf_extract::{Dictionary, Document, Object, PlainTextOutput, output_doc_page};

use super::{LARGEST, TOO_LARGE};
use crate::{
    document::Content,
    passages::{self, Syntax},
};

const READ_FLAG: &str = "--read-one-pdf";
const TIME_LIMIT: Duration = Duration::from_secs(120);

static ISOLATED: AtomicBool = AtomicBool::new(false);

/// The text of each page; `None` for one that could not be read.
type Pages = Vec<Option<String>>;

/// Makes this program read each PDF in a child copy of itself, so that no file can crash or stall
/// it. Call it first in `main`: in such a child it does the reading and never returns.
pub fn isolate_pdf_reading() {
    let mut arguments = env::args_os().skip(1);
    let (Some(true), Some(path)) =
        (arguments.next().map(|first| first == READ_FLAG), arguments.next())
    else {
        return ISOLATED.store(true, Ordering::Relaxed);
    };
    // The parent holds the other end, so the child never outlives it.
    thread::spawn(|| {
        let _closed = io::stdin().read(&mut [0]);
        process::exit(1)
    });
    thread::spawn(|| {
        thread::sleep(TIME_LIMIT);
        process::exit(1)
    });
    let written = serde_json::to_writer(io::BufWriter::new(io::stdout()), &pages(path.as_ref()));
    let flushed = io::Write::flush(&mut io::stdout());
    process::exit(i32::from(written.is_err() || flushed.is_err()))
}

pub(super) fn read(path: &Path) -> Result<Content, String> {
    let pages = if ISOLATED.load(Ordering::Relaxed) { pages_in_child(path) } else { pages(path) }?;
    let mut content = Content::default();
    let mut failed = Vec::new();
    for (page, number) in pages.iter().zip(1..) {
        let Some(text) = page else {
            failed.push(number);
            continue;
        };
        let start = content.text.len();
        content.text.extend([text.replace('\0', "").trim(), "\n\n"]);
        let bytes = start..content.text.len();
        passages::cut(&mut content, bytes, &format!("page {number}"), Syntax::Plain);
    }
    content.flaw = failed.first().map(|first| {
        format!(
            "{} of its {} pages could not be read, first page {first}",
            failed.len(),
            pages.len()
        )
    });
    if content.spans.is_empty() {
        return Err(content.flaw.unwrap_or("it holds no text; a scan needs OCR first".into()));
    }
    Ok(content)
}

fn pages_in_child(path: &Path) -> Result<Pages, String> {
    let run = || {
        let mut command = Command::new(env::current_exe()?);
        command.arg(READ_FLAG).arg(path);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let _lifeline = child.stdin.take();
        child.wait_with_output()
    };
    let output = run().map_err(|error| format!("its reader could not be started: {error}"))?;
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| Err("its reader crashed on it or ran out of time".into()))
}

fn pages(path: &Path) -> Result<Pages, String> {
    let mut document =
        Document::load(path).map_err(|error| format!("it is not a valid PDF: {error}"))?;
    if document.is_encrypted() {
        document.decrypt("").map_err(|_| "it is protected by a password")?;
    }
    let (mut pages, mut bytes) = (Vec::new(), 0);
    // The extractor walks the whole tree of pages to find each one, so it gets a tree of that page
    // alone. The page still inherits from its own parents.
    let (all, tree): (Vec<_>, _) = (document.page_iter().collect(), document.new_object_id());
    if let Ok(catalog) = document.catalog_mut() {
        catalog.set("Pages", tree);
    }
    for page in all {
        document
            .set_object(tree, Dictionary::from_iter([("Kids", Object::Array(vec![page.into()]))]));
        let mut text = String::new();
        let read = || output_doc_page(&document, &mut PlainTextOutput::new(&mut text), 1);
        let is_read = matches!(panic::catch_unwind(AssertUnwindSafe(read)), Ok(Ok(())));
        bytes += text.len();
        if bytes > LARGEST {
            return Err(TOO_LARGE.into());
        }
        pages.push(is_read.then_some(text));
    }
    Ok(pages)
}
