//! Downloads a model from a Hugging Face style hub, once for each cache folder.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use reqwest::StatusCode;
use surfaced_shared::config::ConfigError;
use tokio::io::AsyncWriteExt;

use super::bert::{OPTIONAL_FILES, REQUIRED_FILES};

const SILENCE: Duration = Duration::from_secs(120);

pub(super) struct HubModel {
    name: String,
    folder: PathBuf,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl HubModel {
    pub fn new(setting: &str, name: &str, cache: Option<PathBuf>) -> Result<Self, ConfigError> {
        let is_word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric())
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if !name.split_once('/').is_some_and(|(owner, model)| is_word(owner) && is_word(model)) {
            return Err(ConfigError(format!(
                "{setting}.model: `{name}` is not a hub's name, such as `owner/model`. \
                 Add base_url for a model behind an API, or use `folder` for one on disk"
            )));
        }
        let users_cache = variable("XDG_CACHE_HOME").map(PathBuf::from);
        let users_cache = users_cache.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let cache = cache.or_else(|| Some(users_cache?.join("surfaced/models")));
        let cache = cache.ok_or_else(|| ConfigError(format!("{setting} needs a cache_dir")))?;
        Ok(Self { name: name.into(), folder: cache.join(name) })
    }

    /// Returns the folder. Once that is complete, this needs neither the hub nor the right to write.
    pub async fn download(&self) -> anyhow::Result<PathBuf> {
        let missing = || {
            let all = REQUIRED_FILES.into_iter().chain(OPTIONAL_FILES);
            all.filter(|file| !self.folder.join(file).exists())
        };
        if missing().next().is_some() {
            let _lock = lock(self.folder.clone()).await.with_context(|| {
                format!(
                    "cannot write to {}; set memory.embeddings.cache_dir",
                    self.folder.display()
                )
            })?;
            let http = reqwest::Client::builder()
                .connect_timeout(SILENCE)
                .read_timeout(SILENCE)
                .build()?;
            for file in Vec::from_iter(missing()) {
                let fetched = self.fetch(&http, file).await;
                fetched.with_context(|| format!("cannot download {file} of {}", self.name))?;
            }
        }
        Ok(self.folder.clone())
    }

    async fn fetch(&self, http: &reqwest::Client, file: &str) -> anyhow::Result<()> {
        let hub = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let mut request =
            http.get(format!("{}/{}/resolve/main/{file}", hub.trim_end_matches('/'), self.name));
        // reqwest drops the token when the hub redirects to another host.
        if let Some(token) = variable("HF_TOKEN") {
            request = request.bearer_auth(token.trim());
        }
        tracing::info!(model = self.name, file, "downloading");
        let response = request.send().await?;
        // A file has its name only once it is whole.
        let (partial, whole) = (self.folder.join(".partial"), self.folder.join(file));
        let mut output = tokio::fs::File::create(&partial).await?;
        if response.status() == StatusCode::NOT_FOUND && OPTIONAL_FILES.contains(&file) {
            output.write_all(b"{}").await?;
        } else {
            let mut response = response.error_for_status()?;
            while let Some(chunk) = response.chunk().await? {
                output.write_all(&chunk).await?;
            }
        }
        output.flush().await?;
        output.sync_all().await?;
        tokio::fs::create_dir_all(whole.parent().unwrap_or(Path::new("."))).await?;
        Ok(tokio::fs::rename(partial, whole).await?)
    }
}

/// Workers that share the folder take turns.
async fn lock(folder: PathBuf) -> std::io::Result<File> {
    tokio::fs::create_dir_all(&folder).await?;
    let file = File::create(folder.join(".lock"))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(std::fs::TryLockError::Error(error)) => return Err(error),
            Err(_) => tokio::time::sleep(Duration::from_millis(200)).await,
        }
    }
}
