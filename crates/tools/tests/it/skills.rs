//! Skills on disk.

use std::fs;

use kernel::ports::{SkillSummary, Skills};
use tempfile::TempDir;
use tools::SkillFolders;

const REFUNDS: &str =
    "---\nname: refunds\ndescription: Refunds a parcel\n---\nAsk first.\n\n---\nPay.\n";

fn load(files: &[(&str, &str)]) -> (SkillFolders, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    (SkillFolders::load(&[folder.path().join("skills")]).unwrap(), folder)
}

#[tokio::test]
async fn a_skill_reads_the_same_however_it_was_saved() {
    let summary = SkillSummary { name: "refunds".into(), description: "Refunds a parcel".into() };
    for (path, text) in [
        ("skills/refunds/SKILL.md", REFUNDS.to_owned()),
        ("skills/refunds/Skill.md", format!("\u{feff}{}", REFUNDS.replace('\n', "\r\n"))),
        ("skills/refunds/SKILL.md", REFUNDS.replace("name: refunds\n", "license: MIT\n")),
        ("skills/refunds/SKILL.md", REFUNDS.replace("Refunds a", "|\n  Refunds\n  a")),
        ("skills/SKILL.md", format!("\n{}", REFUNDS.replacen("---", "--- ", 2))),
    ] {
        let (skills, _folder) = load(&[(path, &text)]);
        assert_eq!(skills.summaries(), std::slice::from_ref(&summary), "{text:?}");
        assert_eq!(skills.load("refunds").await.unwrap(), "Ask first.\n\n---\nPay.");
    }
}

#[tokio::test]
async fn a_broken_skill_is_named_and_the_rest_load() {
    let (skills, folder) = load(&[
        ("skills/a/SKILL.md", REFUNDS),
        ("skills/b/SKILL.md", REFUNDS),
        ("skills/c/SKILL.md", "No front matter."),
        ("skills/d/SKILL.md", "---\nname: d\n---\nNo description."),
        ("skills/e/SKILL.md", "---\ndescription: Use when: asked\n---\nGo."),
        ("skills/README.md", "Not a skill."),
    ]);
    let descriptions: Vec<_> = skills.summaries().iter().map(|skill| &skill.description).collect();
    assert_eq!(descriptions, ["Use when: asked", "Refunds a parcel"]);
    let causes = ["also named refunds", "no front matter", "no description"];
    assert_eq!(skills.warnings().len(), causes.len());
    assert!(skills.warnings().iter().zip(causes).all(|(warning, cause)| warning.contains(cause)));
    assert_eq!(skills.load("d").await.unwrap_err().0, "there is no such skill; use e, refunds");

    let missing = SkillFolders::load(&[folder.path().join("skils")]).err().unwrap();
    assert!(missing.to_string().contains("skils"));
}

#[cfg(unix)]
#[tokio::test]
async fn no_path_or_link_leads_out_of_a_skills_folder() {
    let (skills, folder) = load(&[
        ("skills/refunds/SKILL.md", REFUNDS),
        ("skills/refunds/references/limits.md", "Ninety crowns."),
        ("skills/refunds/.env", "private"),
        ("skills/refunds-private/notes.md", "private"),
        ("private.md", "private"),
    ]);
    let (private, skill) = (folder.path().join("private.md"), folder.path().join("skills/refunds"));
    std::os::unix::fs::symlink(&private, skill.join("link.md")).unwrap();
    std::os::unix::fs::symlink(folder.path(), skill.join("up")).unwrap();

    let instructions = skills.load("refunds").await.unwrap();
    assert!(instructions.ends_with("load_skill_resource:\n- references/limits.md"));
    for path in ["references/limits.md", "./references\\limits.md"] {
        assert_eq!(skills.resource("refunds", path).await.unwrap(), "Ninety crowns.");
    }
    let outside = ["../../private.md", "../refunds-private/notes.md", "link.md", "up/private.md"];
    for path in outside.into_iter().chain([private.to_str().unwrap(), ".env", "references", ""]) {
        let refusal = skills.resource("refunds", path).await.unwrap_err().0;
        assert_eq!(refusal, "this skill has no such resource. It has:\n- references/limits.md");
    }
}

#[tokio::test]
async fn a_resource_must_be_text_of_a_size_that_a_model_can_read() {
    let (skills, _folder) = load(&[
        ("skills/refunds/SKILL.md", REFUNDS),
        ("skills/refunds/logo.png", "PNG\0"),
        ("skills/refunds/log.txt", &"x".repeat(300 << 10)),
    ]);
    let refusal = async |path| skills.resource("refunds", path).await.unwrap_err().0;
    assert!(refusal("logo.png").await.ends_with("it is not text in UTF-8"));
    assert!(refusal("log.txt").await.ends_with("it is larger than 256 KiB"));
}
