//! The providers that the double can stand in for.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    /// A local server with no habits of its own.
    ChatCompletions,
    Anthropic,
    Gemini,
    /// The Responses API, as Codex uses it.
    Responses,
    /// The Responses API, as Surfaced itself uses it.
    OpenAi,
    DeepSeek,
    Groq,
    OpenRouter,
    /// Gemini behind Chat Completions.
    GeminiCompatible,
    Azure,
    AzureDeployment,
    Bedrock,
    BedrockClaude,
    Vertex,
    VertexClaude,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Api {
    ChatCompletions,
    Responses,
    Anthropic,
    Gemini,
}

pub struct Profile {
    pub api: Api,
    pub adapter: &'static str,
    pub model: &'static str,
    /// What follows the host in `base_url`, and in a request.
    pub base: &'static str,
    pub path: String,
    /// The header that must hold the key.
    pub key: &'static str,
}

const VERTEX: &str = "/v1/projects/shop/locations/global";

impl Wire {
    pub const ALL: [Self; 5] =
        [Self::ChatCompletions, Self::Anthropic, Self::Gemini, Self::OpenAi, Self::Responses];
    /// Those whose loop the server runs, one for each API.
    pub const MODELS: [Self; 4] =
        [Self::ChatCompletions, Self::Anthropic, Self::Gemini, Self::OpenAi];
    /// Those with a rule about what goes back with a call.
    pub const THINKERS: [Self; 7] = [
        Self::Anthropic,
        Self::Gemini,
        Self::OpenAi,
        Self::DeepSeek,
        Self::Groq,
        Self::OpenRouter,
        Self::GeminiCompatible,
    ];
    pub const CLOUDS: [Self; 6] = [
        Self::Azure,
        Self::AzureDeployment,
        Self::Bedrock,
        Self::BedrockClaude,
        Self::Vertex,
        Self::VertexClaude,
    ];

    pub fn profile(self) -> Profile {
        let (claude, gemini, gpt) =
            ("claude-sonnet-4-6", "gemini-3-flash-preview", "gpt-6.3-astra");
        let (api, adapter, model) = match self {
            // A name whose end looks like a reasoning effort, and is not.
            Self::ChatCompletions => (Api::ChatCompletions, "openai", "local-medium"),
            Self::Anthropic => (Api::Anthropic, "anthropic", claude),
            Self::Gemini => (Api::Gemini, "gemini", gemini),
            Self::Responses => (Api::Responses, "codex", gpt),
            Self::OpenAi => (Api::Responses, "openai", gpt),
            Self::DeepSeek => (Api::ChatCompletions, "openai", "deepseek-chat"),
            Self::Groq => (Api::ChatCompletions, "openai", "openai/gpt-oss-120b"),
            Self::OpenRouter => (Api::ChatCompletions, "openai", "anthropic/claude-sonnet-4.6"),
            Self::GeminiCompatible => (Api::ChatCompletions, "openai", gemini),
            Self::Azure => (Api::Responses, "azure", gpt),
            Self::AzureDeployment => (Api::ChatCompletions, "azure", "shop"),
            Self::Bedrock => (Api::ChatCompletions, "bedrock", "openai.gpt-oss-120b-1:0"),
            Self::BedrockClaude => (Api::Anthropic, "bedrock", "eu.anthropic.claude-sonnet-4-6"),
            Self::Vertex => (Api::Gemini, "vertex", gemini),
            Self::VertexClaude => (Api::Anthropic, "vertex", claude),
        };
        let generate = format!("models/{model}:streamGenerateContent?alt=sse");
        let (base, path, key) = match self {
            Self::Anthropic => ("/v1", "/v1/messages".into(), "x-api-key"),
            Self::Gemini => ("/v1", format!("/v1/{generate}"), "x-goog-api-key"),
            Self::Responses | Self::OpenAi => ("/v1", "/v1/responses".into(), "authorization"),
            Self::Azure => ("", "/openai/v1/responses".into(), "api-key"),
            Self::AzureDeployment => (
                "/openai/deployments/shop?api-version=2024-10-21",
                "/openai/deployments/shop/chat/completions?api-version=2024-10-21".into(),
                "api-key",
            ),
            Self::Bedrock => ("", "/openai/v1/chat/completions".into(), "authorization"),
            Self::BedrockClaude => ("", "/anthropic/v1/messages".into(), "x-api-key"),
            Self::Vertex => {
                (VERTEX, format!("{VERTEX}/publishers/google/{generate}"), "x-goog-api-key")
            }
            Self::VertexClaude => {
                let path = format!("{VERTEX}/publishers/anthropic/models/{model}:streamRawPredict");
                (VERTEX, path, "authorization")
            }
            _ => ("/v1", "/v1/chat/completions".into(), "authorization"),
        };
        Profile { api, adapter, model, base, path, key }
    }
}
