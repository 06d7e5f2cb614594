//! Plain text and HTML.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::types::{Document, ReadError};

/// Wide enough that a paragraph is seldom wrapped.
const LINE_WIDTH: usize = 2000;

/// The text, and notes on what may be wrong in it.
pub(super) fn decode(bytes: &[u8]) -> Result<(String, Vec<String>), ReadError> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, is_malformed) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    let is_utf8 = encoding == UTF_8;
    if (is_malformed && !is_utf8) || ((is_malformed || !is_utf8) && text.contains('\0')) {
        let known =
            "The file is not text. PDF, DOCX, XLSX, XLS, ODS, CSV and HTML can be read too.";
        return Err(ReadError::Unreadable(known.into()));
    }
    let note = match is_malformed {
        true => Some("Some bytes are not UTF-8, and \u{fffd} stands in their place.".into()),
        false => (!is_utf8 && Encoding::for_bom(bytes).is_none())
            .then(|| format!("The encoding was guessed to be {}.", encoding.name())),
    };
    Ok((text.into_owned(), Vec::from_iter(note)))
}

pub(super) fn of_plain(bytes: &[u8]) -> Result<Document, ReadError> {
    let (text, notes) = decode(bytes)?;
    Ok(Document { notes, ..Document::of_text(text) })
}

pub(super) fn of_html(bytes: &[u8]) -> Result<Document, ReadError> {
    let (markup, notes) = decode(bytes)?;
    let renderer = html2text::config::plain().no_link_wrapping();
    let text = renderer.allow_width_overflow().string_from_read(markup.as_bytes(), LINE_WIDTH);
    let text = text.map_err(|error| ReadError::damaged("HTML", error))?;
    let text = text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    Ok(Document { notes, ..Document::of_text(text) })
}
