//! The signs in a response's token counts that the model's window was too small.

use surfaced_shared::domain::Usage;

/// No server has a smaller window, so a smaller count is no real count of the prompt.
const SMALLEST_WINDOW: usize = 2000;

/// Whether a response that ended for its length had run out of window, which llama.cpp and vLLM
/// report just as they do a limit on the output. A limit is a round number, as a window is.
///
/// An answer that got a fifth of the window had its due, and a smaller prompt would not help it.
pub(super) fn ran_out_of_window(usage: Usage, output_limit: Option<u32>) -> bool {
    let is_round = |n: usize| n > 200 && (n - 2..=n + 2).any(|n| n % 256 == 0 || n % 500 == 0);
    let written = usage.output_tokens as usize;
    let total = usage.input_tokens as usize + written;
    let is_at_limit = output_limit.map_or(is_round(written), |most| written + 2 >= most as usize);
    total >= SMALLEST_WINDOW && is_round(total) && !is_at_limit && written < total / 5
}

/// Whether a server has cut a prompt to fit its window without a word, as Ollama does.
///
/// A false alarm would shrink every later prompt. So the count must be lower than any tokenizer
/// makes of real text, or else be rather low and exactly a usual size of window.
pub(super) fn was_cut<'t>(texts: impl Iterator<Item = &'t str>, usage: Usage) -> bool {
    let counted = usage.input_tokens as usize;
    // Some gateways leave the cached tokens out of the total.
    if counted < SMALLEST_WINDOW || usage.cached_input_tokens > usage.input_tokens {
        return false;
    }
    // A run of one character, such as an indent, may be a single token.
    let changes =
        |text: &str| text.chars().zip(text.chars().skip(1)).filter(|(a, b)| a != b).count();
    let is_a_window = (counted - 2..=counted + 2).any(usize::is_power_of_two);
    let most_characters_per_token = if is_a_window { 5 } else { 7 };
    texts.map(changes).sum::<usize>() > counted * most_characters_per_token
}

#[test]
fn a_low_count_is_no_cut_where_a_tokenizer_explains_it() {
    let is_cut = |text: &str, input_tokens| {
        was_cut([text].into_iter(), Usage { input_tokens, ..Usage::default() })
    };
    let (english, russian) = ("The lamp is lit. ".repeat(2000), "Лампа горит ярко. ".repeat(2000));
    assert!(is_cut(&english, 4096) && is_cut(&english, 3900) && is_cut(&russian, 2050));
    assert!(!is_cut(&english, 7000) && !is_cut(&russian, 8192) && !is_cut(&english, 100));
    assert!(!is_cut(&format!("{}lamp\n", " ".repeat(80)).repeat(1000), 3000));
}

#[test]
fn a_full_window_is_told_from_a_limit_on_the_output() {
    for (input_tokens, output_tokens, limit, is_window) in [
        (8100, 92, None, true),
        (7990, 9, Some(1000), true),
        (7680, 512, None, false),
        (8092, 100, Some(100), false),
        (5000, 3192, None, false),
        (7000, 333, None, false),
        (0, 0, None, false),
    ] {
        let usage = Usage { input_tokens, output_tokens, ..Usage::default() };
        assert_eq!(ran_out_of_window(usage, limit), is_window, "{usage:?}");
    }
}
