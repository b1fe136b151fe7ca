//! Measures retrieval quality on questions in the format of SQuAD 1.1, such as those of
//! <https://github.com/google-deepmind/xquad>.
//!
//! ```text
//! retrieval xquad.en.json
//! retrieval xquad.en.json '{"provider": "ollama", "name": "all-minilm"}'
//! ```
//!
//! The second argument is an `[embeddings]` section as JSON. Each article becomes one Markdown
//! file, which is cut and indexed like any other. A passage is right when it covers the first
//! answer's own place in the article.

use std::{env, fs, ops::Range};

use anyhow::{Context, bail};
use kernel::ports::Passage;
use knowledge::{Config, Library, Ranking};
use serde::Deserialize;

const DEPTH: usize = 10;

#[derive(Deserialize)]
struct Squad {
    data: Vec<Article>,
}

#[derive(Deserialize)]
struct Article {
    title: String,
    paragraphs: Vec<Paragraph>,
}

#[derive(Deserialize)]
struct Paragraph {
    context: String,
    qas: Vec<Labelled>,
}

#[derive(Deserialize)]
struct Labelled {
    question: String,
    answers: Vec<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    /// In characters.
    answer_start: usize,
    text: String,
}

struct Question {
    text: String,
    article: usize,
    answer: Range<usize>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let mut arguments = env::args().skip(1);
    let file = arguments.next().context("usage: retrieval SQUAD_FILE [EMBEDDINGS_JSON]")?;
    let squad: Squad = serde_json::from_slice(&fs::read(&file).context(file)?)?;
    let embedder = match arguments.next() {
        Some(section) => {
            Some(models::embedder(&serde_json::from_str(&section)?, models::ENVIRONMENT)?)
        }
        None => None,
    };
    let rankings = [Ranking::Words, Ranking::Meaning, Ranking::Hybrid];
    let rankings = &rankings[..if embedder.is_some() { 3 } else { 1 }];

    let (articles, questions) = lay_out(squad);
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("docs"))?;
    for (number, text) in articles.iter().enumerate() {
        fs::write(folder.path().join(source(number)), text)?;
    }
    let config = Config { paths: vec!["docs".into()], ..Config::default() };
    let library = Library::open(&config, folder.path(), &folder.path().join("index.db"), embedder)?;
    library.indexed().await;
    if let Some(error) = library.progress().embedding_error {
        bail!(error);
    }

    println!("{}; {} questions\n", library.progress(), questions.len());
    println!("| Ranking | Recall at 5 | MRR at {DEPTH} |\n|---|---|---|");
    for &ranking in rankings {
        let (mut recalled, mut reciprocal) = (0.0, 0.0);
        for question in &questions {
            let found = library.search_by(ranking, &question.text, DEPTH, &[]).await?;
            if let Some(place) = found.iter().position(|p| covers(p, question, &articles)) {
                recalled += f64::from(place < 5);
                reciprocal += 1.0 / (place + 1) as f64;
            }
        }
        let count = questions.len() as f64;
        println!("| {ranking:?} | {:.3} | {:.3} |", recalled / count, reciprocal / count);
    }
    Ok(())
}

fn source(article: usize) -> String {
    format!("docs/{article}.md")
}

fn lay_out(squad: Squad) -> (Vec<String>, Vec<Question>) {
    let (mut articles, mut questions) = (Vec::new(), Vec::new());
    for (article, Article { title, paragraphs }) in squad.data.into_iter().enumerate() {
        let mut markdown = format!("# {}\n\n", title.replace('_', " "));
        for Paragraph { context, qas } in paragraphs {
            for Labelled { question, answers } in qas {
                let Some(answer) = answers.first() else { continue };
                let before: usize =
                    context.chars().take(answer.answer_start).map(char::len_utf8).sum();
                let start = markdown.len() + before;
                questions.push(Question {
                    text: question,
                    article,
                    answer: start..start + answer.text.len(),
                });
            }
            markdown.extend([&context, "\n\n"]);
        }
        articles.push(markdown);
    }
    (articles, questions)
}

fn covers(passage: &Passage, question: &Question, articles: &[String]) -> bool {
    let Range { start, end } = question.answer;
    passage.source == source(question.article)
        && articles[question.article]
            .match_indices(&passage.text)
            .any(|(at, text)| at <= start && end <= at + text.len())
}
