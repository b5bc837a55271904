// Reads a run's settings and its particles' columns. The names of the settings come from `runs.py`.

#include "srgb.glsl"

uniform isamplerBuffer table;

#ifdef MERGED
int settings_start;
int whole(int setting) {
    return texelFetch(table, settings_start + setting).r;
}
#else
uniform int settings[SETTING_COUNT];
#define whole(setting) settings[setting]
#endif

#define number(setting) intBitsToFloat(whole(setting))
#define vector(setting) vec3(number(setting), number(setting + 1), number(setting + 2))
#define has(attribute) (whole(attribute) >= 0)
#define column(attribute, row) float_at(whole(attribute) + row)
#define three_columns(attribute, row) vector_at(whole(attribute) + row, whole(ROWS))

float float_at(int index) {
    return intBitsToFloat(texelFetch(table, max(index, 0)).r);
}

vec3 vector_at(int index, int stride) {
    return vec3(float_at(index), float_at(index + stride), float_at(index + 2 * stride));
}

vec4 colour_of(int row) {
    return vec4(three_columns(AT_COLOUR, row), float_at(whole(AT_COLOUR) + 3 * whole(ROWS) + row));
}

float intensity_of(int row) {
#ifdef OWN_INTENSITY
    if (has(AT_INTENSITY)) return column(AT_INTENSITY, row);
#endif
    return number(INTENSITY);
}
