//! A suite file: conversations, what is expected of them, and the profiles to run them under.

mod forms;

use std::fmt;

use indexmap::IndexMap;
use kernel::{Display, FailureCode, State};
use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::forms::{Brief, Json, Many, Pattern};

/// One file of a suite. `P` says how a profile differs from the agent's configuration.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, bound = "P: Deserialize<'de>")]
pub struct SuiteFile<P> {
    #[serde(default, rename = "profile")]
    pub profiles: IndexMap<String, P>,
    #[serde(default, rename = "case")]
    pub cases: Vec<Case>,
}

/// One conversation, in a task of its own.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// The file that it came from, for reports.
    #[serde(skip)]
    pub file: String,
    #[serde(default = "rich")]
    pub(crate) display: Display,
    #[serde(default = "participant")]
    pub(crate) participant: String,
    #[serde(rename = "turn")]
    pub(crate) turns: Vec<Turn>,
    #[serde(default, rename = "result")]
    pub(crate) results: Vec<Canned>,
}

fn rich() -> Display {
    Display::Rich
}

fn participant() -> String {
    "workbench".into()
}

/// One thing that a person does, and all that the agent does until it waits again.
#[derive(Debug, Clone)]
pub(crate) struct Turn {
    pub from: Option<String>,
    pub input: Input,
    pub script: Option<Many<Brief<Round>>>,
    pub expect: Expect,
}

#[derive(Debug, Clone)]
pub(crate) enum Input {
    Say(String),
    /// Answers the first pending proposal that matches, or else all of them.
    Decide {
        decision: Decision,
        proposal: Option<Brief<Call>>,
        edits: Option<Json>,
    },
    Press(Brief<Press>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenTurn {
    from: Option<String>,
    say: Option<String>,
    decide: Option<Decision>,
    proposal: Option<Brief<Call>>,
    edits: Option<Json>,
    press: Option<Brief<Press>>,
    script: Option<Many<Brief<Round>>>,
    #[serde(default)]
    expect: Expect,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Decision {
    Confirm,
    Dismiss,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Press {
    pub event: String,
    pub context: Option<Json>,
}

/// What a script has the model write in one round.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Round {
    pub text: String,
    pub call: Many<Brief<Call>>,
    /// The name of the sub-task whose round this is.
    pub sub_task: Option<String>,
}

/// A tool call: one that a script makes, or a pattern for one.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Call {
    pub tool: String,
    pub arguments: Option<Json>,
    /// In a pattern: the call is meant to end in an error.
    #[serde(default)]
    pub fails: bool,
}

/// What a tool or a remote agent answers, in place of the real one.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Canned {
    #[serde(alias = "agent")]
    pub tool: String,
    pub arguments: Option<Json>,
    #[serde(default)]
    pub text: String,
    pub data: Option<Json>,
    #[serde(default)]
    pub fails: bool,
}

/// A list that is absent is not checked, and an empty one expects none.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Expect {
    pub text: Many<String>,
    pub not_text: Many<String>,
    pub matches: Many<Pattern>,
    pub tools: Option<Many<Brief<Call>>>,
    pub not_tools: Many<Brief<Call>>,
    pub proposals: Option<Many<Brief<Call>>>,
    pub citations: Option<Many<String>>,
    pub cards: Option<Many<Brief<Card>>>,
    pub state: Option<NamedState>,
    pub error: Option<FailureCode>,
    pub max_rounds: Option<u32>,
    pub max_tokens: Option<u64>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Card {
    pub component: Option<String>,
    pub text: Many<String>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct NamedState(pub State);

impl Case {
    pub fn is_scripted(&self) -> bool {
        self.turns.iter().any(|turn| turn.script.is_some())
    }

    /// What reading the file cannot tell.
    pub fn check(&self) -> Result<(), String> {
        match self.turns.first() {
            _ if self.name.trim().is_empty() => Err("a case needs a name".into()),
            Some(Turn { input: Input::Say(_), .. }) => Ok(()),
            _ => Err(format!("the case {:?} must start with a turn that has `say`", self.name)),
        }
    }
}

impl TryFrom<WrittenTurn> for Turn {
    type Error = &'static str;

    fn try_from(turn: WrittenTurn) -> Result<Self, Self::Error> {
        let WrittenTurn { from, say, decide, proposal, edits, press, script, expect } = turn;
        if decide.is_none() && proposal.is_some() {
            return Err("`proposal` goes with `decide`; did you mean `expect.proposals`?");
        }
        if decide != Some(Decision::Confirm) && edits.is_some() {
            return Err("`edits` goes with `decide = \"confirm\"`");
        }
        if expect.text.iter().chain(&*expect.not_text).any(|text| text.trim().is_empty()) {
            return Err("an expected text is empty, and every answer holds that");
        }
        let input = match (say, decide, press) {
            (Some(text), None, None) => Input::Say(text),
            (None, Some(decision), None) => Input::Decide { decision, proposal, edits },
            (None, None, Some(press)) => Input::Press(press),
            _ => return Err("a turn has exactly one of `say`, `decide` and `press`"),
        };
        Ok(Self { from, input, script, expect })
    }
}

impl TryFrom<String> for NamedState {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let states = State::ALL.into_iter().filter(|state| state.is_at_rest());
        states.clone().find(|state| state.name() == name).map(Self).ok_or_else(|| {
            let names: Vec<_> = states.map(|state| format!("`{state}`")).collect();
            format!("unknown variant `{name}`, expected one of {}", names.join(", "))
        })
    }
}

impl Call {
    pub(crate) fn matches(&self, tool: &str, arguments: &Value) -> bool {
        self.tool == tool && self.arguments.as_ref().is_none_or(|wanted| wanted.is_in(arguments))
    }
}

impl From<String> for Call {
    fn from(tool: String) -> Self {
        Self { tool, arguments: None, fails: false }
    }
}

impl From<String> for Round {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<String> for Card {
    fn from(component: String) -> Self {
        Self { component: Some(component), ..Self::default() }
    }
}

impl From<String> for Press {
    fn from(event: String) -> Self {
        Self { event, context: None }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tool)?;
        self.arguments.iter().try_for_each(|Json(arguments)| write!(f, " {arguments}"))
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a card")?;
        self.component.iter().try_for_each(|kind| write!(f, " with a {kind}"))?;
        if self.text.is_empty() { Ok(()) } else { write!(f, " that shows {:?}", &*self.text) }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Say(text) => f.write_str(text),
            Self::Decide { decision: Decision::Confirm, .. } => f.write_str("(confirms)"),
            Self::Decide { decision: Decision::Dismiss, .. } => f.write_str("(dismisses)"),
            Self::Press(press) => write!(f, "(presses {})", press.event),
        }
    }
}
