//! Outlines: a short way to write a screen, with one line for each component.
//!
//! `tree` reads the lines, and `draw` turns each into standard A2UI for the dialog's catalog.
//! What comes out is checked like any other A2UI, in `draft`.

mod cells;
mod compiler;
mod definition;
mod definition_check;
mod draw;
pub(crate) mod edit;
mod limits;
mod line;
mod names;
mod number_pattern;
mod output;
mod plain_data;
mod prompt;
mod renames;
mod text;
mod tree;
mod words;

pub(crate) use compiler::{Compiled, Compiler};
pub use definition::Definition;
pub(crate) use output::{Context, Drawing, Fault};
pub(crate) use plain_data::{escape_markdown, with_plain_data};
