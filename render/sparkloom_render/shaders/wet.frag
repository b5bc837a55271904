// Whether any liquid lies in a tile, or in the cells next to it.

uniform sampler2D sums;
uniform vec2 cells;

out vec4 wet;

void main() {
    ivec2 first = ivec2(gl_FragCoord.xy) * TILE - 1;
    float field = 0.0;
    for (int each = 0; each < (TILE + 2) * (TILE + 2); each++) {
        ivec2 at = first + ivec2(each % (TILE + 2), each / (TILE + 2));
        field += texelFetch(sums, clamp(at, ivec2(0), ivec2(cells) - 1), 0).y;
    }
    wet = vec4(field > 0.0);
}
