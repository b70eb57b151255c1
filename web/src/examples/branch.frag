#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

const bool DEBUG = false;

void main() {
    float shade = 0.2;
    if (uv.x > uv.y) {
        shade = 0.9;
    }
    if (DEBUG) {
        shade = uv.x;
    }
    color = vec4(shade);
}
