//! The files that a project is made from, and when one of them has been saved.
//!
//! They are polled. That also sees a file that is not there yet, an editor that saves by renaming,
//! and a folder that a container shares with its host.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use surfaced_shared::config::Config;
use walkdir::{DirEntry, WalkDir};

const LOOK_EVERY: Duration = Duration::from_millis(150);

/// Each file with its size and the time of its last change.
type Stamps = Vec<(PathBuf, u64, Option<SystemTime>)>;

pub(super) struct Sources {
    roots: Vec<PathBuf>,
    loaded: Stamps,
}

impl Sources {
    pub fn of(config: &Config) -> Self {
        let of_agents = config.agents.values().flat_map(|agent| {
            let files = [&agent.instructions_file, &agent.reply_file];
            files.into_iter().chain([&agent.views_dir, &agent.components_dir, &agent.knowledge_dir])
        });
        let of_catalogs = config.catalogs.values().map(|catalog| &catalog.path);
        let named =
            of_agents.chain(of_catalogs).chain([&config.skills_dir, &config.console.components]);
        let documents = config.rest_apis.values().map(|api| Path::new(&api.document));
        let paths = named.flatten().map(PathBuf::as_path).chain(documents);
        let paths = paths.chain([Path::new("components")]).map(|path| config.path(path));
        let roots = Vec::from_iter(paths.chain([config.file.clone()]));
        Self { loaded: stamps(&roots), roots }
    }

    /// Returns once the files differ from the last time and are still, since a save has steps.
    pub async fn changed(&mut self) {
        let mut before = self.loaded.clone();
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let roots = self.roots.clone();
            let Ok(now) = tokio::task::spawn_blocking(move || stamps(&roots)).await else {
                continue;
            };
            if now == before && now != self.loaded {
                self.loaded = now;
                return;
            }
            before = now;
        }
    }
}

fn stamps(roots: &[PathBuf]) -> Stamps {
    // Such as an editor's swap file, or the private Postgres.
    let is_hidden = |entry: &DirEntry| {
        entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = |root| {
        let all = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        all.filter_entry(|entry| !is_hidden(entry))
    };
    let stamp = |entry: DirEntry| {
        let file = entry.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some((entry.into_path(), file.len(), file.modified().ok()))
    };
    roots.iter().flat_map(walk).flatten().filter_map(stamp).collect()
}
