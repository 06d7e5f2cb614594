//! Applies `<ui NAME edit>` to the lines of an outline.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::line::indent;
use super::words::{Body, Kind, built_in};
use crate::problem::quote;

/// What an edit does at one line.
#[derive(Default)]
struct Change {
    replacement: Option<String>,
    is_removed: bool,
    added: Vec<String>,
}

/// A line after an edit, with the number of the line that it was or that it has replaced.
type Edited = (String, Option<usize>);

/// The lines after the edit, or else why none of it can be made.
pub(crate) fn apply(lines: &[String], edit: &[String]) -> Result<Vec<Edited>, String> {
    let changes = read(edit, lines.len())?;
    let mut added: BTreeMap<usize, Vec<Edited>> = BTreeMap::new();
    for (&number, change) in &changes {
        let (after, new) = insertion(lines, number, change);
        // What goes after a line's children comes before what goes after that line's parent.
        added.entry(after).or_default().splice(0..0, new.into_iter().map(|line| (line, None)));
    }

    let mut edited = added.remove(&0).unwrap_or_default();
    let mut removed_to = 0;
    for (line, number) in lines.iter().zip(1..) {
        let change = changes.get(&number);
        if change.is_some_and(|change| change.is_removed) {
            removed_to = removed_to.max(last_child(lines, number));
        }
        match change.and_then(|change| change.replacement.as_ref()) {
            // The same words with no indentation can only be meant to move the line.
            Some(new) if indent(new) == 0 && new != line.trim_start() => {
                edited.push((format!("{}{new}", margin(line)), Some(number)))
            }
            Some(new) => edited.push((new.clone(), Some(number))),
            None if number <= removed_to => {}
            None => edited.push((line.clone(), Some(number))),
        }
        edited.extend(added.remove(&number).unwrap_or_default());
    }
    Ok(edited)
}

fn read(edit: &[String], length: usize) -> Result<BTreeMap<usize, Change>, String> {
    let mut changes = BTreeMap::<usize, Change>::new();
    let mut last = None;
    for line in edit.iter().filter(|line| !line.trim().is_empty()) {
        let Some((numbers, sign, text)) = command(line) else {
            // A line with no number goes on from the one before.
            let after_number = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
            let is_slip = after_number.len() < line.trim_start().len()
                && after_number.trim_start().starts_with(['-', '+'])
                && !line.contains('|');
            let change = last.filter(|_| !is_slip).and_then(|number| changes.get_mut(&number));
            let change = change.ok_or_else(|| {
                format!("the edit's line {} does not start like `7: `, `7+ ` or `7-`", quote(line))
            })?;
            change.added.push(line.clone());
            continue;
        };
        let (first, end) = (*numbers.start(), *numbers.end());
        if end > length || numbers.is_empty() || (first == 0 && sign != '+') {
            return Err(format!("the edit names line {end}, but the lines are 1 to {length}"));
        }
        for number in numbers {
            let change = changes.entry(number).or_default();
            match sign {
                '-' => change.is_removed = true,
                ':' if change.replacement.is_none() => change.replacement = Some(text.to_owned()),
                _ => change.added.push(text.to_owned()),
            }
        }
        last = (sign != '-').then_some(first);
    }
    Ok(changes)
}

/// The lines that a command names, its sign, and its text. Only a removal may name several.
fn command(line: &str) -> Option<(RangeInclusive<usize>, char, &str)> {
    let line = line.trim_start();
    let (number, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
    let number = number.parse().ok()?;
    let (sign, text) = rest.split_at_checked(1)?;
    let unspaced = text.strip_prefix(' ');
    Some(match sign {
        // "9:30|Breakfast" is a row, and no command.
        ":" if text.starts_with(|c: char| c.is_ascii_digit()) => return None,
        ":" => (number..=number, ':', unspaced.unwrap_or(text)),
        "+" => (number..=number, '+', unspaced.unwrap_or(text)),
        _ if rest.trim() == "-" || sign == "-" && unspaced.is_some() => (number..=number, '-', ""),
        "-" => (number..=text.trim_end_matches('-').parse().ok()?, '-', ""),
        _ => return None,
    })
}

/// The line after which a change's new lines go, and those lines. Models often leave indentation
/// out, so lines without any are given that of their neighbour where the top level cannot be meant.
fn insertion(lines: &[String], number: usize, change: &Change) -> (usize, Vec<String>) {
    let (Some(first), Some(line)) = (change.added.first(), lines.get(number.wrapping_sub(1)))
    else {
        return (number, change.added.clone());
    };
    let end = last_child(lines, number);
    let parent = || lines[..number].iter().rfind(|up| !up.is_empty() && indent(up) < indent(line));
    let is_inside = indent(first) == 0
        && indent(line) > 0
        && (lines.get(end).is_some_and(|next| indent(next) > 0)
            || parent().is_some_and(|parent| belongs_under(first, parent)));
    let margin = if is_inside { margin(line) } else { "" };
    let after = if indent(first) > indent(line) { number } else { end };
    (after, change.added.iter().map(|new| format!("{margin}{new}")).collect())
}

fn belongs_under(line: &str, parent: &str) -> bool {
    let word = |line: &str| built_in(line.split_whitespace().next().unwrap_or_default());
    match (word(line), word(parent)) {
        (None, Some(parent)) => {
            (parent.body == Body::Rows || parent.kind == Kind::Accordion)
                && !line.starts_with(['#', '>', '-'])
        }
        (Some(word), Some(parent)) if parent.kind == Kind::Form => {
            word.is_input || word.kind == Kind::Button
        }
        (word, _) => word.is_some_and(|w| matches!(w.kind, Kind::Col | Kind::Tab | Kind::Section)),
    }
}

/// The number of the last line that is indented under this one, or else its own.
fn last_child(lines: &[String], number: usize) -> usize {
    let own = indent(&lines[number - 1]);
    let below = lines[number..].iter().zip(number + 1..).filter(|(line, _)| !line.is_empty());
    below.take_while(|(line, _)| indent(line) > own).last().map_or(number, |(_, last)| last)
}

fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}
