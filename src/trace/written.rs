//! A stage as the binary that it is written as, whose ids may differ from the snapshot's.

use std::ops::Range;

use super::stage::{Line, Stage};
use crate::binary::Module;
use crate::diagnostic::Error;
use crate::text::Names;

/// The lines of `binary`, which has the instructions of `stage` in their order. Names stay, but one that is a number
/// becomes the binary's id, and a comment gives the id of each other result: any id of the binary can be searched for.
pub fn written_lines(stage: &Stage, binary: &[u32], range: Range<usize>) -> Result<Vec<Line>, Error> {
    let written = Module::parse(binary)?;
    let results = stage.module.instructions().zip(written.instructions());
    let names = Names::given(results.filter_map(|(old, new)| {
        let name = stage.names.get(old.result_id()).filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit()))?;
        Some((new.result_id(), name))
    }));
    let mut lines = Stage::new(binary, stage.identities, &names)?.lines(range);
    for line in &mut lines {
        line.id = Some(written.instruction(line.index).result_id()).filter(|&id| id != 0);
        if let Some(id) = line.id.filter(|&id| names.get(id).is_some()) {
            line.text += &format!(" ; %{id}");
        }
    }
    Ok(lines)
}

/// All of [`written_lines`], under the comment that gives the assembler their version.
pub fn written_text(stage: &Stage, binary: &[u32]) -> Result<String, Error> {
    let mut text = format!("; SPIR-V\n; Version: {}\n", stage.module.header.version);
    for line in written_lines(stage, binary, 0..usize::MAX)? {
        text.extend([&line.text, "\n"]);
    }
    Ok(text)
}
