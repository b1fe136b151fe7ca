//! An agent with a knowledge port of its own, in memory, that is used without HTTP.
//!
//! Run `cargo run --example own_port -- "When do you open?"`.

use std::sync::Arc;

use tiny_harness::{
    Agent, async_trait,
    kernel::{Caller, Content, Incoming, ParticipantId, Wait},
    ports::{Collection, Knowledge, KnowledgeError, Passage},
    testing::MemoryStore,
};

const FACTS: [(&str, &str); 2] = [
    ("hours", "We open at nine and close at six."),
    ("parking", "There is parking behind the shop."),
];

struct Facts;

fn passage((name, text): (&str, &str)) -> Passage {
    Passage { source: name.into(), title: name.into(), text: text.into(), readers: None }
}

#[async_trait]
impl Knowledge for Facts {
    async fn search(
        &self,
        query: &str,
        limit: usize,
        _: &[ParticipantId],
    ) -> Result<Vec<Passage>, KnowledgeError> {
        let words = || query.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 3);
        let found = FACTS.into_iter().filter(|(_, text)| words().any(|word| text.contains(word)));
        Ok(found.take(limit).map(passage).collect())
    }

    async fn collections(&self, _: &[ParticipantId]) -> Result<Vec<Collection>, KnowledgeError> {
        let documents = FACTS.iter().map(|(name, _)| name.to_string()).collect();
        Ok(vec![Collection { name: "facts".into(), documents, readers: None }])
    }

    async fn read(&self, source: &str, _: &[ParticipantId]) -> Result<Passage, KnowledgeError> {
        let fact = FACTS.into_iter().find(|(name, _)| *name == source);
        fact.map(passage).ok_or_else(|| KnowledgeError(format!("there is no document {source}")))
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let agent = Agent::builder()
        .store(Arc::new(MemoryStore::default()))
        .knowledge(Arc::new(Facts))
        .start()
        .await?;

    let question = std::env::args().nth(1).unwrap_or("When do you open?".into());
    let message = Incoming::new(Caller::person("me"), None, Content::Text(question.into()));
    let task = agent.harness().send(message, Wait::AtRest).await?;

    if let Some(answer) = task.status.message.as_ref().and_then(|message| message.text()) {
        println!("{answer}");
    }
    agent.shut_down().await;
    Ok(())
}
