//! Records one model request, however it ends: its tokens, its time, its span and its words.
//!
//! A provider reports tokens only at the end of a response, and bills one that is cut off too.

use std::sync::Arc;

use surfaced_shared::domain::{
    ModelRequest, PricedModel, Record, RecordDetail, RecordId, RequestEnd, Usage,
};
use surfaced_shared::json::abridge;
use surfaced_shared::telemetry::may_capture_content;

use super::Reply;
use super::provider::ModelError;
use super::transcript::Transcript;
use crate::model_keys;
use crate::spans::ModelCall;
use crate::tools::Secrets;

const BYTES_PER_TOKEN: usize = 4;
pub(super) const PICTURE_BYTES: usize = crate::tokens::PICTURE * BYTES_PER_TOKEN;
const LONGEST_RESPONSE_ID: usize = 200;

/// What all requests to one model have in common.
#[derive(Clone)]
pub(super) struct MeteredModel {
    /// As OpenTelemetry names it.
    pub provider: &'static str,
    pub model: PricedModel,
    /// Kept out of what is recorded.
    secrets: Secrets,
}

impl MeteredModel {
    pub fn new(provider: &'static str, model: PricedModel, secrets: Secrets) -> Self {
        model_keys::add(&secrets);
        Self { provider, model, secrets }
    }
}

/// A request under way. Dropped, it counts an estimate from the bytes sent and received.
pub(super) struct RequestMeter {
    id: RecordId,
    reply: Arc<dyn Reply>,
    model: Arc<MeteredModel>,
    pub span: ModelCall,
    /// `None` unless prompts are kept, or spans may hold them.
    pub transcript: Option<Transcript>,
    request: ModelRequest,
    sent: usize,
    received: usize,
    reported: Usage,
    /// What the provider has said before the end of its response.
    reported_so_far: Usage,
    cache_writes: u32,
    is_waived: bool,
}

impl RequestMeter {
    pub fn start(reply: &Arc<dyn Reply>, model: &Arc<MeteredModel>, sent_bytes: usize) -> Self {
        Self {
            id: RecordId::generate(),
            reply: reply.clone(),
            model: model.clone(),
            span: ModelCall::begin(model.provider, &model.model.name),
            transcript: (reply.keeps_prompts() || may_capture_content()).then(Transcript::default),
            request: ModelRequest { ended_as: RequestEnd::CutOff, ..ModelRequest::default() },
            sent: sent_bytes,
            received: 0,
            reported: Usage::default(),
            reported_so_far: Usage::default(),
            cache_writes: 0,
            is_waived: false,
        }
    }

    pub fn for_tokens(
        reply: &Arc<dyn Reply>,
        model: &Arc<MeteredModel>,
        sent_tokens: usize,
        retry: u32,
    ) -> Self {
        let mut meter = Self::start(reply, model, sent_tokens * BYTES_PER_TOKEN);
        meter.request.retry = retry;
        meter
    }

    /// What these tokens add to a later request.
    pub fn bytes_of(usage: Usage) -> usize {
        (usage.input_tokens as usize + usage.output_tokens as usize) * BYTES_PER_TOKEN
    }

    /// The first stands, since an error inside a stream has a status of its own.
    pub fn set_status(&mut self, status: Option<u16>) {
        self.request.status = self.request.status.or(status);
    }

    pub fn is_identified(&self) -> bool {
        self.request.response_id.is_some()
    }

    pub fn identify(&mut self, response_id: &str) {
        self.request.response_id = Some(abridge(response_id, LONGEST_RESPONSE_ID));
    }

    pub fn receive(&mut self, bytes: usize) {
        if self.received == 0 && bytes > 0 {
            self.request.first_output_seconds = Some(self.span.seconds());
        }
        self.received += bytes;
    }

    pub fn received(&self) -> usize {
        self.received
    }

    /// Some providers count the input at the start, with its cached part, which costs far less.
    pub fn report_so_far(&mut self, usage: Usage, cache_writes: u32) {
        (self.reported_so_far, self.cache_writes) = (usage, cache_writes);
    }

    /// The provider's own count. What it leaves out is still estimated.
    pub fn report(&mut self, usage: Usage, cache_writes: u32) {
        (self.reported, self.cache_writes) = (usage, cache_writes);
        self.request.ended_as = RequestEnd::Answered;
    }

    pub fn fail(&mut self, kind: ModelError, cause: &str) {
        self.span.fail(format!("{kind:?}").to_lowercase());
        self.request.ended_as = RequestEnd::Failed;
        self.request.error = Some(self.model.secrets.redact(cause));
    }

    /// A request that was turned away before any output costs nothing.
    pub fn waive_if_unanswered(&mut self) {
        self.is_waived = self.received == 0 && self.reported == Usage::default();
        if self.is_waived {
            self.report_so_far(Usage::default(), 0);
        }
    }

    fn usage(&self) -> Usage {
        let or_estimate = |reported: u32, bytes: usize| match reported {
            0 if !self.is_waived => bytes.div_ceil(BYTES_PER_TOKEN).try_into().unwrap_or(u32::MAX),
            _ => reported,
        };
        let known =
            if self.reported.input_tokens > 0 { self.reported } else { self.reported_so_far };
        Usage {
            input_tokens: or_estimate(known.input_tokens, self.sent),
            cached_input_tokens: known.cached_input_tokens,
            output_tokens: or_estimate(self.reported.output_tokens, self.received),
        }
    }
}

impl Drop for RequestMeter {
    fn drop(&mut self) {
        let usage = self.usage();
        // Codex does not say when a request begins, so one that we expected may never have been made.
        if self.is_waived && self.request.ended_as == RequestEnd::CutOff {
            return;
        }
        let ModelRequest { model, cost, .. } = self.model.model.request(usage, self.cache_writes);
        let (seconds, estimated) = (self.span.seconds(), usage != self.reported);
        let so_far = std::mem::take(&mut self.request);
        let request = ModelRequest { model, cost, usage, seconds, estimated, ..so_far };
        let transcript = self.transcript.take();
        self.span.end(&request, self.cache_writes);
        if let Some(transcript) = &transcript {
            self.span.set_output(|| transcript.output_parts());
        }
        let kept = transcript.filter(|_| self.reply.keeps_prompts());
        let prompt = kept.map(|transcript| model_keys::hide(serde_json::json!(transcript)));
        self.reply.record(Record {
            id: self.id,
            detail: RecordDetail::ModelRequest(request),
            prompt,
        });
    }
}
