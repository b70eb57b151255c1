//! Objects as JSON: what users give, and what they are shown.
//!
//! A path is a resource's name, then `@N` for one invocation or descriptor, then `.member` and `[index]`.

use serde_json::{Map, Value};

use super::bad_input;
use super::decode::{Form, Kind, TypeId, Types};
use super::interface::{Interface, Resource};
use super::memory::{Bytes, Object};
use crate::diagnostic::Error;
use crate::eval::{Lane, Scalar};
use crate::text::closest;

/// The largest integer that every reader of JSON takes exactly.
const MAX_EXACT: u64 = 1 << 53;

/// A number. What JSON cannot hold is a string: `inf`, `nan`, a long integer, or any bits in hexadecimal.
pub fn show_lane(types: &Types, ty: TypeId, lane: Lane) -> Value {
    let Some(lane) = lane else { return Value::Null };
    let hexadecimal = || format!("{lane:#x}").into();
    match types[ty].kind {
        Kind::Number { scalar: Scalar::Bool, .. } => (lane != 0).into(),
        Kind::Number { scalar, .. } if scalar.is_float() => match scalar.real(lane) {
            _ if lane == scalar.quiet_nan() => "nan".into(),
            real if real.is_nan() => hexadecimal(),
            real if real.is_infinite() => if real < 0.0 { "-inf" } else { "inf" }.into(),
            real if scalar == Scalar::F64 => real.into(),
            // By way of text, so that a float has only the digits that tell it from its neighbours.
            real => (real as f32)
                .to_string()
                .parse()
                .ok()
                .filter(|&short| scalar.nearest(short) == lane)
                .unwrap_or(real)
                .into(),
        },
        Kind::Number { scalar, signed: true } => match scalar.signed(lane) {
            number if number.unsigned_abs() <= MAX_EXACT => number.into(),
            number => number.to_string().into(),
        },
        Kind::Number { .. } if lane <= MAX_EXACT => lane.into(),
        Kind::Number { .. } => lane.to_string().into(),
        _ => hexadecimal(),
    }
}

pub fn parse_lane(scalar: Scalar, value: &Value) -> Option<u64> {
    let text = match value {
        Value::Bool(truth) => return (!scalar.is_float()).then_some((*truth).into()),
        Value::Number(number) if scalar.is_float() => return Some(scalar.nearest(number.as_f64()?)),
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.clone(),
        _ => return None,
    };
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= scalar.mask()),
        None if scalar.is_float() => text.parse().ok().map(|real| scalar.nearest(real)),
        // Kernels do not say which integers are signed, so either reading may be given.
        None => match text.parse::<i64>() {
            Ok(negative) if negative < 0 => {
                Some(negative as u64 & scalar.mask()).filter(|&lane| scalar.signed(lane) == negative)
            }
            _ => text.parse().ok().filter(|&lane| lane <= scalar.mask()),
        },
    }
}

pub fn mismatch(types: &Types, ty: TypeId, path: &str, value: &Value) -> Error {
    let given = match value {
        Value::Array(items) => format!("an array of {}", items.len()),
        Value::Object(_) => "an object".into(),
        _ => value.to_string(),
    };
    bad_input(format!("`{path}` is of type {}, but was given {given}", types.describe(ty)))
}

/// Refuses a name, and lists those that would do.
pub fn unknown(what: &str, name: &str, known: &[&str]) -> String {
    let hint = match closest(name, &mut known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => "there are none".into(),
        None => format!(
            "there are: {}{}",
            known[..known.len().min(20)].join(", "),
            if known.len() > 20 { ", ..." } else { "" }
        ),
    };
    format!("there is no {what} `{name}`; {hint}")
}

/// A part of an object.
#[derive(Clone)]
pub struct Spot {
    pub ty: TypeId,
    pub offset: usize,
    pub path: String,
}

impl Spot {
    pub fn whole(resource: &Resource, name: String) -> Self {
        Self { ty: resource.ty, offset: 0, path: name }
    }

    fn count(&self, types: &Types, bytes: &Bytes) -> usize {
        types.part_count(self.ty, types.tail_length(self.ty, bytes.len().saturating_sub(self.offset)))
    }

    fn part(&self, types: &Types, index: usize) -> Option<Self> {
        let part = types.part(self.ty, index as u64)?;
        let path = match &types[self.ty].kind {
            Kind::Struct { members, .. } => format!("{}.{}", self.path, members[index].name),
            _ => format!("{}[{index}]", self.path),
        };
        Some(Self { ty: part.ty, offset: self.offset + part.offset as usize, path })
    }

    fn parts(&self, types: &Types, bytes: &Bytes) -> Vec<Self> {
        (0..self.count(types, bytes)).filter_map(|index| self.part(types, index)).collect()
    }

    pub fn show(&self, types: &Types, bytes: &Bytes) -> Value {
        let parts = self.parts(types, bytes).into_iter().map(|part| part.show(types, bytes));
        match &types[self.ty].kind {
            Kind::Sequence { .. } => parts.collect(),
            Kind::Struct { members, .. } => {
                Value::Object(members.iter().map(|member| member.name.clone()).zip(parts).collect())
            }
            _ => show_lane(types, self.ty, types.scalar(self.ty).and_then(|scalar| bytes.read(self.offset, scalar))),
        }
    }

    /// The numbers and vectors within it, in order.
    pub fn rows(self, types: &Types, bytes: &Bytes) -> Vec<Self> {
        let (mut rows, mut pending) = (Vec::new(), vec![self]);
        while let Some(spot) = pending.pop() {
            match types[spot.ty].kind {
                Kind::Number { .. } | Kind::Sequence { form: Form::Vector, .. } => rows.push(spot),
                _ if types[spot.ty].lanes == 0 && types[spot.ty].tail_stride == 0 => {}
                _ => pending.extend(spot.parts(types, bytes).into_iter().rev()),
            }
        }
        rows
    }

    /// The path of the number at this offset.
    pub fn path_to(self, types: &Types, bytes: &Bytes, offset: usize) -> String {
        let fallback = self.path.clone();
        let mut numbers = self.rows(types, bytes).into_iter().flat_map(|row| match row.parts(types, bytes) {
            lanes if lanes.is_empty() => vec![row],
            lanes => lanes,
        });
        numbers.find(|number| number.offset == offset).map_or(fallback, |number| number.path)
    }

    /// Follows the rest of a path. A member's name may have dots in it, so the longest that fits is taken.
    fn follow(mut self, types: &Types, bytes: &Bytes, mut rest: &str) -> Result<Self, Error> {
        while !rest.is_empty() {
            let next = match (&types[self.ty].kind, rest.strip_prefix('.'), rest.strip_prefix('[')) {
                (Kind::Struct { members, .. }, Some(text), _) => {
                    let names = members
                        .iter()
                        .enumerate()
                        .flat_map(|(at, member)| [(at, member.name.clone()), (at, at.to_string())]);
                    let Some(found) = longest_prefix(text, names) else {
                        let names: Vec<&str> = members.iter().map(|member| member.name.as_str()).collect();
                        return Err(bad_input(unknown(&format!("member of `{}` named", self.path), text, &names)));
                    };
                    Some(found)
                }
                (Kind::Sequence { .. }, _, Some(text)) => {
                    text.split_once(']').and_then(|(index, rest)| Some((index.parse().ok()?, rest)))
                }
                _ => None,
            };
            let count = self.count(types, bytes);
            let part = next
                .filter(|(index, _)| *index < count)
                .and_then(|(index, rest)| Some((self.part(types, index)?, rest)));
            (self, rest) = part.ok_or_else(|| {
                let ty = types.describe(self.ty);
                bad_input(format!("`{}` is of type {ty}, with {count} parts, and has no `{rest}`", self.path))
            })?;
        }
        Ok(self)
    }

    /// What a struct's object leaves out stays as it was. One number fills a whole vector or array.
    fn assign(&self, types: &Types, bytes: &mut Bytes, value: &Value, max_bytes: u64) -> Result<(), Error> {
        let refuse = || mismatch(types, self.ty, &self.path, value);
        if let (&Kind::Sequence { count: 0, stride, .. }, Value::Array(items)) = (&types[self.ty].kind, value) {
            resize(bytes, stride.saturating_mul(items.len() as u64).saturating_add(self.offset as u64), max_bytes)?;
        }
        let parts = self.parts(types, bytes);
        match (&types[self.ty].kind, value) {
            (&Kind::Number { scalar, .. }, _) => {
                let lane = if value.is_null() { None } else { Some(parse_lane(scalar, value).ok_or_else(refuse)?) };
                bytes.write(self.offset, scalar, lane);
                Ok(())
            }
            (Kind::Struct { .. }, Value::Object(fields)) => fields.iter().try_for_each(|(name, value)| {
                self.clone().follow(types, bytes, &format!(".{name}"))?.assign(types, bytes, value, max_bytes)
            }),
            (Kind::Struct { .. } | Kind::Sequence { .. }, Value::Array(items)) if items.len() == parts.len() => {
                parts.iter().zip(items).try_for_each(|(part, item)| part.assign(types, bytes, item, max_bytes))
            }
            (Kind::Sequence { .. }, _) if !value.is_array() && !value.is_object() => {
                parts.iter().try_for_each(|part| part.assign(types, bytes, value, max_bytes))
            }
            _ => Err(refuse()),
        }
    }
}

/// New bytes are zero.
fn resize(bytes: &mut Bytes, size: u64, max_bytes: u64) -> Result<(), Error> {
    let (old, size) =
        (bytes.len(), Some(size).filter(|&size| size <= max_bytes / 4).ok_or_else(super::out_of_memory)? as usize);
    bytes.resize(size);
    bytes.paste(old.min(size), &Bytes::zeros(size.saturating_sub(old)));
    Ok(())
}

fn longest_prefix(text: &str, names: impl Iterator<Item = (usize, String)>) -> Option<(usize, &str)> {
    let ends_a_name = |rest: &&str| rest.is_empty() || rest.starts_with(['.', '[', '@']);
    names
        .filter_map(|(at, name)| Some((at, text.strip_prefix(&name).filter(ends_a_name)?)))
        .min_by_key(|(_, rest)| rest.len())
}

impl Interface<'_> {
    pub fn input_named<'p>(&self, path: &'p str) -> Result<(&Resource, &'p str), Error> {
        let inputs = self.resources.iter().enumerate().filter(|(_, resource)| !resource.key.is_output());
        let names =
            inputs.clone().flat_map(|(at, resource)| [(at, resource.name.clone()), (at, resource.key.to_string())]);
        let (at, rest) = longest_prefix(path, names).ok_or_else(|| {
            bad_input(unknown("input", path, &inputs.map(|(_, resource)| resource.name.as_str()).collect::<Vec<_>>()))
        })?;
        Ok((&self.resources[at], rest))
    }

    /// Gives the input at `path` a value. The string `&other` binds a buffer to another's memory.
    pub fn assign(&self, objects: &mut [Object], path: &str, value: &Value, max_bytes: u64) -> Result<(), Error> {
        let (resource, mut rest) = self.input_named(path)?;
        let mut chosen = resource.objects.clone();
        if let Some(text) = rest.strip_prefix('@') {
            let number;
            (number, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
            let object = number.parse().ok().and_then(|number| chosen.clone().nth(number)).ok_or_else(|| {
                bad_input(format!("`{}` has instances 0 to {}, and no `@{number}`", resource.name, chosen.len() - 1))
            })?;
            chosen = object..object + 1;
        }
        for object in &mut objects[chosen] {
            let whole = Spot::whole(resource, resource.name.clone());
            match (value, value.as_str().and_then(|text| text.strip_prefix('&'))) {
                (_, Some(other)) if rest.is_empty() => object.alias = Some(self.input_named(other)?.0.objects.start),
                (Value::Object(fields), _) if rest.is_empty() && resource.image.is_some() => {
                    self.assign_image(object, &whole, fields, max_bytes)?;
                }
                _ if rest.is_empty() && resource.image.is_some() => {
                    return Err(bad_input(format!(
                        r#"`{path}` is an image, given as {{"size": [W, H], "texels": [...]}}"#
                    )));
                }
                _ => whole.follow(self.types, &object.bytes, rest)?.assign(
                    self.types,
                    &mut object.bytes,
                    value,
                    max_bytes,
                )?,
            }
        }
        Ok(())
    }

    fn assign_image(
        &self,
        image: &mut Object,
        whole: &Spot,
        fields: &Map<String, Value>,
        max_bytes: u64,
    ) -> Result<(), Error> {
        if let Some(field) = fields.keys().find(|field| *field != "size" && *field != "texels") {
            return Err(bad_input(unknown("field of an image named", field, &["size", "texels"])));
        }
        if let Some(size) = fields.get("size") {
            image.extent = extent(size)
                .ok_or_else(|| bad_input(format!("`{}.size` takes one to three positive integers", whole.path)))?;
        }
        let texels = image.extent.iter().fold(1, |texels: u64, &side| texels.saturating_mul(side.into()));
        let given = fields.get("texels");
        if given.is_some() || image.bytes.len() > 0 {
            resize(&mut image.bytes, texels.saturating_mul(self.types[whole.ty].tail_stride), max_bytes)?;
        }
        match given {
            Some(Value::Array(items)) if items.len() as u64 != texels => {
                Err(bad_input(format!("`{}` has {texels} texels, but was given {}", whole.path, items.len())))
            }
            Some(given) => whole.assign(self.types, &mut image.bytes, given, max_bytes),
            None => Ok(()),
        }
    }
}

/// A positive integer, or an array of up to three.
pub fn extent(value: &Value) -> Option<[u32; 3]> {
    let sides = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let mut extent = [1; 3];
    for (at, side) in sides.iter().enumerate() {
        *extent.get_mut(at)? = u32::try_from(side.as_u64()?).ok().filter(|&side| side > 0)?;
    }
    (!sides.is_empty()).then_some(extent)
}
