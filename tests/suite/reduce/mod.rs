//! The reducer: what it makes of modules, and how its command behaves.

#[cfg(unix)]
mod command;
mod results;
