/// The four APIs in which models are served. `wire` has a module for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Api {
    ChatCompletions,
    Responses,
    Anthropic,
    Gemini,
}
