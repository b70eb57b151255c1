struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn place(@location(0) corner: vec2f) -> Varyings {
    return Varyings(vec4f(corner, 0, 1), corner);
}

fn ease(t: f32) -> f32 {
    return t * t * (3.0 - 2.0 * t);
}

@fragment
fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
    let edge = ease(clamp(uv.x, 0.0, 1.0));
    return vec4f(edge, uv.y, 1.0 - edge, 1.0);
}
