use std::sync::LazyLock;

use opentelemetry::metrics::{Counter, Gauge, Histogram, Meter, UpDownCounter};
use opentelemetry::{KeyValue, global};

/// From a database round trip to the default limit of a run.
const SECONDS: [f64; 15] =
    [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 20.0, 60.0, 120.0, 300.0];

/// Bound to the provider that is installed when it is first used.
pub static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

/// Labels come from the config or from a fixed set, never from a user or an agent.
pub struct Metrics {
    pub request_duration: Histogram<f64>,
    pub open_streams: UpDownCounter<i64>,
    pub queue_wait: Histogram<f64>,
    pub runs: Counter<u64>,
    pub run_duration: Histogram<f64>,
    pub first_ui: Histogram<f64>,
    pub feedback: Counter<u64>,
    pub repairs: Counter<u64>,
    pub tokens: Counter<u64>,
    pub cached_tokens: Counter<u64>,
    pub cost: Counter<f64>,
    pub planning: Histogram<f64>,
    pub recall: Histogram<f64>,
    pub model_duration: Histogram<f64>,
    pub tool_duration: Histogram<f64>,
    pub lost_leases: Counter<u64>,
    pub redis_up: Gauge<u64>,
}

pub fn meter() -> Meter {
    global::meter("surfaced")
}

pub fn agent_label(agent: &str) -> KeyValue {
    KeyValue::new("agent", agent.to_owned())
}

impl Metrics {
    /// Ratings are rare, and a counter that first shows as 1 has, to Prometheus, never risen.
    pub fn start_feedback<'a>(&self, agents: impl Iterator<Item = &'a str>) {
        for (agent, rating) in agents.flat_map(|agent| [(agent, "up"), (agent, "down")]) {
            self.feedback.add(0, &[agent_label(agent), KeyValue::new("rating", rating)]);
        }
    }

    fn new() -> Self {
        let meter = meter();
        let count = |name, what| meter.u64_counter(name).with_description(what).build();
        let time = |name, what| {
            let histogram = meter.f64_histogram(name).with_description(what).with_unit("s");
            histogram.with_boundaries(SECONDS.into()).build()
        };
        Self {
            request_duration: time("http.server.request.duration", "Until a reply's headers"),
            open_streams: (meter.i64_up_down_counter("surfaced.streams.open"))
                .with_description("Event streams that clients hold open")
                .build(),
            queue_wait: time("surfaced.queue.wait", "From queued to claimed"),
            runs: count("surfaced.runs", "Runs that have ended"),
            run_duration: time("surfaced.run.duration", "Running time over all attempts"),
            first_ui: time("surfaced.run.first_ui", "From queued to the first stored UI"),
            feedback: count("surfaced.feedback", "Ratings that users have given to runs"),
            repairs: count("surfaced.repairs", "Invalid replies sent back to the agent"),
            tokens: count("surfaced.tokens", "Model tokens, as the provider counted them"),
            cached_tokens: count("surfaced.tokens.cached", "Input tokens read from a cache"),
            cost: (meter.f64_counter("surfaced.cost"))
                .with_description("What model requests cost, by the configured prices")
                .build(),
            planning: time("surfaced.context.planning", "Fitting a dialog into a model's window"),
            recall: time("surfaced.recall", "Searching memories, apart from embedding the query"),
            model_duration: time("gen_ai.client.operation.duration", "One request to a model"),
            tool_duration: time("surfaced.tool.duration", "One tool call, with its check"),
            lost_leases: count("surfaced.leases.lost", "Runs taken from a silent worker"),
            redis_up: (meter.u64_gauge("surfaced.redis.up"))
                .with_description("1 while this process is subscribed to Redis")
                .build(),
        }
    }
}
