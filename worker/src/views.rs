//! An agent's views and the project's components, and which views each catalog can draw.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use surfaced_catalog::{Catalog, Definition, Limits, Shorthand, View};
use surfaced_shared::config::{AgentConfig, Config, ConfigError, read_text};

/// Where a project's components are, unless an agent names another folder.
const COMPONENTS: &str = "components";

pub struct Views {
    all: Vec<Arc<View>>,
    components: Arc<[Arc<Definition>]>,
    /// The file of each view, and then of each component.
    files: Vec<PathBuf>,
    limits: Limits,
    by_catalog: Mutex<HashMap<String, Arc<[Arc<View>]>>>,
}

impl Views {
    /// Without an agent there are only the project's components.
    pub fn load(config: &Config, agent: Option<&AgentConfig>) -> Result<Self, ConfigError> {
        let (mut all, mut files) = (Vec::new(), Vec::new());
        if let Some(folder) = agent.and_then(|agent| agent.views_dir.as_ref()) {
            let folder = config.path(folder);
            all = read_folder(&folder, ".json", &mut files, View::parse)?;
            let outline = |name: &str, text: &str| {
                if all.iter().any(|view| view.name() == name) {
                    return Err(format!("{name}.json has this view's name too"));
                }
                Definition::parse(name, text).map(View::from_definition)
            };
            all.extend(read_folder(&folder, ".ui", &mut files, outline)?);
        }
        let named = agent.and_then(|agent| agent.components_dir.as_deref());
        let folder = named.map(|folder| config.path(folder));
        let folder =
            folder.or(Some(config.path(COMPONENTS.as_ref())).filter(|usual| usual.is_dir()));
        let components =
            folder.map(|folder| read_folder(&folder, ".ui", &mut files, Definition::parse));
        let components = components.transpose()?.unwrap_or_default().into();
        Ok(Self {
            all,
            components,
            files,
            limits: config.limits.ui.clone(),
            by_catalog: Mutex::default(),
        })
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Arc<View>> {
        self.all.iter().find(|view| view.name() == name)
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.all.iter().map(|view| view.name()).collect()
    }

    /// What a reply may name. A dialog that is pinned to an older catalog is not offered the views
    /// that its client cannot draw.
    pub fn shorthand(&self, catalog: &Arc<Catalog>) -> Shorthand {
        let is_drawn =
            |view: &&Arc<View>| view.check(catalog, &self.components, &self.limits).is_ok();
        let drawn = || self.all.iter().filter(is_drawn).cloned().collect();
        let views =
            self.by_catalog.lock().entry(catalog.hash().into()).or_insert_with(drawn).clone();
        Shorthand { views, definitions: self.components.clone(), ..Shorthand::default() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty() && self.components.is_empty()
    }

    /// Refuses a view or a component that none of the agent's catalogs can draw.
    pub fn check(&self, catalogs: &[Arc<Catalog>]) -> Result<(), ConfigError> {
        let refuse = |what: String, check: &dyn Fn(&Arc<Catalog>) -> Result<(), String>| {
            let faults = Vec::from_iter(catalogs.iter().filter_map(|catalog| check(catalog).err()));
            match faults.first().filter(|_| faults.len() == catalogs.len()) {
                Some(fault) => Err(ConfigError(format!("{what} is invalid:\n{fault}"))),
                None => Ok(()),
            }
        };
        let (view_files, component_files) = self.files.split_at(self.all.len());
        for (component, file) in self.components.iter().zip(component_files) {
            refuse(
                format!("{}: the component `{}`", file.display(), component.name()),
                &|catalog| component.check(catalog, &self.components),
            )?;
        }
        for (view, file) in self.all.iter().zip(view_files) {
            refuse(format!("{}: the view `{}`", file.display(), view.name()), &|catalog| {
                let verdict = view.check(catalog, &self.components, &self.limits);
                verdict.map_err(|rejection| rejection.to_string())
            })?;
        }
        Ok(())
    }
}

/// Parses each file that has this ending, in any case, from its name without that and its text.
/// Adds those files to `files`.
fn read_folder<T>(
    folder: &Path,
    ending: &str,
    files: &mut Vec<PathBuf>,
    parse: impl Fn(&str, &str) -> Result<T, String>,
) -> Result<Vec<Arc<T>>, ConfigError> {
    let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries
        .map_err(|error| ConfigError(format!("cannot read {}: {error}", folder.display())))?;
    // The prompt lists them, and must be the same on every worker.
    entries.sort_by_key(|entry| entry.file_name());
    let (mut parsed, mut names) = (Vec::new(), HashSet::new());
    for entry in entries {
        let (file, file_name) = (entry.path(), entry.file_name());
        let refuse = |cause: String| ConfigError(format!("{}: {cause}", file.display()));
        // Editors and macOS leave files whose names start with a dot.
        let Some(file_name) = file_name.to_str().filter(|name| !name.starts_with('.')) else {
            continue;
        };
        if let Some(name) = without_ending(file_name, &format!("{ending}.txt")) {
            return Err(refuse(format!("its name ends in .txt; rename it to {name}{ending}")));
        }
        if let Some(name) = without_ending(file_name, ending) {
            if !names.insert(name.to_owned()) {
                return Err(refuse(format!("another file there is named {name} too")));
            }
            parsed.push(parse(name, &read_text(&file)?).map_err(refuse)?.into());
            files.push(file);
        }
    }
    Ok(parsed)
}

fn without_ending<'a>(file_name: &'a str, ending: &str) -> Option<&'a str> {
    let (name, end) = file_name.split_at_checked(file_name.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(name)
}
