@group(0) @binding(0)
var<storage> samples: array<f32>;
@group(0) @binding(1)
var<storage, read_write> smoothed: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var weights = array(0.25, 0.5, 0.25);
    var sum = 0.0;
    for (var i = 0u; i < 3u; i++) {
        sum += weights[i] * samples[id.x + i];
    }
    smoothed[id.x] = sum;
}
