//! Accepting a participant's message, and passing it to the rule that it is meant for.

use std::sync::Arc;

use a2ui::{Action, cards};

use super::{Decision, Rejection};
use crate::{
    Body, Caller, Content, ContextId, Details, Event, Guarded, Heard, Incoming, Kind, Lifecycle,
    Message, Origin, Participant, Refusal, Role, Snapshot, Stage, text::clip,
};

#[derive(Debug, Clone)]
pub(crate) struct Sending {
    pub incoming: Incoming,
    /// Present when the message starts a task.
    pub origin: Option<Arc<Origin>>,
    /// The sub-tasks that have already been given their part of the message.
    pub forwarded: Vec<Arc<Snapshot>>,
    /// It answers a sub-task's question, on the parent or in the sub-task, and so is no command.
    pub is_answer: bool,
}

impl Sending {
    pub(crate) fn new(incoming: Incoming, origin: Option<Arc<Origin>>) -> Self {
        Self { incoming, origin, forwarded: Vec::new(), is_answer: false }
    }
}

/// The task that `text` starts.
pub(crate) fn origin(
    caller: &Caller,
    text: &str,
    context: ContextId,
    lifecycle: Lifecycle,
    inherited: Option<Guarded>,
) -> Origin {
    let Caller { id, kind, visitor } = caller.clone();
    let details = Details {
        name: clip(text.trim().lines().next().unwrap_or_default(), 80).into_owned(),
        goal: clip(text.trim(), 500).into_owned(),
        lifecycle,
        participants: vec![Participant { id, kind, role: Role::Reporter, visitor }],
        ..Details::default()
    };
    Origin { context, details: details.into(), inherited, mandate: None }
}

impl Decision<'_> {
    pub(super) fn send(&mut self, sending: &Sending) -> Result<(), Rejection> {
        let incoming = &sending.incoming;
        if let Some(origin) = &sending.origin {
            self.emit(Event::Created(origin.clone()));
        }
        let role = self.role_of(&incoming.caller)?;
        if self.task.ending.is_some() {
            return Err(Refusal::Ended.into());
        }
        if incoming.context.as_ref().is_some_and(|context| *context != self.task.context) {
            return Err(Refusal::invalid("the task belongs to another contextId").into());
        }
        if role == Role::Watcher {
            return Err(Refusal::invalid("a watcher can only read this task").into());
        }
        self.check_client_tools(incoming)?;
        self.take_client_results(&incoming.client_results);
        match &incoming.content {
            Content::Text(text) => {
                if sending.is_answer || !self.run_command(sending, role, text) {
                    self.take_text(sending, text)?;
                }
            }
            Content::Action(action, _) => self.take_action(sending, action)?,
            Content::Verdicts(verdicts) => self.take_verdicts(sending, verdicts)?,
            Content::Complete => self.complete()?,
        }
        self.take_client_tools(incoming);
        for report in &sending.forwarded {
            self.take_report(report);
        }
        Ok(())
    }

    pub(super) fn role_of(&self, caller: &Caller) -> Result<Role, Refusal> {
        self.task.details.participant(&caller.id).map(|it| it.role).ok_or(Refusal::NotFound)
    }

    fn take_text(&mut self, sending: &Sending, text: &Arc<str>) -> Result<(), Rejection> {
        let caller = &sending.incoming.caller;
        // The task's own question comes before a sub-task's.
        let open = self.task.questions.iter().filter(|question| question.is_for(&caller.id));
        let question = open.min_by_key(|question| question.via.is_some()).cloned();
        match &question {
            Some(question)
                if question.via.is_some()
                    && (sending.is_answer || sending.forwarded.is_empty()) =>
            {
                return self.answer_sub_task(sending, question, text);
            }
            // The sub-task's report has already closed the question.
            _ if sending.is_answer && !sending.forwarded.is_empty() => {
                self.record(&sending.incoming, false);
                return Ok(());
            }
            _ => {}
        }
        match caller.kind {
            Kind::Human => self.supersede_proposals(sending)?,
            Kind::Agent => self.record(&sending.incoming, true),
        }
        if let Some(question) = question.filter(|question| question.via.is_none()) {
            self.close_question(&question, text);
        }
        if self.task.turn.is_none()
            && self.task.own_proposals(Stage::Pending).next().is_some()
            && self.task.memory.has_open_calls()
        {
            self.notice(
                "This will be read once a person has confirmed or dismissed what is proposed.",
            );
        }
        Ok(())
    }

    fn take_action(&mut self, sending: &Sending, action: &Action) -> Result<(), Rejection> {
        if [cards::CONFIRM, cards::DISMISS].contains(&action.name.as_str()) {
            return self.press_confirmation(sending, action);
        }
        if action.name == cards::ANSWER {
            return self.press_option(sending, action);
        }
        self.check_action(action)?;
        if action.name == cards::RUN {
            return Ok(self.submit_form(sending, action)?);
        }
        self.record(&sending.incoming, true);
        Ok(())
    }

    pub(super) fn check_action(&self, action: &Action) -> Result<(), Refusal> {
        let card = self.task.transcript.cards.get(&action.surface_id).ok_or_else(|| {
            Refusal::invalid(format!(
                "this task has no surface {:?}",
                clip(&action.surface_id, 100)
            ))
        })?;
        card.check_action(action).map_err(Refusal::invalid)
    }

    /// Adds the message to the transcript, and to the model's inbox if it is to be `heard`.
    pub(super) fn record(&mut self, incoming: &Incoming, heard: bool) {
        if !heard && incoming.display != self.task.next_display {
            self.emit(Event::DisplayChanged(incoming.display));
        }
        let from = incoming.caller.id.clone();
        let body = match incoming.content.clone() {
            Content::Text(text) => Body::Text { from, text },
            Content::Action(action, text) => Body::Action { from, action, text },
            Content::Verdicts(_) | Content::Complete => return,
        };
        let message = Arc::new(Message { id: incoming.id.clone(), body });
        let heard = heard.then(|| Heard { display: incoming.display, aside: self.aside(incoming) });
        if heard.is_some() {
            self.abandon_client_calls("a message came in place of its result");
        }
        self.emit(Event::MessageReceived { message, heard });
    }

    /// The application's note, and the data of the model's own cards but of no others.
    fn aside(&self, incoming: &Incoming) -> Option<String> {
        let (sent, limit) = (&incoming.data_models, self.setup.limits().result_bytes);
        let is_its_card = |id: &str| {
            !a2ui::RESERVED_SURFACES.iter().any(|prefix| id.starts_with(prefix))
                && self.task.transcript.cards.get(id).is_some()
        };
        let shown = sent.iter().filter(|(id, _)| is_its_card(id)).map(|(id, data)| {
            let data = a2ui::preview(data, limit);
            format!("[A2UI data model of surface {id}] {data}")
        });
        let note = incoming.aside.iter().map(|note| clip(note, limit).into_owned());
        Some(note.chain(shown).collect::<Vec<_>>().join("\n")).filter(|aside| !aside.is_empty())
    }
}
