use async_trait::async_trait;

use super::operations::Operation;
use super::{delegations, inbox, nodes, removal};
use crate::config::{Builtin, Config};
use crate::domain::{Owner, Result, Source};
use crate::engine::{Feature, LeftoverKind, RunChange, Storage, Transaction};
use crate::store::Db;
use crate::store::credentials::SecretHash;
use crate::store::personal_data::PersonalTable;
use crate::store::retention::{Cutoffs, Pruned};

pub struct SpacesFeature;

#[async_trait]
impl Feature for SpacesFeature {
    fn watches(&self, config: &Config, change: &RunChange<'_>) -> bool {
        matches!(change.run.source, Source::Peer { .. })
            && config.gives(&change.run.agent, Builtin::Spaces)
            && !delegations::notes_in(change).is_empty()
    }

    async fn run_changed(
        &self,
        _: &Config,
        tx: &mut Transaction,
        change: &RunChange<'_>,
    ) -> Result<()> {
        delegations::record(tx, change).await
    }

    fn reaches_others(&self, tool: &str) -> bool {
        tool == Operation::PostMessage.name()
    }

    fn holds_back(&self, config: &Config, agent: &str, source: &Source) -> bool {
        matches!(source, Source::Peer { .. }) && !config.gives(agent, Builtin::Spaces)
    }

    fn leftover_kinds(&self) -> &'static [LeftoverKind] {
        std::slice::from_ref(&inbox::LEFTOVERS)
    }

    fn personal_tables(&self) -> &'static [PersonalTable] {
        const MESSAGE: &str = "space_id, (SELECT data FROM surfaced.events e
                                          WHERE (e.log_id, e.seq) = (space_id, space_messages.seq))";
        const {
            &[
                PersonalTable::owned("spaces", "*", "id"),
                removal::NODES,
                PersonalTable::owned("space_messages", MESSAGE, "id"),
            ]
        }
    }

    async fn erase(&self, storage: &Storage, owner: &Owner) -> Result<()> {
        removal::erase(storage, owner).await
    }

    async fn prune(&self, storage: &Storage, cutoffs: Cutoffs, apply: bool) -> Result<Pruned> {
        removal::prune(storage, cutoffs, apply).await
    }

    async fn live_credentials(
        &self,
        db: &mut Db,
        hashes: &[SecretHash],
    ) -> Result<Vec<SecretHash>> {
        nodes::live_tokens(db, hashes).await
    }
}
