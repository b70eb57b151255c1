//! The integration tests, linked as one binary.

mod assembler;
mod cases;
mod command;
mod disassembler;
mod inputs;
mod interpreter;
mod layering;
mod manual;
mod mutation;
mod passes;
mod random_modules;
mod support;
mod surface;
mod trace;
mod validator;
