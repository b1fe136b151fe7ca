//! The confirmation gate: the only way from a proposed write to a running one.

use std::sync::Arc;

use a2ui::{Action, cards};
use serde_json::Value;

use super::{Decision, Rejection, Sending, calls::result};
use crate::{
    Caller, Content, Event, FailureCode, Kind, Proposal, ProposalId, Refusal, Stage, TaskId,
    Verdict,
    ports::{Arguments, Tool, ToolError, ToolOutput},
    text::clip,
};

impl Decision<'_> {
    pub(super) fn propose(&mut self, call_id: &str, tool: &Tool, arguments: Arguments) {
        let ttl = self.setup.limits().confirmation_ttl.0;
        let mut proposal = Proposal {
            id: ProposalId::generate(),
            task: self.task.id,
            call_id: call_id.into(),
            tool: tool.spec.name.clone(),
            title: tool.title.clone(),
            description: tool.spec.description.clone(),
            schema: tool.spec.parameters.clone(),
            arguments,
            token: String::new(),
            expires_at: self.now.saturating_add(ttl).unwrap_or(self.now),
            stage: Stage::Pending,
            answered: None,
            reference: None,
            cause: None,
            via: None,
        };
        proposal.sign(self.setup.ports.store.signing_key());
        self.emit(Event::ProposalRecorded(proposal.into()));
    }

    pub(super) fn press_confirmation(
        &mut self,
        sending: &Sending,
        action: &Action,
    ) -> Result<(), Rejection> {
        let on_card = self.task.proposals.iter().find(|it| it.surface_id() == action.surface_id);
        let proposal = on_card.ok_or_else(|| Refusal::invalid("this task has no such proposal"))?;
        if sending.forwarded.is_empty() {
            is_pending(proposal)?;
            self.check_action(action)?;
            let token = action.context.get("token").and_then(Value::as_str).unwrap_or_default();
            if !proposal.is_named_by(token, self.setup.ports.store.signing_key()) {
                return Err(Refusal::invalid("the token is not this proposal's").into());
            }
        }
        let verdict = Verdict {
            proposal: proposal.id,
            approved: action.name == cards::CONFIRM,
            edits: action.context.get("arguments").cloned(),
        };
        self.take_verdicts(sending, &[verdict])
    }

    /// Checks every verdict before it acts on any.
    pub(super) fn take_verdicts(
        &mut self,
        sending: &Sending,
        verdicts: &[Verdict],
    ) -> Result<(), Rejection> {
        let caller = &sending.incoming.caller;
        if caller.kind != Kind::Human && !verdicts.is_empty() {
            return Err(Refusal::invalid("only a person can answer a proposal").into());
        }
        let mut answered: Vec<Proposal> = Vec::new();
        let mut forward: Vec<(TaskId, Content)> = Vec::new();
        for (at, verdict) in verdicts.iter().enumerate() {
            let named = self.task.proposals.iter().find(|it| it.id == verdict.proposal).cloned();
            let proposal = named
                .filter(|it| verdicts[..at].iter().all(|earlier| earlier.proposal != it.id))
                .ok_or_else(|| {
                    Refusal::invalid(format!(
                        "proposal {} is unknown or named twice",
                        verdict.proposal
                    ))
                })?;
            match &proposal.via {
                None => answered.push(self.answered(&proposal, verdict, caller)?),
                Some(_) if !sending.forwarded.is_empty() => {}
                Some((child, _)) => {
                    forward.push((*child, Content::Verdicts(vec![verdict.clone()])))
                }
            }
        }
        if !forward.is_empty() {
            return Err(Rejection::Forward(forward));
        }
        self.record(&sending.incoming, false);
        for proposal in answered {
            match proposal.stage {
                Stage::Confirmed => self.emit(Event::ProposalRecorded(proposal.into())),
                _ => self.settle_unrun(proposal, "the person dismissed it"),
            }
        }
        Ok(())
    }

    /// The proposal as the verdict would leave it.
    fn answered(
        &mut self,
        proposal: &Proposal,
        verdict: &Verdict,
        caller: &Caller,
    ) -> Result<Proposal, Refusal> {
        is_pending(proposal)?;
        if proposal.expires_at <= self.now {
            return Err(Refusal::invalid("this proposal has expired; ask for a new one"));
        }
        let answered = Some((caller.id.clone(), self.now));
        if !verdict.approved {
            return Ok(Proposal { stage: Stage::Dismissed, answered, ..proposal.clone() });
        }
        let toolbox = self.toolbox();
        let offered = toolbox.get(&proposal.tool).ok_or_else(|| {
            Refusal::invalid(format!("{} is not available now; try again later", proposal.tool))
        })?;
        if !proposal.describes(&offered.tool) {
            self.expire(proposal, "the tool has changed since it was proposed");
            return Err(Refusal::invalid("the tool has changed, so this proposal has expired"));
        }
        let arguments = match &verdict.edits {
            Some(edits) => cards::edited(&proposal.schema, &proposal.arguments, edits)
                .map_err(Refusal::invalid)?,
            None => proposal.arguments.clone(),
        };
        offered.check(&arguments).map_err(Refusal::Invalid)?;
        Ok(Proposal { stage: Stage::Confirmed, answered, arguments, ..proposal.clone() })
    }

    /// Records what a person wrote in place of answering, and dismisses what is pending.
    pub(super) fn supersede_proposals(&mut self, sending: &Sending) -> Result<(), Rejection> {
        let pending = self.task.proposals.iter().filter(|it| it.stage == Stage::Pending);
        let mirrored = pending.filter_map(|it| {
            let dismissal = Verdict { proposal: it.id, approved: false, edits: None };
            Some((it.via.as_ref()?.0, Content::Verdicts(vec![dismissal])))
        });
        let mirrored: Vec<_> = mirrored.collect();
        if !mirrored.is_empty() && sending.forwarded.is_empty() {
            return Err(Rejection::Forward(mirrored));
        }
        self.record(&sending.incoming, true);
        self.dismiss_pending(
            Some(&sending.incoming.caller),
            "the person sent a message instead of confirming it",
        );
        Ok(())
    }

    pub(super) fn dismiss_pending(&mut self, by: Option<&Caller>, reason: &str) {
        let answered = by.map(|caller| (caller.id.clone(), self.now));
        for proposal in self.own(Stage::Pending) {
            let dismissed =
                Proposal { stage: Stage::Dismissed, answered: answered.clone(), ..proposal };
            self.settle_unrun(dismissed, reason);
        }
    }

    pub(super) fn expire_proposals(&mut self) {
        for proposal in self.own(Stage::Pending) {
            if proposal.expires_at <= self.now {
                self.expire(&proposal, "nobody confirmed it in time");
            }
        }
    }

    /// The commit that holds this event is the permission to dispatch the write, once.
    pub(super) fn start_writes(&mut self) {
        for proposal in self.own(Stage::Confirmed) {
            self.emit(Event::ProposalRecorded(
                Proposal { stage: Stage::Running, ..proposal }.into(),
            ));
        }
    }

    pub(super) fn write_ended(
        &mut self,
        id: ProposalId,
        outcome: &Result<Arc<ToolOutput>, ToolError>,
    ) {
        let Some(mut proposal) = self.own(Stage::Running).into_iter().find(|it| it.id == id) else {
            return;
        };
        let (call_id, tool) = (proposal.call_id.clone(), proposal.tool.clone());
        let is_direct = !self.task.memory.awaits(&call_id);
        let (stage, cause) = match outcome {
            Ok(output) if output.is_error => (Stage::Failed, Some(output.text.as_str())),
            Ok(_) => (Stage::Committed, None),
            Err(ToolError::NotRun(cause)) => (Stage::Failed, Some(cause.as_str())),
            Err(ToolError::Interrupted(cause)) => (Stage::Unknown, Some(cause.as_str())),
        };
        proposal.stage = stage;
        proposal.cause = cause.map(|cause| clip(cause, 500).into_owned());
        if let (Stage::Committed, Ok(output)) = (proposal.stage, outcome) {
            proposal.reference = Some(reference(output).unwrap_or_else(|| id.to_string()));
        }
        let proposal = Arc::new(proposal);
        self.emit(Event::ProposalRecorded(proposal.clone()));

        match outcome {
            Ok(output) => {
                let ran = a2ui::preview(&Value::Object(proposal.arguments.clone()), 2_000);
                let lead = format!("A person confirmed it, and it ran with {ran}\n");
                self.finish_with_output(&call_id, &tool, self.task.handles + 1, &lead, output);
            }
            Err(ToolError::NotRun(cause)) => {
                self.refuse_call(
                    &call_id,
                    &tool,
                    &format!("it was confirmed but did not run: {cause}"),
                );
            }
            Err(ToolError::Interrupted(cause)) => {
                let advice =
                    "It may or may not have run. Say so, and check before proposing it again";
                self.refuse_call(
                    &call_id,
                    &tool,
                    &format!("its outcome is unknown: {cause}. {advice}."),
                );
            }
        }
        if is_direct {
            self.tell_outcome(&proposal);
        }
    }

    /// For a model that has nothing to say about its write.
    pub(super) fn tell_last_outcome(&mut self) {
        if let Some(proposal) = self.task.proposals.iter().rfind(|it| it.is_own()).cloned() {
            self.tell_outcome(&proposal);
        }
    }

    fn tell_outcome(&mut self, proposal: &Proposal) {
        let Proposal { title, reference, cause, .. } = proposal;
        let cause = cause.as_deref().unwrap_or_default();
        match (proposal.stage, reference) {
            (_, Some(reference)) => self.notice(format!("{title}: done, reference {reference}.")),
            (Stage::Unknown, _) => self.complain(
                FailureCode::ToolFailed,
                format!("{title} may or may not have run: {cause}"),
            ),
            (Stage::Failed, _) => {
                self.complain(FailureCode::ToolFailed, format!("{title} failed: {cause}"))
            }
            _ => self.notice(format!("{title}: not run.")),
        }
    }

    fn expire(&mut self, proposal: &Proposal, reason: &str) {
        let expired = Proposal { stage: Stage::Expired, ..proposal.clone() };
        self.settle_unrun(expired, &format!("it expired, as {reason}"));
    }

    fn settle_unrun(&mut self, proposal: Proposal, reason: &str) {
        let content = format!("Not run: {reason}. Nothing was changed.");
        let result = result(&proposal.call_id, &proposal.tool, content, true);
        self.emit(Event::ProposalRecorded(proposal.into()));
        self.finish_call(result);
    }

    fn own(&self, stage: Stage) -> Vec<Proposal> {
        self.task.own_proposals(stage).map(|proposal| Proposal::clone(proposal)).collect()
    }
}

fn is_pending(proposal: &Proposal) -> Result<(), Refusal> {
    match proposal.stage {
        Stage::Pending => Ok(()),
        Stage::Expired => Err(Refusal::invalid("this proposal has expired; ask for a new one")),
        _ => Err(Refusal::invalid("this proposal has already been answered")),
    }
}

fn reference(output: &ToolOutput) -> Option<String> {
    let data = output.structured.as_ref()?;
    ["reference", "id"].into_iter().find_map(|key| match data.get(key)? {
        Value::String(text) => Some(clip(text, 200).into_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}
