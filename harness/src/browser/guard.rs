//! Makes sure that no process and no temporary folder outlives the harness, even after `kill -9`.
//!
//! Each child runs under a guard: this program again, holding a pipe from the harness. The system
//! closes that pipe however the harness ends, and the guard then cleans up.

use std::ffi::OsString;
use std::io::{self, PipeWriter};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

/// The arguments of the hidden `guard` command.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Remove this folder once standard input closes.
    #[arg(long, conflicts_with = "command")]
    remove: Option<PathBuf>,
    /// Run this, and kill it with all its children once standard input closes.
    #[arg(last = true, required_unless_present = "remove")]
    command: Vec<OsString>,
}

/// The guard's own main function.
pub async fn run(args: Args) -> io::Result<()> {
    let (closed, harness_gone) = tokio::sync::oneshot::channel();
    // Not tokio's stdin, whose pending read would keep the runtime from ending.
    std::thread::spawn(move || closed.send(io::copy(&mut io::stdin(), &mut io::sink())));
    if let Some(folder) = args.remove {
        harness_gone.await.ok();
        return remove_once_unused(&folder).await;
    }
    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]).stdin(Stdio::null()).stderr(io::stdout());
    let mut child = in_own_group(command).spawn().inspect_err(|error| println!("{error}"))?;
    tokio::select! {
        _ = harness_gone => {}
        _ = child.inner_mut().wait() => {}
    }
    child.start_kill().ok();
    child.wait().await.map(drop)
}

/// A killed process can finish the write that it was in, so the first attempt may find a new file.
async fn remove_once_unused(folder: &Path) -> io::Result<()> {
    for _ in 0..100 {
        if std::fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            return Ok(());
        }
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
    std::fs::remove_dir_all(folder)
}

/// Also keeps the terminal's Ctrl-C from reaching it.
fn in_own_group(command: Command) -> CommandWrap {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::tokio::JobObject);
    command
}

/// A temporary folder, and the processes that work in it.
pub struct Scratch {
    folder: PathBuf,
    harness: PathBuf,
    sweeper: Box<dyn ChildWrapper>,
    /// Every guard holds a copy, so that the folder goes only after the last process.
    in_use: PipeWriter,
}

impl Scratch {
    /// `harness` is the `wls-harness` program.
    pub fn new(harness: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("wls-").tempdir()?;
        let (reader, in_use) = io::pipe()?;
        let mut command = Command::new(harness);
        command.arg("guard").arg("--remove").arg(folder.path());
        command.stdin(reader).stdout(Stdio::null()).stderr(Stdio::null());
        let sweeper = in_own_group(command).spawn()?;
        Ok(Self { folder: folder.keep(), harness: harness.to_owned(), sweeper, in_use })
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Starts a program and waits until `port` finds, in a line of its output, where it listens.
    pub async fn spawn(
        &self,
        program: &Path,
        args: &[String],
        port: fn(&str) -> Option<u16>,
    ) -> io::Result<(Guarded, u16)> {
        let mut command = Command::new(&self.harness);
        command.arg("guard").arg("--").arg(program).args(args);
        for name in ["TMPDIR", "TMP", "TEMP", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"] {
            command.env(name, &self.folder);
        }
        command.env("TZ", super::TIME_ZONE);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(self.in_use.try_clone()?);
        let mut guard = in_own_group(command).spawn()?;
        let mut lines = BufReader::new(guard.stdout().take().expect("stdout is piped")).split(b'\n');
        let mut said = String::new();
        while let Some(line) = lines.next_segment().await? {
            let line = String::from_utf8_lossy(&line);
            if let Some(port) = port(&line) {
                // A full pipe would stop the program.
                tokio::spawn(async move { while let Ok(Some(_)) = lines.next_segment().await {} });
                return Ok((Guarded(guard), port));
            }
            said.push('\n');
            said.push_str(&line);
        }
        Err(io::Error::other(format!("{} ended as soon as it was started{said}", program.display())))
    }

    /// Waits until the folder is gone. Every process must have been ended or dropped.
    pub async fn remove(self) {
        let Self { mut sweeper, in_use, .. } = self;
        drop(in_use);
        sweeper.wait().await.ok();
    }
}

/// A running program. Dropping it kills it.
pub struct Guarded(Box<dyn ChildWrapper>);

impl Guarded {
    pub async fn kill(&mut self) {
        self.0.stdin().take();
        self.0.wait().await.ok();
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.inner_mut().try_wait().is_ok_and(|status| status.is_some())
    }

    /// Waits until it ends by itself.
    pub async fn ended(&mut self) {
        // Waiting would close the pipe, which is the order to kill.
        let _pipe = self.0.stdin().take();
        self.0.wait().await.ok();
    }
}
