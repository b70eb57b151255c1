//! The names that programs use for pointers.

#![allow(dead_code, reason = "they are for the header")]

use super::boundary::{spv_binary_t, spv_const_binary_t};
use super::diagnostics::{spv_diagnostic_t, spv_position_t};
use super::environment::spv_context_t;
use super::optimizer::spv_optimizer_options_t;
use super::text::spv_text_t;
use super::validator_options::spv_validator_options_t;

pub type spv_binary = *mut spv_binary_t;
pub type spv_const_binary = *mut spv_const_binary_t;
pub type spv_text = *mut spv_text_t;
pub type spv_position = *mut spv_position_t;
pub type spv_diagnostic = *mut spv_diagnostic_t;
pub type spv_context = *mut spv_context_t;
pub type spv_const_context = *const spv_context_t;
pub type spv_validator_options = *mut spv_validator_options_t;
pub type spv_const_validator_options = *const spv_validator_options_t;
pub type spv_optimizer_options = *mut spv_optimizer_options_t;
pub type spv_const_optimizer_options = *const spv_optimizer_options_t;
