//! Debug information, which must stay valid through every edit.

use super::Builder;
use super::memory::Place;
use super::types::UINT;

pub const IMPORT: &str =
    "OpExtension \"SPV_KHR_non_semantic_info\"\n%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n";

impl Builder {
    /// `operands` are ids, and numbers that become constants.
    fn debug_instruction(&mut self, operands: &str) -> String {
        let words: Vec<String> =
            operands.split(' ').map(|word| word.parse().map_or(word.into(), |number| self.uint(number))).collect();
        format!("OpExtInst %void %debug {}", words.join(" "))
    }

    fn describe(&mut self, name: &str, operands: &str) {
        let definition = self.debug_instruction(operands);
        self.global(name, definition);
    }

    fn note(&mut self, operands: &str) {
        let (id, definition) = (self.name("note"), self.debug_instruction(operands));
        self.line(format!("{id} = {definition}"));
    }

    /// In the first block of `function`, before or after its first statements.
    pub fn describe_function(&mut self, function: &str) {
        if !self.has_debug_info {
            return;
        }
        self.strings = "%file = OpString \"generated.comp\"\n%word = OpString \"name\"\n".into();
        self.describe("%source", "DebugSource %file");
        self.describe("%unit", "DebugCompilationUnit 1 4 %source 2");
        self.describe("%basic", "DebugTypeBasic %word 32 6 0");
        self.describe("%signature", "DebugTypeFunction 3 %void");
        self.describe("%expression", "DebugExpression");
        let scope = format!("{function}_scope");
        self.describe(&scope, "DebugFunction %word %signature %source 1 0 %unit %word 3 1");
        self.note(&format!("DebugScope {scope}"));
        self.note(&format!("DebugFunctionDefinition {scope} {function}"));
        for Place { id, .. } in
            self.places.clone().iter().filter(|place| place.ty == UINT && place.storage == "Function")
        {
            self.describe(
                &format!("{id}_described"),
                &format!("DebugLocalVariable %word %basic %source 1 0 {scope} 4"),
            );
            self.note(&format!("DebugDeclare {id}_described {id} %expression"));
        }
    }

    pub fn source_line(&mut self) {
        let line = self.random.u8(1..20);
        match self.random.u8(..4) {
            _ if !self.declared.contains("%source") => {}
            0 => self.line(format!("OpLine %file {line} 0")),
            1 => self.note(&format!("DebugLine %source {line} {line} 0 0")),
            _ => {}
        }
    }
}
