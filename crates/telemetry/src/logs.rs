//! A log line for each fact. Only failures and writes are above the debug level, so a busy agent
//! does not wait for its log.

use kernel::{ParticipantId, Stage, ports::Committed};
use tracing::{debug, field::display, info, warn};

use crate::fact::{Fact, Step, Work, stage_name};

pub(crate) fn write(commit: &Committed, fact: &Fact) {
    let task = display(commit.task);
    match *fact {
        Fact::Created { by } => {
            let (participant, parent) = (by.map(ParticipantId::as_str), commit.parent.map(display));
            debug!(task, context = commit.context.as_str(), participant, parent, "task created");
        }
        Fact::Moved(state) => debug!(task, state = state.name(), "task moved"),
        Fact::Tokens(_) => {}
        Fact::Step(Step { ref work, turn, took, has_failed: failed }) => {
            let ms = took.as_millis() as u64;
            match *work {
                Work::Round { usage, .. } => {
                    let (input_tokens, output_tokens) =
                        usage.map(|it| (it.input, it.output)).unzip();
                    debug!(task, turn, ms, failed, input_tokens, output_tokens, "round ended");
                }
                Work::Compaction => debug!(task, turn, ms, failed, "compaction ended"),
                Work::Call { tool, .. } => debug!(task, turn, ms, failed, tool, "call ended"),
            }
        }
        Fact::Turn { number, took, .. } => {
            debug!(task, turn = number, ms = took.as_millis() as u64, "turn ended");
        }
        Fact::Failure { code, cause } => warn!(task, code = code.name(), cause, "work failed"),
        Fact::Write { id, tool, stage, by } => {
            let (proposal, by, name) =
                (display(id), by.map(ParticipantId::as_str), stage_name(stage));
            match stage {
                Stage::Failed | Stage::Unknown => warn!(task, proposal, tool, by, "write {name}"),
                _ => info!(task, proposal, tool, by, "write {name}"),
            }
        }
    }
}
