//! Finds the rows that sum up other rows. Among the data they would be counted twice.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::cell::{Cell, Row};
use super::numbers;

const TOTALS: &str = "total totals totale totaal totaux subtotal sum summe gesamt insgesamt ergebnis \
    gesamtsumme gesamtbetrag gesamtergebnis zwischensumme teilergebnis somme suma итог итого всего";
const AVERAGES: &str = "average avg mean durchschnitt mittelwert moyenne promedio среднее 平均";
/// Japanese has no spaces, so these may stand anywhere in a label.
const JAPANESE_TOTALS: [&str; 4] = ["合計", "総計", "小計", "集計"];
/// More words are a sentence, not a label.
const LABEL_WORDS: usize = 4;
/// Rounding may explain this share of a total, so that small whole numbers do not match by chance.
const MOST_ROUNDING: f64 = 0.05;
const MARKS: [char; 2] = ['.', ','];

static LABELS: LazyLock<HashMap<&str, Label>> = LazyLock::new(|| {
    let totals = TOTALS.split(' ').map(|word| (word, Label::Total));
    totals.chain(AVERAGES.split(' ').map(|word| (word, Label::Average))).collect()
});

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Total,
    Average,
}

#[derive(Default)]
pub(super) struct Totals {
    /// They are no longer among the rows.
    pub taken: Vec<Row>,
    /// The places of rows that stay, though they may be totals.
    pub doubtful: Vec<usize>,
}

/// A word such as "Total" can also be a name. So rows are taken out only if they add up, and the
/// table ends in one of them.
pub(super) fn take(rows: &mut Vec<Row>) -> Totals {
    let [.., before, last] = &rows[..] else { return Totals::default() };
    let columns = Vec::from_iter((0..last.cells.len()).filter(|at| is_number(&last.cells[*at])));
    let (mut all, mut section) = (Sums::of(&columns), Sums::of(&columns));
    let (mut proven, mut doubtful, mut has_total) = (Vec::new(), Vec::new(), false);
    for (at, row) in rows.iter().enumerate() {
        let ends_in_sum = at + 1 == rows.len() && all.rows > 1 && all.give(row, Label::Total);
        let label = label_of(row);
        let adds_up = |label| [&section, &all].iter().any(|sums| sums.give(row, label));
        match label {
            Some(Label::Total) if adds_up(Label::Total) => has_total = true,
            Some(Label::Average) if all.rows > 1 && adds_up(Label::Average) => {}
            None if ends_in_sum && lacks_name(last, before) => {
                has_total = true;
            }
            _ => {
                let is_doubtful = match label {
                    Some(Label::Total) => row.cells.iter().any(is_number),
                    _ => ends_in_sum,
                };
                doubtful.extend(is_doubtful.then_some(at));
                let amounts = amounts(row, &columns);
                all.add(&amounts);
                section.add(&amounts);
                continue;
            }
        }
        proven.push(at);
        section = Sums::of(&columns);
    }
    if !has_total || proven.last() != Some(&(rows.len() - 1)) {
        doubtful.append(&mut proven);
        doubtful.sort_unstable();
    }
    doubtful.iter_mut().for_each(|at| *at -= proven.partition_point(|gone| gone < at));
    let mut places = 0..;
    let is_proven = |_: &mut Row| places.next().is_some_and(|at| proven.binary_search(&at).is_ok());
    Totals { taken: rows.extract_if(.., is_proven).collect(), doubtful }
}

fn label_of(row: &Row) -> Option<Label> {
    row.cells.iter().find_map(|cell| {
        let Cell::Text(text) = cell else { return None };
        if !text.contains(char::is_alphabetic) || text.split(' ').nth(LABEL_WORDS).is_some() {
            return None;
        }
        let text = text.to_lowercase();
        let mut words = text.split(|c: char| !c.is_alphanumeric());
        let label = words.find_map(|word| LABELS.get(word).copied());
        let is_japanese = || !text.is_ascii() && JAPANESE_TOTALS.iter().any(|it| text.contains(it));
        label.or_else(|| is_japanese().then_some(Label::Total))
    })
}

/// As AutoSum leaves it: only numbers, under a row that has more.
fn lacks_name(row: &Row, before: &Row) -> bool {
    row.filled().all(is_number) && !before.filled().all(is_number)
}

fn is_number(cell: &Cell) -> bool {
    MARKS.into_iter().any(|mark| Amount::of(cell, mark).is_some())
}

#[derive(Clone, Copy, Default)]
struct Amount {
    value: f64,
    /// How far it may be from the true value, since a CSV file has numbers as they were displayed.
    rounding: f64,
    count: usize,
}

impl Amount {
    fn of(cell: &Cell, mark: char) -> Option<Self> {
        let (value, rounding) = match cell {
            Cell::Number(number) => (*number, 0.0),
            Cell::Text(text) => {
                let (value, unit) = numbers::read(text, mark)?;
                let fraction = text.split_once(mark).map_or("", |(_, fraction)| fraction);
                let decimals = fraction.bytes().take_while(u8::is_ascii_digit).count() as i32;
                (value, 0.5 / 10f64.powi(decimals + if unit == Some("%") { 2 } else { 0 }))
            }
            _ => return None,
        };
        Some(Self { value, rounding, count: 1 })
    }

    fn gives(self, stated: Self, label: Label) -> bool {
        let divisor = if label == Label::Average { self.count as f64 } else { 1.0 };
        let rounding = (self.rounding / divisor + stated.rounding).max(0.011);
        let allowed = rounding.min(stated.value.abs() * MOST_ROUNDING) + stated.value.abs() * 1e-9;
        (self.value / divisor - stated.value).abs() <= allowed
    }
}

/// A column's amount with each decimal mark, since the file's mark is not known yet.
type Amounts = [Option<Amount>; 2];

fn amounts(row: &Row, columns: &[usize]) -> Vec<Amounts> {
    let read = |at: &usize| MARKS.map(|mark| Amount::of(row.cells.get(*at)?, mark));
    columns.iter().map(read).collect()
}

struct Sums<'a> {
    columns: &'a [usize],
    sums: Vec<[Amount; 2]>,
    rows: usize,
}

impl<'a> Sums<'a> {
    fn of(columns: &'a [usize]) -> Self {
        Self { columns, sums: vec![Default::default(); columns.len()], rows: 0 }
    }

    fn add(&mut self, amounts: &[Amounts]) {
        self.rows += 1;
        for (sum, amount) in self.sums.iter_mut().flatten().zip(amounts.iter().flatten()) {
            let Amount { value, rounding, count } = amount.unwrap_or_default();
            sum.value += value;
            sum.rounding += rounding;
            sum.count += count;
        }
    }

    /// Whether most of the row's numbers follow from the sums. A zero proves nothing.
    fn give(&self, row: &Row, label: Label) -> bool {
        let (mut stated, mut fitting) = (0, 0);
        for (sums, amounts) in self.sums.iter().zip(amounts(row, self.columns)) {
            if amounts.iter().flatten().any(|amount| amount.value != 0.0) {
                let mut pairs = sums.iter().zip(amounts);
                stated += 1;
                fitting +=
                    usize::from(pairs.any(|(sum, it)| it.is_some_and(|it| sum.gives(it, label))));
            }
        }
        fitting * 2 > stated
    }
}
