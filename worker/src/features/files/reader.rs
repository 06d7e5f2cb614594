//! Gives a file's text or sheets. The file is parsed once, and what was found is stored in parts, of
//! which any worker then reads only those that it needs.

use std::ops::Range;
use std::time::Duration;

use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use surfaced_documents::{self as documents, Document, Form, Hints, ReadError};
use surfaced_shared::domain::{DialogId, Error, Owner};
use surfaced_shared::engine::Engine;
use surfaced_shared::features::files::{self, File, Reading};

use super::turns::Turns;
use crate::tools::{ToolError, ToolSpec};

/// The characters in each stored part of a text.
pub(super) const PART_CHARACTERS: usize = 20_000;
/// Raise it when a parser finds something else than before, or the parts' layout changes.
const VERSION: u32 = 2;

pub(super) struct FileReader {
    pub engine: Engine,
    parsing: Turns,
    /// Hold one for as long as a sheet's rows are in memory.
    pub sheet_turns: Turns,
}

/// What the parts hold: each a stretch of the text, or a sheet.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Contents {
    pub characters: usize,
    /// Each page's label, and the number of characters before it.
    pub pages: Vec<(String, usize)>,
    pub sheets: Vec<SheetSize>,
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SheetSize {
    pub name: Option<String>,
    pub row_count: usize,
}

pub(super) struct OpenFile<'a> {
    pub contents: Contents,
    engine: &'a Engine,
    reading: Reading<'a>,
    /// All parts, if the file has just been parsed.
    fresh: Option<Vec<Vec<u8>>>,
}

impl FileReader {
    pub fn new(engine: &Engine) -> Self {
        Self { engine: engine.clone(), parsing: Turns::new(), sheet_turns: Turns::new() }
    }

    /// Time to wait for a turn, and then to parse.
    pub fn time_limit(&self) -> Duration {
        self.engine.config.files.read_seconds.duration() * 3 + ToolSpec::DEFAULT_TIMEOUT
    }

    pub async fn find(
        &self,
        owner: &Owner,
        dialog_id: DialogId,
        name: &str,
    ) -> Result<File, ToolError> {
        files::find(&self.engine, owner, dialog_id, name).await.map_err(|error| match error {
            Error::NotFound => ToolError::Refused(format!("This dialog has no file {name:?}.")),
            other => other.into(),
        })
    }

    pub async fn open<'a>(
        &'a self,
        dialog_id: DialogId,
        file: &'a File,
        form: Form,
    ) -> Result<OpenFile<'a>, ToolError> {
        let (engine, mut turn) = (&self.engine, None);
        let reading = Reading { dialog_id, file, form: format!("{VERSION} {form:?}") };
        // Another call may have parsed the file while this one waited for its turn.
        let turn = loop {
            if let Some(first) = reading.parts(&mut engine.db(), 0..1).await?.pop() {
                return Ok(OpenFile {
                    contents: contents_in(&first)?,
                    engine,
                    reading,
                    fresh: None,
                });
            }
            match turn {
                Some(turn) => break turn,
                None => turn = Some(self.parsing.take().await),
            }
        };
        let bytes = files::chunks(engine.db(), dialog_id, file.clone()).try_concat().await?;
        let parsed =
            match documents::read(&file.name, bytes, form, (&engine.config.files).into()).await {
                Ok(document) => Ok(document),
                Err(ReadError::Unreadable(why)) => Err(why),
                Err(ReadError::Stopped(why)) => return Err(ToolError::Refused(why)),
            };
        let parts = turn
            .off_the_runtime(move || into_parts(parsed).map_err(|error| error.to_string()))
            .await?;
        // Hints have too many combinations to keep a copy of the rows for each.
        if !matches!(form, Form::Sheets(hints) if hints != Hints::default()) {
            reading.store(&mut engine.db(), &parts).await?;
        }
        Ok(OpenFile { contents: contents_in(&parts[0])?, engine, reading, fresh: Some(parts) })
    }
}

impl OpenFile<'_> {
    /// Counted from 0, without the contents.
    pub async fn parts(&mut self, numbers: Range<usize>) -> Result<Vec<Vec<u8>>, ToolError> {
        let (first, end) = (numbers.start + 1, numbers.end + 1);
        let parts = match self.fresh.take() {
            Some(all) => all.into_iter().take(end).skip(first).collect(),
            None => self.reading.parts(&mut self.engine.db(), first as i32..end as i32).await?,
        };
        let changed = || ToolError::Refused("The file was replaced or deleted just now.".into());
        Some(parts).filter(|parts| parts.len() == numbers.len()).ok_or_else(changed)
    }
}

fn contents_in(part: &[u8]) -> Result<Contents, ToolError> {
    let stored: Result<Contents, String> =
        serde_json::from_slice(part).map_err(|error| Error::Internal(error.into()))?;
    stored.map_err(ToolError::Refused)
}

/// The first has the contents, or why there are none.
fn into_parts(parsed: Result<Document, String>) -> serde_json::Result<Vec<Vec<u8>>> {
    let Document { pages, sheets, notes } = match parsed {
        Ok(document) => document,
        Err(why) => return Ok(vec![serde_json::to_vec(&Err::<Contents, _>(why))?]),
    };
    let (mut contents, mut parts, mut text) =
        (Contents { notes, ..Contents::default() }, vec![Vec::new()], String::new());
    for page in pages {
        let start = text.len();
        match page.label {
            Some(label) => {
                text.extend(["[", &label, "]\n", page.text.trim_end(), "\n\n"]);
                contents.pages.push((label, contents.characters));
            }
            None => text.push_str(&page.text),
        }
        contents.characters += text[start..].chars().count();
    }
    let mut rest = &*text;
    while !rest.is_empty() {
        let end = rest.char_indices().nth(PART_CHARACTERS).map_or(rest.len(), |(at, _)| at);
        parts.push(rest[..end].into());
        rest = &rest[end..];
    }
    for sheet in sheets {
        parts.push(serde_json::to_vec(&sheet)?);
        contents.sheets.push(SheetSize { name: sheet.name, row_count: sheet.row_count });
    }
    parts[0] = serde_json::to_vec(&Ok::<_, String>(contents))?;
    Ok(parts)
}
