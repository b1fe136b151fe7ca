//! The skills port: playbooks that the model loads when it needs them.

use async_trait::async_trait;

#[async_trait]
pub trait Skills: Send + Sync {
    /// Every skill, in a stable order.
    fn summaries(&self) -> &[SkillSummary];

    /// A skill's instructions, followed by the paths of its resources.
    async fn load(&self, name: &str) -> Result<String, SkillError>;

    /// The text of a file in a skill's folder. No path or link leads out of that folder.
    async fn resource(&self, name: &str, path: &str) -> Result<String, SkillError>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SkillSummary {
    pub name: String,
    pub description: String,
}

/// Read by the model, so it names what is available and no path of the host.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SkillError(pub String);
