//! Plain text and HTML.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::UTF_8;

use super::types::ReadError;

/// Wide enough that a paragraph is seldom wrapped.
const LINE_WIDTH: usize = 2000;

pub(super) fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, is_malformed) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if is_malformed || (encoding != UTF_8 && text.contains('\0')) {
        let known =
            "The file is not text. PDF, DOCX, XLSX, XLS, ODS, CSV and HTML can be read too.";
        return Err(ReadError::Unreadable(known.into()));
    }
    Ok(text.into_owned())
}

pub(super) fn of_html(bytes: &[u8]) -> Result<String, ReadError> {
    let renderer = html2text::config::plain().no_link_wrapping();
    let text =
        renderer.allow_width_overflow().string_from_read(decode(bytes)?.as_bytes(), LINE_WIDTH);
    let text = text.map_err(|error| ReadError::damaged("HTML", error))?;
    Ok(text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect())
}
