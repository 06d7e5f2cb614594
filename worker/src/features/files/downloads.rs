//! The files that a run has written, which the chat offers under its answer.

use indexmap::IndexMap;
use surfaced_shared::domain::{Attachment, StepRecord};
use surfaced_shared::features::files::attachments_in;

const WRITERS: [&str; 3] = ["export_table", "run_python", "write_file"];

/// Each name once, with its last content.
pub(super) fn made_by(steps: &[StepRecord]) -> Vec<Attachment> {
    let mut by_name = IndexMap::new();
    for record in steps.iter().filter(|r| r.step.builtin && WRITERS.contains(&&*r.step.tool)) {
        let listed = record.data().and_then(|result| result.pointer("/files"));
        let listed = serde_json::from_str(listed.unwrap_or_default()).unwrap_or_default();
        by_name.extend(attachments_in(&listed).map(|file| (file.name.clone(), file)));
    }
    by_name.into_values().collect()
}
