/// A run is mostly small JSON values, on which the system's allocator spent a quarter of our time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> std::process::ExitCode {
    surfaced::Surfaced::new().main().await
}
