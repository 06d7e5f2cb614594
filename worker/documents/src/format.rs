/// What a file's extension says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Pdf,
    Word,
    Html,
    Workbook,
    Csv,
    Plain,
    /// It is read as plain text, if it is that.
    Unknown,
}

impl Format {
    pub fn of(name: &str) -> Self {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        match &*extension.trim().to_ascii_lowercase() {
            "pdf" => Self::Pdf,
            "docx" => Self::Word,
            "html" | "htm" => Self::Html,
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Self::Workbook,
            "csv" | "tsv" => Self::Csv,
            "md" | "markdown" | "txt" => Self::Plain,
            _ => Self::Unknown,
        }
    }

    pub fn has_sheets(self) -> bool {
        matches!(self, Self::Workbook | Self::Csv)
    }
}
