//! Catalogs: which components and functions exist. One document yields the validators, the meaning
//! of each property, and the agent's prompt, so the three cannot drift apart.

mod compiled;
mod document;
mod error;
mod files;
mod prompt;
mod schema;
mod shape;

use std::sync::{Arc, LazyLock};

use serde_json::Value;
use sha2::{Digest, Sha256};

pub use compiled::Catalog;
pub use error::CatalogError;
pub(crate) use schema::{ENVELOPE, Schema};
pub(crate) use shape::{Kind, Marks, Shape, Type};

impl Catalog {
    /// The 18 components and 14 functions that the official renderers ship with.
    pub fn basic() -> Arc<Catalog> {
        static BASIC: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
            Arc::new(
                Catalog::compile(document::BASIC.clone()).expect("the built-in catalog compiles"),
            )
        });
        Arc::clone(&BASIC)
    }

    /// The basic catalog, with tables, charts and the other components of Surfaced's own client.
    pub fn rich() -> Arc<Catalog> {
        static RICH: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
            Arc::new(Catalog::compile(document::RICH.clone()).expect("the rich catalog compiles"))
        });
        Arc::clone(&RICH)
    }

    /// Whether it has the basic catalog's components and functions, which outlines compile to.
    pub fn takes_outlines(&self) -> bool {
        let needed = |section: &str| document::BASIC[section].as_object().into_iter().flatten();
        let is_optional = |name: &str| ["Video", "AudioPlayer"].contains(&name);
        needed("components")
            .all(|(name, _)| is_optional(name) || self.components.contains_key(name))
            && needed("functions").all(|(name, _)| self.functions.contains_key(name))
    }

    /// Whether its component of this name is the rich catalog's.
    pub(crate) fn draws_rich(&self, name: &str) -> bool {
        self.document["components"][name][document::RICH_MARK] == true
    }

    pub(crate) fn is_basic(name: &str) -> bool {
        document::BASIC["components"].get(name).is_some()
    }

    pub(crate) fn icon_names(&self) -> Vec<&str> {
        let name = self.components.get("Icon").and_then(|icon| icon.shape.properties.get("name"));
        let forms = name.into_iter().flat_map(|name| name.alternatives.iter().chain([name]));
        forms.flat_map(|form| &form.options).filter_map(Value::as_str).collect()
    }

    /// Loads a document in the official shape, or one that extends `"basic"` or `"rich"`.
    pub fn from_document(document: Value) -> Result<Catalog, CatalogError> {
        let document = document::complete(document)?;
        schema::check_syntax(&document)?;
        Self::compile(document)
    }

    /// Loads a folder, given as relative paths (with `/`) and their text: `catalog.json`, and
    /// `components/<Name>.json` for each component. Files that are not `.json` are ignored.
    pub fn from_files(
        files: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Catalog, CatalogError> {
        let folder = files::Folder::read(files)?;
        Self::from_document(folder.document.clone()).map_err(|error| folder.locate(error))
    }

    fn compile(document: Value) -> Result<Catalog, CatalogError> {
        let mut compiler = schema::Compiler::new(&document)?;
        let components = compiler.section("components")?;
        let functions = compiler.section("functions")?;
        let theme = compiler.schema("$defs/theme")?;
        let shapes = compiler.finish();

        let mut canonical = document.clone();
        canonical.sort_all_objects();
        let mut catalog = Catalog {
            id: document["catalogId"].as_str().unwrap_or_default().to_owned(),
            hash: hex::encode(Sha256::digest(canonical.to_string())),
            prompt: String::new(),
            document,
            components,
            functions,
            theme,
            shapes,
        };
        catalog.prompt = prompt::write(&catalog);
        Ok(catalog)
    }
}
