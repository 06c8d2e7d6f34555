//! Plays scenarios side by side, each job in a browser of its own.

use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::watch;

use crate::browser::{self, Programs};
use crate::runner::Theatre;

/// Ends all jobs at once.
#[derive(Clone)]
pub struct Stop(watch::Sender<Urgency>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    None,
    Raised,
    Signalled,
}

impl Stop {
    /// Also raised by Ctrl-C and by the system's request to end, which then no longer end the process.
    pub fn on_signal() -> std::io::Result<Self> {
        let stop = Self(watch::Sender::new(Urgency::None));
        let (runtime, raised) = (runtime()?, stop.clone());
        let signal = {
            let _inside = runtime.enter();
            interruption()?
        };
        std::thread::spawn(move || {
            runtime.block_on(signal);
            raised.0.send_replace(Urgency::Signalled);
        });
        Ok(stop)
    }

    pub fn raise(&self) {
        self.0.send_modify(|urgency| *urgency = Urgency::Raised.max(*urgency));
    }

    /// For another run, unless a signal has come.
    pub fn lower(&self) {
        self.0.send_modify(|urgency| {
            if *urgency == Urgency::Raised {
                *urgency = Urgency::None;
            }
        });
    }

    pub fn is_raised(&self) -> bool {
        *self.0.borrow() != Urgency::None
    }

    async fn raised(&self) {
        self.0.subscribe().wait_for(|urgency| *urgency != Urgency::None).await.ok();
    }
}

#[cfg(unix)]
fn interruption() -> std::io::Result<impl Future<Output = ()> + use<>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn interruption() -> std::io::Result<impl Future<Output = ()> + use<>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

/// A job's mock, proxy and runner wake each other all the time, which is cheapest on one thread.
pub fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

/// The browser and its driver, with this program as their guard.
pub fn find_programs(options: &browser::Options) -> Result<Programs, browser::Error> {
    runtime()?.block_on(Programs::find(options, std::env::current_exe()?))
}

/// In real time, a browser mostly waits. Of a Grid's slots nothing is known.
pub fn usual_number(programs: &Programs, real_time: bool) -> usize {
    let per_core = if real_time { 4 } else { 1 };
    let cores = std::thread::available_parallelism().ok().filter(|_| !programs.is_remote());
    cores.map_or(1, |cores| cores.get() * per_core)
}

/// Gives each item to `work`, in order, on up to `jobs` browsers. All are gone when this returns.
pub fn for_each<T: Sync>(
    items: &[T],
    jobs: usize,
    programs: &Programs,
    stop: &Stop,
    work: impl AsyncFn(&mut Theatre, &T) + Sync,
) -> Result<(), browser::Error> {
    let next = AtomicUsize::new(0);
    let jobs = jobs.min(items.len());
    let job = |_index| {
        #[cfg(target_os = "linux")]
        crate::cores::settle(_index, jobs);
        runtime()?.block_on(async {
            let mut theatre = Theatre::open(programs).await?;
            while let Some(item) =
                items.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| !stop.is_raised())
            {
                tokio::select! {
                    () = work(&mut theatre, item) => {}
                    () = stop.raised() => {}
                }
            }
            theatre.close().await;
            Ok(())
        })
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs).map(|index| scope.spawn(move || job(index))).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
