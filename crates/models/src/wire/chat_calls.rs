//! Works out which call each streamed piece belongs to.
//!
//! OpenAI numbers its calls and names each once. Other servers leave the number out, give all
//! calls the same one, send empty ids, or repeat the id and the name with every piece.

use serde::Deserialize;
use serde_json::Value;

use super::{arguments_of, extra_of};
use crate::{reply::Reply, turns::is_whole_object};

#[derive(Deserialize)]
pub(super) struct CallDelta {
    index: Option<i64>,
    id: Option<String>,
    function: Option<Function>,
    /// Where Gemini's compatible endpoint puts its thought signature.
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Function {
    name: Option<String>,
    #[serde(default)]
    arguments: Value,
}

/// One entry for each of the reply's calls.
#[derive(Default)]
pub(super) struct Calls(Vec<Seen>);

struct Seen {
    index: Option<i64>,
    /// The name came again after whole arguments: either an echo, or the same tool once more.
    renamed: bool,
}

impl Calls {
    pub(super) fn apply(&mut self, delta: CallDelta, reply: &mut Reply) {
        let function = delta.function.unwrap_or_default();
        let id = delta.id.filter(|id| !id.is_empty());
        let name = function.name.filter(|name| !name.is_empty());
        let piece = arguments_of(function.arguments);

        let fits = |at: &usize| delta.index.is_none() || self.0[*at].index == delta.index;
        let newest_first = (0..self.0.len()).rev();
        let found = (newest_first.clone().filter(fits))
            .find(|at| Some(&reply.calls[*at].id) == id.as_ref())
            .or_else(|| newest_first.clone().find(fits))
            .or_else(|| newest_first.clone().next().filter(|_| name.is_none() && id.is_none()));

        let mut inherited = None;
        if let Some(at) = found {
            let (call, seen) = (&mut reply.calls[at], &mut self.0[at]);
            let is_another = name.as_ref().is_some_and(|name| {
                let new_id = id.as_ref().is_some_and(|id| !call.id.is_empty() && *id != call.id);
                !call.name.is_empty() && (new_id || *name != call.name)
            });
            if !is_another {
                seen.renamed |= name.is_some() && call.arguments.trim_end().ends_with('}');
                let starts_over = seen.renamed
                    && piece.trim_start().starts_with('{')
                    && is_whole_object(&call.arguments);
                if !starts_over {
                    if call.name.is_empty() {
                        call.name = name.unwrap_or_default();
                    }
                    return reply.extend_call(at, piece);
                }
                inherited = Some(call.name.clone());
            }
        }
        if id.is_none() && name.is_none() && piece.is_empty() {
            return;
        }
        let extra = delta.extra_content.map(|content| extra_of("extra_content", content));
        let name = name.or(inherited).unwrap_or_default();
        let at = reply.open_call(id, name, extra.unwrap_or_default());
        self.0.push(Seen { index: delta.index, renamed: false });
        reply.extend_call(at, piece);
    }
}
