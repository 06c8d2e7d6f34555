//! A server in a process of its own, on a loopback port.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::usage::{self, Usage};
use crate::{Kit, Result};

/// What a server must answer to count as started.
pub const HEALTH: &str = "/actuator/health";
const LONGEST_START: Duration = Duration::from_mins(2);

pub struct Server {
    pub address: SocketAddr,
    process: Child,
    began: Instant,
}

impl Server {
    pub fn mock(kit: &Kit, arguments: &[&str]) -> Result<Self> {
        Self::start(Command::new(kit.mock()).arg("--keep-alive").args(arguments))
    }

    /// Adds `--port`, and returns with the first answer.
    pub fn start(command: &mut Command) -> Result<Self> {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        command.args(["--port", &address.port().to_string()]).stdout(Stdio::null());
        let mut server = Self { address, began: Instant::now(), process: command.spawn()? };
        while !server.is_healthy().unwrap_or(false) {
            if server.process.try_wait()?.is_some() || server.began.elapsed() > LONGEST_START {
                return Err(format!("{:?} did not start", command.get_program()).into());
            }
            // Exact to a fiftieth, and too seldom to slow a long start.
            std::thread::sleep(server.began.elapsed() / 50);
        }
        Ok(server)
    }

    fn is_healthy(&self) -> std::io::Result<bool> {
        let mut stream = TcpStream::connect(self.address)?;
        stream.write_all(&crate::load::request("GET", HEALTH, "", ""))?;
        let mut status = [0; 12];
        stream.read_exact(&mut status)?;
        Ok(status.ends_with(b" 200"))
    }

    /// Since it was started.
    pub fn usage(&self) -> Result<Usage> {
        Ok(Usage {
            seconds: self.began.elapsed().as_secs_f64(),
            cpu_seconds: usage::cpu_seconds(self.process.id())?,
            megabytes: Some(usage::peak_megabytes(self.process.id())?),
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
