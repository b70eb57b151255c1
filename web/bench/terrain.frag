#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Scene {
    vec3 eye;
    float time;
    vec3 sun;
    float fog;
} scene;

// The benchmark renames this.
float
probe;

float hash(vec2 p) {
    p = fract(p * vec2(123.34, 456.21));
    p += dot(p, p + 45.32);
    return fract(p.x * p.y);
}

float noise(vec2 p) {
    vec2 cell = floor(p);
    vec2 f = fract(p);
    vec2 w = f * f * (3.0 - 2.0 * f);
    float a = hash(cell);
    float b = hash(cell + vec2(1.0, 0.0));
    float c = hash(cell + vec2(0.0, 1.0));
    float d = hash(cell + vec2(1.0, 1.0));
    return mix(mix(a, b, w.x), mix(c, d, w.x), w.y);
}

float height(vec2 p) {
    float sum = 0.0;
    float weight = 0.5;
    for (int octave = 0; octave < 5; octave++) {
        sum += weight * noise(p);
        p = mat2(1.6, 1.2, -1.2, 1.6) * p;
        weight *= 0.5;
    }
    return sum;
}

vec3 normalAt(vec2 p) {
    float here = height(p);
    float east = height(p + vec2(0.01, 0.0));
    float north = height(p + vec2(0.0, 0.01));
    return normalize(vec3(here - east, 0.01, here - north));
}

float march(vec3 origin, vec3 direction) {
    float t = 0.1;
    for (int i = 0; i < 64; i++) {
        vec3 p = origin + direction * t;
        float gap = p.y - height(p.xz);
        if (gap < 0.002 * t) {
            return t;
        }
        if (t > 20.0) {
            break;
        }
        t += 0.5 * gap;
    }
    return -1.0;
}

vec3 sky(vec3 direction) {
    float glow = max(dot(direction, normalize(scene.sun)), 0.0);
    vec3 blue = mix(vec3(0.7, 0.8, 0.9), vec3(0.2, 0.4, 0.8), direction.y);
    return blue + vec3(1.0, 0.8, 0.5) * pow(glow, 32.0);
}

vec3 ground(vec3 p, vec3 direction) {
    vec3 n = normalAt(p.xz);
    vec3 light = normalize(scene.sun);
    vec3 albedo = vec3(0.3, 0.25, 0.2);
    if (n.y > 0.8) {
        albedo = vec3(0.2, 0.35, 0.1);
    }
    if (p.y > 0.7) {
        albedo = vec3(0.9);
    }
    float diffuse = max(dot(n, light), 0.0);
    float shine = max(dot(reflect(direction, n), light), 0.0);
    return albedo * (0.2 + diffuse) + 0.1 * pow(shine, 8.0);
}

void main() {
    vec3 origin = scene.eye + vec3(0.0, 1.0, scene.time);
    vec2 screen = uv * 2.0 - 1.0;
    vec3 direction = normalize(vec3(screen.x, -screen.y - 0.2, 1.5));
    vec3 rgb = sky(direction);
    float t = march(origin, direction);
    if (t > 0.0) {
        vec3 lit = ground(origin + direction * t, direction);
        float haze = 1.0 - exp(-t * scene.fog);
        rgb = lit * (1.0 - haze) + rgb * haze;
    }
    rgb = rgb / (rgb + 1.0);
    color = vec4(pow(rgb, vec3(1.0 / 2.2)), 1.0);
}
