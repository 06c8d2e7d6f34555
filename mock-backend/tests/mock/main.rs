//! The mock as its users meet it: over real sockets, through the library, and as a program.

mod clock;
mod control;
mod docs;
mod effects;
mod elections;
mod files;
mod gateway;
mod program;
mod rules;
mod services;
mod support;
