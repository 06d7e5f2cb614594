//! Takes an outline line by line. What is shown on the way is a preview: at the block's end the
//! surface is worked out from all the lines, and the client is sent what it still lacks.

use serde_json::json;

use super::block::{Block, Content, Preview};
use super::{Open, Turn};
use crate::outline::{self, Compiled, Compiler, Context, Fault};
use crate::problem::{BadLine, Problem, Rule, shorten, some_of};
use crate::reader::{Mode, Tag};
use crate::{Fetched, RawJson, SourceCall, Surface, changes, message};

impl Turn {
    pub fn begin_outline(&mut self, Tag { surface_id: id, mode }: Tag) {
        self.require(&id);
        let has_outline = self.live(&id).is_some_and(|surface| surface.written_outline().is_some());
        let refusal = match mode {
            Mode::Delete => return self.delete(&id),
            _ if !self.catalog.takes_outlines() => {
                "this catalog lacks the components that outlines need; use <a2ui-json>".to_owned()
            }
            Mode::Edit if !has_outline => format!(
                "it has no outline to edit; write it whole, without `edit`. Live are [{}]",
                some_of(self.surfaces.ids().rev())
            ),
            _ => return self.block = Some(self.open_block(id, mode)),
        };
        self.report_on(&id, [Problem::new(Rule::Surface, refusal)]);
    }

    fn open_block(&mut self, id: String, mode: Mode) -> Block {
        let before = self.live(&id).cloned();
        match before {
            Some(_) => self.open(&id),
            None => self.create(&id, &json!({ "sendDataModel": true })),
        }
        self.open(&id);
        let content = match mode {
            Mode::Edit => Content::Edit(Vec::new()),
            _ => Content::Outline(Box::new(self.compiler())),
        };
        let keeps_typing = mode != Mode::Reset;
        Block { id, content, before, keeps_typing, view_data: None, preview: Preview::NotBegun }
    }

    fn compiler(&self) -> Compiler {
        Compiler::new(&self.catalog, &self.shorthand.all_definitions(), self.shorthand.turn)
    }

    fn compiler_of(&self, lines: &[String]) -> Compiler {
        let mut compiler = self.compiler();
        lines.iter().for_each(|line| compiler.push(line));
        compiler
    }

    pub fn line(&mut self, line: String) {
        match self.block.as_mut().map(|block| &mut block.content) {
            Some(Content::Outline(compiler)) => compiler.push(&line),
            Some(Content::Edit(lines)) => lines.push(line),
            None => {}
        }
    }

    /// Shows a view that is an outline, by the one line that names it.
    pub(super) fn show_outline(&mut self, tag: Tag, line: String, data: RawJson) {
        self.begin_outline(tag);
        if let Some(block) = &mut self.block {
            block.view_data = Some(data);
        }
        self.line(line);
        self.end_outline();
    }

    pub(super) fn context<'a>(
        &'a self,
        result: &'a dyn Fn(crate::StepRef) -> Result<RawJson, String>,
        fetched: &'a dyn Fn(&SourceCall) -> Option<Fetched>,
        before: Option<&'a Surface>,
        view_data: Option<&'a RawJson>,
        keeps_typing: bool,
    ) -> Context<'a> {
        Context {
            catalog: &self.catalog,
            result,
            fetched,
            turn: self.shorthand.turn,
            view_data,
            direct_events: &self.shorthand.direct_events,
            tools: self.shorthand.tools.as_deref(),
            before,
            keeps_typing,
            data_bytes: self.limits.data_bytes,
            work: self.budget.0,
        }
    }

    pub fn end_outline(&mut self) {
        let Some(block) = self.block.take() else { return };
        let id = block.id.clone();
        if let Err(problem) = self.budget.spend(1).and_then(|()| self.settle_block(block)) {
            self.report_on(&id, [problem]);
        }
    }

    fn settle_block(&mut self, block: Block) -> Result<(), Problem> {
        let Block { id, content, before, keeps_typing, view_data, preview } = block;
        let is_reset = before.is_some() && !keeps_typing;
        let old_lines =
            before.as_ref().and_then(Surface::written_outline).map(|old| &old.lines[..]);
        let compiler = match content {
            Content::Outline(compiler) => *compiler,
            Content::Edit(edit) => {
                match outline::edit::apply(old_lines.unwrap_or_default(), &edit) {
                    Ok(lines) => {
                        self.budget.spend(lines.len())?;
                        let (lines, origins): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
                        let mut compiler = self.compiler_of(&lines);
                        compiler.follow(&self.compiler_of(old_lines.unwrap_or_default()), &origins);
                        compiler
                    }
                    Err(cause) => {
                        let message = format!("{cause}, so none of that edit was made");
                        let problem = Problem::new(Rule::Outline, message).on_surface(&id);
                        self.bad_lines.entry(id).or_default().push(problem);
                        return Ok(());
                    }
                }
            }
        };
        let result = |step| self.shorthand.result(step).cloned();
        let fetched = |call: &_| self.fetches.get(call);
        let cx = self.context(&result, &fetched, before.as_ref(), view_data.as_ref(), keeps_typing);
        let Compiled { drawing, data, source, inputs } =
            compiler.finish(&cx).map_err(|cause| Problem::new(Rule::Limit, cause))?;
        self.budget.spend(drawing.work)?;

        // The turn's record starts from the surface as it was, so no chunking can change it.
        let previewed = (preview != Preview::NotBegun).then(|| {
            let empty =
                || Surface { send_data_model: true, ..Surface::new(&id, self.catalog.id()) };
            let fresh = self.opened(before.unwrap_or_else(empty));
            std::mem::replace(&mut self.open[&id], fresh)
        });
        let (lines, components): (Vec<_>, Vec<_>) = drawing.components.into_iter().unzip();
        let ids = components.iter().map(|component| component["id"].as_str().unwrap_or_default());
        let line_of: std::collections::HashMap<_, _> = ids.map(str::to_owned).zip(lines).collect();
        let writes = changes::between(&self.open[&id].surface.data, &data);
        let shown = self.show(&id, writes, components)?;

        let mut faults = drawing.faults;
        faults.extend(shown.refused.into_iter().filter_map(|problem| {
            let line = *line_of.get(problem.component_id.as_ref()?)?;
            let property = problem.path.rsplit('/').next().filter(|_| problem.rule == Rule::Schema);
            let place = property.filter(|name| !name.is_empty()).map(|name| format!("{name}: "));
            Some(Fault { line, message: place.unwrap_or_default() + &problem.message })
        }));
        self.note_faults(&id, faults, &source.lines);
        if view_data.is_some() {
            // The agent did not write a view's lines, so it cannot mend them.
            let faults = self.bad_lines.shift_remove(&id);
            self.report(faults.into_iter().flatten());
        }
        self.open[&id].surface.set_outline(source);
        if !self.problems.is_empty() {
            return Ok(());
        }
        // A client may hold typing that the server has never seen, such as a password.
        let cleared = inputs.iter().filter(|_| is_reset);
        let cleared = cleared.map(|path| message::data(&id, path, data.pointer(path).cloned()));
        let cleared = Vec::from_iter(cleared);
        self.a2ui.extend(shown.messages.iter().chain(&cleared).cloned());
        let messages = match previewed {
            None => shown.messages,
            Some(previewed) => self.catch_up(&id, previewed, preview),
        };
        self.pieces.extend(messages.into_iter().chain(cleared).map(Into::into));
        Ok(())
    }

    /// Has sums, counts and conditions follow data that the reply has changed with JSON.
    pub(super) fn derive_again(&mut self, id: &str) -> Result<(), Problem> {
        let Open { surface, is_stale, .. } = &self.open[id];
        let Some(source) = surface.outline.as_ref().filter(|_| *is_stale) else { return Ok(()) };
        let mut model = surface.data.clone();
        for derived in &source.derived {
            self.budget.spend(derived.update(&mut model))?;
        }
        let writes = changes::between(&surface.data, &model);
        let writes = writes.into_iter().map(|(path, value)| self.try_write(id, &path, value));
        let messages = writes.collect::<Result<Vec<_>, _>>()?;
        self.settle(id);
        messages.into_iter().for_each(|message| self.release(message));
        Ok(())
    }

    fn note_faults(&mut self, id: &str, mut faults: Vec<Fault>, lines: &[String]) {
        faults.sort_by_key(|fault| fault.line);
        faults.dedup_by_key(|fault| fault.line);
        // The compiler has given this turn's steps its number, which the agent did not write.
        let dated = format!("{{${}.", self.shorthand.turn);
        let problem = |Fault { line, message }: Fault| {
            let text = lines.get(line.wrapping_sub(1)).map_or("", String::as_str);
            let (text, message) = (text.replace(&dated, "{$"), message.replace(&dated, "{$"));
            let problem = Problem::new(Rule::Outline, message).on_surface(id);
            Problem { line: Some(BadLine { number: line, text: shorten(&text) }.into()), ..problem }
        };
        self.bad_lines.shift_remove(id);
        if !faults.is_empty() {
            let problems = faults.into_iter().take(super::MOST_PROBLEMS).map(problem).collect();
            self.bad_lines.insert(id.to_owned(), problems);
        }
    }
}
