#include "common/colormap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/text.h"

constexpr int COLOR_DIGITS = 6;

/* Viridis and inferno are by Smith and van der Walt, and coolwarm is by Moreland. */
static const struct {
    const char *name, *colors;
} named[] = {
    {"gray", "black,white"},
    {"grey", "black,white"},
    {"amber", "701c14,c8582c,f0a858,fce0a8,fffcf0"},
    {"viridis",
     "440154,481f70,443983,3b528b,31688e,287c8e,21918c,20a486,35b779,5ec962,90d743,c8e020,fde725"},
    {"inferno",
     "000004,110a30,320a5e,57106e,781c6d,9a2865,bc3754,d84c3e,ed6925,f98e09,fbb61a,f4df53,fcffa4"},
    {"coolwarm",
     "3b4cc0,5470de,6f92f3,8db0fe,aac7fd,c5d6f2,dddcdc,efcebd,f7b89c,f4987a,e7745b,d1493f,b40426"},
};

bool parse_color(const char *text, size_t length, uint32_t *color)
{
    bool is_white = length == strlen("white") && strncmp(text, "white", length) == 0;
    bool is_black = length == strlen("black") && strncmp(text, "black", length) == 0;
    const char *digits = text + (text[0] == '#');
    *color = is_white ? 0xffffff : is_black ? 0 : (uint32_t)strtoul(digits, nullptr, 16);
    return is_white || is_black ||
           (digits + COLOR_DIGITS == text + length &&
            strspn(digits, DIGITS "abcdefABCDEF") == COLOR_DIGITS);
}

bool colormap_parse(const char *text, struct colormap *map, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (strcmp(text, named[i].name) == 0)
            text = named[i].colors;
    map->count = 0;
    for (size_t length;; text += length + 1) {
        length = strcspn(text, ",");
        if (map->count == MAX_COLORS || !parse_color(text, length, &map->colors[map->count]))
            return FAIL(error, ERROR_PARAMS,
                        "colormap must be gray, amber, viridis, inferno, coolwarm, or up to %d "
                        "colours such as 0000ff,white,ff0000",
                        MAX_COLORS);
        map->count++;
        if (!text[length])
            return true;
    }
}

void colormap_at(const struct colormap *map, double position, float color[3])
{
    double place = fmin(fmax(position, 0), 1) * (double)(map->count - 1);
    size_t before = (size_t)place, after = MIN(before + 1, map->count - 1);
    for (int channel = 0, shift = 16; channel < 3; channel++, shift -= 8) {
        double from = map->colors[before] >> shift & UINT8_MAX,
               to = map->colors[after] >> shift & UINT8_MAX;
        color[channel] = (float)((from + (to - from) * (place - (double)before)) / UINT8_MAX);
    }
}
