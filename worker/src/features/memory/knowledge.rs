//! Cuts a project's documents into passages that can be found, quoted and cited alone.

use std::path::{Path, PathBuf};

use surfaced_documents::{Document, Form, Format, Limits, ReadError, is_document, read};
use surfaced_shared::config::{ConfigError, read_text};
use surfaced_shared::domain::Citation;
use surfaced_shared::features::memory::KnownPassage;
use walkdir::WalkDir;

const PASSAGE_BYTES: usize = 2000;

pub(super) struct KnowledgeDir {
    from_markdown: Vec<KnownPassage>,
    /// The other documents, each with its name in the folder. They are parsed only for indexing.
    documents: Vec<(String, PathBuf)>,
    /// The names of the files that are in no format of documents.
    others: Vec<String>,
}

/// What came of reading a [`KnowledgeDir`].
#[derive(Default)]
pub(super) struct Reading {
    pub passages: Vec<KnownPassage>,
    /// The files that another try may read. What an earlier one has stored of them must stay.
    pub stopped: Vec<String>,
    /// Each names a file, and says what is missing of it.
    pub warnings: Vec<String>,
}

impl KnowledgeDir {
    pub fn open(folder: &Path) -> Result<Self, ConfigError> {
        if folder.is_file() {
            return Err(ConfigError(format!("{} is a file, not a folder", folder.display())));
        }
        let (mut from_markdown, mut documents, mut others) = (Vec::new(), Vec::new(), Vec::new());
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        };
        for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown) {
            let file = entry.map_err(|error| ConfigError(error.to_string()))?.into_path();
            let name = file.strip_prefix(folder).unwrap_or(&file).display().to_string();
            let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
            if file.is_file() && (extension == "md" || extension == "markdown") {
                from_markdown.extend(cut(&citation(&name, None), &read_text(&file)?, true));
            } else if file.is_file() && is_document(&name) {
                documents.push((name, file));
            } else if file.is_file() {
                others.push(name);
            }
        }
        if from_markdown.is_empty() && documents.is_empty() {
            return Err(ConfigError(format!(
                "{} has no Markdown or other documents",
                folder.display()
            )));
        }
        Ok(Self { from_markdown, documents, others })
    }

    /// A document that cannot be read is reported, and keeps no worker from starting.
    pub async fn read(&self, limits: Limits) -> Reading {
        let mut reading = Reading { passages: self.from_markdown.clone(), ..Reading::default() };
        for (name, file) in &self.documents {
            let mut warn =
                |what: String| reading.warnings.push(format!("{}{what}", file.display()));
            match read_document(name, file, limits).await {
                Ok((passages, notes)) => {
                    reading.passages.extend(passages);
                    notes.iter().for_each(|note| warn(format!(": {note}")));
                }
                Err(ReadError::Unreadable(why)) => warn(format!(" is left out. {why}")),
                Err(ReadError::Stopped(why)) => {
                    warn(format!(
                        " was not read, so only passages from an earlier start are found. {why}"
                    ));
                    reading.stopped.push(name.clone());
                }
            }
        }
        if !self.others.is_empty() {
            let names = self.others.join(", ");
            reading.warnings.push(format!("these files are left out, since their extensions are not those of documents: {names}"));
        }
        reading
    }
}

/// Its passages, and the reader's notes on what it could not read.
async fn read_document(
    name: &str,
    file: &Path,
    limits: Limits,
) -> Result<(Vec<KnownPassage>, Vec<String>), ReadError> {
    let bytes = (tokio::fs::read(file).await)
        .map_err(|error| ReadError::Stopped(format!("The file cannot be opened: {error}.")))?;
    let Document { pages, notes, .. } = read(name, bytes, Form::Text, limits).await?;
    // In the other formats, "# of seats" is only text.
    let has_headings = matches!(Format::of(name), Format::Word | Format::Html);
    let cut_pages = pages
        .iter()
        .map(|page| cut(&citation(name, page.label.as_deref()), &page.text, has_headings));
    let passages = Vec::from_iter(cut_pages.flatten());
    if passages.is_empty() {
        return Err(ReadError::Unreadable("It has no text.".into()));
    }
    Ok((passages, notes))
}

/// `label` names a page or a sheet, as in "page 3".
fn citation(file: &str, label: Option<&str>) -> Citation {
    Citation {
        source: label.map_or_else(|| file.into(), |label| format!("{file}, {label}")),
        file: file.into(),
        page: label.and_then(|label| label.strip_prefix("page ")?.parse().ok()),
    }
}

/// A passage ends at a heading; once it is half full, at a blank line; once it is full, anywhere.
fn cut(page: &Citation, content: &str, has_headings: bool) -> Vec<KnownPassage> {
    let (mut passages, mut source, mut text) = (Vec::new(), page.source.clone(), String::new());
    let mut end = |source: &str, text: &mut String| {
        let citation = Citation { source: source.into(), ..page.clone() };
        let passage = KnownPassage { citation, text: std::mem::take(text).trim().into() };
        passages.extend((!passage.text.is_empty()).then_some(passage));
    };
    let mut is_in_fence = false;
    // A heading that has no text under it yet. If none comes, it becomes text itself.
    let mut bare_heading = None;
    for line in content.split_inclusive('\n') {
        is_in_fence ^= line.starts_with("```");
        let heading =
            line.strip_prefix('#').and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '));
        if let Some(heading) = heading.filter(|_| has_headings && !is_in_fence) {
            let earlier = bare_heading.replace(line);
            text.extend(earlier);
            if earlier.is_none() || text.len() > PASSAGE_BYTES {
                end(&source, &mut text);
            }
            source = format!("{}: {}", page.source, heading.trim());
            continue;
        }
        bare_heading = bare_heading.filter(|_| line.trim().is_empty());
        for word in line.split_inclusive([' ', '。']) {
            text += word;
            if text.len() > PASSAGE_BYTES
                || (line.trim().is_empty() && text.len() > PASSAGE_BYTES / 2)
            {
                end(&source, &mut text);
            }
        }
    }
    text.extend(bare_heading);
    end(&source, &mut text);
    passages
}
