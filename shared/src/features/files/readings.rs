//! What a parser has made of a file, kept in parts so that no file is parsed twice. A reading goes
//! when its file is replaced or deleted.

use std::ops::Range;

use super::types::File;
use crate::domain::{DialogId, Result};
use crate::store::{Db, sql};

/// One way to read a file that was listed or found for its owner.
pub struct Reading<'a> {
    pub dialog_id: DialogId,
    pub file: &'a File,
    /// Names the parser and the layout of its parts.
    pub form: String,
}

impl Reading<'_> {
    /// Those of these parts that are stored, in order.
    pub async fn parts(&self, db: &mut Db, numbers: Range<i32>) -> Result<Vec<Vec<u8>>> {
        sql!(
            "SELECT bytes FROM surfaced.file_readings
             WHERE dialog_id = $1 AND name = $2 AND form = $3 AND part >= $4 AND part < $5
               AND digest = decode($6, 'hex')
             ORDER BY part",
            self.dialog_id,
            &self.file.name,
            &self.form,
            numbers.start,
            numbers.end,
            &self.file.sha256,
        )
        .values(db)
        .await
    }

    /// Stores all parts at once, numbered from 0, unless the file has changed since it was read.
    pub async fn store(&self, db: &mut Db, parts: &[Vec<u8>]) -> Result<()> {
        sql!(
            "INSERT INTO surfaced.file_readings (dialog_id, name, form, part, digest, bytes)
             SELECT dialog_id, name, $3, part - 1, digest, bytes
             FROM (SELECT dialog_id, name, digest FROM surfaced.files
                   WHERE dialog_id = $1 AND name = $2 AND digest = decode($4, 'hex') FOR SHARE) file,
                 unnest($5::bytea[]) WITH ORDINALITY AS parts (bytes, part)
             ON CONFLICT DO NOTHING",
            self.dialog_id,
            &self.file.name,
            &self.form,
            &self.file.sha256,
            parts,
        )
        .may_take_long()
        .execute(db)
        .await
    }
}

/// For the transaction that has replaced the file.
pub(super) async fn discard(db: &mut Db, dialog_id: DialogId, name: &str) -> Result<()> {
    sql!("DELETE FROM surfaced.file_readings WHERE dialog_id = $1 AND name = $2", dialog_id, name)
        .execute(db)
        .await
}
