//! A sheet as its file has it, before anything is known about its table.

use std::fmt;

use serde::{Serialize, Serializer};

pub(super) struct Grid {
    pub name: Option<String>,
    pub rows: Vec<Row>,
    /// What stands between the cells of a CSV file.
    pub separator: Option<u8>,
    pub notes: Vec<String>,
}

pub(super) struct Row {
    /// Its line or row in the file, from 1.
    pub number: usize,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Cell {
    #[default]
    Empty,
    Text(Box<str>),
    Number(f64),
    Boolean(bool),
    /// In ISO 8601, with a time unless that is midnight.
    Date(Box<str>),
}

impl Cell {
    pub fn of_text(text: &str) -> Self {
        match text.trim() {
            "" => Self::Empty,
            text if text.contains('\r') => {
                Self::Text(text.replace("\r\n", "\n").replace('\r', "\n").into())
            }
            text => Self::Text(text.into()),
        }
    }

    pub fn is_filled(&self) -> bool {
        *self != Self::Empty
    }
}

impl Row {
    pub fn filled(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| cell.is_filled())
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) | Self::Date(text) => f.write_str(text),
            Self::Number(number) => number.fmt(f),
            Self::Boolean(truth) => truth.fmt(f),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty => serializer.serialize_none(),
            Self::Text(text) | Self::Date(text) => serializer.serialize_str(text),
            Self::Number(whole) if whole.fract() == 0.0 && whole.abs() < 1e15 => {
                serializer.serialize_i64(*whole as i64)
            }
            Self::Number(number) => serializer.serialize_f64(*number),
            Self::Boolean(truth) => serializer.serialize_bool(*truth),
        }
    }
}
