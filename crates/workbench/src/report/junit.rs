//! A report as JUnit XML, with one test suite for each profile.

use std::io;

use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
};

use super::{CaseResult, ProfileResult, Report};

impl Report {
    pub fn write_junit(&self, to: impl io::Write) -> io::Result<()> {
        let mut xml = Writer::new_with_indent(to, ' ', 2);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        let tests: usize = self.profiles.iter().map(|it| it.cases.len()).sum();
        let failures: usize = self.profiles.iter().map(|it| it.failed).sum();
        xml.create_element("testsuites")
            .with_attribute(("name", &*legal(&self.suite)))
            .with_attribute(("tests", &*tests.to_string()))
            .with_attribute(("failures", &*failures.to_string()))
            .write_inner_content(|xml| self.profiles.iter().try_for_each(|it| suite(xml, it)))?;
        xml.get_mut().write_all(b"\n")
    }
}

fn suite(xml: &mut Writer<impl io::Write>, profile: &ProfileResult) -> io::Result<()> {
    let name = legal(&profile.name);
    xml.create_element("testsuite")
        .with_attribute(("name", &*name))
        .with_attribute(("tests", &*profile.cases.len().to_string()))
        .with_attribute(("failures", &*profile.failed.to_string()))
        .with_attribute(("errors", "0"))
        .with_attribute(("time", &*seconds(profile.cases.iter().map(|case| case.ms).sum())))
        .write_inner_content(|xml| profile.cases.iter().try_for_each(|it| case(xml, &name, it)))?;
    Ok(())
}

fn case(xml: &mut Writer<impl io::Write>, profile: &str, case: &CaseResult) -> io::Result<()> {
    let element = xml
        .create_element("testcase")
        .with_attribute(("name", &*legal(&case.name)))
        .with_attribute(("classname", profile))
        .with_attribute(("file", &*legal(&case.file)))
        .with_attribute(("time", &*seconds(case.ms)));
    let faults: Vec<_> = case.faults().map(|fault| legal(&fault)).collect();
    match faults.first() {
        None => element.write_empty()?,
        Some(first) => element.write_inner_content(|xml| {
            let failure = xml.create_element("failure").with_attribute(("message", &**first));
            failure.write_text_content(BytesText::new(&faults.join("\n"))).map(drop)
        })?,
    };
    Ok(())
}

fn seconds(ms: f64) -> String {
    format!("{:.3}", ms / 1000.0)
}

/// XML has no way to write these, not even escaped.
fn legal(text: &str) -> String {
    text.replace(
        |it| matches!(it, '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}'),
        "",
    )
}
