//! The integration tests, linked as one binary.

mod assembler;
mod command;
mod disassembler;
mod inputs;
mod layering;
mod mutation;
mod support;
mod trace;
