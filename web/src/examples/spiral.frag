#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Spiral {
    float turns;
    vec3 tint;
};

float wave(float x) {
    return 0.5 + 0.5 * cos(x * 6.2831853);
}

void main() {
    float r = length(uv - 0.5);
    float angle = atan(uv.y - 0.5, uv.x - 0.5);
    float spiral = wave(r * turns + angle / 6.2831853);
    color = vec4(tint * spiral * 2.0 * (1.0 - r), 1.0);
}
