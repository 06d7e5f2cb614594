//! Counts the tokens of one model request, however it ends.
//!
//! A provider reports them only at the end of a response, and bills one that is cut off too.

use std::sync::Arc;

use surfaced_shared::domain::Usage;

use super::Reply;

const BYTES_PER_TOKEN: usize = 4;
pub(super) const PICTURE_BYTES: usize = crate::tokens::PICTURE * BYTES_PER_TOKEN;

/// A request under way. Dropped, it counts an estimate from the bytes sent and received.
pub(super) struct UsageMeter {
    /// `None` if there is nothing to count.
    reply: Option<Arc<dyn Reply>>,
    sent: usize,
    received: usize,
    reported: Usage,
}

impl UsageMeter {
    pub fn start(reply: &Arc<dyn Reply>, sent_bytes: usize) -> Self {
        Self {
            reply: Some(reply.clone()),
            sent: sent_bytes,
            received: 0,
            reported: Usage::default(),
        }
    }

    pub fn for_tokens(reply: &Arc<dyn Reply>, sent_tokens: usize) -> Self {
        Self::start(reply, sent_tokens * BYTES_PER_TOKEN)
    }

    /// What these tokens add to a later request.
    pub fn bytes_of(usage: Usage) -> usize {
        (usage.input_tokens as usize + usage.output_tokens as usize) * BYTES_PER_TOKEN
    }

    pub fn receive(&mut self, bytes: usize) {
        self.received += bytes;
    }

    pub fn received(&self) -> usize {
        self.received
    }

    /// The provider's own count. What it leaves out is still estimated.
    pub fn report(&mut self, usage: Usage) {
        self.reported = usage;
    }

    /// A request that was turned away before any output costs nothing.
    pub fn waive_if_unanswered(&mut self) {
        if self.received == 0 && self.reported == Usage::default() {
            self.reply = None;
        }
    }
}

impl Drop for UsageMeter {
    fn drop(&mut self) {
        let Some(reply) = &self.reply else { return };
        let or_estimate = |reported: u32, bytes: usize| match reported {
            0 => bytes.div_ceil(BYTES_PER_TOKEN).try_into().unwrap_or(u32::MAX),
            _ => reported,
        };
        reply.count(Usage {
            input_tokens: or_estimate(self.reported.input_tokens, self.sent),
            cached_input_tokens: self.reported.cached_input_tokens,
            output_tokens: or_estimate(self.reported.output_tokens, self.received),
        });
    }
}
