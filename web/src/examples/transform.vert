#version 450
layout(location = 0) in vec4 position;
layout(binding = 0) uniform Camera {
    mat4 projection, view, model;
};

void main() {
    // Read from the left, this multiplies
    // matrices before it meets the vector.
    gl_Position = projection * view * model
        * position;
}
