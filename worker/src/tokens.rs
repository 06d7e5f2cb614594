//! About how many tokens a text takes. Each provider has its own tokenizer, so this errs on the high
//! side, and a refusal corrects it.

/// What a picture counts as, whatever its size.
pub(crate) const PICTURE: usize = 1000;

/// A token is four letters, two digits or marks, about two and a half letters of Russian or Greek,
/// or one character of Japanese.
pub fn estimate(text: &str) -> usize {
    let twelfths = |byte: &u8| {
        let is_wordy = byte.is_ascii_alphabetic() | (*byte == b' ');
        // Outside ASCII, only the first byte of a character counts.
        let of_other_script = 5 * u16::from(*byte >= 0xC0) + 7 * u16::from(*byte >= 0xE0);
        u16::from(byte.is_ascii()) * (6 - 3 * u16::from(is_wordy)) + of_other_script
    };
    // Narrow sums let the compiler add many bytes at once.
    let chunks = text.as_bytes().chunks(4096);
    let sums = chunks.map(|chunk| usize::from(chunk.iter().map(twelfths).sum::<u16>()));
    sums.sum::<usize>().div_ceil(12)
}

#[test]
fn figures_and_other_scripts_count_for_more_than_their_length_in_english() {
    assert_eq!(estimate(&"lamp".repeat(3000)), 3000);
    assert_eq!(estimate("[12,345]"), 4);
    assert_eq!(estimate("電気スタンド"), 6);
    assert_eq!(estimate(&"я".repeat(12)), 5);
}
