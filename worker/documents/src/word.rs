//! The body of a Word file, with its headings, lists and tables as in Markdown. Tracked changes are
//! read as if they had been accepted.

use docx_rs::{
    DocumentChild, DrawingData, InsertChild, MoveToChild, Paragraph, ParagraphChild,
    ReadDocxOptions, Run, RunChild, StructuredDataTag, StructuredDataTagChild, Style, Table,
    TableCellContent, TableChild, TableRowChild, TextBoxContentChild, read_docx_with_options,
};

use super::types::{Document, ReadError};

/// How a Word file begins if it is encrypted, and so is no ZIP archive.
const COMPOUND_FILE: [u8; 4] = [0xD0, 0xCF, 0x11, 0xE0];

pub(super) fn read(bytes: &[u8]) -> Result<Document, ReadError> {
    if bytes.starts_with(&COMPOUND_FILE) {
        let why = "The Word file is locked with a password, or is in the old DOC format. A DOCX \
            file without a password can be read.";
        return Err(ReadError::Unreadable(why.into()));
    }
    let options = ReadDocxOptions::default().with_image_previews(false);
    let docx = read_docx_with_options(bytes, options)
        .map_err(|error| ReadError::damaged("DOCX", error))?;
    let mut writer = Writer { styles: &docx.styles.styles, text: String::new() };
    for child in &docx.document.children {
        match child {
            DocumentChild::Paragraph(paragraph) => writer.paragraph(paragraph),
            DocumentChild::Table(table) => writer.table(table),
            DocumentChild::StructuredDataTag(control) => writer.control(control),
            _ => {}
        }
    }
    let note = "Footnotes, comments, page headers, list numbers and pictures are not read.";
    Ok(Document { notes: vec![note.into()], ..Document::of_text(writer.text) })
}

struct Writer<'a> {
    styles: &'a [Style],
    text: String,
}

impl Writer<'_> {
    fn paragraph(&mut self, Paragraph { children, property, .. }: &Paragraph) {
        // A style's id is in the author's language, and its name in English.
        let id = property.style.as_ref().map(|style| &style.val);
        let style = self.styles.iter().find(|style| Some(&style.style_id) == id);
        let is_named = |name: &str| style.is_some_and(|style| style.name.starts_with(name));
        if let Some(level) = (1..=6).find(|level| is_named(&format!("heading {level}"))) {
            self.text.extend(["\n", &"#".repeat(level), " "]);
        } else if property.numbering_property.is_some() || is_named("List ") {
            self.text.push_str("- ");
        }
        self.inline(children);
        self.text.push('\n');
    }

    fn inline(&mut self, children: &[ParagraphChild]) {
        for child in children {
            match child {
                ParagraphChild::Run(run) => self.run(run),
                ParagraphChild::Hyperlink(link) => self.inline(&link.children),
                ParagraphChild::StructuredDataTag(control) => self.control(control),
                ParagraphChild::Insert(inserted) => {
                    for child in &inserted.children {
                        if let InsertChild::Run(run) = child {
                            self.run(run);
                        }
                    }
                }
                ParagraphChild::MoveTo(moved) => {
                    for child in &moved.children {
                        if let MoveToChild::Run(run) = child {
                            self.run(run);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn run(&mut self, run: &Run) {
        for child in &run.children {
            match child {
                RunChild::Text(text) => self.text.push_str(&text.text),
                RunChild::Tab(_) | RunChild::PTab(_) => self.text.push('\t'),
                RunChild::Break(_) | RunChild::CarriageReturn(_) => self.text.push('\n'),
                RunChild::Drawing(drawing) => {
                    let Some(DrawingData::TextBox(text_box)) = &drawing.data else { continue };
                    for child in &text_box.children {
                        match child {
                            TextBoxContentChild::Paragraph(paragraph) => self.paragraph(paragraph),
                            TextBoxContentChild::Table(table) => self.table(table),
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn control(&mut self, control: &StructuredDataTag) {
        for child in &control.children {
            match child {
                StructuredDataTagChild::Run(run) => self.run(run),
                StructuredDataTagChild::Paragraph(paragraph) => self.paragraph(paragraph),
                StructuredDataTagChild::Table(table) => self.table(table),
                StructuredDataTagChild::StructuredDataTag(inner) => self.control(inner),
                _ => {}
            }
        }
    }

    fn table(&mut self, table: &Table) {
        for TableChild::TableRow(row) in &table.rows {
            for TableRowChild::TableCell(cell) in &row.cells {
                let mut inner = Writer { styles: self.styles, text: String::new() };
                for child in &cell.children {
                    match child {
                        TableCellContent::Paragraph(paragraph) => inner.paragraph(paragraph),
                        TableCellContent::Table(table) => inner.table(table),
                        TableCellContent::StructuredDataTag(control) => inner.control(control),
                        TableCellContent::TableOfContents(_) => {}
                    }
                }
                self.text.extend(["| ", &inner.text.trim().replace('\n', " "), " "]);
            }
            self.text.push_str("|\n");
        }
    }
}
