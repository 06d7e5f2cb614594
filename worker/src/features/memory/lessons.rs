//! After a run that used several tools, its agent is asked what is worth doing so again.

use surfaced_shared::domain::Purpose;
use surfaced_shared::features::memory::{self, LessonRequest, MemoryKind, NewMemory, Provenance};
use surfaced_shared::json::abridge;
use surfaced_shared::store::outbox::OutboxEntry;

use crate::aside::{Aside, Question};
use crate::outbox::{self, DeliveryLimits};

const MARK: &str = "LESSON:";
const SYSTEM: &str = "You are shown, as data, a task that you have finished. If it teaches a \
    technique that would help with similar tasks, answer `LESSON:` and one or two sentences, in the \
    request's language. Leave out facts of this one case. If it teaches none, answer `NONE`.";

pub(super) struct LessonWriter(pub Aside);

impl LessonWriter {
    pub async fn run(self) {
        let limits = DeliveryLimits::polled(2, self.0.time_to_deliver(), 3);
        let recipient = memory::learner(&self.0.agent);
        outbox::drain(&self.0.engine, recipient, limits, |entry| self.write(entry)).await;
    }

    async fn write(&self, entry: OutboxEntry) -> anyhow::Result<()> {
        let LessonRequest { owner, dialog_id, run_id, account } =
            serde_json::from_value(entry.body)?;
        let question = Question {
            owner: &owner,
            dialog_id,
            run_id,
            purpose: Purpose::Lesson,
            system: SYSTEM.into(),
            text: account.to_string(),
        };
        let (text, ending) = self.0.ask(question).await?;
        ending?;
        let text = text.trim().strip_prefix(MARK).map(str::trim).filter(|text| !text.is_empty());
        let lesson = text.map(|text| NewMemory {
            kind: MemoryKind::Lesson,
            text: abridge(text, 1000),
            importance: 0.5,
        });
        let from = Provenance { owner: &owner, dialog_id, run_id };
        Ok(memory::keep_lesson(&self.0.engine, entry.id, from, lesson.as_ref()).await?)
    }
}
