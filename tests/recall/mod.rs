//! Recall by meaning, and how facts are superseded and forgotten.

mod consolidation;
mod documents;
mod embedder;
mod local_model;
mod meaning;
