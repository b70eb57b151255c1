struct Scene {
    eye: vec3f,
    time: f32,
    sun: vec3f,
    fog: f32,
}
@group(0) @binding(0) var<uniform> scene: Scene;

// The benchmark renames this.
var<private>
probe: f32;

fn hash(cell: vec2f) -> f32 {
    var p = fract(cell * vec2(123.34, 456.21));
    p += dot(p, p + 45.32);
    return fract(p.x * p.y);
}

fn noise(p: vec2f) -> f32 {
    var cell = floor(p);
    var f = fract(p);
    var w = f * f * (3.0 - 2.0 * f);
    var a = hash(cell);
    var b = hash(cell + vec2(1.0, 0.0));
    var c = hash(cell + vec2(0.0, 1.0));
    var d = hash(cell + vec2(1.0, 1.0));
    return mix(mix(a, b, w.x), mix(c, d, w.x), w.y);
}

fn height(start: vec2f) -> f32 {
    var p = start;
    var sum = 0.0;
    var weight = 0.5;
    for (var octave = 0; octave < 5; octave++) {
        sum += weight * noise(p);
        p = mat2x2(1.6, 1.2, -1.2, 1.6) * p;
        weight *= 0.5;
    }
    return sum;
}

fn normalAt(p: vec2f) -> vec3f {
    var here = height(p);
    var east = height(p + vec2(0.01, 0.0));
    var north = height(p + vec2(0.0, 0.01));
    return normalize(vec3(here - east, 0.01, here - north));
}

fn march(origin: vec3f, direction: vec3f) -> f32 {
    var t = 0.1;
    for (var i = 0; i < 64; i++) {
        var p = origin + direction * t;
        var gap = p.y - height(p.xz);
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

fn sky(direction: vec3f) -> vec3f {
    var glow = max(dot(direction, normalize(scene.sun)), 0.0);
    var blue = mix(vec3(0.7, 0.8, 0.9), vec3(0.2, 0.4, 0.8), direction.y);
    return blue + vec3(1.0, 0.8, 0.5) * pow(glow, 32.0);
}

fn ground(p: vec3f, direction: vec3f) -> vec3f {
    var n = normalAt(p.xz);
    var light = normalize(scene.sun);
    var albedo = vec3(0.3, 0.25, 0.2);
    if (n.y > 0.8) {
        albedo = vec3(0.2, 0.35, 0.1);
    }
    if (p.y > 0.7) {
        albedo = vec3(0.9);
    }
    var diffuse = max(dot(n, light), 0.0);
    var shine = max(dot(reflect(direction, n), light), 0.0);
    return albedo * (0.2 + diffuse) + 0.1 * pow(shine, 8.0);
}

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    var origin = scene.eye + vec3(0.0, 1.0, scene.time);
    var screen = uv * 2.0 - 1.0;
    var direction = normalize(vec3(screen.x, -screen.y - 0.2, 1.5));
    var rgb = sky(direction);
    var t = march(origin, direction);
    if (t > 0.0) {
        var lit = ground(origin + direction * t, direction);
        var haze = 1.0 - exp(-t * scene.fog);
        rgb = lit * (1.0 - haze) + rgb * haze;
    }
    rgb = rgb / (rgb + 1.0);
    return vec4(pow(rgb, vec3(1.0 / 2.2)), 1.0);
}
