//! The built web files that the program carries: the console, and the chat's bundle.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, File, include_dir};

static FILES: Dir = include_dir!("$CONSOLE_PAGE");

pub(crate) fn file(name: &str) -> Option<&'static [u8]> {
    FILES.get_file(name).map(File::contents)
}

/// A response with the media type that the name implies.
pub(crate) fn typed(name: &str, body: impl IntoResponse) -> Response {
    let media_type = mime_guess::from_path(name).first_or_octet_stream();
    ([(header::CONTENT_TYPE, media_type.essence_str()), (header::CACHE_CONTROL, "no-cache")], body)
        .into_response()
}
