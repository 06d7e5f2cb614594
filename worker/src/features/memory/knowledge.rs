//! Cuts a project's documents into passages that can be found, quoted and cited alone.

use std::path::{Path, PathBuf};

use surfaced_documents::{is_document, read_pages};
use surfaced_shared::config::{ConfigError, read_text};
use surfaced_shared::domain::Citation;
use surfaced_shared::features::memory::KnownPassage;
use walkdir::WalkDir;

const PASSAGE_BYTES: usize = 2000;

pub(super) struct KnowledgeDir {
    from_markdown: Vec<KnownPassage>,
    /// The other documents, each with its name in the folder. They are parsed only for indexing.
    documents: Vec<(String, PathBuf)>,
}

impl KnowledgeDir {
    pub fn open(folder: &Path) -> Result<Self, ConfigError> {
        let (mut from_markdown, mut documents) = (Vec::new(), Vec::new());
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        };
        for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown) {
            let file = entry.map_err(|error| ConfigError(error.to_string()))?.into_path();
            let name = file.strip_prefix(folder).unwrap_or(&file).display().to_string();
            let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
            if file.is_file() && (extension == "md" || extension == "markdown") {
                from_markdown.extend(cut(&citation(&name, None), &read_text(&file)?));
            } else if file.is_file() && is_document(&name) {
                documents.push((name, file));
            }
        }
        if from_markdown.is_empty() && documents.is_empty() {
            return Err(ConfigError(format!(
                "{} has no Markdown or other documents",
                folder.display()
            )));
        }
        Ok(Self { from_markdown, documents })
    }

    /// A document that cannot be read is reported, and keeps no worker from starting.
    pub async fn passages(&self) -> Vec<KnownPassage> {
        let mut passages = self.from_markdown.clone();
        for (name, file) in &self.documents {
            match read_document(name, file).await {
                Ok(more) => passages.extend(more),
                Err(error) => {
                    tracing::warn!("{} is left out of the knowledge. {error}", file.display())
                }
            }
        }
        passages
    }
}

async fn read_document(name: &str, file: &Path) -> anyhow::Result<Vec<KnownPassage>> {
    let pages = read_pages(name, tokio::fs::read(file).await?).await?;
    let cut_pages =
        pages.iter().map(|page| cut(&citation(name, page.label.as_deref()), &page.text));
    let passages = Vec::from_iter(cut_pages.flatten());
    anyhow::ensure!(!passages.is_empty(), "It has no text.");
    Ok(passages)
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
fn cut(page: &Citation, markdown: &str) -> Vec<KnownPassage> {
    let (mut passages, mut source, mut text) = (Vec::new(), page.source.clone(), String::new());
    let mut end = |source: &str, text: &mut String| {
        let citation = Citation { source: source.into(), ..page.clone() };
        let passage = KnownPassage { citation, text: std::mem::take(text).trim().into() };
        passages.extend((!passage.text.is_empty()).then_some(passage));
    };
    let mut is_in_fence = false;
    for line in markdown.split_inclusive('\n') {
        is_in_fence ^= line.starts_with("```");
        let heading =
            line.strip_prefix('#').and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '));
        if let Some(heading) = heading.filter(|_| !is_in_fence) {
            end(&source, &mut text);
            source = format!("{}: {}", page.source, heading.trim());
            continue;
        }
        for word in line.split_inclusive([' ', '。']) {
            text += word;
            if text.len() > PASSAGE_BYTES
                || (line.trim().is_empty() && text.len() > PASSAGE_BYTES / 2)
            {
                end(&source, &mut text);
            }
        }
    }
    end(&source, &mut text);
    passages
}
