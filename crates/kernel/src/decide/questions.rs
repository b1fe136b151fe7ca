//! Asking a participant something, and taking the answer.

use std::sync::Arc;

use a2ui::Action;
use serde::Deserialize;
use serde_json::Value;

use super::{Decision, Rejection, Sending, calls::Handled};
use crate::{
    Content, Display, Event, ParticipantId, Question, Refusal, Role, task::Urgency, text::clip,
};

const MAX_OPTIONS: usize = 50;

#[derive(Deserialize)]
pub(super) struct Ask {
    question: String,
    options: Option<Vec<String>>,
    participant_id: Option<String>,
}

impl Decision<'_> {
    pub(super) fn ask_participant(&mut self, ask: Ask) -> Handled {
        let options = ask.options.unwrap_or_default();
        if ask.question.trim().is_empty() || options.len() > MAX_OPTIONS {
            return Err(format!("a question needs text, and has at most {MAX_OPTIONS} options"));
        }
        if self.task.turn.as_ref().is_some_and(|turn| turn.asked) {
            return Err("ask one question at a time".into());
        }
        if self.task.memory.has_unread(Urgency::Message) {
            return Err(
                "not asked: a message has arrived. Read it, then ask again if needed".into()
            );
        }
        let to = ask.participant_id.filter(|id| !id.is_empty()).map(ParticipantId::from);
        let participants = self.task.details.participants.iter();
        let able: Vec<_> =
            participants.filter(|it| it.role != Role::Watcher).map(|it| &it.id).collect();
        // With one person on the task the model is never told an id, so it cannot be held to one.
        let to = to.filter(|_| able.len() > 1);
        if to.as_ref().is_some_and(|to| !able.contains(&to)) {
            let able: Vec<_> = able.iter().map(|id| id.as_str()).collect();
            return Err(format!("participant_id must be one of {able:?}"));
        }
        self.withdraw_questions(|question| question.via.is_none());
        let lead = to.as_ref().map(|to| format!("{to}: ")).unwrap_or_default();
        self.ask(&lead, Question { options, to, ..Question::new(ask.question) });
        Ok(Some("Asked. The answer will come as a message.".into()))
    }

    pub(super) fn ask(&mut self, lead: &str, question: Question) {
        let mut text = format!("{lead}{}", question.text);
        if self.task.display == Display::Text {
            text.extend(question.options.iter().map(|option| format!("\n- {option}")));
        }
        self.notice(text);
        self.emit(Event::Asked(question.into()));
    }

    pub(super) fn press_option(
        &mut self,
        sending: &Sending,
        action: &Action,
    ) -> Result<(), Rejection> {
        let open = self.task.questions.iter().find(|it| it.id == action.surface_id).cloned();
        let Some(question) = open else {
            if sending.forwarded.is_empty() {
                return Err(Refusal::invalid("this question has already been answered").into());
            }
            self.record(&sending.incoming, false);
            return Ok(());
        };
        self.check_action(action)?;
        if !question.is_for(&sending.incoming.caller.id) {
            return Err(Refusal::invalid("this question is for somebody else").into());
        }
        let answer = action.context.get("answer").and_then(Value::as_str);
        let answer: Arc<str> = answer
            .filter(|answer| question.options.iter().any(|option| option == answer))
            .ok_or_else(|| Refusal::invalid("the answer is not one of the options"))?
            .into();
        // From here on it is as if the person had typed the option.
        let mut typed = sending.clone();
        typed.incoming.content = Content::Text(answer.clone());
        if question.via.is_some() {
            return self.answer_sub_task(&typed, &question, &answer);
        }
        self.record(&typed.incoming, true);
        self.close_question(&question, &answer);
        Ok(())
    }

    pub(super) fn answer_sub_task(
        &mut self,
        sending: &Sending,
        question: &Question,
        answer: &Arc<str>,
    ) -> Result<(), Rejection> {
        let Some(child) = question.via else { return Ok(()) };
        if sending.forwarded.is_empty() {
            return Err(Rejection::Forward(vec![(child, Content::Text(answer.clone()))]));
        }
        self.record(&sending.incoming, false);
        if sending.forwarded.iter().any(|report| report.id == child) {
            self.close_question(question, answer);
        }
        Ok(())
    }

    pub(super) fn close_question(&mut self, question: &Question, answer: &str) {
        let answer = Some(clip(answer, 500).into_owned());
        self.emit(Event::QuestionClosed { id: question.id.clone(), answer });
    }

    pub(super) fn withdraw_questions(&mut self, is_moot: impl Fn(&Question) -> bool) {
        for question in self.task.questions.clone().iter().filter(|question| is_moot(question)) {
            self.emit(Event::QuestionClosed { id: question.id.clone(), answer: None });
        }
    }
}
