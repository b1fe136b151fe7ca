//! Several sources of tools as one.

use std::{collections::HashSet, sync::Arc};

use async_trait::async_trait;
use kernel::ports::{Arguments, Tool, ToolError, ToolOutput, Tools};
use parking_lot::Mutex;

type List = Arc<[Tool]>;

/// Of two tools with one name, the earlier source's is listed and called.
pub(crate) struct Toolset {
    sources: Vec<Arc<dyn Tools>>,
    /// The sources' lists as they last were, and their union.
    merged: Mutex<(Vec<List>, List)>,
}

impl Toolset {
    pub(crate) fn of(mut sources: Vec<Arc<dyn Tools>>) -> Option<Arc<dyn Tools>> {
        match sources.len() {
            0 | 1 => sources.pop(),
            _ => Some(Arc::new(Self { sources, merged: Mutex::default() })),
        }
    }
}

#[async_trait]
impl Tools for Toolset {
    fn list(&self) -> List {
        let lists: Vec<_> = self.sources.iter().map(|source| source.list()).collect();
        let mut merged = self.merged.lock();
        if !lists.iter().map(Arc::as_ptr).eq(merged.0.iter().map(Arc::as_ptr)) {
            let mut names = HashSet::new();
            let all = lists.iter().flat_map(|list| list.iter());
            let union = all.filter(|tool| names.insert(&tool.spec.name)).cloned().collect();
            *merged = (lists, union);
        }
        merged.1.clone()
    }

    async fn ready(&self) {
        futures::future::join_all(self.sources.iter().map(|source| source.ready())).await;
    }

    async fn call(&self, name: &str, arguments: Arguments) -> Result<ToolOutput, ToolError> {
        let offers =
            |source: &&Arc<dyn Tools>| source.list().iter().any(|tool| tool.spec.name == name);
        let source = self.sources.iter().find(offers);
        source
            .ok_or_else(|| ToolError::NotRun(format!("there is no tool {name}")))?
            .call(name, arguments)
            .await
    }
}
