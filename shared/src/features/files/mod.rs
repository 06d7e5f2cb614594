//! The files of a dialog.

mod attachments;
mod content;
mod feature;
mod fork;
mod readings;
mod store;
mod types;
mod upload;

pub use attachments::{attachments_in, shown_to_agent};
pub use content::{CHUNK_BYTES, chunks};
pub use feature::FilesFeature;
pub use readings::Reading;
pub use store::{delete, find, list, read, write_as_agent};
pub use types::{File, FileName, IfExists};
pub use upload::Upload;
