// The start of every painter's vertex shader: which particle this is, and its columns.

#include "stage.glsl"
#include "srgb.glsl"

uniform samplerBuffer table;
uniform int table_rows;
uniform float hiding;

#ifdef SORTED
layout(location = 0) in int sorted_row;
#define ROW sorted_row
#else
#define ROW gl_InstanceID
#endif

flat out vec4 paint;  // linear light, and how much of what lies behind is hidden
#ifdef PICKING
flat out int row;
#endif

float column(int index) {
    return texelFetch(table, index * table_rows + ROW).r;
}

vec3 three_columns(int first) {
    return vec3(column(first), column(first + 1), column(first + 2));
}

void set_paint(vec3 srgb, float alpha) {
    paint = vec4(srgb_to_linear(max(srgb, 0.0)), hiding) * alpha;
#ifdef PICKING
    row = ROW;
#endif
}
