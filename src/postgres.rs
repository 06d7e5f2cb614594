//! A Postgres of our own for development and tests, run from the programs that are installed.

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::os::unix::fs::{PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use nix::unistd::{Uid, User};
use tempfile::TempDir;

/// Becomes Postgres, and leaves behind a shell that stops it when its standard input closes.
/// That happens when this process ends, however it ends.
const WATCHED: &str =
    r#"exec 3<&0; (read -r _ <&3; kill -INT $$; rm -rf "$0") >/dev/null 2>&1 & exec "$@""#;

/// Listens only on a Unix socket in a private folder. Dropping it stops it.
pub struct PrivatePostgres {
    process: Child,
    socket_folder: TempDir,
    /// The folder of a temporary cluster. It goes after Postgres has.
    scratch: Option<TempDir>,
}

impl PrivatePostgres {
    /// Creates the cluster in `folder` if there is none, and returns once it takes connections.
    /// `settings` are of the form `name=value`.
    pub fn start(folder: &Path, settings: &[&str]) -> Result<Self> {
        let programs = Programs::find()?;
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let folder = folder.canonicalize()?;
        let mut log = lock_log(&folder)?;
        let cluster = programs.cluster(&folder)?;

        // Not in `folder`: the path of a socket must stay under about 100 bytes.
        let socket_folder = tempfile::Builder::new().prefix("surfaced-").tempdir_in("/tmp")?;
        programs.make_private(socket_folder.path())?;
        let mut command = programs.command("/bin/sh");
        command
            .args(["-c", WATCHED])
            .arg(socket_folder.path())
            .arg(programs.folder.join("postgres"));
        command.arg("-D").arg(&cluster).arg("-k").arg(socket_folder.path()).args(["-p", "5432"]);
        command
            .args(["listen_addresses="].iter().chain(settings).flat_map(|setting| ["-c", setting]));
        // A group of its own, so that Ctrl-C lets the worker drain before Postgres goes.
        command
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log.try_clone()?);
        let mut postgres = Self { process: command.spawn()?, socket_folder, scratch: None };

        while !postgres.is_ready(&programs)? {
            if postgres.process.try_wait()?.is_some() {
                let mut said = String::new();
                log.rewind().and_then(|()| log.read_to_string(&mut said))?;
                bail!("Postgres did not start in {}:\n{said}", cluster.display());
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(postgres)
    }

    /// A cluster that is deleted when it is dropped.
    pub(crate) async fn temporary() -> Result<Self> {
        let start = || {
            // Under root, Postgres runs as another user, who must be able to enter.
            let mut folder = tempfile::Builder::new();
            folder.prefix("surfaced-").permissions(fs::Permissions::from_mode(0o711));
            let folder = folder.tempdir_in("/tmp")?;
            let mut postgres = Self::start(folder.path(), &["fsync=off"])?;
            postgres.scratch = Some(folder);
            Ok(postgres)
        };
        tokio::task::spawn_blocking(start).await?
    }

    pub fn url(&self, database: &str) -> String {
        format!(
            "postgres://surfaced@localhost:5432/{database}?host={}",
            self.socket_folder.path().display()
        )
    }

    pub fn socket(&self) -> PathBuf {
        self.socket_folder.path().join(".s.PGSQL.5432")
    }

    fn is_ready(&self, programs: &Programs) -> Result<bool> {
        let mut command = programs.command(programs.folder.join("pg_isready"));
        command.args(["-q", "-U", "surfaced", "-d", "postgres", "-p", "5432", "-h"]);
        Ok(command.arg(self.socket_folder.path()).status()?.success())
    }
}

impl Drop for PrivatePostgres {
    fn drop(&mut self) {
        // `wait` closes standard input first.
        let _ = self.process.wait();
    }
}

/// The log is also the folder's lock. Postgres inherits it, so it is free only once Postgres has
/// gone, which takes a moment after its owner was killed.
fn lock_log(folder: &Path) -> Result<File> {
    let log =
        File::options().create(true).read(true).append(true).open(folder.join("postgres.log"))?;
    let deadline = Instant::now() + Duration::from_secs(5);
    while log.try_lock().is_err() {
        ensure!(Instant::now() < deadline, "another process is using {}", folder.display());
        std::thread::sleep(Duration::from_millis(50));
    }
    log.set_len(0)?;
    Ok(log)
}

struct Programs {
    folder: PathBuf,
    /// Whom to run them as. Postgres refuses root.
    user: Option<User>,
}

impl Programs {
    fn find() -> Result<Self> {
        let on_path = which::which("initdb").ok().and_then(|initdb| initdb.canonicalize().ok());
        // Debian, Homebrew and Postgres.app all keep them off the PATH.
        let installed = [
            "/usr/lib/postgresql/*/bin/initdb",
            "/opt/homebrew/opt/postgresql*/bin/initdb",
            "/usr/local/opt/postgresql*/bin/initdb",
            "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin/initdb",
            "/Applications/Postgres.app/Contents/Versions/latest/bin/initdb",
        ];
        let newest = |pattern| glob::glob(pattern).ok()?.flatten().last();
        let mut folder = on_path.or_else(|| installed.into_iter().find_map(newest)).context(
            "Postgres is not installed. Run `sudo apt-get install postgresql` or \
             `brew install postgresql@17`, or set DATABASE_URL",
        )?;
        folder.pop();
        let unprivileged = || {
            let named = |name| User::from_name(name).ok().flatten();
            named("postgres")
                .or_else(|| named("nobody"))
                .context("there is no user to run Postgres as")
        };
        Ok(Self { folder, user: Uid::effective().is_root().then(unprivileged).transpose()? })
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir("/").env_clear().env("PATH", "/usr/bin:/bin").env("LC_ALL", "C");
        if let Some(user) = &self.user {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command
    }

    fn make_private(&self, folder: &Path) -> Result<()> {
        fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
        if let Some(user) = &self.user {
            chown(folder, Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
        }
        Ok(())
    }

    fn cluster(&self, folder: &Path) -> Result<PathBuf> {
        let link = folder.join("postgres");
        if !link.exists() {
            if self.command("test").arg("-x").arg(folder).status()?.success() {
                fs::create_dir(&link)?;
            } else {
                // Root's own folders are closed to the user that Postgres runs as.
                let open =
                    tempfile::Builder::new().prefix("surfaced-").tempdir_in("/var/lib")?.keep();
                tracing::info!(
                    "Postgres cannot enter {}, so its data goes in {}",
                    folder.display(),
                    open.display()
                );
                let _ = fs::remove_file(&link);
                symlink(open, &link)?;
            }
            self.make_private(&link)?;
        }
        let cluster = link.canonicalize()?;
        if !cluster.join("PG_VERSION").exists() {
            let mut initdb = self.command(self.folder.join("initdb"));
            initdb.args(["--username=surfaced", "--auth=trust", "--encoding=UTF8", "--no-locale"]);
            let output = initdb.arg(&cluster).output()?;
            ensure!(
                output.status.success(),
                "initdb failed: {}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
        Ok(cluster)
    }
}
