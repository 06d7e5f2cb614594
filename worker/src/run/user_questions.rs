//! What a call needs from its user before it runs: a connected account, and then an approval.
//!
//! Both are approvals to the run and its clients. A step waits only once, so that a repeated answer
//! to the one can never be taken for the other.

use std::collections::BTreeMap;
use std::sync::Arc;

use surfaced_catalog::Catalog;
use surfaced_shared::config::{Account, Config};
use surfaced_shared::domain::{ApprovalForm, Identity, RunContext, RunId, Step, StepStatus};

use crate::Worker;
use crate::served_agents::ServedAgent;
use crate::tools::{ApprovalOutline, LookedUp, Registered, ResultMemory, SignIns, ToolCall};

pub(super) struct UserQuestions {
    config: Arc<Config>,
    caller: Identity,
    first_run: RunId,
    catalog: Arc<Catalog>,
    sign_ins: Option<Arc<SignIns>>,
    accounts: Arc<[Account]>,
    outlines: Arc<BTreeMap<String, ApprovalOutline>>,
}

impl UserQuestions {
    pub fn new(worker: &Worker, served: &ServedAgent, context: &RunContext) -> Self {
        Self {
            config: worker.config.clone(),
            caller: context.caller.clone(),
            first_run: context.first_run(),
            catalog: context.catalog.clone(),
            sign_ins: worker.sign_ins.clone(),
            accounts: served.accounts.clone(),
            outlines: served.approval_outlines.clone(),
        }
    }

    pub fn account_of(&self, tool: &str) -> Option<&Account> {
        self.accounts.iter().find(|account| account.tools.iter().any(|name| name == tool))
    }

    /// The tool's account, if the user has not connected it and this run could use it. In doubt, the
    /// call itself finds out.
    pub async fn missing_account(&self, tool: &str) -> Option<&Account> {
        let (account, sign_ins) = self.account_of(tool).zip(self.sign_ins.as_ref())?;
        let is_connected = sign_ins.vault.is_connected(&self.caller.owner, account).await;
        let is_missing = matches!(is_connected, Ok(false))
            && matches!(sign_ins.vault.may_use_connections(self.first_run).await, Ok(true));
        is_missing.then_some(account)
    }

    pub fn to_connect(account: &Account, step: Step) -> Step {
        let connect = Some(account.to_connect().into());
        Step { status: StepStatus::WaitingApproval, connect, ..step }
    }

    /// What the tool's outline looks up, if it has one. `call` is the one that waits.
    pub async fn look_up(
        &self,
        tool: &str,
        call: &ToolCall,
        memory: &ResultMemory,
    ) -> Option<LookedUp> {
        Some(self.outlines.get(tool)?.look_up(call, &self.caller, memory).await)
    }

    /// `found` comes with those of its URLs that may be shown.
    pub fn to_approve(
        &self,
        tool: &Registered,
        step: Step,
        found: Option<(LookedUp, Vec<String>)>,
    ) -> Step {
        let mut a2ui = Vec::new();
        if let Some((outline, (found, urls))) = self.outlines.get(&step.tool).zip(found) {
            match outline.draw(&step, found, urls, &self.config, &self.catalog) {
                Ok(drawn) => a2ui = drawn,
                Err(cause) => {
                    tracing::warn!(tool = step.tool, cause, "an approval lacks its outline")
                }
            }
        }
        let form = Some(ApprovalForm { a2ui, ..tool.approval_form() }.into());
        Step { status: StepStatus::WaitingApproval, form, ..step }
    }
}
