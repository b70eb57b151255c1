/** Sources for the tests. Their lines are counted. */

/** Line 6 has the products. */
export const VERTEX = `#version 450
layout(location = 0) in vec4 position;
layout(binding = 0) uniform Camera { mat4 projection, view, model; };
layout(binding = 1) uniform Spare { float spare; };
void main() {
    gl_Position = projection * view * model * position;
    gl_PointSize = position.w;
}
`;

export const FRAGMENT = `#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Look { float blue; } look;
void main() {
    if (uv.y > 0.75) discard;
    color = vec4(uv, look.blue, 1.0);
}
`;

export const TEXTURED = `#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 3) uniform sampler2D map;
void main() { color = texture(map, uv); }
`;

export const COMPUTE = `@group(0) @binding(0) var<storage, read_write> cells: array<u32>;
@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    cells[id.x] = cells[id.x] * 8u + 0u;
}
`;
