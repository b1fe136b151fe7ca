//! Bringing an owner's copy of its task back in line with the store.

use super::Owner;
use crate::{
    Refusal,
    ports::{LoadFrom, StoreError},
    runtime::loaded::Loaded,
};

impl Owner {
    /// Catches up with what other processes have done, and says whether there was anything.
    pub(super) async fn check_store(&mut self) -> Result<bool, StoreError> {
        if self.is_checked {
            return Ok(false);
        }
        let known = self.loaded.task.version;
        let stored = self.store().version(self.loaded.task.id).await?;
        if 0 < known && known < stored {
            self.catch_up().await?;
        } else if known != stored {
            // It has been created, or purged.
            self.stale = Some(known);
            self.refresh().await?;
        }
        self.is_checked = true;
        Ok(known != stored)
    }

    /// After a commit that failed, goes back to what the watchers know and on to what is stored.
    pub(super) async fn refresh(&mut self) -> Result<(), StoreError> {
        let Some(version) = self.stale else { return Ok(()) };
        let id = self.loaded.task.id;
        self.loaded = Loaded::recent(self.store(), id, version).await?;
        if version != u64::MAX {
            self.catch_up().await?;
        }
        (self.stale, self.is_checked) = (None, true);
        if self.loaded.task.version == 0 {
            self.keep_effects(|_| false);
            self.dismiss_callers(&Refusal::NotFound);
        }
        Ok(())
    }

    /// Applies and publishes the batches that the store has and this owner lacks.
    async fn catch_up(&mut self) -> Result<(), StoreError> {
        let (id, version) = (self.loaded.task.id, self.loaded.task.version);
        for bytes in self.store().load(id, LoadFrom::After(version)).await?.batches {
            let (version, before) = (self.loaded.task.version, self.loaded.task.status.clone());
            self.stale = Some(version);
            let changes = self.loaded.follow(&*self.owners.setup.ports.store, &bytes).await?;
            self.publish(&before, changes);
        }
        self.stale = None;
        Ok(())
    }
}
