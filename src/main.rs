#[tokio::main]
async fn main() -> std::process::ExitCode {
    surfaced::Surfaced::new().main().await
}
