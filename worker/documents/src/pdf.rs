//! The text of a PDF, by page. A page that cannot be read does not take the others along.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pdf_extract::{Document as Pdf, Object, ObjectId, PlainTextOutput, output_doc_page};

use super::types::{Document, Page, ReadError};

const NAMED_PAGES: usize = 20;

pub(super) fn read(bytes: &[u8]) -> Result<Document, ReadError> {
    let mut pdf = Pdf::load_mem(bytes).map_err(|error| ReadError::damaged("a PDF", error))?;
    // Loading has opened a PDF that only restricts printing or copying.
    if pdf.is_encrypted() {
        return Err(ReadError::locked("PDF"));
    }
    let (mut document, mut blank, mut broken) = (Document::default(), Vec::new(), Vec::new());
    for (number, id) in pdf.get_pages() {
        let text = text_of(&mut pdf, id);
        match text.as_deref() {
            Some("") => blank.push(number),
            None => broken.push(number),
            Some(_) => {}
        }
        document
            .pages
            .push(Page { label: Some(format!("page {number}")), text: text.unwrap_or_default() });
    }
    if broken.len() == document.pages.len() {
        return Err(ReadError::damaged("a PDF", "no page can be read"));
    }
    if blank.len() + broken.len() == document.pages.len() {
        let scanned = "The PDF has no text, so it is probably scanned. Pictures of its pages, or a \
            copy with recognised text (OCR), can be read.";
        return Err(ReadError::Unreadable(scanned.into()));
    }
    document.notes.extend(note("These pages have no text, and may be scanned", &blank));
    document.notes.extend(note("These pages could not be read", &broken));
    Ok(document)
}

fn text_of(pdf: &mut Pdf, page: ObjectId) -> Option<String> {
    // The library walks the whole tree to find a page, which would take quadratic time. So it is
    // given a tree of this page alone. The page keeps its parent, from which it inherits.
    let tree = pdf.catalog().ok()?.get(b"Pages").ok()?.as_reference().ok()?;
    pdf.get_dictionary_mut(tree).ok()?.set("Kids", vec![Object::Reference(page)]);
    let mut text = String::new();
    let extract = || output_doc_page(pdf, &mut PlainTextOutput::new(&mut text), 1);
    catch_unwind(AssertUnwindSafe(extract)).ok()?.ok()?;
    Some(text.trim().into())
}

fn note(what: &str, pages: &[u32]) -> Option<String> {
    let mut named = Vec::from_iter(pages.iter().take(NAMED_PAGES).map(u32::to_string));
    named.extend(
        (pages.len() > NAMED_PAGES).then(|| format!("and {} more", pages.len() - NAMED_PAGES)),
    );
    (!named.is_empty()).then(|| format!("{what}: {}.", named.join(", ")))
}
