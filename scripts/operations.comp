// Every GLSL.std.450 function and core operation that real shaders rarely use, for compare-lavapipe.py.
// Compile it with: glslangValidator -V --target-env vulkan1.2 operations.comp -o FOLDER/operations.spv
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require

layout(local_size_x = 16) in;

struct Case { vec4 a, b, c; uvec4 i, j; mat4 m; vec4 reals[64]; uvec4 words[64]; };
layout(binding = 0, row_major) buffer Cases { Case cases[32]; };

uint id, reals = 0, words = 0;
void put(vec4 value) { cases[id].reals[reals++] = value; }
void put(uvec4 value) { cases[id].words[words++] = value; }
void put(ivec4 value) { put(uvec4(value)); }

void main() {
    id = gl_GlobalInvocationID.x;
    if (gl_WorkGroupID.y + gl_WorkGroupID.z > 0) return;
    vec4 a = cases[id].a * 4 - 1, b = cases[id].b * 3 + 0.1, c = cases[id].c, whole;
    uvec4 u = (cases[id].i + id) * 0x9E3779B9u, v = (cases[id].j + 1) * 0x85EBCA6Bu >> (id & 31), high, low;
    ivec4 s = ivec4(u), t = ivec4(v), exponent, top, bottom;
    mat4 m = cases[id].m + mat4(3);
    int offset = int(id % 16), count = int(cases[id].i.x);

    put(roundEven(a)); put(trunc(a)); put(floor(a)); put(ceil(a)); put(fract(a)); put(sign(a)); put(abs(a));
    put(radians(a)); put(degrees(a)); put(sin(a)); put(cos(a)); put(tan(c)); put(asin(c)); put(acos(c));
    put(atan(a)); put(atan(a, b - 1)); put(sinh(a)); put(cosh(a)); put(tanh(a)); put(asinh(a)); put(acosh(b));
    put(atanh(c)); put(pow(b, a)); put(exp(a)); put(exp2(a)); put(log(b)); put(log2(b)); put(sqrt(b));
    put(inversesqrt(b)); put(mod(a, b)); put(mod(a, -b)); put(modf(a, whole)); put(whole); put(frexp(a, exponent));
    put(exponent); put(ldexp(a, s % 8)); put(clamp(a, c, b)); put(mix(a, b, c)); put(step(a, b)); put(fma(a, b, c));
    put(smoothstep(c, b, a)); put(vec4(cross(a.xyz, b.xyz), distance(a, b))); put(normalize(a));
    put(faceforward(a, b, c - 0.5)); put(reflect(a, b)); put(refract(normalize(a), normalize(b), 2 * c.x));
    put(inverse(m) * a); put(a * (m * transpose(m))); put(outerProduct(a, b)[1]);
    put(vec4(determinant(m), determinant(mat3(m)), inverse(mat2(m))[1]));
    put(unpackSnorm4x8(u.x)); put(unpackUnorm4x8(u.y)); put(vec4(unpackSnorm2x16(u.z), unpackUnorm2x16(u.w)));
    put(vec4(unpackHalf2x16(u.x & 0xBFFFBFFFu), s.x, u.y)); put(vec4(f16vec4(a) * f16vec4(b)));
    put(vec4(sqrt(dvec4(b)) / dvec4(a)));

    put(uvec4(packSnorm4x8(a), packUnorm4x8(a), packSnorm2x16(a.xy), packUnorm2x16(c.xy)));
    put(ivec4(a * 100)); put(uvec4(b * 100)); put(u / v); put(u % v); put(s / t); put(s % t);
    put(s >> (v & 31)); put(u >> (v & 31)); put(u << (v & 31)); put(abs(s)); put(sign(s));
    put(min(s, t)); put(max(u, v)); put(clamp(s, -t, t)); put(findLSB(v)); put(findMSB(v)); put(findMSB(s));
    put(bitCount(u)); put(bitfieldReverse(u)); put(bitfieldExtract(s, offset, count));
    put(bitfieldExtract(u, offset, count)); put(bitfieldInsert(u, v, offset, count));
    put(uaddCarry(u, v, high)); put(high); put(usubBorrow(u, v, high)); put(high);
    umulExtended(u, v, high, low); put(high); put(low); imulExtended(s, t, top, bottom); put(top); put(bottom);
    put(ivec4(i8vec4(s) * i8vec4(t))); put(ivec4(i16vec4(s) >> 3s)); put(ivec4(i64vec4(s) * i64vec4(t) >> 20));
    put(uvec4(lessThan(s, t))); put(uvec4(greaterThanEqual(u, v))); put(uvec4(notEqual(floor(a), floor(b))));

    // These agree only where the driver's subgroups have eight invocations, as the interpreter's do.
    put(subgroupShuffleXor(u, 5)); put(subgroupShuffleUp(u, 2)); put(subgroupQuadSwapVertical(u));
    put(subgroupClusteredMax(s, 4));
    if (u.x % 3 != 0) {
        put(subgroupAdd(u)); put(subgroupExclusiveMin(s)); put(subgroupInclusiveMul(a)); put(subgroupBroadcastFirst(u));
        uvec4 odd = subgroupBallot(u.y % 2 == 1);
        put(odd); put(uvec4(subgroupBallotExclusiveBitCount(odd), subgroupElect(), subgroupAny(s.z < 0), subgroupAll(s.z < 0)));
    }
}
