//! The child's side: it reads a job and a file from standard input, and writes the answer.

use std::io::{self, BufRead, BufWriter, Read, Write};

use nix::sys::resource::{Resource, setrlimit};

use super::parse::parse;
use super::types::Job;

/// Set in the child's environment.
pub(super) const MARK: &str = "SURFACED_INTERNAL_DOCUMENT_READER";

// The child is this same program, whose `main` may be a project's own or a test harness's. So it
// takes over before `main`. The macro calls that unsafe, since other libraries may not be set up by
// then. The parsers are plain Rust, which needs no set-up.
ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn take_over() {
        if std::env::var_os(MARK).is_some() {
            let served = serve().inspect_err(|error| eprintln!("{error:?}"));
            std::process::exit(i32::from(served.is_err()));
        }
    }
}

fn serve() -> io::Result<()> {
    let (mut input, mut line, mut bytes) = (io::stdin().lock(), String::new(), Vec::new());
    input.read_line(&mut line)?;
    let Job { name, form, seconds, memory_bytes } = serde_json::from_str(&line)?;
    // The worker keeps the time. The limit on CPU is for a child whose worker has died.
    let limits = [
        (Resource::RLIMIT_DATA, memory_bytes),
        (Resource::RLIMIT_CPU, seconds + 1),
        (Resource::RLIMIT_CORE, 0),
    ];
    for (resource, most) in limits {
        // This fails where the limit is lower already.
        let _ = setrlimit(resource, most, most);
    }
    input.read_to_end(&mut bytes)?;
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    serde_json::to_writer(&mut output, &parse(&name, bytes, form))?;
    output.flush()
}
