//! The worker's side: it starts a child for one file, and holds it to its limits.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use surfaced_shared::config::FilesConfig;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::child::MARK;
use super::types::{Document, Form, Job, ReadError};

/// A small file can unpack to any size, and the answer is held in the worker's memory.
const ANSWER_BYTES: u64 = 64 << 20;
const COMPLAINT_BYTES: usize = 8 << 10;

/// Bounds the memory of all children together.
static CHILDREN: Semaphore = Semaphore::const_new(2);

#[derive(Clone, Copy)]
pub struct Limits {
    time: Duration,
    memory_bytes: u64,
}

impl From<&FilesConfig> for Limits {
    fn from(config: &FilesConfig) -> Self {
        Self { time: config.read_seconds.duration(), memory_bytes: config.read_memory_bytes }
    }
}

/// Dropping the future kills the child.
pub async fn read(
    name: &str,
    bytes: Vec<u8>,
    form: Form,
    Limits { time, memory_bytes }: Limits,
) -> Result<Document, ReadError> {
    let turn = CHILDREN.acquire().await.ok();
    let (name, seconds) = (name.into(), time.as_secs());
    match timeout(time, run(Job { name, form, seconds, memory_bytes }, bytes, turn)).await {
        Ok(Ok(answer)) => answer,
        Ok(Err(error)) => {
            tracing::warn!(%error, "could not run the reader of documents");
            Err(ReadError::Stopped("The server could not start its reader of documents.".into()))
        }
        Err(_) => Err(ReadError::Stopped(format!(
            "Reading the file takes more than the {seconds} seconds that are allowed."
        ))),
    }
}

async fn run(
    job: Job,
    bytes: Vec<u8>,
    turn: Option<SemaphorePermit<'static>>,
) -> io::Result<Result<Document, ReadError>> {
    let mut child = command()?.spawn()?;
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, stdout), stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    let line = serde_json::to_string(&job)? + "\n";
    let send = async move {
        stdin.write_all(line.as_bytes()).await?;
        stdin.write_all(&bytes).await
    };
    // Closing the pipe at the limit ends a child that has more to write.
    let receive = async move {
        let mut answer = Vec::new();
        stdout.take(ANSWER_BYTES).read_to_end(&mut answer).await.map(|_| answer)
    };
    // The cause of a crash comes last, perhaps after a panic on each of many pages.
    let (_, answer, complaints) = tokio::join!(send, receive, last_words(stderr));
    let (answer, status) = (answer?, child.wait().await?);
    if answer.len() as u64 == ANSWER_BYTES {
        let why = format!(
            "The file holds more than the {} MiB of text that can be read.",
            ANSWER_BYTES >> 20
        );
        return Ok(Err(ReadError::Unreadable(why)));
    }
    if status.success() {
        // This goes on if the call is cancelled, so it keeps the turn.
        let parsing = spawn_blocking(move || {
            let _turn = turn;
            serde_json::from_slice(&answer)
        });
        return Ok(parsing.await??);
    }
    let complaints = String::from_utf8_lossy(&complaints);
    let why =
        match complaints.contains("memory allocation of") || complaints.contains("OutOfMemory") {
            true => format!(
                "Reading the file takes more than the {} MiB of memory that are allowed.",
                job.memory_bytes >> 20
            ),
            false => "The file's parser crashed, so the file is probably damaged.".into(),
        };
    // What the child wrote may quote the user's file.
    tracing::info!(%status, "the reader of documents gave up: {why}");
    Ok(Err(ReadError::Stopped(why)))
}

async fn last_words(mut pipe: impl AsyncRead + Unpin) -> Vec<u8> {
    let mut kept = Vec::with_capacity(2 * COMPLAINT_BYTES);
    while pipe.read_buf(&mut kept).await.is_ok_and(|count| count > 0) {
        kept.drain(..kept.len().saturating_sub(COMPLAINT_BYTES));
    }
    kept
}

fn command() -> io::Result<Command> {
    // That link holds even when an upgrade has replaced the program's file.
    let program = match cfg!(target_os = "linux") {
        true => PathBuf::from("/proc/self/exe"),
        false => std::env::current_exe()?,
    };
    let mut command = Command::new(program);
    // The argument names the child in a list of processes. It gets none of the worker's secrets.
    command.arg("--read-document").env_clear().env(MARK, "1");
    command.envs(std::env::vars_os().filter(|(name, _)| name == "LD_LIBRARY_PATH"));
    // By default that allocator begins by reserving 1 GiB, which would count as used.
    command.env("MIMALLOC_ARENA_RESERVE", "32MiB").kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_the_end_of_a_childs_complaints_is_held() {
        let complaints = "panicked\n".repeat(100_000) + "memory allocation of 8 bytes failed";
        let kept = last_words(complaints.as_bytes()).await;
        assert!(kept.ends_with(b"panicked\nmemory allocation of 8 bytes failed"));
        assert!(kept.capacity() <= 2 * COMPLAINT_BYTES);
    }
}
