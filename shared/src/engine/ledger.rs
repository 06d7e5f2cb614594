//! Counting what no write of a run carries. A request is counted once, however often it is given.

use super::log_edit::RunMeasures;
use super::storage::Storage;
use crate::domain::{
    DialogId, Embedding, ModelRequest, Owner, PricedModel, Purpose, Record, RecordDetail, RecordId,
    Result, RunId, Usage,
};
use crate::store::changes::RecordBatch;
use crate::store::{records, runs};
use crate::telemetry::{KeyValue, Span, SpanKind};

impl Storage {
    /// The run may have ended, passed to another attempt, or been deleted with its dialog.
    pub async fn save_late_records(
        &self,
        owner: &Owner,
        agent: &str,
        (dialog_id, run_id): (DialogId, RunId),
        all: &[Record],
    ) -> Result<()> {
        let batch = RecordBatch::new(Some(run_id), owner, agent, all)?;
        let mut tx = self.lock_log(dialog_id).await?;
        let counted = records::save_late(&mut tx.db, &batch).await?;
        let counted = Vec::from_iter(all.iter().filter(|record| counted.contains(&record.id)));
        let usage = Record::usage_of_run(counted.iter().copied());
        if usage != Usage::default() {
            runs::add_usage(&mut tx.db, run_id, usage).await?;
        }
        tx.commit().await?;
        RunMeasures::of_requests(agent, counted).record();
        Ok(())
    }

    /// Call it outside any transaction.
    pub async fn count_embedding(&self, embedding: Embedding<'_>) -> Result<()> {
        let Embedding { owner, agent, model, price, run_id, tokens, is_estimate, took } = embedding;
        let attributes = [
            KeyValue::new("gen_ai.operation.name", "embeddings"),
            KeyValue::new("gen_ai.request.model", model.to_owned()),
            KeyValue::new("gen_ai.usage.input_tokens", i64::from(tokens)),
        ];
        Span::current().elapsed(format!("embeddings {model}"), SpanKind::Client, attributes, took);

        let usage = Usage { input_tokens: tokens, ..Usage::default() };
        let request = ModelRequest {
            purpose: Purpose::Embedding,
            seconds: took.as_secs_f64(),
            estimated: is_estimate,
            ..PricedModel { name: model.into(), price }.request(usage, 0)
        };
        let id = RecordId::at(chrono::Utc::now() - took);
        let all = [Record { id, ..Record::new(RecordDetail::ModelRequest(request)) }];
        let batch = RecordBatch::new(run_id, owner.unwrap_or(&Owner::new("", "")), agent, &all)?;
        records::save_late(&mut self.db(), &batch).await?;
        RunMeasures::of_requests(agent, &all).record();
        Ok(())
    }
}
