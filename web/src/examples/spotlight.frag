#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Spot {
    vec2 centre;
    vec3 inner, outer;
} spot;

void main() {
    vec2 d = uv - spot.centre;
    float r = sqrt(dot(d, d)) * 4.0 / 2.0;
    float t = min(max(r, 0.0), 1.0);
    float fade = pow(t, 2.0);
    vec3 rgb = spot.inner * (1.0 - fade)
        + spot.outer * fade;
    color = vec4(rgb.r, rgb.g, rgb.b, 1.0);
}
