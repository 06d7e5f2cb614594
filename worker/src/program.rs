use std::path::{Path, PathBuf};

use surfaced_shared::config::Config;

/// Finds a program that the config names: a bare name on `PATH`, a path from the config's folder.
/// The result is absolute, so it holds in a child's working directory too.
pub(crate) fn find(config: &Config, command: &Path) -> Option<PathBuf> {
    let folder = std::path::absolute(config.path(Path::new("."))).ok()?;
    let program = which::which_in(command, std::env::var_os("PATH"), folder).ok()?;
    std::path::absolute(program).ok()
}
