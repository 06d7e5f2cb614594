//! Catalogs: which components and functions exist. One document yields the validators, the meaning
//! of each property, and the agent's prompt, so the three cannot drift apart.

mod document;
mod examples;
mod files;
mod prompt;
mod schema;
mod shape;

use std::fmt;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use serde_json::Value;
use sha2::{Digest, Sha256};

pub(crate) use schema::{ENVELOPE, Schema};
pub(crate) use shape::{Kind, Marks, Shape, Shapes, Type};

/// Why a catalog cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct CatalogError {
    /// A file, or a place in the document such as `components/Badge`.
    pub place: String,
    pub cause: String,
}

impl CatalogError {
    fn new(place: impl Into<String>, cause: impl ToString) -> Self {
        Self { place: place.into(), cause: cause.to_string() }
    }
}

/// A compiled catalog.
pub struct Catalog {
    id: String,
    hash: String,
    document: Value,
    prompt: String,
    pub(crate) components: IndexMap<String, Schema>,
    pub(crate) functions: IndexMap<String, Schema>,
    pub(crate) theme: Schema,
    pub(crate) shapes: Shapes,
}

impl Catalog {
    /// The 18 components and 14 functions that the official renderers ship with.
    pub fn basic() -> Arc<Catalog> {
        static BASIC: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
            Arc::new(Catalog::compile(files::BASIC.clone()).expect("the built-in catalog compiles"))
        });
        Arc::clone(&BASIC)
    }

    /// Loads a document in the official shape, or one with `"extends": "basic"`.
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

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The SHA-256 of the document, in hex. The order of keys does not matter.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    /// The catalog in the official shape, with `extends` resolved. It loads back to the same hash.
    pub fn document(&self) -> &Value {
        &self.document
    }

    pub fn component_names(&self) -> impl Iterator<Item = &str> {
        self.components.keys().map(String::as_str)
    }

    /// The protocol's rules and this catalog, for an agent's system prompt.
    pub fn prompt(&self) -> &str {
        &self.prompt
    }

    /// Removes the properties marked `x-withheld`: valid ones that some renderers throw on.
    pub(crate) fn withhold(&self, component: &mut Value) {
        let schema = component["component"].as_str().and_then(|name| self.components.get(name));
        let (Some(schema), Some(fields)) = (schema, component.as_object_mut()) else { return };
        for (key, _) in
            schema.shape.properties.iter().filter(|(_, p)| p.marks.withheld == Some(true))
        {
            fields.shift_remove(key);
        }
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalog")
            .field("id", &self.id)
            .field("hash", &self.hash)
            .finish_non_exhaustive()
    }
}
