//! The names of tools and arguments.

/// The argument in which an agent says why it calls. The tool never sees it.
pub const INTENT: &str = "intent";

/// `add_note`, `add-note` and `addNote` all become "Add note".
pub fn name_in_words(name: &str) -> String {
    let mut words = String::new();
    let mut previous = ' ';
    for c in name.replace(['_', '-'], " ").trim().chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            words.push(' ');
        }
        match words.is_empty() {
            true => words.extend(c.to_uppercase()),
            false => words.extend(c.to_lowercase()),
        }
        previous = c;
    }
    words
}
