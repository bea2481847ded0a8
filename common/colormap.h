/* Colours for the numbers from 0 to 1. */
#ifndef GPUD_COMMON_COLORMAP_H
#define GPUD_COMMON_COLORMAP_H

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

constexpr int MAX_COLORS = 64;

/* 0xRRGGBB at even steps. */
struct colormap {
    size_t count;
    uint32_t colors[MAX_COLORS];
};

/* "black", "white" or RRGGBB, perhaps after a '#'. */
bool parse_color(const char *text, size_t length, uint32_t *color);

/* A map's name, or colours with commas between. */
bool colormap_parse(const char *text, struct colormap *map, struct error *error);

/* Red, green and blue from 0 to 1. A position beyond an end gets that end's. */
void colormap_at(const struct colormap *map, double position, float color[3]);

#endif
