//! Events as users are shown them.

use serde_json::{Map, Value};

use super::decode::Types;
use super::execute::{Deed, MadeCall, Record, Site};
use super::interface::Interface;
use super::memory::{Bytes, Owner};
use super::program::{Field, Mode};
use super::run::NamedValue;
use super::values::Spot;
use crate::eval::Lane;
use crate::grammar::Scope;

impl Interface<'_> {
    /// Each call out of the shader, as an object of its instruction and its fields. `types` are those of the module
    /// that ran.
    pub fn show_calls(&self, types: &Types, record: &Record) -> Vec<NamedValue> {
        let mut shown = Vec::new();
        for invocation in 0..record.invocations() {
            for (index, call) in record.calls(invocation).iter().enumerate() {
                shown.push(NamedValue { name: self.call_name(invocation, index), value: self.show_call(types, call) });
            }
        }
        shown
    }

    fn call_name(&self, invocation: usize, index: usize) -> String {
        if self.dispatch.invocations() == 1 { format!("call{index}") } else { format!("call{index}@{invocation}") }
    }

    fn show_call(&self, types: &Types, made: &MadeCall) -> Value {
        let mut fields = Map::new();
        fields.insert("op".into(), made.call.op.to_string().into());
        for (field, lanes) in made.fields() {
            fields.insert(field.name.clone(), self.show_field(types, field, lanes));
        }
        Value::Object(fields)
    }

    fn show_field(&self, types: &Types, field: &Field, lanes: &[Lane]) -> Value {
        if types.is_handle(field.ty) {
            return self.show_handle(lanes[0]);
        }
        let mut bytes = Bytes::zeros(types[field.ty].size as usize);
        field.leaves.iter().zip(lanes).for_each(|(leaf, &lane)| bytes.write(leaf.offset, leaf.scalar, lane));
        Spot { ty: field.ty, offset: 0, path: String::new() }.show(types, &bytes)
    }

    /// By its descriptor's name, if it has one.
    pub fn show_handle(&self, handle: Lane) -> Value {
        let Some(handle) = handle else { return Value::Null };
        let name = match self.types.addresses.split(handle) {
            Some((Owner::Object(object), _)) => self.object_name(object),
            _ => None,
        };
        name.unwrap_or_else(|| format!("{handle:#x}")).into()
    }

    /// The path of one lane of a call's field.
    pub fn call_path(&self, invocation: usize, index: usize, field: &Field, lane: usize) -> String {
        let spot =
            Spot { ty: field.ty, offset: 0, path: format!("{}.{}", self.call_name(invocation, index), field.name) };
        spot.path_to(self.types, &Bytes::zeros(self.types[field.ty].size as usize), field.leaves[lane].offset)
    }

    fn object_name(&self, object: usize) -> Option<String> {
        self.owner(object).map(|resource| resource.object_name(object))
    }

    /// A noun phrase.
    pub fn describe(&self, deed: Deed) -> String {
        match deed {
            Deed::Volatile { mode, site } => format!("a volatile {}", self.describe_access(mode, site)),
            Deed::Coherent { mode, object, offset, size } => {
                format!("a coherent {}", self.describe_access(mode, Site::Buffer { object, offset, size }))
            }
            Deed::Atomic { mode, site, scope, semantics } => {
                format!(
                    "an atomic {} (scope {}, semantics {semantics:#x})",
                    self.describe_access(mode, site),
                    Scope(scope)
                )
            }
            Deed::Barrier { op, operands: [0, 0, 0] } | Deed::Call(op) => format!("an {op}"),
            Deed::Barrier { op, operands: [_, scope, semantics] } => {
                format!("an {op} (memory scope {}, semantics {semantics:#x})", Scope(scope))
            }
        }
    }

    fn describe_access(&self, mode: Mode, site: Site) -> String {
        let verb = match mode {
            Mode::Read => "read",
            Mode::Write => "write",
            Mode::Update => "update",
        };
        let name = |object: u32| self.object_name(object as usize).unwrap_or_default();
        match site {
            Site::Buffer { object, offset, size } => {
                format!("{verb} of {size} bytes at {offset} in `{}`", name(object))
            }
            Site::Texel { object, position } => format!("{verb} of texel {position:?} of `{}`", name(object)),
            Site::Own => format!("{verb} of a variable"),
            Site::Unknown => format!("{verb} out of bounds"),
        }
    }
}
