//! The forge commands, run as the real binary against stateful fakes on loopback.

mod fake;
mod github_baseline;
mod github_fork;
mod github_publish;
mod github_sarif;
mod gitlab;
mod init;
mod job;
#[cfg(unix)]
mod manual;
mod project;
mod release;
mod runners;
mod story;
mod transport;
