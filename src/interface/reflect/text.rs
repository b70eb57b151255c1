//! A reflection as text for people.

use std::fmt::{self, Formatter};

use super::{DataType, Descriptor, EntryPoint, Extent, Reflection, Variable};

/// The facts about one thing, which are written after it.
#[derive(Default)]
struct Facts(Vec<String>);

impl Facts {
    fn number(mut self, label: &str, value: Option<u32>) -> Self {
        self.0.extend(value.map(|value| format!("{label} {value}")));
        self
    }

    fn text(mut self, label: &str, value: Option<&String>) -> Self {
        self.0.extend(value.map(|value| format!("{label} {}", value.escape_debug())));
        self
    }

    fn words(mut self, words: &[String]) -> Self {
        self.0.extend_from_slice(words);
        self
    }

    fn line(self, f: &mut Formatter<'_>, subject: &str) -> fmt::Result {
        writeln!(f, "{subject}{}{}", if self.0.is_empty() { "" } else { ": " }, self.0.join(", "))
    }
}

impl fmt::Display for Reflection {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.entry_points.iter().try_for_each(|entry| self.entry_point(f, entry))?;
        for (index, descriptor) in self.descriptors.iter().enumerate() {
            self.descriptor(f, descriptor, self.users(index, |entry| &entry.descriptors))?;
        }
        for (index, block) in self.push_constants.iter().enumerate() {
            let facts = facts(block).words(&[self.users(index, |entry| &entry.push_constants)]);
            facts.line(f, &format!("push-constants {}", self.declaration(&block.r#type, &block.name)))?;
        }
        for (index, constant) in self.spec_constants.iter().enumerate() {
            let rest = [format!("default {}", constant.default), self.users(index, |entry| &entry.spec_constants)];
            let facts = Facts::default().number("id", Some(constant.id)).words(&rest);
            facts.line(f, &format!("spec-constant {}", self.declaration(&constant.r#type, &constant.name)))?;
        }
        for (index, layout) in self.structs.iter().enumerate() {
            Facts::default().number("size", layout.size).line(f, &format!("struct {}", self.struct_name(index)))?;
            self.variables(f, "", &layout.members)?;
        }
        Ok(())
    }
}

impl Reflection {
    fn entry_point(&self, f: &mut Formatter<'_>, entry: &EntryPoint) -> fmt::Result {
        Facts::default().words(&entry.modes).line(f, &format!("{} {}", entry.stage, entry.name.escape_debug()))?;
        if !entry.workgroup_size.is_empty() {
            writeln!(f, "  workgroup {}", entry.workgroup_size.iter().map(length).collect::<Vec<_>>().join(" x "))?;
        }
        self.variables(f, "in ", &entry.inputs)?;
        self.variables(f, "out ", &entry.outputs)?;
        self.variables(f, "payload ", &entry.payloads)
    }

    fn variables(&self, f: &mut Formatter<'_>, role: &str, variables: &[Variable]) -> fmt::Result {
        variables.iter().try_for_each(|variable| {
            facts(variable).line(f, &format!("  {role}{}", self.declaration(&variable.r#type, &variable.name)))
        })
    }

    fn descriptor(&self, f: &mut Formatter<'_>, descriptor: &Descriptor, users: String) -> fmt::Result {
        let kind = serde_json::to_value(descriptor.kind).unwrap_or_default();
        let declaration = self.declaration(&descriptor.r#type, &descriptor.name);
        Facts::default()
            .number("set", descriptor.set)
            .number("binding", descriptor.binding)
            .number("size", descriptor.size)
            .text("format", descriptor.format.as_ref())
            .number("attachment", descriptor.input_attachment_index)
            .words(&descriptor.qualifiers)
            .words(&[users])
            .line(f, &format!("{} {declaration}", kind.as_str().unwrap_or_default()))
    }

    /// Which entry points have `index` in their `list`.
    fn users(&self, index: usize, list: fn(&EntryPoint) -> &Vec<usize>) -> String {
        let users = self.entry_points.iter().filter(|entry| list(entry).binary_search(&index).is_ok());
        let names: Vec<String> = users.map(|entry| format!("{} {}", entry.stage, entry.name.escape_debug())).collect();
        if names.is_empty() { "unused".into() } else { format!("used by {}", names.join(" and ")) }
    }

    /// Names may repeat or be missing, so the index follows.
    fn struct_name(&self, index: usize) -> String {
        format!("{}#{index}", self.structs.get(index).map_or("", |layout| &layout.name).escape_debug())
    }

    fn declaration(&self, ty: &DataType, name: &str) -> String {
        let element = ty.struct_index.map_or_else(|| ty.name.clone(), |index| self.struct_name(index));
        let pointer = ty.pointer.as_ref().map(|class| format!(" {class}*")).unwrap_or_default();
        let array: String = ty.array.iter().map(|extent| format!("[{}]", length(extent))).collect();
        format!("{element}{pointer}{array} {}", name.escape_debug()).trim_end().into()
    }
}

fn length(extent: &Extent) -> String {
    let length = extent.length.map(|length| length.to_string()).unwrap_or_default();
    match extent.spec_id {
        Some(id) => format!("{length} (spec id {id})"),
        None if extent.specialized => format!("{length} (specialized)"),
        None => length,
    }
}

fn facts(variable: &Variable) -> Facts {
    let placed = Facts::default()
        .number("location", variable.location)
        .number("component", variable.component)
        .number("index", variable.index)
        .text("built-in", variable.built_in.as_ref())
        .text("semantic", variable.semantic.as_ref())
        .number("offset", variable.offset)
        .number("size", variable.size);
    let strided = variable.r#type.array.iter().fold(placed, |facts, extent| facts.number("stride", extent.stride));
    let unused = Vec::from_iter((variable.used == Some(false)).then(|| "unused".to_owned()));
    strided
        .number("pointer stride", variable.r#type.pointer_stride)
        .number("matrix stride", variable.matrix_stride)
        .words(&variable.qualifiers)
        .words(&unused)
}
