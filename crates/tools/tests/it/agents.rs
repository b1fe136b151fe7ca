//! Sub-tasks on an agent of the official JS SDK, both streaming and polled.

use futures::{StreamExt, stream::BoxStream};
use kernel::ports::{Agents, Delegation, RemoteReport, RemoteState};
use serde_json::json;
use tokio::process::Child;
use tools::RemoteAgents;

use crate::scene::{listen, peer};

struct Workshop {
    agents: RemoteAgents,
    url: String,
    process: Child,
}

type Reports = BoxStream<'static, RemoteReport>;

impl Workshop {
    async fn both() -> [Self; 2] {
        [Self::start("--streaming").await, Self::start("--polled").await]
    }

    async fn start(flag: &str) -> Self {
        let (process, port) = listen(&[&peer("agent"), flag], 0).await;
        let url = format!("http://127.0.0.1:{port}/");
        let configs = json!({ "workshop": { "url": url, "reconnect_timeout": "10s" } });
        let agents = RemoteAgents::new(&serde_json::from_value(configs).unwrap(), "Töölö desk");
        Self { agents: agents.unwrap(), url, process }
    }

    fn send(&self, remote_task: Option<String>, text: &str) -> Reports {
        let message = Some((format!("message-{text}").into(), text.into()));
        self.agents.delegate("workshop", Delegation { remote_task, message })
    }

    /// Starts a task that works until it is released or canceled.
    async fn hold(&self) -> (String, Reports) {
        let mut reports = self.send(None, "hold");
        let RemoteReport { remote_task, state } = reports.next().await.unwrap();
        assert_eq!(state, RemoteState::Working);
        (remote_task.unwrap(), reports)
    }
}

async fn first_pause(mut reports: Reports) -> RemoteReport {
    loop {
        let report = reports.next().await.unwrap();
        if report.state != RemoteState::Working {
            return report;
        }
    }
}

/// Every state but `Working`, up to the end of the stream.
async fn outcome(reports: Reports) -> Vec<RemoteState> {
    let mut states: Vec<_> = reports.map(|report| report.state).collect().await;
    states.retain(|state| *state != RemoteState::Working);
    states
}

fn answered(text: &str) -> [RemoteState; 1] {
    [RemoteState::Answered { text: text.into() }]
}

#[tokio::test]
async fn each_way_of_ending_is_one_final_report() {
    for workshop in Workshop::both().await {
        assert_eq!(workshop.agents.check("workshop").await.unwrap(), "Workshop");
        assert_eq!(outcome(workshop.send(None, "count")).await, answered("You said count"));
        assert_eq!(outcome(workshop.send(None, "greet")).await, answered("Hello."));
        assert_eq!(outcome(workshop.send(None, "chat")).await, answered("Over to you."));
        let failed = RemoteState::Failed { cause: "Out of stock.".into() };
        assert_eq!(outcome(workshop.send(None, "fail")).await, [failed]);
    }
}

#[tokio::test]
async fn a_question_is_asked_once_and_its_answer_may_be_repeated() {
    for workshop in Workshop::both().await {
        let RemoteReport { remote_task, state } = first_pause(workshop.send(None, "ask")).await;
        assert_eq!(state, RemoteState::Asking { question: "Which wood?".into() });
        for _ in ["first", "after a restart"] {
            let reports = workshop.send(remote_task.clone(), "oak");
            assert_eq!(outcome(reports).await, answered("You said oak"));
        }
    }
}

#[tokio::test]
async fn a_confirmation_is_reported_as_a_link() {
    let workshop = Workshop::start("--streaming").await;
    let report = first_pause(workshop.send(None, "confirm")).await;
    assert_eq!(report.state, RemoteState::AwaitingConfirmation { link: workshop.url });
}

#[tokio::test]
async fn a_task_is_followed_through_a_cut_connection_and_a_restart() {
    for workshop in Workshop::both().await {
        let (task, reports) = workshop.hold().await;
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        http.post(format!("{}cut-and-release", workshop.url)).send().await.unwrap();
        assert_eq!(outcome(reports).await, answered("You said hold"));

        let resumed = Delegation { remote_task: Some(task), message: None };
        let reports = workshop.agents.delegate("workshop", resumed);
        assert_eq!(outcome(reports).await, answered("You said hold"));
    }
}

#[tokio::test]
async fn cancel_reaches_the_remote_task() {
    for workshop in Workshop::both().await {
        let (task, reports) = workshop.hold().await;
        workshop.agents.cancel("workshop", &task).await;
        assert_eq!(outcome(reports).await, [RemoteState::Canceled]);
    }
}

#[tokio::test]
async fn an_agent_that_stays_away_fails_old_and_new_sub_tasks() {
    let mut workshop = Workshop::start("--streaming").await;
    let (_, running) = workshop.hold().await;
    workshop.process.kill().await.unwrap();

    let (old, new) = tokio::join!(outcome(running), outcome(workshop.send(None, "count")));
    for states in [old, new] {
        let [RemoteState::Failed { cause }] = &states[..] else { panic!("{states:?}") };
        assert!(cause.starts_with("the agent workshop failed: cannot reach"), "{cause}");
    }
}
