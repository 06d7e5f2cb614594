//! Shows an outline while it is being written, and then sends the client what it still lacks.

use serde_json::Value;

use super::block::{Block, Content, Preview};
use super::{Open, Turn};
use crate::outline::Drawing;
use crate::{changes, message};

impl Turn {
    /// Releases what the lines since the last call have drawn.
    pub(super) fn preview_outline(&mut self) {
        let Some(mut block) = self.block.take() else { return };
        self.as_preview(|turn| turn.preview(&mut block));
        self.block = Some(block);
    }

    fn preview(&mut self, block: &mut Block) {
        let Content::Outline(compiler) = &mut block.content else { return };
        if !compiler.has_changes() || block.preview == Preview::Lost {
            return;
        }
        let result = |step| self.shorthand.result(step).cloned();
        let fetched = |call: &_| self.fetches.get(call);
        let cx = self.context(&result, &fetched, block.before.as_ref(), None, block.keeps_typing);
        let (Drawing { components, changed_keys, work, .. }, data) = compiler.preview(&cx);
        let writes = changes::additions(&self.open[&block.id].surface.data, &data, &changed_keys);
        let components = components.into_iter().map(|(_, component)| match &block.before {
            Some(before) => changes::with_old_tail(component, before),
            None => component,
        });
        let components = components.collect();
        let shown = self.budget.spend(work).and_then(|()| self.show(&block.id, writes, components));
        block.preview = if shown.is_ok() { Preview::Shown } else { Preview::Lost };
        self.pieces.extend(shown.into_iter().flat_map(|shown| shown.messages).map(Into::into));
    }

    /// The messages that take a client from the preview to the surface as it now is.
    pub(super) fn catch_up(&mut self, id: &str, previewed: Open, preview: Preview) -> Vec<Value> {
        let settled = std::mem::replace(&mut self.open[id], previewed);
        let (shown, wanted) = (&self.open[id].surface, &settled.surface);
        let writes = changes::between(&shown.data, &wanted.data);
        // No message removes a component, so one that only the preview had is emptied.
        let leftovers = shown.components.keys().filter(|id| !wanted.components.contains_key(*id));
        let leftovers = leftovers.map(|id| changes::blank(id));
        let components = wanted.components.values().cloned().chain(leftovers).collect();
        let shown = match preview {
            Preview::Lost => None,
            _ => self.as_preview(|turn| turn.show(id, writes, components).ok()),
        };
        let anew = || [message::delete(id)].into_iter().chain(settled.surface.replay()).collect();
        let messages = shown.map_or_else(anew, |shown| shown.messages);
        self.open[id] = settled;
        messages
    }

    /// Previews have a budget of their own, so that no chunking can change the verdict.
    fn as_preview<T>(&mut self, act: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.budget, &mut self.preview_budget);
        let outcome = act(self);
        std::mem::swap(&mut self.budget, &mut self.preview_budget);
        outcome
    }
}
