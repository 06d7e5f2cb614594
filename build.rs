//! Finds the console's built page, which the program embeds. A package carries it, and `make`
//! builds it. A fresh clone has neither, so then it is built here.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const BUILT: &str = "client/console/dist";
const SOURCES: [&str; 5] =
    ["client", "package.json", "package-lock.json", "tsconfig.base.json", ".npmrc"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let page = if env::var_os("CARGO_FEATURE_CONSOLE").is_none() {
        println!("cargo::rerun-if-changed=build.rs");
        fs::create_dir_all(out.join("empty")).map(|()| out.join("empty"))?
    } else if Path::new(BUILT).join("index.html").exists() {
        println!("cargo::rerun-if-changed={BUILT}");
        fs::canonicalize(BUILT)?
    } else {
        println!("cargo::rerun-if-changed=client");
        build_in(&out.join("web")).unwrap_or_else(|error| {
            println!(
                "cargo::error=cannot build the console ({error}). It needs Node.js 20.19 and npm. \
                 Install them, or leave the console out with --no-default-features"
            );
            out
        })
    };
    println!("cargo::rustc-env=CONSOLE_PAGE={}", page.display());
    Ok(())
}

/// In a copy, since a build script leaves the sources as they are.
fn build_in(folder: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let run = |command: &mut Command| {
        let name = command.get_program().display().to_string();
        let output = command.output().map_err(|error| format!("{name}: {error}"))?;
        eprintln!("{}", String::from_utf8_lossy(&output.stderr));
        output.status.success().then_some(()).ok_or(format!("{name} failed"))
    };
    fs::create_dir_all(folder)?;
    run(Command::new("cp").arg("-R").args(SOURCES).arg(folder))?;
    for task in
        [&["ci", "--include=dev", "--ignore-scripts", "--no-audit"][..], &["run", "build:console"]]
    {
        run(Command::new("npm").args(task).args(["--workspace", "client"]).current_dir(folder))?;
    }
    Ok(folder.join(BUILT))
}
