use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::output::print;

const PROJECT: [(&str, &str); 11] = [
    ("surfaced.toml", include_str!("project/surfaced.toml")),
    ("instructions.md", include_str!("project/instructions.md")),
    ("components/Tip.ui", include_str!("project/components/Tip.ui")),
    ("components.js", include_str!("project/components.js")),
    ("public/index.html", include_str!("project/public/index.html")),
    ("reply.txt", include_str!("project/reply.txt")),
    ("requests.txt", include_str!("project/requests.txt")),
    ("cases.toml", include_str!("project/cases.toml")),
    ("catalog/catalog.json", include_str!("project/catalog/catalog.json")),
    (
        "catalog/components/Highlight.json",
        include_str!("project/catalog/components/Highlight.json"),
    ),
    (".surfaced/.gitignore", "*\n"),
];

pub(super) fn run(folder: &Path) -> Result<()> {
    for (name, _) in PROJECT {
        let file = folder.join(name);
        ensure!(!file.exists(), "{} already exists; nothing was written", file.display());
    }
    for (name, text) in PROJECT {
        let file = folder.join(name);
        let written = fs::create_dir_all(file.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&file, text));
        written.with_context(|| format!("cannot write {}", file.display()))?;
    }
    print(format!("Wrote a project. Next:\n\n  cd {}\n  surfaced dev", folder.display()))
}
