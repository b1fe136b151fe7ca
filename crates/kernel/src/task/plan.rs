//! The steps that the model has said it will take.

use serde::{Deserialize, Serialize};

use crate::text::clip;

const MAX_STEPS: usize = 50;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// Unique in its plan.
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub depends_on: Vec<String>,
    #[serde(default)]
    pub state: StepState,
    #[serde(default)]
    pub output: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    #[default]
    Pending,
    /// The first step that can be taken.
    Active,
    Done,
    Failed,
}

impl Plan {
    /// The errors are for the model.
    pub(crate) fn new(mut steps: Vec<Step>) -> Result<Self, String> {
        if !(1..=MAX_STEPS).contains(&steps.len()) {
            return Err(format!("a plan has from 1 to {MAX_STEPS} steps"));
        }
        for (at, step) in steps.iter().enumerate() {
            if step.name.len() > 200 || step.depends_on.len() > MAX_STEPS {
                return Err("a step needs a short name and few dependencies".into());
            }
            if steps[..at].iter().any(|other| other.name == step.name) {
                return Err(format!("two steps are named {:?}", step.name));
            }
            let is_missing = |name: &&String| steps.iter().all(|other| other.name != **name);
            if let Some(name) = step.depends_on.iter().find(is_missing) {
                return Err(format!("{:?} depends on {name:?}, which is no step", step.name));
            }
        }
        let mut reachable: Vec<&String> = Vec::new();
        while let Some(step) = steps.iter().find(|step| {
            !reachable.contains(&&step.name)
                && step.depends_on.iter().all(|name| reachable.contains(&name))
        }) {
            reachable.push(&step.name);
        }
        if reachable.len() < steps.len() {
            return Err("the steps depend on each other in a cycle".into());
        }
        for step in &mut steps {
            (step.state, step.output) = (StepState::Pending, None);
            step.description = clip(&step.description, 1_000).into_owned();
        }
        Ok(Self { steps }.with_active_step())
    }

    pub(crate) fn finish(
        mut self,
        name: &str,
        state: StepState,
        output: String,
    ) -> Result<Self, String> {
        let Some(at) = self.steps.iter().position(|step| step.name == name) else {
            let names: Vec<_> = self.steps.iter().map(|step| &step.name).collect();
            return Err(format!("there is no step {name:?}; the steps are {names:?}"));
        };
        if let Some(first) = self.blocker(&self.steps[at]).filter(|_| state == StepState::Done) {
            return Err(format!("{name:?} depends on {first:?}, which is not done"));
        }
        (self.steps[at].state, self.steps[at].output) = (state, Some(output));
        Ok(self.with_active_step())
    }

    pub(crate) fn active(&self) -> Option<&Step> {
        self.steps.iter().find(|step| step.state == StepState::Active)
    }

    fn blocker<'a>(&self, step: &'a Step) -> Option<&'a String> {
        let is_done = |name: &String| {
            self.steps.iter().any(|other| other.name == *name && other.state == StepState::Done)
        };
        step.depends_on.iter().find(|name| !is_done(name))
    }

    fn with_active_step(mut self) -> Self {
        let is_ready =
            |step: &Step| step.state == StepState::Pending && self.blocker(step).is_none();
        if let Some(at) = self.steps.iter().position(is_ready).filter(|_| self.active().is_none()) {
            self.steps[at].state = StepState::Active;
        }
        self
    }
}
