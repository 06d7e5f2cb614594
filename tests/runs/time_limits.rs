use crate::support::*;

#[tokio::test]
async fn a_run_over_its_time_fails_and_its_agent_is_stopped() {
    let app = TestApp::new("[limits]\nrun_seconds = 1").await;
    let run = app.user("ada").await.generate("Think").await;

    app.agent.asked().await.stopped().await;

    assert_eq!(run.failed("timed_out").await["error"]["retryable"], true);
}

#[tokio::test]
async fn a_run_that_no_worker_takes_expires() {
    let app = TestApp::new("[limits]\nqueued_seconds = 3\n[worker]\nconcurrency = 1").await;
    let ada = app.user("ada").await;
    ada.generate("Keep the only slot").await;
    let _busy = app.agent.asked().await;

    let run = ada.generate("Hi").await;

    assert_eq!(run.failed("queue_expired").await["attempt"], 0);
}
