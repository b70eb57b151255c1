//! The integration tests, linked as one binary.

mod assembler;
mod cases;
mod code;
mod command;
mod disassembler;
#[cfg(unix)]
mod files;
mod inputs;
mod interface;
mod interpreter;
mod layering;
mod manual;
mod mutation;
mod optimized_with;
mod passes;
mod proofs;
mod reduce;
mod support;
mod surface;
mod trace;
mod typos;
mod validator;
mod validator_pairs;
