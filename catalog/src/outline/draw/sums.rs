//! Sums, which are refused where they would be wrong.

use serde_json::Value;

use super::formats::Format;
use super::{Drawer, Drawn, Scope};
use crate::amount::{Amount, as_number};
use crate::derived::{self, Operation};
use crate::outline::text::binding;
use crate::{data, limits};

impl Drawer<'_> {
    /// The binding of the sum of the values at `path`, which will be shown in that format.
    pub(super) fn sum(&mut self, path: &str, shown: Format, scope: &Scope) -> Drawn {
        self.check_sum(path, shown, scope)?;
        Ok(self.compute(binding(path), Operation::Sum, scope))
    }

    /// Says whether any of the values is more than a plain number.
    pub(super) fn check_sum(&mut self, path: &str, shown: Format, scope: &Scope) -> Drawn<bool> {
        let model = &self.progress.data;
        let rows = if path.starts_with('/') { "" } else { &scope.rows };
        let mut has_marks = false;
        for row in derived::pointers(model, rows) {
            let values = derived::items(model, &data::resolve(&row, path), &mut self.work);
            let texts = values.iter().copied().filter_map(Value::as_str);
            self.work += texts.map(str::len).sum::<usize>() / limits::BYTES_PER_STEP;
            if let Some(unit) = Amount::sum(&values)?.unit.filter(|unit| !suits(shown, *unit)) {
                return Err(format!("its amounts are in {unit}, which its format would misstate"));
            }
            has_marks |= values.iter().any(|value| as_number(value).is_none());
        }
        Ok(has_marks)
    }
}

fn suits(format: Format, unit: char) -> bool {
    match format {
        Format::Percent | Format::Currency(_, Some(_)) => false,
        Format::Currency("EUR", _) => unit == '€',
        Format::Currency("GBP", _) => unit == '£',
        Format::Currency("JPY" | "CNY", _) => unit == '¥',
        Format::Currency(..) => unit == '$',
        _ => true,
    }
}
