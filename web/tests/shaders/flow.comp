// Tangled control flow. flow.spvasm is this, through `glslang -V` and `spirv-dis --no-indent`.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Data { int size; int cells[]; };

int classify(int cell) {
  int weight = 0;
  switch (cell) {
    case -1: return 0;
    case 2: case 3: case 5: weight = size;
    case 7: weight += 1; break;
    default: if (cell > size) weight = cell / 2;
  }
  return weight;
}

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (at.x >= size || at.y >= size) return;
  int sum = 0;
  for (int y = -1; y < size; y++) {
    if (at.y + y < 0) continue;
    for (int x = -1; x < size; x++) {
      int cell = cells[(at.y + y) * size + at.x + x];
      if (cell == 0) break;
      if (cell < -1 && sum > size) return;
      else if (cell > 100) { do { cell /= 3; } while (cell > 100); }
      else cells[cell] = sum;
      sum += classify(cell);
    }
  }
  while (true) {
    if (sum < size) break;
    sum -= cells[sum];
  }
  cells[at.y * size + at.x] = sum;
}
